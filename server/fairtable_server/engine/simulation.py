"""Plays a game's rounds in batches, on several cores, with the same result however many there are."""

import signal
from collections import Counter
from collections.abc import Callable, Hashable
from functools import partial
from random import Random

BATCH_ROUNDS = 10_000
CLIENT_SEED = "simulation"

Counts = Counter[Hashable]
Play = Callable[[Random, int], Counts]


def server_seed(chance: Random) -> str:
    """Shaped like a real one, but repeatable."""
    return chance.randbytes(32).hex()


def _play_batch(play: Play, seed: str, rounds: int, first: int) -> tuple[int, Counts]:
    size = min(BATCH_ROUNDS, rounds - first)
    return size, play(Random(f"{seed}/{first}"), size)


def run(play: Play, rounds: int, seed: str, jobs: int | None, on_progress: Callable[[int], object]) -> Counts:
    from multiprocessing import Pool  # Every start loads this module, and only `simulate` needs the pool.

    counts: Counts = Counter()
    # Ctrl-C is for the parent alone, which ends the workers.
    with Pool(jobs, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        batches = pool.imap_unordered(partial(_play_batch, play, seed, rounds), range(0, rounds, BATCH_ROUNDS))
        for size, batch in batches:
            counts.update(batch)
            on_progress(size)
    return counts
