"""The published Python stack on Postgres as a worker. It speaks the lines of worker.rs."""

import asyncio
import json
import sys
import time
from typing import Any

import asyncpg
from jeeflow import EngineImpl, JdbcRepository, JeeflowFacade, PostgresAdapter, TsIDGenerator
from jeeflow.repository.ext import JdbcProcessExtRepository


async def data(facade: Any, action: str, args: dict[str, Any]) -> Any:
    reply = await facade.flow(action, args)
    if reply["code"] != 0:
        sys.exit(f"{action}: {reply}")
    return reply["data"]


async def instances(facade: Any, define: str, count: int, approvers: list[str]) -> None:
    for _ in range(count):
        start = {"processDefineId": define, "operator": "ann", "f_days": 3}
        instance = await data(facade, "processInstance/startAndExecute", start)
        for approver in approvers:
            task = await data(facade, "processTask/latest", dict(instance))
            vote = {"processTaskId": task["id"], "operator": approver, "submitType": 1}
            await data(facade, "processTask/execute", vote)


async def serve(url: str) -> None:
    adapter = PostgresAdapter(await asyncpg.create_pool(url, min_size=1, max_size=8))
    ids = TsIDGenerator()
    repository = JdbcRepository(adapter, ids)
    engine = EngineImpl(repository, None, ids, None)
    facade = JeeflowFacade(engine, repository, JdbcProcessExtRepository(adapter, ids))
    for request in map(json.loads, sys.stdin):
        started, answer = time.perf_counter(), None
        if "action" in request:
            answer = await data(facade, request["action"], request["args"])
        else:
            await instances(facade, request["define"], request["count"], request["approvers"])
        print(json.dumps({"seconds": time.perf_counter() - started, "data": answer}), flush=True)


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1]))
