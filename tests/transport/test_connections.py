"""HTTP/1.1 on the wire: how long a connection lasts, and the ways in which clients and proxies frame a request."""

import json
import socket
import time
from contextlib import ExitStack, suppress

import pytest

from fairtable_server.transport.http.routes import http_bindings
from tests.support.api import UNARY_METHODS, HttpApi
from tests.support.poker import sign_up
from tests.support.server import Server, wait_until

HEALTH = b"GET /health HTTP/1.1\r\nHost: a\r\n\r\n"
GUEST = b"POST /demo/guest HTTP/1.1\r\nHost: a\r\n"
BODY = b'{"balance":3}'
LENGTH = b"Content-Length: %d\r\n\r\n" % len(BODY)
CHUNKS = b"d\r\n" + BODY + b"\r\n0\r\n\r\n"


class Wire:
    def __init__(self, connection):
        self.send, self.connection, self._replies = connection.sendall, connection, connection.makefile("rb")

    def head(self):
        status = int(self._replies.readline().split()[1])
        lines = (line.decode().partition(":") for line in iter(self._replies.readline, b"\r\n"))
        return status, {name.lower(): value.strip() for name, _, value in lines}

    def reply(self):
        status, headers = self.head()
        return status, json.loads(self._replies.read(int(headers["content-length"])))

    def rest(self):
        return self._replies.read()

    def close(self):
        self._replies.close()
        self.connection.close()


@pytest.fixture
def connect(embedded):
    with ExitStack() as stack:

        def open_wire(data=b"", server=embedded):
            wire = Wire(socket.create_connection(("127.0.0.1", server.port), timeout=30))
            stack.callback(wire.close)
            wire.send(data)
            return wire

        yield open_wire


def test_an_idle_connection_outlasts_slow_senders(connect):
    idle, dripping = connect(HEALTH), connect(HEALTH)
    assert idle.reply() == dripping.reply() == (200, {"ok": True})
    time.sleep(1)
    silent = connect()
    dripping.send(GUEST + b"X-Slow: ")

    def cut_off():
        with suppress(OSError):
            dripping.send(b"x")
            return False
        return True

    wait_until(cut_off)
    assert silent.rest() == b""
    idle.send(HEALTH)
    assert idle.reply() == (200, {"ok": True})


@pytest.mark.parametrize(
    "others", [["city=Zürich; ".encode()], ["city=Zürich; ".encode("latin-1")], [b'cart={"a": [1, 2]}', b""]]
)
def test_other_applications_cookies(browser, others):
    session_id = browser.post("/create", json={"gameMode": "testing", "balance": 10}).json()["sessionId"]
    lines = [*others[:-1], others[-1] + f"fairtable_session={session_id}".encode()]
    spin = {"bets": [{"betAmount": 1, "betType": 7}]}
    assert browser.patch("/spin", json=spin, headers=[("Cookie", line) for line in lines]).json()["nonce"] == 1


def test_a_bearer_that_is_not_ascii_is_not_taken_for_absent(browser):
    browser.post("/create", json={"gameMode": "testing", "balance": 10})
    headers = {"Authorization": "Bearer é".encode() + b"\xff"}
    assert browser.delete("/end", headers=headers).status_code == 401
    for method in UNARY_METHODS.values():
        assert browser.request(*http_bindings(method)[0], headers=headers).status_code < 500


@pytest.mark.parametrize(
    "sent",
    [
        GUEST + b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AA\r\n" + LENGTH + BODY,
        GUEST + b"Transfer-Encoding: chunked\r\n\r\nd\r\n" + BODY + b"\r\n0\r\nOrigin: https://other.example\r\n\r\n",
        b"POST http://a/demo/%67uest HTTP/1.1\r\nHost: a\r\n" + LENGTH + BODY + b"\r\n",
        b"POST /demo/guest HTTP/1.0\r\nConnection: Keep-Alive\r\n" + LENGTH + BODY,
    ],
    ids=["java", "trailer", "proxy", "ab"],
)
def test_ordinary_framings_whole_pipelined_and_in_pieces(connect, sent):
    wire = connect(sent * 2)
    wire.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for start in range(0, len(sent), 7):
        wire.send(sent[start : start + 7])
        time.sleep(0.002)
    assert [wire.reply()[1]["balance"] for _ in range(3)] == [3, 3, 3]


