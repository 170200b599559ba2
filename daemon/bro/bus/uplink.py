"""A peer reaches the phone through the home: its notices, its questions and its inbox files."""

from dataclasses import asdict, dataclass, replace

from bro.bus import answering
from bro.bus.answering import Terms
from bro.bus.sending import Bus
from bro.clock import MINUTE
from bro.errors import InputError
from bro.features.answers import Answer, Reply
from bro.features.context import Context, Contexts
from bro.features.manifest import Given
from bro.features.part import Part, on_bus
from bro.features.payloads import Codec
from bro.features.ports import PROMPT_TOPIC, Member, Prompt, PromptKind
from bro.features.work import InboxFile
from bro.jsonio import parse_json
from bro.language.markers import unmarked
from bro.runtime.inbox import Inbox, parse_file
from bro.store.ledger import Ledger
from bro.store.sent import Sent

part = Part()

_CLOCKS_AGREE = MINUTE


@dataclass(frozen=True)
class Notice:
    text: str
    ring: bool
    urgent: bool = False


@dataclass(frozen=True)
class Question:
    id: int
    text: str
    expires_at: float
    by_home_clock: bool = False
    terms: Terms | None = None


@dataclass(frozen=True)
class Doubt:
    """The home cannot tell a late question from a wrong clock. `now` is by its own."""

    prompt: int
    now: float


@dataclass(frozen=True)
class Asker:
    """A peer's key, and the id that its question has there."""

    member: str
    prompt: int

    @property
    def claim(self) -> str:
        return f"question {self.member} {self.prompt}"


@dataclass(frozen=True)
class RestrictedAsker:
    asker: Asker
    terms: Terms
    subject: str = ""


@dataclass(frozen=True)
class Answered:
    prompt: int
    text: str


@dataclass(frozen=True)
class Forwarded:
    name: str
    text: str


class Uplink:
    """The peer's side. The readers below are the home's, but for `answer`."""

    def __init__(self, bus: Bus, sent: Sent, contexts: Contexts) -> None:
        self._bus = bus
        self._sent = sent
        self._contexts = contexts

    def notify(self, reply: Reply, *, ring: bool, ttl_days: float | None) -> str:
        ctx = self._contexts()
        with ctx.db.transaction():
            if asked := _question_in(ctx, reply):
                id = self._bus.send(question, asked, to=self._bus.home, urgent=True)
                ctx.prompts.sent_to_phone(asked.id, id)
            else:
                told = Notice(reply.text, ring, reply.urgent)
                id = self._bus.send(notice, told, to=self._bus.home, urgent=reply.urgent)
            self._sent.record(id, int(ctx.now()))
        return id

    def forward(self, file: InboxFile) -> None:
        self._bus.send(inbox_file, Forwarded(file.name, file.text), to=self._bus.home)


@on_bus(part)
def notice(ctx: Context, message: Notice, sender: Member) -> None:
    if ctx.bus.is_home:
        told = Reply(_signed(ctx, message.text, sender), urgent=message.urgent)
        ctx.notify(told, ring=message.ring, source=sender.machine)


@on_bus(part)
def question(ctx: Context, asked: Question, sender: Member, ledger: Given[Ledger]) -> None:
    if not ctx.bus.is_home:
        return
    seconds = asked.expires_at - ctx.now()
    asker = Asker(sender.key, asked.id)
    is_off = not asked.by_home_clock and abs(ctx.now() - sender.seen_at) > _CLOCKS_AGREE
    if seconds <= 0 or is_off:
        ctx.bus.send(doubt, Doubt(asked.id, ctx.now()), to=sender.key, urgent=True)
    if seconds <= 0:
        return
    # The claim is taken by a withdrawal that overtook its question.
    if ledger.claim(asker.claim, ctx.now()):
        text = _signed(ctx, asked.text, sender)
        if asked.terms is None:
            prompt = ctx.ask(text, pass_answer_on, asker, seconds=seconds)
        else:
            restricted = RestrictedAsker(asker, asked.terms, answering.subject_of(text))
            prompt = ctx.ask(text, pass_restricted_on, restricted, seconds=seconds)
        answering.put_to_phone(ctx, prompt)
    elif asked.by_home_clock:
        for each in _asked_by(ctx, asker):
            ctx.db.run("UPDATE prompts SET expires_at = ? WHERE id = ?", asked.expires_at, each.id)


