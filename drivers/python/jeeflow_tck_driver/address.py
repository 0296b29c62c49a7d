"""Where a case's tables are."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Address:
    """A database. Memory has only a kind; for SQLite, `name` is the file's path."""

    kind: str
    url: str | None = field(default=None, repr=False)
    host: str | None = None
    port: int | None = None
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    name: str | None = None
