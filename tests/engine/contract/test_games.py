"""The one contract, kept by every game that takes money."""

import pytest

from fairtable_server.games import installed_games
from fairtable_server.testing.contract import InstantContract, RoundContract
from fairtable_server.testing.contract.casino import BALANCE
from fairtable_server.testing.contract.money import IdleContract, MoneyContract
from tests.engine.contract.roulette import RoulettePlayer
from tests.support.plugins import limbo_contract, limbo_settings

GAMES = installed_games()


class TestRoulette(IdleContract):
    game = GAMES["roulette"]

    def new_player(self, casino, balance=BALANCE):
        return RoulettePlayer(casino, self.stake, balance)


class TestDice(InstantContract):
    game = GAMES["dice"]

    def bet(self, stake):
        return "Roll", {"betAmount": stake, "target": 50, "direction": "under"}


class TestMines(RoundContract):
    game = GAMES["mines"]

    def bet(self, stake):
        return "StartRound", {"betAmount": stake, "mineCount": 6}

    def move(self, record):
        turned = len(record["revealed"])
        return ("RevealTile", {"tileIndex": turned}) if turned < 2 else ("CashOut", {})

    def hidden(self, record):
        return record["minePositions"]


class TestVideoPoker(RoundContract):
    game = GAMES["video-poker"]

    def bet(self, stake):
        return "Deal", {"betAmount": stake}

    def move(self, record):
        return "Draw", {"cardIdsToExchange": record["dealtCardIds"][:2]}

    def hidden(self, record):
        return [card["card_id"] for card in record["cards"][:2]]


class TestLimbo(limbo_contract()):
    @pytest.fixture(scope="class")
    @classmethod
    def server_settings(cls, tmp_path_factory):
        return limbo_settings(tmp_path_factory.mktemp("plugins"))


def test_every_game_that_takes_money_is_played_here():
    contracts = [
        each for name, each in globals().items() if name.startswith("Test") and issubclass(each, MoneyContract)
    ]
    for_money = {name for name, game in GAMES.items() if game.return_to_player is not None}
    assert {contract.game.name for contract in contracts} == for_money | {"limbo"}
