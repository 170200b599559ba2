"""Words after an hour that look like a time zone, and that no rule has read."""

import re

from bro.language.dates.parsing.words import Words

_REGIONS = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
_ZONE_CODE = re.compile(r"[A-Z]{2,4}T|H[NA][A-Z]{1,2}|MSK|OEZ|TU")


def looks_like_a_zone(words: Words, place: int) -> bool:
    """As "WAT", "Asia/Dhaka", "hora Caribe", "(Chile)" and "Lagos time" do."""
    typed = words.source(place, place + 1)
    if not words.tokens[place].is_word:
        return False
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
