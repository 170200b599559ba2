"""When something will ring: once, or as a series."""

from dataclasses import dataclass, replace
from datetime import datetime

from bro.clock import DAY
from bro.language.dates.calendar import denying
from bro.language.dates.calendar.hours import UsualHours
from bro.language.dates.calendar.repeating import series_of
from bro.language.dates.calendar.resolve import event_of, resolve
from bro.language.dates.calendar.rule import Rule
from bro.language.dates.calendar.series import Series
from bro.language.dates.calendar.unclear import UnclearTime
from bro.language.dates.mention import MONTH, Mention


@dataclass(frozen=True)
class Plan:
    """The first ring, and the series if there are more."""

    first: datetime
    series: Series | None = None
    has_usual_hour: bool = False  # no hour was said, so the reply should say which was taken
    event: datetime | None = None  # what it rings ahead of, as in "an hour before"


def plan(mention: Mention, now: datetime, lang: str, usual: UsualHours | None = None) -> Plan:
    """The rings that a `mention` asks for.

    Args:
        now: When it was said, in the owner's zone.
        lang: The owner's language, which says which way round 03/04 is.
        usual: The hours for "tomorrow" and "this evening". Without them, an hour is asked for.

    Raises:
        UnclearTime: If a word is unread, or the time is missing, ambiguous, impossible or past.
    """
    if mention.unread:
        raise UnclearTime("time_unread", words=mention.unread)
    denying.check_the_hour(mention)
    mention = _with_its_rhythm(mention)
    if mention.is_same_hour and not (mention.is_timed or mention.is_delay):
        if mention.weekday is not None or mention.day is not None or mention.repeats:
            raise UnclearTime("time_missing")  # the same as what?
        mention = mention.like(now)
    if mention.names_only_minutes:
        raise UnclearTime("time_missing")
    is_exact = mention.is_delay and not mention.is_timed and mention.weekday is None
    has_usual_hour = mention.hour is None and not is_exact and mention.step is None
    if mention.repeats:
        series = series_of(denying.with_exceptions(mention), now, lang, usual)
        return Plan(series.after(now) or now, series, has_usual_hour)
    if mention.excepted or (mention.until and not mention.start):
        raise UnclearTime("time_missing")
    times = _each_time(mention)
    rings = sorted({resolve(each, now, lang, usual=usual) for each in times})
    denying.check_the_day(mention, rings, now, lang)
    if len(rings) > 1:
        rules = tuple(Rule.once(each.replace(tzinfo=None)) for each in rings)
        return Plan(rings[0], Series(rules), has_usual_hour)
    is_ahead = (
        mention.offset is not None
        and mention.offset.roughly < 0
        and mention.is_dated | mention.is_timed
    )
    event = event_of(times[0], now, lang, False, usual) if is_ahead else None
    return Plan(rings[0], None, has_usual_hour, event)


def _with_its_rhythm(mention: Mention) -> Mention:
    """A rhythm that goes without saying: "at 8 and 20 for three days" is every day."""
    if mention.repeats:
        return mention
    if mention.may_repeat:
        return replace(mention, every=(1, MONTH))
    lasts_days = mention.length is not None and mention.length.roughly >= DAY
    has_an_end = lasts_days or mention.until is not None
    if mention.excepted and mention.names_a_day and not has_an_end:  # "on Friday, not today"
        are_days = all(each.names_a_day or each.weekdays for each in mention.excepted)
        return replace(mention, excepted=()) if are_days else mention
    if (has_an_end or mention.excepted) and mention.is_timed:
        return replace(mention, every=(1, DAY))
    if mention.start is not None and mention.more_hours:
        return replace(mention, every=(1, DAY))
    return mention


def _each_time(mention: Mention) -> list[Mention]:
    main = replace(mention, also=())
    parts = [main]
    for other in mention.also:
        part = replace(parts[-1], **other.day_part) if other.is_dated else parts[-1]
        if other.is_timed:
            part = replace(part, **other.hour_part, period=other.period)
        parts.append(part)
    if not main.is_timed:  # "on Monday and on Thursday at 9"
        parts = [replace(each, **parts[-1].hour_part, period=parts[-1].period) for each in parts]
    return [time for part in parts for day in part.each_day() for time in day.each_hour()]
