//! What a page query selects: whose rows, which filters, and which slice.

use std::collections::BTreeSet;

use super::{
    actor,
    columns::{Cell, Column, Record},
    filter::Test,
    limits,
    paging::Bounds,
};
use crate::{
    Error, Result,
    model::{CcRecord, Condition, Define, Design, Instance, PageQuery, Surrogate, Task, TaskActor},
};

/// Together these keep a query within every database's limits on depth and on bound values.
const MOST_CONDITIONS: usize = 100;
const MOST_OPERANDS: usize = 5_000;

const CC_OWNER: &str = "cc.actor_id";

/// The lists that can be paged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum List {
    Defines,
    Instances,
    Copies,
    Todo,
    Done,
    Designs,
    Surrogates,
}

/// An alias, its table's columns, and the names of those that can be filtered on.
type Whitelist = (&'static str, &'static [Column], &'static str);

impl List {
    fn whitelists(self) -> &'static [Whitelist] {
        const DEFINE_OF_INSTANCE: Whitelist =
            ("pd", Define::COLUMNS, "name display_name type version");
        match self {
            Self::Defines => &[(
                "t",
                Define::COLUMNS,
                "id name display_name type state version create_time update_time",
            )],
            Self::Instances => &[
                (
                    "t",
                    Instance::COLUMNS,
                    "id parent_id process_define_id state business_no operator create_time \
                     expire_time variable",
                ),
                DEFINE_OF_INSTANCE,
            ],
            Self::Copies => &[
                (
                    "t",
                    Instance::COLUMNS,
                    "id process_define_id state business_no operator create_time variable",
                ),
                DEFINE_OF_INSTANCE,
                ("cc", CcRecord::COLUMNS, "actor_id state"),
            ],
            Self::Todo | Self::Done => &[
                (
                    "t",
                    Task::COLUMNS,
                    "id task_name display_name task_type perform_type task_state operator form_key \
                     create_time finish_time expire_time process_instance_id task_parent_id variable",
                ),
                ("pi", Instance::COLUMNS, "id business_no operator create_time state"),
                ("pd", Define::COLUMNS, "name display_name type"),
                ("pta", TaskActor::COLUMNS, "actor_id process_task_id"),
            ],
            Self::Designs => &[(
                "t",
                Design::COLUMNS,
                "id name display_name type is_deployed remark create_time update_time",
            )],
            Self::Surrogates => &[(
                "t",
                Surrogate::COLUMNS,
                "id process_name operator surrogate enabled start_time end_time create_time \
                 update_time",
            )],
        }
    }

    /// The filters that a condition stands for: none if its column is not on the whitelist.
    fn filters(self, condition: &Condition) -> Option<impl Iterator<Item = Filter>> {
        let (alias, name) = condition.column.split_once('.')?;
        let &(alias, columns, _) = self.whitelists().iter().find(|(known, _, allowed)| {
            *known == alias && allowed.split(' ').any(|allowed| allowed == name)
        })?;
        let (index, column) = columns.iter().enumerate().find(|(_, column)| column.name == name)?;
        let tests = Test::parse(&condition.operator, &condition.value, column.kind);
        Some(tests.into_iter().map(move |test| Filter { alias, columns, index, test }))
    }
}

/// A test of one whitelisted column.
#[derive(Debug)]
pub(crate) struct Filter {
    pub alias: &'static str,
    #[cfg_attr(
        not(any(feature = "mysql", feature = "postgres", feature = "sqlite")),
        expect(dead_code)
    )]
    pub columns: &'static [Column],
    pub index: usize,
    pub test: Test,
}

/// A page query with every choice made, so that a store has only to apply it.
#[derive(Debug)]
pub(crate) struct Selection {
    /// Whose rows to list, on a list that has owners. With nobody here such a list is empty.
    pub owners: Vec<String>,
    pub filters: Vec<Filter>,
    pub bounds: Bounds,
}

impl Selection {
    pub fn of(list: List, query: &PageQuery) -> Result<Self> {
        if query.conditions.len() > MOST_CONDITIONS {
            return Err(Error::invalid(format!("查询条件超过 {MOST_CONDITIONS} 个")));
        }
        let argument = query.owner.as_deref().and_then(actor::named);
        let mut owners = argument.map(|owner| BTreeSet::from([owner.to_owned()]));
        let mut filters = Vec::new();
        for condition in &query.conditions {
            match cc_owners(condition).filter(|_| list == List::Copies) {
                Some(named) => {
                    owners = Some(owners.map(|others| &others & &named).unwrap_or(named));
                }
                None => filters.extend(list.filters(condition).into_iter().flatten()),
            }
        }
        let owners: Vec<_> =
            owners.into_iter().flatten().filter(|owner| limits::is_storable_text(owner)).collect();
        let operands: usize = filters.iter().map(|filter| filter.test.operand_count()).sum();
        if owners.len() + operands > MOST_OPERANDS {
            return Err(Error::invalid(format!("查询条件的值超过 {MOST_OPERANDS} 个")));
        }
        Ok(Self { owners, filters, bounds: Bounds::of(query) })
    }

    pub fn filters_on(&self, alias: &str) -> impl Iterator<Item = &Filter> {
        self.filters.iter().filter(move |filter| filter.alias == alias)
    }

    /// Whether the record behind `alias` passes. It is looked up only if a filter names it, and a
    /// missing one is all NULL.
    pub fn admits<'r, R: Record>(&self, alias: &str, record: impl Fn() -> Option<&'r R>) -> bool {
        self.filters_on(alias).all(|filter| {
            filter.test.passes(&record().map_or(Cell::Null, |row| row.field(filter.index).cell()))
        })
    }
}

/// The people to whom a condition limits the CC page, if it is one that names owners.
fn cc_owners(condition: &Condition) -> Option<BTreeSet<String>> {
    let is = |operator| condition.operator.eq_ignore_ascii_case(operator);
    if condition.column != CC_OWNER {
        None
    } else if is("IN") {
        Some(actor::from_argument(&condition.value).into_iter().collect())
    } else if is("EQ") {
        Some(actor::ActorId::single(&condition.value).iter().map(ToString::to_string).collect())
    } else {
        None
    }
}

/// Whether a task belongs to one of the nodes `names`. No names means any node.
pub(crate) fn is_at_one_of(task: &Task, names: &[String]) -> bool {
    names.is_empty() || names.contains(&task.task_name)
}
