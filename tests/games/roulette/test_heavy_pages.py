"""A page of spins costs about the same, however many bets they hold."""

from datetime import UTC, datetime

import pytest

from tests.support.api import to_json
from tests.support.play import bet, normal_session
from tests.support.server import OPERATOR_TOKEN

HEAVY_BETS = [bet("0.10", number % 37) for number in range(200)]


@pytest.mark.parametrize(
    ("listing", "most_bytes"), [("history", 50_000), ("lookup", 300_000), ("export", 300_000)], ids=str
)
def test_pages_of_heavy_spins_are_short_and_leave_none_out(api, listing, most_bytes):
    since, session = datetime.now(UTC).isoformat(), normal_session(api, 10_000)
    api.call("roulette.Autoplay", session, bets=HEAVY_BETS, spinCount=100)
    api.call("roulette.Spin", session, bets=HEAVY_BETS[:1])
    api.call("roulette.Autoplay", session, bets=HEAVY_BETS, spinCount=19)
    rpc, bearer, fields = {
        "history": ("roulette.ListSpins", session, {}),
        "lookup": ("admin.LookUp", OPERATOR_TOKEN, {"id": session}),
        "export": ("admin.ExportRounds", OPERATOR_TOKEN, {"since": since}),
    }[listing]

    nonces, token = [], None
    while token != "":
        page = api.call(rpc, bearer, pageSize=500, pageToken=token or "", **fields)
        assert len(to_json(page)) < most_bytes
        nonces += [each.get("proof", each)["nonce"] for each in page.get("spins") or page["rounds"]]
        token = page["nextPageToken"]
    assert nonces == sorted(range(1, 121), reverse=listing == "history")
