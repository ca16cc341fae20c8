"""RouletteAdminService: receipts and voiding, for whoever issues the JWTs."""

from fairtable.roulette.v1 import roulette_pb2 as pb
from fairtable_server.core.errors import Code, Refusal, invalid
from fairtable_server.engine.house import House
from fairtable_server.games.roulette import views
from fairtable_server.games.roulette.records import RouletteSession, RouletteToken, token_key
from fairtable_server.games.roulette.tokens import MAX_TOKEN_ID_LENGTH
from fairtable_server.office.actions import record_action
from fairtable_server.ports.rpc import Call
from fairtable_server.ports.store import Transaction, require
from fairtable_server.runtime.request_ids import fingerprint


def _read_token_id(typed: str) -> str:
    if len(token_id := typed.strip()) > MAX_TOKEN_ID_LENGTH:
        raise invalid("token_id", f"must be at most {MAX_TOKEN_ID_LENGTH} characters")
    return token_id


class RouletteAdminServicer:
    descriptor = pb.DESCRIPTOR.services_by_name["RouletteAdminService"]

    def __init__(self, house: House) -> None:
        self._house = house

    async def GetReceipt(self, form: pb.TokenIdForm, call: Call) -> pb.TokenStateForm:
        token_id = _read_token_id(form.token_id)
        token = await self._house.store.get(RouletteToken, token_key(token_id))
        if token is None or token.state == "void":
            return pb.TokenStateForm(token_id=token_id, state=pb.TOKEN_STATE_VOID if token else pb.TOKEN_STATE_UNUSED)
        session = require(await self._house.store.get(RouletteSession, token.reference))
        return pb.TokenStateForm(
            token_id=token_id,
            state=pb.TOKEN_STATE_PLAYING if session.live else pb.TOKEN_STATE_ENDED,
            reference=session.key,
            receipt=views.receipt(self._house, session),
            start_balance_cents=session.start_balance_cents,
            end_balance_cents=None if session.live else session.balance_cents,
        )

    async def VoidToken(self, form: pb.VoidTokenForm, call: Call) -> pb.TokenStateForm:
        token_id = _read_token_id(form.token_id)
        key = token_key(token_id)
        request = self._house.request_ids.request("operator", form.request_id, fingerprint("void", token_id))

        def void(tx: Transaction) -> pb.TokenStateForm:
            token = tx.get(RouletteToken, key)
            if token is None:
                now_ms = self._house.clock()
                tx.put(RouletteToken(key, token_id, "void", now_ms))
                record_action(tx, call, now_ms, "void-token", token_id)
            elif token.state == "spent":
                message = "This token has opened a session, so it must not be refunded. Fetch its receipt."
                raise Refusal(Code.ALREADY_EXISTS, "TOKEN_ALREADY_USED", message, reference=token.reference)
            return pb.TokenStateForm(token_id=token_id, state=pb.TOKEN_STATE_VOID)

        def void_once(tx: Transaction) -> pb.TokenStateForm:
            tx.prefetch(request.address, (RouletteToken, key))
            return request.once(tx, pb.TokenStateForm, lambda: void(tx))

        return await self._house.store.run(void_once)
