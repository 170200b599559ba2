"""Applying a correction to a time that is already set."""

from dataclasses import replace
from datetime import datetime, timedelta

from bro.clock import DAY, HOUR
from bro.language.dates.calendar.hours import (
    PERIODS,
    UsualHours,
    is_unlikely_as_written,
    times_of_day,
)
from bro.language.dates.calendar.plan import Plan, plan
from bro.language.dates.calendar.resolve import shifted
from bro.language.dates.calendar.rule import Rule
from bro.language.dates.calendar.series import Series
from bro.language.dates.calendar.unclear import UnclearTime, ambiguous, real_dates_only, spell
from bro.language.dates.mention import MONTH, WEEK, YEAR, Length, Mention
from bro.language.dates.parsing.changes import Change

_NEAR = timedelta(hours=3)
_UNITS = {"DAILY": DAY, "WEEKLY": WEEK, "MONTHLY": MONTH, "YEARLY": YEAR}


def revised(
    current: Plan, change: Change, now: datetime, lang: str, usual: UsualHours | None = None
) -> Plan:
    """The `current` plan after a `change`: "at 9" keeps the day, and "Thursday" the hour.

    A series changes as a whole. To move one of its rings, pass that ring as a plan of its own.
    `now`, `lang` and `usual` are as for `plan`.

    Raises:
        UnclearTime: As `plan` does.
    """
    to = change.to
    if to.unread:
        raise UnclearTime("time_unread", words=to.unread)
    with real_dates_only():
        if extends(current, change):
            return _extended(current, to.length or Length(), now)
        if (shift := shift_in(change)) is not None:
            return _shifted(current, shift, now, lang)
        to = _near(to, current.first, now)
        if current.series is not None and not current.series.rules[0].is_once:
            return _revised_series(
                current, current.series, replace(change, to=to), now, lang, usual
            )
        if to.until is not None and not to.repeats:  # "not until Thursday"
            to = replace(to, **to.until.filled(), until=None)
        new = _revised_once(current.first, replace(change, to=to), now, lang, usual)
        return _both(current, new) if change.is_added and new.series is None else new


def shift_in(change: Change) -> Length | None:
    """By how much a `change` moves the time, if that is all that it does."""
    to = change.to
    if to.is_dated or to.is_timed or to.repeats or to.names_only_minutes:
        return None
    if to.offset is not None:
        return to.offset
    if to.length is None:
        return None
    return -to.length if change.is_earlier and not change.is_later else to.length


def moves_one_ring(change: Change) -> bool:
    """Whether a `change` to a series means one ring, as "tomorrow at 9" does, and not all."""
    to = change.to
    if (
        change.is_for_good
        or change.is_added
        or to.repeats
        or to.start
        or to.until
        or to.excepted
        or to.count
    ):
        return False
    is_a_weekday = to.weekday is not None and not (to.says_this or to.says_next or to.day)
    is_a_day = to.is_dated and (to.names_a_stretch or not is_a_weekday)
    return is_a_day or shift_in(change) is not None or change.is_later


def extends(current: Plan, change: Change) -> bool:
    """Whether a `change` such as "three more days" prolongs the `current` series."""
    is_in_days = change.to.length is not None and change.to.length.roughly >= DAY
    has_an_end = current.series is not None and current.series.ends
    return (
        is_in_days
        and has_an_end
        and not (change.is_later or change.to.repeats or change.is_earlier)
    )


def _extended(current: Plan, length: Length, now: datetime) -> Plan:
    assert current.series is not None
    last = current.series.last(now) or current.first
    return replace(current, series=current.series.ending(shifted(last, length)))


def _both(current: Plan, new: Plan) -> Plan:
    """For "and at 6pm too"."""
    series = current.series or Series(()).with_ring(current.first)
    return Plan(min(current.first, new.first), series.with_ring(new.first))


def _shifted(current: Plan, shift: Length, now: datetime, lang: str) -> Plan:
    if current.series is not None and not current.series.rules[0].is_once:
        mention = replace(_as_mention(current, current.series), offset=shift)
        return _keeping_gaps(plan(mention, now, lang), current.series, now)
    moment = shifted(current.first, shift)
    if moment.timestamp() <= now.timestamp():
        raise UnclearTime("time_past", time=spell(moment))
    return Plan(moment)


def _near(to: Mention, old: datetime, now: datetime) -> Mention:
    """With the half of the day settled by the old time: from 5pm, "make it 6" is 6pm."""
    was = timedelta(hours=old.hour, minutes=old.minute)
    if to.names_only_minutes:
        # From 17:00, "quarter to" is 16:45, and from 17:30 it is 17:45.
        hour = old.hour + (to.minute < 0 and old.minute >= 30)
        return replace(to, hour=hour or 24 * (to.minute < 0), is_24h=True)
    if to.hour is not None:
        readings = times_of_day(to)
        if len(readings) == 1 or to.more_hours:
            return replace(to, may_be_delay=False)
        early, late = (abs(each - was) for each in readings)
        if is_unlikely_as_written(to):
            is_pm = early > _NEAR or late < early
        else:
            is_past = old.date() == now.date() and not to.is_dated and to.hour < now.hour
            near = _NEAR / 2 if to.is_dated or to.weekdays else _NEAR
            is_pm = late <= near or is_past
        return replace(to, period="pm" if is_pm else "am", may_be_delay=False)
    if to.period is None or to.more_hours:
        return to
    if to.is_same_hour and old.hour % 12 and not to.shade:
        return replace(to, hour=old.hour % 12, minute=old.minute)
    opening, closing = PERIODS[to.period]
    is_half = to.period in ("am", "pm")
    hours = (old.hour, (old.hour + 12) % 24) if is_half else (old.hour,)
    fitting = [
        each for each in hours if opening + (closing >= 24 and not is_half) <= each < closing
    ]
    if not fitting:
        return to
    return replace(to, hour=fitting[0], minute=old.minute, is_24h=True, period=None)


