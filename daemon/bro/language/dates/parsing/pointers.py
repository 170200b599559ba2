"""Ordinals that point at a thing, as "the second one" does, and name no day."""

from bro.language.dates.parsing.words import Words

_LAST_POINTED_AT = 9  # "the 15th one" is that of the 15th
_MEASURES = ("unit", "meridiem", "oclock", "h")
_AFTER_A_DAY = ("of", "month", "month_or_word", "weekday", "unit", "weekend", "working_day")
_BEFORE_A_DAY = (
    *("correction", "filler", "to", "loose_at", "on", "for", "attach", "moving", "cue", "me"),
    *("until", "starting", "instead_of", "and", "or", "weekday", "month", "month_or_word"),
    *("except", "unit", "period", "digits", "h", "meridiem"),
)


def pointing(words: Words, is_answer: bool) -> set[int]:
    """The tokens of such ordinals."""
    found: set[int] = set()
    for start, classes in enumerate(words.starting):
        if "rank" not in classes and "digits" not in classes:
            continue
        end = _past_an_ordinal(words, start)
        if end == start:
            continue
        if words.starts(end, "stand_in") and not words.starts(end + 1, *_MEASURES):
            found.update(range(start, end + 1))
        elif words.starts(start, "rank") and _stands_for_a_thing(words, start, is_answer):
            found.add(start)
    return found


def _past_an_ordinal(words: Words, start: int) -> int:
    """Where one that may point at a thing ends, or else `start`."""
    classes = words.starting[start]
    if "rank" in classes:
        end, rank = classes["rank"][0]
        is_small = isinstance(rank, int) and rank <= _LAST_POINTED_AT
        return end if is_small and not words.follows(start, "cardinal", "month") else start
    if "digits" in classes and len(words.tokens[start].text) == 1:
        has_an_ending = words.has_gap(start + 1, "") and words.starts(start + 1, "ordinal_ending")
        return start + 2 if has_an_ending else start
    return start


def _stands_for_a_thing(words: Words, place: int, is_answer: bool) -> bool:
    """As in "le premier, mets-le à 9h" and "move the first to 9", unlike "move it to the first"."""
    article = words.back(place, "the")
    if article == place or words.starts(place + 1, *_AFTER_A_DAY):
        return False
    if words.follows(article, *_BEFORE_A_DAY) and not words.follows(
        article, "filler", "correction"
    ):
        return False
    verb = words.past(place + 1, ",")
    if words.starts(verb, "moving", "postponing") and not words.starts(verb, "therefore", "but"):
        return True
    is_an_object = article > 0 and words.tokens[article - 1].is_word
    return is_answer and is_an_object and not words.follows(article, *_BEFORE_A_DAY)
