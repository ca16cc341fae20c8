"""Any text that can be shown is a client seed, and `fairtable verify` reads it as the server did."""

import pytest

from tests.engine.fairness import reference
from tests.engine.fairness.support import COVERING_BETS, play_out, save, summary, verified, verify, verify_saved
from tests.support.play import guest, normal_session
from tests.support.poker import call_as, forfeit, new_game, sign_up

# As typed, and as drawn from.
SEEDS = {
    "no-break space": ("lucky\u00a0day", "lucky\u00a0day"),
    "narrow and wide spaces": ("1\u202f000\u3000回", "1\u202f000\u3000回"),
    "emoji with joiners": ("👩\u200d👩\u200d👧 ❤\ufe0f", "👩\u200d👩\u200d👧 ❤\ufe0f"),
    "Persian": ("می\u200cخواهم\u200f", "می\u200cخواهم\u200f"),
    "soft hyphen": ("Glücks\u00adtag", "Glücks\u00adtag"),
    "pasted": ("\ufeff\u00a0cafe\u0301  noir\r\n", "café  noir"),
    "pasted after a space": (" \ufeffx\ufeff", "x"),
}


@pytest.mark.parametrize(("typed", "used"), SEEDS.values(), ids=SEEDS)
def test_the_server_and_verify_agree(api, typed, used):
    session = normal_session(api)
    api.call("roulette.Spin", session, bets=COVERING_BETS, clientSeed=typed)
    api.call("roulette.EndSession", session)
    round_id = api.call("mines.StartRound", token=guest(api), betAmount=1, mineCount=12, clientSeed=typed)["roundId"]
    mines = play_out(api, round_id)["minePositions"]
    one, two = sign_up(api), sign_up(api)
    forfeit(api, one, key := new_game(api, one, two, client_seed=typed))

    spins, board = save(api, "roulette.ListSpins", session), save(api, "mines.GetRound", roundId=round_id)
    game = call_as(api, one, "GetGame", key)
    assert [spins["spins"][0]["proof"]["clientSeed"], board["proof"]["clientSeed"]] == [used, used]
    assert game["player_one_client_seed"] == used
    assert summary(verify_saved(spins, board, game)) == verified(3)

    drawn = reference.draw(seed := board["proof"]["serverSeed"], used, 1, 25, 12)
    assert sorted(drawn) == mines
    for given in (typed, used):
        result = verify("mines", "--server-seed", seed, "--client-seed", given, "--nonce", 1, "--mines", 12)
        assert result.stdout.splitlines()[-1] == " ".join(map(str, drawn))


@pytest.mark.parametrize("typed", ["a\nb", "a\0b", "a\u2028b", "a\u202eb", "é" * 65])
def test_a_seed_that_could_not_be_shown_is_refused(api, typed):
    refused = api.refused("roulette.Spin", normal_session(api), bets=COVERING_BETS, clientSeed=typed)
    assert (refused.code, refused.reason) == (400, "INVALID_FIELD")
