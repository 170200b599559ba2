"""Telling a sentence's time from its subject, which may name days and hours of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import Literal

from bro.language.dates.mention import WEEK, Length, Mention
from bro.language.dates.parsing.asides import told_denial
from bro.language.dates.parsing.choosing import Choice
from bro.language.dates.parsing.doubts import Doubts
from bro.language.dates.parsing.languages import Parse, parse
from bro.language.dates.parsing.phrases import Phrase, correction_before
from bro.language.dates.parsing.runs import Run
from bro.language.dates.parsing.words import Words

_SEPARATORS = " \n\t,;:-–—"
_AROUND_A_TIME = ("correction", "instead_of", "filler", "and")


@dataclass(frozen=True)
class Span:
    """A phrase that speaks of time: `text[start:end]`."""

    start: int
    end: int
    kind: Literal["day", "hour", "delay", "series", "length"]


def spans(text: str, lang: str | None = None) -> list[Span]:
    """Each phrase of a `text` in `lang` that speaks of time, past or future. It never raises."""
    parsed = parse(text, lang)
    if any(run.mention.denied for run in parsed.runs):
        # The "not" of "9, not 8" is left out of its span, since it tells what a sentence asks for.
        parsed = parse(text, lang, without=("denial",))
    phrases = (phrase for run in parsed.runs for phrase in run.phrases)
    return [_span(parsed.words, each) for each in phrases]


def _span(words: Words, phrase: Phrase) -> Span:
    source = words.source(phrase.start, phrase.end).rstrip()
    if words.follows(phrase.end, "abbreviation"):  # its dot may also end a sentence
        source = source.removesuffix(".")
    start = words.tokens[phrase.start].start
    return Span(start, start + len(source), _kind(phrase))


def extract(text: str, lang: str | None = None, *, subject: str | None = None) -> Mention:
    """The time that a `text` asks for, wherever its parts stand.

    Args:
        lang: The owner's language. Another is used only if the text is plainly in it.
        subject: The part of the text that is its subject, if that is known.

    Returns:
        A mention whose `rest` is the subject as it was typed, and whose `unread` holds any words
        that may change the time and were not understood.
    """
    parsed = parse(text, lang)
    choice = Choice(parsed)
    if not choice.used:
        return Mention(rest=(subject or text).strip())
    mention = _settled(parsed.words, choice.mention, choice.used)
    unread = mention.unread or Doubts(parsed, mention, choice.used, choice.plain).first()
    rest = _subject(parsed.words, choice.used, subject)
    return replace(mention, unread=unread, rest=rest)


def scan(text: str, lang: str | None = None) -> Mention:
    """What `extract` gives for `text` and `lang`, with nothing `unread`: see `is_whole`."""
    return replace(extract(text, lang), unread="", rival=None)


def leading(text: str, lang: str | None = None) -> Mention:
    """The longest run of opening words that is a time, of a `text` in `lang`."""
    parsed = parse(text, lang)
    opening = [run for run in parsed.runs if run.start == 0]
    choice = Choice(Parse(parsed.words, opening))
    if not choice.used:
        return Mention(rest=text.strip())
    mention = _settled(parsed.words, choice.mention, choice.used)
    return replace(mention, rest=_subject(parsed.words, choice.used, None))


def opens_with_unknown_words(text: str, lang: str | None = None) -> str:
    """The words of a `text` in `lang` that come before a lone hour, if more follow the hour.

    In "purim 6pm call Ana", they may be its day.
    """
    parsed = parse(text, lang)
    choice, words = Choice(parsed), parsed.words
    if len(choice.used) != 1 or choice.mention.is_dated or choice.mention.repeats:
        return ""
    [run] = choice.used
    is_inside = run.start > 0 and not words.is_pause(run.end) and not words.starts(0, "cue")
    return words.source(0, run.start).strip(_SEPARATORS) if is_inside else ""


def _settled(words: Words, mention: Mention, used: Sequence[Run]) -> Mention:
    """With what only the whole text can tell."""
    mention = mention.in_place_of_the_denied()
    told = [each for run in used if (each := told_denial(words, run))]
    if told and mention.repeats and not mention.unread:  # it may leave no day out
        unread = words.source(told[0].start, told[0].end)
        mention = replace(mention, unread=unread, rival=replace(mention, denied=()))
    offset = mention.offset
    if offset and offset.roughly > 0 and not mention.is_dated and not mention.repeats:
        is_later = any(_counts_from_now(words, run) for run in used)
        if is_later and not (mention.is_timed and offset.seconds):
            mention = replace(mention, **offset.as_delay().day_part, offset=None)
        elif offset == Length(days=offset.days) and words.holds("days_from_it"):
            mention = replace(mention, days=offset.days, offset=None)
    if mention.is_dated and words.holds("same_time"):
        mention = replace(mention, is_same_hour=True)
    listed = {each.weekday for each in mention.each_day() if each.is_a_weekday_alone}
    if len(listed) > 2 and not mention.repeats:  # "Monday, Wednesday and Friday" is a habit
        weekdays = tuple(sorted(each for each in listed if each is not None))
        mention = replace(mention, **Mention().day_part, weekdays=weekdays)
    if mention.weekdays and mention.every is None:
        mention = replace(mention, every=(1, WEEK))
    return replace(mention, leaning=mention.leaning or _leaning(words, mention))


def _counts_from_now(words: Words, run: Run) -> bool:
    """As "30 minutes later" and "+2h" do, when nothing else is named."""
    offsets = [each for each in run.phrases if each.symbol == "offset"]
    return any(
        words.follows(each.end, "later") or words.holds("sign", each.start, each.end)
        for each in offsets
    )


def _leaning(words: Words, mention: Mention) -> str | None:
    is_an_alarm = words.holds("alarm_hint") and (mention.is_dated or mention.repeats)
    if words.holds("morning_hint") or is_an_alarm:
        return "am"
    if words.holds("alarm_hint"):
        return "either"
    return "pm" if words.holds("evening_hint") else None


def _subject(words: Words, used: Sequence[Run], within: str | None) -> str:
    """The text, or that part of it, without these runs and the small words that led to them."""
    text = words.text
    start = max(0, text.find(within)) if within else 0
    end = start + len(within) if within and within in text else len(text)
    pieces, reached = [], 0
    for run in _without_told_denials(words, used):
        first = run.start
        if reached > 0 and (start_of_it := correction_before(words, first)) is not None:
            first = start_of_it
        for _ in range(3):
            first = words.back(first, "for", "loose_at", "about", *_AROUND_A_TIME * (reached > 0))
        first = max(first, reached)
        pieces.append(text[start : min(end, words.tokens[first].start)].rstrip(_SEPARATORS))
        start = max(start, words.tokens[run.end - 1].end)
        reached = run.end
    pieces.append(text[start:end])
    return " ".join(filter(None, map(_trimmed, pieces)))


def _without_told_denials(words: Words, used: Sequence[Run]) -> list[Run]:
    """These stay in the subject, which might say the opposite without them."""
    runs = []
    for run in used:
        phrases = run.phrases
        if told_denial(words, run):
            phrases = tuple(dropwhile(lambda each: each.symbol == "denial", phrases))
        if phrases:
            runs.append(replace(run, phrases=phrases))
    return runs


def _trimmed(piece: str) -> str:
    piece = piece.lstrip(_SEPARATORS).rstrip()
    if piece.startswith((". ", ".\n", ") ")):
        piece = piece[2:].lstrip()
    return piece.removesuffix("(").rstrip() if piece.strip(".!?()") else ""


def _kind(phrase: Phrase) -> Literal["day", "hour", "delay", "series", "length"]:
    mention = phrase.mention
    if mention.repeats or mention.excepted or mention.count or mention.insists:
        return "series"
    if mention.is_delay or (mention.offset and not mention.is_dated):
        return "delay"
    if mention.length:
        return "length"
    return "day" if mention.is_dated or mention.start or mention.until else "hour"
