"""`fairtable audit`: it passes true books, also while they change, and finds a cent that was planted in them."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fairtable_server.games.mines.records import MinesRound
from fairtable_server.games.roulette.records import RoulettePlay, RouletteSession, RouletteToken
from msgspec.structs import replace

from fairtable_server.core.vault import Vault
from fairtable_server.games.poker.records import Game, Hand, User
from fairtable_server.maintenance.audit import audit_store
from fairtable_server.wallet.accounts import Account
from fairtable_server.wallet.ledger import LedgerEntry
from fairtable_server.wallet.totals import DayTotal
from tests.adapters.store.records import opened
from tests.support import poker
from tests.support.api import HttpApi
from tests.support.play import bet, guest, normal_session, play_money_session, round_with_safe_tiles
from tests.support.server import OPERATOR_TOKEN, SECRET_KEY, Server, fairtable


def play_everything(api):
    token = guest(api, 1000)
    started, _ = round_with_safe_tiles(api, token, safe_tiles=2)
    api.call("mines.CashOut", roundId=started["roundId"])
    bought_in = api.call("roulette.CreateSession", gameMode="normal", walletToken=token, buyIn=50)["sessionId"]
    for session in (bought_in, normal_session(api)):
        api.call("roulette.Spin", session, bets=[bet(1, 0), bet(2, "odd")])
        api.call("roulette.RotateSeed", session)
        api.call("roulette.Autoplay", session, bets=[bet(1, "even")], spinCount=5)
        api.call("roulette.EndSession", session)
    api.call("roulette.Spin", play_money_session(api), bets=[bet(1, 7)], winningNumber=7)
    round_with_safe_tiles(api, token)
    poker.finish(api, *poker.start_game(api))
    one, _, key = poker.start_game(api)
    poker.forfeit(api, one, key)
    poker.start_game(api)
    api.call("jobs.RunJob", OPERATOR_TOKEN, name="count")
    api.call("roulette.Spin", normal_session(api), bets=[bet(1, 7)])


@pytest.fixture(scope="module")
def store_settings(new_store_settings):
    return new_store_settings()


@pytest.fixture(scope="module")
def stopped(store_settings, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("audit"), "--demo", env=store_settings) as server, HttpApi(server) as api:
        play_everything(api)
    return server


@pytest.fixture
async def store(stopped, store_settings):
    async with opened(store_settings, stopped.data_dir) as store:
        yield store


async def findings(store):
    lines = []
    await audit_store(store, Vault(SECRET_KEY), lines.append)
    return lines


def plus_one(field):
    return lambda record: replace(record, **{field: getattr(record, field) + 1})


def in_stake(change):
    return lambda record: replace(record, stake=change(record.stake))


def anything(_):
    return True


def paid(record):
    return record.stake and record.stake.credit_cents


def a_credit(entry):
    return entry.movement == "credit"


def drawn(play):
    return play.pockets and not play.forced


def other_pocket(play):
    return replace(play, pockets=((play.pockets[0] + 1) % 37, *play.pockets[1:]))


# The kind, which record, what becomes of it (None deletes it), and what the audit must say.
PLANTS = {
    "balance": (Account, anything, plus_one("balance_cents"), "its balance is"),
    "funding": (LedgerEntry, lambda e: e.movement == "funding", plus_one("amount_cents"), "the ledger comes to"),
    "debit": (LedgerEntry, lambda e: e.movement == "debit", plus_one("amount_cents"), "its confirmed debit"),
    "credit": (LedgerEntry, a_credit, plus_one("amount_cents"), "its confirmed credit"),
    "running balance": (LedgerEntry, a_credit, plus_one("balance_cents"), "its entries come to"),
    "lost credit": (LedgerEntry, a_credit, None, "the ledger has 0.00"),
    "second credit": (
        LedgerEntry,
        a_credit,
        lambda entry: replace(entry, key="again", wallet="platform", amount_cents=1),
        "no round or session accounts for this credit of 0.01",
    ),
    "mines payout": (MinesRound, paid, in_stake(plus_one("credit_cents")), "its play comes to"),
    "mines outcome": (MinesRound, paid, lambda game: replace(game, state="lost"), "does not follow from its seed"),
    "lost round": (MinesRound, paid, None, "no round or session accounts"),
    "stranded stake": (MinesRound, lambda game: game.playable, lambda game: replace(game, review_ms=None), "stranded"),
    "session balance": (RouletteSession, lambda s: s.token_id, plus_one("balance_cents"), "its spins come to"),
    "start balance": (RouletteSession, lambda s: s.token_id, plus_one("start_balance_cents"), "its spins come to"),
    "buy-in payout": (RouletteSession, paid, in_stake(plus_one("credit_cents")), "its play comes to"),
    "spin balance": (RoulettePlay, drawn, plus_one("balance_cents"), "the balance after spin"),
    "pocket": (RoulettePlay, drawn, other_pocket, "do not follow from the seed"),
    "lost spin": (RoulettePlay, drawn, None, "spins, but there are|follows spin"),
    "unspent token": (RouletteToken, anything, None, "nor a spent token"),
    "spent token": (RouletteToken, anything, lambda token: replace(token, reference="gone"), "opened no session"),
    "poker score": (User, anything, plus_one("wins"), "its games come to"),
    "poker winner": (
        Game,
        lambda game: game.state == "showdown",
        lambda game: replace(game, winner_seat=int(not game.winner_seat)),
        "its winner does not follow",
    ),
    "lost hand": (Hand, anything, None, "missing from the games"),
    "day stakes": (DayTotal, anything, plus_one("stake_cents"), "its stake total"),
    "day payouts": (DayTotal, anything, plus_one("payout_cents"), "its payout total"),
}


@pytest.mark.parametrize("plant", PLANTS)
async def test_it_finds_a_planted_difference(store, plant):
    kind, fits, change, expected = PLANTS[plant]
    true = next(filter(fits, await store.scan(kind, limit=1000)))
    false = change and change(true)
    await store.run(lambda tx: tx.put(false) if false else tx.delete(kind, true.key))
    try:
        report = "\n".join(await findings(store))
    finally:
        await store.run(lambda tx: (tx.delete(kind, (false or true).key), tx.put(true)))
    assert any(words in report for words in expected.split("|")), report


async def test_the_command_exits_with_1_on_one_cent_and_shows_no_seed(stopped, store):
    passed = stopped.command("audit")
    assert (passed.returncode, passed.stdout.splitlines()[-1]) == (0, "The books add up."), (
        passed.stdout + passed.stderr
    )

    (account,) = await store.scan(Account, limit=1)
    await store.run(lambda tx: tx.put(plus_one("balance_cents")(account)))
    failed = stopped.command("audit")
    await store.run(lambda tx: tx.put(account))
    assert failed.returncode == 1 and f"DIFFERENCE Account {account.key}: its balance is" in failed.stdout
    assert not any(len(word) >= 64 for word in failed.stdout.split())


def test_it_passes_while_the_server_takes_bets(server):
    done = threading.Event()

    def keep_playing():
        with HttpApi(server) as api:
            while not done.is_set():
                play_everything(api)

    with ThreadPoolExecutor(2) as pool:
        players = [pool.submit(keep_playing) for _ in range(2)]
        try:
            results = [server.command("audit") for _ in range(2)]
        finally:
            done.set()
    for player in players:
        player.result()
    assert [result.returncode for result in results] == [0, 0], results
    assert "MinesRound" in results[-1].stdout


def test_it_names_a_wrong_key_and_a_missing_store(stopped, tmp_path):
    wrong = fairtable("audit", cwd=stopped.folder, env=stopped.env | {"SECRET_KEY": "x" * 32})
    assert wrong.returncode == 1 and "SECRET_KEY is not the key" in wrong.stderr
    missing = fairtable("audit", "--data-dir", "nowhere", cwd=tmp_path)
    assert missing.returncode == 1 and "There is no store in nowhere" in missing.stderr
