"""Whether two words are the same to a person: through endings, slips, and other names."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from bro.language.wordlists import groups, language_of, listed
from bro.text import is_unspaced, words

SAME = 1.0
INFLECTED = 0.9
SYNONYM = 0.85
MISSPELT = 0.75

_SHORTEST_STEM = 3
_SHORTEST_ABBREVIATION = 4
_SHORTEST_MISSPELT = 5
_TWO_SLIPS_FROM = 9
# A capital that opens neither the text nor a sentence.
_NAME = re.compile(r"(?<=[^\s.!?¿¡:\n])[ '’]+([^\W\d_a-zß-ÿ][^\W\d_]+)")


@dataclass(frozen=True)
class Term:
    """A folded word that names something. A proper name has no endings: Louis is not Louise."""

    word: str
    is_name: bool = False


def terms(text: str, lang: str, *, without: Collection[str] = ()) -> list[Term]:
    """The words of `text` that name something, for an owner who speaks `lang`.

    The words in `without` are left out too.
    """
    said = words(text)
    empty = listed("empty", lang) | listed("empty", language_of(said, lang))
    names = names_in(text)
    return [
        Term(word, word in names)
        for word in dict.fromkeys(said)
        if word not in without and _names_something(word, empty, names)
    ]


def names_in(text: str) -> set[str]:
    """The folded words that `text` capitalises in mid-sentence."""
    if text.isupper() or text.istitle():
        return set()
    # A whole word in capitals is more often shouted than named, unless it is as short as a sign.
    names = [each for each in _NAME.findall(text) if not each.isupper() or len(each) <= 4]
    return set(words(" ".join(names)))


def is_determined(name: str, text: str) -> bool:
    """Whether an article or a possessive comes just before `name` in `text`."""
    return not listed("articles").isdisjoint(words(text.partition(name)[0])[-1:])


def asking_words() -> frozenset[str]:
    """The words that say that something is asked for, and not what."""
    return listed("asking")


def unsaid_words() -> frozenset[str]:
    """The words for what a note tells without saying so: "locker 114" gives a number."""
    return listed("unsaid")


def is_an_attribute(term: Term) -> bool:
    """Whether `term` is what many things have one of, as a code or a telephone number."""
    return term.word in listed("attributes")


def says_it_changed(text: str) -> bool:
    """Whether `text` presents a fact as replacing an older one."""
    return not listed("changes").isdisjoint(words(text))


def means_all(text: str) -> bool:
    """Whether `text` holds a word such as "all" or "both"."""
    return not listed("every").isdisjoint(words(text))


def excepted(text: str) -> list[str]:
    """The folded words that `text` leaves out of "all", as in "all but the leeks"."""
    said = words(text)
    places = [place for place, word in enumerate(said) if word in listed("exceptions")]
    return said[places[0] + 1 :] if places and means_all(" ".join(said[: places[0]])) else []


def split_items(text: str, lang: str) -> list[str]:
    """The items that `text` enumerates in `lang`, each without its bullet or its article."""
    joints = "|".join(map(re.escape, listed("conjunctions", lang)))
    pieces = re.split(rf"[;\n]|,(?!\d)|\s[+&]\s|\s(?:{joints})\s", text, flags=re.IGNORECASE)
    items = (_without_article(piece.strip(" \t-•*.!"), lang) for piece in pieces)
    return [item for item in items if item]


def is_joined(text: str, lang: str) -> bool:
    """Whether `text` holds what joins two items in `lang`, such as "and"."""
    return not listed("conjunctions", lang).isdisjoint(words(text))


def without_asides(text: str, lang: str) -> str:
    """`text` from its first word that names something in `lang` to its last."""
    pieces = text.split()
    opening = listed("apologies") | listed("asides", lang)
    while pieces and not terms(pieces[0], lang, without=opening):
        del pieces[0]
    closing = opening | listed("small_talk", lang) | listed("yes", lang)
    while pieces and not terms(pieces[-1], lang, without=closing):
        del pieces[-1]
    return " ".join(pieces).strip(",.;:!?")


def closeness(term: Term, among: Iterable[str]) -> float:
    """How well the best of the folded words in `among` stands for `term`: from 0 to `SAME`."""
    return max((_closeness(term.word, word, term.is_name) for word in among), default=0.0)


def coverage(wanted: Sequence[Term], among: Collection[str]) -> float:
    """The mean `closeness` of the `wanted` terms to the folded words in `among`."""
    return sum(closeness(term, among) for term in wanted) / len(wanted) if wanted else 0.0


def abbreviates(term: Term, among: Iterable[str]) -> bool:
    """Whether `term` is the beginning of one of the folded words in `among`, as "physio" is."""
    is_long_enough = len(term.word) >= _SHORTEST_ABBREVIATION and not term.is_name
    return is_long_enough and any(word.startswith(term.word) for word in among)


def stems(word: str) -> frozenset[str]:
    """A folded `word`, and what is left of it without each ending that it has."""
    return _stems(word)


def synonyms(word: str) -> frozenset[str]:
    """The other names of a folded `word`."""
    return frozenset(other for stem in _stems(word) for other in _synonyms().get(stem, ()))


def is_slip(typed: str, word: str) -> bool:
    """Whether `typed` is `word` with a letter dropped, added, changed or swapped; two if long."""
    longest = max(len(typed), len(word))
    if longest < _SHORTEST_MISSPELT or typed[:1] != word[:1] or not (typed + word).isalpha():
        return False
    allowed = 2 if longest >= _TWO_SLIPS_FROM else 1
    # Between short words, one changed letter is more often another word: "poire" and "poste".
    may_change = longest > _SHORTEST_MISSPELT
    return _is_within(typed, word, allowed, may_change)


def _names_something(word: str, empty: Collection[str], names: Collection[str]) -> bool:
    if word in empty:
        return word in names and len(word) > 2
    return len(word) > 1 or word.isdecimal() or is_unspaced(word)


def _without_article(item: str, lang: str) -> str:
    while found := re.match(r"(\w+)(?:['’]\s*|\s+)(?=\S)", item):
        if found[1].lower() not in listed("articles", lang) or found[1].istitle():
            break
        item = item[found.end() :]
    return item


@lru_cache(maxsize=4096)
def _closeness(typed: str, word: str, is_name: bool) -> float:
    if typed == word:
        return SAME
    if is_name:
        if typed.removesuffix("s") == word.removesuffix("s"):
            return INFLECTED
        is_jumbled = set(typed) == set(word) and is_slip(typed, word)
        return MISSPELT if is_jumbled else 0.0
    if not _stems(typed).isdisjoint(_stems(word)):
        return INFLECTED
    if not synonyms(typed).isdisjoint(_stems(word)):
        return SYNONYM
    is_misspelt = is_slip(typed, word) or is_slip(typed.removesuffix("s"), word.removesuffix("s"))
    return MISSPELT if is_misspelt else 0.0


@lru_cache(maxsize=4096)
def _stems(word: str) -> frozenset[str]:
    cut = (word.removesuffix(ending) for ending in listed("endings"))
    return frozenset({word, *(stem for stem in cut if len(stem) >= _SHORTEST_STEM)})


@cache
def _synonyms() -> dict[str, set[str]]:
    table: dict[str, set[str]] = {}
    for group in groups("synonyms"):
        for word in group:
            table.setdefault(word, set()).update(group)
    return table


def _is_within(left: str, right: str, slips: int, may_change: bool) -> bool:
    if abs(len(left) - len(right)) > slips:
        return False
    while left and right and left[0] == right[0]:
        left, right = left[1:], right[1:]
    if not left or not right:
        return len(left + right) <= slips
    if slips == 0:
        return False
    repairs = [(left[1:], right), (left, right[1:])]
    if may_change:
        repairs.append((left[1:], right[1:]))
    if left[:2] == right[1::-1]:
        repairs.append((left[2:], right[2:]))
    return any(_is_within(*pair, slips - 1, may_change) for pair in repairs)
