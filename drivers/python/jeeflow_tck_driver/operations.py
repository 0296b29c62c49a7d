"""The `repo.*` operations: how each maps onto a repository method, in both directions."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from jeeflow import model
from jeeflow.spi import QueryCondition

from .outcome import Json, blaming_the_stack
from .records import id_from_wire, id_to_wire, record_from_wire, time_from_wire, to_wire

_ID_COLUMN = re.compile(r"\.(id|parent_id|task_parent_id|process_\w+_id)$")
_ID_PARAMETERS = {"id", "instanceId", "taskId", "designId"}


class Plain:
    """A method that takes the operation's arguments in order. A window is two parameters."""

    def __init__(self, *names: str) -> None:
        self.names = names

    def positional(self, args: Json) -> list[Any]:
        values = []
        for name in self.names:
            if name in _ID_PARAMETERS:
                values.append(id_from_wire(args[name]))
            elif name in ("start", "end"):
                values.append(time_from_wire(args["window"].get(name)))
            elif name == "time":
                values.append(time_from_wire(args[name]))
            else:
                values.append(args[name])
        return values

    def wire(self, values: Sequence[Any]) -> Json:
        args: Json = {}
        for name, value in zip(self.names, values, strict=False):
            if name in ("start", "end"):
                args.setdefault("window", {})[name] = to_wire(value)
            elif name == "taskNames":
                args[name] = list(value or [])
            else:
                args[name] = id_to_wire(value) if name in _ID_PARAMETERS else to_wire(value)
        return args

    def result(self, returned: Any, values: Sequence[Any]) -> Any:
        return to_wire(returned)


class Counts(Plain):
    """A method that gives a tuple where the operation gives an object."""

    def __init__(self, *keys: str) -> None:
        super().__init__()
        self.keys = keys

    def result(self, returned: Any, values: Sequence[Any]) -> Any:
        return _named(self.keys, returned)


class CreateCc(Plain):
    """`create_cc_instance` takes each actor as an argument of its own."""

    def positional(self, args: Json) -> list[Any]:
        *head, actors = super().positional(args)
        return [*head, *actors]

    def wire(self, values: Sequence[Any]) -> Json:
        return super().wire([*values[:2], values[2:]])


class InstanceFacts(Plain):
    """`query_instances_for_stats` takes a sort column, which the operation does not."""

    def positional(self, args: Json) -> list[Any]:
        states, *window = super().positional(args)
        return [states, "create_time", *window]

    def wire(self, values: Sequence[Any]) -> Json:
        return super().wire([values[0] or [], *values[2:]])


class Update(Plain):
    """A method that takes one record."""

    def __init__(self, record_type: Any) -> None:
        super().__init__()
        self.record_type = record_type

    def positional(self, args: Json) -> list[Any]:
        return [record_from_wire(self.record_type, args)]

    def wire(self, values: Sequence[Any]) -> Json:
        return dict(to_wire(values[0]))


class Save(Update):
    """A method that takes one record and sets its id."""

    def result(self, returned: Any, values: Sequence[Any]) -> Any:
        return id_to_wire(values[0].id)


class Page(Plain):
    """A page method. `owner` says how it takes one: `none`, `argument` or `filters`."""

    def __init__(self, owner: str) -> None:
        super().__init__()
        self.owner = owner

    def positional(self, args: Json) -> list[Any]:
        owner = args["owner"]
        owners = {
            "none": [],
            "argument": [owner],
            "filters": [None if owner is None else {"operator": owner}],
        }
        conditions = [_condition(**condition) for condition in args["conditions"]]
        return [args["pageNum"], args["pageSize"], *owners[self.owner], conditions]

    def wire(self, values: Sequence[Any]) -> Json:
        number, size, *owners, conditions = values
        owner = owners[0] if owners else None
        return {
            "pageNum": number,
            "pageSize": size,
            "owner": owner.get("operator") if isinstance(owner, dict) else owner,
            "conditions": to_wire(conditions or []),
        }

    def result(self, returned: Any, values: Sequence[Any]) -> Any:
        return _named(("rows", "total"), returned)


