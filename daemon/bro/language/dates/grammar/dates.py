"""Dates, nth weekdays, holidays, and lists of days."""

from dataclasses import replace

from bro.language.dates.grammar.days import SATURDAY, WORKING_DAYS
from bro.language.dates.mention import Length, Mention
from bro.language.dates.parsing.rules import Rules

rule = Rules()


# Dates


@rule(
    "date",
    "[<next>] {day:day_number} [<day_word>] [<of>|-|/|~.] {month:some_month}",
    "{day:day_number} [<of>] {month:short_month}",
)
def _day_then_month(day: int, month: Mention) -> Mention:
    return replace(month, day=day)


@rule("short_month", "{month:month_after_a_day} [~.] [[<of>] {year}]")
def _short_month(month: int, year: int | None = None) -> Mention:
    return Mention(month=month, year=year)


@rule(
    "date",
    "{month:month_name} [,|-|/] [<the>] {day:day_number} <uncounted>",
    "{month:month_name} [,|-|/] [<the>] {day:day_number} [,|-|/|<of>|<in_month>] {year}",
    "{day:day_number} (-|/) {month:month_name} (-|/) {year:any_year}",
    "{day:day_number} [<of>] {month:month_name} [,] <apostrophe> {year:any_year}",
    "{month:month_name} [<the>] {day:day_number} [,] <apostrophe> {year:any_year}",
    "{day:short_digits} (-|/|.) {month:roman_month} (-|/|.) {year:any_year}",
    "{day:short_digits} {month:roman_month} {year}",
    "{year} [-|/] {month:month_name} [-|/] {day:day_number}",
    "{year} {month:two_digits} {day:two_digits} <uncounted>",
    "{year} (-|/) {day:day_number} (-|/) {month:month_name}",
    "{month:month_name} (-|/) {year} (-|/) {day:day_number}",
    "{day:day_number} (-|/) {year} (-|/) {month:month_name}",
    "{year:long_year} ~- ~{month:short_digits} ~- ~{day:short_digits}",
    "{year:long_year} ~/ ~{month:short_digits} ~/ ~{day:short_digits}",
    "{year:long_year} ~. ~{month:short_digits} ~. ~{day:short_digits}",
)
def _month_and_day(month: int, day: int, year: int | None = None) -> Mention:
    return Mention(year=year, month=month, day=day)


@rule("date", "{day:day_number} [<of>] {month:month_name} [<of>] {year:two_digits} <pause>")
@rule("date", "{month:month_name} {day:day_number} , {year:two_digits} <pause>")
def _with_a_short_year(month: int, day: int, year: int) -> Mention | None:
    return _month_and_day(month, day, 2000 + year) if year > 24 else None  # or it is an hour


@rule("guessed_year", "{year}")
def _year_apart(year: int) -> Mention | None:
    """As in "10 March at 5pm, 2028". It may also be an hour, or open the subject."""
    return Mention(year=year) if 2024 < year < 2100 else None


@rule("long_year", "{digits}")
def _any_four_digits(digits: str) -> int | None:
    return int(digits) if len(digits) == 4 else None


@rule("any_year", "{year:two_digits}")
def _short_year(year: int) -> int:
    return 2000 + year


rule.alias("any_year", "{long_year}")


@rule(
    "date",
    "{day:short_digits} ~/ ~{month:short_digits} ~/ ~{year:any_year}",
    "{day:short_digits} ~. ~{month:short_digits} ~. ~{year:any_year}",
    "{day:short_digits} ~- ~{month:short_digits} ~- ~{year:any_year}",
    "{day:short_digits} / {month:short_digits} / {year}",
    "{day:two_digits} {month:two_digits} {year}",
)
def _in_digits(day: int, month: int, year: int | None = None) -> Mention:
    return Mention(year=year, month=month, day=day, swappable=True)


@rule("date", "{day:digits} ~/ ~{month:digits} <uncounted>")
def _day_and_month(day: str, month: str) -> Mention | None:
    """Not "1/2", which is as often a fraction."""
    return _maybe_a_date(int(day), int(month)) if 2 < len(day + month) <= 4 else None


@rule("weak_day", "{day:short_digits} (~/|~.|~-) ~{month:short_digits} [~.] <uncounted>")
@rule("day", "(<on>|<next>) {day:short_digits} (~/|~.|~-) ~{month:short_digits} <uncounted>")
def _maybe_a_date(day: int, month: int) -> Mention | None:
    fits = 1 <= min(day, month) <= 12 and max(day, month) <= 31
    return _in_digits(day, month) if fits else None


