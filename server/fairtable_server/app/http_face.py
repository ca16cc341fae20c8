"""Wires everything that is served over HTTP: the RPCs, the pages, the explorer and the probes."""

from fairtable_server.app.casino import Casino
from fairtable_server.app.explorer import explorer_component
from fairtable_server.app.probes import Probes
from fairtable_server.app.settings import Settings
from fairtable_server.app.site import site_component
from fairtable_server.app.urls import path_of
from fairtable_server.transport.addresses import Proxies
from fairtable_server.transport.gate import Gate
from fairtable_server.transport.http.cookies import SessionCookie
from fairtable_server.transport.http.face import HttpFace
from fairtable_server.transport.http.origins import Origins
from fairtable_server.transport.http.router import Router


def http_face(settings: Settings, casino: Casino, gate: Gate, probes: Probes, proxies: Proxies) -> HttpFace:
    pages = [*site_component(settings).web_routes, *explorer_component(settings, casino.servicers).web_routes]
    base_path = path_of(settings.public_url)
    router = Router(
        gate.endpoints(casino.servicers, "http"),
        [*casino.web_routes, *pages, *probes.routes()],
        SessionCookie(base_path, secure=settings.own_urls[0].startswith("https:")),
        base_path,
    )
    return HttpFace(router, Origins(settings.origins), proxies)
