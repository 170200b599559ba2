"""A correction that gives the wrong word and the right one in a row: "not Jean Joan".

The tagger sees one message, and cannot tell where the first ends. The thing just shown can.
"""

import re
from itertools import takewhile

from bro.features.context import Context
from bro.language import matching
from bro.language.sentence import Sentence
from bro.language.wordlists import expression, listed
from bro.text import Folded, words

_LONGEST = 100
_MOST_NEW_WORDS = 3


def grounded(ctx: Context, sentence: Sentence) -> Sentence:
    """With its `old` and `new` words, if the tagger has missed them and the thing tells them."""
    shown = ctx.frame.things
    if len(shown) != 1 or sentence.slots("new") or len(sentence) > _LONGEST:
        return sentence
    thing, following = ctx.thing(shown[0]), _after_the_denial(sentence, ctx.lang)
    if thing is None:
        return sentence
    own = {*words(thing.text), *listed("articles")}
    wrong = list(takewhile(lambda each: own.issuperset(words(each)), following))
    old = matching.without_asides(" ".join(wrong), ctx.lang)
    new = _replacement(following[len(wrong) :], old, thing.text, ctx.lang)
    if not (old and new):
        return sentence
    return Sentence(sentence, sentence.intent, {"old": [old], "new": [new]}, sentence.confidence)


def _after_the_denial(text: str, lang: str) -> list[str]:
    """The words after an opening "not" or "instead of". In "Joan not Jean", none is new."""
    folded = Folded(text)
    denial = re.search(rf"\b{expression('replacing')}", folded.text)
    if denial is None or matching.without_asides(folded.text[: denial.start()], lang):
        return []
    return text[folded.position(denial.end()) :].split()


def _replacement(following: list[str], old: str, whole: str, lang: str) -> str:
    """A name replaces a name, and a few words replace a whole short text. Nothing else is sure."""
    if old.istitle():
        return " ".join(takewhile(str.istitle, following)).strip(",.;:!")
    new = matching.without_asides(" ".join(following), lang)
    is_whole = words(old) == words(whole)
    return new if is_whole and len(new.split()) <= _MOST_NEW_WORDS else ""
