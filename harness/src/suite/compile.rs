//! Checks the cases of one file, and makes them ready to run.

use serde_json::Value;

use super::{
    Case, Level, Rule,
    actions::stand_in_data,
    all_or_every_error,
    examples::{self, Filler, overlaid},
    format::{Params, WrittenCase},
    library::Library,
    needs::Needs,
    packed::Packer,
    sources::Source,
    steps::StepCompiler,
};
use crate::{Result, expect::is_absent, suggest};

pub(super) fn file(source: &Source, library: &Library) -> Result<Vec<Case>> {
    let compiler =
        Compiler { source, library, filler: Filler::default(), packer: Packer::default() };
    let mut count = 0;
    let cases = source.group.cases.iter().enumerate().map(|(index, written)| {
        let path = if source.is_single { String::new() } else { format!("/cases/{index}") };
        let in_examples = |cause| source.file.error(&format!("{path}/examples"), cause);
        let combinations =
            examples::combinations(written.get("examples"), &source.group.example_sets)
                .map_err(in_examples)?;
        count += combinations.len();
        if count > examples::MAX_CASES {
            return Err(in_examples(examples::too_many_cases()));
        }
        let mut written = written.clone();
        written.as_object_mut().map(|case| case.remove("examples"));
        let compile = |(ending, params): &(String, Params)| {
            compiler.case(
                &written,
                &path,
                ending,
                &compiler.filler.settle(params).map_err(in_examples)?,
            )
        };
        combinations.iter().map(compile).collect::<Result<Vec<_>>>()
    });
    Ok(all_or_every_error(cases)?.into_iter().flatten().collect())
}

/// What the cases of one file are compiled against.
pub(super) struct Compiler<'a> {
    pub source: &'a Source,
    pub library: &'a Library,
    pub filler: Filler,
    pub packer: Packer,
}

impl Compiler<'_> {
    fn case(&self, written: &Value, path: &str, ending: &str, params: &Params) -> Result<Case> {
        let Source { file, group, .. } = self.source;
        let at = |key: &str, cause: String| file.error(&format!("{path}/{key}"), cause);
        let fill =
            |value: &Value| self.filler.fill(value, params).map_err(|cause| at("examples", cause));
        let case: WrittenCase = file.decode(path, &without_absent(fill(written)?))?;
        let id = format!("{}{ending}", case.id);
        if case.id.is_empty()
            || !id.chars().all(|letter| letter.is_alphanumeric() || "-_./".contains(letter))
        {
            return Err(at("id", format!("the id `{id}` may hold only letters, digits and -_./")));
        }
        let rules = self.rules(&case.rules).map_err(|cause| at("rules", cause))?;

        let mut needs = Needs::new(case.stores.as_deref().or(group.stores.as_deref()), case.drift);
        needs
            .declared(&case.needs, &rules, &self.library.rules)
            .map_err(|cause| at("needs", cause))?;
        let mut host = without_absent(fill(&overlaid(&group.host, &case.host).into())?);
        let host_path =
            if case.host.is_empty() { "/host".to_owned() } else { format!("{path}/host") };
        needs.host(
            &file.decode(&host_path, &stand_in_data(&host).map_err(|cause| at("host", cause))?)?,
        );

        let mut compiler = StepCompiler::new(self, params, needs);
        let shared_setup: Vec<_> = group.setup.iter().map(fill).collect::<Result<_>>()?;
        let mut setup = compiler.list(&shared_setup, "/setup")?;
        setup.extend(compiler.list(&case.setup, &format!("{path}/setup"))?);
        compiler.asserts = false;
        let steps = compiler.list(&case.steps, &format!("{path}/steps"))?;
        let tests_by_playing = case.diff_only || case.rules == [Rule::NO_CRASH];
        if !compiler.asserts && (steps.is_empty() || !tests_by_playing) {
            return Err(at(
                "steps",
                format!("the case `{id}` asserts nothing; give a step an `expect` or an `error`"),
            ));
        }

        let StepCompiler { needs, mut fingerprint, .. } = compiler;
        if needs.stores.is_empty() {
            return Err(at(
                "stores",
                format!("no kind of store allows all that the case `{id}` does"),
            ));
        }
        host["record"] = serde_json::json!(needs.record);
        fingerprint.add(&serde_json::json!([
            id,
            case.rules,
            host,
            needs.stores,
            needs.everywhere,
            case.drift
        ]));
        Ok(Case {
            id,
            title: case.title,
            level: rules.iter().map(|rule| rule.level).max().unwrap_or(Level::Open),
            rules: case.rules,
            file: file.name.clone(),
            line: file.line(path),
            races: needs.races,
            diff_only: case.diff_only,
            stops_clock: !host["clock"].is_null(),
            host: self.packer.pack(&host),
            drift: case.drift,
            setup,
            steps,
            digest: fingerprint.digest.digest(),
            literals: fingerprint.literals,
            stores: needs.stores,
            needs: needs.everywhere,
            needs_without_sql: needs.without_sql,
        })
    }

    fn rules(&self, ids: &[String]) -> Result<Vec<&Rule>, String> {
        if ids.is_empty() {
            return Err("a case cites at least one rule".into());
        }
        let known = &self.library.rules;
        let find = |id: &String| {
            known
                .get(id)
                .ok_or_else(|| suggest::unknown("rule", id, known.keys().map(String::as_str)))
        };
        ids.iter().map(find).collect()
    }
}

/// Drops the keys that a parameter has made absent.
pub(super) fn without_absent(mut value: Value) -> Value {
    if let Value::Object(object) = &mut value {
        object.retain(|_, member| !is_absent(member));
    }
    value
}
