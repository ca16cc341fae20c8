"""Wires the operator's services."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from fairtable_server.engine.archive import Desk
from fairtable_server.engine.house import House
from fairtable_server.games import game_module
from fairtable_server.office.actions import OperatorAction
from fairtable_server.office.service import AdminServicer
from fairtable_server.runtime.component import Component
from fairtable_server.runtime.jobs import JobServicer


def open_desks(house: House, games: Sequence[str]) -> list[Desk[Any]]:
    return [game_module(game, "desk").open_desk(house) for game in games]


def operator_component(house: House, games: Sequence[str]) -> Component:
    jobs = JobServicer(job for game in games for job in game_module(game, "table").open_table(house).jobs)
    return Component([AdminServicer(house, open_desks(house, games), partial(jobs.run, "count"))], [OperatorAction])
