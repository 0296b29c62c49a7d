"""The repositories as the engine and the facade see them: journalled, and failing on request."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from .journal import Journal
from .operations import CORE, EXTENSION, Operation
from .outcome import Json, ScriptedError

_BY_METHOD = {operation.method: operation for operation in (CORE | EXTENSION).values()}


@dataclass
class Fault:
    """The arguments of `host.failRepository`."""

    operation: str
    when: Json
    skip: int

    def strikes(self, operation: str, args: Json) -> bool:
        if operation != self.operation or any(args.get(k) != v for k, v in self.when.items()):
            return False
        self.skip -= 1
        return self.skip < 0


class Watched:
    """Passes everything on to a repository, except the `hidden` attributes."""

    def __init__(
        self, repository: Any, journal: Journal, faults: list[Fault], hidden: Collection[str] = ()
    ) -> None:
        self._repository = repository
        self._journal = journal
        self._faults = faults
        self._hidden = hidden

    def __getattr__(self, name: str) -> Any:
        if name in self._hidden:
            raise AttributeError(name)
        attribute = getattr(self._repository, name)
        if name in _BY_METHOD and (self._faults or "repository" in self._journal.kinds):
            return self._watch(_BY_METHOD[name], attribute)
        return attribute

    def _watch(self, operation: Operation, method: Any) -> Callable[..., Any]:
        async def watched(*positional: Any, **named: Any) -> Any:
            bound = inspect.signature(method).bind(*positional, **named)
            bound.apply_defaults()
            args = operation.shape.wire(bound.args)
            self._journal.note("repository", operation=operation.name, args=args)
            struck = [fault for fault in self._faults if fault.strikes(operation.name, args)]
            if struck:
                raise ScriptedError(f"{operation.name} failed on request")
            return await method(*positional, **named)

        return watched
