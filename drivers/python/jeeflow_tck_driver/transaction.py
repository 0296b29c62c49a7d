"""Holds the stack's transaction callback open across requests."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from .outcome import Json, ScriptedError, blaming_the_stack

Job = Callable[[], Awaitable[Json]]


class Transaction:
    """A call of `with_tx`, whose callback runs the jobs that it is handed."""

    def __init__(self, with_tx: Any) -> None:
        # A job and where to put its answer; or the end, as None or the error to raise.
        self._inbox: asyncio.Queue[tuple[Job, asyncio.Future[Json]] | ScriptedError | None]
        self._inbox = asyncio.Queue()
        self._wrapper = asyncio.ensure_future(with_tx(self._callback))

    async def entered(self) -> None:
        """Waits until the wrapper has called back, or has failed to."""

        async def nothing() -> Json:
            return {}

        await self.run(nothing)

    async def run(self, job: Job) -> Json:
        answer: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self._inbox.put_nowait((job, answer))
        await asyncio.wait([answer, self._wrapper], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            with blaming_the_stack():
                self._wrapper.result()
                raise AssertionError("with_tx returned before its callback did")
        return answer.result()

    async def commit(self) -> None:
        self._inbox.put_nowait(None)
        with blaming_the_stack():
            await self._wrapper

    async def roll_back(self) -> None:
        failure = ScriptedError("the transaction's callback failed on request")
        self._inbox.put_nowait(failure)
        with blaming_the_stack():
            try:
                await self._wrapper
            except Exception as error:
                if failure not in (error, error.__cause__):
                    raise
            else:
                raise AssertionError("with_tx swallowed its callback's error")

    async def _callback(self) -> None:
        while (message := await self._inbox.get()) is not None:
            if isinstance(message, ScriptedError):
                raise message
            job, answer = message
            try:
                answer.set_result(await job())
            except Exception as error:
                # A refused step is the case's to judge, and does not end the transaction.
                answer.set_exception(error)
