"""The bus's feed: from a relay's events to the readers that features declare, each message once."""

import asyncio
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from bro.bus import names, wire
from bro.bus.dispatch import MAX_AGE, RECEIPT
from bro.bus.sending import Bus, Greeting, hello
from bro.features.context import Contexts
from bro.features.ports import Member
from bro.features.profile import Profile
from bro.features.work import Reader
from bro.jsonio import Json
from bro.nostr.chat import Ignored
from bro.nostr.event import Event, Filter, Unreadable
from bro.nostr.feed import Feed
from bro.nostr.keys import Keys
from bro.runtime.attempts import run_unasked
from bro.store.ledger import Ledger
from bro.store.outbox import BUS_ROUTE

log = logging.getLogger(__name__)

_OPENED_PER_TURN = 20


@dataclass(frozen=True)
class BusFeed(Feed):
    keys: Keys
    bus: Bus
    profile: Profile
    ledger: Ledger
    contexts: Contexts

    name = BUS_ROUTE
    batch_bytes = 16 * 2**20  # a wait and its release should be read together

    def filters(self, relay: str) -> list[Filter]:
        # A machine that was offline publishes late, so look as far behind the cursor as an event
        # may live.
        cursor = min(self.ledger.cursor(self.name, relay), int(self.profile.clock()))
        return [
            {
                "kinds": [wire.KIND],
                "authors": [self.keys.public],
                "since": max(0, cursor - wire.LIFETIME),
            }
        ]

    def knows(self, event_id: str) -> bool:
        return self.ledger.has_seen(event_id)

    async def receive(self, events: Sequence[Event]) -> None:
        opened = []
        for position, event in enumerate(dict.fromkeys(events), 1):
            is_new = event.pubkey == self.keys.public and not self.knows(event.id)
            if is_new and (message := self._open(event)):
                opened.append((event, *message))
            if position % _OPENED_PER_TURN == 0:
                await asyncio.sleep(0)
        if not opened or self.bus.keys != self.keys:
            return
        me = self.bus.own_keys.public
        # One transaction, so that nobody acts on a backlog's wait without its release. Own receipts
        # come first.
        with self.contexts().db.transaction():
            newcomers = set()
            opened.sort(key=lambda each: (each[1].sender != me, each[1].at))
            for event, header, text in opened:
                is_new = self.ledger.see(event.id, event.created_at)
                if is_new and self._take(header, text, event.created_at):
                    newcomers.add(header.sender)
            for key in newcomers:
                self.bus.send(hello, Greeting(fresh=self.bus.is_recovering), to=key)
                self.bus.welcome(key)
            if not self.profile.is_lasting:  # a lone command fires no timer
                self.bus.dispatch.send_receipts()

    def caught_up(self, relay: str, as_of: float, gaps: Sequence[int]) -> None:
        """A gap needs no report: what it hides is not confirmed, and so is sent again."""
        self.bus.is_caught_up = True
        with self.contexts().db.transaction():
            self.ledger.move_cursor(self.name, relay, as_of)

    def _open(self, event: Event) -> tuple[wire.Header, str] | None:
        if not event.is_authentic():
            self.ledger.count_ignored(Ignored.FORGED)
            return None
        try:
            return wire.unpack(self.keys, event)
        except Unreadable:
            self.ledger.see(event.id, event.created_at)
            self.ledger.count_ignored(Ignored.UNREADABLE)
            return None

    def _take(self, header: wire.Header, text: str, sent_at: int) -> bool:
        """True if its sender is to be welcomed."""
        bus, now = self.bus, self.profile.clock()
        is_for_us = header.recipient in (None, bus.own_keys.public) and header.at > now - MAX_AGE
        payload = self._whole(header, text) if is_for_us else None
        if header.sender == bus.own_keys.public:
            # Only a restored state meets receipts of its own that it never sent. What they name has
            # been done.
            for id in _ids(payload) if header.topic == RECEIPT else ():
                self.ledger.claim(f"bus {id}", now)
            return False
        before = bus.members.find(header.sender)
        if not names.admits(self.contexts(hello.feature), bus, self.ledger, header):
            return False  # it stays unconfirmed, and comes again if that machine is renamed
        bus.heard(header.sender, header.instance, sent_at)
        sender, is_fresh = bus.members.describe(header.sender, header.instance, sent_at), False
        if payload is not None and header.topic == RECEIPT:
            bus.confirmed(_ids(payload), sender)
        elif payload is not None and self._read(header, payload, sender):
            is_fresh = header.topic == hello.name and payload == {"fresh": True}
        return is_fresh or before is None or 0 < before.seen_at < min(sent_at, now) - MAX_AGE

    def _whole(self, header: wire.Header, text: str) -> Json:
        """The payload, or None while parts are missing."""
        db, key = self.contexts().db, f"{header.sender} {header.id}"
        if header.parts > 1:
            db.run(
                "INSERT OR IGNORE INTO bus_parts VALUES (?, ?, ?, ?)",
                key,
                header.part,
                text,
                header.at,
            )
            if db.value("SELECT count(*) FROM bus_parts WHERE message = ?", key) < header.parts:
                return None
            text = "".join(
                db.column("SELECT text FROM bus_parts WHERE message = ? ORDER BY part", key)
            )
            db.run("DELETE FROM bus_parts WHERE message = ?", key)
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            self.ledger.count_ignored(Ignored.UNREADABLE)
            return None

    def _read(self, header: wire.Header, payload: Json, sender: Member) -> bool:
        reader = self.contexts().registry.get(Reader, header.topic)
        if reader is None:  # left unconfirmed, so that it comes again after an upgrade
            log.warning("%s sent a kind of message that this release cannot read", sender.machine)
            return False
        self.bus.dispatch.owe_receipt(header.id)
        if not self.ledger.claim(f"bus {header.id}", self.profile.clock()):
            return False
        ctx = self.contexts(reader.feature)
        run_unasked(ctx, lambda: ctx.invoke(reader, reader.payload.load(payload), sender))
        return True


def _ids(payload: Json) -> list[str]:
    listed = payload if isinstance(payload, list) else []
    return [each for each in listed if isinstance(each, str) and each.isascii()]
