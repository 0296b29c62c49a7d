"""What the suite cannot show of the driver. Run `python3 -m unittest discover -s tests`."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PACKAGE_ROOT = Path(__file__).parent.parent
BARE_HOST: Json = {
    **dict.fromkeys(("extension", "transactions", "afterCommit", "applySurrogates"), True),
    **dict.fromkeys(("ids", "surrogateApplier", "users", "organisation", "userSearch"), None),
    **{f"{role}Handlers": {} for role in ("assignment", "decision", "custom")},
    "defaultCcMethods": False,
    "bizData": None,
    "evaluator": None,
    "namedInterceptors": {},
    "interceptors": [],
    "listeners": [{"name": "listener"}],
    "record": [],
}
HELLO = ("hello", {"protocol": 1})
FIND_TASK = ("repo.findTaskById", {"id": "7"})


def reset(kind: str = "memory") -> tuple[str, Json]:
    return "host.reset", {"database": {"kind": kind}, "host": BARE_HOST}


class DriverTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def drive(self, arguments: list[str], *calls: tuple[str, Json]) -> tuple[list[Json], str]:
        """The replies, and stderr. The test's folder comes first on the module path."""
        lines = [json.dumps({"id": 1, "op": op, "args": args}) + "\n" for op, args in calls]
        done = subprocess.run(
            [sys.executable, "-m", "jeeflow_tck_driver", *arguments],
            input="".join(lines),
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(PACKAGE_ROOT)},
            capture_output=True,
            text=True,
            check=False,
        )
        return [json.loads(line) for line in done.stdout.splitlines()], done.stderr

    def factory(self, source: str) -> list[str]:
        code = "from jeeflow import MemoryRepository\n" + textwrap.dedent(source)
        (self.folder / "repo.py").write_text(code)
        return ["--factory", "repo.py:make"]

    def test_missing_stack_gives_the_pip_command(self) -> None:
        command = [sys.executable, "-S", "-m", "jeeflow_tck_driver"]
        done = subprocess.run(command, cwd=PACKAGE_ROOT, capture_output=True, input=b"")
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"pip install 'jeeflow[mysql,postgres]'", done.stderr)

    def test_missing_client_library_is_not_a_missing_database(self) -> None:
        (self.folder / "asyncpg.py").write_text("raise ImportError('No module named asyncpg')")
        (hello, refused), _ = self.drive([], HELLO, reset("postgres"))
        self.assertIn("postgres", hello["value"]["databases"])
        self.assertIn("pip install 'jeeflow[postgres]'", refused["broken"])

    def test_unknown_operation_is_no_verdict(self) -> None:
        replies, _ = self.drive([], reset(), ("repo.nothing", {}))
        self.assertEqual(replies[1], {"id": 1, "broken": "unknown operation repo.nothing"})

    def test_refusal_crash_and_lost_connection_are_told_apart(self) -> None:
        raised = {"ValueError": "error", "KeyError": "crash", "ConnectionResetError": "broken"}
        for exception, outcome in raised.items():
            arguments = self.factory(f"""
                class Mine(MemoryRepository):
                    async def find_task_by_id(self, id):
                        raise {exception}("no")
                def make(address):
                    return Mine()
            """)
            replies, _ = self.drive(arguments, reset(), FIND_TASK)
            self.assertEqual(set(replies[1]), {"id", outcome})

    def test_factory_prints_to_stderr_and_cleans_up_after_each_case(self) -> None:
        arguments = self.factory("""
            async def make(address):
                print("open")
                yield MemoryRepository()
                print("close")
        """)
        replies, stderr = self.drive(arguments, reset(), reset(), FIND_TASK)
        self.assertEqual(replies, [{"id": 1, "value": None}] * 3)
        # The first call only finds the capabilities.
        self.assertEqual(stderr.split(), ["open", "close"] * 3)

    def test_capabilities_follow_the_factorys_objects(self) -> None:
        arguments = self.factory("""
            class Mine(MemoryRepository):
                def tck_rows(self, table):
                    return [{"table": table}]
            def make(address):
                return Mine()
        """)
        replies, _ = self.drive(arguments, HELLO, reset(), ("host.rows", {"table": "task"}))
        databases = replies[0]["value"]["databases"]
        self.assertEqual(list(databases), ["memory"])
        asked = {"repo.saveTask", "host.rows", "host.plant", "extension", "tx.begin"}
        self.assertEqual(asked & set(databases["memory"]), {"repo.saveTask", "host.rows"})
        self.assertEqual(replies[2]["value"], [{"table": "task"}])

    def test_unusable_factory_is_explained(self) -> None:
        complaints = {
            "": "has no function make",
            "def make(address): pass": "needs a return annotation",
            "def make(address) -> int: pass": "must give a repository",
        }
        for source, complaint in complaints.items():
            replies, stderr = self.drive([*self.factory(source), "--stores", "mysql"], HELLO)
            self.assertEqual(replies, [])
            self.assertIn(complaint, stderr)
