"""What became of a JWT, and making sure that nothing ever does."""

from typing import Literal

from fairtable_server.core.errors import Code, Refusal, invalid
from fairtable_server.core.time import SECOND_MS
from fairtable_server.engine.house import House
from fairtable_server.engine.sessions.records import Session, UsedToken, token_key
from fairtable_server.engine.sessions.showing import SessionView, show_session
from fairtable_server.engine.sessions.tokens import MAX_TOKEN_ID_LENGTH, NOT_BEFORE_LEEWAY_SECONDS
from fairtable_server.ports.store import Transaction, require
from fairtable_server.runtime.store_header import HEADER_KEY, StoreHeader


def read_token_id(typed: str) -> str:
    if len(token_id := typed.strip()) > MAX_TOKEN_ID_LENGTH:
        raise invalid("token_id", f"must be at most {MAX_TOKEN_ID_LENGTH} characters")
    return token_id


async def would_remember(house: House, issued_ms: int) -> bool:
    """Whether the store would know if a token of that age had been spent. A restore loses that for older tokens."""
    header = await house.store.get(StoreHeader, HEADER_KEY)
    if header is None or not header.retired_jwt_checks:
        return True
    return header.resumed_ms is not None and issued_ms > header.resumed_ms + NOT_BEFORE_LEEWAY_SECONDS * SECOND_MS


async def token_fate(house: House, token_id: str, issued_ms: int) -> SessionView | Literal["unused", "unknown", "void"]:
    token = await house.store.get(UsedToken, token_key(token_id))
    if token is None:
        return "unused" if await would_remember(house, issued_ms) else "unknown"
    if token.state == "void":
        return "void"
    return show_session(house, require(await house.store.get(Session, token.reference)))


def void_token(tx: Transaction, token_id: str, now_ms: int, *, remembered: bool) -> bool:
    """False if it was void already."""
    token = tx.get(UsedToken, token_key(token_id))
    if token is None and not remembered:
        message = (
            "This store was restored or begun anew, so it cannot tell whether this token was spent before then. "
            "If the token was first issued afterwards, give that time as issued."
        )
        raise Refusal(Code.FAILED_PRECONDITION, "TOKEN_FATE_UNKNOWN", message)
    if token is None:
        tx.put(UsedToken(token_key(token_id), token_id, "void", now_ms))
    elif token.state == "spent":
        message = "This token has opened a session, so it must not be refunded. Fetch its receipt."
        raise Refusal(Code.ALREADY_EXISTS, "TOKEN_ALREADY_USED", message, reference=token.reference)
    return token is None
