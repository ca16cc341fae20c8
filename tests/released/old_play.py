"""A day on a server of release 0.1.0 and a platform. It ends in a crash, with every kind of thing left open."""

from collections import defaultdict
from contextlib import suppress

import httpx

from fairtable.spelling import json_name
from tests.office.steps import admin, buy_in, spin
from tests.support import poker
from tests.support.api import METHODS, HttpApi
from tests.support.platform import fail_after, fail_before, player_of
from tests.support.play import bet, new_id, round_with_safe_tiles, starting_token
from tests.support.server import OPERATOR_TOKEN, wait_until

# With one mine, a stake of 100 is worth 101.04 after one tile, and would be worth 105.43 after two.
LIMITS = {"MAX_STAKE": "100", "MAX_PAYOUT": "102"}
# Release 0.1.0 took the variation selector for a part of the name.
PAUSED = "Mal\ufe0flory"


class Noting(HttpApi):
    """Gives a request id to every call that takes one, and notes those calls with their replies in `calls`."""

    def __init__(self, server, calls):
        super().__init__(server)
        self._calls = calls

    def call(self, rpc, /, bearer=None, **fields):
        form = METHODS[rpc].input_type
        if "request_id" not in form.fields_by_name:
            return super().call(rpc, bearer, **fields)
        fields[json_name(form.file, "request_id")] = new_id()
        reply = super().call(rpc, bearer, **fields)
        self._calls.append((rpc, bearer, fields, reply))
        return reply


def first_platform(platform):
    """The same wallet under another address and id, so that the two platforms have players with equal ids."""
    return {"PLATFORM_URL": f"http://localhost:{platform.port}", "PLATFORM_ID": "first"}


def start(api, token, amount=5, mines=1, **fields):
    return api.call("mines.StartRound", token=token, betAmount=amount, mineCount=mines, **fields)["roundId"]


def crash_during_a_debit(server, platform, token):
    async def crash(request, handler):
        response = await handler(request)
        server.kill()
        return response

    platform.disturb(token, "debit", crash)
    with HttpApi(server) as api, suppress(httpx.TransportError):
        start(api, token)
    server.process.wait()
    platform.disturb(token, "debit", None)


def play_a_day(server, platform):
    """Returns what the players hold, what they were answered, and what they and the operator last read."""
    tokens = defaultdict(lambda: platform.session(100_000))
    day = {"tokens": tokens, "first_calls": [], "calls": []}
    settings = server.env
    server.env = settings | first_platform(platform)
    with server, Noting(server, day["first_calls"]) as api:
        for name in ("on both", "on the first"):
            started, _ = round_with_safe_tiles(api, tokens[name])
            api.call("mines.CashOut", roundId=started["roundId"])
        api.call("roulette.EndSession", buy_in(api, tokens["on both"])["sessionId"])
        day["first_rounds"] = api.call("mines.ListRounds", token=tokens["on both"])
    server.env = settings
    with server:
        crash_during_a_debit(server, platform, tokens["crashed"])
    with server, Noting(server, day["calls"]) as api:
        day |= _finish_play(api, tokens) | _play_poker(api)
        _fail_debits(api, platform, tokens)
        day |= _leave_open(api, platform, tokens)
        day["reads"] = _read_everything(api, day)
        day["totals"] = admin(api, "GetTotals")["games"]
        crash_during_a_debit(server, platform, tokens["in flight"])
    return day | {"tokens": dict(tokens), "players": {name: player_of(token) for name, token in tokens.items()}}


def _finish_play(api, tokens):
    token = tokens["regular"]
    for seeds in ((), ("clientSeed",), ("serverSeedHash",), ("clientSeed", "serverSeedHash")):
        commitment = api.call("mines.GetCurrentRound", token=token)["nextServerSeedHash"]
        chosen = {"clientSeed": "my café", "serverSeedHash": commitment}
        # One tile ends it: it is lost, or the board is cleared.
        round_id = start(api, token, 1, 24, **{name: chosen[name] for name in seeds})
        api.call("mines.RevealTile", roundId=round_id, tileIndex=0)
    round_with_safe_tiles(api, tokens["cleared"], stake=1, mines=24)
    started, _ = round_with_safe_tiles(api, tokens["on both"], 2)
    api.call("mines.CashOut", roundId=started["roundId"])
    cut, reveals = round_with_safe_tiles(api, token, 2, stake=100)
    assert reveals[-1]["payout"] == 102

    jwt = starting_token(jti="spent", sub=PAUSED, exp=None)
    ended = api.call("roulette.CreateSession", jwt, gameMode="normal")["sessionId"]
    api.call("roulette.Autoplay", ended, bets=[bet(1, 0), bet(2, "even")], spinCount=5, stopOnLoss=50, clientSeed="a b")
    api.call("roulette.RotateSeed", ended)
    api.call("roulette.Spin", ended, bets=[bet(1, 17), bet(1, 17)], clientSeed="c d")
    receipt = api.call("roulette.EndSession", ended)["receipt"]
    api.call("roulette.VoidToken", OPERATOR_TOKEN, tokenId="void")
    admin(api, "SetPause", paused=True, player="trudy")
    HttpApi.call(api, "admin.SetPause", OPERATOR_TOKEN, paused=True, player=PAUSED)
    return {"cut_round": cut["roundId"], "ended_session": ended, "receipt": receipt}


