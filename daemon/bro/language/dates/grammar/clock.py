"""Times of day.

A `marked` time shows by itself that it is one ("18:30", "9h", "7pm", "noon"). A `bare` one ("7",
"7 30", "ten to five") needs a word such as "at", or a day beside it.
"""

from bro.language.dates.mention import Length, Mention
from bro.language.dates.parsing.rules import Rules

rule = Rules()

# Without am or pm, "at 8" is read as written; few people mean 03:00 by "at 3".
EARLIEST_PLAIN_HOUR = 7

_AGREEING = {"am": ("morning", "night"), "pm": ("midday", "afternoon", "evening", "night")}


def joint_period(one: str | None, other: str | None) -> str | None:
    """The period that two mean together, as "pm" and "evening" do. None if they disagree."""
    if one is None or other is None or one == other:
        return one or other
    half, part = (one, other) if one in _AGREEING else (other, one)
    if part not in _AGREEING.get(half, ()):
        return None
    return part if (half, part) == ("am", "night") else half


# Minutes


@rule("plain_minutes", "{minutes:two_digits}", "<oh> {minutes:spelt}")
def _written_minutes(minutes: int) -> int | None:
    return minutes if minutes < 60 else None


@rule("plain_minutes", "{minutes:spelt}")
def _spoken_minutes(minutes: int) -> int | None:
    return minutes if 5 <= minutes < 60 else None  # "at 8 two pills" is not 08:02


@rule("some_minutes", "{number} <uncounted>", "{number} <minute_word>")
def _some_minutes(number: int) -> int | None:
    return number if 0 < number < 60 else None


rule.alias("some_minutes", "{named_minutes}")


@rule("named_minutes", "[<article>|<the_day>] {share}")
def _share_of_an_hour(share: float) -> int:
    return round(share * 60)


@rule(
    "three_quarters",
    "{count:number} {part}",
    "{count:short_digits} ~/ ~{part:short_digits} <pause>",
)
def _three_quarters(count: int, part: int) -> int | None:
    return 45 if (count, part) == (3, 4) else None


@rule("named_tail", "<plus> {minutes:named_minutes}")
@rule("tail", "<plus> {minutes:number} <minute_word>", "<plus> {minutes:named_minutes}")
def _plus(minutes: int) -> int | None:
    return minutes if minutes < 60 else None


@rule("tail", "<plus> {minutes:number} <uncounted>")
def _plus_a_number(minutes: int) -> int | None:
    return minutes if 1 < minutes < 60 else None  # "à 8h et un café"


@rule("named_tail", "<minus> {minutes:named_minutes}")
@rule("tail", "<minus> {minutes:some_minutes}")
@rule("head", "{minutes:number} <minute_word> <to_the_hour>")
@rule("named_head", "{minutes:named_minutes} <to_the_hour>")
def _minus(minutes: int) -> int | None:
    return -minutes if minutes <= 30 else None


@rule("head", "{minutes:number} <to_the_hour>")
def _ten_to(minutes: int) -> int | None:
    return -minutes if minutes in (5, 10, 20, 25) else None  # not "9 to 5"


rule("spoken_head", "{minutes:spelt} <short_of>")(_ten_to)
rule.alias("named_head", "{some_minutes} <past>", "{minutes:short_past}")


@rule("head", "<quarter_of>")
def _a_quarter_of() -> int:
    return -15


@rule(
    "lone_minutes",
    "{minutes:named_tail}",
    "{minutes:named_head}",
    "{minutes:head}",
    "<plus> {minutes:number}",
    "(<and>|<loose_at>) {minutes:named_minutes}",
    ": ~{minutes:two_digits}",
)
def _lone_minutes(minutes: int) -> Mention | None:
    """ "Half past" and "y cuarto", which correct an hour that was named before."""
    return Mention(minute=minutes) if 0 < abs(minutes) < 60 and minutes % 5 == 0 else None


@rule("lone_minutes", "<minus> {minutes:number}")
def _lone_minutes_to(minutes: int) -> Mention | None:
    return _lone_minutes(-minutes)


# The hour, with its minutes


@rule("figure", "{digits}")
def _hour_in_digits(digits: str) -> Mention | None:
    if len(digits) > 2 or int(digits) > 24:
        return None
    return Mention(hour=int(digits), is_24h=digits.startswith("0"))


