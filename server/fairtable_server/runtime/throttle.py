"""Rate limits by caller's address. They count per replica, in bounded memory."""

import ipaddress
import math
import time
from dataclasses import dataclass

from cachetools import TTLCache

from fairtable_server.core.errors import Code, Refusal

_MAX_WINDOWS = 100_000


@dataclass(slots=True)
class _Window:
    ends_at: float
    count: int = 0


class Throttle:
    """Allows `limit` calls for each activity and address in a window that starts at the first of them."""

    def __init__(self, limit: int, window_seconds: int, setting: str) -> None:
        self._limit = limit
        self._window_seconds = window_seconds
        self._setting = setting
        self._windows: TTLCache[tuple[str, str], _Window] = TTLCache(_MAX_WINDOWS, window_seconds)

    def check(self, activity: str, address: str) -> None:
        """Refuses if the limit is used up, and counts nothing."""
        self._refuse_if_full(self._windows.get((activity, network_of(address))))

    def admit(self, activity: str, address: str) -> None:
        key = (activity, network_of(address))
        if (window := self._windows.get(key)) is None:
            window = self._windows[key] = _Window(time.monotonic() + self._window_seconds)
        self._refuse_if_full(window)
        window.count += 1

    def _refuse_if_full(self, window: _Window | None) -> None:
        if window and window.count >= self._limit:
            seconds = max(1, math.ceil(window.ends_at - time.monotonic()))
            message = f"Too many such calls from this address ({self._setting}). Try again in {seconds} seconds."
            raise Refusal(Code.RESOURCE_EXHAUSTED, "RATE_LIMITED", message, retry_after_seconds=str(seconds))


def network_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    if ":" not in address:
        return address
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address[:64]
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex())
