"""Prints a report.json without what can vary from run to run: `open` cases and divergences."""

import json
import sys
from pathlib import Path

report = json.loads(Path(sys.argv[1]).read_bytes())
report["results"] = [result for result in report["results"] if result["level"] != "open"]
kept = {result["case"] for result in report["results"]}
report["cases"] = [case for case in report["cases"] if case["id"] in kept]
report["divergences"] = []
print(json.dumps(report))
