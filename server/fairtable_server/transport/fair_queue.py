"""A bounded queue of calls in which one caller's many calls do not stand in front of everybody else's."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

from fairtable_server.core.errors import Code, Refusal

MAX_WAITING_CALLS = 4096
MAX_WAIT_SECONDS = 10
# A request counts as one more call for each this many bytes, which bounds the queue's memory.
BYTES_PER_CALL = 8 * 1024


def overloaded() -> Refusal:
    message = "The server is overloaded. Nothing was changed; try again shortly."
    return Refusal(Code.RESOURCE_EXHAUSTED, "OVERLOADED", message, retry_after_seconds="1")


@dataclass(slots=True, eq=False)
class _Waiter:
    caller: Sequence[str]
    weight: int
    # True lets the call go on, and False refuses it.
    verdict: asyncio.Future[bool]


@dataclass(slots=True)
class _Line:
    """The calls whose callers' names start alike. Its parts are narrower lines, or at the last level single calls."""

    weight: int = 0
    parts: OrderedDict[Hashable, "_Line"] = field(default_factory=OrderedDict)


class FairQueue:
    """A caller has several names, from the widest to the narrowest, such as an address and then a credential.

    The widest names take turns, and so do the narrower ones within each. A full queue refuses the newest call of the
    caller who has the most waiting.
    """

    def __init__(self, capacity: int = MAX_WAITING_CALLS, wait_seconds: float = MAX_WAIT_SECONDS) -> None:
        self._capacity = capacity
        self._wait_seconds = wait_seconds
        self._everyone = _Line()
        self._waiters: set[_Waiter] = set()

    async def wait(self, caller: Sequence[str], request_bytes: int, give_back: Callable[[], None]) -> None:
        """Returns once `admit_next` picks this call. If it is picked and then cancelled, `give_back` is called."""
        loop = asyncio.get_running_loop()
        waiter = _Waiter(caller, 1 + request_bytes // BYTES_PER_CALL, loop.create_future())
        self._add(waiter)
        while self._everyone.weight > self._capacity:
            self._decide(self._newest_of_the_longest_line(), False)
        timer = loop.call_later(self._wait_seconds, self._decide, waiter, False)
        try:
            admitted = await waiter.verdict
        except asyncio.CancelledError:
            self._decide(waiter, False)
            if not waiter.verdict.cancelled() and waiter.verdict.result():
                give_back()
            raise
        finally:
            timer.cancel()
        if not admitted:
            raise overloaded()

    def admit_next(self) -> bool:
        """False if no call is waiting."""
        while self._waiters:
            line = self._everyone
            while not isinstance(name := next(iter(line.parts)), _Waiter):
                line.parts.move_to_end(name)
                line = line.parts[name]
            if self._decide(name, True):
                return True
        return False

    def _newest_of_the_longest_line(self) -> _Waiter:
        parts = self._everyone.parts
        while not isinstance(newest := next(reversed(parts)), _Waiter):
            parts = max(reversed(parts.values()), key=lambda line: line.weight).parts
        return newest

    def _decide(self, waiter: _Waiter, admitted: bool) -> bool:
        """False if the call was no longer waiting."""
        if waiter in self._waiters:
            self._remove(waiter)
        if waiter.verdict.done():
            return False
        waiter.verdict.set_result(admitted)
        return True

    def _add(self, waiter: _Waiter) -> None:
        self._waiters.add(waiter)
        line = self._everyone
        for name in (*waiter.caller, waiter):
            line.weight += waiter.weight
            line = line.parts.setdefault(name, _Line())
        line.weight = waiter.weight

    def _remove(self, waiter: _Waiter) -> None:
        self._waiters.remove(waiter)
        line = self._everyone
        for name in (*waiter.caller, waiter):
            line.weight -= waiter.weight
            if line.parts[name].weight == waiter.weight:
                del line.parts[name]
                return
            line = line.parts[name]
