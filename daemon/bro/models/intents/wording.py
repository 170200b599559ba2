"""The expert on wording: a sentence's intent, its slots, and where a second request begins."""

import math
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path

import pycrfsuite

from bro.language.wordlists import listed
from bro.models.files import (
    INTENTS_FILE,
    JOINS_FILE,
    SHIPPED,
    SLOTS_FILE,
    VOCABULARY_FILE,
    unpacked,
)
from bro.models.intents import traits
from bro.models.intents.bag import Bag
from bro.models.intents.supplement import blended
from bro.models.intents.traits import Token
from bro.models.intents.vocabulary import Vocabulary

JOIN = "join"
OUTSIDE = "O"

# Low, since a split is kept only if each side then reads as a request of its own.
_LIKELY_JOIN = 0.25
_UNLIKELY_SLOT = 0.7

Scores = dict[str, float]

_tokens = lru_cache(maxsize=16)(traits.tokenise)


class _Model:
    def __init__(self, path: Path) -> None:
        self._bytes = unpacked(path)  # the tagger reads from it, and keeps none
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open_inmemory(self._bytes)


class Wording:
    """Each model is read from `folder` on first use."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @lru_cache(maxsize=16)  # noqa: B019 - a message is asked about several times
    def scores(self, text: str, lang: str) -> Scores:
        """The log-probability of each intent."""
        return self._intents.scores(traits.of_sentence(_tokens(text, lang)))

    def likeliest(self, text: str, lang: str) -> tuple[str, float]:
        """The likeliest intent, and its probability."""
        scores = self.scores(text, lang)
        intent = max(scores, key=scores.__getitem__)
        return intent, math.exp(scores[intent])

    def slots(self, text: str, lang: str, intent: str) -> dict[str, list[str]]:
        """The spans of each slot, if the text has that intent."""
        tokens = _tokens(text, lang)
        labels = self._slots.tagger.tag(traits.of_tokens(tokens, intent)) if tokens else []
        if set(labels) == {OUTSIDE}:
            labels = [self._likely_slot(token, place) for place, token in enumerate(tokens)]
        labels = self._with_whole_items(tokens, labels, intent)
        spans: list[tuple[str, int, int]] = []
        previous = OUTSIDE
        for token, label in zip(tokens, labels, strict=True):
            place, _, slot = label.partition("-")
            if place == "I" and previous.endswith(f"-{slot}"):
                spans[-1] = (slot, spans[-1][1], token.end)
            elif slot:
                spans.append((slot, token.start, token.end))
            previous = label
        slots: dict[str, list[str]] = {}
        for slot, start, end in spans:
            slots.setdefault(slot, []).append(text[start:end])
        return slots

    def surety(self, text: str, lang: str, intent: str, slot: str) -> float:
        """The probability, for the word that is likeliest to, that it is in that slot."""
        tokens = _tokens(text, lang)
        tagger = self._slots.tagger
        tagger.set(traits.of_tokens(tokens, intent))
        labels = [label for label in tagger.labels() if label.endswith(f"-{slot}")]
        chances = (sum(tagger.marginal(each, at) for each in labels) for at in range(len(tokens)))
        return float(max(chances, default=0))

    def _with_whole_items(self, tokens: list[Token], labels: list[str], intent: str) -> list[str]:
        """A strange word beside an item is more of its name, or else one more item."""
        whole = list(labels)
        strange = [
            place
            for place, token in enumerate(tokens)
            if token.is_word
            and token.word not in listed("empty")
            and self.vocabulary.unknown(intent, [token.word])
        ]
        for step, places in ((-1, strange), (1, reversed(strange))):
            for place in places:
                other = _past_joints(tokens, place + step, step)
                if whole[place] == OUTSIDE and other is not None and whole[other].endswith("-item"):
                    whole[place] = "I-item"
        return whole

    def _likely_slot(self, token: Token, place: int) -> str:
        """For a second look: torn between several slots, the tagger often marks none."""
        tagger = self._slots.tagger
        if token.word in listed("empty") or tagger.marginal(OUTSIDE, place) > _UNLIKELY_SLOT:
            return OUTSIDE
        slots = (label for label in tagger.labels() if label != OUTSIDE)
        return str(max(slots, key=lambda label: tagger.marginal(label, place)))

    def joins(self, text: str, lang: str) -> list[tuple[int, int]]:
        """The spans that may join two requests, likeliest first."""
        tokens = _tokens(text, lang)
        if not tokens:
            return []
        tagger = self._joins.tagger
        tagger.set(traits.of_tokens(tokens, JOIN))
        chances = {token: 1 - tagger.marginal(OUTSIDE, at) for at, token in enumerate(tokens)}
        runs: list[list[Token]] = [
            list(run)
            for is_join, run in groupby(tokens, lambda token: chances[token] >= _LIKELY_JOIN)
            if is_join
        ]
        runs.sort(key=lambda run: -max(chances[token] for token in run))
        return [(run[0].start, run[-1].end) for run in runs]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self._folder / VOCABULARY_FILE)

    @cached_property
    def _intents(self) -> Bag:
        return Bag(self._folder / INTENTS_FILE)

    @cached_property
    def _slots(self) -> _Model:
        return _Model(self._folder / SLOTS_FILE)

    @cached_property
    def _joins(self) -> _Model:
        return _Model(self._folder / JOINS_FILE)


def _past_joints(tokens: list[Token], place: int, step: int) -> int | None:
    """The first token, from here and that way, that is no comma, conjunction or article."""
    joints = {",", *listed("conjunctions"), *listed("articles")}
    while 0 <= place < len(tokens) and tokens[place].word in joints:
        place += step
    return place if 0 <= place < len(tokens) else None


SHIPPED_WORDING = Wording(SHIPPED)


class SupplementedWording(Wording):
    """With the models that `folder` holds for the outside features' intents."""

    @lru_cache(maxsize=16)  # noqa: B019
    def scores(self, text: str, lang: str) -> Scores:
        return blended(SHIPPED_WORDING.scores(text, lang), super().scores(text, lang))

    def slots(self, text: str, lang: str, intent: str) -> dict[str, list[str]]:
        if intent not in self._intents.labels:
            return SHIPPED_WORDING.slots(text, lang, intent)
        return super().slots(text, lang, intent) if (self._folder / SLOTS_FILE).exists() else {}

    def surety(self, text: str, lang: str, intent: str, slot: str) -> float:
        return SHIPPED_WORDING.surety(text, lang, intent, slot)

    def joins(self, text: str, lang: str) -> list[tuple[int, int]]:
        return SHIPPED_WORDING.joins(text, lang)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        own, shipped = Vocabulary.load(self._folder / VOCABULARY_FILE), SHIPPED_WORDING.vocabulary
        return Vocabulary(shipped.known | own.known, shipped.telling | own.telling)