@rule("figure", "{spelt}")
def _hour_in_words(spelt: int) -> Mention | None:
    return Mention(hour=spelt) if spelt <= 24 else None


rule.alias("bare", "{loose}", "{run_together} <uncounted>")


@rule(
    "loose",
    "{figure} <uncounted>",
    "{figure} (~. ~|<apostrophe> ){minutes:two_digits} <uncounted>",
    "{figure} <colon> {minutes:plain_minutes} <uncounted>",
    "{figure} {minutes:plain_minutes} (<uncounted>|<minute_word>)",
    "{figure} {minutes:tail}",
    "{minutes:head} {figure} <uncounted>",
)
@rule("marked", "{figure} {minutes:named_tail} [<hours>]", "{minutes:named_head} {figure}")
@rule("marked", "{minutes:spoken_head} {figure} <uncounted>")
@rule("dial", "{figure} <oclock>")
@rule("written", "{figure} [~. ~{minutes:two_digits}]")
@rule("dotted", "{figure} (~.|) {minutes:plain_minutes}")
@rule("told", "{figure:dial} {minutes:three_quarters}")
@rule(
    "told", "{figure:dial} [{minutes:tail}]", "({minutes:head}|{minutes:named_head}) {figure:dial}"
)
def _with_minutes(figure: Mention, minutes: int = 0) -> Mention | None:
    if minutes >= 60 or (minutes and figure.minute):
        return None
    return figure.but(minute=minutes) if minutes else figure


@rule("dial", "{digits} (<h>|<hours>)")
@rule("run_together", "{digits}")
def _run_together(digits: str) -> Mention | None:
    if len(digits) not in (3, 4) or int(digits[:-2]) > 24 or int(digits[-2:]) > 59:
        return None
    is_24h = digits.startswith("0")
    return Mention(hour=int(digits[:-2]), minute=int(digits[-2:]), is_24h=is_24h)


@rule("dial", "{digits} : {minute:two_digits} [~: ~{second:two_digits} [<h>|<hours>]]")
def _with_a_colon(digits: str, minute: int, second: int = 0) -> Mention | None:
    if len(digits) > 2 or int(digits) >= 30:
        return None
    return Mention(hour=int(digits), minute=minute, second=second, is_24h=digits.startswith("0"))


@rule("dial", "{digits} (~:|~.) ~{minute:two_digits} (<h>|<hours>)")
def _with_a_colon_and_h(digits: str, minute: int) -> Mention | None:
    return Mention(hour=int(digits), minute=minute, is_24h=True) if len(digits) <= 2 else None


@rule(
    "dial",
    "{digits} <h> [~{minute:short_digits} [~<minute_word>]]",
    "{digits} <h> {minute:plain_minutes} (<uncounted>|<minute_word>)",
    "{digits} <h> (~:|~.) ~{minute:two_digits}",
)
def _with_h(digits: str, minute: int = 0) -> Mention | None:
    if len(digits) > 2:
        return None
    is_early = int(digits) < EARLIEST_PLAIN_HOUR and not digits.startswith("0")
    return Mention(hour=int(digits), minute=minute, is_24h=True, may_be_delay=is_early)


@rule(
    "dial",
    "{digits} <h> {minute:two_digits} (<minute_word>|<short_unit>) {second:two_digits} {unit}",
    "{digits} <h> {minute:two_digits} (<minute_word>|<short_unit>) {second:two_digits} "
    "{unit:short_unit}",
)
def _with_seconds(digits: str, minute: int, second: int, unit: str) -> Mention | None:
    time = _with_h(digits, minute)
    return time.but(second=second) if time and unit == "second" else None


@rule("dial", "{figure} <hours> [{minute:plain_minutes} (<uncounted>|<minute_word>)]")
@rule("dial", "{figure:spelt_figure} <h> [{minute:plain_minutes} <uncounted>]")
def _with_hours(figure: Mention, minute: int = 0) -> Mention:
    # "3h" is written on the 24-hour clock, but "trois heures" is also said of the afternoon.
    is_early = (figure.hour or 0) < EARLIEST_PLAIN_HOUR and not figure.is_24h
    return figure.but(minute=minute, is_24h=not is_early, may_be_delay=is_early)


