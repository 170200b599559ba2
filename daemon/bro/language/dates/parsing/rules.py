"""The rules of a grammar, and the trees in which the parser looks them up.

A rule's template is a row of steps, with `(a|b)` and `[a]`:

    <name>          words of that class of the vocabulary, or a symbol that other rules define
    {name}          the same, and its meaning is passed to the rule's function as `name`
    {other:name}    the same, passed as `other`
    /               a sign, as it is
    ~               before a step: no space may precede it
    <pause>         matches nothing, where no noun follows
    <uncounted>     matches nothing, where a number would not count what follows
    <unmeasured>    matches nothing, where no unit follows
    <apostrophe>    matches nothing, just after one
    <hyphen>        matches nothing, just after one that joins two words

The function returns the symbol's meaning, or None to reject the words.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from bro.language.dates.templates import expand

Build = TypeVar("Build", bound=Callable[..., object])
Classes = int  # a set of classes of words, with a bit for each

ANYTHING: Classes = 1  # every position has this class, even the end of the text
LOOKAHEADS = ("pause", "uncounted", "unmeasured", "apostrophe", "hyphen")

_STEP = re.compile(r"(~?)(?:<(\w+)>|\{(?:(\w+):)?(\w+)\}|(\S))")


@dataclass(slots=True)
class Step:
    """The rules of a symbol form a tree, so that a beginning which they share is matched once."""

    symbol: str
    argument: str | None = None
    is_glued: bool = False
    following: list["Step"] = field(default_factory=list)
    builds: list[Callable[..., object]] = field(default_factory=list)  # of the rules that end here
    # These spare the parser most steps. It starts with one of `openers`, and one of `needs` stands
    # somewhere between here and the end of the rule.
    openers: Classes = 0
    needs: Classes = 0

    def then(self, symbol: str, argument: str | None, is_glued: bool) -> "Step":
        """The step that follows this one. It is added if it is new."""
        for step in self.following:
            if step.symbol == symbol and (step.argument, step.is_glued) == (argument, is_glued):
                return step
        self.following.append(Step(symbol, argument, is_glued))
        return self.following[-1]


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
    def __init__(self, *parts: Rules, small: Collection[str], frequent: Collection[str]) -> None:
        """No phrase is all `small` words. These and the `frequent` ones rule out the least."""
        self._parts = parts
        self.bits: dict[str, Classes] = dict.fromkeys(LOOKAHEADS, ANYTHING)
        self.small = ANYTHING | sum(map(self._bit, small))
        self._frequent = sum(map(self._bit, frequent))

    @cached_property
    def roots(self) -> dict[str, Step]:
        roots: dict[str, Step] = {}
        for symbol, template, build in (rule for part in self._parts for rule in part.declared):
            root = roots.setdefault(symbol, Step(symbol))
            for row in expand(template):
                step = root
                for glued, plain, argument, named, sign in _STEP.findall(row):
                    step = step.then(plain or named or sign, argument or named or None, bool(glued))
                step.builds.append(build)
        for root in roots.values():
            self._find_openers(root, roots)
        for root in roots.values():
            self._find_needs(root, roots)
        return roots

    def _bit(self, name: str) -> Classes:
        return self.bits.setdefault(name, 2 << len(self.bits))

    def _find_openers(self, root: Step, roots: dict[str, Step]) -> Classes:
        if not root.openers:
            for step in root.following:
                root.openers |= self._openers_of(step.symbol, roots)
        return root.openers

    def _openers_of(self, symbol: str, roots: dict[str, Step]) -> Classes:
        return self._find_openers(roots[symbol], roots) if symbol in roots else self._bit(symbol)

    def _find_needs(self, root: Step, roots: dict[str, Step]) -> Classes:
        if not root.needs:
            root.needs = ANYTHING  # which holds while a symbol is part of its own rules
            root.needs = self._needs_after(root, roots)
        return root.needs

    def _needs_after(self, before: Step, roots: dict[str, Step]) -> Classes:
        needs = ANYTHING if before.builds else 0
        for step in before.following:
            step.openers = self._openers_of(step.symbol, roots)
            inner = roots.get(step.symbol)
            own = self._find_needs(inner, roots) if inner else step.openers
            step.needs = min(own, self._needs_after(step, roots), key=self._frequency)
            needs |= step.needs
        return needs

    def _frequency(self, classes: Classes) -> tuple[int, ...]:
        shares = (ANYTHING, self.small, self._frequent, classes)
        return tuple((classes & each).bit_count() for each in shares)
