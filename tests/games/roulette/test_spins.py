"""Spins, on both faces and both engines."""

from decimal import Decimal
from itertools import accumulate

import pytest

from fairtable.roulette.v1 import roulette_pb2 as pb
from fairtable.roulette.v1.roulette_pb2_grpc import RouletteServiceStub
from tests.support.api import GrpcApi, Refused
from tests.support.play import at_once, bet, new_id, normal_session, play_money_session


def balance(api, session):
    return api.call("roulette.GetSession", session)["balance"]


def test_winning_bets_return_their_coefficient(api):
    bets = [bet(10, 25), bet(50, "even"), bet(Decimal("0.29"), "odd")]
    spin = api.call("roulette.Spin", play_money_session(api, 1000), bets=bets, winningNumber=25)
    assert spin["winningBets"] == [bets[0] | {"payout": 360}, bets[2] | {"payout": Decimal("0.58")}]
    assert (spin["winningNumber"], spin["winSum"], spin["balance"]) == (25, Decimal("360.58"), Decimal("1300.29"))
    assert spin["forced"] is True


def test_zero_is_a_pocket_and_neither_odd_nor_even(api):
    session = play_money_session(api, 3)
    spin = api.call("roulette.Spin", session, bets=[bet(1, "odd"), bet(1, "even"), bet(1, 0)], winningNumber=0)
    assert (spin["winningNumber"], spin["winningBets"]) == (0, [bet(1, 0) | {"payout": 36}])
    spin = api.call("roulette.Spin", session, bets=[bet(36, "even")], winningNumber=0)
    assert (spin["balance"], spin["winSum"], spin["winningBets"]) == (0, 0, [])


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({}, "MISSING_FIELD"),
        ({"bets": [{"betAmount": 1}]}, "MISSING_FIELD"),
        ({"bets": [{"betType": 1}]}, "MISSING_FIELD"),
        ({"bets": [bet(1, 37)]}, "INVALID_FIELD"),
        ({"bets": [bet(1, -1)]}, "INVALID_FIELD"),
        ({"bets": [bet(1, 1), bet(0, 1)]}, "STAKE_OUT_OF_RANGE"),
        ({"bets": [bet("0.09", 1)]}, "STAKE_OUT_OF_RANGE"),
        ({"bets": [bet("10000.01", "odd")]}, "STAKE_OUT_OF_RANGE"),
        ({"bets": [bet(1, 1)] * 201}, "TOO_MANY_BETS"),
        ({"bets": [bet(10_000, on) for on in (7, [7, 8], [4, 7], [7, 10], [7, 8, 9])]}, "PAYOUT_CAP_EXCEEDED"),
        (
            {"bets": [bet(10_000, on) for on in ("odd", "even", "red", "low", "high")] + [bet("0.10", 1)]},
            "INSUFFICIENT_FUNDS",
        ),
        ({"bets": [bet(1, 0)], "winningNumber": 0}, "TESTING_ONLY"),
        ({"bets": [bet(1, 0)], "clientSeed": "x" * 65}, "INVALID_FIELD"),
    ],
)
def test_a_refused_spin_places_no_bet_and_frees_its_request_id(api, fields, reason):
    session, request = normal_session(api, 50_000), new_id()
    refused = api.refused("roulette.Spin", session, requestId=request, **fields)
    assert (refused.code, refused.reason) == (400, reason)
    assert balance(api, session) == 50_000
    assert api.call("roulette.Spin", session, bets=[bet(1, 1)] * 200, requestId=request)["nonce"] == 1


def test_a_repeat_gets_the_first_answer_even_after_the_end(api):
    session = normal_session(api)
    asked = {"bets": [bet(5, "odd")], "requestId": "spin-1"}
    first = api.call("roulette.Spin", session, **asked)
    later = api.call("roulette.Spin", session, bets=[bet(1, 3)])
    assert api.call("roulette.Spin", session, **asked) == first
    assert api.call("roulette.EndSession", session)["endBalance"] == later["balance"]
    assert api.call("roulette.Spin", session, **asked) == first
    assert api.call("roulette.Spin", normal_session(api, 7), **asked)["balance"] in (2, 12)


def test_one_id_serves_one_request(api):
    session = normal_session(api)
    api.call("roulette.Spin", session, bets=[bet(5, "odd")], requestId="a")
    api.call("roulette.RotateSeed", session, requestId="b")
    reuses = [
        api.refused("roulette.Spin", session, bets=[bet(5, "even")], requestId="a"),
        api.refused("roulette.Spin", session, bets=[bet(5, "odd")], clientSeed="other", requestId="a"),
        api.refused("roulette.Autoplay", session, bets=[bet(5, "odd")], spinCount=1, requestId="a"),
        api.refused("roulette.EndSession", session, requestId="a"),
        api.refused("roulette.Spin", session, bets=[bet(5, "odd")], requestId="b"),
    ]
    assert {(refused.code, refused.reason) for refused in reuses} == {(409, "REQUEST_ID_REUSED")}


