"""Running commands: erasing asks first, a question is stored, and order is kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bro.dialogue.prompts import Prompts
from bro.errors import Refusal
from bro.features.answers import Answer, Ask, Deferred, JobResult, Reply, Wants
from bro.features.command import Call, Command, Effect
from bro.features.context import Context
from bro.features.manifest import Given
from bro.features.part import Part
from bro.features.ports import PromptKind
from bro.features.work import Job
from bro.jsonio import Json
from bro.language import choices, mood
from bro.language.markers import unmarked
from bro.runtime.attempts import attempt
from bro.runtime.job_queue import JobQueue
from bro.store.exchanges import Exchanges

part = Part()

# Where the language model works, so that what it decides may come after later messages.
MODEL_LANE = "conversation"
_ASK_SECONDS = 3600
_TIME_ASK_SECONDS = 24 * 3600


@dataclass(frozen=True)
class StoredCall:
    command: str
    arguments: dict[str, Json]

    @classmethod
    def of(cls, call: Call) -> "StoredCall":
        return cls(call.command.name, call.arguments)

    def load(self, ctx: Context) -> Call:
        return Call(ctx.registry.find(Command, self.command), self.arguments)


@dataclass(frozen=True)
class Option:
    label: str
    call: StoredCall


@dataclass(frozen=True)
class Awaited:
    """A question of BRO's. A free answer becomes the `argument` of the `unfinished` call."""

    options: list[Option] = field(default_factory=list)
    wants: Wants = Wants.CHOICE
    unfinished: StoredCall | None = None
    argument: str = ""

    def chosen(self, answer: str, lang: str) -> list[Option]:
        labels = [option.label for option in self.options]
        return [self.options[place] for place in choices.picked(answer, labels, lang)]


@dataclass(frozen=True)
class Postponed:
    call: StoredCall
    typed: bool


class Runner:
    def __init__(self, jobs: JobQueue, prompts: Prompts, exchanges: Exchanges) -> None:
        self._jobs = jobs
        self._prompts = prompts
        self._exchanges = exchanges

    def run(self, ctx: Context, call: Call, *, typed: bool = False) -> Answer:
        """Unless slow work that it could refer to is in hand: then it waits behind that."""
        if lane := self._lane_to_wait_in(ctx, call):
            return self._jobs.add(run_postponed, Postponed(StoredCall.of(call), typed), lane=lane)
        return self.run_now(ctx, call, typed=typed)

    def run_all(self, ctx: Context, calls: Sequence[Call]) -> Answer:
        """Several erasures wait for one yes."""
        if len(calls) == 1 or not all(call.command.erases for call in calls):
            return joined(ctx, [self.run(ctx, call) for call in calls], "\n")
        context = ctx.of(calls[0].command.feature)
        return attempt(context, lambda: self._confirm(context, calls))

    def run_now(self, ctx: Context, call: Call, *, typed: bool) -> Answer:
        command = call.command
        context = ctx.of(command.feature, typed=typed)

        def invoke() -> Answer:
            _check_rank(ctx, command)
            if command.preview is None:
                return self.perform(context, call)
            is_spoken = ctx.request is not None and ctx.request.is_spoken
            if (command.trust_tag if typed else command.undoable) and not is_spoken:
                preview = command.preview(context, **call.arguments)
                return self.perform(context, Call(command, preview.arguments))
            return self._confirm(context, [call])

        return attempt(context, invoke)

    def perform(self, ctx: Context, call: Call) -> Answer:
        """With no further question, unless the command has one."""
        command = call.command
        answer: Answer = ctx.invoke(command, **call.arguments)
        is_settled = not isinstance(answer, Reply) or answer.settled
        if ctx.request:
            changes = command.effect is not Effect.READS and is_settled and not command.relays
            self._exchanges.ran(ctx.request.id, command.name, changes=changes)
        return (
            self.ask(ctx, answer.text, _awaited(command, answer))
            if isinstance(answer, Ask)
            else answer
        )

    def ask(self, ctx: Context, text: str, awaited: Awaited) -> Reply:
        """It replaces BRO's earlier question of this sort, to which nobody came back."""
        for earlier in self._prompts.all_open(PromptKind.QUESTION):
            if earlier.action == fill.name:
                self._prompts.close(earlier.id)
        if len(awaited.options) > 1:
            lines = (f"{place}) {each.label}" for place, each in enumerate(awaited.options, 1))
            text = "\n".join([text, *lines])
        seconds = _TIME_ASK_SECONDS if awaited.wants is Wants.TIME else _ASK_SECONDS
        opened = self._prompts.open(PromptKind.QUESTION, text, fill, awaited, ctx.origin, seconds)
        return replace(opened, text=text)

    def drop_choices(self) -> None:
        """A "which one?" quotes each thing that it offers."""
        for prompt in self._prompts.all_open(PromptKind.QUESTION):
            if prompt.action == fill.name and fill.payload.load(prompt.payload).unfinished is None:
                self._prompts.close(prompt.id)

    def _confirm(self, ctx: Context, calls: Sequence[Call]) -> Reply:
        texts, exact = [], []
        for call in calls:
            _check_rank(ctx, call.command)
            assert call.command.preview is not None
            preview = call.command.preview(ctx.of(call.command.feature), **call.arguments)
            texts.append(unmarked(preview.text))
            exact.append(StoredCall(call.command.name, preview.arguments))
        minutes = round(ctx.settings.limits.confirm_seconds / 60) or 1
        text = ctx.t("confirm", what="\n".join(texts), minutes=minutes)
        if len(exact) == 1:
            return ctx.confirm(text, run_confirmed, exact[0])
        return ctx.confirm(text, run_all_confirmed, exact)

    def _lane_to_wait_in(self, ctx: Context, call: Call) -> str | None:
        command = call.command
        if command.effect is Effect.READS or command.overtakes:
            return None
        names_nothing = not call.arguments and bool(command.acts_on or command.name == "undo")
        for name, lane in self._jobs.in_hand(but=ctx.request):
            job = ctx.registry.get(Job, name)
            if job and job.in_order and (job.feature is command.feature or names_nothing):
                return lane
            if lane == MODEL_LANE and names_nothing:
                return lane
        return None


