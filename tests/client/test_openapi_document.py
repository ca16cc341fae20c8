"""What needs only Python. tests/integrations holds schemathesis and the explorer in a browser."""

import re

import httpx
import pytest
from google.protobuf import timestamp_pb2

from fairtable.comments import comment
from fairtable_server.transport.http.routes import http_bindings
from tests.support.api import METHODS


@pytest.fixture(scope="module")
def web(demo_server):
    with httpx.Client(base_url=demo_server.url, trust_env=False, timeout=60) as client:
        yield client


def test_every_route_is_described(web):
    operations = [each for path in web.get("/openapi.json").json()["paths"].values() for each in path.values()]
    assert len(operations) == sum(len(http_bindings(method)) for method in METHODS.values())
    assert [each["operationId"] for each in operations if not each["description"]] == []


def test_a_browser_client_is_asked_for_no_header_that_it_cannot_set(web):
    spin = web.get("/openapi.json").json()["paths"]["/spin"]["patch"]
    assert [each["name"] for each in spin["parameters"]] == ["Idempotency-Key"]
    assert "`Origin`" in spin["description"]


def test_a_form_is_spelt_as_on_the_wire(web):
    schemas = web.get("/openapi.json").json()["components"]["schemas"]
    assert schemas["roulette.BetFormInput"]["required"] == ["betAmount", "betType"]
    assert "`betInfo`" in schemas["roulette.SpinFormInput"]["properties"]["bets"]["description"]
    assert schemas["poker.PlayerHandForm"]["properties"]["state"]["enum"] == ["STARTING", "ENDING"]
    assert schemas["mines.RevealedTileForm"]["required"] == ["ok", "result", "tileIndex"]


def test_a_proto_without_saved_comments_has_empty_ones():
    assert comment(timestamp_pb2.DESCRIPTOR, timestamp_pb2.Timestamp.DESCRIPTOR) == ""


def test_the_explorer_is_served_whole(web):
    page = web.get("/_ah/api/explorer", follow_redirects=True)
    assert page.url.path == "/explorer" and "script-src 'self';" in page.headers["content-security-policy"]
    assets = re.findall(r'"([^"]+\.(?:js|css))"', page.text)
    assert len(assets) == 3 and all(web.get(page.url.join(asset)).is_success for asset in assets)
