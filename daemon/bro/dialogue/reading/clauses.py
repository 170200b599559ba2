"""Splitting a message that holds several requests."""

from bro.dialogue.reading.references import without_times
from bro.language import dates, matching, mood
from bro.language.margin import NO_COMMAND
from bro.language.sentence import Intent, Plain
from bro.models.intents.wording import Wording
from bro.text import words

_LONGEST = 400
_FEWEST_WORDS = 4
_MOST_TRIED = 4
# How likely each side must be as a request: where the model sees a join, and at any "and" or comma.
_AT_A_JOIN = 0.5
_AT_ANY_JOINT = 0.8
_NO_REQUEST = {
    *Plain,
    NO_COMMAND,
    Intent.YES,
    Intent.NO,
    Intent.MORE,
    Intent.KEEP_THAT,
    Intent.UNDO,
} - {Plain.QUESTION}
# With no slot, these are only the opening or the end of the other side.
_NEEDS_A_SLOT = {
    Intent.REMIND,
    Intent.REC,
    Intent.LIST_ADD,
    Intent.CHANGE,
    Intent.REMOVE,
    Intent.COMPLETE,
    Plain.QUESTION,
}
# After a plain "and", a few words easily pass for anything else.
_OPENS_PLAINLY = {Intent.REMIND, Intent.REC, Intent.LIST_ADD, Intent.LIST_SHOW, Plain.QUESTION}
_NEW = {Intent.REMIND, Intent.APPOINTMENT}
_TIMED = {*_NEW, Intent.CHANGE}
# These take several things, so an "and" in the middle of one joins no second request.
_ENUMERATING = {Intent.LIST_ADD, Intent.COMPLETE, Intent.REMOVE, Intent.REOPEN}


def split_requests(wording: Wording, text: str, lang: str) -> list[str]:
    """The requests in a message: itself, unless each side of some joint stands alone."""
    if len(text) > _LONGEST or len(words(text)) < _FEWEST_WORDS or mood.is_forwarded(text):
        return [text]
    if wording.likeliest(text, lang)[0] == Plain.PASTED:
        return [text]
    if allowed := _after_a_ban(wording, text, lang):
        return [allowed]
    joints = dict.fromkeys(wording.joins(text, lang), _AT_A_JOIN)
    for span in mood.joints(text)[:_MOST_TRIED]:
        joints.setdefault(span, _AT_ANY_JOINT)
    for (start, end), least in joints.items():
        if len(matching.terms(text[start:end], lang)) > 1 or _cuts_a_time(text, start, lang):
            continue
        left = text[:start].strip(" ,;\n") + "?" * ("?" in text[start:end])
        right = text[end:].strip(" ,;:\n")
        is_joined = mood.has_a_joining_word(text[start:end])
        if not is_joined and _is_a_preamble(wording, left, right, lang):
            continue
        if _are_two_requests(wording, left, right, lang, least):
            return [*split_requests(wording, left, lang), *split_requests(wording, right, lang)]
    return [text]


def _after_a_ban(wording: Wording, text: str, lang: str) -> str | None:
    """The request in "don't touch the piano, but cancel the notary"."""
    ban, *others = mood.clauses(text)
    if len(others) != 1 or not mood.is_negated(ban) or mood.is_negated(others[0]):
        return None
    if Plain.FORBID not in (wording.likeliest(ban, lang)[0], wording.likeliest(text, lang)[0]):
        return None
    intent = _request(wording, others[0], lang, _AT_ANY_JOINT)
    names_its_thing = intent is not None and "thing" in wording.slots(others[0], lang, intent)
    return others[0] if names_its_thing and intent != Plain.QUESTION else None


def _cuts_a_time(text: str, position: int, lang: str) -> bool:
    return any(span.start < position < span.end for span in dates.spans(text, lang))


def _is_a_preamble(wording: Wording, left: str, right: str, lang: str) -> bool:
    """A few words of explanation pass for almost any request, though never for sure."""
    for side in (left, right):
        intent, chance = wording.likeliest(side, lang)
        if intent in _NEW and _has_its_own_time(side, lang):
            continue
        if chance < _AT_ANY_JOINT or (intent in _NEW and not wording.slots(side, lang, intent)):
            return True
    return False


def _are_two_requests(wording: Wording, left: str, right: str, lang: str, least: float) -> bool:
    second = _request(wording, right, lang, _AT_A_JOIN)
    first = _request(wording, left, lang, _AT_A_JOIN) if second else None
    if first is None or second is None:
        return False
    # A bare appointment that comes first is what the rest is about.
    if first == Intent.APPOINTMENT or (first == second and first in _ENUMERATING):
        return False
    # "The rent is due on the 5th, ping me at ten": the second only gives the first its hour.
    is_about_the_first = not wording.slots(right, lang, second)
    if is_about_the_first and (first == second or {first, second} <= _TIMED):
        return False
    # With no word that asks for anything, it is one more thing of the same enumeration.
    is_asked = second == Plain.QUESTION and mood.is_question(right)
    is_told = is_asked or wording.vocabulary.is_told(second, words(right))
    if first in _ENUMERATING and second not in (*_TIMED, Intent.REC) and not is_told:
        return False
    # In "tick figs and tea on the market list", the second side has no verb of its own.
    items = wording.slots(right, lang, second).get("item", ())
    if first in _ENUMERATING and any(map(right.startswith, items)):
        return "list" in wording.slots(left, lang, first)
    if least == _AT_A_JOIN:
        return True
    if second in _TIMED and _has_its_own_time(right, lang):
        # "The van comes at 9" explains a reminder, where "Friday 6pm gym" is another.
        is_a_reason = second == Intent.APPOINTMENT and not dates.leading(right, lang).phrases
        is_like_the_first = first in _TIMED and _has_its_own_time(left, lang)
        if (is_like_the_first and not is_a_reason) or first in _ENUMERATING:
            return True
    is_likely = wording.likeliest(right, lang)[1] >= least
    return is_likely and second in _OPENS_PLAINLY and first != second


def _has_its_own_time(clause: str, lang: str) -> bool:
    return dates.scan(clause, lang).hour is not None


def _request(wording: Wording, clause: str, lang: str, least: float) -> str | None:
    """The clause's intent, if it is likely enough to be a whole request."""
    if len(words(clause)) < 2:
        return None
    intent, chance = wording.likeliest(clause, lang)
    if intent in _NO_REQUEST or chance < least:
        return None
    terms = [term.word for term in matching.terms(without_times(clause, lang), lang)]
    if not terms and dates.answer(clause, lang).is_whole:  # part of the other side's time
        return None
    if intent not in _NEEDS_A_SLOT or wording.slots(clause, lang, intent).keys() - {"list"}:
        return intent
    # The tagger may miss a reminder's subject, which is then what follows the word that asks.
    return intent if intent == Intent.REMIND and len(terms) > 1 else None
