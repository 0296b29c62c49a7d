use async_trait::async_trait;

use super::{MemoryRepository, pages};
use crate::{
    Result,
    model::{Design, DesignSnapshot, Id, Page, PageQuery, Surrogate, Time},
    rules::{selection::List, surrogate},
    spi::ExtensionRepository,
    storage::writer::with_stored_flag,
};

#[async_trait]
impl ExtensionRepository for MemoryRepository {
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
        self.change(|journal| {
            let snapshots = Vec::from_iter(journal.tables.snapshots_by_design.of(id));
            journal.delete::<DesignSnapshot>(snapshots);
            journal.delete::<Design>([id]);
        })
        .await
    }

    async fn page_designs(&self, query: &PageQuery) -> Result<Page<Design>> {
        self.page(List::Designs, query, pages::designs).await
    }

    async fn save_design_his(&self, snapshot: &DesignSnapshot) -> Result<Id> {
        self.save(snapshot).await
    }

    async fn list_design_his(&self, design_id: Id) -> Result<Vec<DesignSnapshot>> {
        self.read(|tables| {
            let ids = tables.snapshots_by_design.of(design_id).rev();
            ids.filter_map(|id| tables.get(id).cloned()).collect()
        })
        .await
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
        self.change(|journal| journal.delete::<Surrogate>([id])).await
    }

    async fn page_surrogates(&self, query: &PageQuery) -> Result<Page<Surrogate>> {
        self.page(List::Surrogates, query, pages::surrogates).await
    }

    async fn get_surrogate(
        &self,
        operator: &str,
        process_name: &str,
        time: Option<Time>,
    ) -> Result<Option<Surrogate>> {
        let time = time.unwrap_or_else(|| self.writer.now());
        self.read(|tables| {
            let rows = tables.surrogates_by_operator.of(operator).filter_map(|id| tables.get(id));
            surrogate::in_force(rows, operator, process_name, time).cloned()
        })
        .await
    }
}
