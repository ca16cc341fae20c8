"""A server whose Datastore fails."""

import pytest

from tests.support.api import FACES, HttpApi
from tests.support.play import bet, new_id, play_money_session
from tests.support.server import SECRETS, Server, fairtable, free_port, wait_until

LOSING_SPIN = {"bets": [bet(1, 17)], "winningNumber": 0}


@pytest.fixture
def served(datastore_proxy, tmp_path):
    with Server(tmp_path, "--demo", env=datastore_proxy.settings) as server:
        yield server
        datastore_proxy.stop()


def test_calls_are_unavailable_until_datastore_is_back(served, datastore_proxy):
    with HttpApi(served) as api:
        session, request_id = play_money_session(api), new_id()
        datastore_proxy.stop()
        for face in FACES.values():
            with face(served) as other:
                refused = other.refused("roulette.Spin", session, requestId=request_id, **LOSING_SPIN)
                assert (refused.code, refused.status, refused.reason) == (503, "UNAVAILABLE", "STORE_UNAVAILABLE")
        wait_until(lambda: served.health() == 503)

        datastore_proxy.start()
        wait_until(lambda: served.health() == 200)
        assert api.call("roulette.Spin", session, requestId=request_id, **LOSING_SPIN)["balance"] == 99

        datastore_proxy.fault = lambda _: "hang"
        assert api.refused("roulette.Spin", session, **LOSING_SPIN).status == "UNAVAILABLE"


def test_a_spin_without_a_request_id_survives_a_lost_commit(served, datastore_proxy):
    with HttpApi(served) as api:
        session = play_money_session(api)
        datastore_proxy.fail_commits("after", "before")
        assert [api.call("roulette.Spin", session, **LOSING_SPIN)["balance"] for _ in range(3)] == [99, 98, 97]
        assert datastore_proxy.faults == {"after": 1, "before": 1}


def test_a_server_does_not_start_without_datastore(datastore_proxy, tmp_path):
    datastore_proxy.stop()
    ran = fairtable(
        "serve", "--only", "http", cwd=tmp_path, env=SECRETS | datastore_proxy.settings | {"PORT": free_port()}
    )
    assert ran.returncode == 1 and "Datastore" in ran.stderr and "Traceback" not in ran.stderr
