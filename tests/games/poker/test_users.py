import unicodedata
from functools import partial
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.api import HttpApi, Refused
from tests.support.play import at_once, new_id
from tests.support.poker import Player, call_as, mails, new_game, sign_up, wait_for_mail
from tests.support.server import Server, wait_until


def unique(name):
    return f"{name} {new_id()[:8]}"


def test_a_name_is_taken_in_every_spelling(api):
    name = unique("Zoë Straße")
    player = sign_up(api, f"\ufeff  {unicodedata.normalize('NFD', name)} \r\n")
    assert player.name == name
    spellings = (name.upper(), f" {name} ", unicodedata.normalize("NFD", name), name.replace(" ", " \xa0"))
    for spelling in (*spellings, name.replace("Z", "Ｚ\u200d")):
        refused = api.refused("poker.CreateUser", name=spelling, email="other@example.com")
        assert (refused.code, refused.reason) == (409, "NAME_TAKEN")
        assert api.call("poker.GetUserGames", player.token, player=spelling)["games"] == []


@pytest.mark.parametrize("name", ["山田太郎", "علی\u200cرضا", "अर्जुन", "👩\u200d🚀", "<b>&\"x'/%#", "__key__"])
def test_a_name_may_be_in_any_script_and_stays_text(api, server, name):
    one, two = sign_up(api, name := unique(name)), sign_up(api)
    key = new_game(api, one, two)
    assert call_as(api, two, "GetGame", key)["player_one"] == name
    letter = wait_for_mail(server, one.email)
    assert letter.value("Player") == name
    assert parse_qs(urlsplit(letter.value("Link")).fragment)["player"] == [name]


def test_bad_sign_ups_are_refused_by_field(api):
    good = {"name": unique("ann"), "email": "ann@example.com"}
    bad = {
        "name": [
            "",
            "  ",
            "\u200d",
            "\u3164",
            "x" * 65,
            "\u0301" * 20_000,
            "a\nBcc: b",
            "a\0b",
            "a\u202eb",
            "a\u2066b",
        ],
        "email": ["", " ", "ann", "a@b@example.com", "a@example.com\nBcc: b@example.com", "a" * 9000, "=?a?=@a.com"],
    }
    for field, values in bad.items():
        for value in values:
            refused = api.refused("poker.CreateUser", **good | {field: value})
            assert refused.code == 400 and refused.message.startswith(field), value
    assert api.refused("poker.CreateUser", **good | {"name": "(Erased)"}).code == 409
    assert api.call("poker.CreateUser", **good | {"name": good["name"].ljust(64, "x")})["message"]


def test_simultaneous_sign_ups_give_a_name_to_one(api):
    outcomes = at_once([partial(sign_up, api, unique("ann"))] * 20)
    assert sorted(outcome.code if isinstance(outcome, Refused) else 200 for outcome in outcomes) == [200] + [409] * 19


def test_a_repeated_sign_up_gets_the_same_token(api):
    form = {"name": unique("ann"), "email": "ann@example.com", "request_id": new_id()}
    assert api.call("poker.CreateUser", **form) == api.call("poker.CreateUser", **form)
    assert api.refused("poker.CreateUser", **form | {"name": unique("bob")}).reason == "REQUEST_ID_REUSED"
    assert api.refused("poker.CreateUser", **form | {"request_id": "short"}).code == 400


def test_recovery_replaces_the_token_only_when_its_code_is_used(api, server):
    player = sign_up(api)
    api.call("poker.RecoverUser", name=player.name.upper())
    letter = wait_for_mail(server, player.email, "recover")
    code = letter.value("Code")
    assert letter.value("Link") == f"http://localhost:{server.port}/poker#recover={code}&player={player.name}"
    call_as(api, player, "GetUserGames")
    assert api.refused("poker.GetUserGames", code, player=player.name).code == 401
    assert api.refused("poker.RedeemRecoveryCode", code=player.token).code == 401

    form = {"code": f" {code}\n", "request_id": new_id()}
    renewed = api.call("poker.RedeemRecoveryCode", **form)
    call_as(api, Player(renewed["name"], player.email, renewed["token"]), "GetUserGames")
    assert api.refused("poker.GetUserGames", player.token, player=player.name).code == 401
    assert api.call("poker.RedeemRecoveryCode", **form) == renewed
    assert api.refused("poker.RedeemRecoveryCode", code=code).code == 401


def test_recovery_answers_alike_and_mails_only_the_players_own_address(api, server):
    one = sign_up(api)
    two, stranger = sign_up(api, address=one.email), f"{new_id()}@example.com"
    by_address = {"email": one.email.upper(), "request_id": new_id()}
    forms = [{"name": new_id()}, {"email": stranger}, {"name": one.name, "email": stranger}, by_address, by_address]
    assert len({api.call("poker.RecoverUser", **form)["message"] for form in forms}) == 1
    api.call("poker.RecoverUser", name=two.name, email=one.email)

    wait_until(lambda: any(letter.values("Player") == [two.name] for letter in mails(server, one.email)))
    listed = [sorted(letter.values("Player")) for letter in mails(server, one.email)]
    assert sorted(listed, key=len) == [[two.name], sorted([one.name, two.name])]
    assert mails(server, stranger) == []
    assert api.refused("poker.RecoverUser").code == 400


def test_calls_that_cause_mail_or_need_no_token_are_rate_limited(tmp_path):
    with Server(tmp_path, env={"RATE_LIMIT_PER_HOUR": 2}) as server, HttpApi(server) as api:
        one, two = sign_up(api), sign_up(api)
        for _ in range(2):
            key = new_game(api, one, two)
            api.call("poker.RecoverUser", name=one.name)
        assert api.refused("poker.CreateUser", name="third", email="third@example.com").code == 429
        assert api.refused("poker.RecoverUser", name=one.name).code == 429
        assert api.refused("poker.NewGame", one.token, player_one=one.name, player_two=two.name).code == 429
        call_as(api, one, "MakeMove", key)
