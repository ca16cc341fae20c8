"""Whatever was acknowledged is still there after a kill, a drain or a full disk."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import httpx

from tests.support import poker
from tests.support.api import GrpcApi, HttpApi, Refused
from tests.support.play import bet, new_id, normal_session
from tests.support.server import Server, wait_until
from tests.support.world import World

# A limit on the size of files fails writes as a full disk does, and needs no privileges. Signals move it.
WITH_ADJUSTABLE_DISK = """
import resource, signal
from fairtable_server.cli import main
def limit(size): resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
signal.signal(signal.SIGUSR1, lambda *_: limit(10_000))
signal.signal(signal.SIGUSR2, lambda *_: limit(resource.RLIM_INFINITY))
main()
"""


class Spinner:
    def __init__(self, api):
        self.api, self.session, self.acknowledged = api, normal_session(api, 100_000), []

    def spin(self, api, request):
        return api.call("roulette.Spin", self.session, bets=[bet(1, "odd")], requestId=request)

    def spin_until_stopped(self):
        for _ in range(20_000):
            self.unanswered = new_id()
            try:
                self.acknowledged.append((self.unanswered, self.spin(self.api, self.unanswered)))
            except (Refused, httpx.TransportError, grpc.RpcError) as stop:
                return stop
        raise AssertionError("nothing stopped the spins")

    def check(self, api):
        """Every answer is given again, and the call that got none is played exactly once."""
        assert all(self.spin(api, request) == answer for request, answer in self.acknowledged)
        last = self.spin(api, self.unanswered)
        assert last["nonce"] == len(self.acknowledged) + 1
        wins = last["winSum"] + sum(answer["winSum"] for _, answer in self.acknowledged)
        assert api.call("roulette.GetSession", self.session)["balance"] == 100_000 - last["nonce"] + wins


def interrupt_load(server, interrupt):
    """Returns the spinners, and what stopped each."""
    with HttpApi(server) as http, GrpcApi(server) as rpc, ThreadPoolExecutor(8) as pool:
        spinners = [Spinner(api) for api in (http, rpc) * 4]
        stops = pool.map(Spinner.spin_until_stopped, spinners)
        try:
            wait_until(lambda: all(len(spinner.acknowledged) >= 10 for spinner in spinners))
        finally:
            interrupt()
        return spinners, list(stops)


def test_kill_9_under_load(new_store_settings, tmp_path):
    server = Server(tmp_path, "--demo", env=new_store_settings()).start()
    with HttpApi(server) as api:
        world = World.open(api)
        before = world.state(api)
    spinners, _ = interrupt_load(server, server.kill)
    with server, GrpcApi(server) as api:
        for spinner in spinners:
            spinner.check(api)
        assert world.state(api) == before
        assert api.call("mines.RevealTile", roundId=world.round_id, tileIndex=0)["ok"]
        assert poker.finish(api, world.one, world.two, world.game)["game_over"]


def test_sigterm_drains_under_load(tmp_path):
    server = Server(tmp_path).start()
    spinners, _ = interrupt_load(server, server.process.terminate)
    assert server.process.wait(10) == 0
    assert "Traceback" not in server.log()
    with server, GrpcApi(server) as api:
        for spinner in spinners:
            # Nothing was played without being answered.
            assert api.call("roulette.GetSession", spinner.session)["nextNonce"] == len(spinner.acknowledged) + 1
            spinner.check(api)


def test_a_full_disk(tmp_path):
    server = Server(tmp_path, "--demo", launcher=(sys.executable, "-c", WITH_ADJUSTABLE_DISK))
    with server, GrpcApi(server) as api:
        world = World.open(api)
        before = world.state(api)
        spinners, stops = interrupt_load(server, lambda: server.process.send_signal(signal.SIGUSR1))
        assert {(stop.code, stop.reason) for stop in stops} == {(503, "STORE_UNAVAILABLE")}
        wait_until(lambda: server.health() == 503)
        reveals = {str(api.refused("mines.RevealTile", roundId=world.round_id, tileIndex=tile)) for tile in range(25)}
        assert len(reveals) == 1
        assert world.state(api) == before

        server.process.send_signal(signal.SIGUSR2)
        wait_until(lambda: server.health() == 200)
        for spinner in spinners:
            spinner.check(api)
    with server, GrpcApi(server) as api:
        spinners[0].check(api)
