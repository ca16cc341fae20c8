"""Steps that the operator's tests share."""

import json
from decimal import Decimal

from tests.support.play import bet, new_id
from tests.support.server import OPERATOR_TOKEN


def admin(api, rpc, /, **fields):
    return api.call(f"admin.{rpc}", OPERATOR_TOKEN, **fields)


def refused(api, rpc, /, **fields):
    return api.refused(f"admin.{rpc}", OPERATOR_TOKEN, **fields)


def every(api, rpc, items, /, **fields):
    """The items of all pages."""
    found, token = [], ""
    while True:
        page = admin(api, rpc, pageToken=token, **fields)
        found += page[items]
        if not (token := page["nextPageToken"]):
            return found


def funded_player(api, balance=1000, name=None):
    """A new player's id and token."""
    name = name or f"p-{new_id()}"
    token = admin(api, "CreateWalletPlayer", playerId=name)["token"]
    admin(api, "FundWalletPlayer", playerId=name, amount=balance, fundingId=f"deposit-{name}")
    return name, token


def buy_in(api, token, amount=100):
    return api.call("roulette.CreateSession", gameMode="normal", walletToken=token, buyIn=amount)


def spin(api, session, **fields):
    return api.call("roulette.Spin", session["sessionId"], bets=[bet(1, "odd")], **fields)


def output(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def printed_json(done):
    return json.loads(output(done), parse_float=Decimal)


def error(done):
    assert done.returncode != 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stderr


def assert_books_add_up(server):
    assert output(server.command("audit")).endswith("The books add up.\n")
