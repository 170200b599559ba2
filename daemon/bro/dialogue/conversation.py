"""Text that no command claims: the loop-guard speaks, then each fallback, then a pointer."""

import asyncio
from dataclasses import dataclass, field, replace

from bro.dialogue.running import MODEL_LANE
from bro.dialogue.tags import unknown_tag
from bro.errors import FEATURE_FAULTS, Refusal, Unavailable
from bro.features.answers import Answer, JobResult, Reply
from bro.features.command import Command
from bro.features.context import Context
from bro.features.part import Part
from bro.features.ports import PromptKind
from bro.features.work import Fallback
from bro.guard import History, Status, Verdict
from bro.language.markers import unmarked
from bro.language.sentence import Plain, Sentence
from bro.runtime.attempts import apology, attempt
from bro.runtime.job_queue import JobQueue
from bro.text import excerpt

part = Part()


@dataclass(frozen=True)
class Turn:
    text: str
    hint: str | None
    trouble: str | None
    forced: bool = False
    intent: str = Plain.REQUEST
    slots: dict[str, list[str]] = field(default_factory=dict)
    confidence: float = 0.0

    @property
    def sentence(self) -> Sentence:
        return Sentence(self.text, self.intent, self.slots, self.confidence)


@dataclass
class Troubles:
    """What went wrong on the way. An absent service matters only if the text found no taker."""

    services: list[str]
    faults: list[str] = field(default_factory=list)

    def told_with(self, reply: Reply) -> Reply:
        told = self.faults if reply.settled else [*self.services, *self.faults]
        return replace(reply, text="\n\n".join([reply.text, *dict.fromkeys(map(unmarked, told))]))


def begin(
    ctx: Context,
    jobs: JobQueue,
    sentence: Sentence,
    *,
    hint: Command | None = None,
    trouble: str | None = None,
) -> Answer:
    """`hint` is a command that the text resembles, and `trouble` is why it could not be weighed."""
    turn = Turn(
        text=str(sentence),
        hint=hint.name if hint else None,
        trouble=trouble,
        intent=sentence.intent,
        slots={name: list(spans) for name, spans in sentence.tagged.items()},
        confidence=sentence.confidence,
    )
    if not ctx.llm.is_busy:
        return ctx.job(converse, turn)
    if sentence.is_jotting:  # it need not wait for the model's answer to an earlier question
        return jobs.add(converse, turn, lane="jottings")
    if jobs.waiting(MODEL_LANE) >= ctx.settings.ollama.queue:
        raise Refusal("busy")
    return ctx.job(converse, turn)


@part.job(lane=MODEL_LANE)
async def converse(ctx: Context, turn: Turn) -> JobResult:
    # Checked here and not on arrival, so that a repeat sent while the model thinks is caught too.
    verdict = ctx.guard.check(turn.text, History.CHAT)
    is_held = verdict.status is not Status.NEW and not turn.forced
    troubles = Troubles([turn.trouble] if turn.trouble else [])
    with ctx.llm.one_timeout():
        for fallback in sorted(ctx.registry.all(Fallback), key=lambda each: each.order):
            if fallback.guarded and is_held:
                continue
            await asyncio.sleep(0)  # several of them search the notes
            context = ctx.of(fallback.feature)
            result = await _try(context, fallback, turn, troubles)
            if result is not None:
                return lambda: _settle(context, turn, result, troubles)
    if is_held:
        return lambda: ctx.confirm(_held_back(ctx, verdict), force, turn, PromptKind.FORCE)
    return lambda: _settle(ctx, turn, _pointer(ctx, turn, troubles), troubles)


@part.action()
def force(ctx: Context, turn: Turn, answer: str) -> Answer:
    return ctx.job(converse, replace(turn, forced=True))


async def _try(ctx: Context, fallback: Fallback, turn: Turn, troubles: Troubles) -> JobResult:
    """One fallback's trouble does not silence the next."""
    try:
        result: JobResult = await ctx.invoke(fallback, turn.sentence)
    except Unavailable as error:
        if not error.off:
            troubles.services.append(ctx.explain(error))
    except FEATURE_FAULTS as error:  # the text must still reach the one that keeps it
        troubles.faults.append(apology(ctx, error, goes_on=True).text)
    else:
        return result
    return None


def _held_back(ctx: Context, verdict: Verdict) -> str:
    entry = verdict.evidence
    assert entry is not None
    if entry.pause_until is not None:
        return ctx.t("paused", subject=excerpt(entry.text), until=ctx.spell(entry.pause_until))
    return ctx.t("duplicate", time=ctx.spell(entry.at), answer=unmarked(entry.answer or ""))


def _pointer(ctx: Context, turn: Turn, troubles: Troubles) -> Reply:
    if command := ctx.registry.commands.get(turn.hint or ""):
        return Reply(ctx.t("pointer_to", usage=command.usage(ctx.lang)), settled=False)
    if turn.intent == Plain.UNKNOWN_TAG:
        return Reply(unknown_tag(ctx, turn.text), settled=False)
    if turn.intent == Plain.NO_SUCH_THING:
        return Reply(ctx.t("no_such_thing"), settled=False)
    if turn.intent == Plain.CHATTER:
        return Reply(ctx.t("at_hand"), settled=False)
    if turn.intent == Plain.FORBID:
        return Reply(ctx.t("changed_nothing"), settled=False)
    return Reply(ctx.t("pointer"), settled=not (troubles.services or troubles.faults))


def _settle(ctx: Context, turn: Turn, result: JobResult, troubles: Troubles) -> Answer:
    answer = attempt(ctx, result) if callable(result) else result
    reply = Reply(answer) if isinstance(answer, str) else answer
    if not isinstance(reply, Reply):
        return reply
    if reply.settled:
        ctx.guard.add(turn.text, History.CHAT, answer=reply.text)
    return troubles.told_with(reply)
