//! A running stack, reached through its facade's HTTP endpoint.

mod options;

use std::sync::Arc;

pub use self::options::HttpOptions;
use super::Stack;
use crate::{Error, Result};

pub(super) fn stack(_url: &str, _options: &HttpOptions) -> Result<Arc<dyn Stack>> {
    Err(Error::Input("HTTP stacks are not available in this build".into()))
}
