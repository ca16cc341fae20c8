"""Rate limits, and slow and oversized requests. All of it is bounded, and aimed at our own server."""

import socket
import sys
import threading
from contextlib import ExitStack

import grpc
import httpx
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub

from fairtable_server.core.errors import Refusal
from fairtable_server.runtime.throttle import Throttle
from fairtable_server.transport.addresses import Proxies
from tests.support import poker
from tests.support.api import FACES, GrpcApi, HttpApi, Refused
from tests.support.play import bet, normal_session
from tests.support.server import NO_RATE_LIMITS, OPERATOR_TOKEN, Server

# The cap counts reserved memory, such as each thread's stack, as well as used memory.
UNDER_A_MEMORY_CAP = """
import resource
from fairtable_server.cli import main
resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
main()
"""


def successes_before_limit(call, most=500):
    for count in range(most):
        try:
            call()
        except Refused as refused:
            if refused.code == 429:
                assert int(*(value for name, value in refused.metadata.items() if "retry" in name)) > 0
                return count
    return most


def test_by_default_one_address_gets_a_burst_and_no_more(tmp_path):
    with Server(tmp_path, env=dict.fromkeys(NO_RATE_LIMITS)) as server, GrpcApi(server) as rpc, HttpApi(server) as http:
        assert 100 <= successes_before_limit(lambda: poker.sign_up(rpc)) <= 300
        assert successes_before_limit(lambda: poker.sign_up(http)) == 0


@pytest.mark.parametrize("face", FACES)
def test_what_is_limited(tmp_path, face):
    server = Server(tmp_path, "--demo", env=dict.fromkeys(NO_RATE_LIMITS, 3))
    with server, FACES[face](server) as api:
        one, two = poker.sign_up(api), poker.sign_up(api)
        session = normal_session(api)
        limited = [
            lambda: api.call("demo.CreateGuest"),
            lambda: api.call("roulette.CreateSession", gameMode="testing", balance=1),
            lambda: api.call("poker.RecoverUser", name=one.name),
            lambda: poker.new_game(api, one, two),
            lambda: api.call("roulette.GetSession", "wrong"),
        ]
        assert [successes_before_limit(call) for call in limited] == [3] * len(limited)
        assert successes_before_limit(lambda: api.call("roulette.Spin", session, bets=[bet(1, 1)]), 10) == 10
        for _ in range(3):
            api.refused("roulette.GetReceipt", "guess", tokenId="x")
        assert api.refused("roulette.GetReceipt", OPERATOR_TOKEN, tokenId="x").code == 429


@pytest.mark.parametrize(("hops", "statuses"), [(None, [200, 429, 429]), (1, [200, 429, 200])])
def test_only_our_own_proxy_names_the_caller(tmp_path, hops, statuses):
    with Server(tmp_path, "--demo", env={"RATE_LIMIT_PER_HOUR": 1, "TRUSTED_PROXY_HOPS": hops}) as server:
        chains = ["198.51.100.1, 192.0.2.1", "198.51.100.2, 192.0.2.1", "192.0.2.2"]
        forged = [{"X-Forwarded-For": chain, "X-Appengine-User-Ip": chain[:12]} for chain in chains]
        replies = [httpx.post(f"{server.url}/demo/guest", headers=headers, trust_env=False) for headers in forged]
    assert [reply.status_code for reply in replies] == statuses
    assert int(replies[1].headers["retry-after"]) > 3000


def test_app_engine_names_the_caller_in_its_own_header():
    assert Proxies(app_engine=True).caller("127.0.0.1:5", ["198.51.100.1"], "192.0.2.1") == "192.0.2.1"
    assert Proxies().caller("[::1]:5", ["198.51.100.1"], "192.0.2.1") == "::1"


