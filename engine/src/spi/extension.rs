use async_trait::async_trait;

use crate::{
    Result,
    model::{Design, DesignSnapshot, Id, Page, PageQuery, Surrogate, Time},
};

/// Stores designs and surrogates. Flows run without it; with it, surrogates apply to new tasks.
///
/// Saves, updates and pages follow the conventions of [`Repository`](super::Repository).
#[async_trait]
pub trait ExtensionRepository: Send + Sync {
    /// The design with this id.
    async fn find_design_by_id(&self, id: Id) -> Result<Option<Design>>;
    /// Inserts a design.
    async fn save_design(&self, design: &Design) -> Result<Id>;
    /// Updates a design.
    async fn update_design(&self, design: &Design) -> Result<()>;
    /// Deletes a design and its snapshots.
    async fn remove_design(&self, id: Id) -> Result<()>;
    /// A page of designs.
    async fn page_designs(&self, query: &PageQuery) -> Result<Page<Design>>;

    /// Inserts a snapshot.
    async fn save_design_his(&self, snapshot: &DesignSnapshot) -> Result<Id>;
    /// A design's snapshots, newest first.
    async fn list_design_his(&self, design_id: Id) -> Result<Vec<DesignSnapshot>>;
    /// The newest snapshot of each of these designs that has one, in any order.
    /// Override it to save round trips.
    async fn find_newest_design_his(&self, design_ids: &[Id]) -> Result<Vec<DesignSnapshot>> {
        let mut newest = Vec::with_capacity(design_ids.len());
        for id in design_ids {
            newest.extend(self.list_design_his(*id).await?.into_iter().next());
        }
        Ok(newest)
    }

    /// The surrogate with this id.
    async fn find_surrogate_by_id(&self, id: Id) -> Result<Option<Surrogate>>;
    /// Inserts a surrogate, with `enabled` as [`for_write`](crate::rules::enabled::for_write) gives it.
    async fn save_surrogate(&self, surrogate: &Surrogate) -> Result<Id>;
    /// Updates a surrogate, with `enabled` as on saving.
    async fn update_surrogate(&self, surrogate: &Surrogate) -> Result<()>;
    /// Deletes a surrogate.
    async fn remove_surrogate(&self, id: Id) -> Result<()>;
    /// A page of the surrogates that the owner has granted.
    async fn page_surrogates(&self, query: &PageQuery) -> Result<Page<Surrogate>>;
    /// The delegation [in force](crate::rules::surrogate::in_force) at `time`, by default now.
    async fn get_surrogate(
        &self,
        operator: &str,
        process_name: &str,
        time: Option<Time>,
    ) -> Result<Option<Surrogate>>;
    /// Those of `people` who may have granted a delegation. When many get a task at once, the engine
    /// looks up only these. Override it to save round trips.
    async fn find_possible_delegators(&self, people: &[String]) -> Result<Vec<String>> {
        Ok(people.to_vec())
    }
    /// Whether those two lookups leave the open transaction usable when they fail, even on Postgres.
    /// If so, the engine spends no savepoint on them.
    fn guards_its_lookups(&self) -> bool {
        false
    }
}
