"""One language's words for dates, read from `locales/LANG/dates.toml`."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from bro.language.dates.parsing.templates import expand
from bro.language.dates.parsing.tokens import spellings

_LOCALES = Path(__file__).parents[2] / "locales"
_NOTATION = Path(__file__).with_name("notation.toml")
_FILE = "dates.toml"
_FALLBACK = "en"

# A slip in one of these is mended. Shorter words have too many real neighbours.
_MENDED_FROM = {"weekday": 5, "days_ahead": 5, "month": 6, "unit": 6, "period": 7, "next_after": 7}
_DAYS = ("days_ahead", "weak_days_ahead", "weekday", "today_period")

Meaning = int | str | None
Entry = tuple[str, Meaning]  # a class of words, and what this word means within it


class Vocabulary:
    def __init__(self, lang: str, files: Sequence[Mapping[str, Any]]) -> None:
        self.lang = lang
        self.day_first: bool = files[-1]["day_first"]
        self.plural_endings = tuple(files[-1]["plural_endings"])
        self.entries: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        for file in files:
            for entry, listing in _listings(file):
                for phrase in _phrases(listing):
                    self.entries[phrase].append(entry)
        self.entries = dict(self.entries)
        self.prefixes = {each[:size] for each in self.entries for size in range(1, len(each) + 1)}
        self.words = {word for phrase in self.entries for word in phrase}
        self.time_words = {
            word
            for phrase, entries in self.entries.items()
            if any(name not in ("common", "not_a_slip", "determiner") for name, _ in entries)
            for word in phrase
        }
        self._mendable: dict[str, list[str]] = defaultdict(list)
        for (word, *others), entries in self.entries.items():
            if not others and any(len(word) >= _MENDED_FROM.get(name, 99) for name, _ in entries):
                self._mendable[word[0]].append(word)

    def has(self, word: str, name: str) -> bool:
        return any(each == name for each, _ in self.entries.get((word,), ()))

    def mended(self, word: str) -> str | None:
        """The word of dates for which this is a slip of one letter, doubled letters aside."""
        if len(word) < 5 or any(word in each.words for each in vocabularies().values()):
            return None
        squeezed = _squeezed(word)
        known = self._mendable.get(word[0], ())
        return next((each for each in known if _is_one_slip(squeezed, _squeezed(each))), None)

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
    texts = [text for each in listing.split(",") for text in expand(each) if text]
    # On a phone, "d'heure" is often "dheure", and "week-end" is "weekend".
    texts += [re.sub("['-]", "", text) for text in texts if re.search(r"\w['-]\w", text)]
    return set(map(spellings, texts))


@lru_cache(maxsize=1024)
def _squeezed(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


def _is_one_slip(typed: str, meant: str) -> bool:
    """Whether one letter is missing, added, wrong, or swapped with the next."""
    if abs(len(typed) - len(meant)) > 1:
        return False
    pairs = enumerate(zip(typed, meant, strict=False))
    same = next(
        (place for place, (one, other) in pairs if one != other), min(len(typed), len(meant))
    )
    typed, meant = typed[same:], meant[same:]
    is_swap = typed[:2] == meant[1::-1] and typed[2:] == meant[2:]
    return is_swap or typed[1:] in (meant, meant[1:]) or typed == meant[1:]
