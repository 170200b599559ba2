"""Running durable jobs: slow work that outlives a crash, and never holds up a command."""

import asyncio
import logging
from contextlib import nullcontext, suppress

from bro.clock import woken
from bro.errors import FEATURE_FAULTS, StorageError
from bro.features.answers import Answer, Deferred, JobResult, Reply
from bro.features.context import Context, Contexts
from bro.features.work import Job
from bro.nostr.pacing import backoff
from bro.runtime.attempts import apology
from bro.runtime.crashes import MOST_ATTEMPTS
from bro.runtime.job_queue import JobQueue, Waiting
from bro.runtime.replies import Replies
from bro.store.commits import Commits
from bro.store.database import DatabaseUnavailable
from bro.store.queue import Origin

log = logging.getLogger(__name__)

_STORAGE_RETRY = 2.0


class Jobs:
    def __init__(
        self, queue: JobQueue, replies: Replies, commits: Commits, contexts: Contexts
    ) -> None:
        self._queue = queue
        self._replies = replies
        self._commits = commits
        self._contexts = contexts
        self._busy_lanes: set[str] = set()
        # Jobs that two crashes have caught run one by one, so that a third blames only the culprit.
        self._suspects = asyncio.Lock()

    async def run(self) -> None:
        self._busy_lanes.clear()
        async with asyncio.TaskGroup() as tasks:
            while True:
                for lane in self._queue.lanes() - self._busy_lanes:
                    self._busy_lanes.add(lane)
                    tasks.create_task(self._work_through(lane))
                await woken(self._queue.added)

    async def _work_through(self, lane: str) -> None:
        while waiting := self._queue.first(lane):
            await self._run_one(waiting)
            await asyncio.sleep(0)
        self._busy_lanes.remove(lane)

    async def _run_one(self, waiting: Waiting) -> None:
        ctx = self._contexts(request=waiting.request)
        async with asyncio.TaskGroup() as tasks:
            notice = tasks.create_task(self._acknowledge_if_slow(ctx, waiting))
            try:
                job = ctx.registry.find(Job, waiting.name)
                ctx = ctx.of(job.feature)
                result = await self._result(ctx, job, waiting)
            except FEATURE_FAULTS as error:  # one broken job must not stop its lane
                result = apology(ctx, error)
            notice.cancel()
        await self._commits.persist(lambda: self._finish(ctx, waiting.number, result))

    async def _result(self, ctx: Context, job: Job[object], waiting: Waiting) -> JobResult:
        name, number, started = job.feature.name, waiting.number, waiting.started
        if started and not job.repeatable:
            return Reply(ctx.t("interrupted", feature=name), settled=False)
        if started >= MOST_ATTEMPTS:
            log.error("the job %s has been running at %d crashes; it is dropped", job.name, started)
            return Reply(ctx.t("set_aside", feature=name, count=started), settled=False)
        async with self._suspects if started == MOST_ATTEMPTS - 1 else nullcontext():
            await self._commits.persist(lambda: self._queue.mark_started(number, started + 1))
            try:
                return await self._run_through_storage_faults(ctx, job, waiting)
            except asyncio.CancelledError:
                if job.repeatable:
                    with suppress(StorageError):
                        self._queue.mark_started(number, started)
                raise

    async def _run_through_storage_faults(
        self, ctx: Context, job: Job[object], waiting: Waiting
    ) -> JobResult:
        for delay in backoff(first=_STORAGE_RETRY):
            try:
                result: JobResult = await ctx.invoke(job, job.payload.load(waiting.payload))
                break
            except DatabaseUnavailable:
                if not job.repeatable:
                    raise
                await asyncio.sleep(delay)
        return result

    def _finish(self, ctx: Context, number: int, result: JobResult) -> None:
        def answer() -> Answer:
            given = result() if callable(result) else result
            if isinstance(given, Deferred) and was_acknowledged:
                self._queue.mark_acknowledged(given.number)
            return given

        with ctx.db.transaction():
            was_acknowledged = self._queue.remove(number)
            self._replies.conclude(ctx, answer)

    async def _acknowledge_if_slow(self, ctx: Context, waiting: Waiting) -> None:
        if ctx.origin is not Origin.PHONE or waiting.acknowledged:
            return
        await asyncio.sleep(ctx.settings.limits.progress_seconds)

        def acknowledge() -> None:
            with ctx.db.transaction():
                self._queue.mark_acknowledged(waiting.number)
                self._replies.acknowledge(ctx)

        await self._commits.persist(acknowledge)
