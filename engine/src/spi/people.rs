use async_trait::async_trait;

use crate::{
    Result,
    model::{Page, PageQuery, User},
};

/// Supplies the `u_*` variables and people's names.
#[async_trait]
pub trait UserProvider: Send + Sync {
    /// The person with this id.
    async fn get_user(&self, user_id: &str) -> Result<Option<User>>;
}

/// Supplies the built-in organisation handlers with people.
#[async_trait]
pub trait Organisation: Send + Sync {
    /// The leaders of a department.
    async fn find_dept_leaders(&self, dept_id: &str) -> Result<Vec<String>>;
    /// The executives in charge of a department.
    async fn find_dept_main_leaders(&self, dept_id: &str) -> Result<Vec<String>>;
    /// The holders of a role.
    async fn find_by_role(&self, role: &str) -> Result<Vec<String>>;
}

/// Supplies `processTask/candidatePage` with people when the flow names no candidates.
#[async_trait]
pub trait UserSearch: Send + Sync {
    /// One page of people.
    async fn page(&self, query: &PageQuery) -> Result<Page<User>>;
    /// The person with this id.
    async fn find_by_id(&self, user_id: &str) -> Result<Option<User>>;
}
