"""Messages on their way: each is stored, and sent again until every machine has confirmed it."""

import json
import math
import secrets
from collections.abc import Callable
from dataclasses import dataclass

from bro.bus import wire
from bro.bus.members import Members
from bro.clock import DAY, MINUTE
from bro.errors import InputError
from bro.features.context import Context, Contexts
from bro.features.manifest import Given
from bro.features.part import Part
from bro.features.profile import Profile
from bro.nostr.courier import Priority
from bro.nostr.keys import Keys
from bro.store.database import Database
from bro.store.ledger import Ledger
from bro.store.outbox import BUS_ROUTE, Outbox

part = Part()

RECEIPT = "receipt"
# Less than the 30 days for which the ledger remembers a message.
# A machine that was away longer is welcomed anew.
MAX_AGE = 28 * DAY
_FIRST_RESEND = MINUTE
_AFTER_HELLO = 5.0
_RECEIPTS_DELAY = 2.0
_GATHERING = 5.0


@dataclass(frozen=True)
class Letter:
    """`body` is JSON. With no `recipient`, it is for every machine."""

    id: str
    topic: str
    recipient: str | None
    body: str
    at: float
    urgent: bool = False


class Dispatch:
    """`bus_keys` gives None while nothing may leave; what is stored then leaves later."""

    def __init__(
        self,
        db: Database,
        profile: Profile,
        contexts: Contexts,
        *,
        ledger: Ledger,
        outbox: Outbox,
        members: Members,
        own_keys: Keys,
        bus_keys: Callable[[], Keys | None],
    ) -> None:
        self._db = db
        self._profile = profile
        self._contexts = contexts
        self._ledger = ledger
        self._outbox = outbox
        self._members = members
        self._own_keys = own_keys
        self._bus_keys = bus_keys

    def send(self, letter: Letter) -> None:
        limit = wire.PART_BYTES * wire.MAX_PARTS
        if len(letter.body) > limit:
            size = f"{len(letter.body):,} bytes, and the limit is {limit:,}"
            raise InputError(f"this is too large for the bus: {size}")
        if self._store(letter, letter.at + _FIRST_RESEND, gathering=False):
            self.post(letter)

    def send_list(self, letter: Letter) -> None:
        """Send a list to all. Behind a queue, it waits a moment to share an event with the next."""
        room = wire.PART_BYTES - len(letter.body)
        started = self._db.row(
            "SELECT id, body FROM bus_messages WHERE gathering AND topic = ? AND length(body) < ?",
            *(letter.topic, room),
        )
        # A lone command fires no timer, so nothing may wait for one.
        may_wait = self._profile.is_lasting and room > 0
        if may_wait and started:
            joined = f"{started['body'][:-1]},{letter.body[1:]}"
            self._db.run("UPDATE bus_messages SET body = ? WHERE id = ?", joined, started["id"])
        elif may_wait and self._outbox.is_congested(Priority.BACKGROUND):
            self._store(letter, letter.at + _GATHERING, gathering=True)
        else:
            self.send(letter)

    def post(self, letter: Letter, priority: Priority = Priority.BACKGROUND) -> None:
        """Hand it to the relays, once. It replaces any copy that still waits for them."""
        keys, now = self._bus_keys(), int(self._profile.clock())
        if keys is None:
            return
        header = wire.Header(
            id=letter.id,
            topic=letter.topic,
            sender=self._own_keys.public,
            instance=self._profile.settings.instance.name,
            recipient=letter.recipient,
            at=letter.at,
            proof=self._db.fact("bus.proof"),
        )
        self.withdraw(letter.id)
        if letter.urgent:
            priority = Priority.URGENT
        expires_at = now + wire.LIFETIME
        for event in wire.pack(keys, self._own_keys, header, letter.body, now):
            self._ledger.see(event.id, now)
            self._outbox.post(event, BUS_ROUTE, expires_at, priority=priority, message_id=letter.id)

    def withdraw(self, id: str) -> None:
        self._outbox.withdraw_letter(id)

    def withdraw_all(self) -> None:
        self._outbox.withdraw_letters()

    def hurry(self, member: str) -> None:
        """A machine is back: soon send again whatever it has not found on the relays."""
        self._db.run(
            """UPDATE bus_messages SET due = min(due, ?)
               WHERE id IN (SELECT message FROM bus_debts WHERE member = ?)""",
            *(self._profile.clock() + _AFTER_HELLO, member),
        )
        self._plan_resend()

    def owe_receipt(self, id: str) -> None:
        """Receipts leave in groups, since relays ration writes."""
        self._db.run("INSERT OR IGNORE INTO bus_receipts VALUES (?)", id)
        ctx = self._contexts()
        due = ctx.now() + _RECEIPTS_DELAY
        if due < (ctx.scheduled(send_receipts) or math.inf):
            ctx.schedule(send_receipts, due)

    def send_receipts(self) -> None:
        if ids := self._db.column("DELETE FROM bus_receipts RETURNING id"):
            now = self._profile.clock()
            self.post(Letter(new_id(), RECEIPT, None, json.dumps(ids), now), Priority.NOTICE)

    def confirmed(self, ids: list[str], member: str) -> bool:
        """True if any of these messages was ours, and waited for that machine."""
        settled = 0
        for id in ids:
            sql = "DELETE FROM bus_debts WHERE message = ? AND member = ?"
            settled += self._db.run(sql, id, member).rowcount
            if not self._db.value("SELECT 1 FROM bus_debts WHERE message = ?", id):
                self._db.run("DELETE FROM bus_messages WHERE id = ?", id)
        self._plan_resend()
        return settled > 0

    def follow_the_clock(self) -> None:
        """What was timed by a clock that was ahead would wait for that clock."""
        now = self._profile.clock()
        sql = "UPDATE bus_messages SET at = min(at, ?1), due = ?1 WHERE at > ?1 OR due > ?2"
        self._db.run(sql, now, now + DAY)
        self._plan_resend()

    def resend_due(self) -> None:
        now = self._profile.clock()
        self._db.run("DELETE FROM bus_messages WHERE id NOT IN (SELECT message FROM bus_debts)")
        if lost := self._db.run("DELETE FROM bus_messages WHERE at < ?", now - MAX_AGE).rowcount:
            self._db.set_fact("bus.given_up", self._db.fact("bus.given_up", 0) + lost)
        for row in self._db.rows("SELECT * FROM bus_messages WHERE due <= ? ORDER BY rowid", now):
            fields = (row[name] for name in ("id", "topic", "recipient", "body", "at", "urgent"))
            self.post(Letter(*fields))
            resent = 0 if row["gathering"] else row["resent"] + 1
            due = now + min(_FIRST_RESEND * 4**resent, DAY)
            sql = "UPDATE bus_messages SET resent = ?, due = ?, gathering = 0 WHERE id = ?"
            self._db.run(sql, resent, due, row["id"])
        self._plan_resend()

    def _store(self, letter: Letter, due: float, *, gathering: bool) -> bool:
        """False if no machine is there to receive it."""
        keys = [each.key for each in self._members.all() if letter.recipient in (None, each.key)]
        if not keys:
            return False
        self._db.insert("bus_messages", **vars(letter), due=due, gathering=gathering)
        self._db.run_many("INSERT INTO bus_debts VALUES (?, ?)", [(letter.id, key) for key in keys])
        self._plan_resend()
        return True

    def _plan_resend(self) -> None:
        ctx, due = self._contexts(), self._db.value("SELECT min(due) FROM bus_messages")
        if due is None:
            ctx.unschedule(resend)
        elif due != ctx.scheduled(resend):
            ctx.schedule(resend, due)


def new_id() -> str:
    return secrets.token_hex(16)


@part.timer()
def resend(ctx: Context, _: None, dispatch: Given[Dispatch]) -> None:
    dispatch.resend_due()


@part.timer()
def send_receipts(ctx: Context, _: None, dispatch: Given[Dispatch]) -> None:
    dispatch.send_receipts()


@part.on_start
def set_timers(ctx: Context, dispatch: Given[Dispatch]) -> None:
    dispatch.follow_the_clock()


@part.on_prune
def prune(ctx: Context) -> None:
    ctx.db.run("DELETE FROM bus_parts WHERE at < ?", ctx.now() - MAX_AGE)
