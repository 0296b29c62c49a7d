"""The stack's own repositories: memory, MySQL and Postgres."""

from collections.abc import Awaitable, Callable
from types import MethodType
from typing import Any

from jeeflow import JdbcRepository, JeeflowFacade, MemoryRepository, ProcessRepository
from jeeflow.memory import MemoryExtRepository
from jeeflow.repository import base
from jeeflow.repository.ext import JdbcProcessExtRepository

from .capabilities import of_repositories
from .journal import Journal
from .memory_tables import MemoryTables
from .outcome import Json, blaming_the_stack
from .pools import Pools
from .store import Store, Wiring

_DEFAULT_CC_METHODS = ("find_cc_actor_ids", "create_cc_instance_if_absent")


class Bundled:
    """A `Source` of the repositories that ship with the stack."""

    def __init__(self) -> None:
        self._pools = Pools()

    async def capabilities(self) -> dict[str, set[str]]:
        in_memory = of_repositories(MemoryRepository, MemoryExtRepository, rolls_back=False)
        # The engine takes an id generator on any store, though the memory repositories do not.
        in_memory |= {"host.plant", "host.rows", "host.ids"}
        on_sql = of_repositories(JdbcRepository, JdbcProcessExtRepository, rolls_back=True)
        on_sql |= {"host.ids"}
        if hasattr(JeeflowFacade, "set_meta_reader"):
            on_sql |= {"host.bizData"}
        if hasattr(base, "current_tx_conn"):
            on_sql |= {"host.writeBusinessRow"}
        if all(hasattr(ProcessRepository, name) for name in _DEFAULT_CC_METHODS):
            in_memory |= {"host.defaultCcMethods", "cc.default-methods"}
        return {"memory": in_memory, "mysql": on_sql, "postgres": on_sql}

    async def open(self, wiring: Wiring) -> Store:
        if wiring.address.kind == "memory":
            return _memory_store(wiring)
        return _sql_store(wiring, (await self._pools.get(wiring.address, 0)).adapter)

    async def open_rival(self, wiring: Wiring, store: Store, index: int) -> Store:
        if wiring.address.kind == "memory":
            return store
        return _sql_store(wiring, (await self._pools.get(wiring.address, 1 + index)).adapter)

    async def close(self) -> None:
        await self._pools.close()


def _memory_store(wiring: Wiring) -> Store:
    repository, extension = MemoryRepository(), MemoryExtRepository()
    tables = MemoryTables(repository, extension)
    if wiring.default_cc_methods:
        _use_default_cc_methods(repository, tables)
    return Store(repository, extension, {"host.plant": tables.plant, "host.rows": tables.rows})


def _sql_store(wiring: Wiring, pool_adapter: Any) -> Store:
    adapter = _JournalledAdapter(pool_adapter, wiring.journal)

    async def write_business_row(args: Json) -> None:
        sql = "INSERT INTO tck_business (id, note) VALUES (?, ?)"
        joined = base.current_tx_conn()
        with blaming_the_stack():
            connection = joined or await adapter.acquire()
            try:
                values = (int(args["id"]), args["note"])
                await connection.execute(base.convert_placeholder(sql, adapter.placeholder), values)
            finally:
                if not joined:
                    await adapter.release(connection)

    repository = JdbcRepository(adapter, wiring.ids)
    extension = JdbcProcessExtRepository(adapter, wiring.ids)
    return Store(repository, extension, {"host.writeBusinessRow": write_business_row})


def _use_default_cc_methods(repository: Any, tables: MemoryTables) -> None:
    """Makes it the repository of a user who wrote only the CC methods that the SPI demands."""

    async def create_cc_instance(instance_id: int, creator: str, *actors: str) -> None:
        for actor in actors:
            tables.insert("cc_instance", {"process_instance_id": instance_id, "actor_id": actor})

    repository.create_cc_instance = create_cc_instance
    for name in _DEFAULT_CC_METHODS:
        setattr(repository, name, MethodType(getattr(ProcessRepository, name), repository))


class _JournalledAdapter:
    """Notes the transactions that really reach the database."""

    def __init__(self, adapter: Any, journal: Journal) -> None:
        self._adapter = adapter
        self._journal = journal
        self.placeholder = adapter.placeholder

    async def acquire(self) -> Any:
        connection = await self._adapter.acquire()
        for action in ("begin", "commit", "rollback"):
            setattr(connection, action, self._noting(action, getattr(connection, action)))
        return connection

    async def release(self, connection: Any) -> None:
        await self._adapter.release(connection)

    def _noting(self, action: str, method: Any) -> Callable[[], Awaitable[None]]:
        async def noted() -> None:
            await method()
            self._journal.note("transaction", action=action)

        return noted
