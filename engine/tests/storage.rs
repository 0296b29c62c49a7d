//! What case files cannot show of the bundled repositories, and that the four stores agree.

#![cfg(all(feature = "mysql", feature = "postgres", feature = "sqlite"))]

#[path = "storage/crowds.rs"]
mod crowds;
#[path = "storage/parity.rs"]
mod parity;
#[path = "storage/servers.rs"]
mod servers;
#[path = "storage/stores.rs"]
mod stores;
#[path = "storage/transactions.rs"]
mod transactions;
