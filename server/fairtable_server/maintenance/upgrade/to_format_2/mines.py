"""Mines' own records become the engine's rounds and seats."""

from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from fairtable_server.core.vault import Vault
from fairtable_server.engine.replay import to_text
from fairtable_server.engine.rounds.records import STOP, Round, Seat, Step, seat_key
from fairtable_server.engine.seeds import new_seed
from fairtable_server.engine.terms import Terms
from fairtable_server.games.mines.rules import TILES, Bet, prize
from fairtable_server.maintenance.upgrade.to_format_2.old_records import MinesPlayer, MinesRound
from fairtable_server.maintenance.upgrade.to_format_2.rewriting import get_if_sound, replace_kind
from fairtable_server.maintenance.upgrade.to_format_2.stakes import Stakes
from fairtable_server.ports.store import RecordDamaged, Store, Transaction

GAME = "mines"
_RETURN_TO_PLAYER = (97, 100)


async def convert_mines(store: Store, vault: Vault) -> None:
    stakes = await Stakes.of(store)
    # Players go first, because the platform of each is told by their last round, as format 1 has it.
    await replace_kind(store, MinesPlayer, Seat, partial(_seat, stakes), partial(seat_key, game=GAME))
    await replace_kind(store, MinesRound, Round, partial(_round, stakes, vault))


def bet_text(old: MinesRound) -> str:
    return to_text(Bet(old.stake.debit_cents, old.mine_count))


def _seat(stakes: Stakes, tx: Transaction, old: MinesPlayer) -> Seat:
    owner = old.key
    if len(stakes.platforms) > 1 and old.last_round and (last := get_if_sound(tx, MinesRound, old.last_round)):
        owner = stakes.numbered(last.stake).owner
    return Seat(seat_key(owner, GAME), old.next_seed, old.client_seed, old.last_round, old.start_count)


def _round(stakes: Stakes, vault: Vault, tx: Transaction, old: MinesRound) -> Round:
    stake = stakes.convert(tx, old, old.stake, GAME)
    # What still waits for its review gets it at once, so a round that the cap now ends is paid.
    review_ms = None if old.review_ms is None else min(old.review_ms, old.active_ms)
    terms = Terms(old.max_payout_cents, _RETURN_TO_PLAYER)
    record = Round(
        old.key, GAME, stake, review_ms, old.started_ms, old.active_ms, terms, bet_text(old), old.client_seed
    )
    if not stake.debited:
        return record
    terms, steps = _play(old, terms)
    record = replace(record, terms=terms, seed=old.seed, number=old.number, steps=steps)
    if stake.wallet == "platform" and len(stakes.platforms) > 1:
        _count_in_seat(vault, tx, record)
    return record


def _play(old: MinesRound, terms: Terms) -> tuple[Terms, tuple[Step, ...]]:
    """A finished round keeps the old cap, which cut wins. An open one goes on under the new, which cuts none."""
    steps = tuple(Step(to_text(tile), request) for tile, request in zip(old.revealed, old.reveal_requests, strict=True))
    worth_after = partial(prize, old.stake.debit_cents, old.mine_count, terms=terms)
    cap_cents = terms.max_payout_cents
    if old.state == "open" and worth_after(1) <= cap_cents:
        return terms, steps
    # An open round whose very first win would be cut is a bet that is no longer taken, so it is refunded.
    ended_by_itself = old.state == "lost" or (
        old.state == "paid" and (len(steps) + old.mine_count == TILES or worth_after(len(steps)) >= cap_cents)
    )
    return replace(terms, cuts_wins=True), steps if ended_by_itself else (*steps, Step(STOP, old.cash_out_request))


def _count_in_seat(vault: Vault, tx: Transaction, record: Round) -> None:
    """Players of several platforms shared one record if their ids were equal. The others get a seat of their own."""
    key = seat_key(record.stake.owner, GAME)
    with suppress(RecordDamaged):
        seat = tx.get(Seat, key)
        if seat is None or seat.round_count < record.number:
            tx.put(Seat(key, new_seed(vault), record.client_seed, record.key, record.number))
