"""Signed events that wait on disk until every relay of their route has taken or refused them."""

import asyncio
import json
import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from bro.clock import Clock, woken
from bro.control.results import Undelivered
from bro.nostr.courier import Parcel, Priority
from bro.nostr.event import Event
from bro.store.commits import Commits
from bro.store.database import Database, Row

log = logging.getLogger(__name__)

BUS_ROUTE = "bus"

_RECEIPTS_DELAY = 0.05
_CONGESTION = 10
_ACCEPTED = "SELECT 1 FROM deliveries WHERE parcel = number AND refusal IS NULL"


@dataclass(frozen=True)
class Setback:
    """A relay has not taken a parcel that no other has. `is_refusal` if it never will."""

    number: int
    route: str
    relay: str
    reason: str
    is_refusal: bool


class Outbox:
    def __init__(self, db: Database, clock: Clock) -> None:
        self.routes: dict[str, Collection[str]] = {}  # the relays of each route
        self._db = db
        self._clock = clock
        self.newest = self.last_number()  # as of the last commit
        # The newest parcel and its route, while no relay has answered: it need not be read back.
        self._fresh: tuple[Parcel, str] | None = None
        self.on_post: Callable[[], None] = lambda: None
        self.on_setback: Callable[[Setback], None] = lambda setback: None
        # True if the parcel has been sent again by another route.
        self.reroute: Callable[[Setback], bool] = lambda setback: False
        self.is_parking: Callable[[], bool] = lambda: False
        self._is_recording = False
        self._settled = asyncio.Event()
        # Receipts are written in groups. Losing some to a crash only resends the same events.
        self._receipts: list[tuple[int, str, str | None, float]] = []
        self._put_off: dict[int, tuple[str, str]] = {}  # the relay and its reason, by parcel

    def post(
        self,
        event: Event,
        route: str,
        expires_at: float,
        *,
        priority: Priority = Priority.BACKGROUND,
        message_id: str | None = None,
        seal: str | None = None,
    ) -> None:
        """`message_id` is the rumor's id when `event` is a wrap."""
        event_json, is_parked = event.to_json(), self.is_parking()
        number = self._db.insert(
            "outbox",
            route=route,
            urgent=priority,
            message_id=message_id or event.id,
            event=event_json,
            seal=seal,
            expires_at=int(expires_at),
            parked=is_parked,
        )
        parcel = Parcel(number, event.id, event_json, priority, int(expires_at), seal)
        fresh = None if is_parked else (parcel, route)
        self._db.after_commit(partial(self._announce, number, fresh))

    def release_parked(self) -> None:
        """They go to the back of the queue, since couriers never look behind them."""
        columns = "route, urgent, message_id, event, seal, expires_at"
        self._db.run(
            f"""INSERT INTO outbox ({columns})
                SELECT {columns} FROM outbox WHERE parked ORDER BY number"""
        )
        self._remove("parked")
        self._db.after_commit(partial(self._announce, self.last_number(), None))

    def is_congested(self, priority: Priority) -> bool:
        """Whether the latest events of that priority all wait for their first relay."""
        self.record_receipts()
        latest = "SELECT number FROM outbox WHERE urgent = ? ORDER BY number DESC LIMIT ?"
        sql = f"SELECT count(*) FROM ({latest}) WHERE NOT EXISTS ({_ACCEPTED})"
        return bool(self._db.value(sql, priority, _CONGESTION) == _CONGESTION)

    def next_parcel(
        self, relay: str, routes: Collection[str], *, priority: Priority, after: int
    ) -> Parcel | None:
        if self._fresh and self._fresh[0].number == after + 1:  # then there is no other
            parcel, route = self._fresh
            is_wanted = parcel.priority == priority and route in routes
            return parcel if is_wanted and parcel.expires_at > self._clock() else None
        sql = f"""SELECT * FROM outbox WHERE urgent = ? AND number > ? AND expires_at > ?
                  AND NOT parked AND route IN ({", ".join("?" * len(routes))})
                  AND NOT EXISTS (SELECT 1 FROM deliveries WHERE parcel = number AND relay = ?)
                  ORDER BY number LIMIT 1"""
        while row := self._db.row(sql, priority, after, self._clock(), *routes, relay):
            after = row["number"]
            # While the disk is full, receipts stay in memory.
            if not any(receipt[:2] == (after, relay) for receipt in self._receipts):
                return _parcel(row)
        return None

    def parcel(self, number: int) -> Parcel | None:
        sql = "SELECT * FROM outbox WHERE number = ? AND expires_at > ?"
        row = self._db.row(sql, number, self._clock())
        return _parcel(row) if row else None

    def settle(self, parcel: Parcel, relay: str, refusal: str | None) -> None:
        self._forget_fresh()
        self._receipts.append((parcel.number, relay, refusal, self._clock()))
        self._settled.set()

    def put_off(self, parcel: Parcel, relay: str, reason: str) -> None:
        self._put_off[parcel.number] = relay, reason
        self._settled.set()

    def reroute_if_stuck(self, setback: Setback) -> None:
        """Stop waiting for the relays that have not answered, if none has taken the parcel."""
        self.record_receipts()
        if self._stranded_route(setback.number) and self.reroute(setback):
            self._remove("number = ?", setback.number)

    async def keep_receipts(self, commits: Commits) -> None:
        while True:
            await woken(self._settled)
            await asyncio.sleep(_RECEIPTS_DELAY)
            await commits.persist(self.record_receipts)

    def record_receipts(self) -> None:
        # Sending by another route may itself ask what has been published.
        if self._is_recording or not (self._receipts or self._put_off):
            return
        self._is_recording = True
        try:
            with self._db.transaction():
                for receipt in self._receipts:
                    self._record(*receipt)
                for number, (relay, reason) in self._put_off.items():
                    if route := self._stranded_route(number):
                        self.on_setback(Setback(number, route, relay, reason, is_refusal=False))
                self._db.after_commit(self._receipts.clear)
                self._db.after_commit(self._put_off.clear)
        finally:
            self._is_recording = False

    def published_at(self, message_id: str) -> float | None:
        """When a relay first accepted one of our chat messages."""
        self.record_receipts()
        published: float | None = self._db.value(
            "SELECT published_at FROM sent WHERE id = ?", message_id
        )
        return published

    def waiting(self, after: int = 0) -> int:
        """How many events no relay has accepted yet."""
        self.record_receipts()
        sql = f"SELECT count(*) FROM outbox WHERE number > ? AND NOT EXISTS ({_ACCEPTED})"
        return int(self._db.value(sql, after))

    def unsettled(self, after: int) -> int:
        """How many events after that number some relay has yet to answer for."""
        self.record_receipts()
        return int(self._db.value("SELECT count(*) FROM outbox WHERE number > ?", after))

    def last_number(self) -> int:
        return int(self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'outbox'") or 0)

    def withdraw(self, after: int) -> None:
        self._remove("number > ?", after)

    def withdraw_letter(self, message_id: str) -> None:
        self._remove(f"route = '{BUS_ROUTE}' AND message_id = ?", message_id)

    def withdraw_letters(self) -> None:
        self._remove("route = ?", BUS_ROUTE)

    def failures(self) -> Undelivered:
        failures: Undelivered = self._db.fact("undelivered", {"count": 0, "reason": None})
        return failures

    def end_expired(self) -> None:
        for number in self._db.column(
            "SELECT number FROM outbox WHERE expires_at <= ?", self._clock()
        ):
            self._end(number, "expired before any relay accepted it")

    def _announce(self, number: int, fresh: tuple[Parcel, str] | None) -> None:
        self.newest = max(self.newest, number)
        self._fresh = fresh
        self.on_post()

    def _remove(self, condition: str, *parameters: object) -> None:
        self._db.run(f"DELETE FROM outbox WHERE {condition}", *parameters)
        self._db.after_commit(self._forget_fresh)

    def _forget_fresh(self) -> None:
        self._fresh = None

    def _record(self, number: int, relay: str, refusal: str | None, at: float) -> None:
        parcel = self._db.row("SELECT route, message_id FROM outbox WHERE number = ?", number)
        if parcel is None:
            return
        self._db.run("INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?)", number, relay, refusal)
        if refusal is None:
            self._db.run(
                """UPDATE sent SET published_at = ?1 WHERE published_at IS NULL
                   AND id IN (?2, (SELECT stands_for FROM sent WHERE id = ?2))""",
                *(at, parcel["message_id"]),
            )
        settled = self._db.column("SELECT relay FROM deliveries WHERE parcel = ?", number)
        is_last = set(self.routes.get(parcel["route"], ())) <= set(settled)
        if refusal is not None and self._stranded_route(number):
            setback = Setback(number, parcel["route"], relay, refusal, is_refusal=True)
            if not is_last:
                self.on_setback(setback)
            elif self.reroute(setback):
                self._remove("number = ?", number)
                return
        if is_last:
            self._end(number, f"{relay}: {refusal}")

    def _stranded_route(self, number: int) -> str | None:
        """The route of a parcel that is still here, and that no relay has taken."""
        sql = f"SELECT route FROM outbox WHERE number = ? AND NOT EXISTS ({_ACCEPTED})"
        route: str | None = self._db.value(sql, number)
        return route

    def _end(self, number: int, reason: str) -> None:
        if self._stranded_route(number):
            log.warning("a message was not delivered: %s", reason)
            count = self.failures()["count"]
            self._db.set_fact("undelivered", {"count": count + 1, "reason": reason})
        self._remove("number = ?", number)


def _parcel(row: Row) -> Parcel:
    event_id, priority = json.loads(row["event"])["id"], Priority(row["urgent"])
    return Parcel(row["number"], event_id, row["event"], priority, row["expires_at"], row["seal"])