def _revised_once(
    old: datetime, change: Change, now: datetime, lang: str, usual: UsualHours | None
) -> Plan:
    to = change.to.like(old)
    if to.excepted and not (to.is_dated or to.repeats):  # "at 6, except on Sundays"
        if not any(each.weekdays for each in to.excepted):
            raise UnclearTime("time_missing")  # "but not tomorrow" makes no series
        to = replace(to, every=(1, DAY))
    if to.is_dated or to.weekdays or to.start:
        return _on_another_day(old, replace(change, to=to), now, lang, usual)
    same_day = replace(to, **Mention.of(old.date()).day_part)
    if to.every and to.every[1] == MONTH:
        same_day = replace(to, day=old.day, start=Mention.of(old.date()))
    try:
        return plan(same_day, now, lang, usual)
    except UnclearTime as doubt:
        if doubt.key != "time_past" and old > now:
            raise
        return plan(to, now, lang, usual)  # "at 9", said at ten, is tomorrow


def _on_another_day(
    old: datetime, change: Change, now: datetime, lang: str, usual: UsualHours | None
) -> Plan:
    to = change.to
    soonest = plan(to, now, lang, usual)
    is_a_weekday = to.is_a_weekday_alone and not to.repeats
    if not is_a_weekday or soonest.first.date() > old.date():
        return soonest
    # Which Friday, for something that is weeks away, or that is being put off?
    weeks = (old.date() - soonest.first.date()).days // 7
    if soonest.first.weekday() == old.weekday() and to.hour != old.hour:
        return replace(soonest, first=soonest.first + timedelta(weeks=weeks))
    if change.is_later:
        return replace(soonest, first=soonest.first + timedelta(weeks=weeks + 1))
    same_week = soonest.first + timedelta(weeks=weeks + (soonest.first.weekday() > old.weekday()))
    if weeks > 0:
        raise ambiguous(spell(soonest.first), spell(same_week))
    return soonest


def _revised_series(
    current: Plan,
    series: Series,
    change: Change,
    now: datetime,
    lang: str,
    usual: UsualHours | None,
) -> Plan:
    mention, to = _as_mention(current, series), change.to
    if to.is_weekend:
        to = replace(to, **Mention().day_part, weekdays=(5, 6))
    if to.weekday is not None and to.nth is None and not to.weekdays and mention.weekdays:
        named = {each.weekday for each in to.each_day() if each.weekday is not None}
        to = replace(to, **Mention().day_part, weekdays=tuple(sorted(named)))
    if change.is_added and (to.weekdays or to.is_timed):
        more = replace(mention, also=(*mention.also, to))
        return _keeping_gaps(plan(more, now, lang, usual), series, now)
    if to.repeats and to.every is not None:
        mention = replace(mention, weekdays=() if to.every[1] != WEEK else mention.weekdays)
    if to.is_timed:
        mention = replace(mention, hour=None, more_hours=(), also=())
    if to.length or to.count:
        mention = replace(mention, until=None)
    return _keeping_gaps(plan(mention.amended(to), now, lang, usual), series, now)


def _keeping_gaps(new: Plan, old: Series, now: datetime) -> Plan:
    if new.series is None:
        return new
    series = replace(new.series, gaps=tuple(sorted({*new.series.gaps, *old.gaps})))
    first = series.after(now)
    if first is None:
        raise UnclearTime("series_empty")
    return replace(new, first=first, series=series)


def _as_mention(current: Plan, series: Series) -> Mention:
    """The series, as if it had just been said."""
    rules = [rule for rule in series.rules if not rule.is_once]
    first, *others = (_rule_as_mention(rule, current.first) for rule in rules)
    excepted = [Mention(month=each) for each in _months_left_out(series.rules[0])]
    return replace(first, also=tuple(others), excepted=tuple(excepted))


def _rule_as_mention(rule: Rule, first: datetime) -> Mention:
    until = Mention.of(rule.until.date()) if rule.until else None
    if rule.step is not None:
        every = (rule.step // HOUR, HOUR) if rule.step % HOUR == 0 else (rule.step, 1)
        hour = Mention.of(first).hour_part
        return Mention(phrases=1, **hour, every=every, weekdays=rule.weekdays, until=until)
    is_nth = rule.nth is not None
    has_begun = rule.start.date() < first.date()
    return Mention(
        phrases=1,
        **Mention.of(rule.start).hour_part,
        every=(rule.interval, _UNITS[rule.frequency]),
        weekdays=() if is_nth else rule.weekdays,
        among=rule.weekdays if is_nth and len(rule.weekdays) > 1 else (),
        weekday=rule.weekdays[0] if is_nth and len(rule.weekdays) == 1 else None,
        nth=rule.nth,
        day=rule.day,
        month=rule.months[0] if rule.frequency == "YEARLY" else None,
        start=_start_of(rule, first, has_begun),
        until=until,
    )


def _start_of(rule: Rule, first: datetime, has_begun: bool) -> Mention | None:
    """What keeps "every other week" on its weeks."""
    if rule.frequency == "DAILY" and (rule.interval > 1 or not has_begun):
        return Mention.of(first.date())
    if rule.interval == 1:
        return None
    back = first.weekday() if rule.frequency == "WEEKLY" else first.day - 1
    return Mention.of(first.date() - timedelta(days=back))


def _months_left_out(rule: Rule) -> list[int]:
    if rule.frequency == "YEARLY" or not rule.months:
        return []
    return [each for each in range(1, 13) if each not in rule.months]
