"""Lengths of time, and the delays and offsets that are made of them."""

from dataclasses import replace

from bro.clock import DAY, HOUR, MINUTE
from bro.language.dates.mention import MONTH, WEEK, YEAR, Length, Mention
from bro.language.dates.parsing.rules import Rules

rule = Rules()

UNITS = {
    "second": 1,
    "minute": MINUTE,
    "hour": HOUR,
    "day": DAY,
    "week": WEEK,
    "fortnight": 2 * WEEK,
    "month": MONTH,
    "quarter": 3 * MONTH,
    "year": YEAR,
}


@rule(
    "quantity",
    "{amount} [<more>] {unit}",
    "<article> [<more>] {unit}",
    "[<article> [<more>]] {amount:share} [<of>] [<article>] {unit}",
    "{amount:few} {unit}",
)
def _quantity(unit: str, amount: float = 1) -> Length:
    size = UNITS[unit]
    if size >= MONTH:
        months, share = divmod(amount * size / MONTH, 1)
        return Length(months=int(months), days=round(share * 30))
    if size >= DAY:
        days, share = divmod(amount * size / DAY, 1)
        return Length(days=int(days), seconds=round(share * DAY))
    return Length(seconds=round(amount * size))


@rule(
    "quantity", "{amount} {unit:short_unit}", "[<article>] {amount:share} [<of>] {unit:short_unit}"
)
def _abbreviated(amount: float, unit: str) -> Length:
    return _quantity(unit, amount)


@rule(
    "quantity",
    "[{amount:number}|<article>] {unit} <and> [<article>] {share}",
    "{amount:number} {unit:short_unit} [<and>] {share}",
)
def _and_a_half(unit: str, share: float, amount: int = 1) -> Length:
    return _quantity(unit, amount + share)


@rule(
    "quantity",
    "({hours:number}|<article>) (<hours>|<h>) [<and>] {minutes:plain_minutes} <uncounted>",
    "{hours:number} ~<h> ~{minutes:two_digits} [<minute_word>]",
)
def _hours_and_minutes(minutes: int, hours: int = 1) -> Length:
    return Length(seconds=hours * HOUR + minutes * MINUTE)


@rule("quantity", "({hours:number}|<article>) {unit} {minutes:three_quarters}")
@rule("quantity", "({hours:number}|<article>) {unit} [<and>] {minutes:plain_minutes} <uncounted>")
def _an_hour_and_ten(unit: str, minutes: int, hours: int = 1) -> Length | None:
    return _hours_and_minutes(minutes, hours) if unit == "hour" and minutes < 60 else None


@rule("delay", "<in> {unit} <and> {minutes:plain_minutes} (<uncounted>|<minute_word>)")
def _in_an_hour_and_ten(unit: str, minutes: int) -> Mention | None:
    length = _an_hour_and_ten(unit, minutes)
    return length.as_delay() if length else None


@rule("quantity", "{minutes:number} <minute_word> {seconds:two_digits} <pause>")
def _minutes_and_seconds(minutes: int, seconds: int) -> Length | None:
    return Length(seconds=minutes * MINUTE + seconds) if seconds < 60 else None


@rule(
    "duration",
    "{first:quantity} [[,] [<and>] {second:quantity} [[,] [<and>] {third:quantity}]]",
)
def _sum(first: Length, second: Length | None = None, third: Length | None = None) -> Length | None:
    parts = [each for each in (first, second, third) if each is not None]
    if first.months and second is not None and second.roughly < HOUR:
        return None  # the "m" of "1 year, 2 m" is no minute
    sizes = [each.roughly for each in parts]
    return sum(parts, Length()) if sizes == sorted(set(sizes), reverse=True) else None


# "10 minutes, no, 15"
rule("duration", "<number> {unit} [,] <correction> [,] [<correction>] {amount} <pause>")(_quantity)


@rule("duration", "{whole:quantity} <minus> {less:quantity}")
def _difference(whole: Length, less: Length) -> Length | None:
    return whole + -less if less.roughly < whole.roughly else None


@rule("duration", "{whole:quantity} <minus> {minutes:some_minutes}")
def _hours_less_minutes(whole: Length, minutes: int) -> Length | None:
    is_in_hours = 0 < whole.seconds == whole.roughly and whole.seconds % HOUR == 0
    return Length(seconds=whole.seconds - minutes * MINUTE) if is_in_hours else None


@rule("length", "[<during>|<for>] [<about>] {duration}", "[<during>|<for>] <the_next> {duration}")
def _length(duration: Length) -> Mention:
    return Mention(length=duration)


@rule("length", "[<during>|<for>] <the_plural> {amount:number} <next_plural> {unit}")
def _the_next(amount: int, unit: str) -> Mention:
    return Mention(length=_quantity(unit, amount))


@rule(
    "delay",
    "<in> [<about>] {duration} [<delay_ending>|<from_now>|<roughly>]",
    "[<about>] {duration} <from_now>",
    "<after> {duration} <pause>",
    "<now> + {duration}",
)
def _delay(duration: Length) -> Mention:
    return duration.as_delay()


@rule("delay", "<in> {hours:short_digits} ~: ~{minutes:two_digits} [<hours>|<h>]")
def _delay_as_a_clock(hours: int, minutes: int) -> Mention:
    return _hours_and_minutes(minutes, hours).as_delay()


@rule("delay", "{duration} <ago>", "<ago_before> {duration}")
def _ago(duration: Length) -> Mention:
    return (-duration).as_delay()


@rule("guessed_delay", "<in> [<about>] {number} <pause>")
def _minutes_understood(number: int) -> Mention | None:
    return Length(seconds=number * MINUTE).as_delay() if 5 <= number <= 90 else None


@rule("offset", "[<about>] {duration} <before> [<of>]", "[<with>] {duration} <of_notice>")
def _before(duration: Length) -> Mention:
    return Mention(offset=-duration)


@rule("offset", "[<about>] {duration} <after> [<of>]")
def _after(duration: Length) -> Mention:
    return Mention(offset=duration)


@rule("offset", "{sign} ~{duration}")
def _signed(sign: int, duration: Length) -> Mention:
    return Mention(offset=duration if sign > 0 else -duration)


@rule("offset", "[<loose_at>] <day_zero> {sign} {days:number} <uncounted>")
def _d_minus_three(sign: int, days: int) -> Mention:
    return _signed(sign, Length(days=days))


@rule("offset", "{days:days_from_it} [<of>]", "{days:days_from_it} {part_of_day}")
def _the_day_before(days: int, part_of_day: Mention | None = None) -> Mention:
    return replace(part_of_day or Mention(), offset=Length(days=days))


@rule("offset", "<night_before>")
def _the_night_before() -> Mention:
    return Mention(offset=Length(days=-1), period="evening")


@rule("offset", "{period:same_period}")
def _the_morning_of(period: str) -> Mention:
    return Mention(offset=Length(), period=period)
