"""What the core hands a feature: one owner's world, for one request."""

import inspect
import logging
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol, TypeVar, overload
from zoneinfo import ZoneInfo

from bro.attachments import FileLink
from bro.catalog import MistakenSentence
from bro.clock import DAY
from bro.control.results import StatusReport
from bro.errors import FEATURE_FAULTS, BroError, Cause, Refusal, StorageError, Unavailable
from bro.features import ports
from bro.features.answers import (
    Answer,
    Briefing,
    Deferred,
    Erased,
    Export,
    Reply,
    Thing,
)
from bro.features.command import Call
from bro.features.manifest import Declared, Manifest
from bro.features.ports import PromptKind
from bro.features.profile import Profile
from bro.features.registry import Registry
from bro.features.uses import Use
from bro.features.work import Action, Job, Moment, Operation, Things, Timer
from bro.guard import Guard
from bro.jsonio import Json
from bro.language.dates import spell
from bro.models.embeddings import Embeddings
from bro.models.llm import LanguageModel
from bro.settings import Section, Settings
from bro.store.commits import Commits
from bro.store.custody import AwaitInTransaction
from bro.store.database import Database
from bro.store.exchanges import Exchanges, Frame
from bro.store.ledger import Ledger
from bro.store.queue import Origin, Request
from bro.store.sent import Sent, Topic

log = logging.getLogger(__name__)

Table = TypeVar("Table", bound=Section)
Value = TypeVar("Value")
Payload = TypeVar("Payload")


class Hooks(Protocol):
    def call_all(self, ctx: "Context", moment: Moment, *arguments: object) -> None: ...
    def briefings(self, ctx: "Context") -> list[Briefing]: ...
    def exports(self, ctx: "Context") -> list[Export]: ...


class Notices(Protocol):
    def send(
        self, ctx: "Context", reply: Reply, source: str, *, ring: bool, ttl_days: float | None
    ) -> str: ...
    def is_delivered(self, message_id: str) -> bool: ...
    def is_congested(self) -> bool: ...


@dataclass(frozen=True)
class World:
    """The parts of one owner that a `Context` speaks for."""

    profile: Profile
    registry: Registry
    core: Manifest
    db: Database
    commits: Commits
    ledger: Ledger
    sent: Sent
    exchanges: Exchanges
    guard: Guard
    embeddings: Embeddings
    llm: LanguageModel
    nostr: ports.Nostr
    bus: ports.Bus
    prompts: ports.Prompts
    holding: ports.Holding
    notices: Notices
    hooks: Hooks
    jobs: ports.Jobs
    timers: ports.Timers
    files: ports.FollowedFiles
    send_file: Callable[[FileLink, Request | None, Topic | None], str]
    rings: Callable[[], bool]
    status: Callable[[], StatusReport]
    run_inferred: Callable[["Context", Call], Answer]
    hear: Callable[["Context", str], Answer]
    propose: Callable[["Context", str, Call, str], Answer]
    undo: Callable[["Context", str], Answer]
    erase_copies: Callable[["Context", Erased], None]
    # What the core's own declarations can be `Given`, by type.
    parts: Mapping[type, object]


class Contexts(Protocol):
    """Makes a context: by default the core's own, with no request."""

    def __call__(self, feature: Manifest = ..., request: Request | None = None) -> "Context": ...


