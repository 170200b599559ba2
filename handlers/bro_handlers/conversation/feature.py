import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bro.api import (
    Answer,
    Call,
    Context,
    Deferred,
    Effect,
    Feature,
    JobResult,
    Plain,
    Preview,
    Reply,
    Sentence,
    Unavailable,
    Use,
    mood,
)
from bro.text import excerpt
from bro_handlers.conversation import (
    astroport,
    chat,
    dream,
    evaluation,
    interpreter,
    offers,
    sanity,
    turns,
)
from bro_handlers.conversation.sanity import Outcome
from bro_handlers.conversation.settings import ConversationSection
from bro_handlers.conversation.spelling import as_typed

log = logging.getLogger(__name__)

_PLAINLY_A_JOTTING = 0.97

KEEPS_JOTTINGS = Use("memory.keeps_jottings", bool)

feature = Feature(
    "conversation",
    "bro_handlers.conversation",
    migrations=turns.MIGRATIONS,
    settings=ConversationSection,
    parts=[astroport.part, evaluation.part],
    uses=[KEEPS_JOTTINGS, chat.RECALL, chat.ANSWERING],
)
feature.on_erase(turns.drop_traces)


@dataclass(frozen=True)
class Guess:
    """As release 0.1.0 stored a model's reading, which may still wait for its `#yes`."""

    command: str
    arguments: dict[str, str | int]


@feature.fallback(order=10)
async def interpret(ctx: Context, text: Sentence) -> JobResult:
    is_plain_jotting = text.is_jotting and text.confidence >= _PLAINLY_A_JOTTING
    if is_plain_jotting and ctx.has(KEEPS_JOTTINGS) and ctx.call_now(KEEPS_JOTTINGS):
        return None
    if text.intent in (Plain.PASTED, Plain.UNKNOWN_TAG):
        return None
    if ctx.llm.is_off or len(text) > interpreter.LONGEST_SENTENCE:
        return None
    briefings = list(ctx.briefings())
    question = chat.Question.read(text)
    sentence = interpreter.read(ctx, text, briefings)
    if question.slot is not None and mood.is_question(question.text):
        return None
    if (action := await interpreter.propose(ctx, sentence, offers.offered(ctx), briefings)) is None:
        return None
    verdict, command = sanity.check(action, sentence), ctx.registry.commands[action.offer.name]
    if verdict.action is None:
        log.info("the sanity check refused a reading as %s: %s", command.name, verdict.reason)
        if (
            verdict.reason == "invented"
            and sanity.is_plain_request(action.offer, sentence)
            and not mood.is_negated(text)
        ):
            return Reply(ctx.t("not_in_your_words", usage=command.usage(ctx.lang)), settled=False)
        return None
    call = Call(command, verdict.action.values)
    is_sure = verdict.outcome is Outcome.RUN or command.erases  # which asks by itself
    if not is_sure:
        return lambda: ctx.propose(text, call, doubt=ctx.t("is_this_it", call=as_typed(call)))
    understood = ctx.t("understood", call=excerpt(as_typed(call), 200))
    return lambda: _saying_so(ctx, ctx.propose(text, call), understood)


@feature.action()
def run_interpreted(ctx: Context, guess: Guess, answer: str) -> Answer:
    return ctx.run(Call(ctx.registry.commands[guess.command], dict(guess.arguments)))


@feature.fallback(order=90)
async def talk(ctx: Context, text: Sentence) -> JobResult:
    question, erasures = chat.Question.read(text), turns.erasures(ctx.db)
    if ctx.llm.is_off or text.intent in (Plain.UNKNOWN_TAG, Plain.NO_SUCH_THING):
        return None
    notes = await chat.notes_for(ctx, question, text)
    messages = await chat.messages_for(ctx, question, notes)
    answer = await ctx.llm.chat(messages, max_tokens=400)
    kept, is_whole = chat.honest_part(ctx, answer, messages[-1]["content"])

    def keep_the_turn() -> Answer:
        if erasures != turns.erasures(ctx.db):
            return Reply(ctx.t("erased_meanwhile"), settled=False)
        turns.add(ctx, question.text, kept)
        if dream.due(ctx):
            ctx.job(compress)
        used = chat.notes_used(ctx, question, notes, kept)
        source = (
            [ctx.t("from_notes", count=len(used), numbers=", ".join(map(str, used)))]
            if used
            else []
        )
        caution = [] if is_whole else [ctx.t("only_talk")]
        paragraphs = [kept, *source, *caution] if kept else caution or [ctx.t("no_answer")]
        return Reply("💬 " + "\n\n".join(paragraphs), settled=is_whole and bool(kept))

    return keep_the_turn


@feature.job()
async def compress(ctx: Context, _: None) -> JobResult:
    entries, erasures = dream.due(ctx), turns.erasures(ctx.db)
    try:
        summary = await dream.summarise(ctx, entries) if entries else ""
    except Unavailable as error:
        log.warning("the dream is put off until the next turn: %s", error)
        return None
    return lambda: (
        dream.replace(ctx, entries, summary)
        if summary and erasures == turns.erasures(ctx.db)
        else None
    )


def preview_forget(ctx: Context) -> Preview:
    count = turns.count(ctx.db)
    newest = ctx.db.value("SELECT max(id) FROM turns") or 0
    return Preview(
        ctx.t("will_forget", count=count) if count else ctx.t("will_forget_traces"),
        {"up_to": newest},
    )


@feature.command("forget", effect=Effect.DESTROYS, preview=preview_forget)
def forget(ctx: Context, *, up_to: int) -> Answer:
    # A summary made since the prompt is newer than what it stands for.
    texts = ctx.db.column("DELETE FROM turns WHERE id <= ? OR is_summary RETURNING text", up_to)
    ctx.embed.removed(turns.TABLE)
    ctx.erased(texts)
    return ctx.t("forgotten")


@feature.status
def status(ctx: Context) -> Iterator[str]:
    if count := turns.count(ctx.db):
        yield ctx.t("status", count=count)


def _saying_so(ctx: Context, answer: Answer, understood: str) -> Answer:
    if isinstance(answer, Deferred):
        return replace(answer, postscript=understood)
    reply = answer if isinstance(answer, Reply) else Reply(answer or ctx.t("done"))
    return replace(reply, text=f"{reply.text}\n\n{understood}", settled=False)
