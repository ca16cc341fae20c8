"""Play reaches the totals once, however often it is reported as finished."""

from tests.support.api import HttpApi
from tests.support.play import guest
from tests.support.server import OPERATOR_TOKEN, Server


def test_a_bet_that_is_answered_many_times_is_counted_once(tmp_path):
    with Server(tmp_path, "--demo") as server, HttpApi(server) as api:
        roll = {"token": guest(api), "betAmount": 1, "target": 50, "direction": "under", "requestId": "once"}
        (payout,) = {api.call("dice.Roll", **roll)["payout"] for _ in range(130)}
        (total,) = api.call("admin.GetTotals", OPERATOR_TOKEN, game="dice")["games"]
        assert (total["rounds"], total["stake"], total["payout"]) == (1, 1, payout)
        assert server.command("audit").returncode == 0
