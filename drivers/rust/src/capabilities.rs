//! What the stack can do.

use chrono::Local;
use serde_json::{Value, json};

use crate::repository::{CORE, EXTENSION};

const PROTOCOL: u32 = 1;

const EVERYWHERE: &str = "
    hello host.reset host.setClock host.failRepository host.journal host.race
    engine.start engine.execute engine.jumpToEnd engine.jumpToTask engine.rollback
    engine.backToFirstTask engine.assignmentHandlerNames engine.stateLabels
    facade.flow facade.permissionCodes extension
    host.clock host.extension host.transactions host.afterCommit host.applySurrogates host.users
    host.organisation host.userSearch host.evaluator host.assignmentHandlers host.decisionHandlers
    host.customHandlers host.namedInterceptors host.interceptors host.listeners host.permissions
    host.ids journal.event journal.handler journal.repository journal.warning
    cc.default-methods clock.injected custom.unregistered-continues expr.default expr.numeric-order
    log.failed-lookup perm.default-code perm.not-enforced var.user-optional";

const MEMORY_ONLY: &str = "host.rows host.plant host.defaultCcMethods";

/// The memory repository has no transaction template.
const MYSQL_ONLY: &str = "
    tx.begin tx.commit tx.rollback rollback journal.transaction
    host.writeBusinessRow";

pub fn hello() -> Value {
    let with = |own: &'static str| -> Vec<&str> {
        let named = EVERYWHERE.split_whitespace().chain(own.split_whitespace());
        named.chain(CORE.iter().chain(EXTENSION).copied()).collect()
    };
    json!({
        "protocol": PROTOCOL,
        "name": "jeeflow (Rust)",
        "version": env!("STACK_VERSION"),
        "utcOffsetMinutes": Local::now().offset().local_minus_utc() / 60,
        "databases": {"memory": with(MEMORY_ONLY), "mysql": with(MYSQL_ONLY)},
    })
}
