"""Which texts answer a question, by their words alone.

A text that shares the question's frame but not its subject is the worst answer there is: asked
about one child's allergy, it gives another's. So the subject must be there, and the rest ranks.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from bro.api import Sentence, matching
from bro.text import words

Key = TypeVar("Key")
Term = matching.Term

_SUBJECT_WEIGHT = 2
_AS_GOOD = 0.93


@dataclass(frozen=True)
class Question:
    terms: Sequence[Term]
    subject: Sequence[Term]

    @classmethod
    def read(cls, sentence: Sentence, lang: str, kind_words: Collection[str]) -> "Question":
        tagged = set(words(" ".join(sentence.slots("thing"))))
        tagged = tagged - matching.unsaid_words() or tagged
        dropped = {*matching.asking_words(), *kind_words} - tagged
        terms = matching.terms(sentence, lang, without=dropped)
        return cls(terms, [term for term in terms if term.word in tagged or term.is_name])

    def weight(self, term: Term) -> float:
        if term in self.subject:
            return _SUBJECT_WEIGHT
        # A figure in a question is often the guess to be checked.
        return 1 if term.word.isalpha() else 0.3


@dataclass(frozen=True)
class Verdict(Generic[Key]):
    """`is_whole` is false when the texts are about the right thing, but lack what was asked."""

    best: Sequence[Key] = ()
    is_whole: bool = False
    is_by_meaning: bool = False


def judge(question: Question, texts: Mapping[Key, str]) -> Verdict[Key]:
    found = _closeness(question, texts)
    known = {term for terms in found.values() for term in terms}
    scores = {
        key: sum(question.weight(term) * closeness for term, closeness in terms.items())
        for key, terms in found.items()
        if _is_about_it(question, terms, known, _siblings(found, key))
    }
    if not scores:
        return Verdict()
    best = [key for key, score in scores.items() if score >= _AS_GOOD * max(scores.values())]
    held = {term for key in best for term in found[key]}
    lacking = [term for term in question.terms if term not in held and term.word.isalpha()]
    # A newer text that says "moved" or "now" answers better than an older one with more words.
    changed = [
        key
        for key in scores
        if key not in best
        and matching.says_it_changed(texts[key])
        and held - found[key].keys() <= set(question.terms) - set(question.subject)
        and len(found[key]) >= len(held) - 1
    ]
    return Verdict([*best, *changed], is_whole=known.isdisjoint(lacking))


def _closeness(question: Question, texts: Mapping[Key, str]) -> dict[Key, dict[Term, float]]:
    """A word that some text holds as it is typed is no slip for another."""
    found: dict[Key, dict[Term, float]] = {key: {} for key in texts}
    held = {key: (set(words(text)), matching.names_in(text)) for key, text in texts.items()}
    for term in question.terms:
        row = {key: _best(term, *held[key]) for key in texts}
        is_spelt_right = max(row.values(), default=0) >= matching.SYNONYM
        for key, closeness in row.items():
            if closeness >= (matching.SYNONYM if is_spelt_right else matching.MISSPELT):
                found[key][term] = closeness
    return found


def _best(term: Term, held: set[str], names: set[str]) -> float:
    as_name = matching.closeness(Term(term.word, is_name=True), names)
    return max(as_name, matching.closeness(term, held - names))


def _siblings(found: Mapping[Key, Mapping[Term, float]], key: Key) -> int:
    """How many texts hold just the same words of the question."""
    return sum(terms.keys() == found[key].keys() for terms in found.values())


def _is_about_it(
    question: Question, held: Collection[Term], known: Collection[Term], siblings: int
) -> bool:
    if not held:
        return False
    if not question.subject:
        wanted = [term for term in question.terms if term.word.isalpha()]
        return len(held) >= len(wanted) or (2 * len(held) >= len(wanted) and siblings == 1)
    lacking = [term for term in question.subject if term not in held]
    if not lacking:
        return True
    if len(lacking) == len(question.subject) or siblings > 1:
        return False
    # "Password" alone is what every account's note has.
    names_only_an_attribute = all(matching.is_an_attribute(term) for term in held)
    return not (names_only_an_attribute or any(each.is_name or each in known for each in lacking))
