"""Bounds on calls that are waiting for their caller to send something."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

from fairtable_server.core.errors import Code, Refusal
from fairtable_server.transport.fair_queue import overloaded

T = TypeVar("T")

TICK_SECONDS = 0.25


class Stragglers:
    """Gives up on a wait after `seconds`, or on the longest ones when more than `most` are waiting, so that those who
    send promptly are always served. One timer for all costs a request far less than a timer of its own.

    Time is counted in that timer's ticks. While our own event loop is held up it does not tick, so a caller whose
    bytes are here and unread is not taken for slow.
    """

    def __init__(self, most: int, seconds: float) -> None:
        self._most = most
        self._seconds = seconds
        self._allowed_ticks = seconds / TICK_SECONDS
        self._loop = asyncio.get_running_loop()
        self._ticks = 0
        # With the tick at which each began, oldest first.
        self._waiting: dict[asyncio.Task[Any], int] = {}
        self._tick()

    async def wait(self, read: Awaitable[T]) -> T:
        waiting = self._waiting
        # Up to twice `most`, a burst has a whole tick in which to be read.
        if len(waiting) >= 2 * self._most:
            self._give_up_on(next(iter(waiting)))
        task: Any = asyncio.current_task(self._loop)
        began = waiting[task] = self._ticks
        try:
            return await read
        except asyncio.CancelledError:
            if task in waiting:
                raise
            task.uncancel()
            if self._ticks - began <= self._allowed_ticks:
                raise overloaded() from None
            message = f"The request did not arrive within {self._seconds} seconds."
            raise Refusal(Code.RESOURCE_EXHAUSTED, "REQUEST_TOO_SLOW", message) from None
        finally:
            waiting.pop(task, None)

    def _give_up_on(self, task: asyncio.Task[Any]) -> None:
        del self._waiting[task]
        task.cancel()

    def _tick(self) -> None:
        self._ticks += 1
        for task, began in list(self._waiting.items()):
            if self._ticks - began <= (1 if len(self._waiting) > self._most else self._allowed_ticks):
                break
            self._give_up_on(task)
        self._loop.call_later(TICK_SECONDS, self._tick)
