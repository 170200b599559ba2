"""A text cut into runs of letters, runs of digits and single signs."""

import re
from typing import NamedTuple

from bro.text import Folded

NEW_LINE = "\n"

# An address or a path is one token, which no rule reads.
_OPAQUE = r"(?:https?://|www\.)\S+|[\w.+-]{1,64}@[a-z][\w-]*\.\w\S*"
_TOKEN = re.compile(rf"{_OPAQUE}|[0-9]+|[^\W\d_]+|\S")
_INNER_HYPHEN = re.compile(r"(?<=[^\W\d_])-(?=[^\W\d_])")
_SIGNS = {"⁄": "/", "°": "o"}
_BINDING_DIGITS = frozenset("/.:-,")


class Token(NamedTuple):
    text: str  # folded
    start: int  # in the original text
    end: int
    # What parts it from the token before: nothing, a space, an apostrophe, or a word's own hyphen.
    gap: str

    @property
    def is_digits(self) -> bool:
        return self.text.isdecimal()

    @property
    def is_word(self) -> bool:
        return self.text.isalpha()

    @property
    def is_sign(self) -> bool:
        return len(self.text) == 1 and not self.text.isalnum()


def tokenise(text: str) -> list[Token]:
    folded = Folded(text)
    tokens: list[Token] = []
    gap, reached = " ", 0
    for found in _TOKEN.finditer(folded.text):
        spelling, first = found[0], found.start()
        if first > reached:
            gap = " "
        reached = found.end()
        if spelling == "'" or (spelling == "-" and _INNER_HYPHEN.match(folded.text, first)):
            gap = spelling
            continue
        start = folded.position(first)
        # Up to the next character that counts, so that a combining accent stays with its letter.
        end = max(folded.position(reached), folded.position(reached - 1) + 1)
        if tokens and NEW_LINE in text[tokens[-1].end : start]:
            tokens.append(Token(NEW_LINE, tokens[-1].end, start, " "))
        tokens.append(Token(_SIGNS.get(spelling, spelling), start, end, gap))
        gap = ""
    return tokens


def spellings(phrase: str) -> tuple[str, ...]:
    """The texts of a short, folded phrase's tokens. It is quicker than `tokenise`."""
    if phrase.replace(" ", "").isalpha():
        return tuple(phrase.split())
    plain = _INNER_HYPHEN.sub(" ", phrase).replace("'", " ")
    return tuple(_TOKEN.findall(plain))


def is_boundary(tokens: list[Token], position: int) -> bool:
    """Whether a time may start or end before this token: not inside "A4" or "06.12.34.56"."""
    if position == 0 or position >= len(tokens) or tokens[position].gap in (" ", "'"):
        return True
    before, after = tokens[position - 1], tokens[position]
    if after.is_sign:
        return not binds(tokens, position)
    if before.is_sign:
        return before.text != "#" and not binds(tokens, position - 1)
    return False


def binds(tokens: list[Token], position: int) -> bool:
    """Whether this token is a sign inside a number, a reference or a file's name."""
    if not 0 < position < len(tokens) - 1 or tokens[position].text not in _BINDING_DIGITS:
        return False
    before, sign, after = tokens[position - 1 : position + 2]
    if sign.gap or after.gap:
        return False
    return (before.is_digits and after.is_digits) or (sign.text == "/" and after.is_digits)