def _play_poker(api):
    one, two = poker.sign_up(api, "Carol", "carol@example.com"), poker.sign_up(api, "Dave", "dave@example.com")
    poker.call_as(api, two, "SetClientSeed", client_seed="lucky")
    poker.finish(api, one, two, poker.new_game(api, one, two))
    poker.forfeit(api, one, poker.new_game(api, one, two))
    key = poker.new_game(api, one, two)
    poker.move(api, one, key)
    return {"game_key": key, "to_move": [two.name, two.email, two.token], "hand": poker.hand(api, two, key)}


def _fail_debits(api, platform, tokens):
    tokens["declined"] = platform.session(1)
    for name in ("rolled back", "to roll back"):
        platform.disturb(tokens[name], "debit", fail_after)
    platform.disturb(tokens["to roll back"], "rollback", fail_before)
    for name in ("declined", "rolled back", "to roll back"):
        api.refused("mines.StartRound", token=tokens[name], betAmount=5, mineCount=1)
        api.refused("roulette.CreateSession", gameMode="normal", walletToken=tokens[name], buyIn=7)
        platform.disturb(tokens[name], "debit", None)

    def states(name):
        return {
            admin(api, "LookUp", id=call["roundId"])["play"]["wallet"]["state"]
            for call in platform.calls_of(tokens[name], "debit")
        }

    wait_until(lambda: states("rolled back") == states("crashed") == {"void"}, what="the rollbacks")


def _leave_open(api, platform, tokens):
    for name in ("owed a round", "owed a session"):
        platform.disturb(tokens[name], "credit", fail_before)
    owed, _ = round_with_safe_tiles(api, tokens["owed a round"])
    assert api.call("mines.CashOut", roundId=owed["roundId"])["pending"]
    session = buy_in(api, tokens["owed a session"])
    spin(api, session)
    assert api.call("roulette.EndSession", session["sessionId"])["pending"]

    session = buy_in(api, tokens["regular"])
    spin(api, session)
    return {
        "open_session": session["sessionId"],
        # This player's failed start has left a gap in the numbers of their rounds.
        "open_round": round_with_safe_tiles(api, tokens["rolled back"])[0]["roundId"],
        # The new cap ends these two as they stand, so a repeat of their last call may say so.
        "at_the_cap": round_with_safe_tiles(api, tokens["at the cap"], stake=100)[0]["roundId"],
        "over_the_cap": start(api, tokens["over the cap"], 100, 5),
    }


def _read_everything(api, day):
    name, _, token = day["to_move"]
    reads = [
        *(("mines.ListRounds", None, {"token": day["tokens"][who]}) for who in ("regular", "cleared", "rolled back")),
        ("mines.GetCurrentRound", None, {"token": day["tokens"]["regular"]}),
        *(("mines.GetRound", None, {"roundId": day[name]}) for name in ("cut_round", "open_round")),
        *(
            (f"roulette.{rpc}", day[session], {})
            for rpc in ("GetSession", "ListSpins")
            for session in ("ended_session", "open_session")
        ),
        ("roulette.GetReceipt", OPERATOR_TOKEN, {"tokenId": "spent"}),
        ("poker.GetGameHistory", token, {"player": name}),
        ("poker.GetUserRankings", token, {}),
    ]
    replies = [(rpc, bearer, fields, api.call(rpc, bearer, **fields)) for rpc, bearer, fields in reads]
    for *_, reply in replies:
        # It is sealed anew for each reply.
        reply.pop("nextPageToken", None)
    return replies