def test_fifty_spins_at_once_are_played_one_at_a_time(api):
    session = play_money_session(api, 30)
    outcomes = at_once([lambda: api.call("roulette.Spin", session, bets=[bet(1, "odd")], winningNumber=2)] * 50)
    played = sorted((spin["nonce"], spin["balance"]) for spin in outcomes if not isinstance(spin, Refused))
    assert played == [(nonce, 30 - nonce) for nonce in range(1, 31)]
    assert {spin.reason for spin in outcomes if isinstance(spin, Refused)} == {"INSUFFICIENT_FUNDS"}


def test_fifty_copies_of_one_spin_are_played_once(api):
    session = normal_session(api)
    outcomes = at_once([lambda: api.call("roulette.Spin", session, bets=[bet(1, "odd")], requestId="once")] * 50)
    assert outcomes == [outcomes[0]] * 50
    assert balance(api, session) == outcomes[0]["balance"]


def test_the_largest_autoplay_is_recorded_spin_by_spin(api):
    session = normal_session(api, 100_000)
    asked = {"bets": [bet("0.10", number % 37) for number in range(200)], "spinCount": 1000, "requestId": "run"}
    run = api.call("roulette.Autoplay", session, **asked)
    assert (len(run["winningNumbers"]), run["stopReason"], run["stakeSum"]) == (1000, "count", 20_000)
    assert run["winSum"] == sum(Decimal("3.60") * (6 if pocket < 15 else 5) for pocket in run["winningNumbers"])
    assert run["balance"] == balance(api, session) == 100_000 - 20_000 + run["winSum"]
    assert api.call("roulette.Autoplay", session, **asked) == run
    newest = api.call("roulette.ListSpins", session, pageSize=3)["spins"]
    assert [spin["winningNumber"] for spin in newest] == run["winningNumbers"][:-4:-1]
    assert api.refused("roulette.Autoplay", session, bets=[bet(1, 1)], spinCount=1001).code == 400


def test_autoplay_stops_on_a_loss_or_a_win(api):
    limits = {"spinCount": 1000, "stopOnLoss": 3, "stopOnWin": 3}
    run = api.call("roulette.Autoplay", normal_session(api), bets=[bet(1, "odd")], **limits)
    assert (run["stopReason"], run["balance"]) in (("loss", 97), ("win", 103))


@pytest.mark.parametrize(
    ("start", "limits", "spins", "reason"),
    [
        (100, {"spinCount": 5}, 5, "count"),
        (100, {"spinCount": 9, "stopOnLoss": 2}, 2, "loss"),
        (100, {"spinCount": 2, "stopOnLoss": 2}, 2, "loss"),
        ("38.50", {"spinCount": 9, "stopOnWin": 1}, 2, "balance"),
    ],
)
def test_a_run_stops_at_the_first_limit_it_reaches(api, start, limits, spins, reason):
    """A chip on every number loses exactly one chip a spin."""
    run = api.call("roulette.Autoplay", normal_session(api, start), bets=[bet(1, on) for on in range(37)], **limits)
    assert (len(run["winningNumbers"]), run["stopReason"], run["winSum"]) == (spins, reason, 36 * spins)


def test_a_run_stops_at_its_first_spin_that_reaches_the_win(api):
    run = {}
    while run.get("stopReason") != "win":
        run = api.call("roulette.Autoplay", normal_session(api), bets=[bet(1, "odd")], spinCount=50, stopOnWin=2)
    nets = list(accumulate(1 if pocket % 2 else -1 for pocket in run["winningNumbers"]))
    assert (nets.index(2), run["balance"]) == (len(nets) - 1, 102)


def test_a_stream_outlives_its_errors_and_shares_request_ids_with_spin(server):
    with GrpcApi(server) as api:
        session = play_money_session(api, 10)
        first = api.call("roulette.Spin", session, bets=[bet(1, 5)], winningNumber=6, requestId="a")

        def form(cents, request):
            return pb.SpinForm(
                bets=[pb.BetForm(bet_amount_cents=cents, number=5)], winning_number=6, request_id=request
            )

        forms = [form(100, "a"), form(5000, "b"), pb.SpinForm(request_id="c"), form(200, "a"), form(200, "d")]
        stream = RouletteServiceStub(api.channel).StreamSpins(
            iter(forms), metadata=[("authorization", f"Bearer {session}")]
        )
        answers = [(each.request_id, each.error.code, each.result.balance_cents) for each in stream]
    assert first["balance"] == 9
    assert answers == [("a", 0, 900), ("b", 9, 0), ("c", 3, 0), ("a", 6, 0), ("d", 0, 700)]