def test_a_name_that_curl_sends_unescaped(connect, embedded):
    with HttpApi(embedded) as api:
        player = sign_up(api, "Zoë")
    verb, path = http_bindings(UNARY_METHODS["poker.GetUserGames"])[0]
    request = f"{verb} {path}?player=Zoë HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {player.token}\r\n\r\n"
    sent = request.encode()
    wire = connect(sent)
    assert wire.reply()[0] == 200
    wire.send(b"\r\n" + sent)
    assert wire.reply()[0] == 200
    wire.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for piece in sent.partition(b"\xc3"):
        wire.send(piece)
        time.sleep(0.02)
    assert wire.reply()[0] == 200


def test_a_caller_that_waits_to_be_asked_for_its_body(connect):
    wire = connect(GUEST + b"Expect: 100-continue\r\n" + LENGTH)
    assert wire.head()[0] == 100
    wire.send(BODY)
    assert wire.reply()[1]["balance"] == 3


def test_an_http_1_0_caller_is_not_asked_for_its_body(connect):
    wire = connect(GUEST.replace(b"1.1", b"1.0") + b"Expect: 100-continue\r\n" + LENGTH)
    time.sleep(0.05)
    wire.send(BODY)
    assert wire.reply()[1]["balance"] == 3


def test_the_last_reply_is_not_lost_to_what_was_sent_after_its_request(connect):
    wire = connect(GUEST + b"Connection: close\r\n" + LENGTH + BODY + HEALTH * 300_000)
    assert (wire.reply()[1]["balance"], wire.rest()) == (3, b"")


def test_a_head_request_and_a_caller_that_has_finished_sending(connect):
    wire = connect(HEALTH.replace(b"GET", b"HEAD") + GUEST + LENGTH + BODY)
    wire.connection.shutdown(socket.SHUT_WR)
    assert wire.head()[1]["content-length"] == "11"
    assert (wire.reply()[1]["balance"], wire.rest()) == (3, b"")


@pytest.mark.parametrize(
    ("sent", "status", "reason"),
    [
        (GUEST + b"Transfer-Encoding: chunked\r\n" + LENGTH + BODY, 400, "MALFORMED_HTTP"),
        (GUEST + b"Content-Length: 0\r\n" + LENGTH + BODY, 400, "MALFORMED_HTTP"),
        (GUEST.replace(b"1.1", b"1.0") + b"Transfer-Encoding: chunked\r\n\r\n" + CHUNKS, 400, "MALFORMED_HTTP"),
        (GUEST + b"Transfer-Encoding: gzip, chunked\r\n\r\n" + CHUNKS, 400, "MALFORMED_HTTP"),
        (b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 400, "MALFORMED_HTTP"),
        (b"CONNECT localhost:1 HTTP/1.1\r\n\r\n", 400, "MALFORMED_HTTP"),
        (b"\x16\x03\x01\xff", 400, "MALFORMED_HTTP"),
        (GUEST + b"X-Padding: " + b"x" * 70_000 + b"\r\n\r\n", 431, "HEADERS_TOO_LARGE"),
        (GUEST + b"Content-Length: 5000000\r\n\r\n" + b" " * 5_000_000, 413, "REQUEST_TOO_LARGE"),
    ],
    ids=["two framings", "two lengths", "chunked 1.0", "gzip", "http2", "connect", "tls", "long head", "long body"],
)
def test_what_cannot_be_read_is_named_and_ends_the_connection(connect, sent, status, reason):
    wire = connect(HEALTH + sent + HEALTH)
    assert wire.reply()[0] == 200
    refused, body = wire.reply()
    assert (refused, body["error"]["reason"], wire.rest()) == (status, reason, b"")


@pytest.mark.parametrize("control", [b"\n", b"\r", b"\x00"])
def test_a_control_character_is_refused_also_in_an_address_that_is_not_ascii(connect, control):
    wire = connect(HEALTH.replace(b"health", "health?name=Zoë".encode() + control + b"x"))
    assert wire.reply()[1]["error"]["reason"] == "MALFORMED_HTTP"


def test_a_stop_closes_idle_connections_and_answers_the_request_in_hand(connect, tmp_path):
    with Server(tmp_path, "--demo") as server:
        idle, busy = connect(HEALTH, server), connect(GUEST + b"Expect: 100-continue\r\n" + LENGTH, server)
        assert (idle.reply()[0], busy.head()[0]) == (200, 100)
        server.process.terminate()
        assert idle.rest() == b""
        busy.send(BODY)
        assert (busy.reply()[1]["balance"], busy.rest()) == (3, b"")
        assert server.process.wait(30) == 0 and "Traceback" not in server.log()
