"""A repository of your own: the stack's SQL core on SQLite, which it does not ship.

Test it with:

    jeeflow-tck run --db sqlite \\
        --stack 'mine=python --factory sqlite_repository.py:make --stores sqlite'
"""

import sqlite3
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from jeeflow import JdbcRepository, TsIDGenerator
from jeeflow.repository.ext import JdbcProcessExtRepository

from jeeflow_tck_driver import Address

IDS = TsIDGenerator()


def make(address: Address) -> tuple[JdbcRepository, JdbcProcessExtRepository]:
    adapter = SqliteAdapter(str(address.name))
    return JdbcRepository(adapter, IDS), JdbcProcessExtRepository(adapter, IDS)


class SqliteAdapter:
    placeholder = "?"

    def __init__(self, path: str) -> None:
        self._path = path

    async def acquire(self) -> "SqliteConnection":
        return SqliteConnection(self._path)

    async def release(self, connection: "SqliteConnection") -> None:
        connection.raw.close()


class SqliteConnection:
    def __init__(self, path: str) -> None:
        # Waiting for a lock would block the event loop, and with it the lock's holder.
        self.raw = sqlite3.connect(path, timeout=0, isolation_level=None)
        self.raw.row_factory = _row_with_datetimes
        self.raw.execute("PRAGMA synchronous = OFF")

    async def execute(self, sql: str, args: Sequence[Any]) -> None:
        await self.fetchall(sql, args)

    async def fetchone(self, sql: str, args: Sequence[Any]) -> Any:
        return next(iter(await self.fetchall(sql, args)), None)

    async def fetchall(self, sql: str, args: Sequence[Any]) -> list[Any]:
        return self.raw.execute(sql, [_bindable(value) for value in args]).fetchall()

    async def begin(self) -> None:
        self.raw.execute("BEGIN")

    async def commit(self) -> None:
        self.raw.commit()

    async def rollback(self) -> None:
        self.raw.rollback()


def _bindable(value: Any) -> Any:
    return value.isoformat(" ", "milliseconds") if isinstance(value, datetime) else value


def _row_with_datetimes(cursor: sqlite3.Cursor, row: Any) -> tuple[Any, ...]:
    return tuple(
        datetime.fromisoformat(value) if value and column[0].endswith("_time") else value
        for column, value in zip(cursor.description, row, strict=True)
    )
