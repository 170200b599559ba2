"""Whether "not Thursday" is left out of a series, or is a day that another one replaces."""

from dataclasses import replace

from bro.clock import DAY
from bro.language.dates.parsing.phrases import CORRECTING, Phrase
from bro.language.dates.parsing.words import Words

Phrases = dict[int, list[Phrase]]  # by the token at which they start

_DENYING = frozenset(("not", "but", "not_after"))
_PLURALS = ("plural_weekday", "weekends", "working_days", "habitual")


def may_deny(words: Words) -> bool:
    return not all(map(_DENYING.isdisjoint, words.starting))


def with_denials_settled(words: Words, phrases: Phrases) -> Phrases:
    """Where the same words may be either, only one reading is kept."""
    settled: Phrases = {}
    denied = set()  # so that "not Thursday, Friday" holds no list of days
    for start, rivals in phrases.items():
        kept = [each for each in rivals if _fits_its_context(words, each, phrases)]
        if kept and start not in denied:
            settled[start] = [_with_its_doubt(words, each) for each in kept]
        if any(each.symbol == "denial" for each in kept):
            denied.add(words.past(start, "not"))
    return settled


def _fits_its_context(words: Words, phrase: Phrase, phrases: Phrases) -> bool:
    if phrase.symbol == "excepted":
        return _is_an_exception(words, phrase, phrases)
    return phrase.symbol != "denial" or _is_a_denial(words, phrase, phrases)


def _is_an_exception(words: Words, phrase: Phrase, phrases: Phrases) -> bool:
    """ "Except Sunday" and "any day but Sunday" always are. "Not Sunday" needs a series."""
    if _denies_nothing(words, phrase):
        return False
    if not words.starts(phrase.start, "not", "but") or words.follows(phrase.start, "day_word"):
        return True
    return _is_in_a_series(words, phrase, phrases)


def _is_a_denial(words: Words, phrase: Phrase, phrases: Phrases) -> bool:
    start = phrase.start
    if words.holds("side", start, phrase.end):
        return False  # "pas la fin de semaine" denies more than one day, and in Quebec not Friday
    if not words.starts(start, "not"):
        return _ends_its_clause(words, phrase, phrases)
    if words.past(start, "correction") == words.past(start, "not"):
        return _is_replaced(words, phrase, phrases)  # the Spanish "no" also corrects
    exceptions = (each for each in phrases[start] if each.symbol == "excepted")
    is_an_exception = any(_is_an_exception(words, each, phrases) for each in exceptions)
    return not (is_an_exception or _denies_nothing(words, phrase))


def _denies_nothing(words: Words, phrase: Phrase) -> bool:
    """As the "not" of "why not tomorrow" does."""
    end = words.past(phrase.start, "not")
    return end > phrase.start and words.follows(end, "not_a_denial")


def _is_in_a_series(words: Words, exception: Phrase, phrases: Phrases) -> bool:
    if any(words.holds(each, exception.start, exception.end) for each in _PLURALS):
        return True
    end = max(each.end for each in phrases[exception.start])
    outside = (rivals for start, rivals in phrases.items() if not exception.start <= start < end)
    return any(_makes_a_series(words, each) for rivals in outside for each in rivals)


def _makes_a_series(words: Words, phrase: Phrase) -> bool:
    mention = phrase.mention
    if mention.length is not None:
        return mention.length.roughly > DAY and words.starts(phrase.start, "for", "during")
    return mention.repeats or mention.may_repeat or mention.until is not None


def _next_phrases(words: Words, phrase: Phrase, phrases: Phrases) -> list[Phrase]:
    end = words.past_all(phrase.end, *CORRECTING, "but")
    return [each for start in range(phrase.end, end + 1) for each in phrases.get(start, ())]


def _ends_its_clause(words: Words, phrase: Phrase, phrases: Phrases) -> bool:
    """As "hoy no" does, unlike "hoy no olvidar" and the correction "hoy no, a las 6"."""
    if phrase.end < len(words) and not words.starts(phrase.end, ",", ".", ";", ":", "!", ")"):
        return False
    return all(each.mention.is_dated for each in _next_phrases(words, phrase, phrases)[-1:])


def _is_replaced(words: Words, phrase: Phrase, phrases: Phrases) -> bool:
    """As in "no hoy sino mañana" and "no hoy, mañana"."""
    if words.follows(phrase.end, "but"):
        return True
    denied = phrase.mention.denied[0]
    if denied.weekdays:  # "cada día, no los domingos"
        rhythms = (each.mention.every for rivals in phrases.values() for each in rivals)
        return (1, DAY) in rhythms
    following = (each.mention for each in _next_phrases(words, phrase, phrases))
    is_alike = any(each.is_dated if denied.is_dated else each.is_timed for each in following)
    return is_alike and words.starts(phrase.end, ",")


def _with_its_doubt(words: Words, phrase: Phrase) -> Phrase:
    """In a series, "not today, tomorrow" may leave out both days, or start on the second."""
    start, end = phrase.start, phrase.end
    if phrase.symbol != "excepted" or not words.starts(start, "not"):
        return phrase
    is_listed = any(words.holds(each, start + 1, end) for each in ("and", "or"))
    is_listed |= words.holds("not", words.past(start, "not"), end)
    are_weekdays = all(each.weekdays for each in phrase.mention.excepted)
    if is_listed or are_weekdays or len(phrase.mention.excepted) == 1:
        return phrase
    return replace(phrase, mention=phrase.mention.but(unread=words.source(start, end)))