def joined(ctx: Context, answers: Sequence[Answer], gap: str = "\n\n") -> Answer:
    """One reply for several answers. If one is left to a job, that job gives the others too."""
    if len(answers) == 1:
        return answers[0]
    replies = [
        each if isinstance(each, Reply) else Reply(each or ctx.t("done"))
        for each in answers
        if not isinstance(each, Deferred)
    ]
    text = gap.join(reply.text for reply in replies)
    if jobs := [each for each in answers if isinstance(each, Deferred)]:
        return replace(jobs[-1], postscript=gap.join(filter(None, [jobs[-1].postscript, text])))
    # A question comes first, since its marker tells the owner that an answer is wanted.
    replies.sort(key=lambda reply: reply.settled)
    things = [topic for reply in replies for topic in reply.things]
    is_settled = replies[0].settled
    return Reply(
        gap.join(reply.text for reply in replies),
        about=replies[-1].about if is_settled else replies[0].about,
        settled=is_settled,
        shown=things if is_settled else (),
    )


@part.action()
def run_confirmed(ctx: Context, call: StoredCall, answer: str, runner: Given[Runner]) -> Answer:
    loaded = call.load(ctx)
    context = ctx.of(loaded.command.feature)
    return attempt(context, lambda: runner.perform(context, loaded))


@part.action()
def run_all_confirmed(ctx: Context, calls: list[StoredCall], answer: str) -> Answer:
    return joined(ctx, [ctx.invoke(run_confirmed, call, answer) for call in calls], "\n")


@part.action()
def fill(ctx: Context, awaited: Awaited, answer: str, runner: Given[Runner]) -> Answer:
    if options := awaited.chosen(answer, ctx.lang):
        return runner.run_all(ctx, [option.call.load(ctx) for option in options])
    if mood.agrees(answer) is False:
        return ctx.t("dropped_question")
    if awaited.unfinished is None or awaited.wants is Wants.CHOICE:
        raise Refusal("choose_again", count=len(awaited.options))
    call = awaited.unfinished.load(ctx)
    return runner.run(ctx, Call(call.command, call.arguments | {awaited.argument: answer}))


@part.on_erase
def drop_choices(ctx: Context, texts: Sequence[str], runner: Given[Runner]) -> None:
    runner.drop_choices()


@part.job()
async def run_postponed(ctx: Context, postponed: Postponed, runner: Given[Runner]) -> JobResult:
    return lambda: runner.run_now(ctx, postponed.call.load(ctx), typed=postponed.typed)


def _check_rank(ctx: Context, command: Command) -> None:
    if command.captain_only and not ctx.is_captain:
        raise Refusal("captain_only", tag=command.tag)


def _awaited(command: Command, ask: Ask) -> Awaited:
    options = [
        Option(label, StoredCall(command.name, ask.given | {ask.argument: value}))
        for label, value in ask.choices.items()
    ]
    return Awaited(options, ask.wants, StoredCall(command.name, ask.given), ask.argument)
