"""The house and its tables, put together on given adapters. It opens no port."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairtable_server.app.background import mail_component
from fairtable_server.app.operator import operator_component
from fairtable_server.app.secrets import secret
from fairtable_server.app.settings import Settings
from fairtable_server.core.time import Clock, system_clock
from fairtable_server.core.vault import Vault
from fairtable_server.engine.house import House
from fairtable_server.games import GAMES, game_module
from fairtable_server.mail.outbox import Outbox
from fairtable_server.ports.platform import Platform
from fairtable_server.ports.rpc import Servicer
from fairtable_server.ports.store import Record, Store
from fairtable_server.ports.tasks import TaskQueue
from fairtable_server.ports.web import WebRoute
from fairtable_server.runtime.component import Component
from fairtable_server.runtime.expiry import expiry_job
from fairtable_server.runtime.jobs import JobServicer
from fairtable_server.runtime.kinds import check_kinds
from fairtable_server.runtime.paging import Pager
from fairtable_server.runtime.pauses import Pauses, PauseSwitches
from fairtable_server.runtime.request_ids import RequestIds, StoredAnswer
from fairtable_server.runtime.store_header import StoreHeader
from fairtable_server.runtime.throttle import Throttle
from fairtable_server.wallet.accounts import Account
from fairtable_server.wallet.cashier import Cashier
from fairtable_server.wallet.guests import DemoServicer
from fairtable_server.wallet.ledger import LedgerEntry
from fairtable_server.wallet.totals import DayTotal

HOUSE_KINDS = (StoreHeader, Account, LedgerEntry, StoredAnswer, DayTotal, PauseSwitches)


@dataclass(frozen=True)
class Casino:
    house: House
    servicers: Sequence[Servicer]
    kinds: Sequence[type[Record]]
    jobs: JobServicer
    web_routes: Sequence[WebRoute]


def build_casino(
    settings: Settings, store: Store, tasks: TaskQueue, platform: Platform | None, clock: Clock = system_clock
) -> Casino:
    vault = Vault(secret(settings, "SECRET_KEY"))
    house = House(
        policy=settings.model_copy(update={"public_url": settings.own_urls[0]}),
        store=store,
        clock=clock,
        vault=vault,
        jwt_secret=secret(settings, "JWT_SECRET"),
        tasks=tasks,
        cashier=Cashier(
            store,
            vault,
            clock,
            tasks,
            platform,
            settings.platform_timeout_seconds,
            settings.max_calls_in_flight,
            (settings.platform_id or settings.platform_url).rstrip("/").lower(),
        ),
        request_ids=RequestIds(vault, clock),
        pager=Pager(store, vault),
        pauses=Pauses(store),
        outbox=Outbox(vault, clock, tasks),
        throttle=Throttle(settings.rate_limit_per_hour, 3600, "RATE_LIMIT_PER_HOUR"),
    )
    tables: list[Component] = [
        *(game_module(game, "table").open_table(house) for game in GAMES),
        Component([DemoServicer(house)], HOUSE_KINDS),
        mail_component(settings, house),
        operator_component(house, GAMES),
    ]
    kinds = [kind for table in tables for kind in table.kinds]
    check_kinds(kinds)
    jobs = JobServicer([*(job for table in tables for job in table.jobs), expiry_job(store, tasks, clock, kinds)])
    servicers = [*(servicer for table in tables for servicer in table.servicers), jobs]
    return Casino(house, servicers, kinds, jobs, [route for table in tables for route in table.web_routes])
