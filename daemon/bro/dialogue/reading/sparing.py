"""What a request names only to leave it out: "keep the dentist, it is squash that is off"."""

import math

from bro.language import dates, matching, mood
from bro.language.sentence import Intent, Plain
from bro.language.wordlists import listed
from bro.models.intents.wording import Wording
from bro.text import words

_SPARING = (Intent.REMOVE, Intent.COMPLETE, Intent.CHANGE)
_FEWEST_WORDS = 4
_OPENING_WORDS = 3
_UNLIKELY = 0.15


def slots(wording: Wording, text: str, lang: str, intent: str) -> dict[str, list[str]]:
    """The text's slots. A clause that spares something is tagged as that, and as nothing else."""
    clauses = mood.clauses(text)
    if intent not in _SPARING or len(clauses) < 2:
        return wording.slots(text, lang, intent)
    chances = {each: _chance_of_an_order(wording, each, lang, intent) for each in clauses}
    best = max(chances.values())
    spared = [
        each
        for each in clauses
        if _spares(wording, each, lang, intent) or (chances[each] < best and _says_it_stays(each))
    ]
    rest = ", ".join(each for each in clauses if each not in spared)
    tagged = wording.slots(rest, lang, intent) if spared else {}
    names_its_thing = "thing" in tagged and wording.likeliest(rest, lang)[0] in _SPARING
    if not (spared and (names_its_thing or _opens_with_an_order(rest))):
        return wording.slots(text, lang, intent)
    # A word that both have, as "dentist" in two appointments, spares nothing.
    others = (word for word in words(" ".join(spared)) if word not in words(rest))
    return tagged | {"except": [" ".join(others)]}


def _spares(wording: Wording, clause: str, lang: str, intent: str) -> bool:
    """ "No need for milk" is negated too, and still asks for a removal."""
    if not matching.terms(clause, lang):
        return False
    if not mood.is_negated(clause):
        is_a_sentence = len(words(clause)) >= _FEWEST_WORDS and intent != Intent.CHANGE
        return is_a_sentence and _chance_of_an_order(wording, clause, lang, intent) < _UNLIKELY
    if intent == Intent.COMPLETE or mood.forbids(clause):
        return True
    if intent == Intent.CHANGE:  # but "not Friday" is part of the change
        return "thing" in wording.slots(clause, lang, intent) and not dates.spans(clause, lang)
    return wording.likeliest(clause, lang)[0] == Plain.FORBID


def _says_it_stays(clause: str) -> bool:
    """As "Léonie's still stands" does."""
    return not listed("staying").isdisjoint(words(clause))


def _chance_of_an_order(wording: Wording, clause: str, lang: str, intent: str) -> float:
    return 1.0 if _opens_with_an_order(clause) else math.exp(wording.scores(clause, lang)[intent])


def _opens_with_an_order(clause: str) -> bool:
    """Its verb is surer than the experts, whom an odd name misleads."""
    verbs = listed("erasing") | listed("ticking")
    return not verbs.isdisjoint(words(clause)[:_OPENING_WORDS]) and not mood.is_negated(clause)
