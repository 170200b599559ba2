"""The notation of rules and of word lists: `(a|b)` is a choice, and `[a]` is optional."""

import re

_SIGN = re.compile(r"([()\[\]|])")


def expand(template: str) -> list[str]:
    """Every text that the template stands for."""
    texts = [""]
    choices: list[str] = []
    # For each group that is open: the texts that lead to it, and the choices of the group around.
    groups: list[tuple[list[str], list[str]]] = []
    for piece in _SIGN.split(template):
        if piece in ("(", "["):
            groups.append((texts, choices))
            texts, choices = [""], []
        elif piece == "|":
            texts, choices = [""], choices + texts
        elif piece in (")", "]"):
            endings = choices + texts + [""] * (piece == "]")
            openings, choices = groups.pop()
            texts = [opening + ending for opening in openings for ending in endings]
        elif piece:
            texts = [text + piece for text in texts]
    return texts
