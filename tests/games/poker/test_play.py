from functools import partial

import httpx
import pytest

from fairtable_server.core import fair
from fairtable_server.core.cards import CARD_BY_ID, CARD_IDS
from fairtable_server.core.ids import new_reference
from fairtable_server.games.poker import rules
from tests.support.api import HttpApi, Refused
from tests.support.play import at_once, new_id
from tests.support.poker import call_as, card_ids, finish, forfeit, hand, move, new_game, sign_up, start_game
from tests.support.server import Server

GAME_CALLS = ("MakeMove", "CancelGame", "GetUserHand", "GetGame")
PLAYER_CALLS = {"GetUserGames": {}, "GetGameHistory": {}, "GetSeeds": {}, "SetClientSeed": {"client_seed": "x"}}


def refusal(step, *arguments, **fields):
    with pytest.raises(Refused) as caught:
        step(*arguments, **fields)
    return caught.value.code, caught.value.reason


@pytest.mark.parametrize("exchanges", [(0, 0), (2, 3), (5, 5)])
def test_a_game_follows_from_its_seeds(api, exchanges):
    one, two, key = start_game(api)
    game = finish(api, one, two, key, exchanges)

    proof = game["proof"]
    deck = [CARD_IDS[card] for card in fair.draw(proof["server_seed"], proof["client_seed"], proof["nonce"], 52, 20)]
    first, second = exchanges
    assert fair.commitment(proof["server_seed"]) == proof["server_seed_hash"]
    assert card_ids(game["player_one_start_hand"] + game["player_two_start_hand"]) == deck[:10]
    assert (game["player_one_discards"], game["player_two_discards"]) == (deck[:first], deck[5 : 5 + second])
    hands = deck[first:5] + deck[10 : 10 + first], deck[5 + second : 10] + deck[10 + first : 10 + first + second]
    assert (card_ids(game["player_one_end_hand"]), card_ids(game["player_two_end_hand"])) == hands
    winner = rules.winning_seat([[CARD_BY_ID[card] for card in cards] for cards in hands])
    expected = {0: (one.name, 3, 1), 1: (two.name, 1, 3), None: ("", 2, 2)}[winner]
    assert (game["winner"], game["player_one_points"], game["player_two_points"]) == expected
    assert (game["game"], game["game_over"], game["is_forfeit"], game["active_player"]) == ("poker", True, False, "")
    assert call_as(api, one, "GetGameHistory")["games"] == [game]
    assert call_as(api, two, "GetGame", key) == game | {"player": two.name}


def test_the_routes_and_fields_over_plain_http(server):
    with httpx.Client(base_url=f"{server.url}/api/poker/v1/", trust_env=False) as http:
        one, two = new_id(), new_id()
        tokens = [http.post("user/create", json={"name": n, "email": f"{n}@example.com"}).json() for n in (one, two)]
        http.headers["Authorization"] = f"Bearer {tokens[0]['token']}"
        game = http.post("game/new", json={"player_one": one, "player_two": two}).json()
        fresh = {"player_one": one, "player_two": two, "active_player": one, "game_over": False, "is_forfeit": False}
        assert game.items() >= (fresh | {"winner": ""}).items()
        seat = {"player": one, "game_urlsafe_key": game["game_urlsafe_key"]}
        assert http.get("user/games", params={"player": one}).json()["games"] == [game]

        held = http.get("game/user/hand", params=seat).json()
        assert (held["name"], held["state"], len(held["cards"])) == (one, "STARTING", 5)
        assert all(card["card_id"] == f"{card['suit']}_{card['name']}" for card in held["cards"])
        typed = f" {held['cards'][0]['card_id'].upper()} "
        moved = http.put("game/action", json=seat | {"card_ids_to_exchange": [typed]}).json()
        assert moved["message"] and moved["cards"][:4] == held["cards"][1:]
        ending = {"name": one, "state": "ENDING", "cards": moved["cards"]}
        assert http.get("game/user/hand", params=seat).json() == ending

        assert http.put("user/cancel-game", json=seat).json()["message"]
        assert http.get("user/history", params={"player": one}).json()["games"][0]["winner"] == two
        assert http.get("user/ranking").json()["player_ranks"][0].keys() == {"name", "stats", "points", "rank"}
        assert http.post("user/recover", json={"player": one}).json()["message"]
        paytable = http.get("paytable").json()
        assert (paytable["win_points"], len(paytable["hand_ranks"])) == (3, 10)


