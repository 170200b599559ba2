"""What a request names only to leave it out: "keep the dentist, it is squash that is off"."""

from bro.language import dates, matching, mood
from bro.language.sentence import Plain
from bro.models.intents.wording import Wording

SLOT = "except"

_SPARING = ("remove", "complete", "change")


def spared_clauses(wording: Wording, text: str, lang: str, intent: str) -> list[str]:
    """The negated clauses that ask for something else, when another clause asks for `intent`."""
    if intent not in _SPARING or not mood.is_negated(text):
        return []
    clauses = [each for each in mood.clauses(text) if matching.terms(each, lang)]
    plain = [each for each in clauses if not mood.is_negated(each)]
    if not any("thing" in wording.slots(each, lang, intent) for each in plain):
        return []
    return [each for each in clauses if each not in plain and _spares(wording, each, lang, intent)]


def _spares(wording: Wording, clause: str, lang: str, intent: str) -> bool:
    """ "No need for milk" is negated too, and still asks for a removal."""
    if intent == "complete" or mood.forbids(clause):
        return True
    if intent == "change":  # but "not Friday" is part of the change
        return "thing" in wording.slots(clause, lang, intent) and not dates.spans(clause, lang)
    return wording.likeliest(clause, lang)[0] == Plain.FORBID
