"""From what was said to one instant, or to the reason why there is not exactly one."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from bro.clock import DAY, MINUTE
from bro.language.dates.calendar import days
from bro.language.dates.calendar.days import ONE_DAY
from bro.language.dates.calendar.hours import (
    EARLIEST_ALARM,
    UsualHours,
    is_unlikely_as_written,
    times_of_day,
)
from bro.language.dates.calendar.unclear import UnclearTime, ambiguous, real_dates_only, spell
from bro.language.dates.mention import Length, Mention

_FARTHEST = timedelta(days=100 * 366)
_END_OF_WORK = timedelta(hours=17)
_END_OF_DAY = timedelta(hours=23, minutes=59)
_SOONEST_USUAL_HOUR = 15 * MINUTE
_MONTHS_SEARCHED = 15  # any weekday falls on any of the first 28 days within as many months


def resolve(
    mention: Mention,
    now: datetime,
    lang: str,
    *,
    whole_day: bool = False,
    usual: UsualHours | None = None,
) -> datetime:
    """The future instant that a `mention` means.

    Args:
        now: Carries the owner's zone.
        lang: The owner's language, which says which way round 03/04 is.
        whole_day: A day with no hour means its start.
        usual: The hours for "tomorrow" and "this evening". Without them, an hour is asked for.

    Raises:
        UnclearTime: If there is not exactly one such instant.
    """
    with real_dates_only():
        offset = mention.offset or Length()
        if _counts_weeks_to_a_weekday(mention):
            start = event_of(replace(mention, weekday=None), now, lang, whole_day, usual)
            moment = shifted(start, offset)
            if ahead := ((mention.weekday or 0) - moment.weekday()) % 7:
                raise ambiguous(*(spell(moment + each * ONE_DAY) for each in (ahead - 7, ahead)))
        else:
            moment = shifted(event_of(mention, now, lang, whole_day, usual), offset)
        if moment - now > _FARTHEST:
            raise ValueError("a slip in the year")
    if moment.timestamp() <= now.timestamp():
        raise UnclearTime("time_past", time=spell(moment))
    return moment


def _counts_weeks_to_a_weekday(mention: Mention) -> bool:
    """As "Friday, three weeks after Christmas" does."""
    has_an_anchor = any(each is not None for each in (mention.day, mention.days, mention.easter))
    is_far = mention.offset is not None and mention.offset.roughly >= 7 * DAY
    return mention.weekday is not None and has_an_anchor and is_far


def event_of(
    mention: Mention, now: datetime, lang: str, whole_day: bool, usual: UsualHours | None
) -> datetime:
    """The instant that the mention's offset counts from."""
    if mention.is_contradictory or mention.more_days or mention.more_hours or mention.also:
        raise ValueError("two days or two hours")
    if mention.start is not None and not mention.is_dated:  # "from tomorrow"
        mention = replace(mention, **mention.start.day_part)
    is_dated_otherwise = mention.weekday is not None or mention.day is not None
    if mention.seconds and (mention.hour is not None or is_dated_otherwise):
        raise ValueError("both a delay and a date")
    if mention.seconds or (mention.is_delay and not mention.is_timed and not is_dated_otherwise):
        return shifted(now, Length(mention.months, mention.days or 0, mention.seconds))
    if mention.offset and not mention.offset.seconds and not mention.is_dated:
        raise UnclearTime("time_missing")  # "the day before", of nothing
    if mention.hour is not None:
        return _at_an_hour(mention, now, lang)
    if not (mention.is_dated or mention.period) or (
        mention.offset and mention.offset.seconds % DAY
    ):
        raise UnclearTime("time_missing")
    if whole_day and not mention.period:
        return _start_of_day(mention, now, lang)
    if usual is None:
        raise UnclearTime("time_missing")
    return _at_a_usual_hour(mention, now, lang, usual)


def shifted(moment: datetime, by: Length) -> datetime:
    """Days and months keep the time of day across a change of clocks. Seconds are elapsed time."""
    if by.months or by.days:
        moment += relativedelta(months=by.months, days=by.days)
    return (moment.astimezone(UTC) + timedelta(seconds=by.seconds)).astimezone(moment.tzinfo)


def _start_of_day(mention: Mention, now: datetime, lang: str) -> datetime:
    if not mention.names_a_day:
        return datetime.combine(days.extent(mention, now.date(), lang)[0], time(), now.tzinfo)
    return _checked(mention, _first_ahead(mention, timedelta(), now, lang), timedelta(), now)


def _at_a_usual_hour(mention: Mention, now: datetime, lang: str, usual: UsualHours) -> datetime:
    if mention.period == "day_end":
        ends = [_first_ahead(mention, each, now, lang) for each in (_END_OF_WORK, _END_OF_DAY)]
        if now < ends[0] < ends[1]:
            raise ambiguous(*map(spell, ends))
        return ends[1]
    if mention.offset is not None:
        moment = _first_ahead(mention, usual.of(mention), now, lang)
        return _checked(mention, moment, usual.of(mention), now)
    hours = usual.all() if mention.period is None and _is_just_today(mention, now) else []
    for time_of_day in hours or [usual.of(mention)]:
        moment = _first_ahead(mention, time_of_day, now, lang)
        is_today = (moment - time_of_day).date() == now.date()
        if not is_today or moment.timestamp() > now.timestamp() + _SOONEST_USUAL_HOUR:
            return _checked(mention, moment, time_of_day, now)
    raise UnclearTime("time_missing")


