"""Time and chance, both under the seed's control, so that a run that fails can be run again."""

import asyncio
import random
import selectors
from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

# Two minutes before a midnight, so that even a short run fills two days' totals.
START_SECONDS = 1_800_057_480


class _SkipToNextTimer(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "everything is waiting, and no timer is set"
        self.now += timeout
        return []


class _VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._skipper = _SkipToNextTimer()
        super().__init__(self._skipper)

    def time(self):
        return self._skipper.now


def now_ms():
    return START_SECONDS * 1000 + int(asyncio.get_running_loop().time() * 1000)


def run_seeded(seed, main):
    """Sleeping takes no real time, and the server's secure randomness follows the seed."""
    secure = random.Random(f"secure {seed}")
    with asyncio.Runner(loop_factory=_VirtualLoop) as runner, ExitStack() as patches:
        loop = runner.get_loop()
        for name, stand_in in (
            ("time.monotonic", loop.time),
            ("fairtable_server.core.time.monotonic_ms", lambda: int(loop.time() * 1000)),
            ("time.time", lambda: START_SECONDS + loop.time()),
            ("secrets.token_bytes", secure.randbytes),
            ("os.urandom", secure.randbytes),
        ):
            patches.enter_context(patch(name, stand_in))
        return runner.run(main)


class Luck(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.faulty = True
        self.faults = Counter()

    def fault(self, name, chance):
        happens = self.faulty and self.random() < chance
        if happens:
            self.faults[name] += 1
        return happens
