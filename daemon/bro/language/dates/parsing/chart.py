"""A memoised parser that finds every reading of a symbol at a position."""

from collections.abc import Iterable, Sequence
from typing import Any

from bro.language.dates.parsing.rules import ANYTHING, Grammar, Step
from bro.language.dates.parsing.words import Words

Reading = tuple[int, Any]  # where it ends, and what it means

# These bound the work on a text that is all dates, such as a pasted timetable. A long request takes
# a few hundred steps. Past either bound, the words are left unread.
_MOST_STEPS = 4000
_DEEPEST = 30


class Chart:
    def __init__(self, grammar: Grammar, words: Words) -> None:
        self._roots = grammar.roots
        self._small = grammar.small
        self._words = words
        self._steps = self._depth = 0
        self._known: dict[tuple[str, int], list[Reading]] = {}
        # The classes at each token, and those that a row of known words leads to from there.
        self._here = [ANYTHING] * len(words.starting)
        self._ahead = [ANYTHING] * len(words.starting)
        for start in reversed(range(len(words))):
            for name, found in words.starting[start].items():
                if bit := grammar.bits.get(name):
                    self._here[start] |= bit
                    for end, _ in found:
                        self._ahead[start] |= bit | self._ahead[end]

    def possible(self, symbols: Iterable[str], position: int) -> list[str]:
        """Those of these symbols that may have a reading here."""
        here, ahead = self._here[position], self._ahead[position]
        if not ahead & ~self._small:
            return []
        roots = map(self._roots.__getitem__, symbols)
        return [root.symbol for root in roots if root.openers & here and root.needs & ahead]

    def readings(self, symbol: str, position: int) -> Sequence[Reading]:
        root = self._roots.get(symbol)
        if root is None:
            return self._words.starting[position].get(symbol) or self._lookahead(symbol, position)
        found = self._known.get((symbol, position))
        if found is None:
            if self._steps > _MOST_STEPS or self._depth > _DEEPEST:
                return ()
            found = []
            self._depth += 1
            self._walk(root, position, {}, found)
            self._depth -= 1
            self._known[symbol, position] = found
        return found

    def _lookahead(self, symbol: str, position: int) -> Sequence[Reading]:
        match symbol:
            case "pause":
                holds = self._words.is_pause(position)
            case "uncounted":
                holds = not self._words.is_counted(position)
            case "apostrophe":
                holds = self._words.has_gap(position, "'")
            case "hyphen":
                holds = self._words.has_gap(position, "-")
            case "unmeasured":
                holds = not self._words.is_measured(position)
            case _:
                holds = False
        return [(position, None)] if holds else ()

    def _walk(
        self, last: Step, position: int, arguments: dict[str, object], found: list[Reading]
    ) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            return
        for build in last.builds:
            meaning = build(**arguments)
            if meaning is not None and (position, meaning) not in found:
                found.append((position, meaning))
        here, ahead = self._here[position], self._ahead[position]
        for step in last.following:
            if not (step.openers & here and step.needs & ahead):
                continue
            if step.is_glued and not self._words.has_gap(position, ""):
                continue
            for end, meaning in self.readings(step.symbol, position):
                given = arguments | {step.argument: meaning} if step.argument else arguments
                self._walk(step, end, given, found)
