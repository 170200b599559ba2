"""The question that settles an unclear time."""

from collections.abc import Callable
from contextlib import suppress

from bro.api import Ask, Context, Json, Wants, dates
from bro.text import excerpt
from bro_handlers.reminders import rule_words, wording
from bro_handlers.reminders.asking.draft import AS_READ, THE_RIVAL, settled

Planner = Callable[[dates.Mention], dates.Plan]


def ask(
    ctx: Context,
    doubt: dates.UnclearTime,
    when: dates.Mention,
    subject: str,
    given: dict[str, Json],
    planner: Planner,
) -> Ask:
    """The answer goes to the command's `answer`. `planner` tries out the readings to offer."""
    subject = excerpt(subject, 60)
    choices = {wording.choice(ctx, each): each for each in doubt.choices}
    if doubt.key == "time_unread":
        choices = _readings(ctx, when, planner)
    is_a_question = doubt.key in (
        "time_ambiguous",
        "date_ambiguous",
        "day_missing",
        "hours_missing",
    )
    if doubt.key == "time_missing":
        text = ctx.t(_lacking(when), text=subject)
    elif is_a_question:
        text = ctx.explain(doubt)
    elif len(choices) > 1:
        text = f"{ctx.explain(doubt)} {ctx.t('which_reading')}"
    elif choices:
        text = ctx.explain(doubt)
    else:
        text = f"{ctx.explain(doubt)} {ctx.t('when_instead', text=subject)}"
    if len(choices) == 1:
        text = f"{text} {ctx.t('shall_i', time=next(iter(choices)))}"
    return Ask(text, argument="answer", given=given, choices=choices, wants=Wants.TIME)


def _lacking(when: dates.Mention) -> str:
    if when.offset is not None and not when.is_dated:
        return "which_event"
    is_day_denied = when.is_timed and any(
        each.is_dated and not each.is_timed for each in when.denied
    )
    if is_day_denied or (when.names_a_stretch and not when.names_a_day):
        return "which_day"
    return "which_hour" if when.is_dated or when.repeats or when.period else "when"


def _readings(ctx: Context, when: dates.Mention, planner: Planner) -> dict[str, str]:
    readings: dict[str, str] = {}
    for choice in (AS_READ, THE_RIVAL) if when.rival else (AS_READ,):
        with suppress(dates.UnclearTime):  # then it is not worth offering
            plan = planner(settled(when, choice))
            readings.setdefault(_label(ctx, plan), choice)
    return readings


def _label(ctx: Context, plan: dates.Plan) -> str:
    """With the last ring, which may be all that tells two series apart."""
    label = wording.moment(ctx, plan.first.timestamp())
    if plan.series is None:
        return label
    if last := plan.series.last(plan.first):
        label += f" → {wording.moment(ctx, last.timestamp())}"
    return f"{label} ({rule_words.describe(ctx, plan.series)})"