@rule("dial", "{figure} <hours> {minute:short_digits} <uncounted>")
def _five_past(figure: Mention, minute: int) -> Mention | None:
    return _with_hours(figure, minute) if minute == 5 else None  # "9 heures 5"


rule("spelt_figure", "{spelt}")(_hour_in_words)


@rule("dial", "{hour:named_hour} [{minute:plain_minutes} <uncounted>]")
def _noon_or_midnight(hour: int, minute: int = 0) -> Mention:
    return Mention(hour=hour, minute=minute, is_24h=True)


@rule("dial", "{figure} [<oclock>] [<of_the>] {hour:named_hour}")
def _twelve_noon(figure: Mention, hour: int) -> Mention | None:
    return _noon_or_midnight(hour) if figure.hour == 12 else None


rule.alias("marked", "{told}", "{bare} ([-] <ish>|<on_the_dot>)")


@rule(
    "marked",
    "({time:told}|{time:bare}) [~.] {period:meridiem} [{minutes:tail}]",
    "({time:figure}|{time:run_together}) ~{period:meridiem} [{minutes:tail}]",
    "{time:dotted} ~{period:meridiem}",
    "{minutes:head} {time:figure} ~{period:meridiem}",
    "({time:told}|{time:bare}) ~{period:short_meridiem}",
    "{minutes:named_head} {time:figure} {period:meridiem}",
    "{time:figure} {minutes:named_tail} {period:meridiem}",
)
def _am_or_pm(time: Mention, period: str, minutes: int = 0) -> Mention | None:
    return _with_minutes(time.but(period=period, may_be_delay=False), minutes)


@rule("marked", "{time:figure} {part:linked_period} {minutes:tail}")
@rule("marked", "{time:dial} {part:linked_period} {minutes:tail}")
@rule("timed", "({time:marked} [<sharp>]|{time:bare}) {part:linked_period}")
@rule("clock", "{part:routine_period} [,] {time:any_hour}")
def _in_a_period(time: Mention, part: Mention, minutes: int = 0) -> Mention | None:
    period = joint_period(time.period, part.period)
    if period is None:
        return None
    return _with_minutes(time.but(period=period, may_be_delay=False), minutes)


@rule("clock", "{time:hour} {period:same_period}")
def _that_morning(time: Mention, period: str) -> Mention | None:
    timed = _in_a_period(time, Mention(period=period))
    return timed and timed.but(offset=Length())


@rule("clock", "<small_hours> [,] {time:hour}", "{time:hour} [<of>] <small_hours>")
def _in_the_small_hours(time: Mention) -> Mention | None:
    """These may be tomorrow's, so they name no day."""
    return _in_a_period(time, Mention(period="am"))


rule.alias("timed", "{marked} [[-] <ish>|<sharp>]")


@rule(
    "hour",
    "(<at>|<loose_at>|<about>) [<about>] {time:timed}",
    "<at> [<about>] {time:bare} [<sharp>]",
)
def _at(time: Mention) -> Mention:
    return time.but(may_be_delay=False)


@rule("hour", "[<at>] [<oh>] {time:figure} <hundred_hours>")
@rule(
    "hour", "<at> {time:figure} <on_the_24_hours>", "[<at>] {time:run_together} <on_the_24_hours>"
)
def _military(time: Mention) -> Mention:
    return time.but(is_24h=True)


@rule("hour", "[<at>] {time:dotted} <on_the_24_hours>")
def _military_in_words(time: Mention) -> Mention | None:
    return _military(time) if time.minute >= 10 else None  # not "twenty five hours"


@rule("hour", "[<at>] {time:run_together} ~{offset:zulu}")
def _in_zulu_time(time: Mention, offset: int) -> Mention:
    return time.but(is_24h=True, utc_offset=offset)


@rule("same_hour", "<same_time>", "<this_time>")
def _same_hour() -> Mention:
    return Mention(is_same_hour=True)


rule.alias("hour", "{timed}")
rule.alias("clock", "{hour}")
rule.alias("weak_clock", "[<loose_at>|<about>|<around>|<starting>] {bare}")
rule.alias("weak_clock", "<at> {written} <unmeasured>")  # "tomorrow at 7 bins" counts no bins
rule.alias("any_hour", "{hour}", "[<loose_at>|<around>] {loose}")
