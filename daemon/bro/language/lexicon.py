"""Small words that the rules must know, folded."""

import re

from bro.language.wordlists import listed, table
from bro.text import words

# A negation must be seen even in a language that BRO does not speak.
_OTHER_NEGATIONS = "nicht kein keine nie nao не нет никогда δεν μην لا ليس لم לא नहीं मत"

NEGATIONS = listed("negations") | frozenset(_OTHER_NEGATIONS.split())
SMALL_WORDS = listed("slight")
NUMBER_WORDS = {word: int(value) for value, each in table("numbers").items() for word in each}

_CONTRACTED_NOT = re.compile(
    r"\b(do|does|did|is|are|was|were|has|have|had|should|could|would|must|need|wo|ca)n'?t\b"
)
_FULL_VERB = {"wo": "will", "ca": "can"}
_ELIDED_NE = re.compile(r"\bn'(?=\w)")


def plain_words(folded: str) -> list[str]:
    """The words of a folded text, with "don't", "cannot" and "n'est" written out."""
    text = _CONTRACTED_NOT.sub(lambda found: f"{_FULL_VERB.get(found[1], found[1])} not", folded)
    return words(_ELIDED_NE.sub("ne ", text.replace("cannot", "can not")))
