"""The owner's sentence, and where things stand in it. Positions are those of its folded text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from bro.api import Briefing, Feature, mood
from bro.text import Folded, fold, words
from bro_handlers.conversation.offers import cue_pattern

Span = tuple[int, int]
# The values that name one thing of the owner's, such as a watch's domain and channel.
Known = Mapping[str, str]

_CLAUSE_BREAK = re.compile(r"[,;.!] ")
_ORNAMENTS = re.compile(r"""^["'@#]*(?:https?://)?|["'/.!]+$""")
_TOO_COMMON_IN_DOMAINS = {"www", "com", "org", "net", "social", "blog", "forum", "feed"}


@dataclass(frozen=True)
class Usage:
    """What the check knows of the three languages, from the sentences files."""

    lead_in: re.Pattern[str]  # what may stand before a request's verb: "and also", "I'd like to"
    ending: re.Pattern[str]  # "no longer": a negation that may well ask for a change
    numbers: Mapping[str, int]


@cache
def usage_of(conversation: Feature) -> Usage:
    catalog = conversation.catalog
    lead_in = re.compile(rf"(?:(?:{'|'.join(map(fold, catalog.everywhere('lead_ins')))}),? ?)*")
    numbers = {
        word: value
        for line in catalog.everywhere("from_two")
        for value, word in enumerate(words(line), 2)
    }
    return Usage(lead_in, cue_pattern(catalog.everywhere("endings")), numbers)


class Sentence:
    def __init__(self, text: str, briefings: Iterable[Briefing], usage: Usage) -> None:
        self.folded = Folded(text)
        self.text = self.folded.text
        self.is_question = mood.is_question(text)
        self.known: list[Known] = [each.values for each in briefings if each.values]
        self.wants_an_end = usage.ending.search(self.text) is not None
        self.numbers: dict[int, Span] = {}
        for word in re.finditer(r"\b(?:(\d{1,9})|\w+)\b", self.text):
            if (number := int(word[1]) if word[1] else usage.numbers.get(word[0])) is not None:
                self.numbers.setdefault(number, word.span())
        self._lead_in = usage.lead_in
        self.start, self.end = mood.without_courtesy(self.folded)
        # The check asks for the same values many times.
        self.find = cache(self._find)
        self.mentions = cache(self._find_known)

    @cached_property
    def names_a_known_thing(self) -> bool:
        return any(self.mentions(value) for known in self.known for value in known.values())

    def _find(self, value: str) -> list[Span]:
        wanted = _ORNAMENTS.sub("", fold(value)).strip()
        if not wanted or wanted not in self.text:
            return []
        pattern = re.compile(rf"(?:https?://|[@#])?(?<!\w){re.escape(wanted)}(?!\w)/?")
        return [
            each.span()
            for each in pattern.finditer(self.text, self.start)
            if each.start() < self.end
        ]

    def _find_known(self, value: str) -> list[Span]:
        """Where a known value is named: whole, or as "mastodon" names mastodon.social."""
        if value.isdecimal():
            return self.find(value)
        parts = words(value.partition("/")[0].rpartition(".")[0] or value)
        telling = [part for part in parts if len(part) > 3 and part not in _TOO_COMMON_IN_DOMAINS]
        spans = (
            self.find(value)
            or self.find(" ".join(parts))
            or [each for part in telling for each in self.find(part)]
        )
        # "mastodon.online" does not name mastodon.social.
        return [
            (a, b)
            for a, b in spans
            if not re.match(r"\.\w", self.text[b:]) and not re.search(r"\w\.$", self.text[:a])
        ]

    def meant(self, names: Sequence[str]) -> tuple[list[Known], list[Span]]:
        """The known things that the sentence names best, as these arguments, and where."""
        spans = [[self.mentions(value) for value in each.values()] for each in self.known]
        scores = [sum(map(bool, each)) for each in spans]
        best = [place for place, score in enumerate(scores) if score == max(scores)]
        things: list[Known] = [
            {name: self.known[place][name] for name in names if name in self.known[place]}
            for place in best
        ]
        distinct = [thing for place, thing in enumerate(things) if thing not in things[:place]]
        return distinct, [span for place in best for each in spans[place] for span in each]

    def opens_a_clause(self, position: int) -> bool:
        starts = [self.start, *(each.end() for each in _CLAUSE_BREAK.finditer(self.text))]
        return any(
            start <= position and self._lead_in.fullmatch(self.text[start:position])
            for start in starts
        )

    def without(self, spans: Iterable[Span]) -> str:
        covered = {place for start, end in spans for place in range(start, end)}
        return "".join(
            " " if place in covered else self.text[place] for place in range(self.start, self.end)
        )
