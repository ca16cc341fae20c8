"""Checking the operator's rows beside one another."""

from collections.abc import Callable, Iterator, Sequence

from fairtable.admin.v1.admin_pb2 import RoundRowForm
from fairtable_server.engine.verify.verdicts import Verdict, balance_faults, single_use_verdicts

# What two copies of a finished round agree on, whenever they were exported.
_FIXED = ("state", "stake_cents", "payout_cents", "balance_cents", "choices", "outcome", "client_seed")


def check_rows(check_row: Callable[[RoundRowForm], Verdict], rows: Sequence[RoundRowForm]) -> list[Verdict]:
    """Any rows of one game may be picked out of an export, so a gap between them is no fault."""
    finished = {(row.reference, row.nonce): row for row in rows if row.state != "open"}

    def faults(row: RoundRowForm) -> Iterator[str]:
        if row.state != "open":
            copy = finished[row.reference, row.nonce]
            for name in _FIXED:
                if getattr(row, name) != getattr(copy, name):
                    yield f"another row of the same round has a different `{name}`"
        if row.HasField("balance_cents"):
            yield from balance_faults(row, finished.get((row.reference, row.nonce - 1)))

    judged = ((check_row(row), row) for row in rows)
    return single_use_verdicts(verdict._replace(faults=[*verdict.faults, *faults(row)]) for verdict, row in judged)
