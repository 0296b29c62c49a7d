"""The reference engine beside the published stacks."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from .databases import NAMES, SERVERS, scratch, statements
from .table import at_least, at_most, duration, interleaved
from .workers import OURS, PEER, PYTHON, worker

ROUNDS = 5
# Instances to warm up with, and to count statements over.
FEW = 20
BATCH = 80


def measure() -> None:
    ours, peer = interleaved(ROUNDS, [partial(in_memory, stack, 1_000) for stack in (OURS, PEER)])
    rates = f"{1 / ours:,.0f}", f"{1 / peer:,.0f} (Rust stack)"
    at_least("Instances/s, memory, 1,000 instances", *rates, peer / ours, 5)

    many, few = interleaved(3, [partial(in_memory, OURS, count) for count in (100_000, 1_000)])
    costs = duration(many), f"{duration(few)} (ours at 1,000)"
    at_most("Cost per instance, memory, 100,000 instances", *costs, many / few, 1.5)

    todo_page()
    if "mysql" in SERVERS:
        on_server("mysql", 1, PEER, "Rust stack", 2)
        on_server("mysql", 4, PEER, "Rust stack", 2)
    if "postgres" in SERVERS:
        on_server("postgres", 1, PYTHON, "Python stack", 3)


def in_memory(command: list[str], count: int) -> float:
    with worker(command, "memory") as stack:
        seconds = stack.instances(stack.deploy(), count)
        stack.require_finished(count)
        return seconds


def todo_page() -> None:
    def side(command: list[str]) -> Callable[[], float]:
        stack = cleanup.enter_context(worker(command, "memory"))
        stack.instances(stack.deploy(), 10_000, approvers=[])

        def page() -> float:
            seconds, todo = stack.timed("processTask/todoList", operator="bob")
            assert (todo["recordCount"], len(todo["rows"])) == (10_000, 10)
            return seconds

        return page

    with ExitStack() as cleanup:
        ours, peer = interleaved(21, [side(OURS), side(PEER)])
    times = duration(ours), f"{duration(peer)} (Rust stack)"
    at_least("todoList page among 10,000 open tasks, memory", *times, peer / ours, 50)


def on_server(kind: str, clients: int, other: list[str], name: str, target: float) -> None:
    with ExitStack() as cleanup:
        databases = [cleanup.enter_context(scratch(kind)) for _ in range(2)]
        pairs = zip((OURS, other), databases, strict=True)
        stacks = [cleanup.enter_context(worker(command, base.url)) for command, base in pairs]
        runs = [partial(stack.instances, stack.deploy(), clients=clients) for stack in stacks]
        for run in runs:
            run(FEW)
        ours, theirs = interleaved(ROUNDS, [partial(run, BATCH) for run in runs])
        cells = [f"{1 / ours:,.0f}", f"{1 / theirs:,.0f} ({name})"]
        counted = FEW if kind == "mysql" else 0
        for side, run in enumerate(runs if counted else []):
            before = statements(databases[side])
            run(counted)
            sent = statements(databases[side]) - before
            cells[side] += f", {sent / counted:.0f} statements each"
        for stack in stacks:
            stack.require_finished(FEW + ROUNDS * BATCH + counted)
    label = f"Instances/s, {NAMES[kind]}, {clients} client{'s' * (clients > 1)}"
    at_least(label, cells[0], cells[1], theirs / ours, target)
