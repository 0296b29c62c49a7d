//! Checks one step by computing its values, with stand-ins for what earlier steps will capture.

use std::sync::LazyLock;

use jeeflow_reference::{Facade, model::Time};
use serde_json::{Value, json};

use super::{
    Action, Expectation, Packed, Request,
    flows::Flows,
    format::{self, CallStep, JournalStep, PlantStep, RaceStep, TableStep},
    steps::StepCompiler,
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

impl StepCompiler<'_> {
    /// A step that holds no others.
    pub fn plain(&mut self, kind: &str, mut step: Value) -> Result<Action, Flaw> {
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
        if step.atomic {
            self.asserts = true;
            self.needs.rows(ReadRows::NAME, Table::Instance, self.in_transaction);
        }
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
        let args = args.unwrap_or_else(|| json!({}));
        let request = Request { name, operation, action, args: self.pack(&args) };
        let computed =
            scope(&self.captures).data(&args).map_err(|cause| Flaw::at("/args", cause))?;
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

    pub fn expectation(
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
            return Ok(Expectation::Refusal(message.map(|message| self.pack(&message))));
        }
        expect.iter().try_for_each(|expect| self.matcher(expect, "/expect"))?;
        let expect = expect.map(|expect| self.pack(&expect));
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

    fn pack(&self, value: &Value) -> Packed {
        self.file.packer.pack(value)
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
        Ok(Action::Table { table, filter: self.pack(&filter), expect: self.pack(&expect) })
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
        Ok(Action::Plant { table, rows: self.pack(&rows) })
    }

    fn journal(
        &mut self,
        JournalStep { journal: filter, expect, .. }: JournalStep,
    ) -> Result<Action, Flaw> {
        self.needs.journal(&filter)?;
        self.filter(&filter, "/journal")?;
        self.matcher(&expect, "/expect")?;
        Ok(Action::Journal { filter: self.pack(&filter), expect: self.pack(&expect) })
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
