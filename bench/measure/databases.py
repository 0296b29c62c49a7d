"""Scratch databases with jeeflow's tables, which are dropped after use."""

import asyncio
import os
import secrets
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

import asyncpg
import pymysql

from .workers import ROOT

NAMES = {"memory": "memory", "sqlite": "SQLite", "mysql": "MySQL", "postgres": "Postgres"}
VARIABLES = {"mysql": "JEEFLOW_TCK_MYSQL_URL", "postgres": "JEEFLOW_TCK_POSTGRES_URL"}
SERVERS = {kind: os.environ[name] for kind, name in VARIABLES.items() if os.environ.get(name)}

# Runs a script. On MySQL it gives the first statement's rows.
Sql = Callable[[str], Any]


@dataclass
class Database:
    url: str
    sql: Sql


@contextmanager
def connect(url: str) -> Iterator[Sql]:
    address = urlsplit(url)
    if address.scheme == "sqlite":
        with closing(sqlite3.connect(address.path)) as file:
            yield file.executescript
    elif address.scheme == "mysql":
        with pymysql.connect(
            host=address.hostname,
            port=address.port or 3306,
            user=unquote(address.username or ""),
            password=unquote(address.password or ""),
            database=address.path[1:] or None,
            client_flag=pymysql.constants.CLIENT.MULTI_STATEMENTS,
            autocommit=True,
        ) as mysql:

            def script(text: str) -> Any:
                with mysql.cursor() as cursor:
                    cursor.execute(text)
                    return cursor.fetchall()

            yield script
    else:
        with closing(asyncio.new_event_loop()) as loop:
            postgres = loop.run_until_complete(asyncpg.connect(url))
            try:
                yield lambda text: loop.run_until_complete(postgres.execute(text))
            finally:
                loop.run_until_complete(postgres.close())


@contextmanager
def scratch(kind: str, admin: Sql | None = None) -> Iterator[Database]:
    """A new database. `admin` is an open connection to its server."""
    name = f"jeeflow_bench_{secrets.token_hex(6)}"
    with ExitStack() as stack:
        if kind == "sqlite":
            url = f"sqlite://{stack.enter_context(tempfile.TemporaryDirectory())}/{name}.db"
        else:
            admin = admin or stack.enter_context(connect(SERVERS[kind]))
            admin(f"CREATE DATABASE {name}")
            stack.callback(admin, f"DROP DATABASE {name}")
            url = urlsplit(SERVERS[kind])._replace(path=f"/{name}").geturl()
        sql = stack.enter_context(connect(url))
        sql((ROOT / f"schema/{kind}.sql").read_text(encoding="utf-8"))
        yield Database(url, sql)


def statements(mysql: Database) -> int:
    """How many statements the whole server has had, by its own count."""
    [(_, count)] = mysql.sql("SHOW GLOBAL STATUS LIKE 'Questions'")
    return int(count)
