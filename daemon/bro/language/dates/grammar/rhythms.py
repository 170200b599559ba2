"""What repeats."""

from dataclasses import replace

from bro.clock import DAY, HOUR, MINUTE
from bro.language.dates.grammar.days import WORKING_DAYS
from bro.language.dates.grammar.lengths import UNITS
from bro.language.dates.mention import MONTH, WEEK, YEAR, Length, Mention
from bro.language.dates.parsing.rules import Rules

rule = Rules()

Weekdays = tuple[int, ...]


@rule(
    "rhythm",
    "<every> [{count:number}|{count:other}] {unit}",
    "<every> {count:ordinal} {unit}",
    "<every_short> {count:number} ({unit}|{unit:short_unit})",
    "<every> {count:number} {unit:short_unit}",
    "<article> {unit} <out_of> {count:number}",
)
def _every(unit: str, count: int = 1) -> Mention:
    size = UNITS[unit]
    base = next(each for each in (YEAR, MONTH, WEEK, DAY, HOUR, MINUTE, 1) if size % each == 0)
    return Mention(every=(count * size // base, base))


@rule("rhythm", "<every> {duration}")
def _every_hour_and_a_half(duration: Length) -> Mention | None:
    if (
        duration.months
        or duration.days
        or duration.seconds % HOUR == 0
        or duration.seconds % MINUTE
    ):
        return None
    return Mention(every=(duration.seconds // MINUTE, MINUTE))


@rule("rhythm", "{code:named_rhythm}", "{code:rhythm_adjective} <pause>")
@rule("weak_rhythm", "{code:rhythm_adjective}")
@rule("epithet", "{code:rhythm_epithet}", "{code:rhythm_adjective}")
@rule("loose_rhythm", "{code:rhythm_or_noun}")
def _named(code: str) -> Mention:
    """A code is a count and a unit, and perhaps a part of the day: "2 week", "1 day night"."""
    count, unit, *period = code.split()
    return replace(_every(unit, int(count)), period=period[0] if period else None)


@rule("rhythm", "{per:how_often} (<per>|<every>) {unit}", "{per:how_often} {code:rhythm_adjective}")
def _times_a_day(per: int, unit: str | None = None, code: str = "") -> Mention:
    rhythm = _every(unit) if unit else _named(code)
    return replace(rhythm, per=per if per > 1 else None)


rule.alias("how_often", "{number} <times>", "{count:times_word}")


@rule("rhythm", "<every> [{count:other}] ({part:any_shaded}|{part:periods})")
@rule("rhythm", "<article> {part:any_shaded} <out_of> {count:number}")
def _every_morning(part: Mention, count: int = 1) -> Mention:
    return replace(part, every=(count, DAY))


@rule("rhythm", "[<during>|<for>] {count:number} {unit} <in_a_row>")
def _days_in_a_row(count: int, unit: str) -> Mention | None:
    return Mention(every=(1, DAY), length=Length(days=count)) if unit == "day" else None


@rule("rhythm", "<all_week>")
def _all_week() -> Mention:
    return Mention(every=(1, DAY), this_week=True)


# Days of the week


@rule("one_weekday", "{weekday:weekday_name}", "{weekday:plural_weekday}")
def _one(weekday: int) -> Weekdays:
    return (weekday,)


@rule("one_weekday", "<weekend>", "<weekends>")
def _weekend() -> Weekdays:
    return (5, 6)


@rule("one_weekday", "<working_day>", "<working_days>")
def _working_days() -> Weekdays:
    return WORKING_DAYS


@rule(
    "weekday_span", "[<from>] {first:weekday_name} (<to>|<through>|-|<hyphen>) {last:weekday_name}"
)
def _monday_to_friday(first: int, last: int) -> Weekdays | None:
    days = tuple((first + step) % 7 for step in range((last - first) % 7 + 1))
    return days if len(days) > 2 or days == (5, 6) else None


rule.alias("one_weekday", "{weekday_span}")
rule.alias("weekday_list", "{one_weekday}")


@rule(
    "weekday_list",
    "{first:one_weekday} [,|/|[,] <and>] [<habitual>|<the>|<every>] {others:weekday_list}",
)
def _listed(first: Weekdays, others: Weekdays) -> Weekdays | None:
    return None if set(first) & set(others) else first + others


@rule(
    "rhythm",
    "<every> {days:weekday_list}",
    "<habitual> {days:weekday_list}",
    "[<on>] {days:plural_list}",
)
@rule("weekday_range", "{days:weekday_span}")
def _on_weekdays(days: Weekdays) -> Mention:
    return Mention(weekdays=tuple(sorted(days)))


rule("plural_list", "{weekday:plural_weekday}")(_one)
rule("plural_list", "<weekends>")(_weekend)
rule("plural_list", "<working_days>")(_working_days)
rule("plural_list", "{first:plural_start} [,|/|[,] <and>] [<on>] {others:weekday_list}")(_listed)
# "Tues" and "Weds" look plural, and one plural makes the whole list a habit.
rule("plural_list", "{first:singular_start} [,|/|[,] <and>] [<on>] {others:plural_list}")(_listed)
rule("singular_start", "{weekday:weekday_name}")(_one)
rule("plural_start", "{weekday:plural_weekday}")(_one)


@rule("letters", "{weekday:weekday_letter}", "{weekday:weekday_letter} ~/ ~{others:letters}")
def _letters(weekday: int, others: Weekdays = ()) -> Weekdays | None:
    return (weekday, *others) if all(weekday < each for each in others) else None


@rule("lettered_days", "{days:letters}")
def _several_letters(days: Weekdays) -> Weekdays | None:
    return days if len(days) > 1 else None


@rule("lettered_days", "{code:weekday_letters}")
def _known_letters(code: str) -> Weekdays:
    return tuple(map(int, code.split()))


rule("weak_rhythm", "[<on>|<from>] {days:lettered_days}")(_on_weekdays)
rule("rhythm", "<every> {days:lettered_days}")(_on_weekdays)


@rule("rhythm", "<habitual_in_a_list> {days:weekday_list}")
def _habitual_list(days: Weekdays) -> Mention | None:
    return _on_weekdays(days) if len(days) > 1 else None


@rule(
    "rhythm",
    "(<every> {count:other}|{count:alternate}) {days:weekday_list}",
    "<every> {count:number} {days:weekday_list}",
    "<article> {days:weekday_list} <out_of> {count:number}",
    "{days:weekday_list} {count:alternate_after}",
)
def _every_other(days: Weekdays, count: int) -> Mention:
    return replace(_on_weekdays(days), every=(count, WEEK))


@rule(
    "rhythm",
    "[<during>|<for>] <the_next> {count:number} {days:weekday_list}",
    "[<during>|<for>] <the_plural> {count:number} <next_plural> {days:weekday_list}",
    "(<during>|<for>) {count:number} {days:weekday_list}",
    "{count:number} {days:weekday_list} <in_a_row>",
)
def _the_next_few(count: int, days: Weekdays) -> Mention:
    if days == WORKING_DAYS:
        return replace(_on_weekdays(days), count=count)
    return replace(_on_weekdays(days), length=Length(days=7 * count))


# Days of the month and of the year


@rule(
    "rhythm",
    "<every> {day:day_numbers} <of> [<the>|<every>] <month_word>",
    "<every> {day:nth_day} (<of>|<in_month>) [<the>|<every>] <month_word>",
    "[<on>|<habitual>] ({day:day_numbers}|{day:nth_day}) [<day_word>] <of> <every> <month_word>",
    "[<on>] <day_numbered> {day:day_numbers} <of> <every> <month_word>",
    "<every> {day:edge}",
    "<every_numbered> {day:day_numbers} <uncounted>",
    "<every> {day:ordinal_day} <pause>",
    "<every_day_numbered> {day:numbered} <pause>",
    "(<every>|<habitual>) <unit> {day:day_numbers} <of> [<every>] <month_word>",
)
def _monthly(day: Mention) -> Mention | None:
    if day.in_quarter is not None:
        return replace(day, every=(3, MONTH), in_quarter=None, start=day)
    is_of_a_month = day.day is not None or day.nth is not None
    return replace(day, every=(1, MONTH)) if is_of_a_month and day.month is None else None


@rule(
    "rhythm",
    "[<on>] ({day:day_numbers}|{day:nth_day}) <of> <every> ({count:other}|{count:number}) "
    "<month_word>",
)
def _every_few_months(day: Mention, count: int) -> Mention:
    return replace(day, every=(count, MONTH))


@rule("rhythm", "[<edge_link>] {side} <of> <every> <month_word>")
def _each_end_of_month(side: int) -> Mention:
    return Mention(day=(1, 15, -1)[side + 1], every=(1, MONTH))


@rule("rhythm", "[<on>] {day:nth_day} <of> <every> <quarter_word>")
@rule("rhythm", "<every> {day:nth_day} <of> [<the>] <quarter_word>")
def _nth_of_each_quarter(day: Mention) -> Mention | None:
    months = 2 if (day.nth or day.day or 0) < 0 else 0
    return None if day.more_days else _monthly(replace(day, in_quarter=(0, months)))


@rule("rhythm", "[<edge_link>] {side} <of> <every> <quarter_word>")
def _each_end_of_quarter(side: int) -> Mention | None:
    return _monthly(Mention(day=(1, 15, -1)[side + 1], in_quarter=(0, side + 1)))


@rule("rhythm", "[<on>] {day:ordinal} [<day_word>] <of> <every> <quarter_word>")
def _day_of_each_quarter(day: int) -> Mention | None:
    return _monthly(Mention(day=day, in_quarter=(0, 0))) if day <= 30 else None


@rule("rhythm", "<every> {day:nth_day}")
def _every_last_friday(day: Mention) -> Mention | None:
    return _monthly(day) if day.nth != 2 or day.more_days else None


@rule("guessed_rhythm", "<every> {nth:ordinal} {weekday}")
def _every_second_tuesday(nth: int, weekday: int) -> Mention | None:
    """Some mean the second Tuesday of each month, and some every other Tuesday."""
    return Mention(nth=nth, weekday=weekday, every=(1, MONTH)) if nth == 2 else None


@rule("day_numbers", "{day:day_number} [(,|<and>) [<the>] {others:day_numbers}]")
@rule("ordinal_day", "{day:digit_ordinal}")
def _day_numbers(day: int, others: Mention | None = None) -> Mention | None:
    if others is None:
        return Mention(day=day)
    more_days = (replace(others, more_days=()), *others.more_days)
    return Mention(day=day, more_days=more_days) if len(more_days) <= 10 else None


@rule("rhythm", "<every> ({day:date}|{day:feast})")
def _yearly(day: Mention) -> Mention | None:
    return replace(day, every=(1, YEAR)) if day.month is not None and day.year is None else None
