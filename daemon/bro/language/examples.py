"""Example sentences, as `sentences/LANG.txt` holds them.

A line `[intent]` opens a section, and each other line is one message. `{slot|words}` marks a slot,
`\\n` is a line break, and a line that starts with `# ` is a comment.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_HEADING = re.compile(r"\[([a-z_]+)\]")
_MARK = re.compile(r"\{([a-z_]+)\|([^{}]*)\}")


@dataclass(frozen=True)
class Example:
    """`marked` is the line as it was written, with its slots."""

    intent: str
    lang: str
    marked: str

    @property
    def pieces(self) -> list[tuple[str, str]]:
        """Each stretch of the text, after the name of its slot or an empty string."""
        pieces, start = [], 0
        for mark in _MARK.finditer(self.marked):
            pieces += [("", self.marked[start : mark.start()]), (mark[1], mark[2])]
            start = mark.end()
        pieces.append(("", self.marked[start:]))
        return [(slot, text) for slot, text in pieces if text]

    @property
    def text(self) -> str:
        return _MARK.sub(r"\2", self.marked)

    @classmethod
    def of_pieces(cls, intent: str, lang: str, pieces: list[tuple[str, str]]) -> "Example":
        marked = "".join(f"{{{slot}|{text}}}" if slot else text for slot, text in pieces)
        return cls(intent, lang, marked)


def texts_by_intent(examples: Iterable[Example]) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for example in examples:
        texts.setdefault(example.intent, []).append(example.text)
    return texts


def read_examples(source: str, lang: str) -> Iterator[Example]:
    intent = None
    for line in map(str.strip, source.splitlines()):
        if heading := _HEADING.fullmatch(line):
            intent = heading[1]
        elif intent and line and not line.startswith("# "):
            yield Example(intent, lang, line.replace("\\n", "\n"))


def first_mistake(source: str) -> str | None:
    """Where `read_examples` would drop a line or misread a slot, and why."""
    has_heading = False
    for number, line in enumerate(map(str.strip, source.splitlines()), 1):
        if not line or line.startswith("# "):
            continue
        has_heading = has_heading or _HEADING.fullmatch(line) is not None
        if not has_heading:
            return f"line {number}: an [intent], in lower case, must come first"
        if re.search(r"\{\w+\|", _MARK.sub("", line)):
            return f"line {number}: write a slot as {{name|words}}, with its name in lower case"
    return None
