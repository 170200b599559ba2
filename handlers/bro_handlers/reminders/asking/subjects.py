"""What a reminder is about: a request, less the words that only ask for it.

The words are the `[phrasing]` of the sentence files.
"""

import re
from functools import cache

from bro.api import Context, Manifest, mood
from bro.text import Folded, fold, words
from bro_handlers.reminders.wording import TOPIC

_EDGES = " \n\t,;:-–—¿¡"
_NO_SUBJECT = ("asking_for", "fillers", "links", "me", "pronouns", "also", "same", "corrections")


def of_a_tag(ctx: Context, rest: str) -> str:
    """ "#remind me in 5 min to stir" is about stirring."""
    return _without(ctx, "vague", _without(ctx, "links", _without(ctx, "me", rest)))


def of_a_sentence(ctx: Context, rest: str, tagged: str | None) -> str:
    """`rest` is the sentence less its time. `tagged` is the model's idea of the subject."""
    folded = Folded(_without_last(ctx, "fillers", rest))
    start, end = mood.without_courtesy(folded)
    pieces = []
    for cue in _pattern(ctx.feature, "cues").finditer(folded.text, start, end):
        pieces.append(_before_a_cue(ctx, folded.source(start, cue.start())))
        start = cue.end()
    last = folded.source(start, max(start, end)).strip(_EDGES)
    pieces.append(of_a_tag(ctx, _without(ctx, "fillers", last)))
    subject = " ".join(piece for piece in pieces if not _is_noise(ctx, piece))
    subject = _without_last(ctx, "fillers", subject)
    # The model's span is cleaner, but it must not cost a word that says something.
    dropped = set(words(subject)) - set(words(tagged or ""))
    if tagged and dropped & _all(ctx.feature, "asking_for") and dropped <= _noise(ctx.feature):
        return of_a_tag(ctx, tagged)
    return subject


def asks_for_none(ctx: Context, sentence: str, has_time: bool) -> bool:
    """ "Remind me how to make jam" and "don't remind me" only look like requests."""
    folded = Folded(sentence)
    cue = _pattern(ctx.feature, "cues").search(folded.text)
    if cue is None:
        return False
    clause = re.split(r"[,;.:!] ", folded.text[: cue.start()])[-1]
    after = folded.text[cue.end() :].strip(_EDGES + "?.!")
    is_a_noun = cue[0] in map(fold, ctx.feature.catalog.everywhere("things", TOPIC))
    if _pattern(ctx.feature, "refusing").search(clause):
        return True
    if _pattern(ctx.feature, "none").match(clause) and is_a_noun:  # "no alarm on Friday"
        return True
    if not has_time and _pattern(ctx.feature, "conditions").match(after):
        return True
    if has_time or not after or not _pattern(ctx.feature, "recalling").fullmatch(cue[0]):
        return False
    if _pattern(ctx.feature, "question_words").match(of_a_tag(ctx, after)):
        return True
    endings = tuple(ctx.feature.catalog.everywhere("phrasing", "verb_endings"))
    is_a_verb = "".join(words(after)[:1]).endswith(endings)
    return not (is_a_verb or _pattern(ctx.feature, "tasks").match(after))


def opens_with(ctx: Context, kind: str, text: str) -> bool:
    return _pattern(ctx.feature, kind).match(fold(text).lstrip(_EDGES)) is not None


def says(ctx: Context, kind: str, text: str) -> bool:
    """Whether the text holds a word of that list."""
    return _pattern(ctx.feature, kind).search(fold(text)) is not None


def _before_a_cue(ctx: Context, text: str) -> str:
    text = _without(ctx, "fillers", text.strip(_EDGES))
    text = _without_last(ctx, "starting", text)
    return _without_last(ctx, "asking_for", of_a_tag(ctx, text))


def _without(ctx: Context, kind: str, text: str) -> str:
    folded, start = Folded(text), 0
    while found := _pattern(ctx.feature, kind).match(folded.text, start):
        start = len(folded.text) - len(folded.text[found.end() :].lstrip(" ,"))
        if kind != "fillers":
            break
    return text[folded.position(start) :] if start else text


def _without_last(ctx: Context, kind: str, text: str) -> str:
    while True:
        text = text.rstrip(_EDGES + ".!?")
        folded = Folded(text)
        found = list(_pattern(ctx.feature, kind).finditer(folded.text))[-1:]
        if not found or found[0].end() < len(folded.text):
            return text
        text = text[: folded.position(found[0].start())]


def _is_noise(ctx: Context, text: str) -> bool:
    return set(words(text)) <= _noise(ctx.feature)


@cache
def _noise(feature: Manifest) -> frozenset[str]:
    plain = frozenset().union(*(_all(feature, kind) for kind in _NO_SUBJECT))
    return plain | {fold(each) for each in _listed(feature, "cues") if " " not in each}


@cache
def _all(feature: Manifest, kind: str) -> frozenset[str]:
    return frozenset(words(" ".join(_listed(feature, kind))))


def _listed(feature: Manifest, kind: str) -> list[str]:
    return feature.catalog.everywhere("phrasing", kind)


@cache
def _pattern(feature: Manifest, kind: str) -> re.Pattern[str]:
    """In a listed phrase, a space may be a hyphen, and an apostrophe may be left out."""
    phrases = sorted(map(fold, _listed(feature, kind)), key=len, reverse=True)
    choices = [re.sub(r"(?<!^)'(?!$)", "'?", re.escape(each)) for each in phrases]
    body = "|".join(choices).replace(r"\ ", "[ -]")
    return re.compile(rf"(?<![\w-])(?:{body})(?:(?<=')|(?![\w'-]))")
