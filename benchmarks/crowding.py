"""What a crowd of calls does to another player, and to the useful work done. Run it with `make bench-crowding`.

Every caller is on one address. `--python` names the interpreter of another installation, to measure that one.
"""

import argparse
import asyncio
import sys
import time
from contextlib import contextmanager, suppress
from statistics import median

import uvloop

from benchmarks.players import BALANCE, ROULETTE, Spinner, UnarySpinner, encode
from benchmarks.servers import cpu_seconds, pin_load, pinned, resident_megabytes, scratch_folder
from benchmarks.wire import CallFailed, GrpcConnection, HttpConnection, grpc_headers
from fairtable.poker.v1 import poker_pb2
from fairtable.roulette.v1 import roulette_pb2 as pb
from fairtable_server.app.tuning import allow_many_connections
from tests.support import poker
from tests.support.api import HttpApi
from tests.support.play import bet, normal_session
from tests.support.server import Server

CROWD = 400
JSON_BETS = [bet(1, number % 37) for number in range(200)]
PROTO_BETS = [pb.BetForm(bet_amount_cents=100, number=number % 37) for number in range(200)]


@contextmanager
def serving(python):
    with scratch_folder() as folder, Server(folder, launcher=pinned(python, "-m", "fairtable_server")) as server:
        yield server


def over_http(verb, path, body=None):
    async def connect(server, bearer):
        connection = await HttpConnection.open(server.port)
        request = (verb, path, encode(body) if body else b"", b"Authorization: Bearer %s\r\n" % bearer.encode())
        return connection, lambda: connection.request(*request)

    return connect


def over_grpc(path, form):
    async def connect(server, bearer):
        connection = await GrpcConnection.open(server.grpc_port)
        headers, message = grpc_headers(path, bearer), form.SerializeToString()
        if "Stream" in path:
            connection.open_stream(headers)
            return connection, lambda: connection.exchange(message)
        return connection, lambda: connection.unary(headers, message)

    return connect


def crowds(server):
    """Each crowd's name, its credentials, and its call over HTTP and over gRPC."""
    with HttpApi(server) as api:
        sessions = [normal_session(api, BALANCE) for _ in range(CROWD)]
        for session in sessions:
            api.call("roulette.Autoplay", session, bets=JSON_BETS, spinCount=100)
        one, two = poker.sign_up(api, "one"), poker.sign_up(api, "two")
        for _ in range(100):
            poker.finish(api, one, two, poker.new_game(api, one, two))
    history = (
        over_http(b"GET", b"/roulette/history?pageSize=100"),
        over_grpc(ROULETTE + "ListSpins", pb.ListSpinsForm(page_size=100)),
    )
    yield "Roulette history, one session", sessions[:1] * CROWD, *history
    yield "Roulette history, 400 sessions", sessions, *history
    yield (
        "Autoplay, 1,000 spins of 200 bets",
        sessions,
        over_http(b"POST", b"/roulette/autoplay", {"bets": JSON_BETS, "spinCount": 1000}),
        over_grpc(ROULETTE + "Autoplay", pb.AutoplayForm(bets=PROTO_BETS, spin_count=1000)),
    )
    yield (
        "Spins of 200 bets, streamed on gRPC",
        sessions,
        over_http(b"PATCH", b"/spin", {"bets": JSON_BETS}),
        over_grpc(ROULETTE + "StreamSpins", pb.SpinForm(bets=PROTO_BETS)),
    )
    yield (
        "Poker history, 100 games",
        [one.token] * CROWD,
        over_http(b"GET", b"/api/poker/v1/user/history?player=one&page_size=100"),
        over_grpc("/fairtable.poker.v1.PokerService/GetGameHistory", poker_pb2.PlayerName(player="one", page_size=100)),
    )
    yield (
        "Mines paytable",
        ["nobody"] * CROWD,
        over_http(b"GET", b"/mines/paytable"),
        over_grpc("/fairtable.mines.v1.MinesService/GetPaytable", pb.GetPaytableForm()),
    )


