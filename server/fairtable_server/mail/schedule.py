"""When a mail may go: the limit on each mailbox, and the waits between attempts."""

from msgspec.structs import replace

from fairtable_server.core.time import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS
from fairtable_server.mail.records import Mailbox

MAX_HOLD_MS = DAY_MS
URGENT_GAP_MS = 30 * MINUTE_MS
GIVE_UP_MS = 3 * DAY_MS
FIRST_RETRY_MS = 2 * SECOND_MS
MAX_RETRY_MS = 10 * MINUTE_MS


def book(mailbox: Mailbox, now_ms: int, per_hour: int, urgent: bool) -> tuple[Mailbox, int] | None:
    """Gives a mail a place in the first hour that has room, and the time from which it may be sent.
    None if that is too far off, which is what bounds a mailbox's backlog."""
    if now_ms >= mailbox.expires_ms:
        starts_ms, booked = now_ms, 1
    elif mailbox.booked < per_hour:
        starts_ms, booked = mailbox.expires_ms - HOUR_MS, mailbox.booked + 1
    else:
        starts_ms, booked = mailbox.expires_ms, 1
    if urgent and starts_ms <= now_ms:
        mailbox = replace(mailbox, urgent_ms=now_ms)
    elif urgent and now_ms >= mailbox.urgent_ms + URGENT_GAP_MS:
        # Or else a flood of challenges would keep a player from ever recovering their token.
        return replace(mailbox, urgent_ms=now_ms), now_ms
    if starts_ms > now_ms + MAX_HOLD_MS:
        return None
    return replace(mailbox, expires_ms=starts_ms + HOUR_MS, booked=booked), starts_ms


def retry_delay_ms(failures: int) -> int:
    return min(FIRST_RETRY_MS << (failures - 1), MAX_RETRY_MS)
