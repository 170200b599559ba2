"""What a request names only to leave it out: "keep the dentist, it is squash that is off"."""

from bro.language import dates, matching, mood
from bro.language.sentence import Plain
from bro.models.intents.wording import Wording

_SPARING = ("remove", "complete", "change")


def slots(wording: Wording, text: str, lang: str, intent: str) -> dict[str, list[str]]:
    """The text's slots. A clause that spares something is tagged as that, and as nothing else."""
    if intent not in _SPARING or not mood.is_negated(text):
        return wording.slots(text, lang, intent)
    clauses = mood.clauses(text)
    spared = [each for each in clauses if _spares(wording, each, lang, intent)]
    rest = ", ".join(each for each in clauses if each not in spared)
    tagged = wording.slots(rest, lang, intent) if spared else {}
    if "thing" not in tagged:
        return wording.slots(text, lang, intent)
    return tagged | {"except": spared}


def _spares(wording: Wording, clause: str, lang: str, intent: str) -> bool:
    """ "No need for milk" is negated too, and still asks for a removal."""
    if not mood.is_negated(clause) or not matching.terms(clause, lang):
        return False
    if intent == "complete" or mood.forbids(clause):
        return True
    if intent == "change":  # but "not Friday" is part of the change
        return "thing" in wording.slots(clause, lang, intent) and not dates.spans(clause, lang)
    return wording.likeliest(clause, lang)[0] == Plain.FORBID
