"""What a request names only to leave it out: "keep the dentist, it is squash that is off"."""

import math
from itertools import pairwise

from bro.language import dates, matching, mood
from bro.language.sentence import Intent, Plain
from bro.language.wordlists import listed
from bro.models.intents.wording import Wording
from bro.text import words

_SPARING = (Intent.REMOVE, Intent.COMPLETE, Intent.CHANGE)
_FEWEST_WORDS = 4
_UNLIKELY = 0.15
_LIKELY = 0.5


def slots(wording: Wording, text: str, lang: str, intent: str) -> dict[str, list[str]]:
    """The text's slots. A clause that spares something is tagged as that, and as nothing else."""
    clauses = mood.clauses(text)
    if intent not in _SPARING or len(clauses) < 2:
        return wording.slots(text, lang, intent)
    spared = [each for each in clauses if _spares(wording, each, lang, intent)]
    # "The turnips, though, are still needed": the subject stands apart.
    spared += [
        subject
        for subject, clause in pairwise(clauses[1:])
        if _says_it_stays(clause) and _takes_away(wording, subject, lang) < _LIKELY
    ]
    rest = ", ".join(each for each in clauses if each not in spared)
    tagged = wording.slots(rest, lang, intent) if spared else {}
    if "thing" not in tagged or wording.likeliest(rest, lang)[0] not in _SPARING:
        return wording.slots(text, lang, intent)
    # A word that both have, as "dentist" in two appointments, spares nothing.
    others = (word for word in words(" ".join(spared)) if word not in words(rest))
    return tagged | {"except": [" ".join(others)]}


def _spares(wording: Wording, clause: str, lang: str, intent: str) -> bool:
    """ "No need for milk" is negated too, and still asks for a removal."""
    if not matching.terms(clause, lang):
        return False
    if not mood.is_negated(clause):
        if _says_it_stays(clause):
            return True
        is_a_sentence = len(words(clause)) >= _FEWEST_WORDS and intent != Intent.CHANGE
        return is_a_sentence and _takes_away(wording, clause, lang) < _UNLIKELY
    if intent == Intent.COMPLETE or mood.forbids(clause):
        return True
    if intent == Intent.CHANGE:  # but "not Friday" is part of the change
        return "thing" in wording.slots(clause, lang, intent) and not dates.spans(clause, lang)
    return wording.likeliest(clause, lang)[0] == Plain.FORBID


def _says_it_stays(clause: str) -> bool:
    return not listed("staying").isdisjoint(words(clause))


def _takes_away(wording: Wording, clause: str, lang: str) -> float:
    """How likely it is to remove a thing or to tick it off, which are easily confused."""
    scores = wording.scores(clause, lang)
    return math.exp(scores[Intent.REMOVE]) + math.exp(scores[Intent.COMPLETE])
