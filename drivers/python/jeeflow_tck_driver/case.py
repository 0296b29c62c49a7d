"""The state of one case, from one `host.reset` to the next."""

import asyncio
from contextlib import suppress
from typing import Any

from jeeflow import TsIDGenerator

from .address import Address
from .application import Application
from .handlers import CountingIds
from .journal import Journal
from .operations import CORE, EXTENSION
from .outcome import BrokenError, Json, StackError
from .store import Source, Store, Wiring
from .transaction import Transaction
from .watched import Fault


class Case:
    """Serves every operation that follows a reset."""

    def __init__(self, source: Source, host: Json, wiring: Wiring, store: Store) -> None:
        self.journal = wiring.journal
        self._source = source
        self._host = host
        self._wiring = wiring
        self._store = store
        self._faults: list[Fault] = []
        self._transactions: list[Transaction] = []
        self._application = Application(host, wiring, store, self._faults)

    @classmethod
    async def start(cls, source: Source, address: Address, host: Json) -> "Case":
        ids = TsIDGenerator() if host["ids"] is None else CountingIds(int(host["ids"]))
        wiring = Wiring(address, Journal(host["record"]), ids, host["defaultCcMethods"])
        return cls(source, host, wiring, await source.open(wiring))

    async def end(self) -> None:
        """Rolls back what a case that stopped early left open."""
        while self._transactions:
            with suppress(StackError, BrokenError):
                await self._transactions.pop().roll_back()

    async def answer(self, op: str, args: Json, *, outside: bool) -> Json:
        if op in ("tx.commit", "tx.rollback"):
            if not self._transactions:
                raise BrokenError(f"{op} without tx.begin")
            transaction = self._transactions.pop()
            await (transaction.commit() if op == "tx.commit" else transaction.roll_back())
            return {"value": None}
        if self._transactions and not outside:
            return await self._transactions[-1].run(lambda: self._answer_here(op, args))
        return await self._answer_here(op, args)

    async def _answer_here(self, op: str, args: Json) -> Json:
        value: Any = None
        if op in CORE:
            value = await CORE[op].call(self._store.repository, args)
        elif op in EXTENSION:
            value = await EXTENSION[op].call(self._store.extension, args)
        elif op in self._store.operations:
            value = await self._store.operations[op](args)
        elif op == "host.journal":
            value = self.journal.take()
        elif op == "host.failRepository":
            self._faults.append(Fault(**args))
        elif op == "host.race":
            value = await self._race(args["calls"])
        elif op == "tx.begin":
            transaction = Transaction(self._store.repository.with_tx)
            await transaction.entered()
            self._transactions.append(transaction)
        else:
            return await self._application.answer(op, args)
        return {"value": value}

    async def _race(self, calls: list[Json]) -> list[Json]:
        async def run(rival: Application, call: Json) -> Json:
            try:
                return await rival.answer(call["op"], call["args"])
            except StackError as error:
                return error.answer

        rivals = []
        for index in range(len(calls)):
            store = await self._source.open_rival(self._wiring, self._store, index)
            rivals.append(Application(self._host, self._wiring, store, self._faults))
        return list(await asyncio.gather(*map(run, rivals, calls)))
