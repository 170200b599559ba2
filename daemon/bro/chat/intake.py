"""From a relay's events to claimed messages.

Verify, open, ask whether the owner typed it, claim.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from bro.chat.ages import BY_THE_CLOCK, Ages
from bro.chat.holding import Holding
from bro.chat.quotes import unquoted
from bro.chat.rivalry import Rivalry
from bro.chat.routes import Routes
from bro.chat.screening import file_tags, typed_text
from bro.features.context import Context, Contexts
from bro.features.profile import Profile
from bro.features.work import Moment
from bro.nostr import nip17
from bro.nostr.chat import Chat, Ignored, Message
from bro.nostr.event import Event, Filter
from bro.nostr.feed import Feed
from bro.runtime.attempts import call_hooks
from bro.runtime.executor import Executor
from bro.store.ledger import Ledger
from bro.store.queue import Origin, Queue, Request
from bro.store.sent import Sent

log = logging.getLogger(__name__)

_STALE = 10  # seconds, past which a message is taken for part of a backlog
_LONGEST_BACKLOG = 300  # seconds for which commands wait, to run in order
_LONGEST_REACTION = 32
_OPENED_PER_TURN = 20
_CLAIMED_PER_COMMIT = 200

Opened = tuple[Event, Message | Ignored]


class Intake(Feed):
    """The feed of one chat."""

    def __init__(
        self,
        chat: Chat,
        profile: Profile,
        contexts: Contexts,
        *,
        ledger: Ledger,
        ages: Ages,
        sent: Sent,
        queue: Queue,
        routes: Routes,
        executor: Executor,
        holding: Holding,
        rivalry: Rivalry,
        on_live: Callable[[Request], None],
    ) -> None:
        self.name = chat.name
        self.caught_up_with: set[str] = set()
        self._catching_up: set[str] = set()
        self._backlog_started: dict[str, float] = {}
        self._chat = chat
        self._profile = profile
        self._contexts = contexts
        self._ledger = ledger
        self._ages = ages
        self._sent = sent
        self._queue = queue
        self._routes = routes
        self._executor = executor
        self._holding = holding
        self._rivalry = rivalry
        self._on_live = on_live
        # Relays take turns, so that a backlog which three of them hold is decrypted once.
        self._turn = asyncio.Lock()

    def filters(self, relay: str) -> list[Filter]:
        self._catching_up.add(relay)
        return self._chat.filters(self._ages.since(self._ledger.cursor(self.name, relay)))

    def knows(self, event_id: str) -> bool:
        return self._ledger.has_seen(event_id)

    async def receive(self, events: Sequence[Event]) -> None:
        received_at = self._profile.clock()
        async with self._turn:
            opened = sorted(await self._open(events), key=_order)
            for start in range(0, len(opened), _CLAIMED_PER_COMMIT):
                if start:
                    await asyncio.sleep(0)
                self._claim(opened[start : start + _CLAIMED_PER_COMMIT], received_at)

    def _claim(self, opened: Sequence[Opened], received_at: float) -> None:
        """A lone message is claimed and answered in one commit, and so is the start of a batch."""
        # In a batch, a later event may yet withdraw an earlier one.
        is_lone = len(opened) == 1
        hand_on = self._executor.take if is_lone else self._queue.push
        with self._contexts().db.transaction():
            for event, message in opened:
                if request := self._take(event, message, received_at):
                    hand_on(request)
            if not is_lone:
                self._executor.work()

    def more_to_come(self, relay: str) -> None:
        # Bounded, or a relay that never ends its backlog would silence the others.
        started = self._backlog_started.setdefault(relay, time.monotonic())
        if time.monotonic() < started + _LONGEST_BACKLOG:
            self.caught_up_with.discard(relay)
            self._executor.await_backlog(self._routes.patience.answer)

    def caught_up(self, relay: str, as_of: float, gaps: Sequence[int]) -> None:
        ctx = self._contexts()
        db = ctx.db
        self.caught_up_with.add(relay)
        self._catching_up.discard(relay)
        self._backlog_started.pop(relay, None)
        with db.transaction():
            self._ledger.move_cursor(self.name, relay, as_of)
            if skipped := db.fact("skipped"):
                db.set_fact("skipped", None)
                ctx.notify(ctx.t("skipped_old", count=skipped), ring=False)
            if new_gaps := [gap for gap in gaps if self._ledger.claim(f"gap {relay} {gap}", gap)]:
                log.warning("%s: a full page within one second; some events cannot be read", relay)
                ctx.notify(ctx.t("gap", relay=relay, time=ctx.spell(new_gaps[0])), ring=False)
            self._holding.caught_up()
        self._rivalry.is_live = True

    async def _open(self, events: Sequence[Event]) -> list[Opened]:
        opened: dict[str, Opened] = {}
        forged: list[Opened] = []
        for position, event in enumerate(events, 1):
            if event.id in opened or self.knows(event.id):
                continue
            if event.is_authentic():
                opened[event.id] = event, self._chat.open(event, self._profile.clock())
            else:
                forged.append((event, Ignored.FORGED))
            if position % _OPENED_PER_TURN == 0:
                await asyncio.sleep(0)
        return forged + list(opened.values())

    def _take(self, event: Event, message: Message | Ignored, received_at: float) -> Request | None:
        # A forgery is not recorded, or it would use up the id of the real event.
        if message is not Ignored.FORGED and not self._ledger.see(event.id, event.created_at):
            return None
        outcome = message if isinstance(message, Ignored) else self._admit(message, received_at)
        if not isinstance(outcome, Ignored):
            return outcome
        if outcome in BY_THE_CLOCK:
            self._ledger.unsee(event.id)
            if not self._ledger.claim(f"ignored {event.id}", received_at):
                return None
        self._ledger.count_ignored(outcome)
        return None

    def _admit(self, message: Message, received_at: float) -> Request | Ignored | None:
        ctx, event = self._contexts(), message.event
        if self._sent.is_own(event.id):
            return Ignored.OWN_REPLY
        if message.is_from_bro or event.pubkey != self._chat.owner:
            self._rivalry.overheard(message)
            self._holding.answered_elsewhere(message)
            call_hooks(ctx, Moment.OVERHEARD, message.text)
            return Ignored.OWN_REPLY
        is_live = bool(self.caught_up_with) and not self._catching_up
        if self._ages.is_before_init(event, received_at, is_live=is_live):
            return Ignored.BEFORE_INIT
        if event.kind == nip17.FILE:
            self._call_file_hooks(ctx, message)
        request = self._request(ctx, message, received_at)
        if isinstance(request, Ignored):
            return request
        if self._ages.is_too_old(event, received_at):
            return Ignored.TOO_OLD
        if not self._ledger.claim(event.id, event.created_at):
            return None
        if event.kind == nip17.DELETION:
            request = replace(request, tags=[["e", each] for each in self._withdraw(event)])
            if not request.tags:
                return None
        self._routes.heard(message.form)
        if event.created_at < received_at - _STALE:
            self._executor.await_other_relays()
        if not self._catching_up:
            self._on_live(request)
        return request

    def _request(self, ctx: Context, message: Message, received_at: float) -> Request | Ignored:
        event, secret = message.event, self._profile.identity.keys.secret
        message, reply_to = unquoted(message, self._is_of_the_chat)
        request = partial(
            Request,
            id=event.id,
            origin=Origin.PHONE,
            text="",
            created_at=event.created_at,
            received_at=received_at,
            chat=self.name,
            form=message.form,
            reply_to=reply_to,
        )
        if event.kind == nip17.DELETION:
            return request(kind=event.kind) if reply_to else Ignored.NOT_CHAT
        if event.kind == nip17.REACTION:
            if self._sent.topic_of(reply_to) is None:
                return Ignored.NOT_CHAT
            return request(kind=event.kind, text=message.text[:_LONGEST_REACTION])
        if event.kind == nip17.FILE:
            tags = file_tags(message, secret, ctx.settings.dm.prefix)
            if isinstance(tags, Ignored):
                return tags
            return request(kind=event.kind, text=message.text, tags=tags)
        is_answer = ctx.prompts.replied_question(reply_to, Origin.PHONE) is not None
        text = typed_text(message, secret, ctx.settings.dm.prefix, answers_question=is_answer)
        if isinstance(text, Ignored):
            return text
        if len(text) > ctx.settings.limits.message_characters:
            return request(oversize=len(text))
        described = [list(tag) for tag in event.tags if tag[:1] == ("imeta",)]
        return request(text=text, tags=described)

    def _call_file_hooks(self, ctx: Context, message: Message) -> None:
        event = message.event
        is_new = self._ledger.claim(f"{event.id} file", event.created_at)
        if is_new and not self._ledger.is_claimed(event.id) and not self._rivalry.has_stepped_down:
            call_hooks(ctx, Moment.FILE, message)

    def _withdraw(self, deletion: Event) -> list[str]:
        """Keep the deleted messages from ever running, and return those that have run already."""
        have_run = []
        for target in dict.fromkeys(deletion.values("e")):
            if len(target) != len(deletion.id) or self._sent.is_own(target):
                continue
            is_yet_to_come = self._ledger.claim(target, deletion.created_at)
            if not (is_yet_to_come or self._queue.discard(target)):
                self._ledger.note_deletion(target, deletion.created_at)
                have_run.append(target)
        return have_run

    def _is_of_the_chat(self, message_id: str) -> bool:
        return self._sent.is_own(message_id) or self._ledger.is_claimed(message_id)


def _order(opened: Opened) -> tuple[bool, int]:
    """Oldest first, by the rumor's date.

    BRO's replies come before all, to show what is already answered.
    """
    _, message = opened
    return (
        (not message.is_from_bro, message.event.created_at)
        if isinstance(message, Message)
        else (False, 0)
    )
