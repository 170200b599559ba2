"""Following a feed on one connection: the whole backlog first, then live events."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from itertools import chain

from bro.clock import HOUR, MINUTE, Clock, ClockWatch, woken
from bro.errors import StorageError
from bro.nostr.connection import Connection, RequestRefused, Subscription
from bro.nostr.event import Event, Filter
from bro.nostr.pacing import backoff
from bro.nostr.paging import Pager
from bro.nostr.protocol import Outcome, outcome_of

log = logging.getLogger(__name__)

# Asking again now and then moves the cursor, and heals a subscription dropped in silence.
_REFRESH = 6 * HOUR
_LONGEST_STORAGE_RETRY = 8.0
_EVENT_OVERHEAD = 300  # bytes
_TAG_OVERHEAD = 60


class Feed(ABC):
    """Whoever wants events from the relays."""

    name: str
    # A relay that refuses an optional feed is not unhealthy for that.
    is_optional = False
    # A backlog is handed over in batches of about this size, so that memory does not grow with it.
    batch_bytes = 2**20

    @abstractmethod
    def filters(self, relay: str) -> list[Filter]:
        """What to ask this relay for, from its cursor."""

    @abstractmethod
    def knows(self, event_id: str) -> bool:
        """Whether this event has been dealt with, and need not be kept or verified."""

    @abstractmethod
    async def receive(self, events: Sequence[Event]) -> None:
        """Take unverified events. A small backlog arrives in one call, to be put in order."""

    def more_to_come(self, relay: str) -> None:  # noqa: B027 - most feeds need no order
        """The next batch is not the last of this relay's backlog, and older events may follow."""

    @abstractmethod
    def caught_up(self, relay: str, as_of: float, gaps: Sequence[int]) -> None:
        """All that the relay held at `as_of` was received, except in the seconds of `gaps`."""


class Follower:
    def __init__(self, connection: Connection, feed: Feed, clock: Clock) -> None:
        self._connection = connection
        self._feed = feed
        self._clock = clock
        self._clock_watch = ClockWatch(clock)
        # Pages overlap, and a forgery may share an id, so whole events are the keys.
        self._arrivals: dict[Event, None] = {}
        self._arrived_bytes = 0
        self._is_catching_up = False
        self._arrived = asyncio.Event()
        self._subscriptions: list[Subscription] = []

    async def run(self) -> None:
        troubles = {} if self._feed.is_optional else self._connection.health.troubles
        delays = backoff(first=1, cap=HOUR)
        while True:
            was_authenticated, started = self._connection.health.authenticated, self._clock()
            if refusals := await self._catch_up():
                troubles[self._feed.name] = refusals[0]
            else:
                troubles.pop(self._feed.name, None)
            # Filters that the relay does serve stay live while a refused one waits its turn.
            reason = await self._listen(next(delays) if refusals else _REFRESH)
            for subscription in self._subscriptions:
                await self._connection.unsubscribe(subscription)
            if self._clock() - started > HOUR:
                delays = backoff(first=1, cap=HOUR)
            has_just_authenticated = self._connection.health.authenticated and not was_authenticated
            if reason is not None and not has_just_authenticated:
                troubles[self._feed.name] = reason or "the relay closed the subscription"
                await asyncio.sleep(next(delays))

    async def _catch_up(self) -> list[str]:
        started, relay = self._clock(), self._connection.url
        pagers = [Pager(query) for query in self._feed.filters(relay)]
        self._subscriptions, refusals = [], []
        self._is_catching_up = True
        for pager in pagers:
            try:
                await self._read_backlog(pager)
            except RequestRefused as refusal:
                refusals.append(str(refusal))
        self._is_catching_up = False
        await self._hand_over()

        async def conclude() -> None:
            self._feed.caught_up(relay, started, [gap for pager in pagers for gap in pager.gaps])

        # A kind that the relay refuses for good has no backlog to wait for.
        is_whole = all(outcome_of(reason) is Outcome.REFUSED for reason in refusals)
        is_listening = not any(each.closed.is_set() for each in self._subscriptions)
        if is_whole and self._subscriptions and is_listening:
            await self._persist(conclude)
        return refusals

    async def _read_backlog(self, pager: Pager) -> None:
        assert pager.query is not None
        live = await self._connection.subscribe(pager.query, self._take)
        self._subscriptions.append(live)
        pager.turn_by_dates(live.stored_dates)
        live.stored_dates = []
        while pager.query is not None:
            page = await self._connection.subscribe(pager.query, self._take)
            await self._connection.unsubscribe(page)
            pager.turn_by_dates(page.stored_dates)

    async def _take(self, event: Event) -> None:
        if self._feed.knows(event.id):
            return
        self._arrivals[event] = None
        self._arrived_bytes += _size(event)
        self._arrived.set()
        if self._arrived_bytes >= self._feed.batch_bytes:
            if self._is_catching_up:
                self._feed.more_to_come(self._connection.url)
            await self._hand_over()

    async def _hand_over(self) -> None:
        events = list(self._arrivals)
        self._arrivals, self._arrived_bytes = {}, 0
        if events:
            await self._persist(lambda: self._feed.receive(events))

    async def _persist(self, work: Callable[[], Awaitable[None]]) -> None:
        """A disk that refuses is no fault of the relay's, so the connection stays."""
        troubles = self._connection.health.troubles
        for delay in backoff(cap=_LONGEST_STORAGE_RETRY):
            try:
                await work()
            except StorageError as error:
                if troubles.get("storage") != str(error):
                    log.error("%s; messages wait on the relays", error)
                troubles["storage"] = str(error)
                await asyncio.sleep(delay)
            else:
                troubles.pop("storage", None)
                return

    async def _listen(self, seconds: float) -> str | None:
        """Pass live events on for `seconds`. If the relay closes a subscription, say why."""
        deadline = asyncio.get_running_loop().time() + seconds
        async with asyncio.TaskGroup() as tasks:
            watchers = [
                tasks.create_task(self._wake_after(each.closed.wait))
                for each in self._subscriptions
            ]
            while True:
                closed = [each.reason for each in self._subscriptions if each.closed.is_set()]
                left = deadline - asyncio.get_running_loop().time()
                # What a wrong clock filtered out or turned down is asked for again.
                if closed or left <= 0 or self._clock_watch.has_gone_back():
                    break
                await woken(self._arrived, min(left, MINUTE))
                await self._hand_over()
                await asyncio.sleep(0)  # a reply leaves first
            for watcher in watchers:
                watcher.cancel()
        return next(iter(closed), None)

    async def _wake_after(self, wait: Callable[[], Awaitable[object]]) -> None:
        await wait()
        self._arrived.set()


def _size(event: Event) -> int:
    """Roughly what it takes in memory."""
    parts = list(chain.from_iterable(event.tags))
    tags = _TAG_OVERHEAD * (len(event.tags) + len(parts)) + sum(map(len, parts))
    return _EVENT_OVERHEAD + len(event.content) + len(event.id) + len(event.sig) + tags
