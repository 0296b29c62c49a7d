//! Flattens a case's lists, routines and repeats into the steps that run.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    Action, Step,
    compile::{Compiler, without_absent},
    examples::overlaid,
    fingerprint::Fingerprint,
    format::{Ending, Params, RepeatStep, RoutineStep, TransactionStep},
    needs::Needs,
};
use crate::{
    Result,
    expect::Captures,
    json_file::{Flaw, decode},
    suggest,
};

const MAX_STEPS: usize = 10_000;
const MAX_ROUTINE_DEPTH: usize = 16;
const KINDS: [&str; 8] =
    ["call", "table", "plant", "journal", "transaction", "race", "repeat", "do"];

pub(super) struct StepCompiler<'a> {
    pub file: &'a Compiler<'a>,
    params: &'a Params,
    pub captures: Captures,
    routines: Vec<String>,
    pub in_transaction: bool,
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
}