async def longest_wait(server, player, connect, bearers):
    """The player's slowest spin while the crowd is answered: in seconds, and in seconds of the server's CPU."""
    callers = [await connect(server, bearer) for bearer in bearers]
    await player.step()
    crowd = asyncio.gather(*(send() for _, send in callers), return_exceptions=True)
    waits = []
    while not crowd.done():
        began, cpu_before = time.perf_counter(), cpu_seconds(server.process)
        await player.step()
        waits.append((time.perf_counter() - began, cpu_seconds(server.process) - cpu_before))
        await asyncio.sleep(0.02)
    for connection, _ in callers:
        connection.close()
    refused = sum(isinstance(reply, CallFailed) for reply in crowd.result())
    return *map(max, zip(*waits, strict=True)), refused


async def report_waits(server, runs):
    print(f"| {CROWD} at once | Face | Another player's slowest spin, ms | The server's CPU meanwhile, ms | Refused |")
    print("|---|---|--:|--:|--:|")
    for name, bearers, *connects in crowds(server):
        for face, connect in zip(("HTTP", "gRPC"), connects, strict=True):
            results = []
            for _ in range(runs):
                player = await (Spinner.seat(server.port) if face == "HTTP" else UnarySpinner.seat_over_grpc(server))
                with suppress(CallFailed):
                    results.append(await longest_wait(server, player, connect, bearers))
                await player.leave()
            if len(results) < runs:
                print(f"| {name} | {face} | The spin failed in {runs - len(results)} of {runs} runs | | |", flush=True)
                continue
            wait, cpu, refused = map(median, zip(*results, strict=True))
            print(f"| {name} | {face} | {1000 * wait:.0f} | {1000 * cpu:.0f} | {refused:.0f} |", flush=True)


async def useful_work(server, sessions, count, seconds):
    """Spins played for each second of the server's CPU, and the share of calls refused, when callers retry at once."""
    connect = over_grpc(ROULETTE + "Spin", pb.SpinForm(bets=PROTO_BETS[:4]))
    callers = [await connect(server, sessions[number % len(sessions)]) for number in range(count)]
    played = refused = 0
    stopping = False

    async def play(connection, spin):
        nonlocal played, refused
        while not stopping:
            try:
                await spin()
                played += 1
            except CallFailed:
                if connection.transport.is_closing():
                    raise
                refused += 1
        connection.close()

    playing = asyncio.gather(*(play(*caller) for caller in callers))
    await asyncio.sleep(seconds)
    played = refused = 0
    cpu_before = cpu_seconds(server.process)
    await asyncio.sleep(seconds)
    result = played / (cpu_seconds(server.process) - cpu_before), refused / max(1, played + refused)
    stopping = True
    await playing
    # The server allows 4,096 connections, so these must be gone before the next run.
    await asyncio.sleep(1)
    return result


async def report_useful_work(server, runs, seconds):
    with HttpApi(server) as api:
        sessions = [normal_session(api, BALANCE) for _ in range(64)]
    counts = (64, 4096)
    results = [[await useful_work(server, sessions, count, seconds) for count in counts] for _ in range(runs)]
    print("| gRPC callers who retry at once | Spins for a second of CPU | Against 64 callers | Refused |")
    print("|--:|--:|--:|--:|")
    for index, count in enumerate(counts):
        rate, refused = map(median, zip(*(run[index] for run in results), strict=True))
        ratio = median(run[index][0] / run[0][0] for run in results)
        print(f"| {count:,} | {rate:,.0f} | {ratio:.0%} | {refused:.0%} |")
    print(f"\nThe server then held {resident_megabytes(server.process):.0f} MB.")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--only", choices=("waits", "retries"))
    arguments = parser.parse_args()
    allow_many_connections()
    pin_load()
    if arguments.only != "retries":
        with serving(arguments.python) as server:
            await report_waits(server, arguments.runs)
        print()
    if arguments.only != "waits":
        with serving(arguments.python) as server:
            await report_useful_work(server, arguments.runs, arguments.seconds)


if __name__ == "__main__":
    uvloop.run(main())
