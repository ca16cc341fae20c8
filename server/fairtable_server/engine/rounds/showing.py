"""From a stored round to its replay, and to what its player may see."""

from functools import lru_cache
from typing import Any

from fairtable_server.core.fair import Chance
from fairtable_server.core.vault import Vault
from fairtable_server.engine.played import Played, Proof
from fairtable_server.engine.replay import Replay, Rulebook
from fairtable_server.engine.rounds.records import ROUND_NONCE, STOP, Round, Seat, Step
from fairtable_server.engine.rules import Bet, Shown
from fairtable_server.engine.seeds import Seed, seed_text
from fairtable_server.engine.terms import Terms
from fairtable_server.ports.store import require

ROUND_TOKEN = "round"


def replay_round(
    vault: Vault, rulebook: Rulebook[Bet, Shown], record: Round, steps: tuple[Step, ...] | None = None
) -> Replay[Shown]:
    """After all its steps, or after those given."""
    if rulebook.is_instant:
        return _begin(vault, rulebook, record.seed, record.client_seed, record.number, record.bet, record.terms)
    taken = record.steps if steps is None else steps
    return _after_steps(vault, rulebook, record.seed, record.client_seed, record.bet, record.terms, taken)


def _begin(
    vault: Vault,
    rulebook: Rulebook[Bet, Shown],
    seed: Seed | None,
    client_seed: str,
    nonce: int,
    bet: str,
    terms: Terms,
) -> Replay[Shown]:
    return rulebook.begin(rulebook.read_bet(bet), terms, Chance(seed_text(vault, require(seed)), client_seed, nonce))


@lru_cache(2048)
def _after_steps(
    vault: Vault,
    rulebook: Rulebook[Any, Any],
    seed: Seed | None,
    client_seed: str,
    bet: str,
    terms: Terms,
    steps: tuple[Step, ...],
) -> Replay[Any]:
    """Remembered, so that a move costs one step and not the whole round again."""
    if not steps:
        return _begin(vault, rulebook, seed, client_seed, ROUND_NONCE, bet, terms)
    before, last = _after_steps(vault, rulebook, seed, client_seed, bet, terms, steps[:-1]), steps[-1].move
    return before.stop() if last == STOP else before.move(rulebook.read_move(last))


def show_round(
    vault: Vault,
    rulebook: Rulebook[Bet, Shown],
    record: Round,
    replay: Replay[Shown],
    seat: Seat | None = None,
    round_id: str = "",
) -> Played[Bet, Shown]:
    """An instant bet's seed is shown only if its player's `seat` says that it has been retired.

    A caller who was given the `round_id` saves deriving it again.
    """
    stake, seed, payout_cents = record.stake, require(record.seed), replay.payout_cents
    if rulebook.is_instant:
        nonce, revealed = record.number, seat is not None and record.number <= seat.revealed_count
    else:
        nonce, round_id, revealed = (
            ROUND_NONCE,
            round_id or vault.token(ROUND_TOKEN, record.key),
            replay.ending is not None,
        )
    return Played(
        record.game,
        replay.bet,
        replay.shown,
        record.terms,
        Proof(seed.commitment, seed_text(vault, seed) if revealed else None, record.client_seed, nonce),
        stake.debit_cents,
        payout_cents,
        replay.ending,
        replay.refunded,
        record.key,
        round_id,
        record.started_ms,
        stake.balance_after_credit_cents if payout_cents else stake.balance_after_debit_cents,
        stake.xp if payout_cents else None,
        bool(payout_cents) and stake.state != "settled",
    )
