"""Durable timers. Each fires once, in the transaction that removes it."""

import asyncio
import logging
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from bro.clock import MINUTE, ClockWatch, LeapWatch, woken
from bro.features.answers import Answer, Reply
from bro.features.context import Contexts
from bro.features.profile import Profile
from bro.features.registry import Registry
from bro.features.work import Moment, Timer
from bro.jsonio import dump_json, parse_json
from bro.runtime.attempts import attempt, attempt_quietly, call_hooks
from bro.runtime.crashes import MOST_ATTEMPTS, Crashes
from bro.runtime.installed import of_installed_feature
from bro.store.commits import Commits
from bro.store.database import Database, Row
from bro.store.outbox import Outbox
from bro.store.queue import Hold

log = logging.getLogger(__name__)

Payload = TypeVar("Payload")

REFERENCE_TAG = "ref"
# Sleeping counts neither a suspend nor a step of the clock, so the clock is read this often.
_LONGEST_SLEEP = MINUTE
_GLANCE_AT_A_LEAP = 1.0


class Timers:
    def __init__(
        self,
        db: Database,
        commits: Commits,
        outbox: Outbox,
        profile: Profile,
        registry: Registry,
        contexts: Contexts,
        crashes: Crashes,
    ) -> None:
        self.tags: list[tuple[str, str]] = []  # for the notices of the timer that is firing
        self.is_paused: Callable[[], bool] = lambda: False
        self._changed = asyncio.Event()
        self._db = db
        self._commits = commits
        self._outbox = outbox
        self._clock = profile.clock
        self._clock_watch = ClockWatch(profile.clock)
        self._keys = profile.identity.keys
        self._registry = registry
        self._contexts = contexts
        self._crashes = crashes
        self._installed = of_installed_feature(registry)

    def set(self, timer: Timer[Payload], key: str, at: float, payload: Payload) -> None:
        stored = dump_json(timer.payload.dump(payload))
        sql = "INSERT OR REPLACE INTO timers VALUES (?, ?, ?, ?, 0)"
        self._db.run(sql, timer.name, key, at, stored)
        self._db.after_commit(self._changed.set)

    def due(self, timer: Timer[Any], key: str) -> float | None:
        sql = "SELECT at FROM timers WHERE name = ? AND key = ?"
        at: float | None = self._db.value(sql, timer.name, key)
        return at

    def cancel(self, timer: Timer[Any], key: str) -> None:
        self._db.run("DELETE FROM timers WHERE name = ? AND key = ?", timer.name, key)

    def next_due(self) -> float | None:
        row = self._next()
        return None if row is None else float(row["at"])

    async def run(self) -> None:
        leaps = LeapWatch(self._clock)
        while True:
            if leaps.is_in_doubt():
                await self._sit_out(leaps)
            if self._clock_watch.has_gone_back():
                await self._commits.persist(self._set_again)
            at = self.next_due()
            if at is None or self.is_paused():
                await woken(self._changed)
            elif at > self._clock():
                await woken(self._changed, min(at - self._clock(), _LONGEST_SLEEP))
            else:
                await self._commits.persist(self.fire_next)
                await asyncio.sleep(0)

    def fire_next(self) -> bool:
        """Fire the earliest timer that is due. False if there is none."""
        with self._db.transaction():
            row = self._next()
            if row is None or row["at"] > self._clock():
                return False
            self._fire(row)
        return True

    def follow_the_clock(self) -> None:
        """For whoever fires the timers in the place of `run`."""
        if self._clock_watch.has_gone_back():
            self._set_again()

    async def _sit_out(self, leaps: LeapWatch) -> None:
        """A clock that is wrong for a moment must ring nothing early, and wind nothing back."""
        log.warning("the clock has leapt; the timers wait to see whether it holds")
        self._clock_watch.mark()  # messages are still answered, and set timers by this reading
        while leaps.is_in_doubt():
            await woken(self._changed, _GLANCE_AT_A_LEAP)

    def _set_again(self) -> None:
        """What was timed by a clock that was ahead would sleep, so each feature starts afresh."""
        log.warning("the clock has gone back; the timers are set again")
        with self._db.transaction():
            call_hooks(self._contexts(), Moment.START)

    # After a restore, the timers that speak to the owner wait for `#resume`.

    def hold_overdue(self, hold: Hold = Hold.UNLISTED) -> None:
        spoken = [timer.name for timer in self._registry.all(Timer) if timer.describe]
        sql = "UPDATE timers SET held = ? WHERE name = ? AND at <= ?"
        self._db.run_many(sql, [(hold, name, self._clock()) for name in spoken])
        self._db.after_commit(self._changed.set)

    def take_unlisted(self) -> list[tuple[float, str]]:
        """The date and description of each held timer that the owner has not been told of."""
        sql = f"UPDATE timers SET held = ? WHERE held = ? AND {self._installed} RETURNING *"
        described = []
        for row in self._db.rows(sql, Hold.KNOWN, Hold.UNLISTED):
            timer = self._registry.find(Timer, row["name"])
            if timer.describe:
                text = timer.describe(self._contexts(timer.feature), _payload(timer, row))
                described.append((row["at"], text))
        return sorted(described)

    def count_held(self) -> int:
        return int(self._db.value("SELECT count(*) FROM timers WHERE held > 0"))

    def release(self) -> int:
        self._db.after_commit(self._changed.set)
        return self._db.run("UPDATE timers SET held = 0 WHERE held > 0").rowcount

    def pass_over(self, references: Collection[str] | None = None) -> int:
        """Fire the held timers, or those named, silently: a recurring one still sets its next."""
        held = self._db.rows("SELECT * FROM timers WHERE held > 0")
        rows = [row for row in held if references is None or self._reference(row) in references]
        posted = self._outbox.last_number()
        for row in rows:
            self._fire(row)
        self._outbox.withdraw(after=posted)
        return len(rows)

    def _next(self) -> Row | None:
        sql = f"SELECT * FROM timers WHERE held = 0 AND {self._installed} ORDER BY at LIMIT 1"
        return self._db.row(sql)

    def _fire(self, row: Row) -> None:
        ctx = self._contexts()

        id = self._keys.derive(f"timer {row['name']} {row['key']}").hex()

        def fire() -> Answer:
            timer = self._registry.find(Timer, row["name"])
            if self._crashes.is_fatal(id):
                return Reply(ctx.t("set_aside", feature=timer.feature.name, count=MOST_ATTEMPTS))
            self.tags = [(REFERENCE_TAG, self._reference(row))] if timer.describe else []
            return attempt_quietly(
                ctx.of(timer.feature), lambda: ctx.invoke(timer, _payload(timer, row))
            )

        self._db.run("DELETE FROM timers WHERE name = ? AND key = ?", row["name"], row["key"])
        try:
            with self._crashes.watching(id):
                apology = attempt(ctx, fire)
        finally:
            self.tags = []
        if isinstance(apology, Reply):
            ctx.notify(apology)

    def _reference(self, row: Row) -> str:
        """Names one firing on the relays, and tells them nothing about it."""
        return self._keys.derive(f"timer {row['name']} {row['key']} {row['at']}")[:12].hex()


def _payload(timer: Timer[Payload], row: Row) -> Payload:
    return timer.payload.load(parse_json(row["payload"]))
