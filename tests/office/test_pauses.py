import pytest

from fairtable_server.core.errors import Refusal
from fairtable_server.office import switches
from tests.office.steps import admin, buy_in, every, funded_player, refused, spin
from tests.support import poker
from tests.support.api import Refused
from tests.support.in_process import InProcess
from tests.support.play import new_id, round_with_safe_tiles, wallet_balance


def reason(attempt):
    try:
        attempt()
    except Refused as refusal:
        return refusal.reason
    return None


@pytest.mark.parametrize(
    ("switch", "reasons"),
    [
        ("everything", ["PLAY_PAUSED"] * 6),
        ("game", ["PLAY_PAUSED", "PLAY_PAUSED", None, None, None, None]),
        ("player", ["PLAYER_PAUSED"] * 6),
    ],
)
def test_a_pause_stops_new_play_while_open_play_finishes(api, switch, reasons):
    name, token = funded_player(api)
    session = buy_in(api, token)
    round_id = round_with_safe_tiles(api, token)[0]["roundId"]
    hand_id = api.call("video_poker.Deal", token=token, betAmount=1)["roundId"]
    one, two = poker.sign_up(api, name), poker.sign_up(api)
    key = poker.new_game(api, one, two)
    what = {switch: {"everything": True, "game": " Roulette ", "player": name.upper()}[switch]}

    paused = admin(api, "SetPause", paused=True, **what)
    try:
        assert admin(api, "GetPauses") == paused
        before = wallet_balance(api, token)
        assert api.call("mines.CashOut", roundId=round_id)["newBalance"] > before
        assert poker.finish(api, one, two, key)["game_over"]
        assert api.call("video_poker.Draw", roundId=hand_id)["state"] == "drawn"
        assert api.call("dice.RotateSeed", token=token)["revealedServerSeed"]
        starts = [
            lambda: spin(api, session),
            lambda: buy_in(api, token),
            lambda: api.call("mines.StartRound", token=token, betAmount=1, mineCount=1),
            lambda: poker.new_game(api, one, two),
            lambda: api.call("dice.Roll", token=token, betAmount=1, target=50, direction="over"),
            lambda: api.call("video_poker.Deal", token=token, betAmount=1),
        ]
        assert list(map(reason, starts)) == reasons
        assert api.call("roulette.EndSession", session["sessionId"])["endBalance"] == 100
    finally:
        admin(api, "SetPause", paused=False, **what)
    assert spin(api, buy_in(api, token))["nonce"] == 1


def test_a_repeated_pause_does_not_undo_a_later_resume(api):
    name, token = funded_player(api)
    request_id = new_id()
    first = admin(api, "SetPause", paused=True, player=name, requestId=request_id)
    admin(api, "SetPause", paused=False, player=name)
    assert admin(api, "SetPause", paused=True, player=name, requestId=request_id) == first
    assert buy_in(api, token)["balance"] == 100
    assert refused(api, "SetPause", paused=False, player=name, requestId=request_id).reason == "REQUEST_ID_REUSED"
    done = [action["action"] for action in every(api, "ListActions", "actions") if action["subject"] == name]
    assert sorted(done) == ["create-player", "fund", "pause-player", "resume-player"]


@pytest.mark.parametrize("fields", [{}, {"game": "craps"}, {"player": " "}, {"everything": True, "game": "mines"}])
def test_a_pause_names_one_switch(api, fields):
    assert refused(api, "SetPause", paused=True, **fields).status == "INVALID_ARGUMENT"


def test_the_list_of_paused_players_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(switches, "MAX_PAUSED_PLAYERS", 2)
    with InProcess(tmp_path) as api:
        for name in "abb":
            admin(api, "SetPause", paused=True, player=name)
        with pytest.raises(Refusal, match="full"):
            admin(api, "SetPause", paused=True, player="c")
        assert admin(api, "SetPause", paused=False, player="a")["players"] == ["b"]
