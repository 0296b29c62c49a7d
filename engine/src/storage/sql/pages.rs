//! The seven pages. Each picks the ids of its page first, and only then joins the wide columns.

use super::{Row, SqlRepository, records::columns, statement::Statement};
use crate::{
    Result,
    model::{Define, DefineSummary, Instance, InstanceRow, Page, PageQuery, State, Task, TaskRow},
    rules::{
        columns::Record,
        selection::{List, Selection},
    },
};

const DEFINE_SUMMARY: &str = "pd.name, pd.display_name, pd.version";
pub(super) const JOIN_DEFINE: &str =
    " LEFT JOIN wf_process_define pd ON pd.id = t.process_define_id";
const JOIN_INSTANCE_AND_DEFINE: &str = " LEFT JOIN wf_process_instance pi ON pi.id = t.process_instance_id \
     LEFT JOIN wf_process_define pd ON pd.id = pi.process_define_id";

/// What a page's rows are made of.
struct Shape<T> {
    table: &'static str,
    joins: &'static str,
    columns: String,
    read: fn(&mut Row) -> Result<T>,
}

impl<R: Record> Shape<R> {
    fn plain() -> Self {
        Self { table: R::TABLE, joins: "", columns: columns::<R>("t"), read: R::read }
    }
}

impl SqlRepository {
    pub(super) async fn plain_page<R: Record>(
        &self,
        list: List,
        query: &PageQuery,
    ) -> Result<Page<R>> {
        self.page(list, query, Shape::plain()).await
    }

    pub(super) async fn define_page(&self, query: &PageQuery) -> Result<Page<Define>> {
        let columns = columns::<Define>("t").replace("t.content", "''");
        self.page(List::Defines, query, Shape { columns, ..Shape::plain() }).await
    }

    pub(super) async fn instance_page(
        &self,
        list: List,
        query: &PageQuery,
    ) -> Result<Page<InstanceRow>> {
        let shape = Shape {
            table: Instance::TABLE,
            joins: JOIN_DEFINE,
            columns: format!("{}, {DEFINE_SUMMARY}", columns::<Instance>("t")),
            read: |row| Ok(InstanceRow { instance: Instance::read(row)?, define: summary(row)? }),
        };
        self.page(list, query, shape).await
    }

    pub(super) async fn task_page(&self, list: List, query: &PageQuery) -> Result<Page<TaskRow>> {
        let shape = Shape {
            table: Task::TABLE,
            joins: JOIN_INSTANCE_AND_DEFINE,
            columns: format!(
                "{}, {DEFINE_SUMMARY}, pi.variable, pi.create_time",
                columns::<Task>("t")
            ),
            read: |row| {
                Ok(TaskRow {
                    task: Task::read(row)?,
                    define: summary(row)?,
                    instance_variables: row.take_column(Instance::TABLE, "variable")?,
                    instance_create_time: row.take_column(Instance::TABLE, "create_time")?,
                })
            },
        };
        self.page(list, query, shape).await
    }

    pub(super) async fn todo_count(&self, actor: &str) -> Result<u64> {
        let query = PageQuery { owner: Some(actor.to_owned()), ..PageQuery::default() };
        self.count(&self.source(List::Todo, &Selection::of(List::Todo, &query)?, Task::TABLE, ""))
            .await
    }

    async fn page<T>(&self, list: List, query: &PageQuery, shape: Shape<T>) -> Result<Page<T>> {
        let Shape { table, joins, columns, read } = shape;
        let selection = Selection::of(list, query)?;
        let (size, offset) = (selection.bounds.size(), selection.bounds.offset());
        let source = self.source(list, &selection, table, joins);
        let select = self
            .sql(format!("SELECT {columns} FROM (SELECT t.id"))
            .append(&source)
            .push(" ORDER BY t.id DESC LIMIT ? OFFSET ?) slice")
            .bind(&size)
            .bind(&offset)
            .push(&format!(" JOIN {table} t ON t.id = slice.id{joins} ORDER BY t.id DESC"));
        let rows = self.fetch_as(select, read).await?;

        let (shown, before) = (rows.len() as u64, offset.unsigned_abs());
        let is_last = shown < size.unsigned_abs() && (shown > 0 || before == 0);
        let total = if is_last { before + shown } else { self.count(&source).await? };
        Ok(Page { rows, total })
    }

    async fn count(&self, source: &Statement) -> Result<u64> {
        self.fetch_total(self.sql("SELECT COUNT(*)").append(source), Row::take).await
    }

    /// The FROM and WHERE of a list.
    fn source(&self, list: List, selection: &Selection, table: &str, joins: &str) -> Statement {
        let is_filtered = |alias| selection.filters_on(alias).next().is_some();
        let joins = if is_filtered("pi") || is_filtered("pd") { joins } else { "" };
        let owners = &selection.owners;
        let from = self.sql(format!(" FROM {table} t{joins}"));
        let doing = State::DOING.0;
        let mut source = match list {
            List::Defines | List::Designs => from.push(" WHERE 1 = 1"),
            List::Instances | List::Surrogates => {
                from.push(" WHERE 1 = 1").and_one_of("t.operator", owners)
            }
            List::Copies => from
                .push(
                    " JOIN wf_process_cc_instance cc ON cc.process_instance_id = t.id WHERE 1 = 1",
                )
                .and_one_of("cc.actor_id", owners),
            List::Todo => from.push(&format!(" WHERE t.task_state = {doing}")),
            List::Done => from
                .push(&format!(" WHERE t.task_state <> {doing}"))
                .and_one_of("t.operator", owners),
        };
        for alias in ["t", "pi", "pd", "cc"] {
            source = filtered(source, selection, alias);
        }
        if list == List::Todo || is_filtered("pta") {
            source = source.push(" AND t.id IN (SELECT pta.process_task_id FROM wf_process_task_actor pta WHERE 1 = 1");
            if list == List::Todo {
                source = source.and_one_of("pta.actor_id", owners);
            }
            source = filtered(source, selection, "pta").push(")");
        }
        source
    }
}

fn filtered(statement: Statement, selection: &Selection, alias: &str) -> Statement {
    selection.filters_on(alias).fold(statement, |statement, filter| {
        let column = &filter.columns[filter.index];
        statement.and_passes(&format!("{alias}.{}", column.name), column.kind, &filter.test)
    })
}

fn summary(row: &mut Row) -> Result<DefineSummary> {
    Ok(DefineSummary {
        define_name: row.take()?,
        define_display_name: row.take()?,
        define_version: row.take()?,
    })
}
