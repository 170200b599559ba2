"""The days that a mention may mean."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from bro.language.dates.calendar.hours import spell_hour, times_of_day
from bro.language.dates.calendar.unclear import UnclearTime
from bro.language.dates.mention import Length, Mention
from bro.language.dates.parsing.vocabulary import vocabulary_of

ONE_DAY = timedelta(days=1)
_WEEK = timedelta(days=7)
_SUNDAY = 6
_YEARS_TO_A_LEAP_DAY = 9


def candidates(mention: Mention, today: date, lang: str) -> Iterator[date]:
    """In order. The first ones may have passed, and the offset is not applied."""
    for day in _anchors(mention, today, lang):
        if mention.toward is not None:
            weekday, count = mention.toward
            day = _nth_from(day, (weekday,), count)
        yield day


def first_from(mention: Mention, today: date, lang: str) -> date:
    """The first candidate that has not passed, or else the last, moved by its offset."""
    days = list(candidates(mention, today, lang))
    if not days:
        raise ValueError("no such day")
    day = next((each for each in days if each >= today), days[-1])
    return moved(day, mention.offset or Length())


def extent(mention: Mention, today: date, lang: str) -> tuple[date, date]:
    """The first and the last of the days that it covers: "tomorrow", "next week", "in March"."""
    if mention.start or mention.until:
        first = extent(mention.start, today, lang)[0] if mention.start else today
        if mention.until:
            return first, extent(mention.until, first, lang)[1]
        return first, moved(first, mention.length) - ONE_DAY if mention.length else date.max
    if mention.length is not None and not mention.is_dated:
        return today, moved(today, mention.length) - ONE_DAY
    if mention.more_days:
        extents = [extent(each, today, lang) for each in mention.each_day()]
        return min(first for first, _ in extents), max(last for _, last in extents)
    is_a_week = mention.nth is not None and mention.weekday is None and not mention.among
    if is_a_week:
        first = first_from(replace(mention, nth=None, day=_first_of_week(mention)), today, lang)
        return first, first + _WEEK - ONE_DAY
    if mention.names_a_day or not mention.names_a_stretch:
        first = first_from(mention, today, lang) if mention.is_dated else today
        return first, first + ONE_DAY * (mention.is_weekend and first.weekday() != _SUNDAY)
    if (monday := _named_week(mention, today)) is not None:
        first = moved(monday, mention.offset or Length())
        return first, first + _WEEK - ONE_DAY
    if mention.month is None and mention.months_ahead is None:
        year = _years(mention, today)[0]
        return date(year, 1, 1), date(year, 12, 31)
    months = list(_months(mention, today))
    first = next((each for each in months if each >= today.replace(day=1)), months[-1])
    return first, first + relativedelta(day=31)


def moved(day: date, by: Length) -> date:
    return day + relativedelta(months=by.months, days=by.days)


def day_after_delay(mention: Mention, today: date) -> date:
    return moved(today, Length(mention.months, mention.days or 0))


def in_order(mention: Mention, today: date, lang: str) -> Mention:
    """With the day and the month of "03/04" each in its place. Raises `UnclearTime` in English."""
    day, month = mention.day or 0, mention.month or 0
    if not mention.swappable or day == month or day > 12:
        return replace(mention, swappable=False)
    written = replace(mention, swappable=False)
    swapped = replace(written, day=month, month=day)
    if month > 12:
        return swapped
    if vocabulary_of(lang).day_first:
        return written
    if mention.weekday is not None:
        fitting = [
            each
            for each in (written, swapped)
            if first_from(replace(each, offset=None), today, lang).weekday() == mention.weekday
        ]
        if len(fitting) == 1:
            return fitting[0]
    year = f"{mention.year}-" if mention.year else ""
    doubt = UnclearTime(
        "date_ambiguous", first=f"{year}{month:02}-{day:02}", second=f"{year}{day:02}-{month:02}"
    )
    hours = times_of_day(mention) if mention.hour is not None else []
    hour = f" {spell_hour(hours[0])}" if len(hours) == 1 and not hours[0].days else ""
    both = [first_from(each, today, lang) for each in (written, swapped)]
    raise doubt.offering(*(f"{each}{hour}" for each in both if each >= today))


def _anchors(mention: Mention, today: date, lang: str) -> Iterator[date]:
    if mention.nth_ahead is not None:
        yield _nth_from(today, mention.among, mention.nth_ahead)
    elif mention.easter is not None:
        yield from (easter(year) + mention.easter * ONE_DAY for year in _years(mention, today))
    elif mention.day is not None or mention.nth is not None:
        yield from _dates(in_order(mention, today, lang), today)
    elif mention.days == 0 and mention.period == "night":
        yield from (today - ONE_DAY, today)  # after midnight, "tonight" has already begun
    elif mention.days is not None or mention.months:
        day = day_after_delay(mention, today)
        if mention.is_delay and mention.weekday is not None:  # "Monday in two weeks"
            day = _monday(day) + mention.weekday * ONE_DAY
        yield day
    elif mention.weekday is not None:
        yield from _weekdays(mention, mention.weekday, today)
    elif mention.names_a_stretch:
        raise UnclearTime("time_missing").offering(
            max(extent(mention, today, lang)[0], today + ONE_DAY).isoformat()
        )
    else:
        yield from (today - ONE_DAY, today, today + ONE_DAY)


def _nth_from(day: date, weekdays: tuple[int, ...], count: int) -> date:
    """Counting the days after this one that fall on those weekdays, or before it if negative."""
    step = ONE_DAY if count > 0 else -ONE_DAY
    for _ in range(abs(count)):
        day += step
        while day.weekday() not in weekdays:
            day += step
    return day


def _weekdays(mention: Mention, weekday: int, today: date) -> Iterator[date]:
    if (monday := _named_week(mention, today)) is not None:
        day = monday + weekday * ONE_DAY
        yield from [day, day + ONE_DAY] if mention.is_weekend else [day]
    elif mention.names_a_stretch:  # "a Monday in March"
        raise UnclearTime("time_missing")
    elif mention.says_last:
        yield today - ((today.weekday() - weekday - 1) % 7 + 1) * ONE_DAY
    elif mention.is_weekend and today.weekday() >= weekday and not mention.says_next:
        yield from (today + step * ONE_DAY for step in range(7 - today.weekday()))
    else:
        day = today + (weekday - today.weekday()) % 7 * ONE_DAY
        if day > today or not mention.says_next:
            yield day
        if day > today or not mention.says_this:
            yield day + _WEEK


def _named_week(mention: Mention, today: date) -> date | None:
    """Its Monday."""
    if mention.week is not None:
        year, week, _ = today.isocalendar()
        is_dated = mention.year is not None or mention.years_ahead is not None
        year = _years(mention, today)[0] if is_dated else year + (mention.week < week)
        return date.fromisocalendar(year, mention.week, 1)
    if mention.this_week or mention.next_week:
        return _monday(today) + _WEEK * mention.next_week
    return None


def _dates(mention: Mention, today: date) -> Iterator[date]:
    for month in _months(mention, today):
        days = [
            month.replace(day=each + 1) for each in range(monthrange(month.year, month.month)[1])
        ]
        place = mention.day or 0
        if mention.nth is not None:
            weekdays = mention.among or (mention.weekday,)
            if weekdays == (None,):  # "the first week of May"
                first = days[_first_of_week(mention) - (mention.nth > 0)]
                raise UnclearTime("time_missing").offering(*[first.isoformat()] * (first > today))
            days, place = [each for each in days if each.weekday() in weekdays], mention.nth
        if 0 < abs(place) <= len(days):
            day = days[place - (place > 0)]
            yield day
            if day == today and mention.month is not None:  # today's date never means next year
                return


def _first_of_week(mention: Mention) -> int:
    nth = mention.nth or 1
    return min(7 * nth - 6, 22) if nth > 0 else -7


def _months(mention: Mention, today: date) -> Iterator[date]:
    """The first day of each month that it may mean."""
    this_month = today.replace(day=1)
    if mention.in_quarter is not None:
        quarters, months = mention.in_quarter
        first = this_month + relativedelta(months=3 * quarters + months - (today.month - 1) % 3)
        yield from (first, first + relativedelta(months=3))
    elif mention.months_ahead is not None:
        yield this_month + relativedelta(months=mention.months_ahead)
    elif mention.month is not None:
        yield from (date(year, mention.month, 1) for year in _years(mention, today))
    elif mention.year is not None or mention.years_ahead is not None:
        raise UnclearTime("time_missing")
    else:
        yield from (this_month + relativedelta(months=ahead) for ahead in range(5))


def _years(mention: Mention, today: date) -> range:
    if mention.year is not None:
        return range(mention.year, mention.year + 1)
    if mention.years_ahead is not None:
        return range(today.year + mention.years_ahead, today.year + mention.years_ahead + 1)
    return range(today.year, today.year + _YEARS_TO_A_LEAP_DAY)


def _monday(day: date) -> date:
    return day - day.weekday() * ONE_DAY
