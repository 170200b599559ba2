from typing import Literal, TypedDict

from bro.api import (
    Answer,
    Context,
    Effect,
    Feature,
    Json,
    Language,
    Origin,
    Prompt,
    PromptKind,
    Refusal,
    Sentence,
    StatusReport,
    Word,
    mood,
    zone_of,
)
from bro_handlers.basics import exporting, help_text, status_text

feature = Feature("basics", "bro_handlers.basics", parts=[exporting.part])


@feature.command("help", "[#]{topic}", "")
def help(ctx: Context, topic: Word | None = None) -> Answer:
    return help_text.about(ctx, topic) if topic else help_text.overview(ctx)


@feature.command("status")
def status(ctx: Context) -> Answer:
    return status_text.describe(ctx, ctx.status())


class Described(TypedDict):
    report: StatusReport
    text: str


@feature.operation("status.described")
def described_status(ctx: Context) -> Described:
    report = ctx.status()
    return {"report": report, "text": status_text.describe(ctx, report)}


@feature.command("lang", "{language}", effect=Effect.WRITES)
def lang(ctx: Context, language: Language) -> Answer:
    ctx.set_lang(language)
    return ctx.t("language_set")


def read_place(ctx: Context, sentence: Sentence) -> dict[str, Json] | None:
    zone = zone_of(sentence.slot("place") or "") or zone_of(sentence)
    return {"place": zone} if zone and not mood.is_question(sentence) else None


@feature.command("timezone", "{place}", effect=Effect.WRITES, from_sentence=read_place)
def timezone(ctx: Context, place: str) -> Answer:
    zone = zone_of(place)
    if zone is None:
        raise Refusal("zone_unknown", place=place)
    ctx.undoable(set_zone, ctx.timezone)
    return _move_to(ctx, zone)


@feature.action()
def set_zone(ctx: Context, zone: str, answer: str) -> Answer:
    return _move_to(ctx, zone)


def _move_to(ctx: Context, zone: str) -> str:
    ctx.set_timezone(zone)
    return ctx.t("zone_set", zone=zone, time=ctx.spell(ctx.now()))


@feature.command("yes", "[{number}]", effect=Effect.WRITES, relays=True)
def yes(ctx: Context, number: int | None = None) -> Answer:
    if question := _question_in_sight(ctx, number):
        return ctx.prompts.resolve(ctx, question, "yes")
    return ctx.prompts.resolve(ctx, ctx.prompts.choose(ctx, PromptKind.CONFIRM, number))


@feature.command("no", "[{number}]", effect=Effect.WRITES, relays=True)
def no(ctx: Context, number: int | None = None) -> Answer:
    if question := _question_in_sight(ctx, number):
        return ctx.prompts.resolve(ctx, question, "no")
    # Cancelling is safe, so a bare #no needs no "which one?", and covers a prompt that is still on
    # its way.
    if number is None and ctx.replied_to("prompt") is None:
        prompts = ctx.prompts.all_open(PromptKind.CONFIRM)
    else:
        prompts = [ctx.prompts.choose(ctx, PromptKind.CONFIRM, number)]
    if not prompts:
        raise Refusal("no_open_confirm")
    for prompt in prompts:
        ctx.prompts.close(prompt.id)
    return ctx.t("cancelled")


def _question_in_sight(ctx: Context, number: int | None) -> Prompt | None:
    """A bare #yes or #no also answers the question that it replies to, or that has just come."""
    shown = ctx.replied_to("prompt") or ctx.frame.thing("prompt")
    for each in ctx.prompts.all_open(PromptKind.QUESTION):
        if each.id == shown and number is None and ctx.origin is Origin.PHONE:
            return ctx.prompts.choose(ctx, PromptKind.QUESTION, each.number)
    return None


@feature.command("answer", "{text}", effect=Effect.WRITES, relays=True, never_an_answer=True)
def answer(ctx: Context, text: str) -> Answer:
    first, *rest = text.split(maxsplit=1)
    label = first.strip("#.:")
    # A number is the question's only if such a question has been asked: "#answer 42 euros" is an
    # answer.
    if rest and label.isdecimal() and len(label) < 10 and ctx.prompts.was_asked(int(label)):
        return ctx.prompts.resolve(
            ctx, ctx.prompts.choose(ctx, PromptKind.QUESTION, int(label)), rest[0]
        )
    return ctx.prompts.resolve(ctx, ctx.prompts.choose(ctx, PromptKind.QUESTION, None), text)


@feature.command(
    "resume", "[{choice}]", effect=Effect.WRITES, never_an_answer=True, lifts_hold=True
)
def resume(ctx: Context, choice: Literal["drop"] | None = None) -> Answer:
    count = ctx.holding.resume(run=choice is None)
    return ctx.t("nothing_held" if not count else "dropped" if choice else "resumed", count=count)