def _named(keys: Sequence[str], returned: Any) -> Any:
    if isinstance(returned, (tuple, list)) and len(returned) == len(keys):
        returned = dict(zip(keys, returned, strict=True))
    return to_wire(returned)


def _condition(column: str, operator: str, value: Any) -> Any:
    """Ids and times travel as text, and a Python caller would pass integers and datetimes."""
    convert: Callable[[Any], Any] | None = None
    if _ID_COLUMN.search(column):
        convert = id_from_wire
    elif column.endswith("_time"):
        convert = time_from_wire
    if convert and not operator.upper().endswith("LIKE"):
        value = [convert(item) for item in value] if isinstance(value, list) else convert(value)
    return QueryCondition(column, operator, value)


@dataclass(frozen=True)
class Operation:
    """One operation, and the repository method behind it."""

    name: str
    method: str
    shape: Plain

    async def call(self, repository: Any, args: Json) -> Any:
        values = self.shape.positional(args)
        with blaming_the_stack():
            returned = await getattr(repository, self.method)(*values)
        return self.shape.result(returned, values)


def _operations(**shapes: Plain) -> dict[str, Operation]:
    operations = [
        Operation("repo." + re.sub(r"_(.)", lambda match: match[1].upper(), method), method, shape)
        for method, shape in shapes.items()
    ]
    return {operation.name: operation for operation in operations}


CORE = _operations(
    find_define_by_id=Plain("id"),
    find_define_by_name=Plain("name"),
    save_define=Save(model.ProcessDefine),
    update_define=Update(model.ProcessDefine),
    update_define_state=Plain("id", "state"),
    remove_define=Plain("id"),
    has_instances_by_define_id=Plain("id"),
    find_instance_by_id=Plain("id"),
    save_instance=Save(model.ProcessInstance),
    update_instance=Update(model.ProcessInstance),
    lock_instance=Plain("id"),
    find_task_by_id=Plain("id"),
    save_task=Save(model.ProcessTask),
    update_task=Update(model.ProcessTask),
    find_doing_tasks=Plain("instanceId", "taskNames"),
    find_done_tasks=Plain("instanceId", "taskNames"),
    find_history_tasks=Plain("instanceId"),
    find_task_actors=Plain("taskId"),
    add_task_actor=Plain("taskId", "actors"),
    remove_task_actor=Plain("taskId", "actors"),
    create_cc_instance=CreateCc("instanceId", "creator", "actors"),
    find_cc_actor_ids=Plain("instanceId"),
    create_cc_instance_if_absent=Plain("instanceId", "creator", "actors"),
    update_cc_status=Plain("instanceId", "actor"),
    page_defines=Page("none"),
    page_instances=Page("argument"),
    page_cc_instances=Page("argument"),
    page_todo_tasks=Page("argument"),
    page_done_tasks=Page("argument"),
    count_todo_tasks=Plain("actor"),
    get_all_instances=Plain(),
    get_all_tasks=Plain(),
    query_instances_for_stats=InstanceFacts("states", "start", "end"),
    query_tasks_for_stats=Plain("state", "start", "end"),
    stats_pending_and_overdue_count=Counts("pending", "overdue"),
    stats_completed_task_aggregate=Counts("total", "countersign", "onTime", "withExpiry"),
    stats_completed_instance_durations=Plain("start", "end"),
    stats_avg_completed_duration_seconds=Plain("start", "end"),
    stats_define_group=Plain("start", "end", "limit"),
    stats_stuck_node_group=Plain("limit"),
    stats_stuck_approver_group=Plain("limit"),
)

EXTENSION = _operations(
    find_design_by_id=Plain("id"),
    save_design=Save(model.ProcessDesign),
    update_design=Update(model.ProcessDesign),
    remove_design=Plain("id"),
    page_designs=Page("filters"),
    save_design_his=Save(model.ProcessDesignHis),
    list_design_his=Plain("designId"),
    find_surrogate_by_id=Plain("id"),
    save_surrogate=Save(model.ProcessSurrogate),
    update_surrogate=Update(model.ProcessSurrogate),
    remove_surrogate=Plain("id"),
    page_surrogates=Page("filters"),
    get_surrogate=Plain("operator", "processName", "time"),
)