@on_bus(part)
def doubt(ctx: Context, about: Doubt, sender: Member) -> None:
    """If the question is still open, ask it again, with its end on the home's clock."""
    asked = _question_in(ctx, Reply("", about=(PROMPT_TOPIC, about.prompt)))
    if sender.is_home and asked and asked.expires_at > ctx.now():
        expires_at = about.now + asked.expires_at - ctx.now()
        again = replace(asked, expires_at=expires_at, by_home_clock=True)
        ctx.bus.send(question, again, to=sender.key, urgent=True)


@on_bus(part)
def withdrawal(ctx: Context, prompt: int, sender: Member, ledger: Given[Ledger]) -> None:
    asker = Asker(sender.key, int(prompt))
    ledger.claim(asker.claim, ctx.now())
    for each in _asked_by(ctx, asker):
        answering.close(ctx, each.id, "withdrawn")


@part.action()
def pass_answer_on(ctx: Context, asker: Asker, text: str) -> Answer:
    member = _send_answer(ctx, asker, text)
    return ctx.t("answer_sent_to", machine=member.machine) if member else ctx.t("asker_gone")


@part.action(accepts=lambda ctx, asked, text: answering.is_answer(ctx, asked.terms, text))
def pass_restricted_on(ctx: Context, asked: RestrictedAsker, text: str) -> Answer:
    chosen = answering.checked_answer(asked.terms, text)
    if _send_answer(ctx, asked.asker, chosen) is None:
        return ctx.t("asker_gone")
    return answering.thanks(ctx, asked.terms, chosen, asked.subject)


def _send_answer(ctx: Context, asker: Asker, text: str) -> Member | None:
    member = ctx.bus.members.find(asker.member)
    if member is not None:
        ctx.bus.send(answer, Answered(asker.prompt, text), to=member.key, urgent=True)
    return member


@on_bus(part)
def answer(ctx: Context, given: Answered, sender: Member) -> None:
    for each in _open_questions(ctx):
        if sender.is_home and each.id == given.prompt:
            outcome = ctx.prompts.resolve(ctx, each, given.text)
            # The home has already thanked the owner.
            if isinstance(outcome, Reply) and not outcome.settled:
                ctx.notify(outcome)


@on_bus(part)
def inbox_file(ctx: Context, file: Forwarded, sender: Member, inbox: Given[Inbox]) -> None:
    if not ctx.bus.is_home:
        return
    try:
        inbox.deliver(parse_file(file.name, file.text))
    except InputError as error:
        kept = inbox.set_aside(file.name, file.text, error)
        text = ctx.t("file_refused", machine=sender.machine, path=kept, reason=error)
        ctx.notify(text, ring=False)


def _question_in(ctx: Context, reply: Reply) -> Question | None:
    if reply.about is None or reply.about[0] != PROMPT_TOPIC:
        return None
    sql = """SELECT id, text, expires_at, json_extract(payload, '$.terms') AS terms, action
             FROM prompts WHERE id = ? AND kind = ?"""
    row = ctx.db.row(sql, reply.about[1], PromptKind.QUESTION)
    if row is None:
        return None
    is_restricted = row["action"] == "bus.record_restricted"
    terms = Codec[Terms](Terms).load(parse_json(row["terms"])) if is_restricted else None
    return Question(row["id"], row["text"], row["expires_at"], terms=terms)


def _open_questions(ctx: Context) -> list[Prompt]:
    return ctx.prompts.all_open(PromptKind.QUESTION)


def _asked_by(ctx: Context, asker: Asker) -> list[Prompt]:
    def is_theirs(prompt: Prompt) -> bool:
        if prompt.action == pass_restricted_on.name:
            return bool(prompt.payload["asker"] == asdict(asker))
        return (prompt.action, prompt.payload) == (pass_answer_on.name, asdict(asker))

    return list(filter(is_theirs, _open_questions(ctx)))


def _signed(ctx: Context, text: str, sender: Member) -> str:
    """A peer's text opens with its name, so that it cannot pass for one of the home's prompts."""
    return ctx.t("from_peer", machine=sender.machine, text=unmarked(text))
