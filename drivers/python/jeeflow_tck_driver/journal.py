"""What the host saw the stack do."""

import logging
from contextvars import ContextVar
from typing import Any

from .outcome import Json
from .records import to_wire


class Journal:
    """One case's entries, of the kinds that it asked for."""

    def __init__(self, kinds: list[str]) -> None:
        self.kinds = kinds
        self._entries: list[Json] = []

    def note(self, kind: str, **fields: Any) -> None:
        if kind in self.kinds:
            # A copy, because the stack goes on changing its variables.
            self._entries.append({"kind": kind, **to_wire(fields)})

    def note_handler(self, role: str, name: str, node: Any = None, **given: Any) -> None:
        unset = dict.fromkeys(("phase", "method", "args", "context"))
        self.note("handler", role=role, name=name, node=node, **(unset | given))

    def take(self) -> list[Json]:
        entries, self._entries = self._entries, []
        return entries


class LogWatcher(logging.Handler):
    """Hears the stack's warnings, and the exception that its facade logs in place of returning."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.journal = Journal([])

    def emit(self, record: logging.LogRecord) -> None:
        # The engine logs through the root logger, and the facade through its module's.
        if record.name.partition(".")[0] in ("root", "jeeflow"):
            self.journal.note("warning", text=record.getMessage())
        if record.name == "jeeflow.facade" and record.exc_info and record.exc_info[1]:
            hidden_cause.set(record.exc_info[1])


hidden_cause: ContextVar[BaseException | None] = ContextVar("hidden_cause", default=None)
