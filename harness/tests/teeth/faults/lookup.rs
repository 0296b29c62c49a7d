//! `getSurrogate`, in parts that a fault can replace one at a time.

use jeeflow_reference::model::{Surrogate, Time};
use serde_json::{Value, json};

use super::{Fault, LOOKUP, fault, stack, text};
use crate::{
    repo::typed,
    variant::{Stores, Variant},
};

#[derive(Clone, Copy)]
pub struct Lookup {
    pub is_own: fn(&Surrogate, &str) -> bool,
    /// Whether a row belongs to a scope: a flow's name, or `""` for all flows.
    pub is_in: fn(&Surrogate, &str) -> bool,
    /// Picks from the rows of a scope, which come in the order stored.
    pub newest: for<'a> fn(&[&'a Surrogate]) -> Option<&'a Surrogate>,
    /// Whether a row is left in the running before the newest is picked.
    pub competes: fn(&Surrogate, Time) -> bool,
    pub is_on: fn(&Value) -> bool,
    pub names_another: fn(&Surrogate) -> bool,
    pub covers: fn(&Surrogate, Time) -> bool,
    /// Whether the flow's newest row, being out of force, ends the search.
    pub ends_search: fn(&Surrogate, Time) -> bool,
    /// Chooses between the flow's row and the one for all flows.
    pub prefers_global: fn(&Surrogate, &Surrogate) -> bool,
}

pub const RIGHT: Lookup = Lookup {
    is_own: |row, operator| row.operator == operator,
    is_in: |row, scope| scope_of(row) == scope,
    newest: |rows| rows.iter().copied().max_by_key(|row| row.id),
    competes: |_, _| true,
    is_on: |enabled| enabled.as_i64() == Some(1),
    names_another: |row| !row.surrogate.is_empty() && row.surrogate != row.operator,
    covers: |row, time| has_begun(row, time) && lasts(row, time),
    ends_search: |_, _| false,
    prefers_global: |_, _| false,
};

pub fn scope_of(row: &Surrogate) -> &str {
    row.process_name.as_deref().unwrap_or_default()
}

pub fn has_begun(row: &Surrogate, time: Time) -> bool {
    row.start_time.is_none_or(|start| start <= time)
}

pub fn lasts(row: &Surrogate, time: Time) -> bool {
    row.end_time.is_none_or(|end| time <= end)
}

impl Lookup {
    fn pick<'a>(
        &self,
        rows: &'a [Surrogate],
        operator: &str,
        scope: &str,
        time: Time,
    ) -> Option<&'a Surrogate> {
        let runs = |row: &&Surrogate| {
            (self.is_own)(row, operator) && (self.is_in)(row, scope) && (self.competes)(row, time)
        };
        (self.newest)(&rows.iter().filter(runs).collect::<Vec<_>>())
    }

    fn holds(&self, row: &Surrogate, time: Time) -> bool {
        (self.is_on)(&row.enabled) && (self.names_another)(row) && (self.covers)(row, time)
    }
}

/// A stack that reads the flow's scope with one lookup, and the scope of all flows with another.
pub fn looking_up(exact: Lookup, global: Lookup) -> Variant {
    stack().layer(
        &[LOOKUP],
        hook!(|repo, args| {
            let (operator, name) = (text(&args["operator"]), text(&args["processName"]));
            let time =
                typed::<Option<Time>>(&args["time"]).unwrap_or_else(|| repo.context.clock.now());
            let rows = repo.ledger(operator).await?;
            let own = exact.pick(&rows, operator, name, time).filter(|_| !name.is_empty());
            let general =
                global.pick(&rows, operator, "", time).filter(|row| global.holds(row, time));
            Ok(json!(match own {
                Some(own) if exact.holds(own, time) => {
                    general.filter(|general| (exact.prefers_global)(own, general)).or(Some(own))
                }
                Some(own) if (exact.ends_search)(own, time) => None,
                _ => general,
            }))
        }),
    )
}

/// One mistake as two faults, each in one scope only.
pub fn in_each_scope(rule: &'static str, name: &str, wrong: Lookup, stores: Stores) -> [Fault; 2] {
    [
        fault(rule, format!("{name}, for one flow"), looking_up(wrong, RIGHT).on(stores)),
        fault(rule, format!("{name}, for all flows"), looking_up(RIGHT, wrong).on(stores)),
    ]
}
