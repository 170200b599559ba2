"""What "not today" and "not at five" do to a plan."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

from bro.language.dates.calendar import days
from bro.language.dates.calendar.days import ONE_DAY
from bro.language.dates.calendar.unclear import UnclearTime, real_dates_only, spell
from bro.language.dates.mention import Mention


def check_the_hour(mention: Mention) -> None:
    """Raises `UnclearTime` if an hour is denied, and no other is plainly named."""
    if mention.seconds:
        return
    if any(each.is_timed and not _replaces_the_hour(mention, each) for each in mention.denied):
        raise UnclearTime("time_missing")


def _replaces_the_hour(mention: Mention, denied: Mention) -> bool:
    if not mention.is_timed:
        return False
    has_its_figure = (mention.hour, mention.minute) == (denied.hour, denied.minute)
    if has_its_figure and mention.period in (None, denied.period) and not denied.is_dated:
        return False
    if mention.period is not None or mention.is_24h or (mention.hour or 0) > 12:
        return True
    # Its half of the day is open, and that of "at 8, not in the morning" may be the denied one.
    return denied.period is None or (denied.period == "am" and denied.hour is not None)


def with_exceptions(mention: Mention) -> Mention:
    """The days that a series is denied are left out of it."""
    exceptions = tuple(
        Mention(weekdays=(each.weekday or 0,)) if each.is_a_weekday_alone else each
        for each in mention.denied
        if not each.is_timed
    )
    if any(each.is_timed and each.is_dated for each in mention.denied):
        raise UnclearTime("time_missing")
    return replace(mention, excepted=mention.excepted + exceptions, denied=())


def check_the_day(mention: Mention, rings: Sequence[datetime], now: datetime, lang: str) -> None:
    """Raises `UnclearTime` if a day is denied, and no other is named or a ring falls on it."""
    if not mention.is_dated and any(each.weekdays for each in mention.denied):
        raise UnclearTime("time_missing").offering(spell(rings[0]))
    dated = [each for each in mention.denied if each.is_dated]
    if not dated:
        return
    whole_days = [
        each for each in dated if not (each.seconds or (each.is_timed and mention.is_dated))
    ]
    with real_dates_only():
        extents = [days.extent(each, now.date(), lang) for each in whole_days]
    if mention.is_dated and not any(_is_within(each.date(), extents) for each in rings):
        return
    if mention.is_dated and mention.weekday is None:
        raise UnclearTime("time_missing")
    likely = rings[0]
    while _is_within(likely.date(), extents):
        likely += ONE_DAY * (7 if mention.is_dated else 1)
    raise UnclearTime("time_missing").offering(spell(likely))


def _is_within(day: date, extents: Sequence[tuple[date, date]]) -> bool:
    return any(first <= day <= last for first, last in extents)
