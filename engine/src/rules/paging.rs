//! Which slice of a list a page is.

use crate::model::PageQuery;

const DEFAULT_SIZE: i64 = 10;

/// A page's number and size, both at least 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    number: i64,
    size: i64,
}

impl Bounds {
    /// The bounds that `query` asks for. Below 1 they mean the first page and ten rows.
    pub fn of(query: &PageQuery) -> Self {
        let size = if query.page_size < 1 { DEFAULT_SIZE } else { query.page_size };
        Self { number: query.page_num.max(1), size }
    }

    /// The page's number, from 1.
    pub fn number(self) -> i64 {
        self.number
    }

    /// The most rows on the page.
    pub fn size(self) -> i64 {
        self.size
    }

    /// How many rows come before the page.
    pub fn offset(self) -> i64 {
        (self.number - 1).saturating_mul(self.size)
    }

    /// How many pages `total` rows fill.
    pub fn page_count(self, total: u64) -> u64 {
        total.div_ceil(self.size.unsigned_abs())
    }

    /// The part of `rows` that is on the page.
    pub fn slice<T>(self, rows: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        let count = |number: i64| usize::try_from(number).unwrap_or(usize::MAX);
        rows.skip(count(self.offset())).take(count(self.size))
    }
}
