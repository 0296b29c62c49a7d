"""What the rest of the driver needs of a pair of repositories, wherever they come from."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from .address import Address
from .journal import Journal
from .outcome import Json


@dataclass
class Store:
    """One case's repositories, and the `host.*` operations that reach behind them."""

    repository: Any
    extension: Any
    operations: dict[str, Callable[[Json], Awaitable[Any]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Wiring:
    """What one case asks of its repositories."""

    address: Address
    journal: Journal
    ids: Any
    default_cc_methods: bool


class Source(Protocol):
    """The stack's own repositories, or a user's."""

    async def capabilities(self) -> dict[str, set[str]]:
        """For each kind of store, what its repositories can do."""

    async def open(self, wiring: Wiring) -> Store:
        """Ends the previous case's use of its store, and opens the next."""

    async def open_rival(self, wiring: Wiring, store: Store, index: int) -> Store:
        """Repositories over the same data as `store`, on connections of their own."""

    async def close(self) -> None:
        """Gives back every connection."""