def _is_just_today(mention: Mention, now: datetime) -> bool:
    is_todays_date = (mention.month, mention.day) == (now.month, now.day)
    return mention.days == 0 or mention.says_this or mention.is_weekend or is_todays_date


def _at_an_hour(mention: Mention, now: datetime, lang: str) -> datetime:
    there = _in_its_zone(mention, now)
    hours = times_of_day(mention)
    first, *others = (_first_ahead(mention, each, there, lang) for each in hours)
    if mention.may_be_delay and mention.phrases == 1:  # "2h"
        later = shifted(now, Length(seconds=mention.as_delay().seconds))
        raise ambiguous(spell(later), spell(first))
    time_of_day = hours[0]
    if others:
        first = _am_or_pm(mention, first, others[0], there)
        time_of_day = hours[first == others[0]]
    moment = _checked(mention, first, time_of_day, there)
    if mention.days is not None and there.date() != now.date():  # whose "tomorrow"?
        both = sorted((moment, moment + (now.date() - there.date())))
        if both[0] > now:
            raise ambiguous(*(spell(each.astimezone(now.tzinfo)) for each in both))
    return moment.astimezone(now.tzinfo)


def _am_or_pm(mention: Mention, early: datetime, late: datetime, now: datetime) -> datetime:
    if late < early:
        # Said at ten in the morning, "at 3" is this afternoon, but "at 8" may be tomorrow.
        may_wake = mention.leaning == "either" and early.hour >= EARLIEST_ALARM
        if is_unlikely_as_written(mention) and not may_wake:
            return late
        raise ambiguous(spell(late), spell(early))
    if early <= now < late:  # "today at 8", said at ten, can only be the evening
        return late
    if is_unlikely_as_written(mention) and early > now:
        raise ambiguous(spell(early), spell(late))
    return early


def _in_its_zone(mention: Mention, now: datetime) -> datetime:
    if mention.utc_offset is not None:
        return now.astimezone(timezone(timedelta(seconds=mention.utc_offset)))
    return now.astimezone(ZoneInfo(mention.zone)) if mention.zone else now


def _first_ahead(mention: Mention, time_of_day: timedelta, now: datetime, lang: str) -> datetime:
    """The first fitting day on which that time is still ahead, or else the last."""
    moment = None
    for day in days.candidates(mention, now.date(), lang):
        moment = datetime.combine(day, time(), now.tzinfo) + time_of_day
        if max(moment.replace(fold=fold).timestamp() for fold in (0, 1)) > now.timestamp():
            break
    if moment is None:
        raise ValueError("no such day")
    return moment


def _checked(mention: Mention, moment: datetime, time_of_day: timedelta, now: datetime) -> datetime:
    """The moment, if all that was said agrees with it, and nothing else fits as well."""
    day = (moment - time_of_day).date()
    if mention.weekday not in (None, day.weekday()) and not mention.is_weekend:
        likely = _likely_days(mention, day, now.date())
        choices = [spell(moment + (each - day)) for each in likely]
        raise UnclearTime("time_invalid").offering(*_as_an_hour(mention, now), *choices)
    if mention.day is not None and mention.days is not None:
        counted = days.day_after_delay(mention, now.date())
        if day != counted:
            raise UnclearTime("time_invalid").offering(
                spell(moment), spell(moment + (counted - day))
            )
    is_open = mention.says_next and not mention.next_week and mention.day is None
    if is_open and day.isocalendar()[:2] == now.isocalendar()[:2]:  # "next Friday", on a Tuesday
        first = shifted(moment, mention.offset or Length())
        raise ambiguous(spell(first), spell(first + 7 * ONE_DAY))
    return _placed(moment)


def _likely_days(mention: Mention, day: date, today: date) -> list[date]:
    """What may be meant by a weekday and a date that is not on it."""
    weekday = mention.weekday or 0
    nearest = day + ((weekday - day.weekday() + 3) % 7 - 3) * ONE_DAY
    likely = [day, nearest]
    if mention.day is not None and mention.month is None:
        later = (day + relativedelta(months=ahead) for ahead in range(1, _MONTHS_SEARCHED))
        likely += [each for each in later if (each.day, each.weekday()) == (day.day, weekday)][:1]
    return [each for each in likely if each >= today]


def _as_an_hour(mention: Mention, now: datetime) -> list[str]:
    """The other reading of "Sunday 11"."""
    if (
        mention.is_timed
        or mention.month
        or mention.days is not None
        or not 0 < (mention.day or 0) < 24
    ):
        return []
    other = Mention(weekday=mention.weekday, hour=mention.day, leaning=mention.leaning)
    try:
        return [spell(resolve(other, now, ""))]
    except UnclearTime as doubt:
        return list(doubt.choices[-1:])


def _placed(wall: datetime) -> datetime:
    """A wall-clock time, unless a change of clocks skips or repeats it."""
    early, late = wall.replace(fold=0), wall.replace(fold=1)
    if early.timestamp() > late.timestamp():
        raise UnclearTime("time_skipped", time=spell(wall))
    if early.timestamp() < late.timestamp():
        raise ambiguous(early.isoformat(" ", "minutes"), late.isoformat(" ", "minutes"))
    return early
