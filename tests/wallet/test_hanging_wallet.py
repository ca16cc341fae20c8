"""The totals do not wait for the wallet."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

from tests.office.steps import admin, every, output
from tests.support.api import HttpApi
from tests.support.platform import Hold, Platform, fail_before
from tests.support.play import bet, normal_session
from tests.support.server import wait_until
from tests.wallet.steps import DicePlay, MinesPlay, RoulettePlay, VideoPokerPlay

# More than the job takes up at once.
CREDITS = 200


def test_totals_are_complete_while_credits_wait_on_a_wallet_that_hangs(tmp_path):
    """No call to the wallet ends before the test does, so totals that waited for one would never come."""
    hold = Hold(after=False)

    with Platform(tmp_path) as platform, ThreadPoolExecutor(8) as pool:
        server = platform.game_server(tmp_path)
        token = platform.session(100_000)
        platform.disturb(token, "credit", fail_before)
        with server, HttpApi(server) as api:

            def leave_credit(kind):
                play = kind(token)
                play.play(api)
                assert play.end(api)["pending"]

            list(pool.map(leave_credit, [RoulettePlay] * CREDITS + [MinesPlay, VideoPokerPlay]))
            assert DicePlay(token).win(api)["pending"]

        platform.disturb(token, "credit", hold)
        server.env["PLATFORM_TIMEOUT_SECONDS"] = 60
        with server, HttpApi(server) as api:
            wait_until(hold.held.is_set)
            session = normal_session(api)
            for _ in range(7):
                api.call("roulette.Spin", session, bets=[bet(1, "odd")])
            wait_until(lambda: not admin(api, "GetTotals")["incomplete"], what="complete totals")
            printed = [line.split() for line in output(server.command("totals")).splitlines()]
            totals = {line[1]: (int(line[2]), *map(Decimal, line[3:5])) for line in printed if line[0] == "all"}
            rows = every(api, "ExportRounds", "rounds", pageSize=500)
            for game in ("roulette", "mines", "video-poker", "dice"):
                played = [row for row in rows if row["game"] == game]
                sums = (sum(row[amount] for row in played) for amount in ("stake", "payout"))
                assert played and totals[game] == (len(played), *sums)
            assert totals["roulette"][0] == CREDITS + 7
            assert len(every(api, "ListUnsettled", "plays", pageSize=100)) == CREDITS + 3
            assert not hold.done.is_set()
            hold.released.set()
