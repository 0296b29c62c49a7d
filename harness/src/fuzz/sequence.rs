//! Random sequences of calls, and the case files that they are.

use std::{collections::BTreeSet, sync::Arc};

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    strategy::{Union, ValueTree},
    test_runner::{Config, RngSeed, TestRunner},
};
use serde_json::{Value, json};

use super::{
    Flow,
    grammar::{GRAMMAR, Invariant, Move, fill},
};
use crate::{
    Error, Result,
    run::Site,
    suite::{Case, Rule},
};

const MOST_MOVES: usize = 16;
const PICKS_PER_MOVE: usize = 20;

/// The rules of findings that no invariant's step shows.
pub(super) const AGREEMENT: &str = "fuzz.databases-agree";
pub(super) const NO_CRASH: &str = Rule::NO_CRASH;
pub(super) const ATOMIC: &str = "fuzz.refusal-changes-nothing";

#[derive(Debug, Clone)]
pub(super) struct Sequence {
    flow: Arc<Flow>,
    /// The picks of the opening, if the sequence runs a flow.
    opening: Option<Vec<u8>>,
    moves: Vec<(&'static Move, Vec<u8>)>,
    /// Whether the tables can be seen, and so whether a refusal changed them.
    sees_rows: bool,
}

/// The moves and invariants that one stack can play on each of its databases.
pub(super) struct Repertoire {
    flows: Vec<Arc<Flow>>,
    storage: Vec<&'static Move>,
    facade: Vec<&'static Move>,
    invariants: Vec<&'static Invariant>,
    sees_rows: bool,
}

impl Repertoire {
    pub fn new(flows: &[Arc<Flow>], sites: &[Arc<Site>]) -> Result<Self> {
        let sees_rows = sites.iter().all(|site| site.shows_rows());
        let is_playable = |opens: bool, moves: Vec<_>, invariants: &[&'static Invariant]| {
            let sequence = Sequence {
                flow: Arc::clone(&flows[0]),
                opening: opens.then(Vec::new),
                moves,
                sees_rows,
            };
            let case = sequence.write(None, invariants).compile();
            case.is_ok_and(|case| sites.iter().all(|site| site.excuse(&case).is_none()))
        };
        let weighted = |moves: &'static [Move], opens: bool| -> Vec<_> {
            let playable =
                moves.iter().filter(|played| is_playable(opens, vec![(*played, Vec::new())], &[]));
            playable.flat_map(|played| std::iter::repeat_n(played, played.weight)).collect()
        };
        let (storage, facade) =
            (weighted(&GRAMMAR.storage, false), weighted(&GRAMMAR.facade, true));
        if sites.is_empty() || (storage.is_empty() && facade.is_empty()) {
            return Err(Error::Input(
                "a stack has no call that the fuzzer makes on the chosen databases".into(),
            ));
        }
        let invariants = GRAMMAR
            .invariants
            .iter()
            .filter(|invariant| is_playable(invariant.needs_progress, Vec::new(), &[invariant]));
        Ok(Self {
            flows: flows.to_vec(),
            invariants: invariants.collect(),
            storage,
            facade,
            sees_rows,
        })
    }

    /// The sequence that a seed has at `index`, ready to be shrunk.
    pub fn draw(
        &self,
        seed: u64,
        index: usize,
    ) -> Result<impl ValueTree<Value = Sequence> + use<>> {
        let picks = || vec(any::<u8>(), PICKS_PER_MOVE);
        let kinds = [
            (self.storage.clone(), false, 2),
            (self.facade.clone(), true, 2),
            ([&self.facade[..], &self.storage].concat(), true, 1),
        ];
        let playable = kinds
            .into_iter()
            .filter(|(moves, opens, _)| !moves.is_empty() && (!opens || !self.facade.is_empty()));
        let sees_rows = self.sees_rows;
        let strategies = playable.map(|(moves, opens, weight)| {
            let moves = vec((select(moves).no_shrink(), picks()), 1..=MOST_MOVES);
            let parts = (moves, picks(), select(self.flows.clone()));
            (
                weight,
                parts.prop_map(move |(moves, opening, flow)| Sequence {
                    flow,
                    opening: opens.then_some(opening),
                    moves,
                    sees_rows,
                }),
            )
        });
        let rng_seed = RngSeed::Fixed(xxhash_rust::xxh3::xxh3_64_with_seed(
            &(index as u64).to_le_bytes(),
            seed,
        ));
        let mut runner =
            TestRunner::new(Config { rng_seed, failure_persistence: None, ..Config::default() });
        Union::new_weighted(strategies.collect())
            .new_tree(&mut runner)
            .map_err(|cause| Error::Breakdown(cause.to_string()))
    }

