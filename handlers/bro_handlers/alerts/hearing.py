"""What a mute or quiet hours are to cover, and until when, however it is worded."""

import re
from contextlib import suppress

from bro.api import Context, Refusal, Sentence, dates
from bro.clock import HOUR
from bro.text import Folded, excerpt, fold, words
from bro_handlers.alerts import silence

_UNITS = r"m|mn|mins?|minut[eo]s?|h\d*|hours?|heures?|horas?|d|j|days?|jours?|d[ií]as?"
_LAST_SPAN = re.compile(rf"(?:^|\s)(\d+ ?(?:{_UNITS}))$", re.IGNORECASE)


def listed(ctx: Context, name: str) -> set[str]:
    return set(map(fold, ctx.feature.catalog.everywhere("words", name)))


def subject_in(ctx: Context, sentence: Sentence) -> dict[str, object]:
    """With none, it is every alert."""
    if sentence.given:
        return dict(sentence.given)
    thing = sentence.slot("thing")
    return {"what": thing} if thing else {}


def mute_in(ctx: Context, sentence: Sentence) -> dict[str, object]:
    arguments = subject_in(ctx, sentence)
    spans = dates.spans(sentence, ctx.lang)
    if sentence.given or not spans:
        return arguments
    phrase = sentence[spans[0].start : spans[-1].end]
    if end := _after(listed(ctx, "until") | {"until"}, phrase):
        return arguments | {"until": end}
    return arguments | {"during": _after(listed(ctx, "during"), phrase) or phrase}


def hours_in(ctx: Context, sentence: Sentence) -> dict[str, object]:
    """With no hours, "turn off the quiet hours" ends them and anything else shows them."""
    if sentence.given:
        return dict(sentence.given)
    if hours := silence.parse_hours(sentence, anywhere=True):
        return {"hours": str(hours)}
    return {} if listed(ctx, "ending").isdisjoint(words(sentence)) else {"hours": "off"}


def split_span(what: str) -> tuple[str, str]:
    """The subject and the length in "backup 2h"."""
    found = _LAST_SPAN.search(what)
    return (what[: found.start()], found[1]) if found else (what, "")


def end_of_mute(ctx: Context, until: str, during: str) -> float:
    if during:
        return _end_of_span(ctx, during)
    return _parsed(ctx, until) if until else ctx.now() + HOUR


def _end_of_span(ctx: Context, span: str) -> float:
    """Such as "2h", "the next two hours" or "tonight", in any of the languages."""
    coming = listed(ctx, "coming")
    length = " ".join(word for word in span.split() if fold(word) not in coming)
    if fold(length) in listed(ctx, "hour"):  # "the next hour"
        length = "1h"
    for opening in ctx.feature.catalog.everywhere("words", "within"):
        with suppress(dates.UnclearTime):
            return _parsed(ctx, f"{opening} {length}")
    period = dates.period(span, ctx.said_at(), ctx.lang)
    if period is None or period.end.timestamp() <= ctx.now():
        raise Refusal("bad_span", text=excerpt(span, 40))
    return period.end.timestamp()


def _parsed(ctx: Context, time: str) -> float:
    return dates.parse_time(time, ctx.said_at(), ctx.lang, whole_day=True).timestamp()


def _after(openings: set[str], phrase: str) -> str | None:
    """What follows one of these words in the phrase."""
    folded = Folded(phrase)
    found = re.search(rf"\b(?:{'|'.join(map(re.escape, openings))}) ", folded.text)
    return folded.source(found.end(), len(folded.text)) if found else None
