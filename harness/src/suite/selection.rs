use std::sync::Arc;

use globset::Glob;

use super::{Case, Suite};
use crate::{Error, Result, report::Shard};

/// Which of a suite's cases to run. The default is all.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Selection {
    /// Only cases that cite a rule whose id matches
    #[cfg_attr(feature = "cli", arg(long = "rule", value_name = "GLOB"))]
    pub rules: Vec<String>,
    /// Only cases whose id matches, with their examples
    #[cfg_attr(feature = "cli", arg(long = "case", value_name = "GLOB"))]
    pub cases: Vec<String>,
    /// Report the cases whose id matches as skipped
    #[cfg_attr(feature = "cli", arg(long, value_name = "GLOB"))]
    pub skip: Vec<String>,
    /// Only part I of N; a case stays in its part as others are added
    #[cfg_attr(feature = "cli", arg(long, value_name = "I/N"))]
    pub shard: Option<Shard>,
}

impl Selection {
    /// The selected cases, each with whether it is skipped. A pattern that matches nothing is an error.
    pub fn apply(&self, suite: &Suite) -> Result<Vec<(Arc<Case>, bool)>> {
        let cited = matching("--rule", &self.rules, suite, |glob, case| {
            case.rules.iter().any(|rule| glob.is_match(rule))
        })?;
        let named = matching("--case", &self.cases, suite, names)?;
        let skipped = matching("--skip", &self.skip, suite, names)?;
        let is_chosen = |index: usize| {
            (self.rules.is_empty() || cited[index]) && (self.cases.is_empty() || named[index])
        };
        let chosen: Vec<_> = (0..suite.cases.len()).filter(|&index| is_chosen(index)).collect();
        if chosen.iter().all(|&index| skipped[index]) {
            return Err(Error::Input(
                "the selection matches no case; `jeeflow-tck list cases` shows them".into(),
            ));
        }
        let selected =
            chosen.into_iter().map(|index| (Arc::clone(&suite.cases[index]), skipped[index]));
        Ok(selected
            .filter(|(case, _)| self.shard.is_none_or(|shard| shard.holds(&case.id)))
            .collect())
    }
}

/// A pattern names a case by its id, or by the id that it had before its examples were added.
fn names(glob: &globset::GlobMatcher, case: &Case) -> bool {
    glob.is_match(&case.id)
        || case.id.strip_prefix(glob.glob().glob()).is_some_and(|rest| rest.starts_with('/'))
}

/// For each case, whether any of `patterns` fits it.
fn matching(
    option: &str,
    patterns: &[String],
    suite: &Suite,
    fits: impl Fn(&globset::GlobMatcher, &Case) -> bool,
) -> Result<Vec<bool>> {
    let mut matched = vec![false; suite.cases.len()];
    for pattern in patterns {
        let glob = Glob::new(pattern)
            .map_err(|cause| Error::Input(format!("{option}: {cause}")))?
            .compile_matcher();
        let hits: Vec<_> =
            (0..matched.len()).filter(|&index| fits(&glob, &suite.cases[index])).collect();
        if hits.is_empty() {
            return Err(Error::Input(format!(
                "{option} `{pattern}` matches no case; `jeeflow-tck list cases` shows them"
            )));
        }
        hits.into_iter().for_each(|index| matched[index] = true);
    }
    Ok(matched)
}

impl Shard {
    /// Whether the case with this id falls into this part.
    pub fn holds(self, case: &str) -> bool {
        xxhash_rust::xxh3::xxh3_64(case.as_bytes()) % u64::from(self.count.max(1)) + 1
            == u64::from(self.index)
    }
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        });
        parts
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or_else(|| "a shard is I/N, with I from 1 to N".into())
    }
}
