"""Tells what the stack did from what went wrong in the driver."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

Json = dict[str, Any]

_ONLY_BUGS_RAISE = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    NameError,
    NotImplementedError,
    RecursionError,
    TypeError,
)
_MYSQL_CONNECTION_ERRORS = (1040, 2003, 2006, 2013)
_POSTGRES_CONNECTION_STATES = ("08", "53300", "57P")


class BrokenError(Exception):
    """The driver cannot do the call, so there is no verdict."""


class ScriptedError(Exception):
    """A failure that the case asked a handler or a repository to raise."""


class StackError(Exception):
    """The stack refused or crashed."""

    def __init__(self, error: Exception) -> None:
        super().__init__(error)
        if isinstance(error, _ONLY_BUGS_RAISE):
            self.answer: Json = {"crash": describe(error)}
        else:
            self.answer = {"error": str(error)}


@contextmanager
def blaming_the_stack() -> Iterator[None]:
    """Surrounds a call into the stack. An exception anywhere else is the driver's own fault."""
    try:
        yield
    except BrokenError:
        raise
    except Exception as error:
        raise_if_disconnected(error)
        raise StackError(error) from error


def raise_if_disconnected(error: BaseException) -> None:
    """A database that went away says nothing about the stack."""
    library = type(error).__module__.partition(".")[0]
    if (
        isinstance(error, ConnectionError)
        or (library == "pymysql" and error.args and error.args[0] in _MYSQL_CONNECTION_ERRORS)
        or str(getattr(error, "sqlstate", "")).startswith(_POSTGRES_CONNECTION_STATES)
    ):
        raise BrokenError(f"lost the database: {error}") from error


def describe(error: BaseException) -> str:
    """The exception, and the function that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f" (in {frames[-1].name})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"
