"""A memoised parser that finds every reading of a symbol at a position.

A rule's template is a row of steps, with `(a|b)` and `[a]`:

    <name>          words of that class of the vocabulary, or a symbol that other rules define
    {name}          the same, and its meaning is passed to the rule's function as `name`
    {other:name}    the same, passed as `other`
    /               a sign, as it is
    ~               before a step: no space may precede it
    <pause>         matches nothing, where no noun follows
    <uncounted>     matches nothing, where a number would not count what follows
    <apostrophe>    matches nothing, just after one

The function returns the symbol's meaning, or None to reject the words.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar

from bro.language.dates.parsing.templates import expand
from bro.language.dates.parsing.words import Words

Build = TypeVar("Build", bound=Callable[..., object])
Reading = tuple[int, Any]  # where it ends, and what it means

# These bound the work on a text that is all dates, such as a pasted timetable. A long request takes
# about a thousand steps. Past either bound, the words are left unread.
_MOST_STEPS = 6000
_DEEPEST = 30

_LOOKAHEADS: dict[str, Callable[[Words, int], bool]] = {
    "pause": Words.is_pause,
    "uncounted": lambda words, position: not words.is_counted(position),
    "apostrophe": Words.follows_an_apostrophe,
}

_STEP = re.compile(r"(~?)(?:<(\w+)>|\{(?:(\w+):)?(\w+)\}|(\S))")


class _Step(NamedTuple):
    symbol: str
    argument: str | None
    is_glued: bool


@dataclass
class _Node:
    """The rules of a symbol form a tree, so that a beginning which they share is matched once."""

    steps: dict[_Step, "_Node"] = field(default_factory=dict)
    builds: list[Callable[..., object]] = field(default_factory=list)


class Rules:
    def __init__(self) -> None:
        self.declared: list[tuple[str, str, Callable[..., object]]] = []

    def __call__(self, symbol: str, *templates: str) -> Callable[[Build], Build]:
        def declare(build: Build) -> Build:
            self.declared += [(symbol, template, build) for template in templates]
            return build

        return declare

    def alias(self, symbol: str, *templates: str) -> None:
        """Rules whose meaning is that of their one argument."""
        self(symbol, *templates)(lambda **only: next(iter(only.values())))


class Grammar:
    def __init__(self, *parts: Rules) -> None:
        self._parts = parts

    @cached_property
    def roots(self) -> dict[str, _Node]:
        roots: dict[str, _Node] = {}
        for symbol, template, build in (rule for part in self._parts for rule in part.declared):
            for row in expand(template):
                node = roots.setdefault(symbol, _Node())
                for glued, plain, argument, named, sign in _STEP.findall(row):
                    step = _Step(plain or named or sign, argument or named or None, bool(glued))
                    node = node.steps.setdefault(step, _Node())
                node.builds.append(build)
        return roots

    @cached_property
    def classes(self) -> set[str]:
        """Those that some rule names."""
        templates = (template for part in self._parts for _, template, _ in part.declared)
        steps = _STEP.findall(" ".join(templates))
        return {plain or named for _, plain, _, named, _ in steps} | {"+", "-"}

    @cached_property
    def opened(self) -> dict[str, set[str]]:
        """The symbols that each class of words can start. Most symbols fail on these."""

        @cache
        def openers(symbol: str) -> frozenset[str]:
            if symbol not in self.roots:
                return frozenset([symbol])
            return frozenset().union(*(openers(step.symbol) for step in self.roots[symbol].steps))

        opened: dict[str, set[str]] = {}
        for symbol in self.roots:
            for name in openers(symbol):
                opened.setdefault(name, set()).add(symbol)
        return opened


class Chart:
    def __init__(self, grammar: Grammar, words: Words) -> None:
        self._roots = grammar.roots
        self._opened = grammar.opened
        self._words = words
        self._steps = self._depth = 0
        self._known: dict[tuple[str, int], list[Reading]] = {}
        self._possible: dict[int, set[str]] = {}

    def possible(self, position: int) -> set[str]:
        """The symbols and classes that may have a reading here. No other has one."""
        if position not in self._possible:
            classes = self._words.starting[position]
            opened = (self._opened.get(name, ()) for name in classes)
            self._possible[position] = set(_LOOKAHEADS).union(classes, *opened)
        return self._possible[position]

    def readings(self, symbol: str, position: int) -> Sequence[Reading]:
        if symbol in _LOOKAHEADS:
            return [(position, None)] if _LOOKAHEADS[symbol](self._words, position) else ()
        if symbol not in self._roots:
            return self._words.starting[position].get(symbol, ())
        if (symbol, position) not in self._known:
            if self._steps > _MOST_STEPS or self._depth > _DEEPEST:
                return ()
            found: list[Reading] = []
            self._depth += 1
            self._walk(self._roots[symbol], position, {}, found)
            self._depth -= 1
            self._known[symbol, position] = found
        return self._known[symbol, position]

    def _walk(
        self, node: _Node, position: int, arguments: dict[str, object], found: list[Reading]
    ) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            return
        for build in node.builds:
            meaning = build(**arguments)
            if meaning is not None and (position, meaning) not in found:
                found.append((position, meaning))
        if not node.steps:
            return
        possible = self.possible(position)
        for (symbol, argument, is_glued), following in node.steps.items():
            if symbol not in possible or (is_glued and not self._words.is_glued(position)):
                continue
            for end, meaning in self.readings(symbol, position):
                given = arguments | {argument: meaning} if argument else arguments
                self._walk(following, end, given, found)
