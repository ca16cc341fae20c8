"""Nothing is stranded: play that is left idle is settled, by the local scheduler or by cron."""

import time
from contextlib import ExitStack

import httpx
import pytest

from fairtable_server.games.video_poker.paytable import PRIZES
from tests.support.api import HttpApi
from tests.support.emulators import TasksEmulator
from tests.support.platform import Platform
from tests.support.play import guest, new_id, starting_token, wallet_balance
from tests.support.server import OPERATOR_TOKEN, Server, wait_until
from tests.wallet.steps import MinesPlay, RoulettePlay, VideoPokerPlay, assert_audit_passes

IDLE_SECONDS = 3


@pytest.mark.parametrize(("wallet", "scheduler"), [("platform", "local"), ("platform", "cron"), ("built-in", "local")])
def test_idle_play_is_settled(new_store_settings, tmp_path, wallet, scheduler):
    env = new_store_settings() | {"IDLE_HOURS": IDLE_SECONDS / 3600}
    with ExitStack() as stack:
        platform = stack.enter_context(Platform(tmp_path))
        if scheduler == "cron":
            # A task queue turns the local scheduler off. Its tasks go astray here, which leaves cron alone.
            env |= stack.enter_context(TasksEmulator(platform.port)).settings
        on_platform = wallet == "platform"
        server = platform.game_server(tmp_path, env) if on_platform else Server(tmp_path, "--demo", env=env)
        api = stack.enter_context(HttpApi(stack.enter_context(server)))
        new_token = platform.session if on_platform else lambda: guest(api)

        untouched, revealed, bought_in = MinesPlay(new_token()), MinesPlay(new_token()), RoulettePlay(new_token())
        untouched.start(api)
        expected = {untouched: 100_00, revealed: revealed.play(api) + revealed.started["newBalance"] * 100}
        expected[bought_in] = 95_00 + bought_in.play(api)
        dealt = VideoPokerPlay(new_token())
        expected[dealt] = 95_00 + 500 * PRIZES.get(dealt.start(api)["hand"], 0)
        token_id = new_id()
        api.call("roulette.CreateSession", starting_token(7, jti=token_id), gameMode="normal")

        def settled():
            balances = {play: wallet_balance(api, play.token) * 100 for play in expected}
            return balances == expected and "receipt" in api.call(
                "roulette.GetReceipt", OPERATOR_TOKEN, tokenId=token_id
            )

        if scheduler == "cron":
            time.sleep(IDLE_SECONDS + 1.5)
            assert wallet_balance(api, untouched.token) == 95
            headers = {"Authorization": f"Bearer {OPERATOR_TOKEN}"}
            # One run ends the play and books its credits. With their tasks lost, the next run sends them.
            for _ in range(2):
                httpx.get(f"{server.url}/jobs/settle", headers=headers, trust_env=False, timeout=60).raise_for_status()
            assert settled()
        wait_until(settled, what="idle settlement")

        assert api.refused("mines.CashOut", roundId=untouched.started["roundId"]).reason == "ROUND_OVER"
        wait_until(lambda: not revealed.end(api)["pending"])
        assert revealed.end(api)["newBalance"] * 100 == expected[revealed]
        assert api.refused("roulette.EndSession", bought_in.started["sessionId"]).reason == "SESSION_ENDED"
        left = api.call("video_poker.GetRound", roundId=dealt.started["roundId"])
        assert (left["cards"], left["exchangedCardIds"]) == (dealt.started["cards"], [])
        assert api.refused("video_poker.Draw", roundId=left["roundId"]).reason == "ROUND_OVER"
        assert settled()
        assert_audit_passes(server)