@rule("weak_day", "{day:short_digits} <of> {month:short_digits} <uncounted>")
@rule("day", "<on> {day:short_digits} (<of>|) {month:two_digits} <pause>")
@rule("day", "<on> {day:short_digits} <of> {month:short_digits} <uncounted>")
def _day_of_a_numbered_month(day: int, month: int) -> Mention | None:
    return Mention(day=day, month=month) if 1 <= day <= 31 and 1 <= month <= 12 else None


@rule("compact_date", "{digits}")
def _run_together(digits: str) -> Mention | None:
    if len(digits) != 8 or not digits.startswith("20"):
        return None
    month, day = int(digits[4:6]), int(digits[6:])
    return _month_and_day(month, day, int(digits[:4])) if month <= 12 and day <= 31 else None


rule.alias("weak_day", "{compact_date}")


@rule(
    "instant",
    "{date:compact_date} ~<iso_t> ~{time:compact_clock} [~{offset:zulu}|~{offset:utc_offset}]",
    "{date:compact_date} [~<iso_t>] {time:iso_clock} [~{offset:zulu}|~{offset:utc_offset}]",
    "{date} ~<iso_t> ~{time:compact_clock} [~{offset:zulu}|~{offset:utc_offset}]",
    "{date} [~<iso_t>] {time:iso_clock} [(~.|~,) ~<digits>]",
    "{date} ~<iso_t> {time:iso_clock} [(~.|~,) ~<digits>] ({offset:zulu}|{offset:utc_offset})",
    "{date} {time:iso_clock} [(~.|~,) ~<digits>] {offset:zulu}",
    # With neither a T nor seconds, "09:00-10:00" is a range.
    "{date} {time:full_clock} [(~.|~,) ~<digits>] {offset:utc_offset}",
)
def _iso(date: Mention, time: Mention, offset: int | None = None) -> Mention | None:
    if date.year is None or (offset is not None and date.swappable):
        return None
    return replace(date, **time.hour_part, utc_offset=offset)


@rule("iso_clock", "{hour:two_digits} ~: ~{minute:two_digits} [~: ~{second:two_digits}]")
@rule("full_clock", "{hour:two_digits} ~: ~{minute:two_digits} ~: ~{second:two_digits}")
def _iso_clock(hour: int, minute: int, second: int = 0) -> Mention:
    return Mention(hour=hour, minute=minute, second=second, is_24h=True)


@rule("compact_clock", "{digits}")
def _compact_clock(digits: str) -> Mention | None:
    pairs = [int(digits[place : place + 2]) for place in range(0, len(digits), 2)]
    return _iso_clock(*pairs) if len(digits) in (4, 6) else None


# A day of the month alone


@rule(
    "day",
    "<the_day> {day:short_digits} <uncounted>",
    "<day_numbered> {day:day_number} <uncounted>",
    "<on> {day:digit_ordinal} <pause>",
    "<on_the> ({day:ordinal}|{day:short_digits}) <uncounted>",
)
@rule("weak_day", "[<on>] {day:digit_ordinal}", "<on> {day:spelt_ordinal} <pause>")
@rule("weak_day", "<the_day> {day:spelt} <uncounted>", "<from_day> {day:day_number} <uncounted>")
def _day_of_the_month(day: int) -> Mention | None:
    return Mention(day=day) if 1 <= day <= 31 else None


@rule("day", "[<on>] {day:day_number} [<day_word>] <of> [<the>] <month_word>")
def _of_the_month(day: int) -> Mention:
    return Mention(day=day, may_repeat=True)


@rule(
    "day",
    "[<on>|<this>] {weekday:weekday_name} [,] (<the>|<day_numbered>) {day:day_number} <uncounted>",
    "[<on>|<this>] {weekday:weekday_name} [,] ({day:short_digits} <uncounted>|{day:ordinal})",
)
def _weekday_and_day(weekday: int, day: int) -> Mention | None:
    return Mention(weekday=weekday, day=day) if 1 <= day <= 31 else None


@rule("day", "[<on>|<this>] {weekday} {day:spelt} <uncounted>")
def _weekday_and_spelt_day(weekday: int, day: int) -> Mention | None:
    return _weekday_and_day(weekday, day) if day > 1 else None  # not "lundi un café"


# The nth weekday

rule.alias("nth", "{ordinal}", "{from_the_end}")


