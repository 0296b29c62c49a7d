"""The providers, handlers and listeners that a case's host describes."""

import copy
import dataclasses
from dataclasses import dataclass
from typing import Any

from jeeflow.model import UserInfo

from .journal import Journal
from .outcome import Json, ScriptedError
from .records import field_to_wire, record_from_wire

# Older releases name their events and give them no code, source or payload.
_CODES_BY_NAME = {
    "PROCESS_START": 1,
    "PROCESS_FINISH": 2,
    "PROCESS_REJECT": 2,
    "TASK_CREATE": 3,
    "CC_CREATE": 4,
    "TASK_COMPLETE": 5,
}


def _play(script: Json) -> Any:
    if script.get("fails") is not None:
        raise ScriptedError(script["fails"])
    return copy.deepcopy(script.get("returns"))


@dataclass(eq=False)
class Scripted:
    """A handler of any role: it notes each call, and then does what its script says."""

    journal: Journal
    name: str
    script: Json

    @property
    def order(self) -> int:
        return int(self.script.get("order", 0))

    async def assign(self, node: Any, instance: Any, operator: str) -> Any:
        return self._called("assignment", node, context=instance.variables)

    async def decide(self, node: Any, instance: Any, variables: Json) -> Any:
        return self._called("decision", node, context=variables)

    async def handle(self, node: Any, instance: Any, operator: str, variables: Json) -> Any:
        return self._called("custom", node, method="handle", context=variables)

    async def pre_handle(self, node: Any, instance: Any) -> bool:
        self._called("interceptor", node, phase="pre", context=instance.variables)
        return True

    async def post_handle(self, node: Any, instance: Any) -> None:
        self._called("interceptor", node, phase="post", context=instance.variables)

    async def expand(self, actors: list[str], process_name: str, task: Any = None) -> list[str]:
        node = getattr(task, "taskName", None)
        self.journal.note_handler("applier", process_name, node, args=actors)
        return [*actors, *(_play(self.script) or [])]

    async def hear(self, event: Any) -> None:
        if hasattr(event, "code"):
            code, source, data = event.code, event.sourceId, event.data
        else:
            code, source = _CODES_BY_NAME[event.type.name], event.taskId or event.instanceId
            data = {k: v for k, v in dataclasses.asdict(event).items() if v and k != "type"}
        payload = {key: field_to_wire(key, value) for key, value in data.items()}
        self.journal.note(
            "event", listener=self.name, code=code, sourceId=str(source), payload=payload
        )
        _play(self.script)

    def _called(self, role: str, node: Any, **given: Any) -> Any:
        self.journal.note_handler(role, self.name, node.id, **given)
        return _play(self.script)


@dataclass
class Evaluator:
    journal: Journal
    scripts: dict[str, Json]

    async def eval(self, expression: str, variables: Json) -> Any:
        self.journal.note_handler("evaluator", expression, context=variables)
        return _play(self.scripts.get(expression, {"fails": f"unknown expression: {expression}"}))


@dataclass
class Users:
    """A user provider, and a user search."""

    journal: Journal
    people: list[Json]

    async def get_user(self, user_id: str) -> Any:
        self.journal.note_handler("user", user_id)
        person = self.find(user_id)
        return person and record_from_wire(UserInfo, person)

    def find(self, user_id: str) -> Json | None:
        return next((dict(one) for one in self.people if one["userId"] == user_id), None)

    def page(self, query: Json) -> tuple[list[Json], int]:
        size = int(query.get("pageSize") or 10)
        start = (int(query.get("pageNum") or 1) - 1) * size
        return [dict(one) for one in self.people[start : start + size]], len(self.people)


@dataclass
class Organisation:
    chart: dict[str, dict[str, list[str]]]

    async def find_dept_leaders(self, dept_id: str) -> list[str]:
        return list(self.chart["deptLeaders"].get(dept_id, []))

    async def find_dept_main_leaders(self, dept_id: str) -> list[str]:
        return list(self.chart["deptMainLeaders"].get(dept_id, []))

    async def find_by_role(self, role_code: str) -> list[str]:
        return list(self.chart["roles"].get(role_code, []))


@dataclass
class CountingIds:
    upcoming: int

    def next_id(self) -> int:
        self.upcoming += 1
        return self.upcoming - 1
