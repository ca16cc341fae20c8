"""Roulette's place in the server."""

from fairtable_server.engine.house import House
from fairtable_server.engine.settlement import Settlement
from fairtable_server.games.roulette.admin_service import RouletteAdminServicer
from fairtable_server.games.roulette.records import GAME, KINDS, RouletteSession
from fairtable_server.games.roulette.service import RouletteServicer
from fairtable_server.games.roulette.sessions import Sessions
from fairtable_server.runtime.component import Component


def open_table(house: House) -> Component:
    sessions = Sessions(house)
    # A session is reviewed while it is being played, so a batch would collide with somebody's spin.
    settlement = Settlement(house, GAME, RouletteSession, sessions.review, batch_size=1)
    return Component([RouletteServicer(house, sessions), RouletteAdminServicer(house)], KINDS, settlement.jobs())
