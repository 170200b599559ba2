"""Which language a text's times are in: the owner's, unless the text is plainly in another."""

from dataclasses import dataclass
from functools import lru_cache

from bro.language.dates.parsing.phrases import SURE
from bro.language.dates.parsing.runs import Run, runs_in
from bro.language.dates.parsing.tokens import tokenise
from bro.language.dates.parsing.vocabulary import Vocabulary, vocabularies, vocabulary_of
from bro.language.dates.parsing.words import Words

LONGEST_TEXT = 6000  # characters. Times further into a text are not looked for.
_TELLING_LENGTH = 5  # shorter words of dates are too often words of another language


@dataclass(frozen=True)
class Parse:
    words: Words
    runs: list[Run]
    foreign: frozenset[int] = frozenset()  # the tokens that name a time in another language

    @property
    def covered(self) -> set[int]:
        return {place for run in self.runs for place in range(run.start, run.end)}

    @property
    def time_words(self) -> set[int]:
        """The words of its sure phrases, as they were spelt."""
        phrases = [each for run in self.runs for each in run.phrases if each.symbol in SURE]
        places = {place for each in phrases for place in range(each.start, each.end)}
        tokens = self.words.tokens
        return {each for each in places - self.words.slips.keys() if tokens[each].is_word}

    @property
    def evidence(self) -> int:
        places = range(len(self.words))
        common = {each for each in places if self.words.starts(each, "common", "timer")}
        return len(common | self.time_words)


@lru_cache(maxsize=16)  # one message is looked at several times on its way to a command
def parse(
    text: str, lang: str | None, *, is_answer: bool = False, without: tuple[str, ...] = ()
) -> Parse:
    tokens = tokenise(text[:LONGEST_TEXT])

    def parse_in(vocabulary: Vocabulary) -> Parse:
        words = Words(text, tokens, vocabulary)
        return Parse(words, runs_in(words, is_answer=is_answer, without=without))

    own = vocabulary_of(lang)
    best = parse_in(own)
    unknown = {token.text for token in tokens if token.is_word} - own.words
    unknown |= {tokens[run.start - 1].text for run in best.runs if run.start == 1}
    parses = [best] + [
        parse_in(each)
        for each in vocabularies().values()
        if each is not own and unknown & each.time_words
    ]
    for other in parses[1:]:
        if _is_plainly_better(other, best):
            best = other
    if len(parses) == 1:
        return best
    foreign = {place for each in parses if each is not best for place in _telling_words(each)}
    return Parse(best.words, best.runs, frozenset(foreign - best.covered))


def _is_plainly_better(other: Parse, best: Parse) -> bool:
    if len(other.covered) < len(best.covered) or not other.runs:
        return False
    opens_with_more = other.covered > best.covered and other.runs[0].start == 0
    is_whole = len(other.covered) == len(other.words) and len(other.runs) == 1
    if opens_with_more and (is_whole or _telling_words(other) - best.covered):
        return True
    return other.evidence > best.evidence


def _telling_words(parse: Parse) -> set[int]:
    tokens = parse.words.tokens
    return {each for each in parse.time_words if len(tokens[each].text) >= _TELLING_LENGTH}
