"""Lists and ranges of hours, parts of the day, and zones."""

from dataclasses import replace

from bro.clock import HOUR, MINUTE
from bro.language.dates.grammar.clock import joint_period
from bro.language.dates.mention import Mention
from bro.language.dates.parsing.rules import Rules

rule = Rules()


# Several hours


def _in_order(first: Mention, second: Mention) -> tuple[Mention, Mention]:
    """Of "3 to 5pm" and "9am and 5", the half of the day that goes without saying."""
    first, second = (replace(each, may_be_delay=False) for each in (first, second))
    early, late = (first.hour or 0) % 12, (second.hour or 0) % 12
    if _is_open(first) and (second.hour or 0) > 12:
        return replace(first, is_24h=True), second
    if _is_open(first) and second.period and early < late:
        return replace(first, period=second.period), second
    if _is_open(second) and (late < early or (first.hour or 0) >= 12):
        return first, replace(second, period="pm")
    if _is_open(second) and first.period:
        return first, replace(second, period=first.period)
    return first, second


def _is_open(time: Mention) -> bool:
    return time.hour is not None and time.period is None and not time.is_24h and time.hour <= 12


@rule("clock", "{first:hour} (,|/|[,] <and>) {others:more_hours}")
@rule("clock", "{first:bare} (,|<and>) {others:timed_hours}")
@rule("more_hours", "{first:any_hour} (,|/|[,] <and>) {others:more_hours}")
def _several(first: Mention, others: Mention) -> Mention | None:
    first, second = _in_order(first, replace(others, more_hours=()))
    if len(others.more_hours) > 10 or first == second:
        return None
    return replace(first, more_hours=(second, *others.more_hours))


rule.alias("more_hours", "{hour}", "{bare} <pause>")
rule("clock", "{first:hour_of_a_period} (,|/|[,] <and>|) {others:hours_of_periods}")(_several)
rule("hours_of_periods", "{first:hour_of_a_period} [,] [<and>] {others:hours_of_periods}")(_several)
rule.alias("hours_of_periods", "{hour_of_a_period}")


@rule("hour_of_a_period", "({part:shaded}|{part:part_of_day}) [:] {time:any_hour}")
def _morning_at_eight(part: Mention, time: Mention) -> Mention | None:
    period = joint_period(time.period, part.period)
    return replace(time, period=period, may_be_delay=False) if period else None


@rule("timed_hours", "{more_hours}")
def _ending_in_a_half_day(more_hours: Mention) -> Mention | None:
    last = (more_hours, *more_hours.more_hours)[-1]
    return more_hours if last.period in ("am", "pm") else None


@rule(
    "clock_range",
    "<from_hour> {first:any_hour} (<to>|<until>|-) {last:any_hour}",
    "<between> {first:any_hour} <and> {last:any_hour}",
    "{first:hour} (<to>|-) {last:timed}",
    "{first:figure} - {last:timed}",
)
@rule("weak_clock", "{first:bare} <until_hour> {last:bare}")
@rule("clock_range", "[<from_hour>] {first:run_together} (<to>|-) {last:run_together}")
def _from_to(first: Mention, last: Mention) -> Mention | None:
    first, last = _in_order(first, last)
    if first.is_24h and last.is_24h and (last.hour or 0) < (first.hour or 0):
        return None
    return replace(first, ends_at=last)


rule.alias("clock", "<starting> {hour}")


# Parts of the day


@rule("shaded", "[{shade} [<of>] [<the>]] {period}", "{period} {shade:shade_after}")
def _period(period: str, shade: int = 0) -> Mention:
    return Mention(period=period, shade=shade)


@rule("shaded", "{name:named_period}")
@rule("part_of_day", "{name:named_period}")
def _named_period(name: str) -> Mention:
    period, _, shade = name.partition(" ")
    return Mention(period=period, shade={"early": -1, "late": 1, "": 0}[shade])


rule.alias("any_shaded", "{shaded}")
rule("any_shaded", "{period:period_or_day} [{shade:shade_after}]")(_period)


@rule("linked_period", "[{shade}] <in_the> {part:any_shaded}", "<of_the> {part:any_shaded}")
def _linked(part: Mention, shade: int = 0) -> Mention:
    return replace(part, shade=shade or part.shade)


