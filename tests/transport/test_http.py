"""The spellings, cookies and Origin check of the HTTP face, on the wire."""

import pytest

from tests.support.play import starting_token

SPIN = {"bets": [{"betAmount": 1, "betType": 7}]}


def open_testing(browser, balance=1000):
    return browser.post("/create", json={"gameMode": "testing", "balance": balance})


def error_of(response):
    body = response.json()
    assert body["ok"] is False and body["error"]["code"] == response.status_code
    return body["error"]


@pytest.mark.parametrize(
    "body",
    [
        b'{"bets":[{"betAmount":5,"betType":"even"}],"winningNumber":2}',
        b'{"betInfo":[{"betAmount":5.00,"betType":" EVEN "}],"winningNumber":2.0}',
        b'\xef\xbb\xbf{\r\n"bets":[{"bet_amount":"5.00","bet_type":"Even"}],"winningNumber":"2","requestId":null}\r\n',
    ],
)
def test_ordinary_spellings_give_one_result(browser, body):
    open_testing(browser)
    assert browser.patch("/spin", content=body).json() == {
        "winningNumber": 2,
        "balance": 1005,
        "winSum": 10,
        "winningBets": [{"betAmount": 5, "betType": "even", "payout": 10}],
        "nonce": 1,
        "forced": True,
    }


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ('{"bets":[{"betAmount":0.291,"betType":1}]}', "bets[0].betAmount must not have more than two decimals"),
        ('{"bets":[{"betAmount":1,"betType":1},{"betAmount":true,"betType":1}]}', "bets[1].betAmount"),
        ('{"bets":[{"betAmount":1e999,"betType":1}]}', "bets[0].betAmount must be at most"),
        ('{"bets":[{"betAmount":0.01,"betType":1}]}', "bets[0].betAmount must be 0.10 to 10000.00"),
        ('{"bets":[{"betAmount":1,"betType":"green"}]}', "bets[0].betType"),
        ('{"bets":[{"betAmount":1,"betType":false}]}', "bets[0].betType"),
        ('{"bets":[{"betAmount":1,"betType":1.5}]}', "bets[0].betType"),
        ('{"bets":[{"betAmount":1,"betType":null}]}', "bets[0].betType is required"),
        ('{"bets":[{"betAmountCents":100,"betType":1}]}', '"betAmountCents"'),
        ('{"bets":[{"betAmount":1,"betType":1}],"winingNumber":1}', '"winingNumber"'),
        ('{"bets":[{"betAmount":1,"betType":1}],"betInfo":[]}', "twice"),
        ('{"bets":[{"betAmount":NaN,"betType":1}]}', "not valid JSON"),
        ('{"bets":{}}', "bets must be a list"),
        ("[]", "JSON object"),
        pytest.param("[" * 30_000, "nested too deeply", id="deep"),
    ],
)
def test_an_error_names_its_cause(browser, body, named):
    open_testing(browser)
    error = error_of(browser.patch("/spin", content=body))
    assert (error["code"], error["status"]) == (400, "INVALID_ARGUMENT")
    assert named in error["message"]
    assert browser.get("/roulette/session").json()["balance"] == 1000


def test_the_cookie_names_the_session_until_it_ends(browser):
    created = open_testing(browser)
    assert "HttpOnly" in created.headers["set-cookie"] and "SameSite=Lax" in created.headers["set-cookie"]
    assert browser.patch("/spin", json=SPIN).status_code == 200
    assert browser.delete("/end").json()["startBalance"] == 1000
    assert not browser.cookies
    assert browser.patch("/spin", json=SPIN).status_code == 401


def test_a_bearer_wins_over_the_cookie_and_leaves_it_alone(browser):
    other = {"Authorization": f"bearer {open_testing(browser, 5).json()['sessionId']}"}
    open_testing(browser, 7)
    assert browser.delete("/end", headers=other).json()["startBalance"] == 5
    assert browser.get("/roulette/session").json()["balance"] == 7


def test_creating_over_a_live_session_would_orphan_its_money(browser):
    asked = {"gameMode": "normal", "token": starting_token(), "requestId": "a"}
    first = browser.post("/create", json=asked).json()
    assert browser.post("/create", json=asked).json() == first
    second = {"gameMode": "normal", "token": starting_token()}
    for refused in (browser.post("/create", json=second), open_testing(browser)):
        assert (refused.status_code, error_of(refused)["metadata"]["sessionId"]) == (409, first["sessionId"])
    browser.delete("/end")
    assert browser.post("/create", json=second).status_code == 200
    assert browser.post("/create", json=asked).status_code == 409


def test_a_header_that_cannot_be_read_is_not_taken_for_absent(browser):
    open_testing(browser)
    assert browser.patch("/spin", json=SPIN, headers={"Idempotency-Key": "café".encode()}).status_code == 400
    assert browser.post("/demo/guest", headers={"Origin": "http://é.example".encode()}).status_code == 403


def test_the_idempotency_key_is_the_request_id(browser):
    open_testing(browser)
    first = browser.patch("/spin", json=SPIN, headers={"Idempotency-Key": "k"}).json()
    assert browser.patch("/spin", json=SPIN | {"requestId": "k"}).json() == first
    assert browser.patch("/spin", json=SPIN | {"requestId": "j"}, headers={"Idempotency-Key": "k"}).status_code == 400


@pytest.mark.parametrize(
    "origin", ["http://localhost:3000.example.com", "http://localhost:30001", "https://localhost:3000", "null"]
)
@pytest.mark.parametrize("route", ["POST /create", "POST /round/start", "GET /health", "OPTIONS /spin", "GET /nowhere"])
def test_a_foreign_origin_is_refused_on_every_route(browser, origin, route):
    response = browser.request(*route.split(), headers={"Origin": origin})
    assert response.status_code == 403 and "ALLOWED_ORIGINS" in error_of(response)["message"]
    assert "access-control-allow-origin" not in response.headers


def test_only_roulette_refuses_a_missing_origin(browser):
    del browser.headers["Origin"]
    for route in ("POST /create", "PATCH /spin", "DELETE /end"):
        assert error_of(browser.request(*route.split()))["reason"] == "ORIGIN_MISSING"
    assert browser.post("/demo/guest").json()["balance"] == 100


def test_cors_works_with_credentials_also_for_errors(browser, embedded):
    for origin in ("http://localhost:3000", embedded.url, f"http://localhost:{embedded.port}"):
        preflight = browser.options("/spin", headers={"Origin": origin, "Access-Control-Request-Method": "PATCH"})
        assert preflight.status_code == 204 and "PATCH" in preflight.headers["access-control-allow-methods"]
        for response in (preflight, browser.patch("/spin", headers={"Origin": origin})):
            assert response.headers["access-control-allow-origin"] == origin
            assert response.headers["access-control-allow-credentials"] == "true"


def test_unknown_routes_and_methods(browser):
    assert error_of(browser.get("/nowhere"))["code"] == 404
    wrong = browser.post("/spin")
    assert (error_of(wrong)["code"], wrong.headers["allow"]) == (405, "PATCH")


def test_a_body_may_be_chunked_up_to_the_limit(browser):
    assert browser.post("/demo/guest", content=iter([b'{"balance"', b": 3}"])).json()["balance"] == 3
    assert browser.post("/demo/guest", content=b"{}".ljust(65_536)).status_code == 200
    for too_large in (b"{}".ljust(65_537), iter([b" " * 40_000] * 2)):
        assert error_of(browser.post("/demo/guest", content=too_large))["code"] == 413
