"""The wall clock jumps ahead and comes back. No mail is lost, or waits for the time that the jump showed."""

import asyncio

import pytest

from fairtable_server.core.time import DAY_MS, HOUR_MS, MINUTE_MS
from fairtable_server.mail import courier

ALICE = "alice@example.com"

pytestmark = pytest.mark.parametrize("error_ms", [5 * HOUR_MS, 30 * DAY_MS])


async def test_mail_that_fails_during_the_jump_is_neither_given_up_nor_left_waiting(office, smtp, error_ms):
    office.now_ms += HOUR_MS
    smtp.recipient_replies[ALICE] = "452 4.2.2 Mailbox full"
    key = await office.stage(ALICE)
    await office.deliver()
    with office.jump(error_ms):
        await office.deliver(key)
    assert [mail.failures for mail in await office.waiting()] == [2]
    smtp.recipient_replies.clear()
    await office.deliver()
    assert await office.outcome(key) == "sent"


async def test_mail_that_is_staged_during_the_jump_is_found_and_dated_rightly(office, smtp, error_ms):
    await office.deliver()
    with office.jump(error_ms):
        await office.stage(ALICE)
    office.now_ms += 10 * MINUTE_MS
    await office.deliver()
    assert [each.message["Date"].datetime.timestamp() for each in smtp.received] == [office.now_ms // 1000]


async def test_the_lease_of_a_sender_that_died_during_the_jump_is_taken_over(office, smtp, monkeypatch, error_ms):
    monkeypatch.setattr(courier, "STOP_SECONDS", 0)
    smtp.stalled.add(ALICE)
    key = await office.stage(ALICE)
    with office.jump(error_ms):
        sending = asyncio.create_task(office.deliver(key))
        await asyncio.to_thread(smtp.wait_for, ALICE)
        sending.cancel()
        await asyncio.wait([sending])
    smtp.stalled.clear()
    await office.replica().jobs.run("mail")
    assert await office.outcome(key) == "sent"


async def test_an_hour_that_is_booked_during_the_jump_shuts_no_mail_out(office, error_ms):
    with office.jump(error_ms):
        assert await office.send(ALICE) == "sent"
    assert [await office.send(ALICE) for _ in range(4)] == ["sent", "sent", "sent", None]


async def test_mail_that_is_held_during_the_jump_goes_under_the_limit_afterwards(office, smtp, error_ms):
    with office.jump(error_ms):
        for _ in range(8):
            await office.send(ALICE)
    sent = [len(smtp.received)]
    for _ in range(2):
        await office.deliver()
        sent.append(len(smtp.received))
        office.now_ms += HOUR_MS
    assert sent == [3, 6, 8]
