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

_LONGEST_NEW = 3
_WORD = re.compile(r"\S+")


def grounded(ctx: Context, sentence: Sentence) -> Sentence:
    """With its `old` and `new` words, if the tagger has missed them and the thing tells them."""
    things = ctx.frame.things
    thing = ctx.thing(things[0]) if len(things) == 1 and not sentence.slots("new") else None
    if thing is None:
        return sentence
    folded = Folded(sentence)
    cue = re.search(rf"\b{expression('replacing')}", folded.text)
    if cue is None:
        return sentence
    own = {*words(thing.text), *listed("articles")}
    following = _WORD.findall(sentence[folded.position(cue.end()) :])
    wrong = list(takewhile(lambda each: own.issuperset(words(each)), following))
    old = matching.without_talk(" ".join(wrong), ctx.lang)
    new = matching.without_talk(" ".join(_replacement(following[len(wrong) :], old)), ctx.lang)
    if not old or not 0 < len(new.split()) <= _LONGEST_NEW:
        return sentence
    return Sentence(sentence, sentence.intent, {"old": [old], "new": [new]}, sentence.confidence)


def _replacement(following: list[str], old: str) -> list[str]:
    """A name replaces a name, and what comes after it is only talk."""
    if old[:1].isupper() and any(each[0].isupper() for each in following[:1]):
        return list(takewhile(lambda each: each[0].isupper(), following))
    return following
