"""Days, and the weeks, months and years that hold them.

A `weak_day` ("sat", "29.12", "Christmas") is also something else, so it counts only in context.
"""

from dataclasses import replace

from bro.language.dates.mention import LAST, Length, Mention
from bro.language.dates.parsing.rules import Rules

rule = Rules()

WORKING_DAYS = (0, 1, 2, 3, 4)
SATURDAY = 5

rule.alias("day", "[<on>] {date}", "{relative_day}", "[<on>] {named_weekday}", "{edge}")
rule.alias("any_day", "{day}", "{weak_day}")


# Counted from today


@rule("relative_day", "{days:days_ahead}")
def _days_ahead(days: int) -> Mention:
    return Mention(days=days)


@rule("weak_day", "{days:weak_days_ahead}")
def _abbreviated(days: int) -> Mention:
    return Mention(days=days)


@rule("relative_day", "[{shade}] <this> {part:any_shaded}", "[{shade}] {part:tonight_period}")
def _this_evening(part: Mention, shade: int = 0) -> Mention:
    return replace(part, days=0, shade=shade or part.shade)


@rule("tonight_period", "{period:today_period}")
def _tonight(period: str) -> Mention:
    return Mention(period=period)


@rule("day", "[<from>] {days:days_ahead} {weeks:weeks_on} <uncounted>")
def _tomorrow_week(days: int, weeks: int) -> Mention:
    return Mention(days=days + 7 * weeks)


@rule("relative_day", "<last_night>")
def _last_night() -> Mention:
    return Mention(days=-1, period="night")


# Days of the week

rule.alias("weekday_name", "{weekday} [~.]", "{short_weekday} [~.]", "{weekday:name_or_weekday}")


@rule("named_weekday", "(<this>|<coming>) {weekday:weekday_name} [<coming_after>]")
@rule("named_weekday", "{weekday:weekday_name} <coming_after>")
def _this_weekday(weekday: int) -> Mention:
    return Mention(weekday=weekday, says_this=True)


@rule("named_weekday", "{weekday}")
@rule("day", "<on> {weekday:weekday_name}")
@rule("weak_day", "{weekday:short_weekday} [~.]")
@rule("guessed_day", "{weekday:name_or_weekday} [~.]")
@rule("lone_weekday", "{weekday:weekday_name}")
def _weekday(weekday: int) -> Mention:
    return Mention(weekday=weekday)


@rule(
    "named_weekday", "<next> {weekday:weekday_name}", "[<this>] {weekday:weekday_name} <next_after>"
)
def _next_weekday(weekday: int) -> Mention:
    return Mention(weekday=weekday, says_next=True)


@rule("named_weekday", "<previous> {weekday}", "{weekday} <previous_after>")
def _last_weekday(weekday: int) -> Mention:
    return Mention(weekday=weekday, says_last=True)


@rule("named_weekday", "[<from_day>] {weekday:weekday_name} {weeks:weeks_on} <uncounted>")
def _friday_week(weekday: int, weeks: int) -> Mention:
    return Mention(weekday=weekday, says_this=True, offset=Length(days=7 * weeks))


@rule("named_weekday", "{weekday:weekday_name} <after_next>")
def _weekday_after_next(weekday: int) -> Mention:
    return Mention(weekday=weekday, says_next=True, offset=Length(days=7))


@rule(
    "day",
    "[<in_the>] {period} (<from>|<of>) {first:weekday_name} <to> {second:weekday_name}",
    "[<in_the>] {period} <between> {first:weekday_name} <and> {second:weekday_name}",
)
def _the_night_between(period: str, first: int, second: int) -> Mention | None:
    is_a_night = period == "night" and second == (first + 1) % 7
    return Mention(weekday=first, period=period) if is_a_night else None


