"""What is coming: `#reminders`, `#agenda`, and the reminders as things that sentences name."""

from collections import UserList
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from itertools import groupby, islice, takewhile
from typing import TypedDict

from bro.api import Answer, Context, Json, Part, Reply, Sentence, Thing, dates, matching
from bro.clock import DAY
from bro.text import excerpt, words
from bro_handlers.reminders import rule_words, store, wording
from bro_handlers.reminders.store import Reminder
from bro_handlers.reminders.wording import TOPIC

part = Part()

_MOST_LINES = 60
_RINGS_NAMED_BY_DAY = 8
_RINGS_A_DAY_SHOWN = 4
_USUAL_AGENDA = timedelta(days=7)
_NAMED = 0.7


class Listed(TypedDict):
    id: int
    text: str
    at: str
    repeats: str | None


def _a_day(ctx: Context, sentence: Sentence) -> dict[str, Json] | None:
    """A sentence that names no day is left to `reminders`."""
    return {"day": str(sentence)} if dates.period(sentence, ctx.said_at(), ctx.lang) else None


@part.command("agenda", "[{day}]", from_sentence=_a_day, intents=("agenda",))
def agenda(ctx: Context, day: str | None = None) -> Answer:
    now = ctx.said_at()
    if day is None:
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        return _agenda(ctx, dates.Period(midnight, midnight + _USUAL_AGENDA))
    named = dates.days_named(day, ctx.lang) or dates.answer(day, ctx.lang)
    if not (named.is_dated or named.period or named.weekdays or named.until or named.length):
        raise dates.UnclearTime("time_unknown", text=excerpt(day, 60))
    return _agenda(ctx, dates.period_of(named, now, ctx.lang))


def _as_asked(ctx: Context, sentence: Sentence) -> dict[str, Json]:
    return {"asked": str(sentence)}


@part.command("reminders", from_sentence=_as_asked, intents=("reminders", "agenda"))
def reminders(ctx: Context, *, asked: str = "") -> Answer:
    """A sentence that `asked` for them may name a day, or one of them."""
    if period := dates.period(asked, ctx.said_at(), ctx.lang):
        return _agenda(ctx, period)
    paused = [each for each in store.everything(ctx.db) if each.is_paused]
    listed = [*store.pending(ctx.db), *paused]
    if not listed:
        return ctx.t("reminder_none")
    listed = _named_in(ctx, asked, listed) or listed
    lines = "\n".join(wording.line(ctx, each) for each in listed)
    return _showing(ctx.t("listing", count=len(listed), lines=lines), listed)


def _agenda(ctx: Context, period: dates.Period) -> Answer:
    entries = sorted(
        ((at, each) for each in store.pending(ctx.db) for at in _times_in(ctx, each, period)),
        key=lambda entry: (entry[0], entry[1].id),
    )
    days = _days(ctx, period)
    if not entries:
        return ctx.t("agenda_empty", days=days)
    lines = []
    for day, on_that_day in groupby(entries[:_MOST_LINES], key=lambda entry: entry[0].date()):
        lines.append(wording.day(ctx, day))
        lines += [f"{at:%H:%M} {excerpt(each.text, 100)} (#{each.id})" for at, each in on_that_day]
    if len(entries) > _MOST_LINES:
        lines.append(ctx.t("and_more", count=len(entries) - _MOST_LINES))
    is_one_day = days == lines[0]
    text = ctx.t("agenda", days=days, lines="\n".join(lines[is_one_day:]))
    return _showing(text, list({each.id: each for _, each in entries[:_MOST_LINES]}.values()))


def _times_in(ctx: Context, reminder: Reminder, period: dates.Period) -> list[datetime]:
    """One that rings ahead of an event is shown at that event. A frequent one is thinned out."""
    if reminder.event_at is not None and ctx.local(reminder.event_at) in period:
        return [ctx.local(reminder.event_at)]
    since = max(ctx.local(), period.start - timedelta(seconds=1))
    rings = takewhile(lambda ring: ring < period.end, reminder.rings(since))
    inside = islice((ring for ring in rings if ring in period), 10 * _MOST_LINES)
    by_day = groupby(inside, key=datetime.date)
    return [ring for _, day in by_day for ring in islice(day, _RINGS_A_DAY_SHOWN)]


def _days(ctx: Context, period: dates.Period) -> str:
    first = max(period.start, min(ctx.local(), period.end - timedelta(seconds=1))).date()
    last = (period.end - timedelta(hours=7)).date()  # a night belongs to the day that it ends
    if last <= first:
        return wording.day(ctx, first)
    return ctx.t("from_to", first=wording.day(ctx, first), last=wording.day(ctx, last))


def _named_in(ctx: Context, sentence: str, among: Sequence[Reminder]) -> list[Reminder]:
    without = {
        *matching.asking_words(),
        *words(" ".join(ctx.feature.catalog.everywhere("things", TOPIC))),
    }
    terms = matching.terms(sentence, ctx.lang, without=without)
    return [each for each in among if matching.coverage(terms, words(each.text)) >= _NAMED]


def _showing(text: str, shown: Sequence[Reminder]) -> Reply:
    topics = [(TOPIC, each.id) for each in shown]
    return Reply(text, about=topics[0] if len(topics) == 1 else None, shown=topics)


def _find(ctx: Context, number: int) -> Thing | None:
    reminder = store.find(ctx.db, number)
    return _as_thing(ctx, reminder) if reminder else None


@part.things(TOPIC, find=_find)
def things(ctx: Context, words: Sequence[str]) -> list[Thing]:
    """Those to come or paused, and those that rang or were marked done within a day."""
    now = ctx.now()
    return [
        _as_thing(ctx, each)
        for each in store.everything(ctx.db)
        if each.rings_at or each.is_paused or now - max(each.rang_at or 0, each.done_at or 0) < DAY
    ]


class _Times(UserList[float]):
    """When a reminder comes. Few sentences ask, and a series takes time to work out."""

    def __init__(self, reminder: Reminder, now: datetime) -> None:
        self._reminder = reminder
        self._now = now

    @cached_property
    def data(self) -> list[float]:  # type: ignore[override]
        rings = islice(self._reminder.rings(self._now), _RINGS_NAMED_BY_DAY)
        event = self._reminder.event_at
        return [*(each.timestamp() for each in rings), *([] if event is None else [event])]


def _as_thing(ctx: Context, reminder: Reminder) -> Thing:
    times = _Times(reminder, ctx.local())
    return Thing(reminder.id, reminder.text, wording.line(ctx, reminder), times)


@part.operation("reminders.list")
def list_reminders(ctx: Context) -> list[Listed]:
    """The reminders that have yet to ring. `at` is the next ring, in ISO 8601."""
    return [
        {
            "id": each.id,
            "text": each.text,
            "at": ctx.local(int(each.rings_at or 0)).isoformat(),
            "repeats": rule_words.describe(ctx, each.series) if each.series else None,
        }
        for each in store.pending(ctx.db)
    ]


@part.status
def status(ctx: Context) -> Iterator[str]:
    if pending := store.pending(ctx.db):
        yield ctx.t("status", count=len(pending), time=ctx.spell(pending[0].rings_at or 0))
