"""The stack's memory repositories, read and written as tables, behind their write path."""

import dataclasses
import re
from typing import Any

from jeeflow import memory, model

from .outcome import Json
from .records import field_from_wire, field_to_wire, time_from_wire, to_wire

_COLUMNS = {
    "actorId": "operator",
    "defineId": "process_define_id",
    "parentTaskId": "task_parent_id",
    "variables": "variable",
}
_RECORDS = {
    "define": model.ProcessDefine,
    "instance": model.ProcessInstance,
    "task": model.ProcessTask,
    "design": model.ProcessDesign,
    "design_his": model.ProcessDesignHis,
    "surrogate": model.ProcessSurrogate,
}
# Older releases keep a copy as the bare actor id, without these.
_CC_ROW = getattr(memory, "CcRow", None)
_CC_COLUMNS = ("state", "create_time", "update_time") if _CC_ROW else ()


class MemoryTables:
    """Serves `host.rows` and `host.plant`."""

    def __init__(self, repository: Any, extension: Any) -> None:
        self._actors = repository._actors
        self._copies = repository._cc
        self._snapshots = extension._designHis
        self._by_id = {
            "define": repository._defines,
            "instance": repository._instances,
            "task": repository._tasks,
            "design": extension._designs,
            "surrogate": extension._surrogates,
        }

    async def rows(self, args: Json) -> list[Json]:
        table = args["table"]
        if table == "task_actor":
            return [
                {"process_task_id": str(task), "actor_id": actor}
                for task, actors in self._actors.items()
                for actor in actors
            ]
        if table == "cc_instance":
            return [
                {"process_instance_id": str(instance), "actor_id": copy}
                | {column: to_wire(getattr(copy, column)) for column in _CC_COLUMNS}
                for instance, copies in self._copies.items()
                for copy in copies
            ]
        if table == "design_his":
            return [_row(one) for history in self._snapshots.values() for one in reversed(history)]
        if table == "business":
            return []
        return [_row(record) for record in self._by_id[table].values()]

    async def plant(self, args: Json) -> None:
        for row in args["rows"]:
            self.insert(args["table"], row)

    def insert(self, table: str, row: Json) -> None:
        if table == "task_actor":
            self._actors.setdefault(int(row["process_task_id"]), []).append(row["actor_id"])
        elif table == "cc_instance":
            kept = {column: time_from_wire(row[column]) for column in _CC_COLUMNS if column in row}
            copy = _CC_ROW(row["actor_id"], **kept) if _CC_ROW else row["actor_id"]
            self._copies.setdefault(int(row["process_instance_id"]), []).append(copy)
        elif table == "design_his":
            snapshot = _record(table, row)
            self._snapshots.setdefault(snapshot.processDesignId, []).insert(0, snapshot)
        else:
            record = _record(table, row)
            self._by_id[table][record.id] = record


def _columns(record: Any) -> dict[str, dataclasses.Field[Any]]:
    return {
        _COLUMNS.get(field.name) or re.sub("([A-Z])", r"_\1", field.name).lower(): field
        for field in dataclasses.fields(record)
        if field.name not in ("tasks", "actorIds")
    }


def _row(record: Any) -> Json:
    return {
        column: field_to_wire(field.name, getattr(record, field.name))
        for column, field in _columns(record).items()
    }


def _record(table: str, row: Json) -> Any:
    values = {
        field.name: field_from_wire(field, row[column])
        for column, field in _columns(_RECORDS[table]).items()
        if column in row
    }
    # A record has no way to hold a NULL `variable`.
    if values.get("variables", {}) is None:
        del values["variables"]
    return _RECORDS[table](**values)
