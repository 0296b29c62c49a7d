use std::collections::BTreeSet;

use async_trait::async_trait;

use super::{
    Row, SqlRepository,
    dialect::Dialect,
    records::{LIST_BATCH, select},
    statement::Statement,
};
use crate::{
    Result,
    model::{Design, DesignSnapshot, Id, Page, PageQuery, Surrogate, Time},
    rules::{
        columns::{Cell, Kind, Record},
        filter::Test,
        limits,
        selection::List,
        surrogate,
    },
    spi::ExtensionRepository,
    storage::writer::with_stored_flag,
};

impl SqlRepository {
    /// Runs `select` on at least the rows that `people` have granted; the verdict compares exactly.
    fn granted_by(&self, select: String, people: &[&str]) -> Statement {
        if self.dialect != Dialect::Postgres || !self.database.in_transaction() {
            return self.sql(select).push(" WHERE 1 = 1").and_one_of("t.operator", people);
        }
        // The engine carries on after a failed lookup, which on Postgres takes a savepoint. Only a script
        // sets and releases one in the same round trip. A script binds nothing, so the names go as hex.
        let names = people.iter().map(|name| {
            let hex: String = name.bytes().map(|byte| format!("{byte:02x}")).collect();
            format!("convert_from(decode('{hex}', 'hex'), 'UTF8')")
        });
        let names = Vec::from_iter(names).join(", ");
        let mut script = Statement::script(
            self.dialect,
            format!(
                "SAVEPOINT jeeflow_lookup; {select} WHERE t.operator IN ({names}); \
                 RELEASE SAVEPOINT jeeflow_lookup"
            ),
        );
        script.on_failure =
            Some("ROLLBACK TO SAVEPOINT jeeflow_lookup; RELEASE SAVEPOINT jeeflow_lookup");
        script
    }
}

#[async_trait]
impl ExtensionRepository for SqlRepository {
    async fn find_design_by_id(&self, id: Id) -> Result<Option<Design>> {
        self.find(id).await
    }

    async fn save_design(&self, design: &Design) -> Result<Id> {
        self.save(design).await
    }

    async fn update_design(&self, design: &Design) -> Result<()> {
        self.update(design).await
    }

    async fn remove_design(&self, id: Id) -> Result<()> {
        let write = async {
            self.execute(self.deletion::<Design>("id", id)).await?;
            self.execute(self.deletion::<DesignSnapshot>("process_design_id", id)).await
        };
        self.database.atomically(write).await
    }

    async fn page_designs(&self, query: &PageQuery) -> Result<Page<Design>> {
        self.plain_page(List::Designs, query).await
    }

    async fn save_design_his(&self, snapshot: &DesignSnapshot) -> Result<Id> {
        self.save(snapshot).await
    }

    async fn list_design_his(&self, design_id: Id) -> Result<Vec<DesignSnapshot>> {
        let history = self
            .sql(select::<DesignSnapshot>())
            .push(" WHERE t.process_design_id = ? ORDER BY t.id DESC");
        self.fetch_as(history.bind(&design_id), DesignSnapshot::read).await
    }

    async fn find_newest_design_his(&self, design_ids: &[Id]) -> Result<Vec<DesignSnapshot>> {
        let designs = Test::In(design_ids.iter().map(|id| Cell::Integer(id.0)).collect());
        let newest = self
            .sql(select::<DesignSnapshot>())
            .push(" WHERE t.id IN (SELECT MAX(id) FROM wf_process_design_his WHERE 1 = 1")
            .and_passes("process_design_id", Kind::Integer, &designs)
            .push(" GROUP BY process_design_id)");
        self.fetch_as(newest, DesignSnapshot::read).await
    }

    async fn find_surrogate_by_id(&self, id: Id) -> Result<Option<Surrogate>> {
        self.find(id).await
    }

    async fn save_surrogate(&self, surrogate: &Surrogate) -> Result<Id> {
        self.save(&with_stored_flag(surrogate)).await
    }

    async fn update_surrogate(&self, surrogate: &Surrogate) -> Result<()> {
        self.update(&with_stored_flag(surrogate)).await
    }

    async fn remove_surrogate(&self, id: Id) -> Result<()> {
        self.execute(self.deletion::<Surrogate>("id", id)).await
    }

    async fn page_surrogates(&self, query: &PageQuery) -> Result<Page<Surrogate>> {
        self.plain_page(List::Surrogates, query).await
    }

    async fn get_surrogate(
        &self,
        operator: &str,
        process_name: &str,
        time: Option<Time>,
    ) -> Result<Option<Surrogate>> {
        if !limits::is_storable_text(operator) {
            return Ok(None);
        }
        let time = time.unwrap_or_else(|| self.writer.now());
        let grants = self.granted_by(select::<Surrogate>(), &[operator]);
        let rows = self.fetch_as(grants, Surrogate::read).await?;
        Ok(surrogate::in_force(&rows, operator, process_name, time).cloned())
    }

    async fn find_possible_delegators(&self, people: &[String]) -> Result<Vec<String>> {
        let storable = people.iter().map(String::as_str).filter(|it| limits::is_storable_text(it));
        let mut delegators = BTreeSet::new();
        for batch in Vec::from_iter(storable).chunks(LIST_BATCH) {
            let select = "SELECT t.operator FROM wf_process_surrogate t".to_owned();
            delegators
                .extend(self.fetch_as(self.granted_by(select, batch), Row::take::<String>).await?);
        }
        Ok(Vec::from_iter(delegators))
    }

    fn guards_its_lookups(&self) -> bool {
        true
    }
}
