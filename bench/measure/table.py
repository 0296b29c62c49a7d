"""Markdown tables, printed a row at a time."""

from collections.abc import Callable, Sequence
from statistics import median

COMPARISON = ("Measure", "Ours", "Compared with", "Ratio", "Target", "Met")


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def at_least(measure: str, ours: str, other: str, ratio: float, target: float) -> None:
    row(measure, ours, other, f"{ratio:.1f}x", f"at least {target}x", verdict(ratio >= target))


def at_most(measure: str, ours: str, other: str, ratio: float, target: float) -> None:
    row(measure, ours, other, f"{ratio:.2f}x", f"at most {target}x", verdict(ratio <= target))


def verdict(met: bool) -> str:
    return "yes" if met else "**no**"


def interleaved(rounds: int, sides: Sequence[Callable[[], float]]) -> list[float]:
    """Each side's median. The sides take turns, so that a slow spell hits them all."""
    samples = [[side() for side in sides] for _ in range(rounds)]
    return [median(column) for column in zip(*samples, strict=True)]