@rule("nth_day", "{nth} {weekday:weekday_name}", "{nth} <week_word> [<on>] {weekday}")
def _nth_weekday(nth: int, weekday: int) -> Mention | None:
    return Mention(nth=nth, weekday=weekday) if -2 <= nth <= 5 else None


@rule("nth_day", "{nth} <weekend>")
def _nth_weekend(nth: int) -> Mention | None:
    return _nth_weekday(nth, SATURDAY)


@rule("nth_day", "{nth} <working_day>")
def _nth_working_day(nth: int) -> Mention | None:
    return Mention(nth=nth, among=WORKING_DAYS) if nth <= 20 else None


@rule("nth_day", "{day:from_the_end} <day_word>")
def _last_day(day: int) -> Mention:
    return Mention(day=day)


@rule("day", "<on> {day:from_the_end} <of> [<the>] <month_word>")
def _last_of_the_month(day: int) -> Mention:
    return Mention(day=day)


@rule("nth_day", "{nth} (,|<and>) [<the>] {others:nth_day}")
def _first_and_third(nth: int, others: Mention) -> Mention | None:
    if others.nth is None or not -2 <= nth <= 5:
        return None
    return replace(others, nth=nth, more_days=(replace(others, more_days=()), *others.more_days))


@rule("date", "{day:nth_day} (<of>|<in_month>) {month:some_month}")
def _nth_of_a_month(day: Mention, month: Mention) -> Mention:
    more_days = tuple(replace(each, **month.filled()) for each in day.more_days)
    return replace(day, **month.filled(), more_days=more_days)


@rule("date", "{day:nth_day} (<of>|<in_month>) [<the>] <month_word>")
def _nth_of_the_month(day: Mention) -> Mention:
    return replace(day, may_repeat=True)


rule.alias("weak_day", "[<on>] {nth_day}")


@rule("date", "{nth} <week_word> <of> {month:some_month} [[,] [<on>] {weekday}]")
def _nth_week(nth: int, month: Mention, weekday: int | None = None) -> Mention | None:
    return replace(month, nth=nth, weekday=weekday) if -1 <= nth <= 5 else None


# Holidays


@rule(
    "feast",
    "{code:holiday} [[<of>] {year}]",
    "<next> {code:holiday}",
    "{code:holiday} <next_after>",
)
@rule("guessed_day", "[<on>|<at_a_feast>] {code:unsure_holiday} [{year}]")
def _holiday(code: str, year: int | None = None) -> Mention:
    """A code is "12-25", "easter 39" (days after), or "11 4 3" (month, nth, weekday)."""
    name, *numbers = code.split()
    if name == "easter":
        return Mention(year=year, easter=int(numbers[0]))
    if numbers:
        nth, weekday, *days = map(int, numbers)
        offset = Length(days=days[0]) if days else None
        return Mention(year=year, month=int(name), nth=nth, weekday=weekday, offset=offset)
    month, day = map(int, name.split("-"))
    return Mention(year=year, month=month, day=day)


rule.alias("day", "(<on>|<at_a_feast>) {feast} <pause>")
rule.alias("weak_day", "[<on>|<at_a_feast>] {feast}")


# Several days


@rule("days", "{first:any_day} (,|/) {others:any_day}", "{first:any_day} {others:lone_weekday}")
def _two_weekdays(first: Mention, others: Mention) -> Mention | None:
    """Only weekdays, since "tomorrow, Saturday" and "Monday, 3 March" are one day each."""
    are_weekdays = set(first.filled()) == set(others.filled()) == {"weekday"}
    return _listed(first, others) if are_weekdays and first != others else None


@rule("days", "{first:any_day} [,] <and> {others:more_days}", "{first:any_day} [,|/] {others:days}")
def _listed(first: Mention, others: Mention) -> Mention | None:
    if len(others.more_days) > 10 or first.more_days or first.is_timed or others.is_timed:
        return None
    if others.day is not None and first.day is None and set(others.filled()) == {"day"}:
        return None  # "tomorrow and 5"
    if first.day is not None and not first.names_a_stretch:  # "the 3rd and the 5th of May"
        first = replace(first, month=others.month, year=others.year, may_repeat=others.may_repeat)
    return replace(first, more_days=(replace(others, more_days=()), *others.more_days))


rule.alias("more_days", "{any_day}", "{days}")


@rule("more_days", "{day:day_number} <pause>")
def _and_the_15th(day: int) -> Mention:
    return Mention(day=day)
