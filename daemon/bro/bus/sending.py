"""The bus as features see it, and the hello with which machines catch up with each other."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from bro.bus import wire
from bro.bus.dispatch import Dispatch, Letter, new_id
from bro.bus.members import Members, is_same_machine
from bro.chat.network import Network
from bro.chat.rivalry import Rivalry
from bro.clock import DAY
from bro.features.context import Context, Contexts
from bro.features.manifest import Given
from bro.features.part import Part, on_bus
from bro.features.ports import Member, machine_of
from bro.features.profile import Profile
from bro.features.work import Moment, Reader
from bro.nostr.keys import Keys
from bro.runtime.attempts import call_hooks
from bro.store.database import Database
from bro.store.ledger import Ledger
from bro.store.outbox import BUS_ROUTE, Outbox

Payload = TypeVar("Payload")

part = Part()

_CATCH_UP_WAIT = 3.0
# A home that has lost some of its state waits this long for each peer to come back,
# and then believes that peer for a day about what was lost.
_RECOVERY = 60 * DAY
_BELIEVED = DAY


@dataclass(frozen=True)
class Greeting:
    fresh: bool


class Bus:
    """Until a peer is invited there is no key, and `send` does nothing."""

    def __init__(
        self,
        db: Database,
        profile: Profile,
        contexts: Contexts,
        *,
        ledger: Ledger,
        outbox: Outbox,
        network: Network,
        rivalry: Rivalry,
    ) -> None:
        self.is_caught_up = False
        self._db = db
        self._profile = profile
        self._contexts = contexts
        self._network = network
        self._rivalry = rivalry
        self._keys: tuple[str, Keys] | None = None
        self.own_keys = Keys(profile.identity.keys.derive("bus machine"))
        self.members = Members(db, self.home, profile.clock)
        self.dispatch = Dispatch(
            db,
            profile,
            contexts,
            ledger=ledger,
            outbox=outbox,
            members=self.members,
            own_keys=self.own_keys,
            bus_keys=lambda: self.keys,
        )

    @property
    def keys(self) -> Keys | None:
        """The shared key. The home derives it, so that its database holds no secret."""
        stored = self._db.fact("bus.key")
        if stored is None or self._rivalry.has_stepped_down:
            return None
        if self._keys is None or self._keys[0] != stored:
            self._keys = stored, Keys(self._secret_from(stored))
        return self._keys[1]

    @property
    def is_home(self) -> bool:
        return self._profile.identity.home is None

    @property
    def home(self) -> str:
        """The home's key, to send to."""
        return self._profile.identity.home or self.own_keys.public

    @property
    def machine(self) -> str:
        return machine_of(self._profile.settings.instance.name)

    @property
    def succeeded_at(self) -> float:
        """When this peer took the name of an earlier one, whose state it does not have; else 0."""
        return float(self._db.fact("bus.succeeded_at", 0))

    @property
    def is_refused(self) -> bool:
        return bool(self._db.fact("bus.refused") == self.machine)

    def send(
        self,
        reader: Reader[Payload],
        payload: Payload,
        *,
        to: str | None = None,
        urgent: bool = False,
    ) -> str:
        """Have `reader` run on one member, by its key, or on all. Returns the message's id."""
        if not self._db.fact("bus.key"):
            return new_id()
        letter = self._letter(reader, payload, to, urgent)
        with self._db.transaction():
            self._greet_first()
            self.dispatch.send(letter)
        return letter.id

    def send_item(self, reader: Reader[list[Payload]], item: Payload) -> None:
        if self._db.fact("bus.key"):
            with self._db.transaction():
                self._greet_first()
                self.dispatch.send_list(self._letter(reader, [item]))

    def send_all(
        self, reader: Reader[list[Payload]], items: Iterable[Payload], *, to: str | None = None
    ) -> None:
        """Send many items, as lists that each fit one event."""
        batch: list[Payload] = []
        size = 0
        for item in items:
            length = len(json.dumps(reader.payload.dump([item])))
            if batch and size + length > wire.PART_BYTES:
                self.send(reader, batch, to=to)
                batch, size = [], 0
            batch.append(item)
            size += length
        if batch:
            self.send(reader, batch, to=to)

    def broadcast(
        self, reader: Reader[Payload], payload: Payload, *, to: str | None = None
    ) -> None:
        if self.keys is None:
            return
        letter, slot = self._letter(reader, payload, to), f"bus.broadcast {reader.name}"
        with self._db.transaction():
            if to is None:
                self.dispatch.withdraw(self._db.fact(slot, ""))
                self._db.set_fact(slot, letter.id)
            self.dispatch.post(letter)

    async def refresh(self) -> None:
        """With no daemon to follow the bus, give the relays a moment to say what has happened."""
        if not self._profile.is_daemon and self.keys is not None:
            self._network.go_online()
            await self._contexts().until(lambda: self.is_caught_up, _CATCH_UP_WAIT)

    def may_speak_for(self, sender: Member, address: str) -> bool:
        holder = self.members.named(address)
        is_anothers = is_same_machine(address, self.machine) or (
            holder and holder.key != sender.key
        )
        return not is_anothers or self.believes(sender)

    def believes(self, sender: Member) -> bool:
        if sender.is_home:
            return True
        now = self._profile.clock()
        back_at = self._db.fact("bus.back", {}).get(sender.key, now)
        return self.is_recovering and now < back_at + _BELIEVED

    @property
    def is_recovering(self) -> bool:
        """Whether this home has lately been restored, or has taken over from another."""
        since = self._db.fact("bus.recovering")
        return since is not None and self._profile.clock() < since + _RECOVERY

    def start_recovering(self) -> None:
        if self.is_home:
            self._db.set_fact("bus.recovering", self._profile.clock())
            self._db.set_fact("bus.back", None)
        if self._db.fact("bus.key"):
            self._db.set_fact("bus.fresh", True)

    def heard(self, key: str, instance: str, sent_at: int) -> None:
        """Record a message from a machine that has the right to this name."""
        self.members.record(key, instance, sent_at)
        if self.is_recovering and sent_at >= self._db.fact("bus.recovering"):
            back = self._db.fact("bus.back", {})
            self._db.set_fact("bus.back", {key: self._profile.clock()} | back)

    def confirmed(self, ids: list[str], by: Member) -> None:
        if self.dispatch.confirmed(ids, by.key) and by.is_home and self.is_refused:
            self._db.set_fact("bus.refused", None)

    def replace_key(self, stored: str) -> None:
        """Nothing more leaves under the old key. What is unconfirmed goes again under the new."""
        self._db.set_fact("bus.key", stored)
        self.dispatch.withdraw_all()
        self._db.run("DELETE FROM cursors WHERE feed = ?", BUS_ROUTE)
        self._db.after_commit(self._network.replan)

    def say_hello(self) -> None:
        """A `fresh` machine has joined or been restored: all exchange what they share with it."""
        is_fresh = bool(self._db.fact("bus.fresh"))
        self._db.set_fact("bus.fresh", None)
        self.send(hello, Greeting(is_fresh))
        if is_fresh:
            self.welcome(None)
            for each in self.members.all():
                self.dispatch.hurry(each.key)

    def welcome(self, to: str | None) -> None:
        call_hooks(self._contexts(), Moment.WELCOME, to)

    def _greet_first(self) -> None:
        if self._db.fact("bus.fresh"):
            self.say_hello()

    def _letter(
        self, reader: Reader[Payload], payload: Payload, to: str | None = None, urgent: bool = False
    ) -> Letter:
        body = json.dumps(reader.payload.dump(payload), separators=(",", ":"))
        return Letter(new_id(), reader.name, to, body, self._profile.clock(), urgent)

    def _secret_from(self, stored: str) -> bytes:
        if self.is_home:
            return self._profile.identity.keys.derive(f"bus/{stored}")
        return bytes.fromhex(stored)


@on_bus(part)
def hello(ctx: Context, greeting: Greeting, sender: Member, bus: Given[Bus]) -> None:
    bus.dispatch.hurry(sender.key)


@part.on_start
def announce(ctx: Context, bus: Given[Bus]) -> None:
    if bus.keys is not None:
        sql = "DELETE FROM bus_messages WHERE topic = ? AND body = ?"
        ctx.db.run(sql, hello.name, '{"fresh":false}')
        bus.say_hello()


@part.on_restore
def ask_for_what_was_missed(ctx: Context, backed_up_at: float, bus: Given[Bus]) -> None:
    bus.start_recovering()
