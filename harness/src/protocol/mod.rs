//! The driver protocol: JSON lines over a process's standard input and output.

mod message;

pub(crate) use message::{Reply, Request, read_line};
