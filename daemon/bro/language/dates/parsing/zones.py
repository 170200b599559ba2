"""Words after an hour that may be a time zone, and that no rule can tell for sure."""

import re
from collections.abc import Sequence

from bro.clock import HOUR, MINUTE
from bro.language.dates.mention import Mention
from bro.language.dates.parsing.words import Words

_REGIONS = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
_ZONE_CODE = re.compile(r"[A-Z]{2,4}T|H[NA][A-Z]{1,2}|MSK|OEZ|TU")
_DOTTED_CODE = re.compile(r"(?:[A-Z]\.){1,3}T\b|T\.U\b", re.IGNORECASE)


def may_be_an_offset(words: Words, place: int, zone: Mention, before: Sequence[Mention]) -> bool:
    """Whether the sign here may open a `zone`. In "9:00-10:00", it makes a range."""
    if not before or before[-1].hour is None:
        return False
    is_in_a_series = any(each.repeats for each in before)
    return not (words.has_gap(place, "") and (is_in_a_series or _may_end(zone, before[-1])))


def is_plainly_an_offset(words: Words, place: int, zone: Mention, time: Mention) -> bool:
    """As those of "9:00 +02:00" and "9am -0300" are, unlike "8:00+12:00" and "22:00-03:00"."""
    digits = words.tokens[place + 1].text
    is_padded = digits.startswith("0") or len(digits) == 4
    if not is_padded or _may_end(zone, time):
        return False
    is_whole = len(digits) == 4 or words.starts(place + 2, ":")
    return is_whole and (words.starts(place, "+") or words.has_gap(place, " "))


def _may_end(zone: Mention, time: Mention) -> bool:
    """Whether the offset, read as an hour after a dash, comes later than this time."""
    return -(zone.utc_offset or 0) > (time.hour or 0) * HOUR + time.minute * MINUTE


def goes_on_with_an_offset(words: Words, place: int) -> bool:
    """Whether what follows a zone may be the rest of it, as in "UTC+5:75" or "CET+1"."""
    is_signed = words.starts(place, "sign", "sign_word", "±")
    if is_signed or (words.has_gap(place, "") and words.starts(place, ":", ".")):
        return words.starts(place + 1, "digits", "cardinal") and not words.starts(
            place + 1, "article"
        )
    return False


def names_a_zone_apart(words: Words, place: int) -> bool:
    """As the end of "at 9am call Ana, London time" does, unlike "fix the UTC bug"."""
    if words.starts(place, "place"):
        end = words.past(place, "place")
        return words.starts(end, "time_after") or words.follows(place, "time_in")
    end = words.past(place, "utc", "zone_name")
    return end > place and words.is_pause(end) and not words.follows(place, "to", "attach")


def looks_like_a_zone(words: Words, place: int) -> bool:
    """As "WAT", "Asia/Dhaka", "hora Caribe", "(Chile)" and "Lagos time" do."""
    typed = words.source(place, place + 1)
    if not words.tokens[place].is_word:
        return False
    if _DOTTED_CODE.match(words.text, words.tokens[place].start):
        return True
    if _ZONE_CODE.fullmatch(typed) and not words.text.isupper():
        return not words.starts(place, "not_a_zone")
    if words.starts(place, "zone_word") or (typed in _REGIONS and words.starts(place + 1, "/")):
        return True
    if words.follows(place, "(") and words.starts(place, "place"):
        return True
    if words.starts(place, "determiner", "same_time"):
        return False
    if typed.istitle() and words.holds("time_after", place + 2, place + 3):
        return True
    return words.starts(place + 1, "time_after") and not words.is_pause(place)
