"""Runs heavy calls a few at a time, so that the event loop keeps coming back to everybody else.

They start in groups that are sized to take about GROUP_SECONDS of the loop's CPU. That time is measured around the
whole group, so it includes the store's work and the writing of the replies. Between groups, other calls go first.
"""

import asyncio
import types
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from time import monotonic, process_time, thread_time

from fairtable_server.transport.fair_queue import FairQueue

GROUP_SECONDS = 0.015
SMALLEST_GROUP = 2
# Large enough to share a commit. It is also the most that can start together when cheap calls turn costly.
LARGEST_GROUP = 32
# A call that takes longer is mostly waiting, for a wallet or a remote store, so the next group need not wait for it.
PATIENCE_SECONDS = 0.025
# Light calls run beside a group. Each is taken to cost this much, which is not held against the group.
LIGHT_CALL_SECONDS = 0.0002
# Once groups have had this much CPU, other work may have a multiple of it. The pause ends when there is no such work.
PAUSE_AFTER_SECONDS = 0.02
PAUSE_FACTOR = 2
# After this long without heavy calls, what the last ones cost says nothing of the next.
MEMORY_SECONDS = 0.02
_GLANCE_SECONDS = 0.001


@types.coroutine
def let_other_replies_be_made() -> Generator[None, None, None]:
    """A commit frees many replies. Making them all before sending any suits the processor's caches."""
    yield


class Group:
    def __init__(self) -> None:
        self.started = 0
        self._unfinished = 0
        self.finished = asyncio.Event()

    def start_one(self) -> None:
        self.started += 1
        self._unfinished += 1
        self.finished.clear()

    def finish_one(self) -> None:
        self._unfinished -= 1
        if not self._unfinished:
            self.finished.set()


class Pacer:
    def __init__(self, count_light_calls: Callable[[], int]) -> None:
        self._count_light_calls = count_light_calls
        self._waiting = FairQueue()
        self._size = SMALLEST_GROUP
        self._group = Group()
        self._room = 0
        self._idle_since = 0.0
        self._unpaused_seconds = 0.0
        self._pacing: asyncio.Task[None] | None = None

    async def join(self, caller: Sequence[str], request_bytes: int) -> Group:
        """Returns when the call may start. It then owes the group a `finish_one`."""
        if self._pacing is None:
            if monotonic() - self._idle_since > MEMORY_SECONDS:
                self._size = SMALLEST_GROUP
            self._open_group()
            self._pacing = asyncio.create_task(self._pace())
        if self._room:
            self._count_in()
        else:
            await self._waiting.wait(caller, request_bytes, lambda: self._group.finish_one())
        return self._group

    def _count_in(self) -> None:
        self._room -= 1
        self._group.start_one()

    def _open_group(self) -> None:
        self._group, self._room = Group(), self._size
        self._clock_at_opening = self._clock()
        while self._room and self._waiting.admit_next():
            self._count_in()

    def _clock(self) -> float:
        """The loop's CPU time, less what light calls have had of it."""
        return thread_time() - self._count_light_calls() * LIGHT_CALL_SECONDS

    async def _pace(self) -> None:
        while self._group.started:
            with suppress(TimeoutError):
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await self._group.finished.wait()
            self._room = 0
            cost_seconds = max(0, self._clock() - self._clock_at_opening)
            self._size = _next_size(self._group, cost_seconds)
            self._unpaused_seconds += cost_seconds
            if self._unpaused_seconds >= PAUSE_AFTER_SECONDS:
                await _pause_while_busy(PAUSE_FACTOR * self._unpaused_seconds)
                self._unpaused_seconds = 0
            self._open_group()
        self._pacing, self._idle_since = None, monotonic()


def _next_size(last: Group, cost_seconds: float) -> int:
    size = last.started
    # It stays the same over a range of costs, because the embedded store waits for as many writes as it last saw.
    if cost_seconds > GROUP_SECONDS:
        size = int(size * GROUP_SECONDS / cost_seconds)
    elif cost_seconds < GROUP_SECONDS / 2:
        # Calls that are still waiting have yet to show their cost.
        size += size if last.finished.is_set() else 1
    return max(SMALLEST_GROUP, min(size, LARGEST_GROUP))


async def _pause_while_busy(most_cpu_seconds: float) -> None:
    """grpcio hands over one new call for each pass of the loop, so a backlog of them needs many short passes."""
    until = (now := process_time()) + most_cpu_seconds
    while now < until:
        await asyncio.sleep(_GLANCE_SECONDS)
        before, now = now, process_time()
        if now - before < _GLANCE_SECONDS / 4:
            return
