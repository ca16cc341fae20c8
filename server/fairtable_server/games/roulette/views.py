"""What a player is shown. Each view lists its fields, so no stored record goes on the wire."""

from collections.abc import Iterator, Sequence
from typing import Any

from fairtable.roulette.v1 import roulette_pb2 as pb
from fairtable_server.engine.house import House
from fairtable_server.engine.seeds import Seed, proof_form, seed_text
from fairtable_server.games.roulette import rules, tokens
from fairtable_server.games.roulette.records import RoulettePlay, RouletteSession
from fairtable_server.games.roulette.rules import Bet
from fairtable_server.runtime.paging import timestamp

SESSION_TOKEN = "session"
_PARITIES = {"odd": pb.PARITY_ODD, "even": pb.PARITY_EVEN}
_STOP_REASONS = {
    "count": pb.STOP_REASON_COUNT,
    "loss": pb.STOP_REASON_LOSS,
    "win": pb.STOP_REASON_WIN,
    "balance": pb.STOP_REASON_BALANCE,
}


def game_mode(session: RouletteSession) -> pb.GameMode.ValueType:
    return pb.GAME_MODE_TESTING if session.testing else pb.GAME_MODE_NORMAL


def session_form(house: House, session: RouletteSession) -> pb.SessionForm:
    return pb.SessionForm(
        game_mode=game_mode(session),
        balance_cents=session.balance_cents,
        session_id=house.vault.token(SESSION_TOKEN, session.key),
        server_seed_hash=session.seed.commitment,
        client_seed=session.client_seed,
        next_nonce=session.spin_count + 1,
        reference=session.key,
        result=None if session.ended_ms is None else result_form(house, session),
    )


def receipt(house: House, session: RouletteSession) -> str | None:
    if session.ended_ms is None or not session.token_id or session.ended_by_restore:
        return None
    balances = (session.start_balance_cents, session.balance_cents)
    return tokens.sign_receipt(house.jwt_secret, session.token_id, session.key, *balances, session.ended_ms)


def result_form(house: House, ended: RouletteSession) -> pb.SessionResultForm:
    return pb.SessionResultForm(
        start_balance_cents=ended.start_balance_cents,
        end_balance_cents=ended.balance_cents,
        game_mode=game_mode(ended),
        server_seed=seed_text(house.vault, ended.seed),
        receipt=receipt(house, ended),
        new_balance_cents=ended.stake.balance_after_credit_cents if ended.stake else None,
        pending=ended.stake is not None and ended.stake.state == "crediting",
    )


def _bet_fields(bet: Bet) -> dict[str, Any]:
    if isinstance(bet.on, int):
        return {"bet_amount_cents": bet.cents, "number": bet.on}
    return {"bet_amount_cents": bet.cents, "parity": _PARITIES[bet.on]}


def spin_result_form(play: RoulettePlay) -> pb.SpinResultForm:
    pocket = play.pockets[0]
    form = pb.SpinResultForm(
        winning_number=pocket, balance_cents=play.balance_cents, nonce=play.first_nonce, forced=play.forced
    )
    for bet, payout_cents in rules.winning_bets(play.bets, pocket):
        form.winning_bets.add(payout_cents=payout_cents, **_bet_fields(bet))
        form.win_sum_cents += payout_cents
    return form


def autoplay_result_form(play: RoulettePlay) -> pb.AutoplayResultForm:
    layout = rules.Layout(play.bets)
    return pb.AutoplayResultForm(
        winning_numbers=play.pockets,
        balance_cents=play.balance_cents,
        stake_sum_cents=layout.stake_cents * len(play.pockets),
        win_sum_cents=sum(map(layout.payout_cents, play.pockets)),
        first_nonce=play.first_nonce,
        stop_reason=_STOP_REASONS[play.stop_reason],
    )


def bet_forms(bets: Sequence[Bet]) -> list[pb.BetForm]:
    return [pb.BetForm(**_bet_fields(bet)) for bet in bets]


def spin_record_forms(
    play: RoulettePlay, seed: Seed, revealed: str | None, before_nonce: int
) -> Iterator[pb.SpinRecordForm]:
    """The play's spins below a nonce, newest first."""
    layout = rules.Layout(play.bets)
    bets = bet_forms(play.bets)
    balance_cents = play.balance_cents
    for offset in reversed(range(len(play.pockets))):
        pocket = play.pockets[offset]
        payout_cents = layout.payout_cents(pocket)
        if (nonce := play.first_nonce + offset) < before_nonce:
            yield pb.SpinRecordForm(
                time=timestamp(play.time_ms),
                bets=bets,
                stake_cents=layout.stake_cents,
                winning_number=pocket,
                payout_cents=payout_cents,
                balance_cents=balance_cents,
                forced=play.forced,
                proof=proof_form(seed, revealed, play.client_seed, nonce),
            )
        balance_cents += layout.stake_cents - payout_cents