@rule("part_of_day", "[<shade_link>] {shade} [<of>] [<the>] {period}")
def _early_or_late(shade: int, period: str) -> Mention:
    return Mention(period=period, shade=shade)


@rule("part_of_day", "[{shade}] <in_the> {part:any_shaded}")
def _in_the(part: Mention, shade: int = 0) -> Mention:
    return _linked(part, shade)


rule.alias("weak_part_of_day", "{shaded}", "<of_the> {any_shaded}")
rule.alias("any_period", "{any_shaded}", "{part_of_day}")


@rule("weak_part_of_day", "{period:meridiem} <pause>")
@rule("linked_period", "{period:of_the_day}")
@rule("routine_period", "{period:routine}")
def _half_day(period: str) -> Mention:
    return Mention(period=period)


@rule("periods", "{first:any_period} [[,] {second:listed_period}] <and> {last:listed_period}")
def _morning_and_evening(first: Mention, last: Mention, second: Mention | None = None) -> Mention:
    return replace(first, more_hours=(second, last) if second else (last,))


rule.alias("listed_period", "{any_period}", "[<in_the>] {dial}", "<every> {any_shaded}")


# Zones


@rule("zone", "<utc> [{offset:named_offset}]", "{offset:zulu}")
@rule("guessed_zone", "{offset:bare_offset}")
def _utc(offset: int = 0) -> Mention:
    return Mention(utc_offset=offset)


@rule("utc_offset", "{sign} {digits} [~: ~{minutes:two_digits}] <unmeasured>")
def _iso_offset(sign: int, digits: str, minutes: int = 0) -> int | None:
    if len(digits) == 4:
        return sign * (int(digits[:2]) * HOUR + int(digits[2:]) * MINUTE)
    return sign * (int(digits) * HOUR + minutes * MINUTE) if len(digits) <= 2 else None


@rule(
    "named_offset",
    "{sign:any_sign} {digits} [(~:|~.|~<h>) ~{minutes:two_digits}] <uncounted>",
    "~{sign} ~{digits} [(~:|~.|~<h>) ~{minutes:two_digits}|<h>]",
    "{sign} ~{digits} [(~:|~.|~<h>) ~{minutes:two_digits}] <unmeasured>",
    "{sign} ~{digits} ~<h>",
)
def _offset(sign: int, digits: str, minutes: int = 0) -> int | None:
    """None if no place has such an offset."""
    hours = int(digits[:4])
    if len(digits) > 2:
        hours, minutes = divmod(hours, 100)
    is_real = len(digits) <= 4 and -12 <= sign * hours <= 14 and minutes in (0, 30, 45)
    return sign * (hours * HOUR + minutes * MINUTE) if is_real else None


@rule("named_offset", "{sign} {digits} (~.|~,) ~{decimals:short_digits}")
def _decimal_offset(sign: int, digits: str, decimals: int) -> int | None:
    minutes = {0: 0, 5: 30, 50: 30, 75: 45}.get(decimals)
    return None if minutes is None else _offset(sign, digits, minutes)


@rule("named_offset", "{sign:any_sign} {hours:spelt} <uncounted>")
@rule("named_offset", "{sign:any_sign} {hours:number} {minutes:plain_minutes} <uncounted>")
def _spoken_offset(sign: int, hours: int, minutes: int = 0) -> int | None:
    return _offset(sign, str(hours), minutes)


rule.alias("any_sign", "{sign}", "{sign_word}")


@rule("bare_offset", "{sign} ~{digits} [~: ~{minutes:two_digits}] <unmeasured>")
def _offset_alone(sign: int, digits: str, minutes: int | None = None) -> int | None:
    """Not "+2", which may count guests, nor the end of "9:00-5:00" or of "22:00-00:30"."""
    is_padded = len(digits) == 4 or (len(digits) == 2 and digits.startswith("0"))
    is_whole = minutes is not None and (sign > 0 or len(digits) == 2)
    offset = _offset(sign, digits, minutes or 0) if is_padded or is_whole else None
    return None if sign < 0 and (offset or 0) > -HOUR else offset


@rule("zone", "{name:zone_name}", "{name:place} <time_after>", "<time_in> {name:place}")
@rule("guessed_zone", "{name:unsure_zone}")
def _named_zone(name: str) -> Mention:
    return Mention(zone=name)
