//! Checks a case's steps by computing their values with stand-ins for what they will capture.

use std::sync::LazyLock;

use jeeflow_reference::{Facade, model::Time};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    Action, Expectation, Request, Step,
    compile::{Compiler, without_absent},
    examples::overlaid,
    fingerprint::Fingerprint,
    flows::Flows,
    format::{self, *},
    needs::Needs,
};
use crate::{
    Result,
    database::{Row, Table},
    expect::{Captures, Scope},
    json_file::{Flaw, decode},
    operations::{
        Operation,
        session::{Declared, Flow, Plant, ReadRows},
    },
    suggest,
};

const MAX_STEPS: usize = 10_000;
const MAX_ROUTINE_DEPTH: usize = 16;
const KINDS: [&str; 8] =
    ["call", "table", "plant", "journal", "transaction", "race", "repeat", "do"];
/// Stands for a captured value. Most are ids, and a complaint about this very text is no fault of the case.
const STAND_IN: &str = "4242424242";

static CALLABLE: LazyLock<Vec<String>> = LazyLock::new(|| format::callable().collect());

/// `written` computed before anything is captured.
pub(super) fn stand_in_data(written: &Value) -> Result<Value, String> {
    scope(&Captures::new()).data(written)
}

fn scope(captures: &Captures) -> Scope<'_> {
    Scope { captures, now: Time::from(chrono::NaiveDateTime::default()) }
}

pub(super) struct StepCompiler<'a> {
    file: &'a Compiler<'a>,
    params: &'a Params,
    captures: Captures,
    routines: Vec<String>,
    in_transaction: bool,
    count: usize,
    pub asserts: bool,
    pub needs: Needs,
    pub fingerprint: Fingerprint,
}

impl<'a> StepCompiler<'a> {
    pub fn new(file: &'a Compiler<'a>, params: &'a Params, needs: Needs) -> Self {
        Self {
            file,
            params,
            captures: Captures::new(),
            routines: Vec::new(),
            in_transaction: false,
            count: 0,
            asserts: false,
            needs,
            fingerprint: Fingerprint::default(),
        }
    }

