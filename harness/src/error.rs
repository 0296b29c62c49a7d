/// The result of every fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the kit could give no verdict. A stack's own failures are outcomes, not errors.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The command line or one of the user's files is wrong.
    #[error("{0}")]
    Input(String),
    /// A database or a driver broke.
    #[error("{0}")]
    Breakdown(String),
}
