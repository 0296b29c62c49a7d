"""Every facade action on a full store, and on large flows and large groups of people."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from itertools import pairwise
from statistics import median
from typing import Any

from .databases import NAMES, Database, scratch
from .table import duration, heading, row
from .workers import FLOW, OURS, ROOT, Worker, worker

# The store is this many batches of 100 instances, of which 10 wait for bob and 90 are finished.
BATCHES = 1_000
ROUNDS = 3
PEOPLE = [f"user{number}" for number in range(1_000)]
NODES = 500
DIMENSIONS = "define state applicant category approver node stuckNode stuckApprover durationBucket"
KEYS = {"id", "process_instance_id", "process_task_id", "task_parent_id"}


class Timings:
    """Facade calls on one store, and how long they took."""

    def __init__(self, stack: Worker) -> None:
        self.stack = stack
        self.seconds: dict[str, list[float]] = defaultdict(list)

    def __call__(self, label: str, /, **args: Any) -> Any:
        """Calls the action that `label` begins with, by default as ann."""
        seconds, data = self.stack.timed(label.split(",")[0], **{"operator": "ann", **args})
        self.seconds[label].append(seconds)
        return data

    def start(self, note: str, define: str, **args: Any) -> str:
        label = f"processInstance/startAndExecute{note}"
        return str(self(label, processDefineId=define, **args)["processInstanceId"])

    def open_task(self, note: str, instance: str) -> str:
        return str(self(f"processTask/latest{note}", processInstanceId=instance)["id"])


def measure(kinds: list[str]) -> None:
    columns = []
    for kind in kinds:
        with full_store(kind) as (stack, define):
            call = Timings(stack)
            for _ in range(ROUNDS):
                for actions in (lists, statistics, definitions, designs, surrogates, large_inputs):
                    actions(call)
                one_instance(call, define, has_business_table=kind != "memory")
        columns.append(call.seconds)
    heading("Action", *(NAMES[kind] for kind in kinds))
    for label in sorted(set().union(*columns)):
        row(label, *(duration(median(one[label])) if one[label] else "" for one in columns))


@contextmanager
def full_store(kind: str) -> Iterator[tuple[Worker, str]]:
    def fill(stack: Worker, batches: int) -> tuple[Worker, str]:
        flow = {**json.loads(FLOW), "relTableName": "leave_form"}
        for node in flow["nodes"]:
            node["properties"]["candidateUsers"] = "eve"
        define = stack.deploy(json.dumps(flow))
        for _ in range(batches):
            stack.instances(define, 90)
            stack.instances(define, 10, approvers=[])
        return stack, define

    print(f"filling {NAMES[kind]}", file=sys.stderr)
    if kind == "memory":
        with worker(OURS, kind) as stack:
            yield fill(stack, BATCHES)
        return
    with scratch(kind) as database, worker(OURS, database.url) as stack:
        filled = fill(stack, 1)
        multiply(kind, database)
        stack.require_finished(90 * BATCHES)
        yield filled


def multiply(kind: str, database: Database) -> None:
    """Copies the one batch back in time, under ids that no generator will give again."""
    schema = (ROOT / f"schema/{kind}.sql").read_text(encoding="utf-8")
    shifts = ", ".join(f"({batch << 40})" for batch in range(1, BATCHES))
    database.sql("CREATE TABLE leave_form (id BIGINT, process_instance_id BIGINT)")
    database.sql(f"CREATE TABLE shifts (n BIGINT); INSERT INTO shifts VALUES {shifts}")
    for table in ("wf_process_instance", "wf_process_task", "wf_process_task_actor"):
        body = schema.split(f"CREATE TABLE {table} (")[1].split(";")[0]
        names = re.findall(r"^ +([a-z_]+) ", body, re.MULTILINE)
        copied = ", ".join(f"{name} - n" if name in KEYS else name for name in names)
        database.sql(f"INSERT INTO {table} SELECT {copied} FROM {table}, shifts ORDER BY 1")
        database.sql(f"ANALYZE {'TABLE ' * (kind == 'mysql')}{table}")


def lists(call: Timings) -> None:
    call("processInstance/page")
    call("processInstance/page, filtered", m_EQ_state=10, m_pd_LIKE_name="three")
    call("processInstance/ccList", operator=PEOPLE[0])
    for action in ("processTask/todoList", "processTask/doneList"):
        call(action, operator="bob")
        call(f"{action}, a short list", operator=PEOPLE[0])
        call(f"{action}, filtered", operator="bob", m_pd_LIKE_name="three")


def statistics(call: Timings) -> None:
    start, end = (str(date.today() + timedelta(days)) for days in (-30, 1))
    call("processInstance/stats/overview")
    call("processInstance/stats/trend", start=start, end=end, granularity="day")
    for dimension in DIMENSIONS.split():
        call(f"processInstance/stats/group, {dimension}", dimension=dimension)


def definitions(call: Timings) -> None:
    define = call("processDefine/deploy", content=FLOW)["processDefineId"]
    call("processDefine/page")
    call("processDefine/detail", id=define)
    call("processDefine/getLastByName", processDefineName="three-approvals")
    call("processDefine/redeploy", processDefineId=define, content=FLOW)
    call("processDefine/upAndDown", id=define, opType=0)
    call("processDefine/remove", id=define)


def designs(call: Timings) -> None:
    design = call("processDesign/save", name="draft", displayName="Draft")["id"]
    content = FLOW.replace("three-approvals", "draft")
    call("processDesign/updateDefine", processDesignId=design, content=content)
    for action in ("update", "deploy", "redeploy", "detail", "page", "listByType", "remove"):
        call(f"processDesign/{action}", id=design)


def surrogates(call: Timings) -> None:
    grant = call("processSurrogate/save", surrogate="eve")["id"]
    for action in ("update", "detail", "page", "remove"):
        call(f"processSurrogate/{action}", id=grant, surrogate="fay")


def one_instance(call: Timings, define: str, has_business_table: bool) -> None:
    call("processDefine/startAndExecute", processDefineId=define)
    instance = call.start("", define)
    task = {"processTaskId": call.open_task("", instance), "operator": "bob"}
    call("processTask/addCandidate", **task, actorIds=["eve"])
    call("processTask/surrogate", **task, actorIds=["fay"])
    call("processTask/transfer", **task, fromActor="bob", toActor="gus")
    call("processTask/removeTaskActor", **task | {"operator": "eve"}, actorIds=["eve"])
    call("processTask/execute", **task | {"operator": "gus"})
    call("processInstance/createCCInstance", processInstanceId=instance, actorIds=["eve"])
    call("processInstance/updateCCStatus", processInstanceId=instance, operator="eve")
    if has_business_table:
        call("processInstance/bizData", id=instance)
    views(call, "", instance)


def views(call: Timings, note: str, instance: str) -> None:
    task = call.open_task(note, instance)
    for view in ("detail", "highLight", "approvalRecord", "getAssigneeTextData"):
        call(f"processInstance/{view}{note}", id=instance)
    call(f"processTask/detail{note}", id=task)
    call(f"processTask/candidatePage{note}", id=task)
    call(f"processTask/jumpAbleTaskNameList{note}", processInstanceId=instance)
    call(f"processInstance/withdraw{note}", id=instance)


def chain(name: str, *properties: dict[str, Any]) -> str:
    """A flow of the initiator's task, and then a task with each of `properties`."""
    tasks = enumerate([{"assignee": "applicant"}, *properties])
    nodes = [{"id": str(at), "type": "task", "properties": given} for at, given in tasks]
    nodes = [{"id": "start", "type": "start"}, *nodes, {"id": "end", "type": "end"}]
    edges = [{"sourceNodeId": a["id"], "targetNodeId": b["id"]} for a, b in pairwise(nodes)]
    flow = {"name": name, "nodes": nodes, "edges": edges}
    return json.dumps(flow, separators=(",", ":"))


def large_inputs(call: Timings) -> None:
    review = {"assignee": "bob", "candidateUsers": "bob"}
    vote = {"assignee": "f_voters", "performType": 1}
    for note, flow, args in [
        (f", {NODES} nodes", chain("long", *[review] * 2, *[{}] * (NODES - 5)), {}),
        (", 1,000 countersigners", chain("vote", vote, review, review), {"f_voters": PEOPLE}),
    ]:
        define = call(f"processDefine/deploy{note}", content=flow)["processDefineId"]
        views(call, note, call.start(note, define, **args))
        instance = call.start(note, define, **args)
        for _ in range(20):
            task = call.open_task(note, instance)
            call(f"processTask/execute{note}", processTaskId=task, operator="flow.admin")
    note = ", 1,000 CC recipients"
    instance = call.start(note, call.stack.deploy(), f_ccActors=PEOPLE)
    others = [f"other-{person}" for person in PEOPLE]
    call(f"processInstance/createCCInstance{note}", processInstanceId=instance, actorIds=others)
    call(f"processInstance/updateCCStatus{note}", processInstanceId=instance, operator=PEOPLE[0])
