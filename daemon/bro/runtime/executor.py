"""Running claimed messages in order. Each one's effect, reply and completion commit together."""

import asyncio
import time
from collections.abc import Callable

from bro.clock import woken
from bro.errors import Refusal
from bro.features.answers import Answer
from bro.features.context import Context, Contexts
from bro.runtime.crashes import MOST_ATTEMPTS, Crashes
from bro.runtime.replies import Replies
from bro.store.commits import Commits
from bro.store.queue import Hold, Queue, Request

# A backlog shares commits, but gives the other owners their turn after this long.
_SECONDS_PER_COMMIT = 0.02
_OTHER_RELAYS_WAIT = 5.0
# A reading may end with no commit, when it is handed to the language model.
_READING_GLANCE = 0.02


class Executor:
    """`hold_for` says whether a message must wait for `#resume`.

    Nothing runs while it `awaits_backlog` of other relays, or `is_reading` an earlier sentence.
    """

    def __init__(
        self,
        queue: Queue,
        replies: Replies,
        commits: Commits,
        contexts: Contexts,
        crashes: Crashes,
        *,
        route: Callable[[Context, Request], Answer],
        hold_for: Callable[[Request], Hold],
        awaits_backlog: Callable[[], bool],
        is_reading: Callable[[], bool],
    ) -> None:
        self._queue = queue
        self._replies = replies
        self._commits = commits
        self._contexts = contexts
        self._crashes = crashes
        self._route = route
        self._hold_for = hold_for
        self._awaits_backlog = awaits_backlog
        self._is_reading = is_reading
        self._waits_until = 0.0

    async def run(self) -> None:
        while True:
            while self._queue.first():
                if self._is_waiting():
                    patience = self._waits_until - time.monotonic()
                    await self._commits.until(lambda: not self._awaits_backlog(), patience)
                while self._is_reading():
                    await self._commits.until(lambda: not self._is_reading(), _READING_GLANCE)
                await self._commits.persist(self.work)
                await asyncio.sleep(0)
            await woken(self._queue.pushed)
            # A lone message has been answered already: let its reply leave first.
            await asyncio.sleep(0)

    def await_other_relays(self) -> None:
        """A backlog may be split between relays. Give them a moment, so that it runs in order."""
        if not self._waits_until and self._awaits_backlog():
            self._waits_until = time.monotonic() + _OTHER_RELAYS_WAIT

    def await_backlog(self, seconds: float) -> None:
        """Older messages are on their way: run nothing until they are here, or for this long."""
        self._waits_until = time.monotonic() + seconds

    def work(self) -> None:
        if self._is_waiting():
            return
        deadline = time.monotonic() + _SECONDS_PER_COMMIT
        with self._contexts().db.transaction():
            while time.monotonic() < deadline and (queued := self._queue.first()):
                if self._is_reading():
                    return
                hold = Hold.NONE if queued.released else self._hold_for(queued.request)
                if hold:
                    self._queue.hold(queued, hold)
                    continue
                # First, so that a command which erases does not find its own text.
                self._queue.finish(queued)
                self._execute(queued.request)

    def take(self, request: Request) -> None:
        """In the transaction that claimed it. With nothing before it, it skips the queue."""
        if self._is_waiting() or self._queue.first() or self._is_reading():
            self._queue.push(request)
        elif hold := self._hold_for(request):
            self._queue.push(request, hold)
        else:
            self._execute(request)

    def _is_waiting(self) -> bool:
        return time.monotonic() < self._waits_until and self._awaits_backlog()

    def _execute(self, request: Request) -> None:
        ctx = self._contexts(request=request)
        with self._crashes.watching(request.id):
            self._replies.conclude(ctx, lambda: self._answer(ctx, request))

    def _answer(self, ctx: Context, request: Request) -> Answer:
        if self._crashes.is_fatal(request.id):
            raise Refusal("message_set_aside", count=MOST_ATTEMPTS)
        if request.oversize:
            limit = ctx.settings.limits.message_characters
            raise Refusal("too_long", length=request.oversize, limit=limit)
        return self._route(ctx, request)
