"""The protocol: one JSON request per line in, one JSON reply per line out."""

import json
import logging
import time
import traceback
from importlib import metadata
from typing import Any, BinaryIO

from .address import Address
from .capabilities import of_engine
from .case import Case
from .journal import LogWatcher
from .outcome import BrokenError, Json, StackError
from .records import web_default
from .store import Source

PROTOCOL = 1


class Server:
    """Answers requests, one at a time."""

    def __init__(self, source: Source, databases: dict[str, set[str]]) -> None:
        self._source = source
        self._databases = databases
        self._case: Case | None = None
        self._log = LogWatcher()
        logging.basicConfig(handlers=[logging.StreamHandler(), self._log])

    async def reply(self, line: bytes) -> bytes:
        request_id = None
        try:
            request = json.loads(line)
            request_id = request["id"]
            return _encode(request_id, await self._answer(request))
        except StackError as error:
            return _encode(request_id, error.answer)
        except BrokenError as error:
            return _encode(request_id, {"broken": str(error)})
        except Exception:
            return _encode(request_id, {"broken": traceback.format_exc()})

    async def end_case(self) -> None:
        case, self._case = self._case, None
        if case:
            await case.end()

    async def _answer(self, request: Json) -> Json:
        op, args = request["op"], request["args"]
        if op == "hello":
            return {"value": self._hello()}
        if op == "host.reset":
            await self.end_case()
            address = Address(**args["database"])
            if address.kind not in self._databases:
                raise BrokenError(f"no repository for {address.kind}")
            self._case = await Case.start(self._source, address, args["host"])
            self._log.journal = self._case.journal
            return {"value": None}
        if self._case is None:
            raise BrokenError(f"{op} before host.reset")
        return await self._case.answer(op, args, outside=request.get("outside", False))

    def _hello(self) -> Json:
        return {
            "protocol": PROTOCOL,
            "name": "jeeflow (Python)",
            "version": _version(),
            "utcOffsetMinutes": time.localtime().tm_gmtoff // 60,
            "databases": {kind: sorted(own | of_engine()) for kind, own in self._databases.items()},
        }


def _version() -> str:
    try:
        return metadata.version("jeeflow")
    except metadata.PackageNotFoundError:
        return "source checkout"


def _encode(request_id: Any, answer: Json) -> bytes:
    reply = json.dumps({"id": request_id, **answer}, default=web_default, allow_nan=False)
    return f"{reply}\n".encode()


async def serve(source: Source, requests: BinaryIO, replies: BinaryIO) -> None:
    """Serves until the input ends. Nothing runs between requests, so reading may block."""
    server = Server(source, await source.capabilities())
    try:
        for line in requests:
            replies.write(await server.reply(line))
            replies.flush()
    finally:
        await server.end_case()
        await source.close()
