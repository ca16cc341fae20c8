"""Who is cut off for sending slowly."""

import asyncio
import time

from fairtable_server.transport.stragglers import Stragglers


async def in_several_passes():
    for _ in range(3):
        await asyncio.sleep(0)
    return "read"


async def test_a_busy_event_loop_does_not_make_a_caller_slow():
    stragglers = Stragglers(most=10, seconds=0.5)
    prompt = asyncio.create_task(stragglers.wait(in_several_passes()))
    silent = asyncio.create_task(stragglers.wait(asyncio.Event().wait()))
    await asyncio.sleep(0)
    time.sleep(1.1)
    await asyncio.wait([prompt, silent])
    assert (prompt.result(), silent.exception().reason) == ("read", "REQUEST_TOO_SLOW")


async def test_a_burst_of_prompt_callers_is_not_taken_for_too_many_slow_ones():
    stragglers = Stragglers(most=10, seconds=5)
    assert await asyncio.gather(*(stragglers.wait(in_several_passes()) for _ in range(20))) == ["read"] * 20


async def test_of_too_many_slow_callers_the_oldest_are_cut_off():
    stragglers, arrival = Stragglers(most=10, seconds=60), asyncio.Event()
    waits = [asyncio.create_task(stragglers.wait(arrival.wait())) for _ in range(30)]
    await asyncio.wait(waits[:20])
    arrival.set()
    assert [wait.exception().reason for wait in waits[:20]] == ["OVERLOADED"] * 20
    assert await asyncio.gather(*waits[20:]) == [True] * 10
