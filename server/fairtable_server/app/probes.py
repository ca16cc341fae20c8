"""Readiness and metrics."""

import asyncio
import time
from collections.abc import Sequence

import prometheus_client

from fairtable_server.core.errors import Code, Refusal
from fairtable_server.engine.house import House
from fairtable_server.mail.outbox import oldest_waiting_ms
from fairtable_server.ports.store import Record
from fairtable_server.ports.web import WebReply, WebRequest, WebRoute
from fairtable_server.runtime.damage import DAMAGED_RECORDS
from fairtable_server.runtime.metrics import OUTBOX_AGE, UNSETTLED_AGE
from fairtable_server.transport.gate import Gate
from fairtable_server.wallet.stakes import Staked

# Anyone may ask, so the store is asked at most this often.
READINESS_SECONDS = 1


class Probes:
    def __init__(self, house: House, kinds: Sequence[type[Record]], gate: Gate) -> None:
        self._house = house
        self._staked = [kind for kind in kinds if issubclass(kind, Staked)]
        self._gate = gate
        self._check: asyncio.Task[bool] | None = None
        self._checked_at = 0.0

    def routes(self) -> list[WebRoute]:
        return [WebRoute("GET", "/health", self._health), WebRoute("GET", "/metrics", self._metrics)]

    async def ready(self) -> bool:
        if self._check is None or (self._check.done() and time.monotonic() > self._checked_at + READINESS_SECONDS):
            self._check = asyncio.create_task(self._house.store.ready())
            self._checked_at = time.monotonic()
        return await asyncio.shield(self._check)

    async def _health(self, _: WebRequest) -> WebReply:
        if not await self.ready():
            raise Refusal(Code.UNAVAILABLE, "STORE_UNAVAILABLE", "The store cannot be reached or written to.")
        return WebReply(b'{"ok":true}', "application/json")

    async def _metrics(self, request: WebRequest) -> WebReply:
        self._gate.require_operator(request.call)
        try:
            await self._measure_backlogs()
            DAMAGED_RECORDS.set(len(await self._house.store.damaged()))
        except Refusal:
            # The other metrics matter most when the store is down.
            UNSETTLED_AGE.set(float("nan"))
            OUTBOX_AGE.set(float("nan"))
        return WebReply(prometheus_client.generate_latest(), prometheus_client.CONTENT_TYPE_LATEST)

    async def _measure_backlogs(self) -> None:
        now_ms = self._house.clock()
        oldest = [
            record for kind in self._staked for record in await self._house.store.scan(kind, "by_unsettled", limit=1)
        ]
        since_ms = [record.stake.unsettled_since_ms or now_ms for record in oldest if record.stake]
        # A time that was saved while the clock ran ahead may still lie in the future.
        UNSETTLED_AGE.set(max(0, now_ms - min(since_ms, default=now_ms)) / 1000)
        OUTBOX_AGE.set(await oldest_waiting_ms(self._house.store, now_ms) / 1000)
