//! Joins the reports of shards, machines and stacks into the report of one run.

use std::collections::{BTreeMap, HashMap};

use super::{Report, Shard, Target};
use crate::{Error, Result};

/// A report, and what messages call it.
pub(crate) struct Part {
    pub name: String,
    pub report: Report,
}

pub(crate) fn merge(parts: Vec<Part>) -> Result<Report> {
    check_alike(&parts)?;
    check_shards(&parts)?;
    check_disjoint(&parts)?;
    let targets = targets(&parts)?;
    let mut reports = parts.into_iter().map(|part| part.report);
    let first = reports.next().ok_or_else(|| Error::Input("name a report to merge".into()))?;
    let mut whole = Report { shard: None, targets, ..first };
    for report in reports {
        whole.complete &= report.complete;
        whole.problems.extend(report.problems);
        whole.rules.extend(report.rules);
        whole.cases.extend(report.cases);
        whole.results.extend(report.results);
        whole.divergences.extend(report.divergences);
        whole.departures.extend(report.departures);
    }
    whole.sort();
    Ok(whole)
}

fn check_alike(parts: &[Part]) -> Result<()> {
    let traits = |report: &Report| {
        [
            ("suite digests", report.suite.clone()),
            ("kit versions", report.kit.clone()),
            ("--gate levels", report.gate.to_string()),
        ]
    };
    for (one, other) in parts.iter().zip(parts.iter().skip(1)) {
        for ((what, left), (_, right)) in traits(&one.report).into_iter().zip(traits(&other.report))
        {
            if left != right {
                return Err(Error::Input(format!(
                    "the {what} differ: {} has {left}, and {} has {right}",
                    one.name, other.name
                )));
            }
        }
    }
    Ok(())
}

/// Each target that was split must have each of its shards once.
fn check_shards(parts: &[Part]) -> Result<()> {
    let mut splits: BTreeMap<_, Vec<(Shard, &str)>> = BTreeMap::new();
    for Part { name, report } in parts {
        let Some(shard) = report.shard else { continue };
        for target in &report.targets {
            splits.entry((&target.stack, &target.db)).or_default().push((shard, name));
        }
    }
    for ((stack, db), mut shards) in splits {
        let refuse = |cause| Err(Error::Input(format!("{stack} on {db}: {cause}")));
        shards.sort();
        for (&(one, left), &(other, right)) in shards.iter().zip(&shards[1..]) {
            let Shard { index, count } = one;
            if count != other.count {
                return refuse(format!(
                    "{left} is one of {count} shards, and {right} one of {}",
                    other.count
                ));
            } else if index == other.index {
                return refuse(format!("shard {index}/{count} is repeated, in {left} and {right}"));
            }
        }
        let count = shards[0].0.count;
        // A shard that broke down may not have reached this target. It makes the whole incomplete.
        let broke = |index| {
            let shard = Some(Shard { index, count });
            parts.iter().any(|part| !part.report.complete && part.report.shard == shard)
        };
        let absent = |&index: &u32| {
            shards.binary_search_by_key(&index, |(shard, _)| shard.index).is_err() && !broke(index)
        };
        if let Some(index) = (1..=count).find(absent) {
            return refuse(format!(
                "shard {index}/{count} is missing ({} of {count} given)",
                shards.len()
            ));
        }
    }
    Ok(())
}

fn check_disjoint(parts: &[Part]) -> Result<()> {
    let mut seen = HashMap::new();
    for Part { name, report } in parts {
        for result in &report.results {
            let (stack, db, case) = (&result.stack, &result.db, &result.case);
            if let Some(earlier) = seen.insert((stack, db, case), name) {
                return Err(Error::Input(format!(
                    "{stack} on {db}: the result of {case} is repeated, in {earlier} and {name}"
                )));
            }
        }
    }
    Ok(())
}

fn targets(parts: &[Part]) -> Result<Vec<Target>> {
    // A run that broke down may not have learned its versions, so the others describe a target.
    let (complete, broken): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.report.complete);
    let mut targets: Vec<(Target, &str)> = Vec::new();
    for Part { name, report } in complete.into_iter().chain(broken) {
        for target in &report.targets {
            let same = |known: &Target| known.stack == target.stack && known.db == target.db;
            let Some((known, first)) = targets.iter_mut().find(|(known, _)| same(known)) else {
                targets.push((target.clone(), name));
                continue;
            };
            known.requested |= target.requested;
            if report.complete
                && *known != (Target { requested: known.requested, ..target.clone() })
            {
                return Err(Error::Input(format!(
                    "{} on {} has other versions or another collation in {name} than in {first}; \
                     tell them apart with --stack NAME=… or --db LABEL=…",
                    target.stack, target.db
                )));
            }
        }
    }
    Ok(targets.into_iter().map(|(target, _)| target).collect())
}
