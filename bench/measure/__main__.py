"""Prints the benchmarks' medians and ratios as Markdown."""

import argparse
import sys

from . import engine, kit, wide
from .databases import NAMES, SERVERS, VARIABLES
from .table import COMPARISON, heading

parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
parts = parser.add_subparsers(dest="part", title="parts (by default all but wide)")
parts.add_parser("engine", help="the engine beside the published stacks")
parts.add_parser("suite", help="the suite on each database, and at ten times its size")
parts.add_parser("commands", help="each command, the HTML page and the cargo test route")
stores = parts.add_parser("wide", help="every facade action on large inputs")
stores.add_argument("--db", action="append", choices=NAMES, help="only this store (repeatable)")
arguments = parser.parse_args()

for kind in sorted(VARIABLES.keys() - SERVERS.keys()):
    if kind in (getattr(arguments, "db", None) or []):
        parser.error(f"{VARIABLES[kind]} is not set")
    print(f"{NAMES[kind]} is left out: {VARIABLES[kind]} is not set", file=sys.stderr)

if arguments.part == "wide":
    wide.measure(arguments.db or ["memory", "sqlite", *SERVERS])
if arguments.part in (None, "engine", "suite"):
    heading(*COMPARISON)
if arguments.part in (None, "engine"):
    engine.measure()
if arguments.part in (None, "suite"):
    kit.suite()
if arguments.part in (None, "commands"):
    kit.commands()
