//! The providers of the people that a case's host lists.

use async_trait::async_trait;
use jeeflow_reference::{
    Result,
    model::{Page, PageQuery, User},
    rules::paging::Bounds,
    spi::{self, UserProvider, UserSearch},
};

use super::journal::Journal;
use crate::operations::{
    host::Organisation,
    journal::{Entry, HandlerCall},
};

pub(super) struct People {
    pub journal: Journal,
    pub known: Vec<User>,
}

#[async_trait]
impl UserProvider for People {
    async fn get_user(&self, user_id: &str) -> Result<Option<User>> {
        let call = HandlerCall { role: "user", name: user_id.to_owned(), ..HandlerCall::default() };
        self.journal.note(Entry::Handler(call));
        self.find_by_id(user_id).await
    }
}

#[async_trait]
impl UserSearch for People {
    async fn page(&self, query: &PageQuery) -> Result<Page<User>> {
        let rows = Bounds::of(query).slice(self.known.iter()).cloned().collect();
        Ok(Page { rows, total: self.known.len() as u64 })
    }

    async fn find_by_id(&self, user_id: &str) -> Result<Option<User>> {
        Ok(self.known.iter().find(|user| user.user_id == user_id).cloned())
    }
}

#[async_trait]
impl spi::Organisation for Organisation {
    async fn find_dept_leaders(&self, dept_id: &str) -> Result<Vec<String>> {
        Ok(self.dept_leaders.get(dept_id).cloned().unwrap_or_default())
    }

    async fn find_dept_main_leaders(&self, dept_id: &str) -> Result<Vec<String>> {
        Ok(self.dept_main_leaders.get(dept_id).cloned().unwrap_or_default())
    }

    async fn find_by_role(&self, role: &str) -> Result<Vec<String>> {
        Ok(self.roles.get(role).cloned().unwrap_or_default())
    }
}
