"""Where a series starts and ends, and what it leaves out."""

from dataclasses import replace

from bro.language.dates.mention import LAST, Length, Mention
from bro.language.dates.parsing.rules import Rules

rule = Rules()

_UNDER_WAY = {
    "day": Mention(days=0),
    "week": Mention(this_week=True),
    "month": Mention(months_ahead=0),
    "quarter": Mention(in_quarter=(0, 2), day=LAST),
    "year": Mention(years_ahead=0),
}

rule.alias("limit", "{any_day}", "{guessed_day}", "{stretch}", "{weak_stretch}", "{delay}")


@rule("numbered", "{day:day_number} <uncounted>")
def _the_12th(day: int) -> Mention:
    return Mention(day=day)


@rule("limit", "[<on>] {weekday:weekday_name} [,] {date}")
def _weekday_and_date(weekday: int, date: Mention) -> Mention | None:
    return replace(date, weekday=weekday) if date.weekday is None else None


@rule("limit", "{year} <pause>")
def _a_year(year: int) -> Mention:
    return Mention(year=year)


@rule("start", "<starting> {day:limit}", "{day:day} <onwards>")
@rule("start", "<starting> {day:limit} <onwards>", "<starting_day> {day:numbered}")
def _start(day: Mention) -> Mention:
    if day.is_timed:  # "from tonight"
        return Mention(start=replace(day, period=None), leaning=_half_of(day))
    return Mention(start=day)


def _half_of(day: Mention) -> str:
    return "am" if day.period == "morning" else "pm"


@rule("ending", "<through> {day:limit} [<inclusive>]", "{day:last_day} <inclusive>")
def _through(day: Mention) -> Mention:
    return Mention(until=day, is_inclusive=True)


@rule("remainder", "[<for>|<during>|<through>] <rest_of> [<the>] {last:running}")
@rule("remainder", "<from_now_to> ({last:any_day}|{last:stretch}|{last:weak_stretch})")
def _for_the_rest_of(last: Mention) -> Mention:
    return _through(last)


@rule("running", "[<this>] ({unit}|<quarter_word>)")
def _under_way(unit: str = "quarter") -> Mention | None:
    return _UNDER_WAY.get(unit)


@rule("running", "[<this>] {period}", "[<this>] {period:period_or_day}", "{period:today_period}")
def _part_of_today(period: str) -> Mention:
    return Mention(days=0, period=period)


@rule("running", "{days:days_ahead}", "[<this>] <daytime>")
def _today(days: int = 0) -> Mention | None:
    return Mention(days=0) if days == 0 else None


rule.alias("running", "{named_month}", "{whole_year}")
rule.alias("last_day", "<until> {limit}", "<until_day> {numbered}")


@rule("ending", "{day:last_day}")
@rule("ending", "<until> {day:limit} ({time:hour}|{time:any_period}) <inclusive>")
@rule("ending", "{day:last_day} {time:any_period}")
def _until(day: Mention, time: Mention | None = None) -> Mention:
    return Mention(until=replace(day, **time.filled()) if time else day)


@rule("ending", "{day:last_day} <exclusive>")
def _until_the_eve(day: Mention) -> Mention:
    return Mention(until=replace(day, offset=(day.offset or Length()) + Length(days=-1)))


rule.alias("any_limit", "{limit}", "[<the>] {numbered}")


@rule("ending", "{day:last_day} [,] ({again:any_limit} <inclusive>|<including> {again:any_limit})")
def _through_that_day(day: Mention, again: Mention) -> Mention | None:
    """ "Until Friday, Friday included"."""
    return _through(day) if again.filled().items() <= day.filled().items() else None


@rule("ending", "<until> {time:any_hour}")
def _until_an_hour(time: Mention) -> Mention | None:
    is_bare_number = set(time.filled()) == {"hour"}
    return None if is_bare_number else Mention(ends_at=time)


@rule("ending", "<until_hour> {time:bare}")
def _until_a_bare_hour(time: Mention) -> Mention:
    return Mention(ends_at=time)


@rule(
    "day_range",
    "<from> {first:limit} (<to>|<until>|<through>|-) {last:limit} [<inclusive>]",
    "<between> ({first:limit}|{first:numbered}) <and> {last:limit}",
    "<from_day> {first:numbered} (<to>|<until>) ({last:limit}|{last:numbered}) [<inclusive>]",
    "<from> {first:numbered} (<to>|<until>|-) {last:date} [<inclusive>]",
    "<from> {first:date} (<to>|<until>|-) {last:numbered} [<inclusive>]",
    "{first:numbered} - {last:named_date}",
    "{first:named_date} - ({last:named_date}|{last:numbered})",
)
def _from_to(first: Mention, last: Mention) -> Mention | None:
    if set(first.filled()) == set(last.filled()) == {"weekday"}:
        return None  # a rhythm: "from Monday to Friday"
    if set(first.filled()) == set(last.filled()) == {"day"}:
        return (
            None
            if (last.day or 0) <= (first.day or 0)
            else Mention(start=first, until=last, is_inclusive=True)
        )
    if first.day is not None and not first.names_a_stretch and first.day < (last.day or 0):
        first = replace(first, month=last.month, year=last.year)
    if set(last.filled()) == {"day"} and first.month is not None:
        if (last.day or 0) <= (first.day or 0):
            return None
        last = replace(last, month=first.month, year=first.year)
    return Mention(start=first, until=last, is_inclusive=True)


@rule("named_date", "{date}")
def _with_a_month_in_words(date: Mention) -> Mention | None:
    return date if date.month is not None and not date.swappable and date.year is None else None


@rule("count", "[<for>] {count:how_often} [<in_all>]")
def _count(count: int) -> Mention | None:
    return Mention(count=count) if count > 1 else None


@rule("exception", "[<on>|<habitual>] {days:weekday_list}")
def _on_weekdays(days: tuple[int, ...]) -> Mention:
    return Mention(weekdays=days)


@rule("exception", "{day:limit}", "{day:day_range}", "{day:days}")
def _on_a_day(day: Mention) -> Mention | None:
    is_a_weekday = set(day.filled()) <= {"weekday", "is_weekend", "more_days"}
    return None if is_a_weekday or day.is_timed else day


@rule("excepted", "<except> {first:exception} [(,|<and>|<or>) [<except>] {second:exception}]")
def _except(first: Mention, second: Mention | None = None) -> Mention:
    return Mention(excepted=(first, second) if second else (first,))


@rule("denial", "<not> {first:denied} [(<or>|<and>) {second:denied}] [[,] <but>]")
@rule("denial", "{first:denied_day} <not_after>")
def _not(first: Mention, second: Mention | None = None) -> Mention:
    return Mention(denied=(first, second) if second else (first,))


rule.alias("denied_day", "{any_day}", "{guessed_day}", "{stretch}", "[<of>] {weak_stretch}")
rule("denied_day", "<habitual> {days:weekday_list}", "{days:plural_list}")(_on_weekdays)
rule.alias("denied", "{denied_day}", "{hour}", "{part_of_day}", "{delay}")


@rule("denied", "{day:denied_day} ({time:hour}|{time:any_period})")
def _not_then(day: Mention, time: Mention) -> Mention:
    return day.but(**time.filled())


@rule("insisting", "<until_done>")
def _until_done() -> Mention:
    return Mention(insists=True)
