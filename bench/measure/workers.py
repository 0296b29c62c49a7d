"""The processes that hold a stack and time its calls."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

ROOT = Path(__file__).resolve().parents[2]
BUILT = Path(os.environ["CARGO_TARGET_DIR"]) / "release"
OURS = [str(BUILT / "bench-ours")]
PEER = [str(BUILT / "bench-peer")]
PYTHON = [sys.executable, "-m", "measure.python_stack"]

FLOW = (ROOT / "flows/three-approvals.json").read_text(encoding="utf-8")
APPROVERS = ("bob", "cat", "dan")


@dataclass
class Worker:
    requests: IO[str]
    answers: IO[str]

    def timed(self, action: str, /, **args: Any) -> tuple[float, Any]:
        """The seconds that a facade call took, and its data. A refusal ends the benchmark."""
        return self._ask(action=action, args=args)

    def call(self, action: str, /, **args: Any) -> Any:
        return self.timed(action, **args)[1]

    def deploy(self, flow: str = FLOW) -> Any:
        return self.call("processDefine/deploy", content=flow, operator="ann")["processDefineId"]

    def instances(
        self, define: str, count: int, clients: int = 1, approvers: Sequence[str] = APPROVERS
    ) -> float:
        """Starts instances and has each of `approvers` approve. Gives the seconds per instance."""
        seconds, _ = self._ask(define=define, count=count, clients=clients, approvers=approvers)
        return seconds / count

    def require_finished(self, count: int) -> None:
        page = self.call("processInstance/page", operator="ann", m_EQ_state=20)
        if page["recordCount"] != count:
            sys.exit(f"{page['recordCount']} instances finished, not {count}")

    def _ask(self, **request: Any) -> tuple[float, Any]:
        print(json.dumps(request), file=self.requests, flush=True)
        answer = json.loads(self.answers.readline() or sys.exit("a worker has stopped"))
        return answer["seconds"], answer["data"]


@contextmanager
def worker(command: list[str], url: str) -> Iterator[Worker]:
    pipe = subprocess.PIPE
    with subprocess.Popen([*command, url], stdin=pipe, stdout=pipe, encoding="utf-8") as process:
        assert process.stdin and process.stdout
        yield Worker(process.stdin, process.stdout)
