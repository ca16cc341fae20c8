"""How many heavy calls start together."""

import asyncio
import time
from collections import Counter

from fairtable_server.transport.pacing import GROUP_SECONDS, LARGEST_GROUP, MEMORY_SECONDS, SMALLEST_GROUP, Pacer


def burn(cpu_seconds):
    until = time.thread_time() + cpu_seconds
    while time.thread_time() < until:
        pass


async def group_sizes(pacer, count, reply_cpu_seconds):
    async def call():
        group = await pacer.join("Ax", 0)
        await asyncio.sleep(0)
        group.finish_one()
        burn(reply_cpu_seconds)
        return group

    return list(Counter(await asyncio.gather(*(call() for _ in range(count)))).values())


async def test_cheap_calls_start_in_large_groups():
    assert max(await group_sizes(Pacer(lambda: 0), 200, 0)) == LARGEST_GROUP


async def test_calls_whose_replies_are_costly_to_write_start_in_small_groups():
    assert set(await group_sizes(Pacer(lambda: 0), 5 * SMALLEST_GROUP, GROUP_SECONDS)) == {SMALLEST_GROUP}


async def test_a_new_crowd_does_not_inherit_the_groups_of_a_cheap_one():
    pacer = Pacer(lambda: 0)
    await group_sizes(pacer, 200, 0)
    # Long enough for the pacer to wind down first, however late its timers fire.
    for _ in range(5):
        await asyncio.sleep(MEMORY_SECONDS)
    assert (await group_sizes(pacer, 200, 0))[0] == SMALLEST_GROUP


async def test_calls_that_wait_for_a_wallet_do_not_keep_the_rest_from_starting():
    pacer = Pacer(lambda: 0)
    # Such groups grow by one at a time.
    count = sum(range(LARGEST_GROUP + 3))
    never_finished = await asyncio.wait_for(asyncio.gather(*(pacer.join("Ax", 0) for _ in range(count))), 30)
    assert max(Counter(never_finished).values()) == LARGEST_GROUP
