"""The place of poker in the server."""

from fairtable_server.engine.house import House
from fairtable_server.games.poker.admin_service import PokerAdminServicer
from fairtable_server.games.poker.records import KINDS
from fairtable_server.games.poker.reminders import Reminders
from fairtable_server.games.poker.service import PokerServicer
from fairtable_server.runtime.component import Component


def open_table(house: House) -> Component:
    return Component([PokerServicer(house), PokerAdminServicer(house)], KINDS, [Reminders(house).job()])
