use crate::model::Id;

/// Supplies the ids of new rows. They must rise, because the greatest id means the newest row.
pub trait IdGenerator: Send + Sync {
    /// An id that has not been used.
    fn next_id(&self) -> Id;
}

/// The default generator.
#[derive(Debug, Default)]
pub struct Snowflake {}

impl IdGenerator for Snowflake {
    fn next_id(&self) -> Id {
        todo!()
    }
}
