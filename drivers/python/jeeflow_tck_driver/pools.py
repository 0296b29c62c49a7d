"""Connection pools, kept from case to case because a login costs more than most cases."""

import asyncio
import importlib
import sys
from typing import Any

from jeeflow import MySqlAdapter, PostgresAdapter

from .address import Address
from .outcome import BrokenError

_CONNECTIONS = 4
_CLIENTS = {"mysql": "aiomysql", "postgres": "asyncpg"}


class Pool:
    """A client library's pool, and the stack's adapter over it."""

    def __init__(self, kind: str, pool: Any) -> None:
        self._kind = kind
        self.native = pool
        self.adapter = MySqlAdapter(pool) if kind == "mysql" else PostgresAdapter(pool)

    def is_idle(self) -> bool:
        if self._kind == "mysql":
            return bool(self.native.freesize == self.native.size)
        return bool(self.native.get_idle_size() == self.native.get_size())

    async def reaches_tables(self) -> bool:
        try:
            connection = await self.adapter.acquire()
            try:
                await connection.fetchall("SELECT id FROM wf_process_define WHERE 1 = 0", ())
            finally:
                await self.adapter.release(connection)
        except Exception:
            return False
        return True

    async def close(self) -> None:
        self.native.terminate()
        if self._kind == "mysql":
            await self.native.wait_closed()
        # Sockets close on the loop's next turn, and an idle driver gives it none.
        await asyncio.sleep(0)


class Pools:
    """The pools by address. Each rival in a race has a slot of its own."""

    def __init__(self) -> None:
        self._open: dict[tuple[Address, int], Pool] = {}

    async def get(self, address: Address, slot: int) -> Pool:
        key = (address, slot)
        if key in self._open and not self._open[key].is_idle():
            # A connection that one case leaked must not starve the next.
            await self._open.pop(key).close()
        if key not in self._open:
            await self._close_gone(address)
            self._open[key] = await connect(address)
        return self._open[key]

    async def close(self) -> None:
        while self._open:
            await self._open.popitem()[1].close()

    async def _close_gone(self, in_use: Address) -> None:
        for key, pool in list(self._open.items()):
            if key[0] != in_use and not (pool.is_idle() and await pool.reaches_tables()):
                await self._open.pop(key).close()


async def connect(address: Address) -> Pool:
    try:
        client = importlib.import_module(_CLIENTS[address.kind])
    except ImportError as error:
        command = f"{sys.executable} -m pip install 'jeeflow[{address.kind}]'"
        raise BrokenError(f"{error}. Run: {command}") from error
    login = {"host": address.host, "port": address.port, "user": address.user}
    try:
        if address.kind == "mysql":
            pool = await client.create_pool(
                **login,
                password=address.password or "",
                db=address.name,
                charset="utf8mb4",
                autocommit=True,
                maxsize=_CONNECTIONS,
            )
        else:
            pool = await client.create_pool(
                **login,
                password=address.password,
                database=address.name,
                min_size=1,
                max_size=_CONNECTIONS,
            )
    except Exception as error:
        raise BrokenError(f"cannot connect to {address}: {error}") from error
    return Pool(address.kind, pool)
