"""The platform over HTTP: the contract's four signed routes, free sessions, and the launch page."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import urlencode

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from fairtable_server.core.errors import Code, Refusal, invalid
from fairtable_server.core.money import json_number, parse_cents
from fairtable_server.core.signing import SIGNATURE_HEADER, TIMESTAMP_HEADER, is_signed
from fairtable_server.core.time import SECOND_MS, Clock, system_clock
from fairtable_server.ports.platform import DECLINE_STATUSES, Declined, Transfer
from fairtable_server.ports.store import Store
from fairtable_server.tools.reference_platform import wallet

LAUNCH_PAGE = Path(__file__).with_name("launch.html")
MAX_BODY_BYTES = 64 * 1024
_REFUSAL_STATUSES = {Code.PERMISSION_DENIED: 403, Code.UNAVAILABLE: 503}

F = TypeVar("F", bound=msgspec.Struct)
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=256)]


class SessionForm(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    balance: Decimal = Decimal(100)
    lifetime_seconds: Annotated[int, msgspec.Meta(ge=1, le=365 * 86400)] = 86400


class TokenForm(msgspec.Struct):
    token: str


class RollbackForm(msgspec.Struct, rename="camel"):
    player_id: Name
    transaction_id: Name
    round_id: Name


class TransferForm(RollbackForm):
    token: str
    game: Name
    amount: Decimal

    def transfer(self) -> Transfer:
        cents = _cents(self.amount, "amount")
        return Transfer(self.token, self.player_id, self.transaction_id, self.game, self.round_id, cents)


class ReferencePlatform:
    def __init__(self, store: Store, secret: str, game_url: str, clock: Clock = system_clock) -> None:
        self._store = store
        self._secret = secret
        self._game_url = game_url
        self._clock = clock

    def application(self) -> web.Application:
        application = web.Application(middlewares=[refusals_as_json], client_max_size=MAX_BODY_BYTES)
        application.router.add_get("/", self.launch_page)
        application.router.add_post("/session", self.open_session)
        application.router.add_post("/session/validate", self.validate)
        application.router.add_post("/wallet/debit", self.debit)
        application.router.add_post("/wallet/credit", self.credit)
        application.router.add_post("/wallet/rollback", self.rollback)
        return application

    async def launch_page(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(LAUNCH_PAGE, headers={"Cache-Control": "no-cache"})

    async def open_session(self, request: web.Request) -> web.Response:
        """Not part of the contract. It stands in for a real platform's sign-up, deposit and login."""
        form = _read(await request.read() or b"{}", SessionForm)
        cents, lifetime_ms = _cents(form.balance, "balance"), form.lifetime_seconds * SECOND_MS
        player_id, token = await self._store.run(lambda tx: wallet.open_session(tx, cents, self._clock(), lifetime_ms))
        launch_url = f"{self._game_url}/#{urlencode({'token': token})}"
        return _ok(token=token, playerId=player_id, balance=json_number(cents), launchUrl=launch_url)

    async def validate(self, request: web.Request) -> web.Response:
        form = await self._signed(request, TokenForm)
        player = await self._store.run(lambda tx: wallet.validate(tx, form.token, self._clock()))
        return _ok(playerId=player.player_id, balance=json_number(player.balance_cents))

    async def debit(self, request: web.Request) -> web.Response:
        transfer = (await self._signed(request, TransferForm)).transfer()
        answer = await self._store.run(lambda tx: wallet.debit(tx, transfer, self._clock()))
        if answer.declined:
            raise Declined(answer.declined)
        return _ok(newBalance=json_number(answer.balance_cents))

    async def credit(self, request: web.Request) -> web.Response:
        transfer = (await self._signed(request, TransferForm)).transfer()
        answer = await self._store.run(lambda tx: wallet.credit(tx, transfer, self._clock()))
        # Experience points are the platform's own affair. Here: one for each whole unit paid out.
        return _ok(newBalance=json_number(answer.balance_cents), xp=transfer.amount_cents // 100)

    async def rollback(self, request: web.Request) -> web.Response:
        form = await self._signed(request, RollbackForm)
        await self._store.run(lambda tx: wallet.rollback(tx, form.player_id, form.transaction_id, self._clock()))
        return _ok()

    async def _signed(self, request: web.Request, form: type[F]) -> F:
        body = await request.read()
        timestamp, signature = (request.headers.get(name, "") for name in (TIMESTAMP_HEADER, SIGNATURE_HEADER))
        if not is_signed(self._secret, self._clock() // SECOND_MS, request.path, body, timestamp, signature):
            message = "The signature is missing, does not match PLATFORM_SECRET, or is more than five minutes off."
            raise Refusal(Code.PERMISSION_DENIED, "BAD_SIGNATURE", message)
        return _read(body, form)


@web.middleware
async def refusals_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Declined as declined:
        return web.json_response({"ok": False, "reason": declined.reason}, status=DECLINE_STATUSES[declined.reason])
    except Refusal as refusal:
        reply = {"ok": False, "reason": refusal.reason, "message": str(refusal)}
        return web.json_response(reply, status=_REFUSAL_STATUSES.get(refusal.code, 400))


def _read(body: bytes, form: type[F]) -> F:
    try:
        return msgspec.json.decode(body, type=form)
    except (ValueError, RecursionError) as error:
        raise Refusal(Code.INVALID_ARGUMENT, "INVALID_BODY", str(error)) from None


def _cents(amount: Decimal, field: str) -> int:
    try:
        return parse_cents(amount)
    except ValueError as error:
        raise invalid(field, str(error)) from None


def _ok(**fields: Any) -> web.Response:
    return web.json_response({"ok": True, **fields})
