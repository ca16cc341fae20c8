"""Opening and ending sessions, on both faces and both engines."""

import json
import time
from decimal import Decimal

import jwt
import pytest
from jwt.utils import base64url_encode

from tests.support.api import HttpApi, Refused
from tests.support.play import at_once, bet, new_id, normal_session, play_money_session, starting_token
from tests.support.server import JWT_SECRET, Server


def create(api, token, /, **fields):
    return api.call("roulette.CreateSession", token, gameMode="normal", **fields)


def unsigned(header):
    return base64url_encode(json.dumps(header).encode()).decode() + ".e30.AAAA"


def test_a_session_from_start_to_end(api):
    session = api.call("roulette.CreateSession", gameMode="testing", balance=1000)
    assert (session["gameMode"], session["balance"]) == ("testing", 1000)
    bearer = session["sessionId"]
    api.call("roulette.Spin", bearer, bets=[bet(10, 25)], winningNumber=25)
    ended = api.call("roulette.EndSession", bearer)
    assert (ended["startBalance"], ended["endBalance"], ended["gameMode"]) == (1000, 1350, "testing")
    assert "receipt" not in ended
    assert api.refused("roulette.Spin", bearer, bets=[bet(1, 1)]).code == 401
    assert api.refused("roulette.EndSession", bearer).code == 401
    assert api.call("roulette.GetSession", bearer)["result"] == ended
    assert len(api.call("roulette.ListSpins", bearer)["spins"]) == 1


def test_a_repeated_end_gets_its_first_answer(api):
    session, request = normal_session(api), new_id()
    assert api.call("roulette.EndSession", session, requestId=request) == api.call(
        "roulette.EndSession", session, requestId=request
    )


@pytest.mark.parametrize(
    "fields",
    [{}, {"gameMode": "testing"}, {"gameMode": "normal", "balance": 0}, {"gameMode": "normal", "buyIn": 5}],
)
def test_modes_take_only_their_own_fields(api, fields):
    assert api.refused("roulette.CreateSession", starting_token(), **fields).code == 400


def test_a_balance_of_zero_is_a_balance(api):
    assert api.call("roulette.CreateSession", gameMode="testing", balance=0)["balance"] == 0
    assert create(api, starting_token(0))["balance"] == 0


def test_the_jwt_may_come_in_the_body(api):
    assert create(api, None, token=starting_token(0.29))["balance"] == Decimal("0.29")


@pytest.mark.filterwarnings("ignore:The HMAC key")
@pytest.mark.parametrize(
    ("token", "reason"),
    [
        (lambda: None, "TOKEN_MISSING"),
        (lambda: "not.a.jwt", "INVALID_TOKEN"),
        (lambda: starting_token(secret="x" * 32), "TOKEN_BAD_SIGNATURE"),
        (lambda: starting_token(algorithm="HS512"), "TOKEN_BAD_ALGORITHM"),
        (lambda: starting_token(secret=None, algorithm="none"), "TOKEN_BAD_ALGORITHM"),
        (lambda: starting_token(exp=int(time.time()) - 5), "TOKEN_EXPIRED"),
        (lambda: unsigned({"alg": "HS256", "crit": ["\ud800"]}), "INVALID_TOKEN"),
        (lambda: unsigned({"alg": "HS256", "crit": ["é" * 900]}), "INVALID_TOKEN"),
        (lambda: starting_token(exp=[1]), "INVALID_TOKEN"),
    ],
)
def test_a_bad_jwt_says_what_is_wrong(api, token, reason):
    refused = api.refused("roulette.CreateSession", token(), gameMode="normal")
    assert (refused.code, refused.reason) == (401, reason)


@pytest.mark.parametrize("balance", ["-1", "1.005", "1.00000000000000001", "true", "null", "NaN", "1e30", '"x"'])
def test_the_balance_in_a_jwt_is_checked_like_any_amount(api, balance):
    token = jwt.api_jws.encode(b'{"balance": %s}' % balance.encode(), jwt.Key.from_secret(JWT_SECRET, "HS256"), "HS256")
    refused = api.refused("roulette.CreateSession", token, gameMode="normal")
    assert refused.code == 400 and "balance" in refused.message