def test_a_name_is_not_a_credential(api):
    one, two, key = start_game(api)
    forged = one.token[:-1] + ("0" if one.token[-1] != "0" else "1")
    for rpc, fields in (PLAYER_CALLS | {rpc: {"game_urlsafe_key": key} for rpc in GAME_CALLS}).items():
        for token in (None, "nonsense", forged, key):
            for name in (one.name, "nobody"):
                assert api.refused(f"poker.{rpc}", token, player=name, **fields).code == 401
        assert api.refused(f"poker.{rpc}", two.token, player=one.name, **fields).code == 403
        assert api.refused(f"poker.{rpc}", one.token, player="nobody", **fields).code == 404
        assert api.refused(f"poker.{rpc}", one.token, **fields).code == 400
    assert call_as(api, one, "GetGame", key)["active_player"] == one.name


def test_a_game_is_for_its_two_players(api):
    one, _, key = start_game(api)
    outsider = sign_up(api)
    for rpc in GAME_CALLS:
        assert refusal(call_as, api, outsider, rpc, key) == (403, "NOT_IN_GAME")
        assert refusal(call_as, api, one, rpc, new_reference(0)) == (404, "GAME_NOT_FOUND")
        assert refusal(call_as, api, one, rpc, key[:-1]) == (400, "MALFORMED_GAME_KEY")


def test_either_player_and_nobody_else_starts_a_game(api):
    one, two, outsider = sign_up(api), sign_up(api), sign_up(api)
    pair = {"player_one": one.name, "player_two": two.name}
    assert api.refused("poker.NewGame", **pair).code == 401
    assert api.refused("poker.NewGame", outsider.token, **pair).code == 403
    for opponent, code in (("nobody", 404), (f" {one.name.upper()}", 400), ("", 400)):
        assert api.refused("poker.NewGame", one.token, **pair | {"player_two": opponent}).code == code
    assert call_as(api, one, "GetUserGames")["games"] == []
    assert api.call("poker.NewGame", two.token, **pair)["active_player"] == one.name


def test_a_refused_move_changes_nothing(api):
    one, two, key = start_game(api)
    own, other = hand(api, one, key), hand(api, two, key)
    before = call_as(api, one, "GetGame", key)
    assert refusal(move, api, one, key, own + other[:1]) == (400, "TOO_MANY_CARDS")
    assert refusal(move, api, one, key, [own[0], own[0].upper()]) == (400, "CARD_NAMED_TWICE")
    assert refusal(move, api, one, key, [own[0], other[0]]) == (400, "CARD_NOT_HELD")
    assert refusal(move, api, one, key, ["joker"]) == (400, "UNKNOWN_CARD")
    assert refusal(move, api, two, key) == (403, "NOT_YOUR_TURN")
    assert call_as(api, one, "GetGame", key) == before

    move(api, one, key)
    assert refusal(move, api, one, key) == (403, "NOT_YOUR_TURN")
    assert move(api, two, key)["game_over"]
    for player in (one, two):
        assert refusal(move, api, player, key) == refusal(forfeit, api, player, key) == (403, "GAME_OVER")


def test_a_forfeit_loses_whoever_is_to_move(api):
    one, two, key = start_game(api)
    forfeit(api, two, key)
    (game,) = call_as(api, one, "GetGameHistory")["games"]
    assert (game["is_forfeit"], game["winner"]) == (True, one.name)
    assert (game["player_one_points"], game["player_two_points"]) == (3, 1)
    assert card_ids(game["player_two_start_hand"]) == hand(api, two, key)
    assert game["player_one_end_hand"] == game["player_two_end_hand"] == []
    assert call_as(api, two, "GetUserGames")["games"] == []


def test_repeats_get_the_first_answer(api):
    one, two = sign_up(api), sign_up(api)
    challenge = partial(api.call, "poker.NewGame", one.token, player_one=one.name, player_two=two.name, request_id="n")
    game = challenge()
    key = game["game_urlsafe_key"]
    cards = hand(api, one, key)[:2]
    assert refusal(move, api, one, key, hand(api, two, key), request_id="m")[0] == 400
    moved = move(api, one, key, cards, request_id="m")
    # Ids are each player's own.
    given_up = forfeit(api, two, key, request_id="m")

    assert challenge() == game
    assert move(api, one, key, reversed(cards), request_id="m") == moved
    assert forfeit(api, two, key, request_id="m") == given_up
    assert refusal(move, api, one, key, request_id="m") == (409, "REQUEST_ID_REUSED")
    assert refusal(challenge, client_seed="other") == (409, "REQUEST_ID_REUSED")
    assert call_as(api, one, "GetUserGames")["games"] == []