    /// The plainest opening of a flow with each set of its variables, and one move.
    pub fn openings(&self, flow: &Flow) -> Vec<Written> {
        let Some(played) = self.facade.first() else { return Vec::new() };
        let sequence = |flow| Sequence {
            flow: Arc::new(flow),
            opening: Some(Vec::new()),
            moves: vec![(*played, Vec::new())],
            sees_rows: self.sees_rows,
        };
        flow.with_each_set_of_variables().map(|flow| sequence(flow).write(None, &[])).collect()
    }

    /// The rules that cannot be checked on each of the stack's databases, and so are checked on none.
    pub fn unchecked(&self) -> BTreeSet<&'static str> {
        let is_checked = |rule: &str| self.invariants.iter().any(|checked| checked.rule == rule);
        let rules = GRAMMAR.invariants.iter().map(|invariant| invariant.rule.as_str());
        rules.filter(|rule| !is_checked(rule)).chain((!self.sees_rows).then_some(ATOMIC)).collect()
    }

    /// A sequence followed by every invariant that holds for it.
    pub fn with_invariants(&self, sequence: &Sequence) -> Written {
        sequence.write(None, &self.invariants)
    }

    /// A sequence followed by only the invariants of one rule.
    pub fn as_finding(&self, sequence: &Sequence, id: &str, rule: &str) -> Written {
        let own: Vec<_> =
            self.invariants.iter().copied().filter(|invariant| invariant.rule == rule).collect();
        sequence.write(Some((id, rule)), &own)
    }
}

/// A case file with one step on each line.
pub(super) struct Written {
    pub text: String,
    pub steps: usize,
    /// The rule of each invariant, by its line.
    pub invariants: Vec<(usize, &'static str)>,
}

impl Written {
    pub fn compile(&self) -> Result<Arc<Case>> {
        Case::parse("fuzz.json", &self.text).map(Arc::new)
    }
}

impl Sequence {
    /// Writes a trial, which looks for everything, or with an id and a rule a finding, which shows one thing.
    fn write(&self, finding: Option<(&str, &str)>, invariants: &[&'static Invariant]) -> Written {
        let (id, rule) = finding.unwrap_or(("fuzz/trial", NO_CRASH));
        let filled = |templates: &[Value], picks: &[u8]| -> Vec<Value> {
            let mut picks = picks.iter().copied();
            templates.iter().map(|template| fill(template, &self.flow.pools, &mut picks)).collect()
        };
        let setup =
            self.opening.as_ref().map(|picks| filled(&GRAMMAR.opening, picks)).unwrap_or_default();
        let mut steps: Vec<_> =
            self.moves.iter().flat_map(|(played, picks)| filled(&played.steps, picks)).collect();
        let is_facade =
            |step: &Value| step["call"].as_str().is_some_and(|call| call.starts_with("facade."));
        let progresses =
            self.opening.is_some() && self.flow.always_progresses && steps.iter().all(is_facade);
        for step in &mut steps {
            step["mayFail"] = true.into();
            if self.sees_rows && (finding.is_none() || rule == ATOMIC) {
                step["atomic"] = true.into();
            }
        }

        let invariants: Vec<_> =
            invariants.iter().filter(|invariant| progresses || !invariant.needs_progress).collect();
        // Shrinking can reach a sequence for which the rule's invariant does not hold.
        let is_testable = !invariants.is_empty() || [AGREEMENT, ATOMIC].contains(&rule);
        let rule = if is_testable { rule } else { NO_CRASH };
        let head = json!({"id": id, "title": "A sequence that the fuzzer made", "rules": [rule], "diffOnly": rule == AGREEMENT}).to_string();
        let listed = |steps: &[Value]| {
            steps.iter().map(|step| format!("\n    {step}")).collect::<Vec<_>>().join(",")
        };
        let first_line = 4 + setup.len();
        let mut lines = Vec::new();
        for invariant in invariants {
            lines.push((first_line + steps.len(), invariant.rule.as_str()));
            steps.push(invariant.step.clone());
        }
        let text = format!(
            "{},\n  \"setup\": [{}],\n  \"steps\": [{}]}}\n",
            head.trim_end_matches('}'),
            listed(&setup),
            listed(&steps)
        );
        Written { text, steps: setup.len() + steps.len(), invariants: lines }
    }
}
