import pytest

from fairtable_server.core.errors import Refusal
from fairtable_server.games.poker import play
from fairtable_server.games.poker.records import Game, User
from fairtable_server.office.actions import OperatorAction
from fairtable_server.ports.store import store_unavailable
from tests.support.play import new_id
from tests.support.poker import call_as, finish, new_game, sign_up, start_game, wait_for_mail
from tests.support.server import OPERATOR_TOKEN


def test_an_erased_player_is_gone_and_their_opponent_keeps_the_games(api, server):
    one, two, key = start_game(api)
    seat_token = wait_for_mail(server, one.email).value("Token")
    played = finish(api, one, two, key)
    new_game(api, two, one)
    api.call("poker.RecoverUser", name=one.name)
    code = wait_for_mail(server, one.email, "recover").value("Code")
    assert api.refused("poker.EraseUser", one.token, name=one.name).code == 401

    form = {"name": one.name.upper(), "request_id": new_id()}
    erased = api.call("poker.EraseUser", OPERATOR_TOKEN, **form)
    assert erased["forfeited_games"] == 1
    forfeited, kept = call_as(api, two, "GetGameHistory")["games"]
    assert (forfeited["player_two"], forfeited["is_forfeit"], forfeited["winner"]) == ("(erased)", True, two.name)
    renamed = {field: "(erased)" if value == one.name else value for field, value in played.items()}
    assert kept == renamed | {"player": two.name}
    assert one.name not in wait_for_mail(server, two.email, "forfeit").body
    assert api.refused("poker.NewGame", two.token, player_one=one.name, player_two=two.name).code == 404
    assert api.refused("poker.EraseUser", OPERATOR_TOKEN, name=one.name).code == 404

    successor = sign_up(api, one.name)
    assert api.call("poker.EraseUser", OPERATOR_TOKEN, **form) == erased
    assert call_as(api, successor, "GetGameHistory")["games"] == []
    for token in (one.token, seat_token):
        assert api.refused("poker.GetGame", token, player=one.name, game_urlsafe_key=key).code == 401
    assert api.refused("poker.RedeemRecoveryCode", code=code).code == 401


async def test_an_erasure_that_was_cut_short_is_finished_by_the_next_and_leaves_no_trace(room, monkeypatch):
    leaver, bob = await room.sign_up("leaver", "bob")
    for _ in range(3):
        await room.new_game(leaver, bob)

    def fail(*_):
        raise store_unavailable("the test says so")

    with monkeypatch.context() as patch, pytest.raises(Refusal):
        patch.setattr(play, "forfeit", fail)
        await room.call("EraseUser", name="leaver")
    erased = await room.call("EraseUser", name="leaver")

    assert erased.forfeited_games == 3
    assert "leaver" not in repr([await room.records(kind) for kind in room.casino.kinds])
    assert {letter.to for letter in await room.new_mail()} == {bob.email}
    assert [action.subject for action in await room.records(OperatorAction)] == [erased.user_id]
    assert [(row.name, row.stats) for row in (await room.call("GetUserRankings")).player_ranks] == [("bob", "3-0-0")]
    scored = sum(game.points(seat) for game in await room.records(Game) for seat in (0, 1))
    assert sum(user.points for user in await room.records(User)) == scored == 12
