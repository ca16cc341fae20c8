"""Anyone may ask for a recovery code, so asking must neither tell on a player nor use up their mail."""

import time

import pytest

from fairtable_server.core.errors import Refusal
from fairtable_server.core.time import DAY_MS, HOUR_MS
from fairtable_server.mail.records import Mail
from tests.support.api import HttpApi
from tests.support.in_process import InProcess
from tests.support.play import new_id
from tests.support.poker import forfeit, mails, move, new_game, sign_up, wait_for_mail
from tests.support.server import Server, wait_until


def test_a_stranger_cannot_use_up_a_players_mail_by_asking_for_codes(tmp_path):
    with Server(tmp_path, env={"MAILS_PER_ADDRESS_PER_HOUR": 6}) as server, HttpApi(server) as api:
        player = sign_up(api)
        assert len({api.call("poker.RecoverUser", name=player.name)["message"] for _ in range(20)}) == 1
        new_game(api, player, sign_up(api))
        wait_for_mail(server, player.email, "new game")
        letters = mails(server, player.email, "recover")
        assert len(letters) == 3

        api.call("poker.RedeemRecoveryCode", code=letters[0].value("Code"))
        api.call("poker.RecoverUser", name=player.name)
        wait_until(lambda: len(mails(server, player.email, "recover")) == 4)


def test_a_code_is_withheld_only_while_earlier_ones_still_work(tmp_path):
    with InProcess(tmp_path) as api:
        player, staged = sign_up(api), []
        for wait_ms in (0, 0, 0, HOUR_MS - 1, 1):
            api.now_ms += wait_ms
            api.call("poker.RecoverUser", name=player.name)
            staged.append(api.count(Mail))
    assert staged == [1, 2, 3, 3, 4]


def test_a_reply_about_an_unknown_address_comes_no_sooner_than_mailing_could_take(tmp_path):
    with Server(tmp_path) as server, HttpApi(server) as api:
        for address in (sign_up(api).email, f"{new_id()}@example.com"):
            began = time.monotonic()
            api.call("poker.RecoverUser", email=address)
            assert time.monotonic() - began > 0.49


def test_a_strangers_challenges_hold_back_none_of_a_players_own_mail(tmp_path):
    with Server(tmp_path, env={"MAILS_PER_ADDRESS_PER_HOUR": 3}) as server, HttpApi(server) as api:
        player, friend, stranger = sign_up(api), sign_up(api), sign_up(api)
        for _ in range(4):
            key = new_game(api, stranger, player)
            move(api, stranger, key)
            forfeit(api, stranger, key)
        wait_until(lambda: len(mails(server, player.email)) >= 3)

        key = api.call("poker.NewGame", player.token, player_one=friend.name, player_two=player.name)[
            "game_urlsafe_key"
        ]
        move(api, friend, key)
        wait_until(lambda: sum(key in letter.body for letter in mails(server, player.email)) == 2, what="the turn")
        api.call("poker.RecoverUser", name=player.name)
        wait_for_mail(server, player.email, "recover")
        assert len(mails(server, player.email)) == 3 + 3


async def test_a_code_from_a_clock_that_was_ahead_does_not_last_that_much_longer(room):
    (player,) = await room.sign_up("ann")
    room.now_ms += 30 * DAY_MS
    await room.call("RecoverUser", name=player.name)
    room.now_ms -= 29 * DAY_MS
    (letter,) = await room.new_mail("recover")
    with pytest.raises(Refusal, match="expired"):
        await room.call("RedeemRecoveryCode", code=letter.value("Code"))
