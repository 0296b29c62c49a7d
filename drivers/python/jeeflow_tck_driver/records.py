"""Translates between the protocol's records and the stack's dataclasses."""

import dataclasses
import json
import re
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from typing import Any

from jeeflow import model

from .outcome import Json

_WIRE_NAMES = {
    "actorId": "operator",
    "actorIds": "actors",
    "instanceVariable": "instanceVariables",
    "parentTaskId": "parentId",
    "processDefineDisplayName": "defineDisplayName",
    "processDefineName": "defineName",
    "processDesignId": "designId",
    "processInstanceId": "instanceId",
    "taskParentId": "parentId",
    "taskState": "state",
}
_ID_KEYS = {"id", "parentId", "defineId", "designId", "instanceId", "taskId"}


def id_from_wire(value: Any) -> Any:
    """A plain decimal as an integer. Anything else, padded text too, reaches the stack as it is."""
    if isinstance(value, str) and re.fullmatch("-?[0-9]+", value):
        return int(value)
    return value


def id_to_wire(value: Any) -> Any:
    return str(value) if type(value) is int else value


def time_from_wire(value: Any) -> Any:
    """A time as a datetime. Whatever is no time reaches the stack as it is."""
    if isinstance(value, str):
        with suppress(ValueError):
            return datetime.fromisoformat(value)
    return value


def field_from_wire(field: dataclasses.Field[Any], value: Any) -> Any:
    """The value in the type that this field of a record holds."""
    key = _WIRE_NAMES.get(field.name, field.name)
    if key in _ID_KEYS:
        return id_from_wire(value)
    if key.endswith("Time"):
        return time_from_wire(value)
    if key == "tasks":
        return [record_from_wire(model.ProcessTask, task) for task in value]
    if isinstance(field.default, Enum):
        with suppress(ValueError):
            return type(field.default)(value)
    return value


def record_from_wire(record_type: Any, wire: Json) -> Any:
    """The stack's record. It spells unset text its own way, so a null leaves the field unset."""
    values = {}
    for field in dataclasses.fields(record_type):
        value = wire.get(_WIRE_NAMES.get(field.name, field.name))
        if value is not None or field.name == "enabled":
            values[field.name] = field_from_wire(field, value)
    return record_type(**values)


def field_to_wire(name: str, value: Any) -> Any:
    if _WIRE_NAMES.get(name, name) in _ID_KEYS:
        return id_to_wire(value)
    if name == "instanceVariable" and isinstance(value, str):
        return json.loads(value) if value else {}
    return to_wire(value)


def to_wire(value: Any) -> Any:
    """A JSON copy of whatever the stack gave, expected or not."""
    if dataclasses.is_dataclass(value):
        return {
            _WIRE_NAMES.get(field.name, field.name): field_to_wire(
                field.name, getattr(value, field.name)
            )
            for field in dataclasses.fields(value)
        }
    if isinstance(value, dict):
        return {key: to_wire(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [to_wire(item) for item in value]
    if isinstance(value, datetime):
        return value.isoformat(" ", "milliseconds").removesuffix(".000")
    return value


def web_default(value: Any) -> Any:
    """What a web framework's JSON encoder makes of the values that `json` does not know."""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, (set, frozenset)):
        return list(value)
    raise TypeError(f"a {type(value).__name__} has no JSON form")
