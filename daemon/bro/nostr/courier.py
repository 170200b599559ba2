"""Carrying stored events to one relay: paced, in order, and retried until settled."""

import asyncio
import heapq
import json
import time
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

from bro.clock import MINUTE, Clock, woken
from bro.nostr import nip17
from bro.nostr.connection import Connection
from bro.nostr.event import Event
from bro.nostr.pacing import Pacer
from bro.nostr.protocol import Outcome, Receipt
from bro.nostr.relay_lists import DM_LIST, GENERAL_LIST

_IN_FLIGHT = 32
_LONGEST_WAIT = 10 * MINUTE
# nostr-rs-relay refuses a large event with a NOTICE and no OK.
_SILENCES_BEFORE_GIVING_UP = 3
_INTRODUCTIONS = (0, GENERAL_LIST, DM_LIST)
_DATE_HINTS = (
    "created_at",
    "too old",
    "too early",
    "too far",
    "timestamp",
    "creation date",
    "in the past",
)


class Priority(IntEnum):
    """A higher one leaves first. The numbers are stored."""

    BACKGROUND = 0
    NOTICE = 1
    URGENT = 2  # somebody is waiting for it: a reply, a reminder, a question or its answer


@dataclass(frozen=True)
class Parcel:
    number: int
    event_id: str
    event_json: str
    priority: Priority
    expires_at: int
    seal: str | None  # lets a wrap be made again around the same rumor

    @property
    def event(self) -> Event:
        return Event.from_json(json.loads(self.event_json))


class Mailbox(Protocol):
    """The durable queue that couriers draw from."""

    def next_parcel(
        self, relay: str, routes: Collection[str], *, priority: Priority, after: int
    ) -> Parcel | None: ...

    def parcel(self, number: int) -> Parcel | None:
        """None once it has expired or been withdrawn."""

    @property
    def newest(self) -> int:
        """The number of the last parcel committed."""

    def settle(self, parcel: Parcel, relay: str, refusal: str | None) -> None: ...

    def put_off(self, parcel: Parcel, relay: str, reason: str) -> None:
        """The relay has not taken it, and will be asked again."""


class Courier:
    def __init__(
        self,
        connection: Connection,
        mailbox: Mailbox,
        routes: Collection[str],
        pacer: Pacer,
        posted: asyncio.Event,
        clock: Clock,
    ) -> None:
        self._connection = connection
        self._mailbox = mailbox
        self._routes = routes
        self._pacer = pacer
        self._posted = posted
        self._clock = clock
        self._taken = dict.fromkeys(Priority, 0)  # the last number looked at
        self._retries: dict[Priority, list[tuple[float, int]]] = {each: [] for each in Priority}
        self._failures: Counter[int] = Counter()
        self._window = asyncio.Semaphore(_IN_FLIGHT)
        self._turn = asyncio.Lock()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as carriers:
            carriers.create_task(self._carry(carriers))

    async def _carry(self, carriers: asyncio.TaskGroup) -> None:
        """One parcel. The next carrier stands by, and looks for another once this one has left."""
        async with self._window:
            async with self._turn:
                carriers.create_task(self._carry(carriers))
                parcel = await self._wait_for_parcel()
            await self._deliver(parcel)

    async def _wait_for_parcel(self) -> Parcel:
        while True:
            # The choice is made after the wait, so that a reply overtakes what is queued.
            if delay := self._pacer.delay(time.monotonic()):
                await asyncio.sleep(delay)
            elif parcel := self._most_urgent():
                self._pacer.spend(time.monotonic())
                return parcel
            else:
                due = [retries[0][0] for retries in self._retries.values() if retries]
                await woken(self._posted, min(due) - time.monotonic() if due else None)

    def _most_urgent(self) -> Parcel | None:
        last = self._mailbox.newest
        for priority in reversed(Priority):
            if parcel := self._due_again(priority) or self._next_new(priority, last):
                return parcel
        return None

    def _due_again(self, priority: Priority) -> Parcel | None:
        retries = self._retries[priority]
        while retries and retries[0][0] <= time.monotonic():
            number = heapq.heappop(retries)[1]
            if parcel := self._mailbox.parcel(number):
                return parcel
            del self._failures[number]
        return None

    def _next_new(self, priority: Priority, last: int) -> Parcel | None:
        after = self._taken[priority]
        if after == last:
            return None
        relay = self._connection.url
        parcel = self._mailbox.next_parcel(relay, self._routes, priority=priority, after=after)
        # With none for us, the other routes' parcels need not be looked through again.
        self._taken[priority] = parcel.number if parcel else last
        return parcel

    async def _deliver(self, parcel: Parcel) -> None:
        sent_at = time.monotonic()
        receipt = await self._publish(parcel)
        troubles = self._connection.health.troubles
        if receipt.outcome is Outcome.ACCEPTED:
            troubles.pop("write", None)
            self._connection.health.accepted += 1
            self._pacer.recover()
            self._settle(parcel, None)
            return
        # A relay that takes only chat is not unhealthy for refusing a profile or a relay list.
        if parcel.event.kind not in _INTRODUCTIONS:
            troubles["write"] = receipt.reason or "an event was refused"
        if receipt.outcome is Outcome.SLOW_DOWN:
            self._pacer.slow_down(time.monotonic(), sent_at)
            self._retry(parcel, 0)
            return
        self._failures[parcel.number] += 1
        if self._is_final(receipt, self._failures[parcel.number]):
            self._settle(parcel, receipt.reason)
        else:
            self._mailbox.put_off(parcel, self._connection.url, receipt.reason)
            self._retry(parcel, time.monotonic() + _pause_after(self._failures[parcel.number]))

    async def _publish(self, parcel: Parcel) -> Receipt:
        receipt = await self._connection.publish_json(parcel.event_id, parcel.event_json)
        is_refused = receipt.outcome is not Outcome.ACCEPTED
        if parcel.seal and is_refused and _blames_the_date(receipt.reason):
            recipient = parcel.event.values("p")[0]
            dated_now = nip17.wrap(parcel.seal, recipient, int(self._clock()), parcel.expires_at)
            return await self._connection.publish(dated_now)
        return receipt

    def _is_final(self, receipt: Receipt, failures: int) -> bool:
        if receipt.outcome is Outcome.NO_ANSWER:
            return failures >= _SILENCES_BEFORE_GIVING_UP and bool(self._connection.last_notice)
        return receipt.outcome is Outcome.REFUSED

    def _settle(self, parcel: Parcel, refusal: str | None) -> None:
        del self._failures[parcel.number]
        self._mailbox.settle(parcel, self._connection.url, refusal)

    def _retry(self, parcel: Parcel, due: float) -> None:
        heapq.heappush(self._retries[parcel.priority], (due, parcel.number))
        self._posted.set()


def _blames_the_date(reason: str) -> bool:
    return any(hint in reason.lower() for hint in _DATE_HINTS)


def _pause_after(failures: int) -> float:
    return min(2.0 ** min(failures - 1, 16), _LONGEST_WAIT)
