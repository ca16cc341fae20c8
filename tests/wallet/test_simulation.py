"""Short runs of the simulation, and proof that it notices when a recovery step is taken out."""

import secrets

import pytest

from fairtable_server.adapters.platform import HttpPlatform
from fairtable_server.games.mines import rounds
from fairtable_server.wallet import cashier
from fairtable_server.wallet.cashier import Cashier
from fairtable_server.wallet.stakes import credit_id
from tests.wallet.simulation.world import simulate


@pytest.mark.parametrize(("seed", "on_platform"), [(1, True), (2, True), (3, False)])
def test_the_books_agree_to_the_cent(seed, on_platform):
    result = simulate(seed, 1000, on_platform=on_platform)
    assert result.problems == []
    assert {"Mines rounds", "roulette buy-ins", "roulette JWT sessions", "poker games"} <= set(result.played)
    assert result.faults["server: crashes"] and result.faults["store: commits that landed but reported failure"]
    if on_platform:
        assert (
            result.rollbacks and result.faults["platform: late debits"] and result.played["payouts answered as pending"]
        )


def test_a_seed_gives_the_same_run_again():
    assert simulate(4, 200) == simulate(4, 200) != simulate(5, 200)


def no_rollback_call(patch):
    async def nothing(self, debit):
        pass

    patch.setattr(HttpPlatform, "rollback", nothing)


def no_recovery_of(state):
    def remove(patch):
        take_over = Cashier.take_over
        patch.setattr(
            Cashier, "take_over", lambda self, stake, now: None if stake.state == state else take_over(self, stake, now)
        )

    return remove


def unknown_credit_taken_as_paid(patch):
    after_failure = cashier._after_failure
    patch.setattr(
        cashier,
        "_after_failure",
        lambda stake, *rest: stake.at_rest("settled") if stake.state == "crediting" else after_failure(stake, *rest),
    )


def new_id_for_each_credit_attempt(patch):
    patch.setattr(cashier, "credit_id", lambda reference: credit_id(reference) + secrets.token_hex(4))


def no_idle_settlement(patch):
    review = rounds.Rounds.review
    patch.setattr(
        rounds.Rounds, "review", lambda self, game, now: (game, ()) if game.state == "open" else review(self, game, now)
    )


@pytest.mark.parametrize(
    ("remove_step", "symptom"),
    [
        pytest.param(no_rollback_call, "books differ", id="the rollback call"),
        pytest.param(no_recovery_of("debiting"), "is debiting", id="recovery of a debit cut off by a crash"),
        pytest.param(no_recovery_of("crediting"), "player misled", id="the retry of a credit"),
        pytest.param(unknown_credit_taken_as_paid, "wrong balance", id="waiting for a credit's confirmation"),
        pytest.param(new_id_for_each_credit_attempt, "wrong balance", id="one id for a credit"),
        pytest.param(no_idle_settlement, "is held", id="idle settlement"),
    ],
)
def test_it_fails_without(monkeypatch, remove_step, symptom):
    remove_step(monkeypatch)
    assert any(symptom in problem for problem in simulate(1, 300).problems)
