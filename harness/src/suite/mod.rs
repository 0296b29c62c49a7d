//! Case files, and the rules and cases loaded from them.

mod rule;

pub use rule::{Level, Rule};
