"""One language's words for dates, read from `locales/LANG/dates.toml`."""

import re
import sys
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from bro.language.dates.parsing.tokens import spellings
from bro.language.dates.templates import expand
from bro.text import fold

_LOCALES = Path(__file__).parents[2] / "locales"
_NOTATION = Path(__file__).with_name("notation.toml")
_FILE = "dates.toml"
_FALLBACK = "en"

# A slip in one of these is mended. Shorter words have too many real neighbours.
_MENDED_FROM = {"weekday": 5, "days_ahead": 5, "month": 6, "unit": 6, "period": 7, "next_after": 7}
_PROPER_SPELLINGS = 3  # these open a list. A slip in a texting form is often another word.
_DAYS = ("days_ahead", "weak_days_ahead", "weekday", "today_period")
_NOT_OF_TIME = (
    *("common", "not_a_slip", "not_a_zone", "determiner", "because", "me", "moving"),
    "abbreviation",
)
_VOWELS = frozenset("aeiou")
_WORD = re.compile(r"[^\W\d_]+")
_JOINT = re.compile(r"(?<=\w)['-](?=\w)")

Meaning = int | str | None
Entry = tuple[str, Meaning]  # a class of words, and what this word means within it


class Vocabulary:
    """Its tables are made on first use: of a language that is not spoken, few are needed."""

    def __init__(self, lang: str, files: Sequence[Mapping[str, Any]]) -> None:
        self.lang = lang
        self.day_first: bool = files[-1]["day_first"]
        self.plural_endings = tuple(files[-1]["plural_endings"])
        self._listings = [each for file in files for each in _listings(file)]

    @cached_property
    def entries(self) -> dict[tuple[str, ...], tuple[Entry, ...]]:
        entries: dict[tuple[str, ...], tuple[Entry, ...]] = {}
        for entry, listing in self._listings:
            alone = (entry,)  # shared by most phrases, which mean nothing else
            for phrase in _phrases(listing):
                entries[phrase] = entries[phrase] + alone if phrase in entries else alone
        return entries

    @cached_property
    def prefixes(self) -> set[tuple[str, ...]]:
        """Of the phrases, without their last word."""
        return {each[:size] for each in self.entries for size in range(1, len(each))}

    @cached_property
    def words(self) -> set[str]:
        return {word for phrase in self.entries for word in phrase}

    @cached_property
    def time_words(self) -> set[str]:
        """Enough of them to tell whether a text is worth reading in this language."""
        listings = (listing for (name, _), listing in self._listings if name not in _NOT_OF_TIME)
        text = fold(" ".join(listings))
        return {*_WORD.findall(text), *_WORD.findall(_JOINT.sub("", text))}

    @cached_property
    def _mendable(self) -> dict[str, dict[str, str]]:
        """By their first letter, and then by their letters with none doubled."""
        mendable: dict[str, dict[str, str]] = {}
        for (name, _), listing in self._listings:
            if name not in _MENDED_FROM:
                continue
            proper = ",".join(listing.split(",")[:_PROPER_SPELLINGS])
            for word, *others in sorted(_phrases(proper)):
                if not others and len(word) >= _MENDED_FROM[name]:
                    mendable.setdefault(word[0], {}).setdefault(_squeezed(word), word)
        return mendable

    def has(self, word: str, name: str) -> bool:
        return any(each == name for each, _ in self.entries.get((word,), ()))

    def mended(self, word: str) -> str | None:
        """The word of dates for which this is a slip of one letter, doubled letters aside."""
        if len(word) < 5 or word in self.words:
            return None
        typed = _squeezed(word)
        for squeezed, meant in self._mendable.get(word[0], {}).items():
            if abs(len(typed) - len(squeezed)) <= 1 and _is_one_slip(typed, squeezed):
                is_a_word = any(word in each.words for each in vocabularies().values())
                return None if is_a_word else meant
        return None

    def may_be_short_for_a_time(self, word: str) -> bool:
        """Whether this unknown word may abbreviate one of dates, as "aft" and "sbre" do."""
        if len(word) < 3 or word in self.words:
            return False
        return any(_abbreviates(word, each) for each in self._mendable.get(word[0], {}).values())

    def is_built_on_a_day(self, word: str) -> bool:
        """Whether an unknown word ends as the name of a day does."""
        return word not in self.words and any(
            self.has(word[start:], name) for start in range(2, len(word) - 4) for name in _DAYS
        )


@cache
def vocabularies() -> dict[str, Vocabulary]:
    notation = tomllib.loads(_NOTATION.read_text("utf-8"))
    return {
        path.parent.name: Vocabulary(
            path.parent.name, [notation, tomllib.loads(path.read_text("utf-8"))]
        )
        for path in sorted(_LOCALES.glob(f"*/{_FILE}"))
    }


def vocabulary_of(lang: str | None) -> Vocabulary:
    return vocabularies().get(lang or _FALLBACK) or vocabularies()[_FALLBACK]


def _listings(file: Mapping[str, Any]) -> Iterator[tuple[Entry, str]]:
    """`[words]` holds the classes whose words all mean the same. Any other table is one class."""
    for name, table in file.items():
        if not isinstance(table, dict):
            continue
        for key, listing in table.items():
            if name == "words":
                yield (key, None), listing
            else:
                yield (name, int(key) if key.lstrip("-").isdecimal() else key), listing


def _phrases(listing: str) -> set[tuple[str, ...]]:
    template = f"({fold(listing).replace(',', '|')})"
    # On a phone, "d'heure" is often "dheure", and "week-end" is "weekend".
    texts = expand(template)
    texts += [_JOINT.sub("", text) for text in texts if "'" in text or "-" in text]
    # Many phrases share their words, which are then held once.
    return {tuple(map(sys.intern, spellings(text))) for text in texts} - {()}


def _abbreviates(short: str, word: str) -> bool:
    """Whether it is the word's beginning, or its first letter, its last and some between."""
    letters = iter(word)
    is_contracted = short[-1] == word[-1] and all(letter in letters for letter in short)
    return word.startswith(short) or (is_contracted and not _VOWELS.intersection(short[1:-1]))


def _squeezed(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word))


def _is_one_slip(typed: str, meant: str) -> bool:
    """Whether one letter is missing, added, wrong, or swapped with the next."""
    if typed[1:2] != meant[1:2] and typed[-2:] != meant[-2:] and len(typed) > 4:
        return False  # which settles most pairs at once
    pairs = enumerate(zip(typed, meant, strict=False))
    same = next(
        (place for place, (one, other) in pairs if one != other), min(len(typed), len(meant))
    )
    typed, meant = typed[same:], meant[same:]
    is_swap = typed[:2] == meant[1::-1] and typed[2:] == meant[2:]
    return is_swap or typed[1:] in (meant, meant[1:]) or typed == meant[1:]
