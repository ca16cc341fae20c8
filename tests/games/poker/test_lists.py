import time
from functools import partial

from tests.support.api import FACES
from tests.support.poker import call_as, forfeit, new_game, sign_up
from tests.support.server import Server


def pages(fetch, field):
    found, token = [], ""
    while True:
        page = fetch(page_token=token)
        found.append(page[field])
        if not (token := page["next_page_token"]):
            return found


def test_games_and_history_are_paged_newest_first(api):
    one, two = sign_up(api), sign_up(api)
    keys = []
    for number in range(8):
        keys.append(new_game(api, *((one, two) if number % 2 else (two, one))))
        time.sleep(0.002)
    for number in (5, 0, 3):
        forfeit(api, one, keys[number])
        time.sleep(0.002)

    def listed(rpc):
        found = pages(lambda **page: call_as(api, one, rpc, page_size=2, **page), "games")
        return [[keys.index(game["game_urlsafe_key"]) for game in page] for page in found]

    assert listed("GetUserGames") == [[7, 6], [4, 2], [1]]
    assert listed("GetGameHistory") == [[3, 0], [5]]
    token = call_as(api, one, "GetUserGames", page_size=1)["next_page_token"]
    assert api.refused("poker.GetUserGames", two.token, player=two.name, page_token=token).code == 400
    assert api.refused("poker.GetUserRankings", page_token=token).code == 400


def test_equal_points_share_a_rank_across_pages(new_store_settings, tmp_path):
    with Server(tmp_path, env=new_store_settings()) as server, FACES["http"](server) as api:
        assert api.call("poker.GetUserRankings")["player_ranks"] == []
        ann, bob, cy, di, eve, _ = (sign_up(api, name) for name in ("Ann", "bob", "Cy D", "Di", "Eve", "Flo"))
        for winner, loser in ((eve, di), (eve, ann), (bob, di), (cy, di)):
            forfeit(api, loser, new_game(api, winner, loser))
        expected = [
            ("Eve", "2-0-0", 6, 1),
            ("bob", "1-0-0", 3, 2),
            ("Cy D", "1-0-0", 3, 2),
            ("Di", "0-0-3", 3, 2),
            ("Ann", "0-0-1", 1, 5),
            ("Flo", "0-0-0", 0, 6),
        ]
        for face in FACES.values():
            with face(server) as reader:
                for size in (1, 2, 3, 100):
                    found = pages(partial(reader.call, "poker.GetUserRankings", page_size=size), "player_ranks")
                    rows = [(row["name"], row["stats"], row["points"], row["rank"]) for page in found for row in page]
                    assert rows == expected
