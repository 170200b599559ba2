"""Turning a reply or a notice into stored, signed events."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from bro.attachments import FileLink
from bro.chat.routes import Route, Routes
from bro.clock import DAY, MINUTE
from bro.features.answers import Reply
from bro.features.ports import PROMPT_TOPIC, Prompts
from bro.features.profile import Profile
from bro.jsonio import dump_json
from bro.language.markers import marked
from bro.nostr import nip17
from bro.nostr.chat import Chat, Form
from bro.nostr.courier import Priority
from bro.nostr.event import Event
from bro.runtime.timers import REFERENCE_TAG
from bro.store.database import Database
from bro.store.ledger import Ledger
from bro.store.outbox import Outbox
from bro.store.queue import Request
from bro.store.sent import Sent, Topic

# strfry takes events of 65,536 bytes, which is about 28 KB of text once it has been encrypted twice
# for NIP-17.
_PART_BYTES = 26_000
_SURELY_FITS = _PART_BYTES // 8  # JSON spells no character in more than six bytes
# Nobody can page past a full page within one second, so a burst of replies is dated a little ahead
# instead.
_MESSAGES_PER_SECOND = 200


def split(text: str) -> Iterator[str]:
    """Parts that a relay will take, cut at a line or a space where there is one.

    Each keeps the marker.
    """
    marker = text[0]
    while len(text) > _SURELY_FITS and _size(text) > _PART_BYTES:
        end = min(len(text), _PART_BYTES)
        while (size := _size(text[:end])) > _PART_BYTES:
            end = end * _PART_BYTES // size
        cut = next((found for gap in "\n " if (found := text.rfind(gap, end // 2, end)) > 0), end)
        yield text[:cut]
        text = f"{marker} {text[cut:].lstrip()}"
    yield text


def _size(text: str) -> int:
    return len(dump_json(text).encode())


@dataclass(frozen=True)
class Envelope:
    """How one message travels."""

    chat: Chat
    form: Form
    priority: Priority
    created_at: int
    expires_at: int
    tags: Sequence[Sequence[str]]
    rumor_kind: int = nip17.CHAT


class Voice:
    """`tags` gives those that go on every message at that moment."""

    def __init__(
        self,
        db: Database,
        profile: Profile,
        routes: Routes,
        sent: Sent,
        ledger: Ledger,
        outbox: Outbox,
        prompts: Prompts,
        tags: Callable[[], list[tuple[str, str]]],
    ) -> None:
        self._db = db
        self._profile = profile
        self._routes = routes
        self._sent = sent
        self._ledger = ledger
        self._outbox = outbox
        self._prompts = prompts
        self._tags = tags
        self._last_date = 0.0

    def reply(self, request: Request, reply: Reply, *, is_final: bool = True) -> None:
        """Answer in the chat and the form of the request. Only the final answer carries its id."""
        chat = self._routes.chat_named(request.chat)
        created_at = max(self._next_date(), request.created_at + 1)
        form = Form(request.form or self._routes.usual_form)
        tags = [("e", request.id), *self._tags()] if is_final else self._tags()
        expires_at = self._expiry(created_at, None)
        self.send(reply, Envelope(chat, form, Priority.URGENT, created_at, expires_at, tags))

    def notify(self, reply: Reply, *, ring: bool, ttl_days: float | None) -> str:
        tags, created_at = self._tags(), self._next_date()
        is_reminder = any(name == REFERENCE_TAG for name, _ in tags)
        is_urgent = reply.urgent or is_reminder or _prompt_of(reply) is not None
        envelope = Envelope(
            chat=self._routes.notice_chat if ring else self._routes.main,
            form=self._routes.usual_form,
            priority=Priority.URGENT if is_urgent else Priority.NOTICE,
            created_at=created_at,
            expires_at=self._expiry(created_at, ttl_days),
            tags=tags,
        )
        with self._db.transaction():
            return self.send(replace(reply, text=marked(reply.text, "🔔")), envelope)

    def send(self, reply: Reply, envelope: Envelope) -> str:
        """Store a message, in as many parts as it needs, and return the id of the last."""
        text = marked(reply.text).encode(errors="replace").decode()
        for position, part in enumerate(split(text)):
            event = self._compose(part, envelope, envelope.created_at + position)
            self._sent.record(event.id, event.created_at, reply.about)
            self._post(event, envelope)
        prompt = _prompt_of(reply)
        if prompt is not None:
            self._prompts.sent_to_phone(prompt, event.id)
        return event.id

    def send_file(self, link: FileLink, request: Request | None, about: Topic | None) -> str:
        """In the chat of the request, or else the main one: words about the file do the ringing."""
        chat = self._routes.chat_named(request.chat if request else None)
        created_at = max(self._next_date(), request.created_at + 1 if request else 0)
        expires_at = self._expiry(created_at, None)
        tags = [*link.tags(), *self._tags()]
        priority = Priority.URGENT if request else Priority.NOTICE
        envelope = Envelope(chat, Form.NIP17, priority, created_at, expires_at, tags, nip17.FILE)
        with self._db.transaction():
            event = self._compose(link.url, envelope, created_at)
            self._sent.record(event.id, created_at, about)
            self._post(event, envelope)
        return event.id

    def _next_date(self) -> int:
        now = self._profile.clock()
        # Bounded, since relays refuse dates far ahead, and the clock may have been set back.
        self._last_date = min(
            max(now, self._last_date + 1 / _MESSAGES_PER_SECOND), now + 5 * MINUTE
        )
        return int(self._last_date)

    def _expiry(self, created_at: int, ttl_days: float | None) -> int:
        return created_at + round((ttl_days or self._profile.settings.dm.ttl_days) * DAY)

    def _compose(self, text: str, envelope: Envelope, created_at: int) -> Event:
        expires_at = envelope.expires_at
        while True:
            tags = [*envelope.tags, ("expiration", str(expires_at))]
            event = envelope.chat.compose(
                text, envelope.form, created_at, tags, envelope.rumor_kind
            )
            if not self._sent.is_own(event.id):
                return event
            expires_at += 1  # the same rumor twice in a second would be one message

    def _post(self, event: Event, envelope: Envelope) -> None:
        chat = envelope.chat
        if event.kind not in (nip17.CHAT, nip17.FILE):
            self._store(event, Route.GENERAL, envelope)
            return
        wrap, seal = self._wrap(event, chat.owner, envelope)
        self._store(wrap, Route.WRAPS, envelope, message_id=event.id, seal=seal)
        if not chat.is_self:
            # NIP-17's copy for the sender, which tells a restored BRO what it has answered.
            wrap, seal = self._wrap(event, chat.keys.public, envelope)
            copy = replace(envelope, priority=Priority.BACKGROUND)
            self._store(wrap, Route.CONFIGURED, copy, seal=seal)

    def _wrap(self, rumor: Event, recipient: str, envelope: Envelope) -> tuple[Event, str]:
        seal = nip17.seal(envelope.chat.keys, recipient, rumor).to_json()
        created_at = nip17.backdated(int(self._profile.clock()))
        return nip17.wrap(seal, recipient, created_at, envelope.expires_at), seal

    def _store(
        self,
        event: Event,
        route: Route,
        envelope: Envelope,
        *,
        message_id: str | None = None,
        seal: str | None = None,
    ) -> None:
        # Before it is sent, since its echo may beat its OK.
        self._ledger.see(event.id, event.created_at)
        self._outbox.post(
            event,
            route.of(envelope.chat),
            envelope.expires_at,
            priority=envelope.priority,
            message_id=message_id,
            seal=seal,
        )


def _prompt_of(reply: Reply) -> int | None:
    return reply.about[1] if reply.about and reply.about[0] == PROMPT_TOPIC else None
