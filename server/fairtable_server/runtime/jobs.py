"""Background work. The local scheduler, cron and tasks all run these same functions."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

from fairtable.jobs.v1 import jobs_pb2
from fairtable_server.core.errors import Code, Refusal
from fairtable_server.core.time import sortable
from fairtable_server.ports.rpc import Call
from fairtable_server.ports.store import R, Store, scan_pages

SWEEP_SECONDS = 30
SWEEP_PAGE_SIZE = 160


@dataclass(frozen=True)
class Job:
    """Safe to run again, or twice at once. Jobs that share a name run together, so a new game needs no
    new cron entry. `run` gets a task's argument, or "" when it is run on schedule."""

    name: str
    run: Callable[[str], Awaitable[None]]
    # How often the local scheduler runs it. None for a job that only tasks run.
    every_seconds: float | None = None


async def sweep(
    store: Store, kind: type[R], index: str, until_ms: int, handle: Callable[[list[R]], Awaitable[None]]
) -> bool:
    """Handles the records of a timeline up to a time, page by page. False if it ran out of time."""
    deadline = time.monotonic() + SWEEP_SECONDS
    async for page in scan_pages(store, kind, index, before=sortable(until_ms + 1), page_size=SWEEP_PAGE_SIZE):
        await handle(page)
        if time.monotonic() > deadline:
            return False
    return True


class JobServicer:
    descriptor = jobs_pb2.DESCRIPTOR.services_by_name["JobService"]

    def __init__(self, jobs: Iterable[Job]) -> None:
        self.jobs = tuple(jobs)

    async def run(self, name: str, argument: str = "") -> None:
        named = [job for job in self.jobs if job.name == name]
        if not named:
            known = ", ".join(sorted({job.name for job in self.jobs}))
            raise Refusal(Code.NOT_FOUND, "JOB_NOT_FOUND", f"must be one of: {known}", field="name")
        await asyncio.gather(*(job.run(argument) for job in named))

    async def RunJob(self, form: jobs_pb2.JobForm, call: Call) -> jobs_pb2.JobDoneForm:
        await self.run(form.name, form.argument)
        return jobs_pb2.JobDoneForm(ok=True)
