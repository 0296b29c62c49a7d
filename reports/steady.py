"""Prints a report.json without the findings that vary from run to run: races and divergences."""

import json
import sys
from pathlib import Path

report = json.loads(Path(sys.argv[1]).read_bytes())
races = {case["id"] for case in report["cases"] if case.get("race")}
report["cases"] = [case for case in report["cases"] if case["id"] not in races]
report["results"] = [result for result in report["results"] if result["case"] not in races]
report["divergences"] = []
print(json.dumps(report))
