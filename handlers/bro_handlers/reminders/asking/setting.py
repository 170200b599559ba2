"""`#remind`, and the sentences that ask for a reminder or name an appointment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bro.api import (
    Answer,
    Ask,
    Call,
    Context,
    Effect,
    Json,
    Part,
    Refusal,
    Sentence,
    Wants,
    dates,
    mood,
)
from bro_handlers.reminders import keeping
from bro_handlers.reminders.asking import antecedents, questions, subjects
from bro_handlers.reminders.asking.draft import Draft, Turn

part = Part()


def from_sentence(ctx: Context, sentence: Sentence) -> dict[str, Json] | None:
    if len(sentence) > keeping.LONGEST_TEXT:
        return None
    when = dates.extract(sentence, ctx.lang)
    has_time = when.names_a_day or when.is_timed or when.is_delay or when.repeats
    has_time |= when.offset is not None or when.insists
    has_time |= when.names_a_stretch and subjects.says(ctx, "same", sentence)
    if subjects.asks_for_none(ctx, sentence, has_time):
        return None
    if not has_time and subjects.says(ctx, "timer", sentence.partition(" ")[0]):
        return None  # "timer on the oven is broken"
    if sentence.intent == "appointment" and not _is_an_appointment(ctx, sentence, when):
        return None
    # After a template, the subject is known better than the tagger can guess it.
    tagged = None if sentence.given else sentence.slot("text")
    return {"text": str(sentence), "tagged": tagged or ""}


def _is_an_appointment(ctx: Context, sentence: str, when: dates.Mention) -> bool:
    """With no hour, or in the past, it is a fact to keep. A reminder is then only offered."""
    if subjects.says(ctx, "cues", sentence):
        return True
    if not (when.is_timed or when.seconds):
        return False
    try:
        dates.plan(replace(when, unread=""), ctx.said_at(), ctx.lang, dates.UsualHours())
    except dates.UnclearTime as doubt:
        return doubt.key != "time_past"
    return True


@part.command(
    "remind",
    "{text}",
    effect=Effect.WRITES,
    from_sentence=from_sentence,
    intents=("remind", "appointment"),
)
def remind(
    ctx: Context,
    text: str,
    *,
    tagged: str | None = None,
    asked_at: float | None = None,
    answers: Sequence[Turn] = (),
    answer: str | None = None,
) -> Answer:
    """`text` is a whole sentence if its subject was `tagged`, even as empty."""
    if len(answer or text) > keeping.LONGEST_TEXT:
        raise Refusal("text_too_long", limit=keeping.LONGEST_TEXT)
    now = ctx.said_at().timestamp()
    at = asked_at or now
    is_a_new_sentence = tagged is not None and asked_at is None
    if is_a_new_sentence and (order := antecedents.less_its_reason(ctx, text)):
        text, tagged = order, ""
    if tagged is None:
        draft = Draft.of_a_tag(ctx, text, at)
    else:
        draft = Draft.of_a_sentence(ctx, text, tagged, at)
    if asked_at is None:
        if (number := antecedents.corrected(ctx, text, draft)) is not None:
            return ctx.run(Call(ctx.registry.commands["move"], {"number": number, "when": text}))
        answers = [(each, now) for each in antecedents.implied(ctx, text, draft)]
    for words, said_at in answers:
        draft = draft.answered(ctx, words, said_at)
    given = {"text": text, "tagged": tagged, "asked_at": at, "answers": list(answers)}
    if answer is None:
        return _set_or_ask(ctx, draft, given)
    try:
        draft = draft.answered(ctx, answer, now)
    except dates.UnclearTime as doubt:  # the question stays open
        return Ask(ctx.explain(doubt), argument="answer", given=given, wants=Wants.TIME)
    return _set_or_ask(ctx, draft, given | {"answers": [*answers, (answer, now)]})


def _set_or_ask(ctx: Context, draft: Draft, given: dict[str, Json]) -> Answer:
    if not draft.subject:
        question = ctx.t("what" if draft.when.phrases else "what_and_when")
        return Ask(question, argument="answer", given=given, wants=Wants.TEXT)

    def planner(when: dates.Mention) -> dates.Plan:
        return replace(draft, when=when).plan(ctx)

    try:
        plan = draft.plan(ctx)
    except dates.UnclearTime as doubt:
        return questions.ask(ctx, doubt, draft.when, draft.subject, given, planner)
    return keeping.create(ctx, draft.subject, plan, draft.when)


@dataclass(frozen=True)
class Question:
    """As release 0.1.0 stored its questions, one of which may still be open after an upgrade."""

    turns: list[Turn]
    choices: list[str]
    wants_subject: bool


def _is_an_answer(ctx: Context, question: Question, text: str) -> bool:
    if question.wants_subject:
        return not mood.is_question(text)
    return dates.answer(text, ctx.lang).is_whole


@part.action(accepts=_is_an_answer)
def complete(ctx: Context, question: Question, answer: str) -> Answer:
    if mood.agrees(answer) is False:
        return ctx.t("not_set")
    (text, at), *answers = question.turns
    arguments = {"text": text, "asked_at": at, "answers": answers, "answer": answer}
    return ctx.run(Call(ctx.registry.commands["remind"], arguments))
