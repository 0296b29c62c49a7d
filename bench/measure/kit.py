"""The jeeflow-tck binary: the suite, and the commands on a large report."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from .databases import NAMES, SERVERS, Sql, connect, scratch
from .table import at_most, duration, heading, interleaved, row, verdict
from .workers import BUILT, ROOT

BINARY = BUILT / "jeeflow-tck"
ROUNDS = 3
RESULTS = 50_000


def kit(*args: str | Path, may_fail: bool = False) -> tuple[float, float]:
    """Runs the binary, and gives its seconds and its peak megabytes."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    started = time.perf_counter()
    process = subprocess.Popen(
        [BINARY, *args], stdout=subprocess.DEVNULL, env={**os.environ, "PATH": path}
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, int(may_fail)):
        sys.exit(f"jeeflow-tck {args[0]} exited with {process.returncode}")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - started, usage.ru_maxrss * bytes_per_unit / 1e6


def seconds(*args: str | Path, may_fail: bool = False) -> float:
    return kit(*args, may_fail=may_fail)[0]


def read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


@contextmanager
def folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


@contextmanager
def copies_of_suite(count: int) -> Iterator[Path]:
    with folder() as copies:
        for number, path in enumerate(sorted((ROOT / "cases").rglob("*.json")) * count):
            group = read(path)
            if "cases" in group:
                cases = [{**case, "id": f"{case['id']}-{number}"} for case in group["cases"]]
                (copies / f"{number}.json").write_text(json.dumps({**group, "cases": cases}))
        yield copies


def suite() -> None:
    for kind in SERVERS:
        per_case(kind)
    with copies_of_suite(1) as once, copies_of_suite(10) as tenfold:
        usual = median(seconds("run", once) for _ in range(ROUNDS))
        large, peak = kit("run", tenfold)
    times = duration(large), f"{duration(usual)} (the suite once)"
    at_most("Suite ten times the size, time", *times, large / usual, 11)
    row(
        "Suite ten times the size, peak memory",
        f"{peak:.0f} MB",
        "",
        "",
        "under 300 MB",
        verdict(peak < 300),
    )
    guide("The default run", median(seconds("run") for _ in range(ROUNDS)), 2)
    if len(SERVERS) == 2:
        databases = [f"--db={db}" for db in ("memory", "sqlite", *SERVERS.values())]
        guide("All four databases", seconds("run", *databases), 15)


def guide(measure: str, taken: float, limit: int) -> None:
    row(measure, duration(taken), "", "", f"under {limit} s", verdict(taken < limit))


def per_case(kind: str) -> None:
    def create_and_drop(admin: Sql) -> float:
        started = time.perf_counter()
        with scratch(kind, admin):
            pass
        return time.perf_counter() - started

    with connect(SERVERS[kind]) as admin, folder() as out:
        fresh = [create_and_drop(admin) for _ in range(ROUNDS)]
        taken = seconds("run", "--db", SERVERS[kind], "--out", out)
        fresh += [create_and_drop(admin) for _ in range(ROUNDS)]
        passed = sum(result["status"] == "pass" for result in read(out / "report.json")["results"])
    times = duration(taken / passed), f"{duration(median(fresh))} (create and drop)"
    at_most(f"Suite on {NAMES[kind]}, time per case", *times, taken / passed / median(fresh), 0.2)


def commands() -> None:
    with folder() as work, copies_of_suite(10) as tenfold:
        # The Python stack supplies real failures, which are most of a report's bulk.
        kit(
            "run",
            "--stack=reference",
            "--stack=python",
            "--db=memory",
            "--out",
            work,
            may_fail=True,
        )
        halves = [work / "first.json", work / "second.json"]
        for half in halves:
            half.write_text(json.dumps(enlarged(read(work / "report.json"), half.stem)))
        whole, size = work / "whole", f"{RESULTS:,} results"
        runs: dict[str, list[str | Path]] = {
            "run, the reference on memory": ["run", "--db=memory"],
            "run, the Python stack on memory": ["run", "--stack=python", "--db=memory"],
            "run, one case": ["run", "--case=surrogate/window-no-bounds"],
            "fuzz, 2,000 sequences on memory and SQLite": ["fuzz", "--runs=2000"],
            "validate, the suite": ["validate"],
            "validate, ten times the suite": ["validate", tenfold],
            f"merge, {size}, writing every format": ["merge", *halves, "--out", whole],
            f"compare, {size} each": ["compare", whole, whole],
            f"render, {size}, every format": ["render", whole, "--out", work / "again"],
        }
        sides = {label: partial(seconds, *args, may_fail=True) for label, args in runs.items()}
        if shutil.which("chromium"):
            for label, report in (("the suite", work), (size, whole)):
                sides[f"Chromium's start and the HTML page's load, {label}"] = partial(load, report)
        example = ["cargo", "test", "--quiet", "--workspace", "--example=own_repository"]
        sides["`cargo test` on the example repository, once built"] = partial(program, *example)
        heading("Command", "Time")
        for label, taken in zip(sides, interleaved(ROUNDS, list(sides.values())), strict=True):
            row(label, duration(taken))


def program(*args: str) -> float:
    started = time.perf_counter()
    subprocess.run(args, cwd=ROOT, check=True, capture_output=True)
    return time.perf_counter() - started


def load(report: Path) -> float:
    # Its sandbox does not start as root, as in a container.
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    with folder() as profile:
        page = (report / "report.html").as_uri()
        return program("chromium", *options, f"--user-data-dir={profile}", page)


def enlarged(report: dict[str, Any], tag: str) -> dict[str, Any]:
    """The report with its cases repeated under new ids, up to half of `RESULTS`."""
    suffixes = [f"-{tag}-{copy}" for copy in range(RESULTS // 2 // len(report["results"]) + 1)]
    for part, key in (("cases", "id"), ("results", "case"), ("divergences", "case")):
        report[part] = [{**it, key: it[key] + suffix} for suffix in suffixes for it in report[part]]
    return report
