"""Commitments, client seeds, rotation, history and paytables, as a player meets them."""

from decimal import Decimal
from fractions import Fraction
from math import floor, prod

from tests.engine.fairness import reference
from tests.engine.fairness.support import (
    COVERING_BETS,
    drawn_hand,
    play_out,
    rotated_rolls,
    save_spin_pages,
    showdown,
    summary,
    verified,
    verify_saved,
)
from tests.support.play import at_once, bet, guest, new_id, normal_session
from tests.support.poker import call_as, card_ids, forfeit, new_game, sign_up


def spin(api, session, **fields):
    return api.call("roulette.Spin", session, bets=COVERING_BETS, **fields)


def start(api, token, **fields):
    return api.call("mines.StartRound", token=token, betAmount=1, mineCount=12, **fields)


def test_roulette_spins_under_the_commitment_shown_before_the_client_seed(api):
    created = api.call("roulette.CreateSession", gameMode="testing", balance=100)
    session = created["sessionId"]
    pockets = [spin(api, session, **fields)["winningNumber"] for fields in ({}, {"clientSeed": " mine "}, {})]
    seed = api.call("roulette.EndSession", session)["serverSeed"]
    assert reference.sha256(seed) == created["serverSeedHash"]
    client_seeds = (created["clientSeed"], "mine", "mine")
    assert pockets == [reference.pocket(seed, each, nonce) for nonce, each in enumerate(client_seeds, 1)]


def test_mines_are_laid_under_the_commitment_shown_before_the_client_seed(api):
    token = guest(api)
    seen = []
    for client_seed in ("first", "second"):
        seen.append(api.call("mines.GetCurrentRound", token=token)["nextServerSeedHash"])
        api.refused("mines.StartRound", token=token, betAmount=5000, mineCount=12)
        round_id = start(api, token, clientSeed=client_seed, serverSeedHash=seen[-1])["roundId"]
        mines = play_out(api, round_id)["minePositions"]
        seed = api.call("mines.GetRound", roundId=round_id)["proof"]["serverSeed"]
        assert reference.sha256(seed) == seen[-1]
        assert mines == sorted(reference.draw(seed, client_seed, 1, 25, 12))
    assert seen[0] != seen[1]
    stale = api.refused("mines.StartRound", token=token, betAmount=1, mineCount=1, serverSeedHash=seen[1])
    assert stale.reason == "SEED_CHANGED"


def test_poker_deals_under_the_commitment_that_both_saw_from_both_client_seeds(api):
    one, two = sign_up(api), sign_up(api)
    seen = call_as(api, two, "GetSeeds")["server_seed_hash"]
    assert call_as(api, one, "GetSeeds", opponent=two.name)["opponent_server_seed_hash"] == seen
    call_as(api, two, "SetClientSeed", client_seed="second")
    key = showdown(api, one, two, (3, 0), (1, 2, 4), client_seed="first", server_seed_hash=seen)
    game = call_as(api, two, "GetGame", key)
    assert reference.sha256(game["proof"]["server_seed"]) == seen
    deck = [
        reference.CARD_IDS[card] for card in reference.draw(game["proof"]["server_seed"], "first:second", 1, 52, 15)
    ]
    assert card_ids(game["player_one_start_hand"] + game["player_two_start_hand"]) == deck[:10]
    assert card_ids(game["player_one_end_hand"]) == [deck[place] for place in (1, 2, 4, 10, 11)]
    assert card_ids(game["player_two_end_hand"]) == [deck[place] for place in (5, 8, 12, 13, 14)]
    stale = api.refused("poker.NewGame", one.token, player_one=one.name, player_two=two.name, server_seed_hash=seen)
    assert stale.reason == "SEED_CHANGED"


def test_games_dealt_at_once_never_share_a_seed(api):
    one, two = sign_up(api), sign_up(api)
    at_once([lambda: new_game(api, one, two)] * 4)
    commitments = [game["server_seed_hash"] for game in call_as(api, one, "GetUserGames")["games"]]
    commitments.append(call_as(api, two, "GetSeeds")["server_seed_hash"])
    assert len(set(commitments)) == len(commitments) > 2


def test_a_revealed_roulette_seed_is_never_drawn_from_again(api):
    session = normal_session(api, 1000)
    rotations = []

    def rotate():
        revealed = api.call("roulette.RotateSeed", session)
        rotations.append((revealed["revealedServerSeedHash"], api.call("roulette.GetSession", session)["nextNonce"]))

    spin(api, session)
    rotate()
    at_once([lambda: spin(api, session), lambda: spin(api, session), rotate] * 3)
    spin(api, session)
    api.call("roulette.EndSession", session)
    assert api.refused("roulette.Spin", session, bets=COVERING_BETS).code == 401
    page = api.call("roulette.ListSpins", session, pageSize=100)
    assert verify_saved(page).exit_code == 0
    for commitment, next_nonce in rotations:
        later = [each["proof"]["serverSeedHash"] for each in page["spins"] if each["proof"]["nonce"] >= next_nonce]
        assert later and commitment not in later


def test_a_rotation_reveals_the_old_seed_alone_and_once(api):
    session = normal_session(api)
    committed = api.call("roulette.GetSession", session)["serverSeedHash"]
    spin(api, session)
    rotated = api.call("roulette.RotateSeed", session, requestId=(request := new_id()))
    spin(api, session)
    assert api.call("roulette.RotateSeed", session, requestId=request) == rotated
    assert reference.sha256(rotated["revealedServerSeed"]) == rotated["revealedServerSeedHash"] == committed
    newer, older = (each["proof"] for each in api.call("roulette.ListSpins", session)["spins"])
    assert older["serverSeed"] == rotated["revealedServerSeed"]
    assert "serverSeed" not in newer and newer["serverSeedHash"] == rotated["serverSeedHash"] != committed


