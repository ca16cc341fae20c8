"""Video poker as the contract describes it, on both faces and both engines."""

from collections import Counter
from decimal import Decimal
from functools import partial

import pytest

from fairtable_server.core.time import DAY_MS
from tests.engine.fairness import reference
from tests.engine.fairness.support import summary, verified, verify_saved
from tests.office.steps import funded_player
from tests.support.api import Refused
from tests.support.in_process import InProcess
from tests.support.play import at_once, guest, wallet_balance
from tests.support.poker import card_ids


def deal(api, token, **fields):
    return api.call("video_poker.Deal", token=token, **{"betAmount": 5} | fields)


def draw(api, dealt, given_up, **fields):
    return api.call("video_poker.Draw", roundId=dealt["roundId"], cardIdsToExchange=given_up, **fields)


def times_the_stake(cards):
    ranks = sorted(reference.RANKS.index(card["name"]) for card in cards)
    shape = sorted(Counter(ranks).values(), reverse=True)
    if shape[0] == 1:
        straight, flush = ranks[4] - ranks[0] == 4 or ranks == [0, 1, 2, 3, 12], len({c["suit"] for c in cards}) == 1
        return (800 if ranks[0] == 8 else 50) if straight and flush else 6 * flush + 4 * straight
    by_shape = {(4, 1): 25, (3, 2): 9, (3, 1): 3, (2, 2): 2}
    return by_shape.get(tuple(shape[:2]), int(max(ranks, key=ranks.count) >= reference.RANKS.index("jack")))


def test_replacements_come_from_the_sixth_card_on_and_the_hand_is_paid(api):
    token, balance = guest(api, 1000), 1000
    for places in [(), (4,), (3, 0), (1, 2, 4), (4, 3, 2, 0), range(5)] * 3:
        committed = api.call("video_poker.GetCurrentRound", token=token)["nextServerSeedHash"]
        dealt = deal(api, token, betAmount="0.29", clientSeed="mine", serverSeedHash=committed)
        assert dealt["newBalance"] == (balance := balance - Decimal("0.29"))
        assert "payout" not in dealt and "serverSeed" not in dealt["proof"]
        drawn = draw(api, dealt, [dealt["cards"][place]["card_id"] for place in places])

        seed = drawn["proof"]["serverSeed"]
        assert reference.sha256(seed) == committed
        deck = [reference.CARD_IDS[card] for card in reference.draw(seed, "mine", 1, 52, 10)]
        replaced = dict(zip(sorted(places), deck[5:], strict=False))
        assert card_ids(dealt["cards"]) == deck[:5]
        assert card_ids(drawn["cards"]) == [replaced.get(place, deck[place]) for place in range(5)]
        assert drawn["payout"] == Decimal("0.29") * times_the_stake(drawn["cards"])
        assert drawn["newBalance"] == (balance := balance + drawn["payout"])
    assert wallet_balance(api, token) == balance


def test_a_stake_whose_royal_flush_would_pass_the_cap_is_refused(api):
    token = guest(api, 2000)
    assert api.refused("video_poker.Deal", token=token, betAmount="1250.01").reason == "PAYOUT_CAP_EXCEEDED"
    assert api.refused("video_poker.Deal", token=token).reason == "MISSING_FIELD"
    assert deal(api, token, betAmount=1250)["newBalance"] == 750


def test_a_refused_draw_leaves_the_round_open(api):
    token = guest(api)
    dealt = deal(api, token)
    held = card_ids(dealt["cards"])
    other = next(card for card in reference.CARD_IDS if card not in held)
    wrong = {"CARD_NOT_HELD": [other], "CARD_NAMED_TWICE": held[:1] * 2, "UNKNOWN_CARD": ["joker"]}
    for reason, cards in (wrong | {"TOO_MANY_CARDS": [*held, other]}).items():
        refused = api.refused("video_poker.Draw", roundId=dealt["roundId"], cardIdsToExchange=cards)
        assert (refused.code, refused.reason) == (400, reason)
    again = api.refused("video_poker.Deal", token=token, betAmount=1)
    assert (again.code, again.metadata["roundId"]) == (409, dealt["roundId"])
    assert api.call("video_poker.GetCurrentRound", token=token)["round"] == dealt


def test_a_round_id_serves_its_own_game_alone(api):
    token = guest(api)
    dealt, started = deal(api, token), api.call("mines.StartRound", token=token, betAmount=1, mineCount=1)
    assert api.refused("mines.CashOut", roundId=dealt["roundId"]).code == 404
    assert api.refused("video_poker.Draw", roundId=started["roundId"]).code == 404


def test_repeats_get_the_first_answer_and_there_is_no_second_draw(api):
    token = guest(api)
    dealt = deal(api, token, requestId="a")
    first, second = card_ids(dealt["cards"])[:2]
    drawn = draw(api, dealt, [first, second])
    assert draw(api, dealt, [f" {second.upper()} ", first]) == drawn
    assert deal(api, token, requestId="a") == dealt
    assert api.refused("video_poker.Draw", roundId=dealt["roundId"], cardIdsToExchange=[first]).reason == "ROUND_OVER"
    assert wallet_balance(api, token) == 95 + drawn["payout"]


def test_of_different_draws_at_once_one_is_played(api):
    token = guest(api)
    dealt = deal(api, token)
    outcomes = at_once([partial(draw, api, dealt, card_ids(dealt["cards"])[:count]) for count in range(6)])
    (drawn,) = [each for each in outcomes if not isinstance(each, Refused)]
    assert wallet_balance(api, token) == 95 + drawn["payout"]


def test_an_idle_round_keeps_all_five_cards(tmp_path):
    with InProcess(tmp_path) as api:
        tokens, rounds = [], []
        while {bool(times_the_stake(dealt["cards"])) for dealt in rounds} != {True, False}:
            tokens.append(funded_player(api, 5)[1])
            rounds.append(deal(api, tokens[-1]))
        api.now_ms += 2 * DAY_MS
        api.call("jobs.RunJob", name="settle")
        for token, dealt in zip(tokens, rounds, strict=True):
            ended = api.call("video_poker.GetRound", roundId=dealt["roundId"])
            assert (ended["state"], ended["cards"]) == ("left_idle", dealt["cards"])
            assert ended["payout"] == wallet_balance(api, token) == 5 * times_the_stake(dealt["cards"])
            assert summary(verify_saved(ended)) == verified(1)
        assert api.audit_findings() == []


@pytest.mark.parametrize("stake", [None, Decimal("0.29")])
def test_the_paytable(api, stake):
    table = api.call("video_poker.GetPaytable", **{"betAmount": stake} if stake else {})
    due = [(times, stake and stake * times) for times in (800, 50, 25, 9, 6, 4, 3, 2, 1)]
    assert [(prize["coefficient"], prize.get("payout")) for prize in table["prizes"]] == due
    assert Decimal(table["returnToPlayer"]["numerator"]) / table["returnToPlayer"]["denominator"] == Decimal("0.9954")
