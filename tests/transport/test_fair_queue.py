"""Who goes next, and who is refused, when calls have to wait."""

import asyncio

import pytest

from fairtable_server.core.errors import Refusal
from fairtable_server.transport.fair_queue import BYTES_PER_CALL, FairQueue


async def line_up(queue, callers, request_bytes=0, give_back=pytest.fail):
    """A caller is written as two letters: an address and a credential."""
    calls = [asyncio.create_task(queue.wait(caller, request_bytes, give_back), name=caller) for caller in callers]
    await asyncio.sleep(0)
    return calls


async def drain(queue, calls):
    """The callers that were admitted, in order, and those that were refused."""
    admitted, refused = [], []
    for call in calls:
        call.add_done_callback(lambda done: (refused if done.exception() else admitted).append(done.get_name()))
    while queue.admit_next():
        pass
    await asyncio.wait(calls)
    return admitted, refused


async def test_addresses_take_turns_and_so_do_credentials_within_each():
    queue = FairQueue()
    calls = await line_up(queue, ["Ax", "Ax", "Ax", "Ay", "Az", "Bx", "Bx"])
    assert await drain(queue, calls) == (["Ax", "Bx", "Ay", "Bx", "Az", "Ax", "Ax"], [])


async def test_a_full_queue_refuses_the_caller_who_has_the_most_in_it():
    queue = FairQueue(capacity=4)
    calls = await line_up(queue, ["Ax", "Ax", "Ax", "Ax", "Ay", "Bx"])
    assert await drain(queue, calls) == (["Ax", "Bx", "Ay", "Ax"], ["Ax", "Ax"])
    assert [call.exception().reason for call in calls[2:4]] == ["OVERLOADED"] * 2


async def test_large_requests_fill_it_sooner():
    queue = FairQueue(capacity=10)
    calls = await line_up(queue, ["Ax"] * 5, 3 * BYTES_PER_CALL) + await line_up(queue, ["Bx"] * 2)
    assert await drain(queue, calls) == (["Ax", "Bx", "Ax", "Bx"], ["Ax"] * 3)


async def test_a_call_does_not_wait_for_ever():
    queue = FairQueue(wait_seconds=0.01)
    with pytest.raises(Refusal, match="overloaded"):
        await queue.wait("Ax", 0, pytest.fail)
    assert not queue.admit_next()


async def test_a_cancelled_call_takes_no_place_with_it():
    queue, given_back = FairQueue(), []
    before, after, last = await line_up(queue, ["Ax", "Bx", "Cx"], give_back=lambda: given_back.append(True))
    before.cancel()
    assert queue.admit_next()
    after.cancel()
    await asyncio.wait([before, after])
    assert given_back == [True]
    assert await drain(queue, [last]) == (["Cx"], [])
