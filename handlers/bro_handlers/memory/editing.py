"""Correcting a note, and adding to it."""

import difflib
import re
from dataclasses import dataclass

from bro.api import Answer, Context, Effect, Json, Part, Reply, Sentence, dates, matching
from bro.text import Folded, excerpt, fold, words
from bro_handlers.memory import notes

part = Part()

_LONGEST_CORRECTION = 6
_LONGEST_CODE = 40
_ALIKE = 0.5


@dataclass(frozen=True)
class Wording:
    number: int
    text: str


def read_correction(ctx: Context, sentence: Sentence) -> dict[str, Json] | None:
    """ "The code is now 9054" is a new fact and no correction: the old note stays as it was."""
    new, old = sentence.slot("new"), sentence.slot("old")
    terms = matching.terms(sentence, ctx.lang)
    figures = [each for each in re.findall(r"\w+", sentence) if _is_a_code(each, ctx.lang)]
    if new is None and len(figures) == 1 and len(terms) <= 2:  # "4417, sorry"
        return {"text": figures[0], "old": ""}
    is_brief = len(terms) <= _LONGEST_CORRECTION
    is_afterthought = is_brief and not sentence.slots("thing")
    if new is None or not (old or is_afterthought or _names_a_note(ctx, sentence)):
        return None
    return {"text": new, "old": old or ""}


@part.command(
    "edit",
    "[#]{number}[:] {text}",
    "{text}",
    effect=Effect.WRITES,
    intents=["change"],
    acts_on="note",
    from_sentence=read_correction,
)
def edit(ctx: Context, text: str, number: int | None = None, *, old: str | None = None) -> Answer:
    """With `old`, `text` replaces those words, or its likeness if they are empty, and not all."""
    note = notes.meant(ctx, number)
    return _rewritten(ctx, note, text if old is None else corrected(note.text, old, text))


def read_addition(ctx: Context, sentence: Sentence) -> dict[str, Json] | None:
    text = sentence.slot("text")
    is_after_a_note = ctx.frame.thing("note") is not None
    if text is None and is_after_a_note and ctx.frame.intent in ("rec", "statement"):
        text = str(sentence)
    if text is None or not (is_after_a_note or _names_a_note(ctx, sentence)):
        return None
    return {"text": text}


@part.command(
    "append",
    "[#]{number}[:] {text}",
    "{text}",
    effect=Effect.WRITES,
    intents=["more"],
    acts_on="note",
    from_sentence=read_addition,
)
def append(ctx: Context, text: str, number: int | None = None) -> Answer:
    note = notes.meant(ctx, number)
    return _rewritten(ctx, note, f"{note.text}\n{text}")


@part.action()
def restore(ctx: Context, earlier: Wording, answer: str) -> Answer:
    notes.meant(ctx, earlier.number)
    notes.rewrite(ctx, earlier.number, earlier.text)
    return _showing(ctx, earlier.number, earlier.text)


def corrected(text: str, old: str, new: str) -> str:
    """If nothing in the text is like the correction, it is added, so that no word is lost."""
    folded = Folded(text)
    found = re.search(rf"(?<!\w){re.escape(fold(old))}(?!\w)", folded.text) if old else None
    if found:
        start = folded.position(found.start())
        before, after = text[:start], text[start + len(folded.source(*found.span())) :]
        # "Level 4, not 3" repeats the word that the note has already.
        repeated, gap, rest = new.partition(" ")
        is_repeated = gap and words(before)[-1:] == words(repeated)
        return before + (rest if is_repeated else new) + after
    pieces = list(re.finditer(r"\w[\w.,:/-]*\w|\w", text))
    figures = [piece for piece in pieces if _has_digit(piece[0])]
    if _has_digit(new) and " " not in new and len(figures) == 1:
        target = figures[0]
    else:
        alike = difflib.get_close_matches(new, [each[0] for each in pieces], n=1, cutoff=_ALIKE)
        if not alike or " " in new:
            return f"{text} → {new}"
        target = next(piece for piece in pieces if piece[0] == alike[0])
    return text[: target.start()] + new + text[target.end() :]


def _is_a_code(word: str, lang: str) -> bool:
    """As "4417" and "B72" are, and "6pm" is not."""
    if len(word) > _LONGEST_CODE or not _has_digit(word):
        return False
    return word.isdecimal() or not dates.spans(word, lang)


def _has_digit(text: str) -> bool:
    return any(character.isdecimal() for character in text)


def _names_a_note(ctx: Context, sentence: Sentence) -> bool:
    return any("note" in ctx.registry.kind_words.get(word, ()) for word in words(sentence))


def _rewritten(ctx: Context, note: notes.Note, text: str) -> Reply:
    notes.rewrite(ctx, note.id, text)
    ctx.undoable(restore, Wording(note.id, note.text))
    return _showing(ctx, note.id, text)


def _showing(ctx: Context, number: int, text: str) -> Reply:
    return Reply(ctx.t("rewritten", number=number, text=excerpt(text, 400)), about=("note", number))
