"""The Python facade on memory, behind `POST /wf/{action}` and `POST /api/reset` on loopback.

It prints its port on the first line of stdout, and then serves until it is stopped.
"""

import argparse
import asyncio
import json
import threading
from datetime import date
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote, urlsplit

import jeeflow
from jeeflow.memory import MemoryExtRepository

SAMPLE_FLOW = {
    "name": "sample-leave",
    "displayName": "Sample leave",
    "type": "approval",
    "nodes": [
        {"id": "start", "type": "snaker:start"},
        {"id": "apply", "type": "snaker:task", "properties": {"assignee": "applicant"}},
        {"id": "review", "type": "snaker:task", "properties": {"assignee": "leader"}},
        {"id": "end", "type": "snaker:end"},
    ],
    "edges": [
        {"id": "1", "sourceNodeId": "start", "targetNodeId": "apply"},
        {"id": "2", "sourceNodeId": "apply", "targetNodeId": "review"},
        {"id": "3", "sourceNodeId": "review", "targetNodeId": "end"},
    ],
}


class Stack:
    """The facade, which serves one call at a time."""

    def __init__(self, *, with_samples: bool) -> None:
        self._with_samples = with_samples
        self._lock = threading.RLock()
        self._loop = asyncio.new_event_loop()
        self._ids = jeeflow.TsIDGenerator()
        self.reset()

    def reset(self) -> None:
        repository = jeeflow.MemoryRepository()
        registry = jeeflow.HandlerRegistry()
        jeeflow.register_builtin_assignments(registry)
        engine = jeeflow.EngineImpl(repository, id_gen=self._ids)
        engine.set_extensions(jeeflow.EngineExtensions(registry=registry))
        with self._lock:
            self._facade = jeeflow.JeeflowFacade(engine, repository, MemoryExtRepository())
            if self._with_samples:
                content = {"content": json.dumps(SAMPLE_FLOW), "operator": "user1"}
                define = self.flow("processDefine/deploy", content)["data"]
                self.flow("processInstance/startAndExecute", define | {"operator": "user1"})

    def flow(self, action: str, args: Any) -> Any:
        with self._lock:
            return self._loop.run_until_complete(self._facade.flow(action, args))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    stack: Stack
    required_header: str | None

    def do_POST(self) -> None:
        path = unquote(urlsplit(self.path).path)
        try:
            args = json.loads(self._body() or "{}")
        except ValueError as error:
            self.close_connection = True
            self._send(HTTPStatus.BAD_REQUEST, {"msg": str(error)})
            return
        if not self._is_authorised():
            self._send(HTTPStatus.UNAUTHORIZED, {"msg": "the required header is missing or wrong"})
        elif path == "/api/reset":
            self.stack.reset()
            self._send(HTTPStatus.OK, {"code": 0, "msg": "成功"})
        elif path.startswith("/wf/"):
            self._send(HTTPStatus.OK, self.stack.flow(path.removeprefix("/wf/"), args))
        else:
            self._send(HTTPStatus.NOT_FOUND, {"msg": "no such path"})

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """A run makes thousands of requests, so only errors are logged."""

    def _body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return body

    def _is_authorised(self) -> bool:
        if self.required_header is None:
            return True
        name, _, value = self.required_header.partition(":")
        return self.headers.get(name) == value.strip()

    def _send(self, status: HTTPStatus, body: Any) -> None:
        text = json.dumps(body, default=_text).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)


def _text(value: Any) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="by default any free one")
    parser.add_argument("--require-header", metavar="'NAME: VALUE'", help="answer 401 without it")
    parser.add_argument("--sample-data", action="store_true", help="load a running flow on reset")
    arguments = parser.parse_args()
    Handler.stack = Stack(with_samples=arguments.sample_data)
    Handler.required_header = arguments.require_header
    with ThreadingHTTPServer(("127.0.0.1", arguments.port), Handler) as server:
        print(server.server_port, flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
