"""Players and open play belong to the platform that they came from, wherever that moves."""

import json
import shutil
from contextlib import contextmanager

import pytest

from tests.support.api import HttpApi
from tests.support.platform import Platform
from tests.support.server import wait_until
from tests.wallet.steps import OPEN_PLAYS, SEEDED_PLAYS, DicePlay, MinesPlay, RoulettePlay, assert_audit_passes


@contextmanager
def served(folder, wallet="wallet", platform_id=None):
    """The same game store, on the wallet that is kept in this folder. The wallet has a new address every time."""
    with (
        Platform(folder / wallet) as platform,
        platform.game_server(folder, {"PLATFORM_ID": platform_id}) as server,
        HttpApi(server) as api,
    ):
        yield platform, server, api


def open_plays(platform, api):
    """One in each game, with what it will pay in cents."""
    plays = [kind(platform.session(1000)) for kind in OPEN_PLAYS.values()]
    return {play: play.play(api) for play in plays}


def assert_paid_once(platform, api, plays):
    for play, cents in plays.items():
        wait_until(lambda play=play: not play.end(api)["pending"], what="the payout")
        assert [moved for moved in platform.movements(play.token) if moved[0] != "debit"] == [("credit", cents)]


@pytest.mark.parametrize("ids", [(None, None), ("one", "another")])
def test_another_platforms_player_of_the_same_id_is_someone_else(tmp_path, ids):
    with Platform(tmp_path / "old") as platform:
        token = platform.session(1000)
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    plays = [kind(token) for kind in SEEDED_PLAYS.values()]
    with served(tmp_path, "old", ids[0]) as (_, _, api):
        first = [play.start(api, clientSeed="private") for play in plays]
        old_seeds = [play.seeds(api) for play in plays]

    with served(tmp_path, "new", ids[1]) as (platform, server, api):
        for play, old_start, seeds in zip(plays, first, old_seeds, strict=True):
            assert "round" not in api.call(play.current_rpc, token=token)
            assert play.history(api) == [] and not set(play.seeds(api).values()) & set(seeds.values())
            # Even the old player's request id is free.
            assert play.start(api, clientSeed="private") != old_start
        assert platform.movements(token).count(("debit", -500)) == len(plays)
        assert_audit_passes(server)


def test_a_payout_waits_for_its_own_platform_and_an_id_set_after_a_move_strands_nothing(tmp_path):
    with served(tmp_path) as (platform, _, api):
        old_url, before = platform.url, open_plays(platform, api)
    with served(tmp_path) as (platform, server, api):
        assert all(play.end(api)["pending"] for play in before) and platform.calls == []
        since = open_plays(platform, api)
        server.stop()
        server.env["PLATFORM_ID"] = old_url.upper() + "/"
        with HttpApi(server.start()) as restarted:
            assert_paid_once(platform, restarted, before | since)
            later = open_plays(platform, restarted)
    with served(tmp_path, platform_id=old_url) as (platform, server, api):
        assert_paid_once(platform, api, later)
        assert_audit_passes(server)


def test_with_an_id_a_platform_keeps_its_players_through_two_moves(tmp_path):
    plays = {}
    for _ in range(2):
        with served(tmp_path, platform_id="main") as (platform, _, api):
            plays |= open_plays(platform, api)
    with served(tmp_path, platform_id="main") as (platform, _, api):
        for play in plays:
            if round_id := play.started.get("roundId"):
                assert api.call(play.current_rpc, token=play.token)["round"]["roundId"] == round_id
        assert_paid_once(platform, api, plays)


def test_an_id_may_be_given_to_a_platform_before_it_moves(tmp_path):
    with served(tmp_path) as (platform, server, api):
        plays = open_plays(platform, api)
        server.stop()
        server.env["PLATFORM_ID"] = "main"
        server.start()
    with served(tmp_path, platform_id="main") as (platform, _, api):
        assert_paid_once(platform, api, plays)


