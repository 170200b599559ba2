"""Tags, and the templates that read a command's arguments or a whole sentence.

A template is matched against folded text, and an argument keeps the owner's own spelling:

    word       itself                     {name}   an argument
    (a|b)      one of them                <word>   that word, or an alias of it in any language
    [a|b]      one of them, or nothing
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from bro.jsonio import Json
from bro.text import Folded, fold

Aliases = Callable[[str], Sequence[str]]

_TAG = re.compile(r"#([^\W\d_][\w-]*)[:,.!?]*")
_LONGEST_OPENING = 100
_TOKEN = re.compile(r"\{\w+\}|<\w+>|\\.|[()\[\]| ]|[^{<()\[\]| \\]+")
_OPTIONAL = re.compile(r"\[[^\[\]]*\]")
_INNERMOST_GROUP = re.compile(r"\(([^()]*)\)")
# A gap is a space, or nothing where an optional part is absent or a word is elided, as in
# "d'acheter".
_GAP = r"(?: |^|$|(?<=[ ']))"
_STRUCTURE = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|", " ": _GAP}
# With several free texts in a template, a failing match takes polynomial time: all but the last are
# bounded.
_BOUNDED_TEXT = ".{1,500}?"


class Kind(Enum):
    """What an argument takes. Each value is the pattern that reads it."""

    TEXT = ".+?"
    WORD = r"\S+?"
    ADDRESS = r"\S*[^\s.][.:]\S+?|npub1\S+?|nprofile1\S+?|#\S+?"
    NUMBER = r"\d{1,9}"
    CHOICE = ""


@dataclass(frozen=True)
class Argument:
    """One parameter of a command. `choices` are those of a `Literal`."""

    name: str
    kind: Kind
    required: bool
    choices: tuple[str, ...] = ()


def split_tag(text: str) -> tuple[str, str] | None:
    """The folded tag that opens a message, and what follows it."""
    text = text.strip()
    opening = Folded(text[:_LONGEST_OPENING])
    found = _TAG.match(opening.text)
    return (found[1], text[opening.position(found.end()) :].strip()) if found else None


class Template:
    def __init__(self, source: str, arguments: Sequence[Argument], aliases: Aliases) -> None:
        self.source = source
        self._arguments: Mapping[str, Argument] = {
            argument.name: argument for argument in arguments
        }
        self._aliases = aliases

    def check(self) -> None:
        """Raises `KeyError` for an unknown argument, and `re.error` for unpaired brackets."""
        self._pattern.fullmatch("")

    def match(self, text: Folded, start: int = 0, end: int | None = None) -> dict[str, Json] | None:
        """The arguments, if the whole span fits."""
        span = text.text[start:end]
        # Compiling hundreds of templates takes most of a second, and few come near any sentence.
        for choice in self._needed_words:
            if not any(map(span.__contains__, choice)):
                return None
        found = self._pattern.fullmatch(span)
        if found is None:
            return None
        values = {}
        for group, value in found.groupdict().items():
            if value is not None:
                argument = self._arguments[group.rpartition("__")[0]]
                first, last = found.span(group)
                values[argument.name] = self._value(
                    argument, value, text.source(start + first, start + last)
                )
        return values

    def _value(self, argument: Argument, folded: str, original: str) -> Json:
        if argument.kind is Kind.CHOICE:
            return next(choice for choice in argument.choices if folded in self._spellings(choice))
        return int(folded) if argument.kind is Kind.NUMBER else original

    @cached_property
    def _needed_words(self) -> list[list[str]]:
        """A text that fits holds a word of each of these lists."""
        if "\\" in self.source:
            return []
        source = self.source
        while (shorter := _OPTIONAL.sub(" ", source)) != source:
            source = shorter
        needed = []
        while group := _INNERMOST_GROUP.search(source):
            choices = [max(_literals(each), key=len, default="") for each in group[1].split("|")]
            is_outermost = source.count("(", 0, group.start()) == 0
            needed += [choices] * is_outermost
            source = f"{source[: group.start()]} {source[group.end() :]}"
        return [] if "|" in source else [*([word] for word in _literals(source)), *needed]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        tokens = _TOKEN.findall(self.source)
        last = max((place for place, token in enumerate(tokens) if token[0] == "{"), default=0)
        return re.compile(
            "".join(self._regex(token, place, place == last) for place, token in enumerate(tokens))
        )

    def _regex(self, token: str, place: int, is_last_argument: bool) -> str:
        if token in _STRUCTURE:
            return _STRUCTURE[token]
        if token[0] == "<":
            return f"(?:{self._any_of([token[1:-1]])})"
        if token[0] != "{":
            return re.escape(fold(token.removeprefix("\\")))
        argument = self._arguments[token[1:-1]]
        body = (
            self._any_of(argument.choices) if argument.kind is Kind.CHOICE else argument.kind.value
        )
        if argument.kind is Kind.TEXT and not is_last_argument:
            body = _BOUNDED_TEXT
        return f"(?P<{argument.name}__{place}>{body})"

    def _spellings(self, word: str) -> list[str]:
        return [fold(spelling) for spelling in (word, *self._aliases(word))]

    def _any_of(self, words: Sequence[str]) -> str:
        spellings = {spelling for word in words for spelling in self._spellings(word)}
        return "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))


def _literals(source: str) -> list[str]:
    return [fold(token) for token in _TOKEN.findall(source) if token[0] not in " {<"]
