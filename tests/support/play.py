"""Steps that many tests begin with."""

import time
import uuid

import jwt

from fairtable_server.testing.api import at_once as at_once
from tests.support.server import JWT_SECRET


def new_id():
    return str(uuid.uuid4())


def starting_token(balance=100, secret=JWT_SECRET, algorithm="HS256", **claims):
    claims = {"balance": balance, "jti": new_id(), "exp": int(time.time()) + 600} | claims
    key = secret and jwt.Key.from_secret(secret, algorithm)
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, key, algorithm)


def normal_session(api, balance=100):
    return api.call("roulette.CreateSession", starting_token(balance), gameMode="normal")["sessionId"]


def play_money_session(api, balance=100):
    return api.call("roulette.CreateSession", gameMode="testing", balance=balance)["sessionId"]


def bet(amount, on):
    return {"betAmount": amount, "betType": on}


def guest(api, balance=100):
    return api.call("demo.CreateGuest", balance=balance)["token"]


def wallet_balance(api, token):
    return api.call("mines.GetCurrentRound", token=token)["balance"]


def round_with_safe_tiles(api, token, safe_tiles=1, stake=5, mines=1):
    """Starts rounds until one survives tiles 0, 1, and so on. Returns its start's reply and its reveals'."""
    while True:
        started = api.call("mines.StartRound", token=token, betAmount=stake, mineCount=mines)
        reveals = []
        while len(reveals) < safe_tiles and (not reveals or reveals[-1]["result"] == "safe"):
            reveals.append(api.call("mines.RevealTile", roundId=started["roundId"], tileIndex=len(reveals)))
        if reveals[-1]["result"] == "safe":
            return started, reveals