def test_history_outlives_the_session_and_pages_across_runs_and_rotations(api):
    session = normal_session(api, 1000)
    pockets = []
    for run in (7, 1, 13):
        pockets += api.call("roulette.Autoplay", session, bets=COVERING_BETS, spinCount=run)["winningNumbers"]
        api.call("roulette.RotateSeed", session, requestId=new_id())
        pockets.append(spin(api, session, clientSeed=f"after {run}", requestId=new_id())["winningNumber"])
    api.call("roulette.EndSession", session)
    for page_size in (1, 5, 8, 24, 100):
        pages = save_spin_pages(api, session, page_size)
        assert len(pages) == -(-24 // page_size)
        listed = [(int(each["proof"]["nonce"]), each.get("winningNumber", 0)) for p in pages for each in p["spins"]]
        assert listed == list(enumerate(pockets, 1))[::-1]
        assert summary(verify_saved(*pages)) == verified(24)


def test_a_page_token_keeps_its_place_while_play_goes_on(api):
    session = normal_session(api, 1000)
    api.call("roulette.Autoplay", session, bets=COVERING_BETS, spinCount=5)
    token = api.call("roulette.ListSpins", session, pageSize=2)["nextPageToken"]
    spin(api, session)
    rest = api.call("roulette.ListSpins", session, pageToken=token)["spins"]
    assert [each["proof"]["nonce"] for each in rest] == [3, 2, 1]


def test_mines_and_poker_histories_page_newest_first(api):
    token, one, two = guest(api), sign_up(api), sign_up(api)
    rounds = [play_out(api, start(api, token)["roundId"])["roundId"] for _ in range(3)]
    first = api.call("mines.ListRounds", token=token, pageSize=2)
    last = api.call("mines.ListRounds", token=token, pageSize=2, pageToken=first["nextPageToken"])
    assert [game["roundId"] for game in first["rounds"] + last["rounds"]] == rounds[::-1]
    assert (last["nextPageToken"], summary(verify_saved(first, last))) == ("", verified(3))

    keys = [showdown(api, one, two) for _ in range(3)]
    first = call_as(api, two, "GetGameHistory", page_size=2)
    last = call_as(api, two, "GetGameHistory", page_size=2, page_token=first["next_page_token"])
    assert [game["game_urlsafe_key"] for game in first["games"] + last["games"]] == keys[::-1]
    assert (last["next_page_token"], summary(verify_saved(first, last))) == ("", verified(3))


def test_dice_and_video_poker_histories_page_newest_first(api):
    token = rotated_rolls(api)
    first = api.call("dice.ListBets", token=token, pageSize=2)
    last = api.call("dice.ListBets", token=token, pageSize=2, pageToken=first["nextPageToken"])
    assert [roll["nonce"] for roll in first["rolls"] + last["rolls"]] == [3, 2, 1]
    assert (last["nextPageToken"], summary(verify_saved(first, last))) == ("", verified(3))

    rounds = [drawn_hand(api, token, range(count)) for count in (0, 2, 5)]
    first = api.call("video_poker.ListRounds", token=token, pageSize=2)
    last = api.call("video_poker.ListRounds", token=token, pageSize=2, pageToken=first["nextPageToken"])
    assert [game["roundId"] for game in first["rounds"] + last["rounds"]] == rounds[::-1]
    assert (last["nextPageToken"], summary(verify_saved(first, last))) == ("", verified(3))


def test_the_roulette_paytable_is_what_all_37_pockets_pay(api):
    table = api.call("roulette.GetPaytable")
    assert table["limits"] == {"minStake": Decimal("0.1"), "maxStake": 10_000, "maxPayout": 1_000_000}
    session = api.call("roulette.CreateSession", gameMode="testing", balance=1000)["sessionId"]
    bets = [bet(1, 0), bet(1, "even")]
    spins = [api.call("roulette.Spin", session, bets=bets, winningNumber=pocket) for pocket in range(37)]
    paid = {won["betType"]: won["payout"] for each in spins for won in each["winningBets"]}
    assert paid == {0: table["numberCoefficient"], "even": table["parityCoefficient"]}
    assert Fraction(sum(each["winSum"] for each in spins), 2 * 37) == Fraction(**table["returnToPlayer"])


def test_every_rung_of_the_mines_ladder_returns_97_percent_before_rounding(api):
    table = api.call("mines.GetPaytable")
    assert table["returnToPlayer"] == {"numerator": 97, "denominator": 100}
    assert [ladder["mineCount"] for ladder in table["ladders"]] == list(range(1, 25))
    for mines, ladder in enumerate(table["ladders"], 1):
        survival = [prod(Fraction(25 - mines - n, 25 - n) for n in range(tiles)) for tiles in range(1, 26 - mines)]
        assert ladder["multipliers"] == [Decimal(floor(97 / chance)) / 100 for chance in survival]
    assert api.call("mines.GetPaytable", mineCount=5)["ladders"] == [table["ladders"][4]]


def test_the_poker_paytable_is_what_a_game_scores(api):
    table = api.call("poker.GetPaytable")
    one, two = sign_up(api), sign_up(api)
    forfeit(api, one, (key := new_game(api, one, two)))
    game = call_as(api, one, "GetGame", key)
    assert (game["player_one_points"], game["player_two_points"]) == (table["loss_points"], table["win_points"])
    assert len(table["hand_ranks"]) == 10
