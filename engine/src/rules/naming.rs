//! How a name in JSON maps to a column, and which names may reach SQL.

use crate::{Error, Result};

/// The column of a camelCase name.
pub(crate) fn snake_case(name: &str) -> String {
    let mut column = String::with_capacity(name.len() + 2);
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !column.is_empty() {
            column.push('_');
        }
        column.push(letter.to_ascii_lowercase());
    }
    column
}

/// Refuses a name that is not a plain identifier, or that belongs to the host's system tables.
pub(crate) fn require_business_table(table: &str) -> Result<()> {
    let is_system = table.get(..4).is_some_and(|prefix| prefix.eq_ignore_ascii_case("sys_"));
    if is_plain(table) && !is_system {
        Ok(())
    } else {
        Err(Error::invalid(format!("业务表名非法: {table}")))
    }
}

/// Refuses a name that is not a plain identifier.
pub(crate) fn require_column(column: &str) -> Result<()> {
    if is_plain(column) {
        Ok(())
    } else {
        Err(Error::invalid(format!("业务列名非法: {column}")))
    }
}

fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