@rule("day", "{duration} <weeks_from> {day:named_weekday}")
def _a_week_on_friday(duration: Length, day: Mention) -> Mention | None:
    is_weeks = duration.days > 0 and duration == Length(days=duration.days // 7 * 7)
    return replace(day, offset=duration) if is_weeks and day.offset is None else None


@rule("day", "[<on>] [{nth:ordinal}] {weekday} {direction} [<of>] {day:anchor}")
@rule("day", "{nth:number} {weekday:plural_weekday} {direction} [<of>] {day:anchor}")
def _weekday_toward(weekday: int, direction: int, day: Mention, nth: int = 1) -> Mention | None:
    is_countable = day.offset is None and 0 < nth < 100
    return replace(day, toward=(weekday, direction * nth)) if is_countable else None


@rule("day", "[<on>] {place:from_the_end} {weekday} <before> [<of>] {day:anchor}")
def _last_weekday_before(place: int, weekday: int, day: Mention) -> Mention | None:
    return _weekday_toward(weekday, -1, day, -place)


@rule(
    "day",
    "<in> {count:number} {among:counted_days}",
    "{count:number} {among:counted_days} <from_now>",
    "[<the>] <next> {among:a_working_day}",
    "[<the>] {among:a_working_day} <next_after>",
)
def _so_many_days_on(among: tuple[int, ...], count: int = 1) -> Mention | None:
    return Mention(among=among, nth_ahead=count) if 0 < count < 1000 else None


@rule("counted_days", "<working_day>", "<working_days>", "{weekday:plural_weekday}", "{weekday}")
@rule("a_working_day", "<working_day>")
def _counted_days(weekday: int | None = None) -> tuple[int, ...]:
    return WORKING_DAYS if weekday is None else (weekday,)


rule.alias("anchor", "[<on>] {date}", "{feast}")


@rule("day", "(<on>|<coming>|<over_the>) <weekend>")
@rule("weak_day", "<weekend>")
def _weekend() -> Mention:
    return Mention(weekday=SATURDAY, is_weekend=True)


@rule("day", "<this> <weekend>")
def _this_weekend() -> Mention:
    return replace(_weekend(), says_this=True)


@rule("day", "[<on>] <next> <weekend>", "[<on>] <weekend> <next_after>")
def _next_weekend() -> Mention:
    return replace(_weekend(), says_next=True)


@rule("day", "[<on>] <weekend> <after_next>")
def _weekend_after_next() -> Mention:
    return replace(_next_weekend(), offset=Length(days=7))


@rule("day", "[<on>] <previous> <weekend>", "[<on>] <weekend> <previous_after>")
def _last_weekend() -> Mention:
    return replace(_weekend(), says_last=True)


# Weeks, months and years


@rule("ahead", "<this> {unit}")
def _this_one(unit: str) -> Mention | None:
    return _ahead(unit, 0)


@rule("ahead", "[<the>] (<next>|<coming>) {unit}", "[<the>] {unit} <next_after>")
def _next_one(unit: str) -> Mention | None:
    return _ahead(unit, 1)


@rule("ahead", "[<the>] {unit} <after_next>")
def _the_one_after_next(unit: str) -> Mention | None:
    return _ahead(unit, 2)


@rule("ahead", "<previous> {unit}", "[<the>] {unit} <previous_after>")
def _last_one(unit: str) -> Mention | None:
    return _ahead(unit, -1)


def _ahead(unit: str, count: int) -> Mention | None:
    if unit == "week" and count in (0, 1):
        return Mention(this_week=count == 0, next_week=count == 1)
    if unit == "week":
        return Mention(this_week=True, offset=Length(days=7 * count))
    if unit == "month":
        return Mention(months_ahead=count)
    return Mention(years_ahead=count) if unit == "year" else None


rule.alias("month_name", "{month} [~.]", "{month:month_or_word}")


@rule("named_month", "[<month_of>] {month:month_name} [[,|<of>|<in_month>] {year}]")
@rule("named_month", "(<next>|<this>) {month:month_name}", "{month:month_name} <next_after>")
def _month(month: int, year: int | None = None) -> Mention:
    return Mention(month=month, year=year)


@rule("named_month", "{month:month_name} [<of>] {ahead}")
def _month_of_a_year(month: int, ahead: Mention) -> Mention | None:
    return replace(ahead, month=month) if ahead.years_ahead is not None else None


@rule("some_month", "{ahead}")
def _month_ahead(ahead: Mention) -> Mention | None:
    return ahead if ahead.months_ahead is not None else None


@rule("some_month", "<this_month>")
def _this_month() -> Mention:
    return Mention(months_ahead=0)


rule.alias("some_month", "{named_month}")
rule.alias("stretch", "{ahead}", "<in_month> {named_month}")
rule.alias("weak_stretch", "{named_month}")


@rule("stretch", "<in_month> {year}")
def _in_a_year(year: int) -> Mention:
    return Mention(year=year)


@rule("edge", "[<edge_link>] {side} [<of>] [<the>] ({of:named_month}|{of:ahead})")
def _edge(side: int, of: Mention) -> Mention:
    """`side` is -1 for the beginning, 0 for the middle and 1 for the end."""
    if of.this_week or of.next_week:
        return replace(of, weekday=(0, 2, 4)[side + 1])
    day = (1, 15, LAST)[side + 1]
    if of.month is None and of.months_ahead is None:
        return replace(of, month=(1, 6, 12)[side + 1], day=LAST if side == 0 else day)
    return replace(of, day=day)


@rule("edge", "[<edge_link>] {side} [<of>] [<the>] {unit}", "[<edge_link>] {unit:end_of}")
def _edge_of_the(unit: str, side: int = 1) -> Mention | None:
    if unit == "day":
        return Mention(period="day_end") if side == 1 else None
    whole = {"week": Mention(this_week=True), "month": Mention(months_ahead=0)}.get(unit)
    if whole is None:
        return _edge(side, Mention(years_ahead=0)) if unit == "year" else None
    # The next one to come: on the 20th, the start of the month is next month's.
    return replace(_edge(side, whole), this_week=False, months_ahead=None)


@rule("edge", "[<edge_link>] {side} [<of>] ({day:relative_day}|[<the>] {day:named_weekday})")
def _end_of_a_day(side: int, day: Mention) -> Mention | None:
    return replace(day, period="day_end") if side == 1 and day.period is None else None
