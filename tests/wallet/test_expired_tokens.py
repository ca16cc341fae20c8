"""A wallet token that has expired gets a repeat its first answer, and can do nothing else."""

import pytest
from aiohttp import web

from tests.support.api import HttpApi
from tests.support.platform import Platform
from tests.support.play import new_id
from tests.wallet.steps import ALL_PLAYS, SEEDED_PLAYS, DicePlay


@pytest.fixture(scope="module")
def expired(tmp_path_factory):
    """One player's start in every game, and then a platform that takes no token any more."""

    async def refuse_tokens(request, handler):
        if request.path in ("/session/validate", "/wallet/debit"):
            return web.json_response({"ok": False, "reason": "INVALID_TOKEN"}, status=401)
        return await handler(request)

    folder = tmp_path_factory.mktemp("expired")
    with Platform(folder) as platform:
        server, token = platform.game_server(folder), platform.session()
        plays = {game: kind(token) for game, kind in ALL_PLAYS.items()}
        with server, HttpApi(server) as api:
            for play in plays.values():
                play.start(api)
        platform.meddle = refuse_tokens
        # The restart makes the server forget that it has just validated the token.
        with server, HttpApi(server) as api:
            yield platform, api, plays


@pytest.mark.parametrize("game", ALL_PLAYS)
def test_a_repeat_gets_its_first_answer(expired, game):
    platform, api, plays = expired
    play = plays[game]
    first, movements = play.started, platform.movements(play.token)
    assert play.start(api) == first
    assert platform.movements(play.token) == movements


@pytest.mark.parametrize("game", ALL_PLAYS)
def test_nothing_else_is_answered(expired, game):
    platform, api, plays = expired
    play, debits = plays[game], len(platform.calls_of(plays[game].token, "debit"))
    fields = play.start_fields()
    for request in ({}, {"requestId": new_id()}):
        assert api.refused(play.start_rpc, **fields, **request).reason == "INVALID_TOKEN"
    guessed = {name: f"{value}x" if value == play.token else value for name, value in fields.items()}
    assert api.refused(play.start_rpc, **guessed, requestId=play.start_id).reason == "INVALID_TOKEN"
    larger = {name: 6 if value == 5 else value for name, value in fields.items()}
    assert api.refused(play.start_rpc, **larger, requestId=play.start_id).code in (401, 409)
    reads = [play.current_rpc, play.history_rpc] if game in SEEDED_PLAYS else []
    for rpc in reads + ["dice.RotateSeed"] * isinstance(play, DicePlay):
        assert api.refused(rpc, token=play.token).reason == "INVALID_TOKEN"
    assert len(platform.calls_of(play.token, "debit")) == debits


def test_a_token_that_was_just_revoked_is_not_told_the_open_round(tmp_path):
    async def refuse(request, handler):
        return web.json_response({"ok": False, "reason": "INVALID_TOKEN"}, status=401)

    with Platform(tmp_path) as platform, platform.game_server(tmp_path) as server, HttpApi(server) as api:
        bet = {"token": platform.session(), "betAmount": 1, "mineCount": 3}
        api.call("mines.StartRound", **bet)
        assert api.refused("mines.StartRound", **bet).reason == "ROUND_ALREADY_OPEN"
        platform.meddle = refuse
        assert api.refused("mines.StartRound", **bet).reason == "INVALID_TOKEN"
