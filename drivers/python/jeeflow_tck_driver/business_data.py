"""The stack's own bizData reader, on the scratch database."""

import asyncio
import importlib
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jeeflow.repository.base import convert_placeholder

from .address import Address
from .outcome import Json
from .pools import connect


class Reader:
    """Keeps the folder of table metadata for as long as the stack's reader may load from it."""

    def __init__(self, address: Address, tables: list[Json]) -> None:
        self._folder = TemporaryDirectory()
        for table in tables:
            path = Path(self._folder.name, f"{table['tableName']}.json")
            path.write_text(json.dumps(table), encoding="utf-8")
        meta = importlib.import_module("jeeflow.meta")
        rows = meta.JdbcTableReader(_BlockingConnection(address))
        self.of_stack = meta.MetaTableReader(rows, meta.JsonMetaProvider(self._folder.name))


@dataclass
class _Cursor:
    description: Any
    rows: list[Any]

    def fetchall(self) -> list[Any]:
        return self.rows


@dataclass
class _BlockingConnection:
    """The reader wants `execute` as `sqlite3` has it: blocking, and with `?` for each value."""

    address: Address

    def execute(self, sql: str, values: tuple[Any, ...]) -> _Cursor:
        # The caller blocks this thread's event loop, so the query needs another.
        with ThreadPoolExecutor() as thread:
            return thread.submit(asyncio.run, self._query(sql, values)).result()

    async def _query(self, sql: str, values: tuple[Any, ...]) -> _Cursor:
        pool = await connect(self.address)
        try:
            sql = convert_placeholder(sql, pool.adapter.placeholder)
            async with pool.native.acquire() as connection:
                if self.address.kind == "postgres":
                    statement = await connection.prepare(sql)
                    return _Cursor(statement.get_attributes(), await statement.fetch(*values))
                async with connection.cursor() as cursor:
                    await cursor.execute(sql, values)
                    return _Cursor(cursor.description, await cursor.fetchall())
        finally:
            await pool.close()
