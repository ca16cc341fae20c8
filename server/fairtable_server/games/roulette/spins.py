"""Spinning: the one path behind Spin, the stream and Autoplay. Seed rotation shares its request ids."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from fairtable.roulette.v1 import roulette_pb2 as pb
from fairtable_server.core.errors import Code, Refusal, invalid, missing
from fairtable_server.core.money import format_cents
from fairtable_server.core.time import DAY_MS
from fairtable_server.engine.house import House
from fairtable_server.engine.seeds import new_seed, seed_text
from fairtable_server.engine.settlement import REVIEW_DELAY_MS
from fairtable_server.games.roulette import rules
from fairtable_server.games.roulette.records import (
    GAME,
    RoulettePlay,
    RouletteSeed,
    RouletteSession,
    seed_key,
)
from fairtable_server.games.roulette.rules import Bet, BetType
from fairtable_server.games.roulette.sessions import no_session, session_ended
from fairtable_server.ports.store import Transaction, require
from fairtable_server.runtime.policy import Policy
from fairtable_server.runtime.request_ids import request_id_reused
from fairtable_server.wallet.totals import Tally

_PARITIES: dict[int, BetType] = {pb.PARITY_ODD: "odd", pb.PARITY_EVEN: "even"}
_ROTATION = "rotate"


class Order(msgspec.Struct, frozen=True, gc=False):
    """A checked request for one spin or a run."""

    reference: str
    request: str
    # Everything asked for but the bets, as text.
    asked: str
    bets: tuple[Bet, ...]
    client_seed: str
    forced_pocket: int | None = None
    spin_count: int = 1
    stop_on_loss_cents: int | None = None
    stop_on_win_cents: int | None = None


def read_bets(forms: Sequence[pb.BetForm]) -> tuple[Bet, ...]:
    bets: list[Bet] = []
    # A slice copies the list in C, where iterating would fetch item by item.
    for form in forms[:]:
        on = _PARITIES.get(form.parity)
        if on is None:
            on = form.number
            if not (0 < on < rules.POCKETS or (on == 0 and form.HasField("number"))):
                field = f"bets[{len(bets)}].bet_type"
                if form.WhichOneof("bet_type") is None:
                    raise missing(field)
                raise invalid(field, 'must be a number from 0 to 36, "odd" or "even"')
        if not (cents := form.bet_amount_cents) and not form.HasField("bet_amount_cents"):
            raise missing(f"bets[{len(bets)}].bet_amount_cents")
        bets.append(Bet(cents, on))
    return tuple(bets)


def _check_limits(bets: tuple[Bet, ...], layout: rules.Layout, policy: Policy) -> None:
    if len(bets) > policy.max_bets:
        raise invalid("bets", f"must hold at most {policy.max_bets} bets", "TOO_MANY_BETS")
    least, most = policy.min_stake_cents, policy.max_stake_cents
    for bet in bets:
        if not least <= bet.cents <= most:
            policy.check_stake(bet.cents, f"bets[{bets.index(bet)}].bet_amount_cents")
    if layout.can_pay_more_than(policy.max_payout_cents):
        message = f"could win more than the payout cap of {format_cents(policy.max_payout_cents)}"
        raise invalid("bets", message, "PAYOUT_CAP_EXCEEDED")


def _read(
    tx: Transaction, reference: str, request: str, asked: str, bets: tuple[Bet, ...]
) -> tuple[RouletteSession, RoulettePlay | None]:
    """The session, and the first answer if this is a repeat. Otherwise the session is live."""
    earlier = None
    if request:
        play_key = f"{reference}/{request}"
        tx.prefetch((RouletteSession, reference), (RoulettePlay, play_key))
        earlier = tx.get(RoulettePlay, play_key)
    if (session := tx.get(RouletteSession, reference)) is None:
        raise no_session()
    if earlier is None:
        if not session.live:
            raise session_ended()
    elif earlier.asked != asked or earlier.bets != bets:
        raise request_id_reused()
    return session, earlier


def play(house: House, order: Order, tx: Transaction) -> RoulettePlay:
    session, earlier = _read(tx, order.reference, order.request, order.asked, order.bets)
    if earlier is not None:
        return earlier
    forced = order.forced_pocket
    if forced is not None and not session.testing:
        raise invalid("winning_number", "is only allowed in testing mode", "TESTING_ONLY")
    house.pauses.check(GAME, session.player)
    layout = rules.Layout(order.bets)
    _check_limits(order.bets, layout, house.policy)
    if layout.stake_cents > session.balance_cents:
        stakes, balance = format_cents(layout.stake_cents), format_cents(session.balance_cents)
        message = f"The stakes come to {stakes}, and the balance is only {balance}."
        raise Refusal(Code.FAILED_PRECONDITION, "INSUFFICIENT_FUNDS", message)

    server_seed = seed_text(house.vault, session.seed)
    client_seed = order.client_seed or session.client_seed
    first_nonce = session.spin_count + 1
    run = rules.play_run(
        layout,
        session.balance_cents,
        lambda spin: rules.draw_pocket(server_seed, client_seed, first_nonce + spin) if forced is None else forced,
        order.spin_count,
        order.stop_on_loss_cents,
        order.stop_on_win_cents,
    )

    now_ms = house.clock()
    spins = len(run.pockets)
    stake_cents = layout.stake_cents * spins
    balance_cents = session.balance_cents - stake_cents + run.payout_cents
    played = RoulettePlay(
        f"{session.key}/{order.request or first_nonce}",
        order.asked,
        now_ms,
        first_nonce,
        balance_cents,
        client_seed,
        order.bets,
        run.pockets,
        session.seed_number,
        forced is not None,
        run.stop_reason,
    )
    tx.put(played)
    tx.put(
        replace(
            session,
            balance_cents=balance_cents,
            spin_count=session.spin_count + spins,
            client_seed=client_seed,
            active_ms=now_ms,
            uncounted=_tallied(session.uncounted, now_ms // DAY_MS, spins, stake_cents, run.payout_cents),
            review_ms=min(session.review_ms or now_ms, now_ms + REVIEW_DELAY_MS),
        )
    )
    return played


def _tallied(tallies: tuple[Tally, ...], day: int, spins: int, stake: int, payout: int) -> tuple[Tally, ...]:
    if tallies and (last := tallies[-1]).day == day:
        return (
            *tallies[:-1],
            Tally(day, last.rounds + spins, last.stake_cents + stake, last.payout_cents + payout),
        )
    return (*tallies, Tally(day, spins, stake, payout))


def rotate_seed(house: House, reference: str, request: str, tx: Transaction) -> RouletteSeed:
    """Returns the retired seed."""
    session, earlier = _read(tx, reference, request, _ROTATION, ())
    if earlier is not None:
        return require(tx.get(RouletteSeed, seed_key(reference, earlier.seed_number)))
    now_ms = house.clock()
    seed = new_seed(house.vault)
    retired = RouletteSeed(seed_key(reference, session.seed_number), session.seed, seed.commitment)
    tx.put(retired)
    tx.put(replace(session, seed=seed, seed_number=session.seed_number + 1, active_ms=now_ms))
    if request:
        standing = (session.spin_count + 1, session.balance_cents, session.client_seed)
        tx.put(RoulettePlay(f"{reference}/{request}", _ROTATION, now_ms, *standing, seed_number=session.seed_number))
    return retired
