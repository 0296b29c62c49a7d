"""Fails if an entry of the given baselines has no reason."""

import json
import sys
from pathlib import Path

faults = [
    f"{path}: write the reason for {entry[name]}"
    for path in sys.argv[1:]
    for part, name in (("failures", "case"), ("unsupported", "missing"), ("divergences", "field"))
    for entry in json.loads(Path(path).read_bytes()).get(part, [])
    if not entry.get("reason", "").strip()
]
sys.exit("\n".join(faults) or None)
