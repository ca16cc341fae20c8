"""Writes the stored sample of the current format: `python -m tests.maintenance.write_sample`.

A released format's sample is never written again. Later versions prove on it that they can read what users have.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from fairtable_server.adapters.sqlite.store import FILE_NAME
from fairtable_server.ports.store import FORMAT_VERSION
from tests.office.steps import admin, buy_in, funded_player, spin
from tests.support import poker
from tests.support.in_process import InProcess
from tests.support.play import bet, round_with_safe_tiles, starting_token, wallet_balance
from tests.support.server import SECRETS


def play(api):
    """Returns what the players hold afterwards."""
    _, token = funded_player(api, name="alice")
    cashed_out, _ = round_with_safe_tiles(api, token, 2)
    api.call("mines.CashOut", roundId=cashed_out["roundId"])
    ended = api.call("roulette.CreateSession", starting_token(jti="spent", sub="bob", exp=None), gameMode="normal")
    api.call("roulette.Autoplay", ended["sessionId"], bets=[bet(1, 17), bet(2, "even")], spinCount=5)
    receipt = api.call("roulette.EndSession", ended["sessionId"])["receipt"]
    api.call("roulette.VoidToken", tokenId="void")
    admin(api, "SetPause", paused=True, player="mallory")
    admin(api, "GetTotals")

    session = buy_in(api, token)
    spin(api, session)
    api.call("roulette.RotateSeed", session["sessionId"])
    last_spin = spin(api, session, requestId="last spin")
    open_round, reveals = round_with_safe_tiles(api, token)
    one, two = poker.sign_up(api, "Carol", "carol@example.com"), poker.sign_up(api, "Dave", "dave@example.com")
    poker.finish(api, one, two, poker.new_game(api, one, two))
    key = poker.new_game(api, one, two)
    poker.move(api, one, key)
    return {
        "wallet_token": token,
        "wallet_balance": wallet_balance(api, token),
        "receipt": receipt,
        "session_id": session["sessionId"],
        "session_balance": last_spin["balance"],
        "round_id": open_round["roundId"],
        "round_worth": reveals[-1]["potentialPayout"],
        "game_key": key,
        "to_move": [two.name, two.email, two.token],
        "hand": poker.hand(api, two, key),
    }


def main():
    folder = Path(__file__).with_name(f"format_{FORMAT_VERSION}")
    folder.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch:
        with InProcess(Path(scratch)) as api:
            facts = {"secrets": SECRETS, "now_ms": api.now_ms} | play(api)
            indexes = [(kind, index) for kind in api.casino.kinds for index in ("key", *kind.indexes)]
            facts["counts"] = {f"{kind.kind_name}.{index}": api.count(kind, index) for kind, index in indexes}
        with closing(sqlite3.connect(Path(scratch, FILE_NAME))) as db:
            lines = [f"PRAGMA user_version = {FORMAT_VERSION};", *db.iterdump()]
    (folder / "store.sql").write_text("\n".join(lines) + "\n")
    (folder / "facts.json").write_text(json.dumps(facts, indent=2, default=str) + "\n")


if __name__ == "__main__":
    main()
