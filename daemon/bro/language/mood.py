"""What a sentence does: ask for something, ask about it, forbid it, agree, or quote someone."""

import re
from functools import cache

from bro.language.lexicon import NEGATIONS, plain_words
from bro.language.wordlists import expression, listed
from bro.text import Folded, fold, words

_THUMBS = "👍👎"
# As messengers copy a conversation: "[08/03 21:14] Ana: …" or "8/3/27, 21:14 - Ana: …".
_CHAT_LOG = r"\[[^\]]{0,20}\d[:h]\d\d[^\]]{0,20}\]|[\d/.]{6,10},? \d?\d:\d\d ?(?:[ap]m )?- "


@cache
def _courtesy() -> re.Pattern[str]:
    greetings = rf"(?:[¿¡ ,]|{expression('courtesy')}\b)*"
    return re.compile(rf"{greetings}(?P<request>{expression('polite_requests')} )?")


def without_courtesy(sentence: Folded) -> tuple[int, int]:
    """The span of `sentence` left once "hey, could you please" and "…, thanks" are taken off."""
    opening = _courtesy().match(sentence.text)
    closing = re.search(rf"[ ,]+{expression('thanks')}[ .!?]*$", sentence.text)
    return opening.end() if opening else 0, closing.start() if closing else len(sentence.text)


def is_question(text: str) -> bool:
    """Whether `text` asks about something. "Could you stop watching X?" is a request instead."""
    folded = fold(text)
    opening = _courtesy().match(folded)
    assert opening is not None
    rest = folded[opening.end() :]
    if re.match(expression("asking"), rest):
        return True
    if opening["request"]:
        return False
    if folded.rstrip(" !.").endswith("?") or "¿" in folded:
        return True
    return re.match(rf"{expression('question_openers')}\b", rest) is not None


def has_a_question_word(text: str) -> bool:
    """Whether `text` is a question, or holds a word such as "when", wherever it stands."""
    return is_question(text) or not listed("question_words").isdisjoint(words(text))


def hints_at_a_question(text: str) -> bool:
    """Whether `text` has a question mark, a question word, or a word such as "forgot"."""
    return "?" in text or has_a_question_word(text) or not listed("asking").isdisjoint(words(text))


def is_negated(text: str) -> bool:
    """Whether `text` holds a negation, in any language."""
    return not NEGATIONS.isdisjoint(plain_words(fold(text)))


def is_forwarded(text: str) -> bool:
    """Whether `text` opens as a forwarded message, a quotation or a copied chat does."""
    opening = fold(text[:200])
    header = rf">|{_CHAT_LOG}|[\W_]*{expression('forwarded')}"
    speakers = re.findall(r"^\w{2,20}: \S", text[:1000], re.MULTILINE)
    is_a_chat = len(speakers) > len({each[:-1] for each in speakers}) > 1  # one speaks twice
    return is_a_chat or re.match(header, opening) is not None


def forbids(text: str) -> bool:
    """Whether `text` says not to do something, only supposes it, or ends by taking it back."""
    folded = Folded(text)
    start, _ = without_courtesy(folded)
    withdrawal = rf" {expression('contrasts')},? {expression('withdrawing')}\W*$"
    if re.search(withdrawal, folded.text):
        return True
    return re.match(expression("forbidding"), folded.text[start:]) is not None


def gives_up(text: str) -> bool:
    """Whether `text` only says "never mind", with or without a reason."""
    opening = "|".join(map(re.escape, listed("no") | listed("apologies")))
    found = re.match(rf"(?:(?:{opening})\W+){{0,3}}{expression('withdrawing')}\b", fold(text))
    if found is None:
        return False
    rest = found.string[found.end() :]
    return not words(rest) or is_a_reason(rest)


def is_a_reason(text: str) -> bool:
    """Whether `text` opens as an explanation does, with a word such as "I" or "we"."""
    return not listed("reasons").isdisjoint(words(text)[:1])


def is_content(text: str) -> bool:
    """Whether `text` says to leave things as they are, as "never mind, keep it" does."""
    said = words(text)
    is_withdrawal = re.search(rf"\b{expression('withdrawing')}\b", fold(text)) is not None
    return is_withdrawal and not listed("content").isdisjoint(said)


def joints(text: str) -> list[tuple[int, int]]:
    """The spans of `text` at which one request could end and another begin."""
    folded = Folded(text)
    joining = expression("joining")
    found = re.finditer(rf"[.?;,] (?:{joining},? )?|(?<= ){joining} ", folded.text)
    return [(folded.position(each.start()), folded.position(each.end())) for each in found]


def has_a_joining_word(text: str) -> bool:
    """Whether `text` holds a word such as "and" or "then"."""
    return re.search(rf"\b{expression('joining')}\b", fold(text)) is not None


def clauses(text: str) -> list[str]:
    """The parts of `text` between its commas, stops and words such as "but"."""
    folded = Folded(text)
    contrast = expression("contrasts")
    breaks = re.finditer(rf"[,;.!] (?:{contrast} )?| {contrast} ", folded.text)
    edges = [0, *(edge for each in breaks for edge in each.span()), len(folded.text)]
    return [folded.source(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]


def is_small_talk(text: str) -> bool:
    """Whether `text` only greets, thanks or nods, if it has any word at all."""
    lists = ("small_talk", "yes", "mild", "around_answers")
    is_polite = all(any(word in listed(each) for each in lists) for word in words(text))
    return is_polite and (not listed("small_talk").isdisjoint(words(text)) or len(words(text)) < 3)


def agrees(text: str, *, firmly: bool = False) -> bool | None:
    """True if `text` only says yes, False if it only says no, and None if it says anything else.

    Args:
        text: The owner's message.
        firmly: An "ok" is not enough for a yes.
    """
    said = {re.sub(r"(.)\1{2,}", r"\1", word) for word in plain_words(fold(text))}
    said |= {thumb for thumb in _THUMBS if thumb in text}
    yes, mild, no = listed("yes"), listed("mild"), listed("no")
    if not said <= yes | mild | no | listed("around_answers") or "?" in text:
        return None
    if said & listed("hesitations") and not said & no:
        return None
    # "y" and "ya" are a yes in English only when they stand alone.
    says_yes = any(
        len(word) > 2 or word in ("si", *_THUMBS) or {word} == said for word in said & yes
    )
    if said & no:
        return None if says_yes else False
    if says_yes or (said & mild and not firmly):
        return True
    return None
