"""RouletteService."""

from functools import partial

from fairtable.roulette.v1 import roulette_pb2 as pb
from fairtable.v1.common_pb2 import ReturnForm
from fairtable_server.core.errors import invalid
from fairtable_server.core.money import check_amount
from fairtable_server.engine.house import House
from fairtable_server.engine.seeds import read_client_seed, seed_text
from fairtable_server.games.roulette import history, rules, spins, views
from fairtable_server.games.roulette.records import RouletteSession
from fairtable_server.games.roulette.sessions import Sessions, no_session, session_reference
from fairtable_server.ports.rpc import Call
from fairtable_server.runtime.request_ids import read_request_id

MAX_AUTOPLAY_SPINS = 1000


class RouletteServicer:
    descriptor = pb.DESCRIPTOR.services_by_name["RouletteService"]

    def __init__(self, house: House, sessions: Sessions) -> None:
        self._house = house
        self._sessions = sessions

    async def CreateSession(self, form: pb.CreateSessionForm, call: Call) -> pb.SessionForm:
        return views.session_form(self._house, await self._sessions.create(form, call))

    async def Spin(self, form: pb.SpinForm, call: Call) -> pb.SpinResultForm:
        house = self._house
        reference = session_reference(house, call)
        client_seed = read_client_seed(form.client_seed)
        forced = form.winning_number if form.HasField("winning_number") else None
        if forced is not None and not 0 <= forced < rules.POCKETS:
            raise invalid("winning_number", "must be 0 to 36")
        asked = f"spin {'' if forced is None else forced} {client_seed}"
        request = read_request_id(form.request_id)
        order = spins.Order(reference, request, asked, spins.read_bets(form.bets), client_seed, forced)
        await house.pauses.refresh()
        return views.spin_result_form(await house.store.run(partial(spins.play, house, order)))

    async def Autoplay(self, form: pb.AutoplayForm, call: Call) -> pb.AutoplayResultForm:
        house = self._house
        reference = session_reference(house, call)
        if not 1 <= form.spin_count <= MAX_AUTOPLAY_SPINS:
            raise invalid("spin_count", f"must be 1 to {MAX_AUTOPLAY_SPINS}")
        loss = form.stop_on_loss_cents if form.HasField("stop_on_loss_cents") else None
        win = form.stop_on_win_cents if form.HasField("stop_on_win_cents") else None
        for field, cents in (("stop_on_loss_cents", loss), ("stop_on_win_cents", win)):
            if cents is not None:
                check_amount(cents, field, 1)
        client_seed = read_client_seed(form.client_seed)
        asked = f"autoplay {form.spin_count} {loss} {win} {client_seed}"
        request = read_request_id(form.request_id)
        bets = spins.read_bets(form.bets)
        order = spins.Order(reference, request, asked, bets, client_seed, None, form.spin_count, loss, win)
        await house.pauses.refresh()
        return views.autoplay_result_form(await house.store.run(partial(spins.play, house, order)))

    async def EndSession(self, form: pb.SessionActionForm, call: Call) -> pb.SessionResultForm:
        ended = await self._sessions.end(session_reference(self._house, call), form.request_id)
        return views.result_form(self._house, ended)

    async def GetSession(self, form: pb.GetSessionForm, call: Call) -> pb.SessionForm:
        return views.session_form(self._house, await self._session(call))

    async def RotateSeed(self, form: pb.SessionActionForm, call: Call) -> pb.RotatedSeedForm:
        house = self._house
        rotate = partial(spins.rotate_seed, house, session_reference(house, call), read_request_id(form.request_id))
        retired = await house.store.run(rotate)
        return pb.RotatedSeedForm(
            revealed_server_seed=seed_text(house.vault, retired.seed),
            revealed_server_seed_hash=retired.seed.commitment,
            server_seed_hash=retired.next_commitment,
        )

    async def ListSpins(self, form: pb.ListSpinsForm, call: Call) -> pb.SpinRecordForms:
        return await history.list_spins(self._house, await self._session(call), form.page_size, form.page_token)

    async def GetPaytable(self, form: pb.GetPaytableForm, call: Call) -> pb.PaytableForm:
        numerator, denominator = rules.RETURN_TO_PLAYER.as_integer_ratio()
        return pb.PaytableForm(
            limits=self._house.policy.limits_form(),
            max_bets=self._house.policy.max_bets,
            number_coefficient=rules.NUMBER_COEFFICIENT,
            parity_coefficient=rules.PARITY_COEFFICIENT,
            return_to_player=ReturnForm(numerator=numerator, denominator=denominator),
        )

    async def _session(self, call: Call) -> RouletteSession:
        if session := await self._house.store.get(RouletteSession, session_reference(self._house, call)):
            return session
        raise no_session()
