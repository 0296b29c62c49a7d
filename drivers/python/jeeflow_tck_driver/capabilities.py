"""What the installed stack can do, found by looking at it and never at its version."""

import importlib.util
from typing import Any

from jeeflow import EngineExtensions, HandlerRegistry

from .operations import CORE, EXTENSION

_IN_EVERY_RELEASE = """
    hello host.reset host.failRepository host.journal host.race facade.flow loose-values
    engine.start engine.execute engine.jumpToEnd engine.jumpToTask engine.rollback
    engine.backToFirstTask engine.assignmentHandlerNames engine.stateLabels
    host.extension host.transactions host.afterCommit host.users host.organisation
    host.userSearch host.evaluator host.assignmentHandlers host.decisionHandlers
    host.namedInterceptors host.interceptors id.optional var.user-optional
    journal.event journal.handler journal.repository journal.warning
"""


def has_setting(name: str) -> bool:
    """Whether `EngineExtensions` has this field."""
    return hasattr(EngineExtensions(), name)


def of_engine() -> set[str]:
    """The capabilities that do not depend on the store."""
    found = set(_IN_EVERY_RELEASE.split())
    if has_setting("event_listeners"):
        found |= {"host.listeners"}
    if has_setting("surrogate_enabled"):
        found |= {"host.applySurrogates", "engine.setApplySurrogates", "log.failed-lookup"}
    if has_setting("surrogate_applier"):
        found |= {"host.surrogateApplier"}
    if hasattr(HandlerRegistry, "register_custom"):
        found |= {"host.customHandlers", "custom.unregistered-continues"}
    if importlib.util.find_spec("jeeflow.default_evaluator"):
        found |= {"expr.default", "expr.numeric-order"}
    return found


def of_repositories(repository: Any, extension: Any, *, rolls_back: bool) -> set[str]:
    """The capabilities of two repositories, or of their classes. The second may be None."""
    found = {name for name, operation in CORE.items() if hasattr(repository, operation.method)}
    if extension is not None:
        found |= {"extension"}
        found |= {name for name, op in EXTENSION.items() if hasattr(extension, op.method)}
    if hasattr(repository, "with_tx"):
        found |= {"tx.begin", "tx.commit", "tx.rollback", "journal.transaction"}
        if rolls_back:
            found |= {"rollback"}
    return found
