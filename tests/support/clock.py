"""Time for a casino that runs in the test's process on a `now_ms` of the test's choosing."""

from contextlib import contextmanager

from fairtable_server.core import time


class Jumps:
    """Moving the owner's `now_ms` lets time pass, on the monotonic clock too. Inside `by`, the wall clock is wrong."""

    def __init__(self, owner, monkeypatch):
        self._owner = owner
        self._error_ms = 0
        monkeypatch.setattr(time, "monotonic_ms", lambda: owner.now_ms - self._error_ms)

    @contextmanager
    def by(self, error_ms):
        self._owner.now_ms += error_ms
        self._error_ms = error_ms
        yield
        self._owner.now_ms -= error_ms
        self._error_ms = 0
