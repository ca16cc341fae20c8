"""What one part of the server adds to the whole."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairtable_server.ports.rpc import Servicer
from fairtable_server.ports.store import Record
from fairtable_server.ports.web import WebRoute
from fairtable_server.runtime.jobs import Job


@dataclass(frozen=True)
class Component:
    servicers: Sequence[Servicer] = ()
    # Every kind of record that it stores.
    kinds: Sequence[type[Record]] = ()
    jobs: Sequence[Job] = ()
    # What it serves over HTTP beside its RPCs.
    web_routes: Sequence[WebRoute] = ()
