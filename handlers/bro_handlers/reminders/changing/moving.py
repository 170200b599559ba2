"""`#move` and `#snooze`."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice

from bro.api import Answer, Ask, Context, Effect, Json, Part, Refusal, Sentence, Wants, dates
from bro.clock import DAY, HOUR, MINUTE
from bro.text import excerpt
from bro_handlers.reminders import keeping, ringing, undoing, wording
from bro_handlers.reminders.asking import questions, subjects
from bro_handlers.reminders.asking.draft import AS_READ, THE_RIVAL, settled
from bro_handlers.reminders.changing import picking
from bro_handlers.reminders.settings import usual_hours
from bro_handlers.reminders.store import Reminder
from bro_handlers.reminders.wording import TOPIC

part = Part()

_USUAL_SNOOZE = dates.Change(dates.Mention(phrases=1, length=dates.Length(seconds=10 * MINUTE)))
_RINGS_SEARCHED = 60


def from_sentence(ctx: Context, sentence: Sentence) -> dict[str, Json] | None:
    if subjects.says(ctx, "asking_what", sentence):  # "what's on tomorrow" moves nothing
        return None
    change, new = dates.change(sentence, ctx.lang), sentence.slot("new")
    old = sentence.slot("old") or ""
    if new and (change is None or _is_about_its_text(ctx, sentence, change, old, new)):
        return {"new": new, "old": old}
    return {"when": str(sentence)} if change else {}


def _is_about_its_text(
    ctx: Context, sentence: str, change: dates.Change, old: str, new: str
) -> bool:
    """As "room 12" and "the one at five is for Paul, not Ana" are. Other words are only talk."""
    if change.is_bare or change.to.is_dated or change.to.length or dates.change(new, ctx.lang):
        return False
    names_old_words = bool(old) and dates.change(old, ctx.lang) is None
    return names_old_words or not dates.spans(sentence, ctx.lang)


@part.command(
    "move",
    "[[#]{number}]",
    "{when}",
    effect=Effect.WRITES,
    from_sentence=from_sentence,
    intents=("change",),
    acts_on=TOPIC,
)
def move(
    ctx: Context,
    number: int | None = None,
    when: str | None = None,
    *,
    answers: Sequence[str] = (),
    answer: str | None = None,
    new: str = "",
    old: str = "",
) -> Answer:
    """`new` and `old` are words of its text, for a correction that is not about the time."""
    number, when = picking.split_number(ctx, number, when or "")
    reminder = picking.pick(ctx, number)
    if new:
        return _reword(ctx, reminder, old, new)
    said = [each for each in (when, *answers, answer) if each]
    if said:
        return _move_or_ask(ctx, reminder, _change_in(ctx, said), said)
    if _has_just_rung(ctx, reminder, HOUR):
        return _move_or_ask(ctx, reminder, replace(_USUAL_SNOOZE, is_later=True), said)
    question = ctx.t("move_when", text=excerpt(reminder.text, 60))
    return Ask(question, argument="when", given={"number": reminder.id}, wants=Wants.TIME)


@part.command("snooze", "[[#]{number}]", "{when}", effect=Effect.WRITES, acts_on=TOPIC)
def snooze(
    ctx: Context,
    number: int | None = None,
    when: str | None = None,
    *,
    answers: Sequence[str] = (),
    answer: str | None = None,
) -> Answer:
    number, when = picking.split_number(ctx, number, when or "")
    said = [each for each in (when, *answers, answer) if each]
    change = _change_in(ctx, said) if said else _USUAL_SNOOZE
    reminder = picking.pick(ctx, number, rung_first=True)
    to = change.to
    if to.until or (to.ends_at and to.hour is None):  # "until Monday", "until 6pm"
        to = to.amended(to.until or to.ends_at or to)
        to = replace(to, until=None, ends_at=None)
    elif to.is_delay and not to.is_timed and not _has_just_rung(ctx, reminder, DAY / 2):
        to = dates.Mention(phrases=1, length=dates.Length(to.months, to.days or 0, to.seconds))
    return _move_or_ask(ctx, reminder, replace(change, to=to, is_later=True), said)


def _change_in(ctx: Context, said: Sequence[str]) -> dates.Change:
    change = dates.change(said[0], ctx.lang)
    if change is None:
        raise dates.UnclearTime("time_unknown", text=excerpt(said[0], 60))
    if ctx.typed and change.to.rest and not change.to.unread and len(said) == 1:
        change = replace(change, to=replace(change.to, unread=change.to.rest))
    for answer in said[1:]:
        is_a_choice = answer in (AS_READ, THE_RIVAL)
        later = dates.answer(answer, ctx.lang)
        if not (is_a_choice or later.phrases):
            raise dates.UnclearTime("time_unknown", text=excerpt(answer, 60))
        to = settled(change.to, answer) if is_a_choice else change.to.amended(later)
        change = replace(change, to=to, number=None)
    return change


def _move_or_ask(
    ctx: Context, reminder: Reminder, change: dates.Change, said: Sequence[str]
) -> Answer:
    def planner(to: dates.Mention) -> dates.Plan:
        trial = _moved(ctx, reminder, replace(change, to=to))
        return dates.Plan(ctx.local(trial.rings_at), trial.series)

    try:
        moved = _moved(ctx, reminder, change)
    except dates.UnclearTime as doubt:
        given = {"number": reminder.id, "when": next(iter(said), ""), "answers": list(said[1:])}
        return questions.ask(ctx, doubt, change.to, reminder.text, given, planner)
    if _rings_alike(ctx, reminder, moved):
        time = wording.moment(ctx, reminder.rings_at or 0)
        question = ctx.t("already_then", time=time, text=excerpt(reminder.text, 60))
        return Ask(question, argument="when", given={"number": reminder.id}, wants=Wants.TIME)
    undoing.change(ctx, reminder, moved)
    time = wording.moment(ctx, _new_ring(reminder, moved))
    text = ctx.t("snoozed", number=moved.id, time=time, text=excerpt(moved.text))
    return wording.about(moved, text, *wording.details(ctx, moved))


def _rings_alike(ctx: Context, before: Reminder, after: Reminder) -> bool:
    def habits(reminder: Reminder) -> tuple[object, ...]:
        series, now = reminder.series, ctx.said_at()
        rings = list(islice(series.rings(now), _RINGS_SEARCHED)) if series else []
        last = series.last(now) if series and series.ends else None
        return reminder.rings_at, reminder.due, reminder.insists_every, rings, last

    return before.rings_at is not None and habits(before) == habits(after)


def _new_ring(before: Reminder, after: Reminder) -> float:
    if after.snoozed_until not in (None, before.snoozed_until):
        return after.snoozed_until or 0
    return after.rings_at or 0


def _moved(ctx: Context, reminder: Reminder, change: dates.Change) -> Reminder:
    to = change.to
    if to.insists and not (to.is_dated or to.is_timed):
        return _insisting(ctx, reminder, to)
    if to.names_only_minutes and reminder.counted_from is not None:
        raise dates.UnclearTime("time_missing")  # a timer was given no hour
    if change.number is not None and change.is_by and reminder.counted_from is not None:
        to = dates.Mention(phrases=1, length=dates.Length(seconds=change.number * MINUTE))
        change = replace(change, to=to, number=None)  # "10 more"
    if reminder.due is None:
        change = replace(change, is_added=False)  # no ring is left to keep
    is_for_all = to.repeats or change.is_for_good or change.is_added
    is_for_all |= dates.extends(dates.Plan(ctx.said_at(), reminder.series), change)
    window = DAY / 2 if change.is_later or reminder.due is None else HOUR
    if _has_just_rung(ctx, reminder, window) and not is_for_all:
        return _snoozed(ctx, reminder, change)
    if (
        reminder.series is not None
        and reminder.due is not None
        and dates.moves_one_ring(change)
        and not is_for_all
    ):
        return _with_one_ring_moved(ctx, reminder, reminder.series, change)
    if reminder.counted_from is not None and (length := _new_length(reminder, change)):
        due = reminder.counted_from + length
        if due <= ctx.now():
            raise dates.UnclearTime("time_past", time=ctx.spell(due))
        return replace(reminder, due=due)
    start = reminder.event_at if change.is_a_lead else None
    was = ctx.local(start or reminder.rings_at or reminder.rang_for or reminder.due)
    if reminder.rings_at is None and dates.shift_in(change):
        was = ctx.said_at()
    plan = _revised(ctx, dates.Plan(was, reminder.series if reminder.due else None), change)
    is_a_shift = (change.is_earlier or change.is_later or change.is_by) and not to.repeats
    if is_a_shift and plan.series is not None and reminder.series is None:
        raise dates.UnclearTime("time_missing")  # its length was taken for that of a course
    if change.is_a_lead and plan.series is None:
        plan = replace(plan, event=was)
    return keeping.planned(ctx, reminder, plan, to)


def _revised(ctx: Context, current: dates.Plan, change: dates.Change) -> dates.Plan:
    if not change.to.phrases:
        raise dates.UnclearTime("time_missing")
    return dates.revised(current, change, ctx.said_at(), ctx.lang, usual_hours(ctx))


def _has_just_rung(ctx: Context, reminder: Reminder, seconds: float) -> bool:
    return reminder.rang_within(seconds, ctx.now()) and (reminder.is_awaited or not reminder.due)


def _insisting(ctx: Context, reminder: Reminder, to: dates.Mention) -> Reminder:
    reminder = keeping.insisting(ctx, reminder, to)
    if reminder.is_awaited or reminder.rings_at is None:
        return replace(reminder, snoozed_until=ctx.now() + (reminder.insists_every or 0))
    return reminder


def _snoozed(ctx: Context, reminder: Reminder, change: dates.Change) -> Reminder:
    """A length counts from now, and a day keeps the hour at which it rang."""
    if change.number is not None and (change.number % 5 == 0 or not change.to.phrases):
        length = dates.Length(seconds=change.number * MINUTE)
        change = replace(change, to=dates.Mention(phrases=1, length=length))
    was = ctx.said_at() if dates.shift_in(change) else ctx.local(reminder.rang_for)
    plan = _revised(ctx, dates.Plan(was), change)
    return replace(reminder, snoozed_until=plan.first.timestamp(), done_at=None, insisted=0)


def _new_length(reminder: Reminder, change: dates.Change) -> float | None:
    """For a timer, "make it 35" is its whole length, and "5 more minutes" is not."""
    if change.is_by or change.is_later or change.is_earlier:
        return None
    if change.to.length is not None and dates.shift_in(change):
        return change.to.length.roughly
    if change.number is None:
        return None
    was = round((reminder.due or 0) - (reminder.counted_from or 0))
    return change.number * (HOUR if was % HOUR == 0 and change.number < 10 else MINUTE)


def _with_one_ring_moved(
    ctx: Context, reminder: Reminder, series: dates.Series, change: dates.Change
) -> Reminder:
    now = ctx.said_at()
    rings = list(islice(series.rings(now), _RINGS_SEARCHED)) or [ctx.local(reminder.due)]
    old = rings[0]
    if change.old is not None and change.old.is_dated:
        period = dates.period_of(change.old, now, ctx.lang)
        old = next((each for each in rings if each in period), old)
    new = _revised(ctx, dates.Plan(old), change).first
    if change.old is None and change.to.is_dated and not change.is_later:
        old = _nearest(rings, new)
    moved = replace(reminder, series=series.without(old).with_ring(new))
    return ringing.going_on(ctx, moved, now.timestamp())


def _nearest(rings: Sequence[datetime], moment: datetime) -> datetime:
    """A ring of the same day comes first, and then one of the same week."""

    def distance(ring: datetime) -> tuple[bool, bool, float]:
        is_another_week = ring.isocalendar()[:2] != moment.isocalendar()[:2]
        return ring.date() != moment.date(), is_another_week, abs(ring - moment).total_seconds()

    return min(rings, key=distance)


def _reword(ctx: Context, reminder: Reminder, old: str, new: str) -> Answer:
    if len(new) > keeping.LONGEST_TEXT:
        raise Refusal("text_too_long", limit=keeping.LONGEST_TEXT)
    place = reminder.text.lower().find(old.lower()) if old else -1
    if place < 0:  # which words it replaces is not known, so none is lost
        text = f"{reminder.text} ({new})"
    else:
        text = reminder.text[:place] + new + reminder.text[place + len(old) :]
    reworded = undoing.change(ctx, reminder, replace(reminder, text=text))
    return wording.about(reworded, ctx.t("reworded", line=wording.line(ctx, reworded)))
