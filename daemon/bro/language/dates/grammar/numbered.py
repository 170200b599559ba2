"""Days that are found by counting: in a numbered week, a quarter or a year."""

from dataclasses import replace

from bro.language.dates.mention import LAST, Length, Mention
from bro.language.dates.parsing.rules import Rules

rule = Rules()


# Weeks, numbered as in ISO 8601


@rule(
    "week",
    "[<the>] (<week_numbered>|<iso_week>) {week:number} <uncounted> [[,|<of>] {year}]",
    "[<the>] {week:digit_ordinal} <week_word> <of> ({year}|[<the>] <year_word>)",
)
@rule("iso_week_of_a_year", "{year} [~-] ~<iso_week> ~{week:two_digits}")
def _week(week: int, year: int | None = None) -> Mention | None:
    return Mention(week=week, year=year) if 1 <= week <= 53 else None


rule.alias("stretch", "<in_month> {week}", "{iso_week_of_a_year}")


@rule(
    "date",
    "{weekday:weekday_name} [,|<of>|<in_month>] {week}",
    "({week}|{week:iso_week_of_a_year}) [,] [<on>] {weekday:weekday_name}",
)
def _weekday_of_a_week(weekday: int, week: Mention) -> Mention:
    return replace(week, weekday=weekday)


@rule("date", "{week:iso_week_of_a_year} ~- ~{day:short_digits}")
def _iso_week_date(week: Mention, day: int) -> Mention | None:
    return replace(week, weekday=day - 1) if 1 <= day <= 7 else None


@rule("date", "{year} ~<iso_week> ~{digits}")
def _compact_iso_week_date(year: int, digits: str) -> Mention | None:
    week = _week(int(digits[:2]), year) if len(digits) == 3 else None
    return week and _iso_week_date(week, int(digits[2]))


# Quarters, each as its first month


@rule("quarter", "[<this>|<the>] <quarter_word>")
def _this_quarter() -> Mention:
    return Mention(in_quarter=(0, 0))


@rule("quarter", "[<the>] (<next>|<coming>) <quarter_word>", "[<the>] <quarter_word> <next_after>")
def _next_quarter() -> Mention:
    return Mention(in_quarter=(1, 0))


@rule("quarter", "[<the>] {number:numbered_quarter} [[<of>] {year}]")
def _numbered_quarter(number: int, year: int | None = None) -> Mention:
    return Mention(month=3 * number - 2, year=year)


def _months_into(quarter: Mention, months: int) -> Mention:
    if quarter.in_quarter is not None:
        return replace(quarter, in_quarter=(quarter.in_quarter[0], months))
    return replace(quarter, month=(quarter.month or 1) + months)


@rule("edge", "[<edge_link>] {side} [<of>] {quarter}")
def _edge_of_a_quarter(side: int, quarter: Mention) -> Mention:
    return replace(_months_into(quarter, side + 1), day=(1, 15, LAST)[side + 1])


@rule("date", "{day:nth_day} (<of>|<in_month>) {quarter}")
def _nth_of_a_quarter(day: Mention, quarter: Mention) -> Mention | None:
    is_from_the_end = (day.nth or day.day or 0) < 0
    month = _months_into(quarter, 2 if is_from_the_end else 0)
    return None if day.more_days else replace(day, **month.filled())


@rule("date", "{day:ordinal} <day_word> <of> {quarter}")
def _day_of_a_quarter(day: int, quarter: Mention) -> Mention | None:
    return replace(quarter, day=day) if day <= 30 else None


# Years


@rule("whole_year", "{year}", "[<the>] <year_word> {year}")
def _named_year(year: int) -> Mention:
    return Mention(year=year)


@rule("whole_year", "{ahead}")
def _year_ahead(ahead: Mention) -> Mention | None:
    return ahead if ahead.years_ahead is not None else None


@rule("any_ordinal", "{number} ~<ordinal_ending>", "{number:spelt_ordinal}")
def _any_ordinal(number: int) -> int:
    return number


@rule("date", "{nth:any_ordinal} <day_word> <of> {year:whole_year}")
@rule("date", "<day_word> {nth:number} <of> {year:whole_year}")
def _day_of_a_year(nth: int, year: Mention) -> Mention | None:
    if nth <= 31:
        return replace(year, month=1, day=nth)
    return replace(year, month=1, day=1, offset=Length(days=nth - 1)) if nth <= 366 else None


@rule("date", "{nth:any_ordinal} <day_word> <of> [<the>] <year_word>")
def _day_of_the_year(nth: int) -> Mention | None:
    return _day_of_a_year(nth, Mention(years_ahead=0) if nth > 31 else Mention())


@rule("date", "{day:nth_day} <of> {year:whole_year}")
def _nth_of_a_year(day: Mention, year: Mention) -> Mention | None:
    month = 1 if (day.nth or day.day or 0) > 0 else 12
    return None if day.more_days else replace(day, **year.filled(), month=month)


@rule("date", "{day:nth_day} <of> [<the>] <year_word>")
def _nth_of_the_year(day: Mention) -> Mention | None:
    return _nth_of_a_year(day, Mention())
