"""An engine and a facade, wired as a host application would, and the calls on them."""

import importlib
from typing import Any

from jeeflow import (
    EngineExtensions,
    EngineImpl,
    HandlerRegistry,
    JeeflowFacade,
    metadata,
    register_builtin_assignments,
)

from .business_data import Reader
from .capabilities import has_setting
from .handlers import Evaluator, Organisation, Scripted, Users
from .journal import Journal, hidden_cause
from .outcome import BrokenError, Json, blaming_the_stack, describe, raise_if_disconnected
from .records import id_from_wire, to_wire
from .store import Store, Wiring
from .watched import Fault, Watched

# Each operation's engine method, and the argument that names what it acts on.
_ENGINE_METHODS = {
    "engine.start": ("start_process_instance_by_id", "defineId"),
    "engine.execute": ("execute_process_task", "taskId"),
    "engine.jumpToEnd": ("execute_and_jump_to_end", "taskId"),
    "engine.jumpToTask": ("execute_and_jump_task", "taskId"),
    "engine.rollback": ("execute_and_jump_task", "taskId"),
    "engine.backToFirstTask": ("execute_and_jump_to_first_task_node", "taskId"),
}


class Application:
    """Serves the `engine.*` and `facade.*` operations."""

    def __init__(self, host: Json, wiring: Wiring, store: Store, faults: list[Fault]) -> None:
        journal = wiring.journal
        repository = Watched(store.repository, journal, faults, _hidden_from_engine(host))
        extension = None
        if host["extension"] and store.extension is not None:
            extension = Watched(store.extension, journal, faults)
        users = None if host["users"] is None else Users(journal, host["users"])
        organisation = None if host["organisation"] is None else Organisation(host["organisation"])
        evaluator = None if host["evaluator"] is None else Evaluator(journal, host["evaluator"])

        self._assignment_handlers = list(host["assignmentHandlers"])
        self._settings = _settings(host, journal)
        if self._settings.registry is not None:
            register_builtin_assignments(self._settings.registry, users, organisation)
        # The engine's own ids can repeat, so only the barest host goes without a generator.
        is_barest = _is_minimal(host) and not host["extension"] and host["ids"] is None
        self._engine = EngineImpl(repository, users, None if is_barest else wiring.ids, evaluator)
        # Hosts wire in either order. The guide's examples have the facade meet a bare engine, and
        # a fuller host gives it surrogate settings that it has to respect.
        has_surrogate_settings = not host["applySurrogates"] or host["surrogateApplier"] is not None
        settings_first = has_surrogate_settings and not _is_minimal(host)
        if settings_first:
            self._engine.set_extensions(self._settings)
        self._facade = JeeflowFacade(self._engine, repository, extension, org_prov=organisation)
        if not settings_first and self._settings != EngineExtensions():
            self._engine.set_extensions(self._settings)
        if host["bizData"] is not None:
            self._reader = Reader(wiring.address, host["bizData"])
            self._facade.set_meta_reader(self._reader.of_stack)
        if host["userSearch"] is not None:
            search = Users(journal, host["userSearch"])
            self._facade.set_user_search(search.page)
            if hasattr(self._facade, "set_user_search_by_id"):
                self._facade.set_user_search_by_id(search.find)

    async def answer(self, op: str, args: Json) -> Json:
        if op == "facade.flow":
            return await self._flow(args["action"], args["args"])
        if op in _ENGINE_METHODS:
            method, subject = _ENGINE_METHODS[op]
            values = [id_from_wire(args[subject]), args["operator"], args["args"]]
            if op == "engine.jumpToTask":
                values.append(args["nodeId"])
            with blaming_the_stack():
                returned = await getattr(self._engine, method)(*values)
            return {"value": to_wire(returned)}
        if op == "engine.setApplySurrogates":
            if self._engine.ext is None:
                self._engine.set_extensions(self._settings)
            self._engine.ext.surrogate_enabled = args["on"]
            return {"value": None}
        if op == "engine.assignmentHandlerNames":
            listing = metadata.HandlerRegistry()
            for name in self._assignment_handlers:
                listing.register(metadata.HandlerMeta("AssignmentHandler", name))
            return {"value": [one.className for one in listing.list_handlers("AssignmentHandler")]}
        if op == "engine.stateLabels":
            items = metadata.enum_dict(f"wf_process_{args['of']}_state")
            return {"value": {item.value: item.label for item in items}}
        raise BrokenError(f"unknown operation {op}")

    async def _flow(self, action: str, args: Any) -> Json:
        hidden_cause.set(None)
        with blaming_the_stack():
            envelope = await self._facade.flow(action, args)
        cause = hidden_cause.get()
        if cause is None:
            return {"value": envelope}
        raise_if_disconnected(cause)
        return {"value": envelope, "cause": describe(cause)}


def _is_minimal(host: Json) -> bool:
    """A host without listeners gets only what it lists, which leaves the stack's fallbacks on."""
    return not host["listeners"]


def _hidden_from_engine(host: Json) -> tuple[str, ...]:
    """The stack's transaction template is the repository's `with_tx`, which it uses if present."""
    if not host["transactions"]:
        return ("with_tx", "after_commit")
    return () if host["afterCommit"] else ("after_commit",)


def _settings(host: Json, journal: Journal) -> Any:
    def named(key: str) -> dict[str, Scripted]:
        return {name: Scripted(journal, name, script) for name, script in host[key].items()}

    def listed(key: str) -> list[Scripted]:
        return [Scripted(journal, script["name"], script) for script in host[key]]

    roles = ("assignment", "decision", "custom")
    has_handlers = host["organisation"] is not None or any(host[f"{one}Handlers"] for one in roles)
    registry = HandlerRegistry() if has_handlers or not _is_minimal(host) else None
    for role in roles:
        for name, handler in named(f"{role}Handlers").items():
            getattr(registry, f"register_{role}")(name, handler)
    settings = EngineExtensions(
        interceptors=listed("interceptors"),
        interceptor_registry=named("namedInterceptors"),
        registry=registry,
    )
    listeners = [listener.hear for listener in listed("listeners")]
    if has_setting("event_listeners"):
        settings.event_listeners = listeners
    else:
        (settings.event_listener,) = listeners
    if not host["applySurrogates"]:
        settings.surrogate_enabled = False
    if host["surrogateApplier"] is not None:
        settings.surrogate_applier = _applier(host["surrogateApplier"], journal)
    return settings


def _applier(script: Json, journal: Journal) -> Any:
    if script["returns"] == [] and script["fails"] is None:
        # Imported here, because early releases have no such module.
        return importlib.import_module("jeeflow.surrogate").NullSurrogateApplier()
    return Scripted(journal, "applier", script)
