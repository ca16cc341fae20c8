"""The platform's promises. Each function runs as one transaction, which is what makes concurrent calls safe."""

import secrets
from typing import Literal

from msgspec.structs import replace

from fairtable_server.core.errors import Code, Refusal
from fairtable_server.core.ids import digest
from fairtable_server.ports.platform import Declined, Identity, Transfer
from fairtable_server.ports.store import Record, Transaction, require
from fairtable_server.wallet import accounts


class PlayerSession(Record, frozen=True):
    """Keyed by its token's digest."""

    kind_name = "PlayerSession"

    player_id: str
    expires_ms: int


class Answer(Record, frozen=True):
    """Keyed by transaction id: the first answer, which every repeat gets too."""

    kind_name = "Answer"

    movement: Literal["debit", "credit"]
    player_id: str
    amount_cents: int = 0
    balance_cents: int = 0
    declined: str = ""
    rolled_back: bool = False


def open_session(tx: Transaction, balance_cents: int, now_ms: int, lifetime_ms: int) -> tuple[str, str]:
    """Makes a new player with free money. Returns their id and token."""
    player_id = f"player-{secrets.token_hex(8)}"
    token = accounts.open_account(tx, player_id)
    accounts.fund(tx, player_id, player_id, balance_cents, now_ms)
    tx.put(PlayerSession(digest(token), player_id, now_ms + lifetime_ms))
    return player_id, token


def validate(tx: Transaction, token: str, now_ms: int) -> Identity:
    session = tx.get(PlayerSession, digest(token))
    if session is None or session.expires_ms <= now_ms:
        raise Declined("INVALID_TOKEN")
    return Identity(session.player_id, require(tx.get(accounts.Account, session.player_id)).balance_cents)


def debit(tx: Transaction, transfer: Transfer, now_ms: int) -> Answer:
    # The repeat is looked up before the token, which may have expired since the first call.
    if answer := _first_answer(tx, "debit", transfer):
        return answer
    try:
        if validate(tx, transfer.token, now_ms).player_id != transfer.player_id:
            raise Declined("INVALID_TOKEN")
        answer = _book(tx, "debit", transfer, now_ms)
    except Declined as no:
        answer = Answer(transfer.transaction_id, "debit", transfer.player_id, declined=no.reason)
    tx.put(answer)
    return answer


def credit(tx: Transaction, transfer: Transfer, now_ms: int) -> Answer:
    """The token is not checked: a payout may come long after it has expired, and the signature vouches for it."""
    answer = _first_answer(tx, "credit", transfer) or _book(tx, "credit", transfer, now_ms)
    tx.put(answer)
    return answer


def rollback(tx: Transaction, player_id: str, transaction_id: str, now_ms: int) -> None:
    answer = tx.get(Answer, transaction_id)
    if answer is None:
        # The debit may still be on its way, so its answer is fixed now.
        answer = Answer(transaction_id, "debit", player_id, declined="ROLLED_BACK")
    elif (answer.movement, answer.player_id) != ("debit", player_id):
        raise _id_reused()
    elif not answer.declined and not answer.rolled_back:
        accounts.book(tx, f"rollback:{transaction_id}", player_id, "credit", answer.amount_cents, now_ms)
    tx.put(replace(answer, rolled_back=True))


def _first_answer(tx: Transaction, movement: Literal["debit", "credit"], transfer: Transfer) -> Answer | None:
    answer = tx.get(Answer, transfer.transaction_id)
    if answer and (answer.movement, answer.player_id) != (movement, transfer.player_id):
        raise _id_reused()
    return answer


def _book(tx: Transaction, movement: Literal["debit", "credit"], transfer: Transfer, now_ms: int) -> Answer:
    name, player_id, cents = transfer.transaction_id, transfer.player_id, transfer.amount_cents
    entry = accounts.book(
        tx, f"{movement}:{name}", player_id, movement, cents, now_ms, transfer.game, transfer.reference
    )
    return Answer(name, movement, player_id, cents, entry.balance_cents)


def _id_reused() -> Refusal:
    return Refusal(Code.INVALID_ARGUMENT, "TRANSACTION_ID_REUSED", "transactionId belongs to a different transaction")
