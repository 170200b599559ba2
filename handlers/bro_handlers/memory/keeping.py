"""Keeping a note: by its tag, because a sentence asks, or because it asks for nothing."""

from dataclasses import dataclass

from bro.api import (
    Answer,
    Context,
    Effect,
    History,
    JobResult,
    Json,
    Part,
    Plain,
    PromptKind,
    Refusal,
    Reply,
    Sentence,
    Status,
    Use,
    matching,
)
from bro.text import excerpt, words
from bro_handlers.memory import notes
from bro_handlers.memory.settings import MemorySection

part = Part()

_LONGEST_TRIMMED = 200
_LONGEST_FRAGMENT = 6


@dataclass(frozen=True)
class Offer:
    question: str
    about: tuple[str, int] | None


OFFER_A_REMINDER = Use("reminders.offer", Offer)


def read_note(ctx: Context, sentence: Sentence) -> dict[str, Json] | None:
    if sentence.intent == "keep_that":
        return {}
    if sentence.intent != "rec":
        return None
    if sentence.given:
        return dict(sentence.given)
    text = _dictated(sentence)
    # Nothing typed is lost: if the tagger has left out more than the request, all is kept.
    left_out = matching.terms(sentence, ctx.lang, without={*words(text), *matching.asking_words()})
    is_cut_short = len(left_out) > 3 or any(
        term.is_name or not term.word.isalpha() for term in left_out
    )
    return {"text": str(sentence if is_cut_short else text)}


@part.command(
    "rec",
    "#{slot} [{text}]",
    "[{text}]",
    effect=Effect.WRITES,
    intents=["rec", "keep_that"],
    from_sentence=read_note,
)
def rec(ctx: Context, text: str | None = None, slot: int = 0) -> Answer:
    """With no text, it keeps the message before."""
    valid_slot(slot)
    if text is not None:
        return _saved(ctx, text, slot)
    frame = ctx.frame
    kept = frame.thing("note")
    if frame.text and kept is not None and frame.intent in ("rec", Plain.STATEMENT, Plain.PASTED):
        return Reply(ctx.t("already_kept", number=kept), about=("note", kept), settled=False)
    if not frame.text:
        raise Refusal("usage", usage=ctx.registry.commands["rec"].usage(ctx.lang))
    reply = _saved(ctx, frame.text, slot)
    return Reply(f"{reply.text} “{excerpt(frame.text)}”", reply.about)


@part.fallback(order=50, guarded=False)
async def keep_jotting(ctx: Context, sentence: Sentence) -> JobResult:
    if not sentence.is_jotting or not keeps_jottings(ctx) or asks_for_a_note(ctx, sentence):
        return None
    return lambda: jot(ctx, sentence)


def jot(ctx: Context, text: str) -> Answer:
    """The loop-guard forgives small differences, which in a note may be the whole point."""
    verdict = ctx.guard.check(text, History.CHAT)
    if verdict.status is not Status.NEW:
        same = [note for note in notes.latest(ctx.db, None, 50) if words(note.text) == words(text)]
        if same:
            return ctx.confirm(
                ctx.t("repeated", number=same[-1].id), keep_again, text, PromptKind.FORCE
            )
    saved = _saved(ctx, text, 0)
    offer = ctx.call_now(OFFER_A_REMINDER, text=str(text)) if ctx.has(OFFER_A_REMINDER) else None
    if offer is None or offer.about is None:
        return saved
    # It opens as a question does, since an answer is wanted.
    question = f"🤔{saved.text[1:]}\n{offer.question}"
    return Reply(question, about=offer.about, shown=[*saved.things, offer.about])


def _dictated(sentence: Sentence) -> str:
    """From the first word of the note to its last, with no gap. A long one runs to the end."""
    spans = sentence.slots("text")
    if not spans:
        return sentence
    start = sentence.index(spans[0])
    if len(sentence) > _LONGEST_TRIMMED:
        return sentence[start:]
    return sentence[start : sentence.rindex(spans[-1]) + len(spans[-1])]


@part.operation("memory.keeps_jottings")
def keeps_jottings(ctx: Context) -> bool:
    return ctx.section(MemorySection).keep_jottings


def asks_for_a_note(ctx: Context, sentence: Sentence) -> bool:
    """A few words that a longer note already holds, as "gate code" does, tell nothing new."""
    terms = matching.terms(sentence, ctx.lang)
    if not 0 < len(words(sentence)) <= _LONGEST_FRAGMENT or not terms:
        return False
    for note in notes.holding_some(ctx.db, [term.word for term in terms]):
        held = words(note.text)
        is_longer = len(matching.terms(note.text, ctx.lang)) > len(terms)
        if is_longer and matching.coverage(terms, held) >= matching.INFLECTED:
            # "Milk" may be a new jotting; a note with a figure in it is a fact to look up.
            return sentence.confidence < 0.9 or any(
                not word.isalpha() for word in set(held) - set(words(sentence))
            )
    return False


@part.action()
def keep_again(ctx: Context, text: str, answer: str) -> Answer:
    return _saved(ctx, text, 0)


@part.action()
def unkeep(ctx: Context, number: int, answer: str) -> Answer:
    if not notes.erase(ctx, "id = ?", number, is_secret=False):
        raise Refusal("note_unknown", number=number)
    return ctx.t("unkept", number=number)


@part.operation("memory.keep", effect=Effect.WRITES)
def keep(ctx: Context, text: str) -> int:
    """Keep a note, which "undo" can take back, and give its number."""
    number = notes.add(ctx, text)
    ctx.undoable(unkeep, number)
    return number


@part.operation("memory.attach", effect=Effect.WRITES)
def attach(ctx: Context, number: int, text: str) -> None:
    """Give a note the text of its file, which searches then find."""
    ctx.db.run("UPDATE notes SET attached = ? WHERE id = ?", text, number)


@part.operation("memory.reword", effect=Effect.WRITES)
def reword(ctx: Context, number: int, text: str) -> None:
    """Replace a note's text."""
    notes.rewrite(ctx, number, text)


@part.operation("memory.existing")
def existing(ctx: Context, numbers: list[int]) -> list[int]:
    """Those of these notes that have not been erased."""
    return [number for number in numbers if notes.get(ctx.db, number)]


def valid_slot(slot: int) -> int:
    if slot not in notes.SLOTS:
        raise Refusal("bad_slot", slot=slot)
    return slot


def _saved(ctx: Context, text: str, slot: int) -> Reply:
    number = notes.add(ctx, str(text), slot)
    ctx.undoable(unkeep, number)
    reply = ctx.t("saved_in_slot" if slot else "saved", number=number, slot=slot)
    return Reply(reply, about=("note", number))
