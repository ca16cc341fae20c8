"""Idleness and the totals go by the time that has passed, whatever the wall clock showed meanwhile."""

import pytest

from fairtable_server.core.time import DAY_MS, HOUR_MS
from tests.office.steps import admin, funded_player
from tests.support.in_process import InProcess
from tests.support.play import wallet_balance
from tests.wallet.steps import DicePlay, MinesPlay, RoulettePlay


def settle(api):
    api.call("jobs.RunJob", name="settle")


@pytest.mark.parametrize("kind", [MinesPlay, RoulettePlay])
@pytest.mark.parametrize("error_ms", [2 * HOUR_MS, 30 * DAY_MS])
@pytest.mark.parametrize("lasts", [False, True])
def test_play_goes_idle_on_time_despite_a_jump(tmp_path, kind, error_ms, lasts):
    with InProcess(tmp_path) as api:
        _, token = funded_player(api, 5)
        kind(token).start(api)
        api.now_ms += api.casino.house.policy.idle_ms - HOUR_MS
        api.clock_error_ms = error_ms
        settle(api)
        api.clock_error_ms *= lasts
        settle(api)
        api.now_ms += HOUR_MS - 1
        settle(api)
        assert wallet_balance(api, token) == 0
        api.now_ms += 1
        settle(api)
        assert wallet_balance(api, token) == 5


def test_the_totals_hold_a_bet_that_is_dated_only_hours_ahead(tmp_path):
    with InProcess(tmp_path) as api:
        _, token = funded_player(api, 5)
        api.clock_error_ms = 2 * HOUR_MS
        DicePlay(token).start(api)
        settle(api)
        api.clock_error_ms = 0
        assert [total["rounds"] for total in admin(api, "GetTotals", game="dice")["games"]] == [1]