    /// Compiles the list at `path`. A routine's steps all count as standing where it is used.
    pub fn list(&mut self, written: &[Value], path: &str) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for (index, step) in written.iter().enumerate() {
            steps.extend(self.step(step, &self.below(path, &index.to_string()))?);
        }
        Ok(steps)
    }

    fn below(&self, path: &str, key: &str) -> String {
        if self.routines.is_empty() { format!("{path}/{key}") } else { path.to_owned() }
    }

    fn refuse(&self, path: &str, flaw: impl Into<Flaw>) -> crate::Error {
        let Flaw { path: inner, cause } = flaw.into();
        match self.routines.last() {
            Some(routine) => {
                self.file.source.file.error(path, format!("in the routine `{routine}`: {cause}"))
            }
            None => self.file.source.file.error(&format!("{path}{inner}"), cause),
        }
    }

    fn typed<T: DeserializeOwned>(&self, step: &Value, path: &str) -> Result<T> {
        decode(step).map_err(|flaw| self.refuse(path, flaw))
    }

    fn step(&mut self, written: &Value, path: &str) -> Result<Vec<Step>> {
        self.count += 1;
        if self.count > MAX_STEPS {
            return Err(self.refuse(
                path,
                format!("the case expands to more than the limit of {MAX_STEPS} steps"),
            ));
        }
        if let Value::Array(steps) = written {
            return self.list(steps, path);
        }
        let Some(kind) = KINDS.into_iter().find(|kind| written.get(kind).is_some()) else {
            return Err(self.refuse(
                path,
                format!("a step has one of the keys {}; this is {written}", KINDS.join(", ")),
            ));
        };
        let step = without_absent(written.clone());
        let action = match kind {
            "do" => return self.routine(self.typed(&step, path)?, path),
            "repeat" => return self.repeat(self.typed(&step, path)?, path),
            "transaction" => self.transaction(self.typed(&step, path)?, path)?,
            _ => self.plain(kind, step).map_err(|flaw| self.refuse(path, flaw))?,
        };
        Ok(vec![Step { line: self.file.source.file.line(path), action }])
    }

    fn routine(
        &mut self,
        RoutineStep { r#do: name, with, .. }: RoutineStep,
        path: &str,
    ) -> Result<Vec<Step>> {
        let (own, shared) = (&self.file.source.group.routines, &self.file.library.routines);
        let Some(routine) = own.get(&name).or_else(|| shared.get(&name)) else {
            return Err(self.refuse(
                path,
                suggest::unknown(
                    "routine",
                    &name,
                    own.keys().chain(shared.keys()).map(String::as_str),
                ),
            ));
        };
        let takes = || routine.params.iter().chain(routine.defaults.keys()).map(String::as_str);
        if let Some(given) = with.keys().find(|given| !takes().any(|param| param == *given)) {
            return Err(self.refuse(
                path,
                suggest::unknown(&format!("parameter of `{name}`:"), given, takes()),
            ));
        }
        if let Some(param) = routine.params.iter().find(|param| !with.contains_key(*param)) {
            return Err(
                self.refuse(path, format!("the routine `{name}` needs the parameter `{param}`"))
            );
        }
        if self.routines.len() >= MAX_ROUTINE_DEPTH {
            return Err(self.refuse(
                path,
                format!("routines nest deeper than the limit of {MAX_ROUTINE_DEPTH}"),
            ));
        }
        let fill = |value: &Value, params: &Params| {
            self.file.filler.fill(value, params).map_err(|cause| self.refuse(path, cause))
        };
        let mut params = overlaid(self.params, &with);
        for (param, default) in
            routine.defaults.iter().filter(|(param, _)| !with.contains_key(*param))
        {
            params.insert(param.clone(), fill(default, &with)?);
        }
        let written: Vec<_> =
            routine.steps.iter().map(|step| fill(step, &params)).collect::<Result<_>>()?;
        self.routines.push(name);
        let steps = self.list(&written, path)?;
        self.routines.pop();
        Ok(steps)
    }

    fn repeat(&mut self, step: RepeatStep, path: &str) -> Result<Vec<Step>> {
        let (path, written) = (self.below(path, "steps"), Value::from(step.steps));
        let mut steps = Vec::new();
        for _ in 0..step.repeat {
            steps.extend(self.step(&written, &path)?);
        }
        Ok(steps)
    }

    fn transaction(&mut self, step: TransactionStep, path: &str) -> Result<Action> {
        if std::mem::replace(&mut self.in_transaction, true) {
            return Err(
                self.refuse(path, "a transaction step cannot stand inside another".to_owned())
            );
        }
        let commit = step.transaction == Ending::Commit;
        self.needs.transaction(commit);
        let steps = self.list(&step.steps, &self.below(path, "steps"))?;
        self.in_transaction = false;
        self.fingerprint.add(&json!([commit, steps.len(), step.error, step.may_fail]));
        let expectation = self
            .expectation(None, step.error, step.may_fail)
            .map_err(|flaw| self.refuse(path, flaw))?;
        Ok(Action::Transaction { commit, steps, expectation })
    }

    /// A step that holds no others.
    fn plain(&mut self, kind: &str, mut step: Value) -> Result<Action, Flaw> {
        self.file.filler.spend(Flows(self.file.source.path.as_deref()).inline(&mut step)?)?;
        self.fingerprint.add(&step);
        match kind {
            "call" => self.call(decode(&step)?),
            "table" => self.table(decode(&step)?),
            "plant" => self.plant(decode(&step)?),
            "journal" => self.journal(decode(&step)?),
            _ => self.race(decode(&step)?),
        }
    }

    fn call(&mut self, step: CallStep) -> Result<Action, Flaw> {
        if step.outside && !self.in_transaction {
            return Err("`outside` is for a call inside a transaction step".to_owned().into());
        }
        self.asserts |= step.atomic;
        let request = self.request(step.call, step.args, step.outside)?;
        Ok(Action::Call {
            request,
            outside: step.outside,
            atomic: step.atomic,
            expectation: self.expectation(step.expect, step.error, step.may_fail)?,
        })
    }

    fn request(
        &mut self,
        name: String,
        args: Option<Value>,
        outside: bool,
    ) -> Result<Request, Flaw> {
        let action = Facade::actions().find(|action| name.strip_prefix("facade.") == Some(action));
        let operation = Operation::named(if action.is_some() { Flow::NAME } else { &name })
            .filter(|_| CALLABLE.contains(&name));
        let unknown = || suggest::unknown("operation", &name, CALLABLE.iter().map(String::as_str));
        let operation = operation.ok_or_else(|| Flaw::at("/call", unknown()))?;
        let request = Request { name, operation, action, args: args.unwrap_or_else(|| json!({})) };
        let computed =
            scope(&self.captures).data(&request.args).map_err(|cause| Flaw::at("/args", cause))?;
        if action.is_none()
            && let Err(flaw) = (operation.complete)(&computed)
            && !flaw.cause.contains(STAND_IN)
        {
            return Err(Flaw::at(
                format!("/args{}", flaw.path),
                format!("{}: {}", request.name, flaw.cause),
            ));
        }
        self.needs.call(&request, &computed, outside);
        Ok(request)
    }

    fn expectation(
        &mut self,
        expect: Option<Value>,
        error: Option<Value>,
        may_fail: bool,
    ) -> Result<Expectation, Flaw> {
        self.asserts |= error.is_some();
        let refused = error.as_ref().is_some_and(|error| *error != false);
        if (refused && expect.is_some()) || (may_fail && error.is_some()) {
            return Err("`error` cannot stand beside `expect` or `mayFail`".to_owned().into());
        }
        if refused {
            let message = error.filter(|error| *error != true);
            message.iter().try_for_each(|message| self.matcher(message, "/error"))?;
            return Ok(Expectation::Refusal(message));
        }
        expect.iter().try_for_each(|expect| self.matcher(expect, "/expect"))?;
        Ok(if may_fail { Expectation::Either(expect) } else { Expectation::Success(expect) })
    }

    /// Checks a matcher, and notes what it asserts and captures.
    fn matcher(&mut self, written: &Value, path: &str) -> Result<(), Flaw> {
        let matcher = match scope(&self.captures).matcher(written) {
            Ok((matcher, _)) => matcher,
            Err(cause) if cause.contains(STAND_IN) => {
                self.asserts = true;
                return Ok(());
            }
            Err(cause) => return Err(Flaw::at(path, cause)),
        };
        self.asserts |= matcher.asserts();
        self.captures.extend(
            matcher.captured_names().into_iter().map(|name| (name.to_owned(), STAND_IN.into())),
        );
        Ok(())
    }

    fn filter(&self, written: &Value, path: &str) -> Result<(), Flaw> {
        scope(&self.captures).matcher(written).map(drop).map_err(|cause| Flaw::at(path, cause))
    }

    fn table(
        &mut self,
        TableStep { table, r#where, expect, .. }: TableStep,
    ) -> Result<Action, Flaw> {
        let filter = r#where.unwrap_or_else(|| json!({}));
        // A misspelt column would pick no row, and "no rows" would then pass for the wrong reason.
        check_columns(table, &filter, "/where")?;
        check_columns(table, &expect, "/expect")?;
        let expect = if expect.is_array() { json!({"$unordered": expect}) } else { expect };
        self.filter(&filter, "/where")?;
        self.matcher(&expect, "/expect")?;
        self.needs.rows(ReadRows::NAME, table, self.in_transaction);
        Ok(Action::Table { table, filter, expect })
    }

    fn plant(&mut self, PlantStep { plant: table, rows, .. }: PlantStep) -> Result<Action, Flaw> {
        let computed =
            scope(&self.captures).data(&rows).map_err(|cause| Flaw::at("/rows", cause))?;
        check_columns(table, &computed, "/rows")?;
        if !decode::<Vec<Row>>(&computed)?
            .iter()
            .all(|row| row.get("id").is_some_and(Value::is_string))
        {
            return Err(Flaw::at("/rows", "each planted row needs an `id`, as a string"));
        }
        self.needs.rows(Plant::NAME, table, self.in_transaction);
        Ok(Action::Plant { table, rows })
    }

    fn journal(
        &mut self,
        JournalStep { journal: filter, expect, .. }: JournalStep,
    ) -> Result<Action, Flaw> {
        self.needs.journal(&filter)?;
        self.filter(&filter, "/journal")?;
        self.matcher(&expect, "/expect")?;
        Ok(Action::Journal { filter, expect })
    }

    fn race(&mut self, RaceStep { race, succeed, .. }: RaceStep) -> Result<Action, Flaw> {
        if race.len() < succeed.max(2) {
            return Err("a race has at least two calls, and no fewer than `succeed`"
                .to_owned()
                .into());
        }
        self.asserts = true;
        self.needs.race();
        let requests = race.into_iter().map(|racer| self.request(racer.call, racer.args, false));
        Ok(Action::Race { requests: requests.collect::<Result<_, _>>()?, succeed })
    }
}

/// Refuses a key of the rows in `written` that is not a column of `table`.
fn check_columns(table: Table, written: &Value, path: &str) -> Result<(), Flaw> {
    match written {
        Value::Array(rows) => rows.iter().try_for_each(|row| check_columns(table, row, path)),
        Value::Object(row) => row.iter().try_for_each(|(key, member)| match key.as_str() {
            operator if operator.starts_with('$') => check_columns(table, member, path),
            column if table.columns().contains(&column) => Ok(()),
            unknown => Err(Flaw::at(
                path,
                suggest::unknown(&format!("column of `{table}`:"), unknown, table.columns()),
            )),
        }),
        _ => Ok(()),
    }
}
