import pytest

from tests.support.api import HttpApi


@pytest.fixture
def http(server):
    """The module's own `server`, over HTTP alone."""
    with HttpApi(server) as api:
        yield api
