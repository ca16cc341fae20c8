"""A session's life: opened, found by its id, ended by its player or by idleness."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from fairtable.roulette.v1 import roulette_pb2 as pb
from fairtable_server.core.errors import Code, Refusal, invalid, missing
from fairtable_server.core.ids import new_reference
from fairtable_server.core.money import check_amount
from fairtable_server.engine.house import House
from fairtable_server.engine.seeds import DEFAULT_CLIENT_SEED, new_seed
from fairtable_server.games.roulette import tokens
from fairtable_server.games.roulette.records import (
    GAME,
    RoulettePlay,
    RouletteSession,
    RouletteToken,
    token_key,
)
from fairtable_server.games.roulette.views import SESSION_TOKEN
from fairtable_server.ports.rpc import Call
from fairtable_server.ports.store import Address, Transaction
from fairtable_server.runtime.request_ids import Request, fingerprint, read_request_id, request_id_reused
from fairtable_server.wallet.guests import require_demo
from fairtable_server.wallet.totals import Tally


def session_reference(house: House, call: Call) -> str:
    if reference := house.vault.subject(SESSION_TOKEN, call.bearer or call.cookie):
        return reference
    raise no_session()


def no_session() -> Refusal:
    message = "No session: create one, then send its cookie, or its id as Authorization: Bearer."
    return Refusal(Code.UNAUTHENTICATED, "NO_SESSION", message)


def session_ended() -> Refusal:
    return Refusal(Code.UNAUTHENTICATED, "SESSION_ENDED", "This session has ended. Create a new one.")


class Sessions:
    def __init__(self, house: House) -> None:
        self._house = house

    async def create(self, form: pb.CreateSessionForm, call: Call) -> RouletteSession:
        await self._house.pauses.refresh()
        if form.game_mode == pb.GAME_MODE_TESTING:
            return await self._create_for_testing(form, call)
        if form.game_mode != pb.GAME_MODE_NORMAL:
            raise invalid("game_mode", "must be normal or testing")
        if form.HasField("balance_cents"):
            raise invalid("balance_cents", "is only allowed in testing mode", "TESTING_ONLY")
        if form.wallet_token or form.HasField("buy_in_cents"):
            return await self._buy_in(form, call)
        return await self._redeem(form, call)

    async def _create_for_testing(self, form: pb.CreateSessionForm, call: Call) -> RouletteSession:
        require_demo(self._house, "Testing mode")
        if not form.HasField("balance_cents"):
            raise invalid("balance_cents", "is required in testing mode", "MISSING_FIELD")
        if form.wallet_token or form.HasField("buy_in_cents"):
            raise invalid("wallet_token" if form.wallet_token else "buy_in_cents", "is only allowed in normal mode")
        check_amount(form.balance_cents, "balance_cents")
        request = self._house.request_ids.anonymous_request(form.request_id, fingerprint("testing", form.balance_cents))
        self._house.throttle.admit("testing sessions", call.address)
        blank = replace(self._blank(form.balance_cents), testing=True)
        return await self._open(blank, call, request, (), lambda _: blank)

    async def _redeem(self, form: pb.CreateSessionForm, call: Call) -> RouletteSession:
        if not (jwt := form.token.strip() or call.bearer):
            message = "Normal mode needs a JWT, as Authorization: Bearer or as token, or else a wallet token."
            raise Refusal(Code.UNAUTHENTICATED, "TOKEN_MISSING", message)
        token = tokens.read_token(self._house.jwt_secret, jwt)
        key = token_key(token.token_id)
        request = self._house.request_ids.request(f"jwt {key}", form.request_id, fingerprint("redeem", *token))
        blank = replace(self._blank(token.balance_cents), token_id=token.token_id, player=token.player)

        def spend(tx: Transaction) -> RouletteSession:
            if used := tx.get(RouletteToken, key):
                if used.state == "void":
                    raise Refusal(Code.ALREADY_EXISTS, "TOKEN_VOID", "The operator has voided this token.")
                message = "This token has already opened a session. Give each token its own jti."
                raise Refusal(Code.ALREADY_EXISTS, "TOKEN_ALREADY_USED", message)
            tx.put(RouletteToken(key, token.token_id, "spent", blank.started_ms, blank.key))
            return blank

        return await self._open(blank, call, request, ((RouletteToken, key),), spend)

    async def _buy_in(self, form: pb.CreateSessionForm, call: Call) -> RouletteSession:
        if form.token:
            raise invalid("token", "cannot be combined with a buy-in")
        if not form.wallet_token or not form.HasField("buy_in_cents"):
            raise missing("buy_in_cents" if form.wallet_token else "wallet_token")
        cents = form.buy_in_cents
        check_amount(cents, "buy_in_cents", self._house.policy.min_stake_cents)
        cashier = self._house.cashier
        holder = await cashier.identify(form.wallet_token, to_debit=True)
        request = self._house.request_ids.request(holder.owner, form.request_id, fingerprint("buy in", cents))
        blank = replace(self._blank(cents), player=holder.player_id)

        def debit(tx: Transaction) -> RouletteSession:
            return replace(blank, stake=cashier.open(tx, holder, GAME, blank.key, cents, self._house.clock()))

        return await self._open(blank, call, request, cashier.reads_to_open(holder, blank.key), debit)

    def _blank(self, balance_cents: int) -> RouletteSession:
        now_ms = self._house.clock()
        return RouletteSession(
            key=new_reference(now_ms),
            stake=None,
            review_ms=now_ms + self._house.policy.idle_ms,
            testing=False,
            started_ms=now_ms,
            active_ms=now_ms,
            start_balance_cents=balance_cents,
            balance_cents=balance_cents,
            seed=new_seed(self._house.vault),
            client_seed=DEFAULT_CLIENT_SEED,
        )

    async def _open(
        self,
        blank: RouletteSession,
        call: Call,
        request: Request,
        reads: Sequence[Address],
        pay_in: Callable[[Transaction], RouletteSession],
    ) -> RouletteSession:
        """Returns the session as it was when it opened, also to a repeat."""
        cookie_reference = self._house.vault.subject(SESSION_TOKEN, call.cookie)

        def open_once(tx: Transaction) -> tuple[RouletteSession, bytes]:
            def opened(answer: bytes) -> RouletteSession | None:
                session = tx.get(RouletteSession, answer.decode().partition(" ")[0])
                return None if session is None or (session.stake and session.stake.failed) else session

            tx.prefetch(request.address, *reads, (RouletteSession, cookie_reference) if cookie_reference else None)
            answer = request.recall(tx, opened)
            earlier = opened(answer) if answer else None
            # A repeat sets the cookie too, so it must not cover another session either.
            covered = tx.get(RouletteSession, cookie_reference) if cookie_reference else None
            if covered and covered.live and not covered.testing and covered != earlier:
                message = f"The cookie's session still holds money. End it first. Its sessionId is {call.cookie}"
                raise Refusal(Code.ALREADY_EXISTS, "SESSION_STILL_OPEN", message, session_id=call.cookie)
            if answer and earlier:
                return earlier, answer
            self._house.pauses.check(GAME, blank.player)
            session = pay_in(tx)
            answer = f"{session.key} {session.seed.commitment}".encode()
            tx.put(session)
            request.keep(tx, answer)
            return session, answer

        session, answer = await self._house.store.run(open_once)
        await self._house.cashier.finish(session, first=session.key == blank.key)
        reference, commitment = answer.decode().split()
        return replace(blank, key=reference, seed=replace(blank.seed, commitment=commitment))

    async def end(self, reference: str, request_id: str) -> RouletteSession:
        request = read_request_id(request_id)
        play_key = f"{reference}/{request}"

        def end_once(tx: Transaction) -> tuple[RouletteSession, bool]:
            tx.prefetch((RouletteSession, reference), (RoulettePlay, play_key) if request else None)
            if (session := tx.get(RouletteSession, reference)) is None:
                raise no_session()
            if request and session.end_request == request:
                return session, False
            if request and tx.get(RoulettePlay, play_key):
                raise request_id_reused()
            if not session.live:
                raise session_ended()
            now_ms = self._house.clock()
            stake = session.stake and self._house.cashier.close(
                tx, session.stake, reference, session.balance_cents, now_ms
            )
            session = replace(session, stake=stake, ended_ms=now_ms, end_request=request)
            if not session.uncounted:
                session = replace(session, review_ms=None)
            tx.put(session)
            return session, True

        session, first = await self._house.store.run(end_once)
        return await self._house.cashier.finish(session, first=first)

    def review(self, session: RouletteSession, now_ms: int) -> tuple[RouletteSession, Sequence[Tally]]:
        """Hands over the spins to count, and ends the session if it has gone idle."""
        idle_at_ms = session.active_ms + self._house.policy.idle_ms
        if session.live and now_ms >= idle_at_ms:
            session = self.abandon(session, now_ms)
        reviewed = replace(session, uncounted=(), review_ms=idle_at_ms if session.live else None)
        return reviewed, () if session.testing else session.uncounted

    def abandon(self, live: RouletteSession, now_ms: int) -> RouletteSession:
        """Ends a session without its player. A buy-in's credit is left for the cashier to deliver."""
        stake = live.stake and self._house.cashier.owe(live.stake, live.balance_cents, now_ms)
        return replace(live, stake=stake, ended_ms=now_ms)