@contextmanager
def restarted_with_id(server, platform_id):
    server.stop()
    server.env["PLATFORM_ID"] = platform_id
    with HttpApi(server.start()) as api:
        yield api


def dice_pages(api, token):
    pages = [api.call("dice.ListBets", token=token, pageSize=2)]
    while page_token := pages[-1].get("nextPageToken"):
        pages.append(api.call("dice.ListBets", token=token, pageSize=2, pageToken=page_token))
    return pages


def rolls_by_pages(api, token):
    return [roll for page in dice_pages(api, token) for roll in page["rolls"]]


def test_rolls_made_before_the_id_was_set_are_listed_in_order_and_get_their_proof(tmp_path):
    def roll(api, times):
        return [DicePlay(token).start(api)["reference"] for _ in range(times)]

    with served(tmp_path) as (platform, _, api):
        old_url, token = platform.url, platform.session(1000)
        made = roll(api, 2)
    with served(tmp_path) as (platform, server, api):
        made += roll(api, 3)
        with restarted_with_id(server, old_url) as api:
            made += roll(api, 2)
            rolls = rolls_by_pages(api, token)
            assert [each["reference"] for each in rolls] == made[::-1]
            assert not any(each["proof"].get("serverSeed") for each in rolls)
            assert DicePlay(platform.session(1000)).history(api) == []

            api.call("dice.RotateSeed", token=token)
            saved = []
            for number, page in enumerate(dice_pages(api, token)):
                saved.append(tmp_path / f"page{number}.json")
                saved[-1].write_text(json.dumps(page, default=float))
            verified = server.command("verify", *map(str, saved))
            assert verified.returncode == 0, verified.stdout + verified.stderr
            roll(api, 1)
            newest, *rolls = rolls_by_pages(api, token)
            assert not newest["proof"].get("serverSeed")
            assert len({each["proof"]["serverSeed"] for each in rolls}) == 2
        assert_audit_passes(server)


def test_a_round_left_open_at_each_address_is_current_in_turn(tmp_path):
    with served(tmp_path) as (platform, _, api):
        old_url, token = platform.url, platform.session(1000)
        (before := MinesPlay(token)).play(api)
    with served(tmp_path) as (_, server, api):
        (since := MinesPlay(token)).play(api)
        with restarted_with_id(server, old_url) as api:
            assert since.history(api)[0]["roundId"] == since.started["roundId"]
            for play in (before, since):
                assert api.call(play.current_rpc, token=token)["round"]["roundId"] == play.started["roundId"]
                play.end(api)
            assert "round" not in api.call(since.current_rpc, token=token)


def test_a_bet_repeated_after_the_id_was_set_is_debited_once(tmp_path):
    with served(tmp_path) as (platform, _, _):
        old_url, token = platform.url, platform.session(1000)
    with served(tmp_path) as (platform, server, api):
        plays = [kind(token) for kind in (DicePlay, MinesPlay, RoulettePlay)]
        first = [play.start(api) for play in plays]
        with restarted_with_id(server, old_url) as api:
            assert [play.start(api) for play in plays] == first
        assert platform.movements(token).count(("debit", -500)) == len(plays)


def test_a_list_of_old_urls_joins_a_platform_that_moved_twice(tmp_path):
    urls, plays = [], {}
    for _ in range(2):
        with served(tmp_path) as (platform, _, api):
            urls.append(platform.url)
            plays |= open_plays(platform, api)
    with served(tmp_path) as (platform, server, api):
        plays |= open_plays(platform, api)
        # The first attempt leaves one out, so a platform that has taken in another is itself merged.
        with restarted_with_id(server, urls[1]):
            pass
        with restarted_with_id(server, f"{urls[0]} , {urls[1].upper()}/,") as api:
            for play in plays:
                if round_id := play.started.get("roundId"):
                    assert api.call(play.current_rpc, token=play.token)["round"]["roundId"] == round_id
            assert_paid_once(platform, api, plays)
        assert_audit_passes(server)
