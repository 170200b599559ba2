"""Text as people type and save it, reduced to a form that can be compared."""

import codecs
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

_LOOKALIKES = {
    **dict.fromkeys("‘’‚‛ʼ`´′", "'"),
    **dict.fromkeys("“”„«»", '"'),
    **dict.fromkeys("‐‑‒–—−", "-"),
    "œ": "oe",
    "æ": "ae",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ı": "i",
}
# Accents, Hebrew and Arabic vowel points, emoji selectors.
# Other marks, such as Indic vowels, are letters.
_ORNAMENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670\ufe00-\ufe0f]")
# Thai, Lao, kana and Han are written without spaces.
_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+)")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class _Translation(dict[int, str]):
    """A `str.translate` table that works each character out once."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = self._rule(chr(code))
        return self[code]


def _fold_character(character: str) -> str:
    if character.isspace():
        return " "
    if unicodedata.category(character) == "Cf":
        return ""
    if character.isdecimal():
        return str(int(character))
    plain = unicodedata.normalize("NFKD", _LOOKALIKES.get(character, character)).casefold()
    return "".join(_LOOKALIKES.get(part, part) for part in _ORNAMENT.sub("", plain))


_FOLD = _Translation(_fold_character)
_KEEP_LETTERS = _Translation(
    lambda character: character if unicodedata.category(character)[0] in "LMN" else " "
)


def fold(text: str) -> str:
    """Lower case, with no accents, plain quotes and single spaces."""
    return " ".join(text.translate(_FOLD).split())


def words(text: str) -> list[str]:
    """The folded words of any script. One without spaces gives overlapping pairs of letters."""
    letters = text.translate(_FOLD).translate(_KEEP_LETTERS)
    return (letters if letters.isascii() else _UNSPACED.sub(_pairs, letters)).split()


def _pairs(run: re.Match[str]) -> str:
    return "".join(f" {run[0][start : start + 2]} " for start in range(max(1, len(run[0]) - 1)))


def is_unspaced(word: str) -> bool:
    return _UNSPACED.match(word) is not None


class Folded:
    """A folded text that can give back the original wording of any span."""

    def __init__(self, original: str) -> None:
        self.original = original
        folded, self._sources = _traced(original)
        self.text = folded.rstrip()

    def position(self, index: int) -> int:
        """Where the folded character at `index` stands in the original."""
        return self._sources[index]

    def source(self, start: int, end: int) -> str:
        return self.original[self.position(start) : self.position(end)].strip()


def _traced(original: str) -> tuple[str, Sequence[int]]:
    """The folded text, and where each of its characters comes from, then where the text ends."""
    if original.isascii():
        folded = original.translate(_FOLD)
        if "  " not in f" {folded}":
            return folded, range(len(original) + 1)
    characters: list[str] = []
    sources: list[int] = []
    for position, character in enumerate(original):
        for part in _FOLD[ord(character)]:
            if part != " " or (characters and characters[-1] != " "):
                characters.append(part)
                sources.append(position)
    return "".join(characters), [*sources, len(original)]


def quotes(text: str, others: Iterable[str]) -> bool:
    """Whether `text` holds one of the `others`, word for word but for case and accents."""
    line = f" {' '.join(words(text))} "
    return any(f" {' '.join(words(other))} " in line for other in others)


def excerpt(text: str, length: int = 80) -> str:
    """One line of at most `length` characters."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def decode(data: bytes) -> str:
    """A file's text, saved as UTF-8, with a byte-order mark, or in a Windows code page."""
    marked = [name for mark, name in _BYTE_ORDER_MARKS.items() if data.startswith(mark)]
    encoding = marked[0] if marked else None
    # A log that was truncated under its writer opens with many zeros, and is not UTF-16.
    if encoding is None and data[:2].count(0) == 1:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        return data.decode(encoding or _likelier_encoding(data), errors="replace")


def _likelier_encoding(data: bytes) -> str:
    """A stray byte, or a cut inside a character, must not garble a whole log in UTF-8."""
    text = data.decode(errors="replace")
    broken = text.count("\ufffd")
    whole = len(text) - len(text.encode("ascii", errors="ignore")) - broken
    return "utf-8" if whole >= broken else "cp1252"
