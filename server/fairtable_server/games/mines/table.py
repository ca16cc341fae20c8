"""The place of Mines in the server."""

from fairtable_server.engine.house import House
from fairtable_server.engine.settlement import Settlement
from fairtable_server.games.mines.records import GAME, KINDS, MinesRound
from fairtable_server.games.mines.rounds import Rounds
from fairtable_server.games.mines.service import MinesServicer
from fairtable_server.runtime.component import Component


def open_table(house: House) -> Component:
    rounds = Rounds(house)
    settlement = Settlement(house, GAME, MinesRound, rounds.review, batch_size=20)
    return Component([MinesServicer(house, rounds)], KINDS, settlement.jobs())