def test_a_proxy_may_add_a_line_of_its_own_and_a_port(tmp_path):
    with Server(tmp_path, "--demo", env={"RATE_LIMIT_PER_HOUR": 1, "TRUSTED_PROXY_HOPS": 1}) as server:
        lines = [[("X-Forwarded-For", f"198.51.100.{n}"), ("X-Forwarded-For", f"192.0.2.1:400{n}")] for n in (1, 2)]
        replies = [httpx.post(f"{server.url}/demo/guest", headers=headers, trust_env=False) for headers in lines]
    assert [reply.status_code for reply in replies] == [200, 429]


def test_challenges_without_a_token_use_up_no_allowance(tmp_path):
    with Server(tmp_path, env={"RATE_LIMIT_PER_HOUR": 2}) as server, HttpApi(server) as api:
        one, two = poker.sign_up(api), poker.sign_up(api)
        for _ in range(3):
            assert api.refused("poker.NewGame", player_one=one.name, player_two=two.name).code == 401
        assert poker.new_game(api, one, two)


def test_health_watchers_give_way_to_newer_ones(tmp_path):
    with Server(tmp_path) as server, GrpcApi(server) as first, GrpcApi(server) as second:
        watches = []
        for api in [first, second] * 129:
            watches.append(HealthStub(api.channel).Watch(HealthCheckRequest(), timeout=60))
            next(watches[-1])
        assert [watch.code() for watch in watches[:2]] == [grpc.StatusCode.RESOURCE_EXHAUSTED] * 2
        assert not watches[2].done()


def test_an_ipv6_subscriber_is_one_address():
    throttle = Throttle(1, 60, "LIMIT")
    for address in ("2001:db8::1", "2001:db8:0:1::1", "::ffff:192.0.2.1", "::ffff:192.0.2.2"):
        throttle.admit("sign-up", address)
    for address in ("2001:db8::2", "192.0.2.1"):
        with pytest.raises(Refusal):
            throttle.admit("sign-up", address)


def read_to_end(connection):
    try:
        return b"".join(iter(lambda: connection.recv(65536), b""))
    except ConnectionResetError:
        return b""


def test_slow_and_oversized_requests_are_cut_off_while_others_play(tmp_path):
    head = b"POST /round/start HTTP/1.1\r\nHost: localhost\r\n"
    never = threading.Event()

    def no_message():
        never.wait(60)
        yield from ()

    capped = Server(tmp_path, launcher=(sys.executable, "-c", UNDER_A_MEMORY_CAP))
    with capped as server, HttpApi(server) as http, GrpcApi(server) as rpc, ExitStack() as stack:
        stack.callback(never.set)

        def sending(data):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=30))
            connection.sendall(data)
            return connection

        silent = [sending(start) for start in (b"", head) for _ in range(25)]
        unfinished = [sending(head + b"Content-Length: 60000\r\n\r\n{") for _ in range(50)]
        spin = rpc.channel.stream_unary("/fairtable.roulette.v1.RouletteService/Spin")
        unsent = [spin.future(no_message(), timeout=30) for _ in range(20)]

        assert b" 413 " in read_to_end(sending(head + b"Content-Length: 9000000000\r\n\r\n"))
        assert b" 200 " not in read_to_end(sending(head + b"X-Padding: " + b"x" * 40_000))
        for nested in (b"[" * 60_000, b'{"token":' * 7000):
            assert http.client.post("/round/start", content=nested).status_code == 400
        assert http.client.post("/round/start", content=iter([b" " * 70_000])).status_code == 413
        for api in (http, rpc):
            assert api.call("roulette.Spin", normal_session(api), bets=[bet(1, 1)])["nonce"] == 1
        assert all(b" 200 " not in read_to_end(connection) for connection in silent)
        assert all(b"REQUEST_TOO_SLOW" in read_to_end(connection) for connection in unfinished)
        assert {call.code() for call in unsent} == {grpc.StatusCode.RESOURCE_EXHAUSTED}
        assert "Traceback" not in server.log()
