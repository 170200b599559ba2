"""Runs of neighbouring phrases that make one time, such as "tomorrow morning at 8"."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from bro.language.dates.mention import WEEK, Mention
from bro.language.dates.parsing.denials import may_deny, with_denials_settled
from bro.language.dates.parsing.merging import merged
from bro.language.dates.parsing.phrases import (
    SOLITARY,
    SURE,
    Phrase,
    is_supported,
    opens,
    phrases_in,
)
from bro.language.dates.parsing.tokens import NEW_LINE, binds, is_boundary
from bro.language.dates.parsing.words import Words
from bro.language.dates.parsing.zones import is_plainly_an_offset

_GLUE_SIGNS = (",", "-", "(", ")", ".", ":", NEW_LINE)
_GLUE_WORDS = ("of", "filler", "at", "loose_at", "for", "on", "and")
_GLUE = frozenset(_GLUE_SIGNS + _GLUE_WORDS)
_MOST_GLUE = 3
_MOST_PHRASES = 8
_TIE = 1e-6
_WEAK_WORTH = {"weak_clock": 0.31, "guessed_year": 0.32}
_BEAM = 12  # partial runs kept at each step, which bounds the work on any text


@dataclass(frozen=True)
class Run:
    phrases: tuple[Phrase, ...]
    mention: Mention
    score: float

    @property
    def start(self) -> int:
        return self.phrases[0].start

    @property
    def end(self) -> int:
        return self.phrases[-1].end

    @property
    def is_solitary(self) -> bool:
        return self.phrases[0].symbol in SOLITARY

    @property
    def is_sure(self) -> bool:
        return any(each.symbol in SURE for each in self.phrases)


def runs_in(words: Words, *, is_answer: bool = False, without: Collection[str] = ()) -> list[Run]:
    """The runs that account best for the text, in order.

    `is_answer` says that a time is expected, so that "9" or "sat" is one even alone.
    """
    phrases = phrases_in(words, without, is_answer)
    if "denial" not in without and may_deny(words):
        phrases = with_denials_settled(words, phrases)
    if not phrases:
        return []
    is_timer = words.holds("timer")
    # The best choice among the runs that start at each token or later.
    best: dict[int, tuple[float, tuple[Run, ...]]] = {len(words): (0, ())}
    for start in reversed(range(len(words))):
        best[start] = best[start + 1]
        if start not in phrases or not is_boundary(words.tokens, start):
            continue
        for run in _runs_from(words, phrases, start, is_timer):
            is_expected = is_answer and len(run.phrases) == 1 and _stands_alone(words, run)
            if not is_boundary(words.tokens, run.end):
                continue
            score, later = best[run.end]
            score += max(run.score, 0.01 * (run.end - start))
            # Of two that are as good, take the one that joins more phrases.
            score += _TIE * len(run.phrases) ** 2 / (start + 1)
            is_better = score > best[start][0]
            if is_better and (is_expected or is_supported(words, run.phrases)):
                best[start] = score, (run, *later)
    return [_with_its_guess(words, run) for run in best[0][1]]


def _stands_alone(words: Words, run: Run) -> bool:
    return words.is_pause(run.end) or run.mention.repeats or run.mention.minute != 0


def _runs_from(
    words: Words, phrases: Mapping[int, Sequence[Phrase]], start: int, is_timer: bool
) -> Iterator[Run]:
    # A run costs half a token, so that phrases join where they can.
    runs = [Run((each,), each.mention, _worth(each, is_timer) - 0.5) for each in phrases[start]]
    for _ in range(_MOST_PHRASES):
        if not runs:
            return
        yield from runs
        longer = [
            Run((*run.phrases, phrase), mention, run.score + _worth(phrase, is_timer))
            for run in runs
            if not run.is_solitary
            for position in past_glue(words, run.end)
            for phrase in phrases.get(position, ())
            if phrase.symbol not in SOLITARY
            and not _splits_a_number(words, position)
            and (mention := merged(run.mention, phrase.mention)) is not None
        ]
        runs = sorted(longer, key=lambda run: -run.score)[:_BEAM]


def _worth(phrase: Phrase, is_timer: bool) -> float:
    if phrase.symbol in SOLITARY:
        per_token = 1.1 if is_timer else 0.9  # "pour 1h30" is an hour, unless it sets a timer
    elif phrase.mention.utc_offset is not None and phrase.end - phrase.start > 1:
        per_token = 1.1  # the end of "UTC+5:30" is no hour
    elif phrase.symbol == "remainder":
        per_token = 1.1  # "d'ici la fin du mois" ends a series, and does not start it
    elif phrase.symbol in SURE or phrase.symbol == "guessed_rhythm":
        per_token = 1
    else:
        per_token = _WEAK_WORTH.get(phrase.symbol, 0.3)
    return per_token * (phrase.end - phrase.start) - 0.05


def past_glue(words: Words, position: int) -> list[int]:
    """This token, and those reached over small words and signs."""
    reached, last = {position}, {position}
    for _ in range(_MOST_GLUE):
        last = {
            end
            for start in last
            for name in _GLUE.intersection(words.starting[start])
            if not binds(words.tokens, start) and not is_subject_mark(words, start)
            for end, _ in words.starting[start][name]
        }
        if not last:
            break
        reached |= last
    return sorted(reached)


def is_subject_mark(words: Words, position: int) -> bool:
    """Whether a colon stands here, after which a text is plain text."""
    return words.starts(position, ":") and not binds(words.tokens, position)


def _splits_a_number(words: Words, position: int) -> bool:
    """As "18h" then "30" would, in "18h30"."""
    token = words.tokens[position]
    return (
        token.is_digits
        and not token.gap
        and len(words.tokens[position - 1].text) == 1
        and (words.tokens[position - 1].is_word and words.tokens[position - 2].is_digits)
    )


def _is_a_plain_offset(words: Words, run: Run, phrase: Phrase) -> bool:
    is_signed = phrase.symbol == "guessed_zone" and words.starts(phrase.start, "sign")
    return is_signed and is_plainly_an_offset(words, phrase.start, phrase.mention, run.mention)


def _with_its_guess(words: Words, run: Run) -> Run:
    for phrase in run.phrases:
        if not phrase.symbol.startswith("guessed"):
            continue
        is_a_name = words.starts(phrase.start, "name_or_weekday")
        if is_a_name and (phrase is not run.phrases[0] or opens(words, phrase.start)):
            continue
        if _is_a_plain_offset(words, run, phrase):
            continue
        others = [each.mention for each in run.phrases if each is not phrase]
        rival = reduce(lambda a, b: merged(a, b) or a, others) if others else None
        if phrase.symbol == "guessed_rhythm":
            weekdays = (phrase.mention.weekday or 0,)
            fortnightly = Mention(phrases=1, every=(2, WEEK), weekdays=weekdays)
            rival = merged(fortnightly, rival) if rival else fortnightly
        # "every 2nd", without its weekday, is what is unclear.
        end = phrase.end - (phrase.symbol == "guessed_rhythm")
        unread = words.source(phrase.start, end)
        return replace(run, mention=replace(run.mention, unread=unread, rival=rival))
    return run
