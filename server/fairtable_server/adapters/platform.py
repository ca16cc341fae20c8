"""The platform's wallet, over signed JSON."""

import math
import ssl
import time
from decimal import Decimal
from typing import Any

import msgspec

from fairtable_server.adapters.http_client import HttpClient
from fairtable_server.core.money import MAX_CENTS, json_number
from fairtable_server.core.signing import signed_headers
from fairtable_server.ports.platform import DECLINE_STATUSES, Booked, Declined, Identity, Transfer, Unanswered

MAX_PLAYER_ID_LENGTH = 256
# How far sums of floats stray from a whole cent: a little at any size, and in the last digits of a large balance.
_BLUR_CENTS = Decimal("5e-8")
_BLUR_SHARE = Decimal("1e-15")

_decode = msgspec.json.Decoder(dict[str, Any], float_hook=Decimal).decode


class HttpPlatform:
    def __init__(self, url: str, secret: str, timeout_seconds: float) -> None:
        self._secret = secret
        self._timeout_seconds = timeout_seconds
        self._client = HttpClient(url, timeout_seconds)

    async def validate(self, token: str) -> Identity:
        reply = await self._post("/session/validate", {"token": token})
        player_id = reply.get("playerId")
        if type(player_id) not in (str, int) or not 0 < len(str(player_id)) <= MAX_PLAYER_ID_LENGTH:
            raise Unanswered("its reply has no usable playerId")
        return Identity(str(player_id), _balance_cents(reply, "balance"))

    async def debit(self, transfer: Transfer) -> Booked:
        return await self._move("/wallet/debit", transfer)

    async def credit(self, transfer: Transfer) -> Booked:
        return await self._move("/wallet/credit", transfer)

    async def rollback(self, debit: Transfer) -> None:
        await self._post("/wallet/rollback", rollback_fields(debit))

    async def close(self) -> None:
        self._client.close()

    async def _move(self, route: str, transfer: Transfer) -> Booked:
        reply = await self._post(route, transfer_fields(transfer))
        xp = reply.get("xp")
        return Booked(_balance_cents(reply, "newBalance"), xp if type(xp) is int and abs(xp) < 2**53 else None)

    async def _post(self, route: str, fields: object) -> dict[str, Any]:
        body = msgspec.json.encode(fields)
        return read_reply(*await self.send(route, body, self.sign(route, body)))

    def sign(self, route: str, body: bytes) -> dict[str, str]:
        return signed_headers(self._secret, int(time.time()), route, body)

    async def send(self, route: str, body: bytes, headers: dict[str, str]) -> tuple[int, bytes]:
        """The reply's status and body, whatever they are."""
        try:
            return await self._client.post(route, headers, body)
        except TimeoutError:
            raise Unanswered(f"it did not answer within {self._timeout_seconds:g} seconds") from None
        except ssl.SSLCertVerificationError:
            raise Unanswered("its TLS certificate is not trusted") from None
        except OSError:
            raise Unanswered("the connection failed") from None


def rollback_fields(debit: Transfer) -> dict[str, object]:
    return {"playerId": debit.player_id, "roundId": debit.reference, "transactionId": debit.transaction_id}


def transfer_fields(transfer: Transfer) -> dict[str, object]:
    amount = json_number(transfer.amount_cents)
    return {"token": transfer.token, **rollback_fields(transfer), "game": transfer.game, "amount": amount}


def read_reply(status: int, body: bytes) -> dict[str, Any]:
    try:
        reply = _decode(body)
    except (ValueError, ArithmeticError, RecursionError):
        raise Unanswered(f"it answered {status} with an unreadable body") from None
    if 200 <= status < 300 and reply.get("ok") is True:
        return reply
    reason = str(reply.get("reason"))
    if reply.get("ok") is False and DECLINE_STATUSES.get(reason) == status:
        raise Declined(reason)
    raise Unanswered(f"it answered {status} without confirming")


def _balance_cents(reply: dict[str, Any], name: str) -> int:
    """Rounded down, since a player cannot stake a part of a cent. But 94.99999999999999 is a float's way to say 95."""
    try:
        cents = Decimal(str(reply[name])) * 100
        if abs(cents) <= MAX_CENTS:
            return math.floor(cents + max(_BLUR_CENTS, abs(cents) * _BLUR_SHARE))
    except (KeyError, ArithmeticError):
        pass
    raise Unanswered(f"its reply has no usable {name}")