def test_both_players_seed_the_deal_under_a_commitment_that_they_saw(api):
    one, two = sign_up(api), sign_up(api)
    commitment = call_as(api, two, "GetSeeds")["server_seed_hash"]
    seen = call_as(api, one, "GetSeeds", opponent=two.name)
    assert seen["opponent_server_seed_hash"] == commitment
    chosen = call_as(api, two, "SetClientSeed", client_seed=" lucky ", request_id="s")
    assert chosen == {"server_seed_hash": commitment, "client_seed": "lucky"}

    key = new_game(api, one, two, client_seed="mine", server_seed_hash=commitment.upper())
    game = finish(api, one, two, key)
    assert (game["player_one_client_seed"], game["player_two_client_seed"]) == ("mine", "lucky")
    assert game["proof"]["client_seed"] == "mine:lucky"
    assert fair.commitment(game["proof"]["server_seed"]) == commitment

    assert refusal(new_game, api, one, two, server_seed_hash=commitment)[1] == "SEED_CHANGED"
    assert call_as(api, two, "SetClientSeed", client_seed="lucky", request_id="s") == chosen
    rematch = call_as(api, one, "GetGame", new_game(api, two, one))["proof"]
    assert (rematch["server_seed_hash"], rematch["client_seed"]) == (seen["server_seed_hash"], "lucky:fairtable")
    assert refusal(call_as, api, one, "GetSeeds", opponent="nobody")[0] == 404
    assert refusal(call_as, api, one, "SetClientSeed", client_seed=" ")[0] == 400


def test_simultaneous_challenges_never_share_a_seed(api):
    one, two = sign_up(api), sign_up(api)
    games = at_once([partial(api.call, "poker.NewGame", one.token, player_one=one.name, player_two=two.name)] * 10)
    assert len({game["server_seed_hash"] for game in games}) == 10


def test_fifty_simultaneous_moves_and_forfeits_happen_one_at_a_time(api):
    one, two, key = start_game(api)
    cards = {player: hand(api, player, key) for player in (one, two)}
    attempts = [(move, (one, two)[n % 2], n % 6) for n in range(44)] + [(forfeit, one, 0), (forfeit, two, 0)] * 3
    outcomes = at_once(
        [partial(step, api, who, key, *[cards[who][:count]] * (step is move)) for step, who, count in attempts]
    )

    assert {outcome.code for outcome in outcomes if isinstance(outcome, Refused)} == {403}
    done = [(step, who, reply) for (step, who, _), reply in zip(attempts, outcomes, strict=True) if type(reply) is dict]
    (game,) = call_as(api, one, "GetGameHistory")["games"]
    for player, side in ((one, "player_one"), (two, "player_two")):
        finals = [reply["cards"] for step, who, reply in done if step is move and who == player]
        assert finals == ([game[f"{side}_end_hand"]] if game[f"{side}_end_hand"] else [])
    quitters = [who.name for step, who, _ in done if step is forfeit]
    assert len(quitters) == game["is_forfeit"] == (not game["player_two_end_hand"])
    assert game["winner"] not in quitters
    ranks = all_ranks(api)
    assert (ranks[one.name], ranks[two.name]) == (game["player_one_points"], game["player_two_points"])


def all_ranks(api):
    points, token = {}, ""
    while True:
        page = api.call("poker.GetUserRankings", page_size=100, page_token=token)
        points |= {row["name"]: row["points"] for row in page["player_ranks"]}
        if not (token := page["next_page_token"]):
            return points


def test_an_open_game_goes_on_after_a_kill(new_store_settings, tmp_path):
    with Server(tmp_path, env=new_store_settings()) as server:
        with HttpApi(server) as api:
            one, two, key = start_game(api)
            dealt, cards = hand(api, two, key), hand(api, one, key)[:3]
            moved = move(api, one, key, cards, request_id="m")
        server.kill()
        with HttpApi(server.start()) as api:
            assert move(api, one, key, cards, request_id="m") == moved
            assert card_ids(move(api, two, key)["cards"]) == dealt
            assert call_as(api, two, "GetGame", key)["player_one_end_hand"] == moved["cards"]
