"""The histogram of calls. Every call adds to it, and the library's own takes two locks each time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import REGISTRY
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

_BOUNDS_SECONDS = (0.001, 0.005, 0.01, 0.025, 0.1, 0.5, 2.0, 10.0)


class Times:
    """Of one RPC on one face. Only the event loop adds to it, so it needs no lock."""

    def __init__(self) -> None:
        self.counts = [0] * (len(_BOUNDS_SECONDS) + 1)
        self.seconds = 0.0

    def observe(self, seconds: float) -> None:
        self.counts[bisect_left(_BOUNDS_SECONDS, seconds)] += 1
        self.seconds += seconds


class _CallTimes(Collector):
    def collect(self) -> Iterator[HistogramMetricFamily]:
        family = HistogramMetricFamily(
            "fairtable_call_seconds", "Calls, and how long they took", labels=["rpc", "face"]
        )
        bounds = [*map(str, _BOUNDS_SECONDS), "+Inf"]
        for labels, times in list(CALL_TIMES.items()):
            family.add_metric(labels, list(zip(bounds, accumulate(times.counts), strict=True)), times.seconds)
        yield family


# By RPC and face.
CALL_TIMES: defaultdict[tuple[str, str], Times] = defaultdict(Times)
REGISTRY.register(_CallTimes())