@dataclass(frozen=True)
class Context:
    """One owner's world, as a feature sees it during one request.

    Commands, timers and hooks already run in a transaction. Coroutines open their own, and never
    await in it.
    """

    _owner: World
    feature: Manifest
    request: Request | None = None
    # Whether the running command was typed as a tag, and not read from a sentence.
    typed: bool = False

    # The owner's world

    @property
    def db(self) -> Database:
        """The owner's database."""
        return self._owner.db

    @property
    def settings(self) -> Settings:
        """The owner's settings, as they now stand."""
        return self._owner.profile.settings

    def section(self, kind: type[Table]) -> Table:
        """This feature's table of the settings, whose model is `kind`."""
        return next(table for _, table in self.settings if isinstance(table, kind))

    @property
    def owner_name(self) -> str:
        """The owner's name on the station."""
        return self._owner.profile.name

    @property
    def is_captain(self) -> bool:
        """Whether this is the station's first owner, to whom the machine belongs."""
        return self._owner.profile.is_captain

    @property
    def origin(self) -> Origin | None:
        """Where the request came from. None in a timer, a hook or a background job."""
        return self.request.origin if self.request else None

    @property
    def folder(self) -> Path:
        """The owner's state folder, which backups copy. Keep files in the feature's subfolder."""
        return self._owner.profile.folder

    @property
    def guard(self) -> Guard:
        """The loop-guard."""
        return self._owner.guard

    @property
    def embed(self) -> Embeddings:
        """Likeness and search by meaning."""
        return self._owner.embeddings

    @property
    def llm(self) -> LanguageModel:
        """The language model."""
        return self._owner.llm

    @property
    def nostr(self) -> ports.Nostr:
        """Nostr beyond the chat."""
        return self._owner.nostr

    @property
    def bus(self) -> ports.Bus:
        """The way to the owner's other machines."""
        return self._owner.bus

    @property
    def prompts(self) -> ports.Prompts:
        """The open confirmations and questions."""
        return self._owner.prompts

    @property
    def holding(self) -> ports.Holding:
        """What waits for `#resume`."""
        return self._owner.holding

    @property
    def registry(self) -> Registry:
        """Every installed feature."""
        return self._owner.registry

    @property
    def rings(self) -> bool:
        """Whether a notice makes the phone ring: true in companion mode, or with the bell on."""
        return self._owner.rings()

    # Time and language

    def now(self) -> float:
        """The time, in seconds since the epoch."""
        return self._owner.profile.clock()

    def local(self, date: float | None = None) -> datetime:
        """A `date`, by default now, in the owner's zone."""
        return datetime.fromtimestamp(self.now() if date is None else date, ZoneInfo(self.timezone))

    @property
    def timezone(self) -> str:
        """The owner's zone. `#timezone` overrides the setting, until the setting is changed."""
        return self._chosen("timezone", self.settings.owner.timezone)

    def set_timezone(self, zone: str) -> None:
        """Read and write times in `zone` from now on. The features' `on_start` hooks are called."""
        self.db.set_fact("timezone", {"chosen": zone, "over": self.settings.owner.timezone})
        self._owner.hooks.call_all(self, Moment.START)

    def _chosen(self, key: str, setting: str) -> str:
        choice = self.db.fact(key)
        return str(choice["chosen"] if choice and choice["over"] == setting else setting)

    def said_at(self) -> datetime:
        """When the owner wrote: "tomorrow" counts from there if the message waited on a relay."""
        return self.local(min(self.request.created_at, self.now()) if self.request else None)

    def spell(self, date: float) -> str:
        """A `date` as `YYYY-MM-DD HH:MM`, in the owner's zone."""
        return spell(self.local(date))

    @property
    def lang(self) -> str:
        """The owner's language. `#lang` overrides the setting, until the setting is changed."""
        return self._chosen("lang", self.settings.owner.lang)

    def set_lang(self, lang: str) -> None:
        """Speak `lang` from now on."""
        self.db.set_fact("lang", {"chosen": lang, "over": self.settings.owner.lang})

    def t(self, key: str, /, **values: object) -> str:
        """The reply named `key`, filled with `values`, from this feature's files or the core's.

        Raises:
            MistakenSentence: Neither has it, or it needs another value. This is a `KeyError`.
        """
        lang, core = self.lang, self._owner.core
        values = {name: core.catalog.translated(lang, value) for name, value in values.items()}
        for feature in (self.feature, core):
            phrase = feature.catalog.phrase(lang, key, values)
            if phrase is not None:
                return phrase
        raise MistakenSentence(f"{self.feature.name} has no reply named {key}")

    def explain(self, error: BroError) -> str:
        """An `error` in the owner's language."""
        if isinstance(error, Refusal):
            return self.t(error.key, **error.values)
        if isinstance(error, Unavailable):
            key = "service_off" if error.off else "service_down"
            return self.t(key, service=Cause(error.service), reason=error.reason)
        return str(error)

    # Speaking and listening

    def notify(
        self,
        message: str | Reply,
        *,
        ring: bool = True,
        ttl_days: float | None = None,
        source: str = "",
    ) -> str:
        """Send the phone a message that it did not ask for. Quiet hours and mutes may hold it.

        Args:
            message: What to say.
            ring: Send it from the bell, if that is on.
            ttl_days: How long relays keep it, in place of the setting.
            source: What a mute knows it by, in place of the feature's name.

        Returns:
            Its id, for `delivered`.
        """
        reply = message if isinstance(message, Reply) else Reply(message)
        source = source or self.feature.name
        return self._owner.notices.send(self, reply, source, ring=ring, ttl_days=ttl_days)

    def is_congested(self) -> bool:
        """Whether notices are piling up behind the relays' pacing: gather the next ones in one."""
        return self._owner.notices.is_congested()

    def send_file(self, link: FileLink, *, about: Topic | None = None) -> str:
        """Send the phone the file at `link`, as a kind 15 message that is `about` that thing.

        The operation `files.upload` gives such a link.

        Returns:
            The message's id, for `delivered`.

        Raises:
            BroError: This machine is a peer.
        """
        if not self.bus.is_home:
            raise BroError("a peer cannot write to the chat")
        return self._owner.send_file(link, self.request, about)

    async def delivered(self, message_id: str, timeout: float = 10) -> bool:
        """Whether a relay accepts `message_id` within `timeout`. It stays queued either way.

        A notice that is held for a summary counts as delivered.
        """
        return await self.until(lambda: self._owner.notices.is_delivered(message_id), timeout)

    def confirm(
        self,
        text: str,
        action: Action[Payload],
        payload: Payload | None = None,
        kind: PromptKind = PromptKind.CONFIRM,
    ) -> Reply:
        """A reply that shows `text`, and waits for a yes to run `action` on `payload`.

        With the `kind` `PromptKind.FORCE`, it waits for `#force` instead.
        """
        return self._prompt(kind, text, action, payload, self.settings.limits.confirm_seconds)

    def ask(
        self,
        text: str,
        action: Action[Payload],
        payload: Payload | None = None,
        *,
        seconds: float = DAY,
    ) -> Reply:
        """A numbered question, to return or to `notify`.

        It shows `text`. An answer within so many `seconds` runs `action` on `payload`.
        """
        return self._prompt(PromptKind.QUESTION, text, action, payload, seconds)

    def _prompt(
        self, kind: PromptKind, text: str, action: Action[Any], payload: object, seconds: float
    ) -> Reply:
        return self.prompts.open(kind, text, action, payload, self.origin, seconds)

    def replied_to(self, kind: str) -> int | None:
        """The number of the thing replied to, if its `Reply.about` has that `kind`."""
        topic = self.quoted
        return topic[1] if topic and topic[0] == kind else None

    @property
    def quoted(self) -> Topic | None:
        """What the message replied to is about. The owner's own is about what it made or found."""
        reply_to = self.request.reply_to if self.request else None
        if reply_to is None:
            return None
        if self._owner.sent.is_own(reply_to):
            return self._owner.sent.topic_of(reply_to)
        things = self._owner.exchanges.things_of(reply_to)
        return things[0] if len(things) == 1 and things[0][0] != ports.PROMPT_TOPIC else None

    def pick(self, kind: str, number: int | None, candidates: Sequence[int]) -> int:
        """Which of the `candidates` of a `kind` is meant: by `number`, reply, or as the only one.

        Raises:
            Refusal: The feature's `<kind>_none`, `<kind>_unknown` ({number}) or `<kind>_which`
                ({numbers}).
        """
        if number is None:
            number = self.replied_to(kind)
        if number is not None:
            if number not in candidates:
                raise Refusal(f"{kind}_unknown", number=number)
            return number
        if not candidates:
            raise Refusal(f"{kind}_none")
        if len(candidates) > 1:
            raise Refusal(f"{kind}_which", numbers=", ".join(map(str, candidates[-10:])))
        return candidates[0]

    # The dialogue

    @property
    def frame(self) -> Frame:
        """What happened in the chat just before this request."""
        return self._owner.exchanges.frame(before=self.request.id if self.request else None)

    def frames(self, count: int) -> list[Frame]:
        """Up to `count` of the last exchanges, from `frame` backwards."""
        return self._owner.exchanges.frames(self.request.id if self.request else None, count)

    def things(
        self, words: Sequence[str] = (), kinds: Collection[str] | None = None
    ) -> list[Thing]:
        """The owner's things of those `kinds`, or of all, that may have one of the `words`."""
        found = []
        for lister in self.registry.all(Things):
            if kinds is not None and lister.kind not in kinds:
                continue
            try:
                found += [_of_kind(each, lister) for each in self.invoke(lister, words)]
            except StorageError:
                raise
            except FEATURE_FAULTS:  # the sentence may well be about another feature's things
                log.exception("the %s feature failed", lister.feature.name)
        return found

    def thing(self, topic: Topic) -> Thing | None:
        """The thing that has the kind and the number of `topic`, if it still exists."""
        kind, number = topic
        for lister in self.registry.all(Things):
            if lister.kind == kind and lister.find:
                found = lister.find(self.of(lister.feature), number)
                return _of_kind(found, lister) if found else None
        return next((each for each in self.things(kinds=[kind]) if each.number == number), None)

    def undoable(self, action: Action[Payload], payload: Payload) -> None:
        """Have "undo" take back what this request has just done, by `action` on `payload`."""
        if self.request:
            stored = action.payload.dump(payload)
            self._owner.exchanges.add_step(self.request.id, action.name, stored)

    def can_undo(self, message_id: str) -> bool:
        """Whether what the owner's message `message_id` did can still be taken back."""
        change = self._owner.exchanges.change_by(message_id)
        return bool(change and change.steps)

    def undo(self, message_id: str) -> Answer:
        """Take back what the owner's message `message_id` did, or say why that cannot be."""
        return self._owner.undo(self.of(self._owner.core), message_id)

    def hear(self, text: str) -> Answer:
        """Answer `text` as if the owner had typed it in place of this request."""
        return self._owner.hear(self.of(self._owner.core), text)

    def propose(self, text: str, call: Call, *, doubt: str = "") -> Answer:
        """Act on a reading of the owner's `text` as that `call`, as on any of the core's own.

        With a `doubt`, that question is asked first, unless the command asks by itself.
        """
        return self._owner.propose(self.of(self._owner.core), text, call, doubt)

    # Work

    @overload
    def job(self, job: Job[None], *, lane: str = "") -> Deferred: ...
    @overload
    def job(self, job: Job[Payload], payload: Payload, *, lane: str = "") -> Deferred: ...
    def job(self, job: Job[Payload], payload: Payload | None = None, *, lane: str = "") -> Deferred:
        """Queue `job` on `payload`. If no reply is left to it, its answer is sent as a notice.

        A `lane` replaces the job's own, so that this run waits only for others in that lane.
        """
        queued: Job[Any] = job
        return self._owner.jobs.add(queued, payload, lane)

    @overload
    def schedule(self, timer: Timer[None], at: float, *, key: object = "") -> None: ...
    @overload
    def schedule(
        self, timer: Timer[Payload], at: float, payload: Payload, *, key: object = ""
    ) -> None: ...
    def schedule(
        self, timer: Timer[Payload], at: float, payload: Payload | None = None, *, key: object = ""
    ) -> None:
        """Fire `timer` on `payload` once, `at` that time or late. It replaces the same `key`'s."""
        stored: Timer[Any] = timer
        self._owner.timers.set(stored, str(key), at, payload)

    def scheduled(self, timer: Timer[Any], key: object = "") -> float | None:
        """When the `timer` with that `key` is due, if it is set."""
        return self._owner.timers.due(timer, str(key))

    def unschedule(self, timer: Timer[Any], key: object = "") -> None:
        """Drop the `timer` with that `key`, if it is set."""
        self._owner.timers.cancel(timer, str(key))

    def follow_file(self, job: Job[None], path: Path | None) -> None:
        """Queue `job` now and whenever `path` changes; None stops. Call it in `on_start`."""
        self._owner.files.set(job, path)

    def once(self, work: Callable[[], Value]) -> Value:
        """Run `work`, which returns JSON, in a transaction: once, however often it is requested.

        Raises:
            BroError: It has run already, and its result is no longer kept.
        """
        with self.db.transaction():
            if self.request is None:
                return work()
            ledger, key = self._owner.ledger, f"{self.request.id} once"
            if ledger.claim(key, self.request.created_at):
                ledger.keep_result(key, {"value": work()}, self.now())
            kept: dict[str, Value] = ledger.result(key) or {}
            if "value" not in kept:
                raise BroError(
                    "this request was already carried out, and its result is no longer kept"
                )
            return kept["value"]

    async def until(self, condition: Callable[[], Value], timeout: float | None = None) -> Value:
        """The `condition`'s value once it is true, or at the `timeout`. Each commit tries it."""
        return await self._owner.commits.until(condition, timeout)

    def erased(self, texts: Sequence[str], *, with_rewordings: bool = True) -> None:
        """Say that the owner's `texts` were just deleted, so that no copy stays on disk.

        Without `with_rewordings`, only what quotes them goes: enough for what is merely over.
        """
        self._owner.erase_copies(self, Erased(texts, with_rewordings))

    # Other features

    def of(self, feature: Manifest, *, typed: bool | None = None) -> "Context":
        """The same request, as another `feature` sees it. `typed` replaces this one's."""
        if feature is self.feature and typed is None:
            return self
        return Context(self._owner, feature, self.request, self.typed if typed is None else typed)

    def run(self, call: Call) -> Answer:
        """Run a `call` that was inferred, not typed: one that destroys still waits for a yes."""
        return self._owner.run_inferred(self, call)

    def has(self, use: Use[Any]) -> bool:
        """Whether the feature behind that `use` is installed."""
        return self.registry.get(Operation, use.operation) is not None

    @overload
    async def call(self, operation: Use[Value], /, **arguments: object) -> Value: ...
    @overload
    async def call(self, operation: str, /, **arguments: object) -> Json: ...
    async def call(self, operation: Use[Value] | str, /, **arguments: object) -> Value | Json:
        """Another feature's `operation` on those `arguments`. By its name, the result is JSON.

        Raises:
            BroError: That feature is not installed.
            TypeError: This feature does not list the operation in its `uses`.
        """
        declared = self._used(operation)
        result = self.invoke(declared, **arguments)
        if inspect.isawaitable(result):
            result = await result
        value = declared.result.dump(result)
        return value if isinstance(operation, str) else operation.result.load(value)

    def call_now(self, operation: Use[Value], /, **arguments: object) -> Value:
        """As `call`, for an `operation` that is a plain function: it may be in a transaction.

        Raises:
            BroError: The feature that takes these `arguments` is not installed.
            TypeError: This feature does not list the operation in its `uses`.
        """
        declared = self._used(operation)
        return operation.result.load(declared.result.dump(self.invoke(declared, **arguments)))

    def briefings(self) -> Iterable[Briefing]:
        """What every feature thinks that the language model should know."""
        return self._owner.hooks.briefings(self)

    def exports(self) -> list[Export]:
        """Every feature's share of `bro export`. The key `failures` names any that gave none."""
        return self._owner.hooks.exports(self)

    def status(self) -> StatusReport:
        """The report behind `bro status --json`."""
        return self._owner.status()

    def invoke(self, work: Declared, /, *arguments: object, **named: object) -> Any:
        """Call declared `work` in its own feature's context, on `arguments` and `named` ones.

        Raises:
            AwaitInTransaction: It is a coroutine, and a transaction is open.
        """
        if work.is_coroutine and self.db.in_transaction:
            raise AwaitInTransaction
        given = {name: self._owner.parts[kind] for name, kind in work.given.items()}
        return work.run(self.of(work.feature), *arguments, **named, **given)

    def _used(self, operation: Use[Any] | str) -> Operation:
        if isinstance(operation, str):
            return self.registry.find(Operation, operation)
        if operation not in self.feature.uses:
            raise TypeError(f"{self.feature.name} does not list {operation.operation} in its uses")
        return self.registry.find(Operation, operation.operation)


def _of_kind(thing: Thing, lister: Things) -> Thing:
    return replace(thing, kind=lister.kind, has_number=lister.numbered)
