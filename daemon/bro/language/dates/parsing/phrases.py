"""Every phrase of time that a text may hold, and which of them stand up in their context."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from bro.language.dates.grammar import GRAMMAR
from bro.language.dates.grammar.clock import EARLIEST_PLAIN_HOUR
from bro.language.dates.mention import MONTH, Mention
from bro.language.dates.parsing.chart import Chart
from bro.language.dates.parsing.pointers import pointing
from bro.language.dates.parsing.words import Words
from bro.language.dates.parsing.zones import may_be_an_offset

SURE = (
    *("instant", "clock", "clock_range", "day", "days", "part_of_day", "periods", "stretch"),
    *("delay", "offset", "rhythm", "weekday_range", "start", "ending", "day_range", "excepted"),
    *("insisting", "epithet", "remainder", "loose_rhythm", "denial"),
)
# These are also words of other kinds, and count only in context.
WEAK = (
    *("weak_clock", "weak_day", "weak_part_of_day", "weak_stretch", "weak_rhythm", "zone"),
    *("same_hour", "lone_minutes"),
)
# These have a likeliest reading, which the owner is asked to confirm.
GUESSED = ("guessed_day", "guessed_delay", "guessed_rhythm", "guessed_zone", "guessed_year")
# These often belong to the subject ("run for 20 minutes"), so they join no other phrase at first.
SOLITARY = ("length", "count")
_BEFORE_A_STAND_IN = (
    *("the", "this", "next", "previous", "digits", "meridiem", "short_meridiem", "oclock"),
    *("named_hour", "weekday", "period"),
)
_RHYTHMS = ("every", "named_rhythm", "rhythm_adjective", "rhythm_or_noun", "working_days")
CORRECTING = ("correction", "filler", ",", ".", "-", "…", "!")


@dataclass(frozen=True)
class Phrase:
    symbol: str
    start: int  # in tokens
    end: int
    mention: Mention


def phrases_in(words: Words, without: Collection[str], is_answer: bool) -> dict[int, list[Phrase]]:
    """By the token at which they start. They overlap."""
    chart = Chart(GRAMMAR, words)
    symbols = [each for each in (*SURE, *WEAK, *GUESSED, *SOLITARY) if each not in without]
    found: dict[int, list[Phrase]] = {}
    pointers = pointing(words, is_answer)
    for start in range(len(words)):
        phrases = [
            _in_context(words, Phrase(symbol, start, end, mention.but(phrases=1)), is_answer)
            for symbol in chart.possible(symbols, start)
            for end, mention in chart.readings(symbol, start)
            if not pointers or pointers.isdisjoint(range(start, end))
        ]
        if kept := [each for each in phrases if each is not None]:
            found[start] = kept
    return found


def _in_context(words: Words, phrase: Phrase, is_answer: bool) -> Phrase | None:
    start, end = phrase.start, phrase.end
    if (
        is_possessive(words, end) and phrase.symbol != "length" and not is_answer
    ):  # "Friday's tickets"
        return None
    if phrase.symbol == "epithet":  # "a weekly reminder" repeats, and "the annual review" does not
        is_cued = words.follows(start, "cue") or words.starts(end, "cue")
        return phrase if is_cued or (is_answer and end == len(words)) else None
    if phrase.symbol == "remainder" and words.starts(start, "from_now_to"):  # or it is a deadline
        return phrase if any(words.holds(each) for each in _RHYTHMS) else None
    if phrase.symbol == "loose_rhythm":
        return None if words.follows(start, "determiner", "the", "of", "on") else phrase
    if _is_a_false_list(words, phrase, is_answer) or _opens_with_a_year(words, phrase):
        return None
    if words.starts(start, "period_or_day") and words.follows(start, "of_the"):
        return None  # "de la mañana" is not tomorrow
    if phrase.symbol == "lone_minutes":
        return phrase if _stands_apart(words, phrase) else None
    if phrase.symbol == "offset" and words.starts(start, "sign"):  # not "10-15 min", "tea -5 min"
        is_a_dash = words.starts(start, "-") and not is_answer
        return None if is_a_dash or words.has_gap(start, "") else phrase
    if phrase.symbol == "guessed_delay" and (is_answer or opens(words, start)):  # "wake me in 20"
        return replace(phrase, symbol="delay")
    if words.starts(start, "rhythm_adjective") and words.follows(start, "determiner", "the"):
        return None
    if words.follows(end, "after_next") and words.starts(end, "weekday", "unit", "weekend"):
        return None  # "two months after next Friday"
    if phrase.symbol == "excepted" and is_answer and words.starts(start, "instead_of"):
        return None  # "Friday, not Thursday" corrects
    if phrase.symbol in ("delay", "offset") and _opens_with_an_hour(words, phrase):
        return None
    if (
        phrase.symbol == "offset"
        and words.follows(start, "for", "during")
        and words.follows(end, "starting")
    ):
        return None  # "for two days from tomorrow"
    if words.starts(start, "from_day") and words.follows(start, "days_from_it", "before", "after"):
        return replace(phrase, symbol="day") if phrase.symbol == "weak_day" else phrase
    if end - start > 1:
        is_a_feast = phrase.symbol == "weak_day" and words.past(start, "holiday") > start + 1
        return replace(phrase, symbol="day") if is_a_feast else phrase
    if phrase.symbol == "weak_clock" and words.starts(start, "article"):  # "demain un café"
        return None
    if words.starts(start, "stand_in") and words.follows(start, *_BEFORE_A_STAND_IN):
        return None
    if start in words.slips and phrase.symbol == "day":
        return replace(phrase, symbol="weak_day")
    if phrase.symbol == "guessed_day" and start > 0 and words.source(start, end).istitle():
        return None if words.starts(start, "name_or_weekday") else phrase
    return phrase


def _is_a_false_list(words: Words, phrase: Phrase, is_answer: bool) -> bool:
    start, mention = phrase.start, phrase.mention
    if not (mention.more_days or mention.more_hours):
        return False
    if is_answer and words.follows(start, "instead_of"):  # "not Monday, Tuesday"
        return words.holds(",", start, phrase.end)
    if mention.more_days and phrase.end - start == 2 and words.has_gap(start + 1, "-"):  # "Mon-Fri"
        return mention.more_days[0].weekday != (mention.weekday or 0) + 1
    return phrase.symbol == "clock" and words.starts(start, "named_rhythm")  # "mornings at 8 and…"


def _opens_with_a_year(words: Words, phrase: Phrase) -> bool:
    """As the hours of "3 May - 2028, 5pm" would."""
    start, mention = phrase.start, phrase.mention
    if mention.hour != 20 or mention.minute < 25 or len(words.tokens[start].text) != 4:
        return False
    is_unmarked = words.starts(start, "digits") and not words.starts(start + 1, "h", "unit", "zulu")
    return is_unmarked and any(words.holds(each, 0, start) for each in ("month", "month_or_word"))


def _stands_apart(words: Words, phrase: Phrase) -> bool:
    """Whether it ends its clause, and no hour stands before it."""
    end = words.past_all(phrase.end, "correction", "filler", "too")
    is_last = end == len(words) or words.starts(end, ",", ".", "!", "?", "because")
    return is_last and not words.follows(phrase.start, "digits", "cardinal", "h", "hours")


def _opens_with_an_hour(words: Words, phrase: Phrase) -> bool:
    """As "à 8h avant de partir" and "demain 8h après le café" do, unlike "2h avant le train"."""
    start, first = phrase.start, words.tokens[phrase.start]
    if not (first.is_digits and words.starts(start + 1, "h", "hours")):
        return False
    if words.follows(start, "at", "loose_at") and not words.follows(start, "for"):
        return True
    is_an_hour = EARLIEST_PLAIN_HOUR <= int(first.text) < 24
    follows_a_day = words.follows(start, "days_ahead", "weekday", "period", "month")
    return is_an_hour and (follows_a_day or words.follows(phrase.end, "link"))


def is_possessive(words: Words, position: int) -> bool:
    if position >= len(words):
        return False
    return (words.tokens[position].gap, words.tokens[position].text) == ("'", "s")


def opens(words: Words, position: int) -> bool:
    """Whether nothing of the subject stands just before this token."""
    position = words.back(position, "filler")
    if position == 0 or words.tokens[position - 1].is_sign:
        return True
    return words.follows(position, "cue") or words.follows(words.back(position, "for"), "cue")


def is_cued(words: Words, position: int) -> bool:
    """Whether "remind me", or another way to ask, leads to this token."""
    return words.follows(words.back_over(position, "filler", "for"), "cue")


def correction_before(words: Words, position: int) -> int | None:
    """Where the words such as "no wait, make it" that lead to this token start."""
    start = words.back_over(position, *CORRECTING)
    if not words.holds("correction", start, position):
        return None
    return start


def is_supported(words: Words, run: Sequence[Phrase]) -> bool:
    """Whether each weak phrase of a run has the company that makes it a time."""
    return all(_is_supported(words, run, place) for place in range(len(run)))


def _is_supported(words: Words, run: Sequence[Phrase], place: int) -> bool:
    phrase, before = run[place], [each.mention for each in run[:place]]
    others = [each.mention for each in run if each is not phrase]
    is_placed = bool(before) or opens(words, phrase.start)
    ends_cleanly = place < len(run) - 1 or words.is_pause(phrase.end)
    match phrase.symbol:
        case "weak_clock":
            return _is_an_hour(words, phrase, others, is_placed, ends_cleanly)
        case "weak_day" | "guessed_day":
            if not others:
                is_a_word = all(each.is_word for each in words.tokens[phrase.start : phrase.end])
                return is_placed or (ends_cleanly and is_a_word and phrase.start not in words.slips)
            is_numeric = phrase.mention.swappable or phrase.mention.names_a_stretch
            if is_numeric and any(each.days is not None for each in others):
                return False
            is_announced = words.starts(phrase.start, "from_day", "the_day")
            return ends_cleanly or is_announced or not any(each.hour is not None for each in before)
        case "weak_part_of_day":
            has_hour = any(each.is_24h or each.period for each in before)
            if not others:  # "sorry, evening"
                return _is_all_that_is_said(words, phrase) and words.holds("correction")
            return is_placed and (ends_cleanly or not has_hour)
        case "weak_stretch":
            is_plain = words.starts(phrase.start, "month") or words.follows(phrase.start, "of")
            return bool(before) and is_plain and ends_cleanly
        case "weak_rhythm":
            return bool(others) and (ends_cleanly or not any(each.names_a_day for each in others))
        case "remainder":  # not in "plan the rest of the week every Monday"
            is_monthly = any(each.every and each.every[1] == MONTH for each in others)
            is_a_deadline = is_monthly and words.starts(phrase.start, "from_now_to")
            return (is_placed or not others) and not is_a_deadline
        case "loose_rhythm":
            return not any(each.names_a_day or each.is_delay or each.repeats for each in others)
        case "same_hour":
            return any(each.is_dated for each in others)
        case "lone_minutes":
            return words.back_over(run[0].start, *CORRECTING) == 0
        case "guessed_year":
            is_announced = words.follows(phrase.start, "at", "loose_at")
            return not is_announced and any(each.month and not each.year for each in before)
        case "guessed_zone" if words.starts(phrase.start, "sign"):
            return may_be_an_offset(words, phrase.start, phrase.mention, before)
        case "zone" | "guessed_zone":
            return any(each.hour is not None for each in before)
    return True


def _is_all_that_is_said(words: Words, phrase: Phrase) -> bool:
    is_first = words.back_over(phrase.start, *CORRECTING) == 0
    return is_first and words.past_all(phrase.end, *CORRECTING) == len(words)


def _corrects_an_hour(words: Words, phrase: Phrase) -> bool:
    """As the last word of "at four, sorry, five" does."""
    start = correction_before(words, phrase.start)
    marks = ("digits", "cardinal", "h", "hours", "meridiem", "oclock", "named_hour")
    return start is not None and words.follows(start, *marks) and words.holds("cue", 0, start)


def _is_an_hour(
    words: Words, phrase: Phrase, others: Sequence[Mention], is_placed: bool, ends_cleanly: bool
) -> bool:
    is_announced = words.starts(phrase.start, "at", "loose_at", "about", "around", "starting")
    has_minutes = phrase.mention.minute != 0 or phrase.mention.is_24h
    last = words.tokens[phrase.end - 1]
    has_minutes |= last.is_digits and len(last.text) == 4
    is_dotted = phrase.end - phrase.start > 2 and words.starts(phrase.end - 2, ".")
    has_minutes |= is_dotted
    is_three_digits = last.is_digits and len(last.text) == 3
    if not others:
        is_for_an_alarm = is_announced and phrase.start > 0 and opens(words, phrase.start)
        is_plain = (has_minutes and not is_three_digits) or words.starts(phrase.start, "around")
        is_expected = is_for_an_alarm or _corrects_an_hour(words, phrase)
        return (is_placed and is_plain) or (is_expected and ends_cleanly)
    if not any(
        each.is_dated or each.repeats or each.period or each.start or each.offset for each in others
    ):
        return False
    if is_announced:
        is_firm = last.is_digits and not words.starts(phrase.start, "for")
        return has_minutes or ends_cleanly or is_firm
    return is_dotted or (is_placed and (ends_cleanly or has_minutes or last.is_digits))