@pytest.mark.parametrize("claims", [{}, {"jti": None, "exp": None}])
def test_a_jwt_opens_one_session_ever(api, claims):
    token = starting_token(salt=new_id(), **claims)
    api.call("roulette.EndSession", create(api, token)["sessionId"])
    refused = api.refused("roulette.CreateSession", token, gameMode="normal")
    assert refused.code == 409 and "jti" in refused.message
    # The last character of a signature has spare bits, and padding is optional.
    for respelled in (token + "=", token[:-1] + chr(ord(token[-1]) + 1)):
        assert api.refused("roulette.CreateSession", respelled, gameMode="normal").code in (401, 409)


def test_two_tokens_with_one_jti_are_one_token(api):
    jti = new_id()
    create(api, starting_token(5, jti=jti))
    assert api.refused("roulette.CreateSession", starting_token(6, jti=jti), gameMode="normal").code == 409


def test_a_race_for_one_jwt_has_one_winner(api):
    token = starting_token()
    outcomes = at_once([lambda: create(api, token)] * 20)
    assert sorted(outcome.code if isinstance(outcome, Refused) else 200 for outcome in outcomes) == [200] + [409] * 19


def test_a_repeated_create_gets_its_first_answer_even_after_play(api):
    token, request = starting_token(), new_id()
    first = create(api, token, requestId=request)
    api.call("roulette.Spin", first["sessionId"], bets=[bet(1, 0)], clientSeed="mine")
    api.call("roulette.RotateSeed", first["sessionId"])
    assert create(api, token, requestId=request) == first


def test_an_expired_jwt_gets_a_repeat_its_first_answer_and_nothing_else(api):
    """The issuer's expired copy of the token stands for the time that has passed."""
    jti, request = new_id(), new_id()
    first = create(api, starting_token(jti=jti), requestId=request)
    expired = starting_token(jti=jti, exp=int(time.time()) - 5)
    assert create(api, expired, requestId=request) == first
    another = starting_token(exp=int(time.time()) - 5)
    for token, fields in ((expired, {}), (expired, {"requestId": new_id()}), (another, {"requestId": request})):
        assert api.refused("roulette.CreateSession", token, gameMode="normal", **fields).reason == "TOKEN_EXPIRED"
    forged = starting_token(jti=jti, secret="x" * 32)
    assert api.refused("roulette.CreateSession", forged, gameMode="normal", requestId=request).code == 401


@pytest.mark.parametrize("audience", ["fairtable", ["billing", "fairtable"]])
def test_a_jwt_may_name_fairtable_as_its_audience(api, audience):
    assert create(api, starting_token(7, aud=audience))["balance"] == 7
    refused = api.refused("roulette.CreateSession", starting_token(aud="billing"), gameMode="normal")
    assert refused.code == 401 and "JWT_AUDIENCES" in refused.message


def test_a_setting_names_other_audiences_and_a_receipt_opens_nothing_under_any(tmp_path):
    env = {"JWT_AUDIENCES": "casino, https://games.example,fairtable-receipt"}
    with Server(tmp_path, env=env) as server, HttpApi(server) as api:
        create(api, starting_token(aud="casino"))
        session = create(api, starting_token(aud=["https://games.example"]))["sessionId"]
        assert api.refused("roulette.CreateSession", starting_token(aud="cas"), gameMode="normal").code == 401
        receipt = api.call("roulette.EndSession", session)["receipt"]
        for token in (receipt, starting_token(aud=["casino", "fairtable-receipt"])):
            assert api.refused("roulette.CreateSession", token, gameMode="normal").reason == "TOKEN_IS_RECEIPT"


def test_an_issuer_whose_clock_is_a_little_ahead_is_believed(api):
    soon = int(time.time()) + 30
    assert create(api, starting_token(7, nbf=soon, iat=soon))["balance"] == 7
    refused = api.refused("roulette.CreateSession", starting_token(nbf=soon + 3600), gameMode="normal")
    assert refused.code == 401 and "nbf" in refused.message


def test_a_request_id_that_recalls_a_token_must_be_long(api):
    assert api.refused("roulette.CreateSession", gameMode="testing", balance=5, requestId="1").code == 400
    request = new_id()
    assert api.call("demo.CreateGuest", requestId=request) == api.call("demo.CreateGuest", requestId=request)
    assert api.refused("demo.CreateGuest", balance=7, requestId=request).code == 409


def test_the_public_reference_authorises_nothing(api):
    session = play_money_session(api)
    reference = api.call("roulette.GetSession", session)["reference"]
    for forged in (reference, f"session_{reference}", f"session_{reference}{'0' * 32}", session[:-1]):
        assert api.refused("roulette.GetSession", forged).code == 401
