import msgspec
import pytest

from fairtable_server.core.errors import SetupError
from fairtable_server.ports.store import Record
from fairtable_server.runtime.kinds import check_kinds
from tests.adapters.store.records import Counter, Event


@pytest.mark.parametrize(
    ("declared", "complaint"),
    [
        ({}, "needs a kind_name of its own"),
        ({"kind_name": 'Bad"Name'}, "needs a kind_name of its own"),
        ({"kind_name": "COUNTER"}, "belongs to tests.adapters.store.records.Counter"),
        ({"kind_name": "Journal"}, "belongs to the embedded store"),
        ({"kind_name": "DamageNote"}, "belongs to fairtable_server.ports.store.DamageNote"),
        ({"kind_name": "New", "indexes": ("by_nothing",)}, "index by_nothing, which must be a property"),
        ({"kind_name": "New", "indexes": ("rank",), "rank": property(str)}, "named by_something"),
        ({"kind_name": "New", "timelines": ("by_time",)}, "timeline by_time, which is none of its indexes"),
    ],
)
def test_a_kind_that_cannot_be_stored_beside_the_others_is_named(declared, complaint):
    kind = msgspec.defstruct("Newcomer", [], bases=(Record,), namespace=declared)
    with pytest.raises(SetupError, match=f"Newcomer .*{complaint}"):
        check_kinds([Counter, Event, Counter, kind])
