"""What became of a JWT, and making sure that nothing ever does."""

from typing import Literal

from fairtable_server.core.errors import Code, Refusal, invalid
from fairtable_server.engine.house import House
from fairtable_server.engine.sessions.records import Session, UsedToken, token_key
from fairtable_server.engine.sessions.showing import SessionView, show_session
from fairtable_server.engine.sessions.tokens import MAX_TOKEN_ID_LENGTH
from fairtable_server.ports.store import Transaction, require


def read_token_id(typed: str) -> str:
    if len(token_id := typed.strip()) > MAX_TOKEN_ID_LENGTH:
        raise invalid("token_id", f"must be at most {MAX_TOKEN_ID_LENGTH} characters")
    return token_id


async def token_fate(house: House, token_id: str) -> SessionView | Literal["unused", "void"]:
    token = await house.store.get(UsedToken, token_key(token_id))
    if token is None or token.state == "void":
        return "void" if token else "unused"
    return show_session(house, require(await house.store.get(Session, token.reference)))


def void_token(tx: Transaction, token_id: str, now_ms: int) -> bool:
    """False if it was void already."""
    token = tx.get(UsedToken, token_key(token_id))
    if token is None:
        tx.put(UsedToken(token_key(token_id), token_id, "void", now_ms))
    elif token.state == "spent":
        message = "This token has opened a session, so it must not be refunded. Fetch its receipt."
        raise Refusal(Code.ALREADY_EXISTS, "TOKEN_ALREADY_USED", message, reference=token.reference)
    return token is None
