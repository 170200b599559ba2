"""Where a series starts and ends, and what it leaves out."""

from dataclasses import replace

from bro.language.dates.mention import Length, Mention
from bro.language.dates.parsing.rules import Rules

rule = Rules()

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


rule.alias("last_day", "<until> {limit}", "<until_day> {numbered}")


@rule("ending", "{day:last_day}")
@rule("ending", "<until> {day:limit} ({time:hour}|{time:any_period}) <inclusive>")
@rule("ending", "{day:last_day} {time:any_period}")
def _until(day: Mention, time: Mention | None = None) -> Mention:
    return Mention(until=replace(day, **time.filled()) if time else day)


@rule("ending", "{day:last_day} <exclusive>")
def _until_the_eve(day: Mention) -> Mention:
    return Mention(until=replace(day, offset=(day.offset or Length()) + Length(days=-1)))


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


@rule("insisting", "<until_done>")
def _until_done() -> Mention:
    return Mention(insists=True)
