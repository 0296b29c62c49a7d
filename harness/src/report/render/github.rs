//! What fails the gate, as workflow commands, which GitHub Actions shows beside the code.

use std::collections::HashMap;

use super::{clip, objection::objections, printable};
use crate::report::Report;

/// GitHub shows no more error annotations for one step.
const SHOWN: usize = 10;

pub(crate) fn annotations(report: &Report) -> String {
    let cases: HashMap<_, _> = report.cases.iter().map(|case| (case.id.as_str(), case)).collect();
    let objections = objections(report);
    let shown = if objections.len() > SHOWN { SHOWN - 1 } else { SHOWN };
    let mut commands = Vec::new();
    for objection in objections.iter().take(shown) {
        let case = objection.case.and_then(|id| cases.get(id));
        let place = case.map(|case| format!("file={},line={},", property(&case.file), case.line));
        commands.push(format!(
            "::error {}title={}::{}",
            place.unwrap_or_default(),
            property(&objection.subject()),
            data(&clip(&objection.message, 2000))
        ));
    }
    if objections.len() > shown {
        let more = objections.len() - shown;
        commands.push(format!("::error title=jeeflow-tck::{more} more; see the step summary"));
    }
    commands.into_iter().map(|command| command + "\n").collect()
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
