import httpx
import pytest

from tests.support.api import ORIGIN
from tests.support.server import Server


@pytest.fixture(scope="package")
def embedded(tmp_path_factory):
    """What a face does with a request does not depend on the engine."""
    with Server(tmp_path_factory.mktemp("server"), "--demo") as running:
        yield running


@pytest.fixture
def browser(embedded):
    with httpx.Client(base_url=embedded.url, headers={"Origin": ORIGIN}, trust_env=False) as client:
        yield client
