//! Paging and `m_*` filters on the way in, and the five page keys on the way out.

use serde_json::Value;

use super::{
    args::{self, Args},
    view::object,
};
use crate::{
    Result,
    model::{Condition, Page, PageQuery},
    rules::{naming, paging::Bounds},
};

impl Args {
    /// The page asked for, of a list that has no owner.
    pub(super) fn into_query(self) -> PageQuery {
        let asked = PageQuery {
            page_num: args::integer(self.get("pageNum")).unwrap_or_default(),
            page_size: args::integer(self.get("pageSize")).unwrap_or_default(),
            owner: None,
            conditions: self.0.into_iter().filter_map(|(key, value)| filter(&key, value)).collect(),
        };
        // Settled here, so that a host's own user search never sees a size of 0.
        let bounds = Bounds::of(&asked);
        PageQuery { page_num: bounds.number(), page_size: bounds.size(), ..asked }
    }

    /// The page asked for, of the operator's own rows.
    pub(super) fn into_own_query(self) -> Result<PageQuery> {
        Ok(PageQuery { owner: Some(self.operator()?.to_string()), ..self.into_query() })
    }
}

/// Reads `m_<OP>_<column>` and `m_<alias>_<OP>_<column>`. The repository vets column and operator.
fn filter(key: &str, value: Value) -> Option<Condition> {
    let parts: Vec<_> = key.strip_prefix("m_")?.split('_').collect();
    let (alias, operator, column) = match parts[..] {
        [operator, column] => ("t", operator, column),
        [alias, operator, column] => (alias, operator, column),
        _ => return None,
    };
    (!value.is_null() && value != "").then(|| Condition {
        column: format!("{alias}.{}", naming::snake_case(column)),
        operator: operator.to_ascii_uppercase(),
        value,
    })
}

/// The answer to `query`, with each row shaped by `view`.
pub(super) fn page<T>(query: &PageQuery, page: Page<T>, view: impl Fn(T) -> Value) -> Value {
    object! {
        "pageNum": query.page_num,
        "pageSize": query.page_size,
        "recordCount": page.total,
        "totalPage": Bounds::of(query).page_count(page.total),
        "rows": page.rows.into_iter().map(view).collect::<Value>(),
    }
}

/// How many rows [`every_row`] asks for at a time.
pub(super) const BATCH: usize = 500;

/// Every row of a list that meets `conditions`.
pub(super) async fn every_row<T, F: Future<Output = Result<Page<T>>>>(
    conditions: Vec<Condition>,
    fetch: impl Fn(PageQuery) -> F,
) -> Result<Vec<T>> {
    let mut query = PageQuery { page_num: 1, page_size: BATCH as i64, owner: None, conditions };
    let mut rows = Vec::new();
    loop {
        let page = fetch(query.clone()).await?;
        let is_past_the_end = page.rows.is_empty();
        rows.extend(page.rows);
        if is_past_the_end || rows.len() as u64 >= page.total {
            return Ok(rows);
        }
        query.page_num += 1;
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    #[rstest]
    #[case("m_LIKE_displayName", json!("a"), Some(("t.display_name", "LIKE")))]
    #[case("m_pd_eq_name", json!(0), Some(("pd.name", "EQ")))]
    #[case("m_EQ_name", json!(""), None)]
    #[case("m_EQ_name", json!(null), None)]
    #[case("m_name", json!("a"), None)]
    #[case("m_a_b_c_d", json!("a"), None)]
    #[case("EQ_name", json!("a"), None)]
    fn filter_keys(#[case] key: &str, #[case] value: Value, #[case] read: Option<(&str, &str)>) {
        let condition = filter(key, value);
        assert_eq!(condition.as_ref().map(|found| (&*found.column, &*found.operator)), read);
    }

    #[rstest]
    #[case(json!({}), 25, (1, 10, 3))]
    #[case(json!({"pageNum": "4", "pageSize": 5}), 25, (4, 5, 5))]
    #[case(json!({"pageNum": -1, "pageSize": 0}), 0, (1, 10, 0))]
    #[case(json!({"pageNum": "x", "pageSize": i64::MAX}), 1, (1, i64::MAX, 1))]
    fn page_numbers(#[case] args: Value, #[case] total: u64, #[case] expected: (i64, i64, u64)) {
        let query = Args::try_from(args).unwrap().into_query();
        let (number, size, pages) = expected;
        assert_eq!(
            page(&query, Page { rows: vec![], total }, |row| row),
            json!({"pageNum": number, "pageSize": size, "recordCount": total, "totalPage": pages, "rows": []})
        );
    }
}
