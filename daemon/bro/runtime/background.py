"""The coroutines that features keep running beside a daemon, such as a server."""

import asyncio

from bro.clock import woken
from bro.errors import FEATURE_FAULTS
from bro.features.context import Context, Contexts
from bro.features.work import Background
from bro.runtime.attempts import apology
from bro.settings import Section
from bro.store.commits import Commits

_RESTART_DELAY = 30.0


class Backgrounds:
    """Each starts again when its feature's settings change, and a while after it has failed."""

    def __init__(self, commits: Commits, contexts: Contexts) -> None:
        self.settings_changed = asyncio.Event()
        self._commits = commits
        self._contexts = contexts

    async def run(self) -> None:
        running: dict[Background, tuple[Section | None, asyncio.Task[None]]] = {}
        async with asyncio.TaskGroup() as tasks:
            while True:
                for work in self._contexts().registry.all(Background):
                    ctx = self._contexts(work.feature)
                    section = ctx.section(work.feature.settings) if work.feature.settings else None
                    if work in running:
                        former, task = running[work]
                        if former == section:
                            continue
                        task.cancel()
                        await asyncio.wait([task])
                    running[work] = section, tasks.create_task(self._keep_up(ctx, work))
                await woken(self.settings_changed)

    async def _keep_up(self, ctx: Context, work: Background) -> None:
        told = None
        while True:
            try:
                await ctx.invoke(work)
                return
            except FEATURE_FAULTS as error:  # one broken feature must not stop the daemon
                failure = apology(ctx, error)
            if failure != told:
                told = failure
                await self._tell(failure.text)
            await asyncio.sleep(_RESTART_DELAY)

    async def _tell(self, text: str) -> None:
        await self._commits.persist(lambda: self._contexts().notify(text))
