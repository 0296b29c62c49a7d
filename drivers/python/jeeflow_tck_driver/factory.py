"""A user's own repositories, made by the function that `--factory` names."""

import importlib
import inspect
import runpy
import sys
import typing
from collections import abc
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from .address import Address
from .capabilities import of_repositories
from .journal import Journal
from .outcome import BrokenError, Json, describe
from .store import Store, Wiring

_KINDS = ("memory", "sqlite", "mysql", "postgres")
_YIELDING = (abc.Iterator, abc.Generator, abc.AsyncIterator, abc.AsyncGenerator)
# The optional methods through which a memory repository shows its tables.
_ROW_ACCESS = {"host.rows": "tck_rows", "host.plant": "tck_plant"}

_in_transaction: ContextVar[bool] = ContextVar("in_transaction", default=False)


class Factory:
    """A `Source` that calls the function once per case."""

    def __init__(self, reference: str, kinds: list[str]) -> None:
        for kind in kinds:
            if kind not in _KINDS:
                raise BrokenError(f"--stores: {kind!r} is none of {', '.join(_KINDS)}")
        self._reference = reference
        self._kinds = kinds
        self._function = _load(reference)
        self._cleanups = AsyncExitStack()

    async def capabilities(self) -> dict[str, set[str]]:
        found = {}
        for kind in self._kinds:
            if kind == "memory":
                repository, extension = await self._make(Address(kind))
                found[kind] = of_repositories(repository, extension, rolls_back=False)
                found[kind] |= {op for op, name in _ROW_ACCESS.items() if hasattr(repository, name)}
            else:
                found[kind] = of_repositories(*self._declared_classes(), rolls_back=True)
        return found

    async def open(self, wiring: Wiring) -> Store:
        await self.close()
        return await self._store(wiring)

    async def open_rival(self, wiring: Wiring, store: Store, index: int) -> Store:
        return store if wiring.address.kind == "memory" else await self._store(wiring)

    async def close(self) -> None:
        await self._cleanups.aclose()

    async def _store(self, wiring: Wiring) -> Store:
        repository, extension = await self._make(wiring.address)

        async def rows(args: Json) -> Any:
            return repository.tck_rows(args["table"])

        async def plant(args: Json) -> None:
            repository.tck_plant(args["table"], args["rows"])

        operations: Json = {"host.rows": rows, "host.plant": plant}
        if hasattr(repository, "with_tx"):
            return Store(_Journalled(repository, wiring.journal), extension, operations)
        return Store(repository, extension, operations)

    async def _make(self, address: Address) -> tuple[Any, Any]:
        function = self._function
        made: Any
        try:
            if inspect.isasyncgenfunction(function):
                context = asynccontextmanager(function)(address)
                made = await self._cleanups.enter_async_context(context)
            elif inspect.isgeneratorfunction(function):
                made = self._cleanups.enter_context(contextmanager(function)(address))
            else:
                made = function(address)
                made = await made if inspect.isawaitable(made) else made
        except Exception as error:
            raise BrokenError(f"{self._reference} failed: {describe(error)}") from error
        return self._pair(made if isinstance(made, tuple) else (made,))

    def _declared_classes(self) -> tuple[Any, Any]:
        """The kit asks for capabilities before it has a database to call the function with."""
        declared = typing.get_type_hints(self._function).get("return")
        if declared is None:
            raise BrokenError(
                f"{self._reference} needs a return annotation, "
                "such as `-> tuple[MyRepository, MyExtRepository]`"
            )
        if typing.get_origin(declared) in _YIELDING:
            declared = typing.get_args(declared)[0]
        classes = typing.get_args(declared) if typing.get_origin(declared) is tuple else (declared,)
        return self._pair(tuple(None if one is type(None) else one for one in classes))

    def _pair(self, made: tuple[Any, ...]) -> tuple[Any, Any]:
        if len(made) not in (1, 2) or not of_repositories(made[0], None, rolls_back=False):
            raise BrokenError(
                f"{self._reference} must give a repository, or a pair of a repository "
                f"and an extension repository, but gives {made!r}"
            )
        return made[0], made[1] if len(made) == 2 else None


def _load(reference: str) -> Any:
    place, _, name = reference.rpartition(":")
    if not place:
        raise BrokenError(f"--factory needs FILE:FUNCTION or MODULE:FUNCTION, not {reference!r}")
    try:
        if place.endswith(".py"):
            # As when Python runs the file, its neighbours can be imported.
            sys.path.insert(0, str(Path(place).resolve().parent))
            names = runpy.run_path(place, run_name=Path(place).stem)
        else:
            names = vars(importlib.import_module(place))
    except Exception as error:
        raise BrokenError(f"cannot load {place}: {describe(error)}") from error
    if not callable(names.get(name)):
        raise BrokenError(f"{place} has no function {name}")
    return names[name]


class _Journalled:
    """Notes the outermost calls of a repository's `with_tx`."""

    def __init__(self, repository: Any, journal: Journal) -> None:
        self._repository = repository
        self._journal = journal

    def __getattr__(self, name: str) -> Any:
        return getattr(self._repository, name)

    async def with_tx(self, callback: Any) -> Any:
        if _in_transaction.get():
            return await self._repository.with_tx(callback)
        ended = False

        def end(action: str) -> None:
            nonlocal ended
            if not ended:
                ended = True
                self._journal.note("transaction", action=action)

        async def begun() -> Any:
            self._journal.note("transaction", action="begin")
            if hasattr(self._repository, "after_commit"):
                self._repository.after_commit(lambda: end("commit"))
            token = _in_transaction.set(True)
            try:
                return await callback()
            finally:
                _in_transaction.reset(token)

        try:
            returned = await self._repository.with_tx(begun)
        except Exception:
            end("rollback")
            raise
        end("commit")
        return returned
