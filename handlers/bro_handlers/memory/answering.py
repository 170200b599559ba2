"""Answering a question from the notes, and from whatever else the owner has."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bro.api import (
    Answer,
    Context,
    JobResult,
    Part,
    Plain,
    Reply,
    Sentence,
    Thing,
    matching,
    mood,
)
from bro.text import excerpt, words
from bro_handlers.memory import browsing, keeping, notes
from bro_handlers.memory.browsing import NoteRecord, Search
from bro_handlers.memory.judging import Question, Verdict, judge
from bro_handlers.memory.notes import Note

part = Part()

_SHOWN = 4
_LONGEST_QUESTION = 1000
_LONGEST_SHOWN = 1500
_MOST_WORDS_COMPARED = 30
# A question that may as well be a statement is kept, if nothing answers it.
_PLAINLY_A_QUESTION = 0.7
_LIKELY_A_QUESTION = 0.6
_SLOT = re.compile(r"^#(\d{1,2})\b|\s#(\d{1,2})(?=[\s?!.]*$)")

Source = Note | Thing


@dataclass(frozen=True)
class Lookup:
    search: Search
    question: Question

    @classmethod
    def read(cls, ctx: Context, sentence: Sentence) -> "Lookup":
        found = _SLOT.search(sentence)
        slot = int(found[1] or found[2]) if found else None
        text = _SLOT.sub("", sentence) if slot in notes.SLOTS else sentence
        bare = Sentence(text[:_LONGEST_QUESTION], sentence.intent, sentence.tagged)
        question = Question.read(bare, ctx.lang, ctx.registry.kind_words)
        return cls(Search(str(bare), slot if slot in notes.SLOTS else None), question)


@part.fallback(order=5)
async def find_other_things(ctx: Context, sentence: Sentence) -> JobResult:
    """Before any language model, which is shown the notes but not the reminders or the lists."""
    if sentence.intent != Plain.QUESTION:
        return None
    verdict = await _by_word(ctx, Lookup.read(ctx, sentence))
    if not any(isinstance(each, Thing) for each in verdict.best):
        return None
    return lambda: _reply(ctx, verdict)


@part.fallback(order=95)
async def look_up(ctx: Context, sentence: Sentence) -> JobResult:
    is_fragment = sentence.is_jotting and keeping.keeps_jottings(ctx)  # or it would have been kept
    is_question = sentence.intent == Plain.QUESTION or is_fragment
    if not is_question and sentence.intent != Plain.REQUEST:
        return None
    lookup = Lookup.read(ctx, sentence)
    verdict = await _by_word(ctx, lookup)
    if not verdict.best and is_question:
        verdict = await _by_meaning(ctx, lookup)
    if verdict.best and (is_question or verdict.is_whole):
        return lambda: _reply(ctx, verdict)
    if not is_question:
        return None
    if (_may_be_a_statement(sentence) or is_fragment) and keeping.keeps_jottings(ctx):
        return lambda: keeping.jot(ctx, sentence)
    return Reply(ctx.t("nothing_answers"), settled=False)


@part.operation("memory.answering")
async def answering(ctx: Context, text: str, subjects: list[str]) -> list[NoteRecord]:
    """The notes that answer a question about those subjects, newest first."""
    lookup = Lookup.read(ctx, Sentence(text, Plain.QUESTION, {"thing": subjects}))
    verdict = await _by_word(ctx, lookup)
    if not verdict.best:
        verdict = await _by_meaning(ctx, lookup)
    return [browsing.record(ctx, note) for note in _current(verdict.best)]


def _may_be_a_statement(sentence: Sentence) -> bool:
    """Exclamations and titles open as questions do."""
    if "?" in sentence:
        return False
    if sentence.rstrip().endswith("!") or sum(word.istitle() for word in sentence.split()) > 3:
        return True
    least = _LIKELY_A_QUESTION if mood.has_a_question_word(sentence) else _PLAINLY_A_QUESTION
    return sentence.confidence < least and not mood.is_question(sentence)


async def _by_word(ctx: Context, lookup: Lookup) -> Verdict[Source]:
    question, slot = lookup.question, lookup.search.slot
    wanted = [term.word for term in dict.fromkeys([*question.subject, *question.terms])]
    texts: dict[Source, str] = {
        note: note.with_passage for note in notes.holding_some(ctx.db, wanted, slot)
    }
    await asyncio.sleep(0)  # among many notes, finding and judging each take a while
    if slot is None:
        kinds = {kind for each in ctx.registry.kind_words.values() for kind in each} - {"note"}
        texts |= {thing: thing.text for thing in ctx.things(wanted, kinds)}
    return judge(question, texts)


async def _by_meaning(ctx: Context, lookup: Lookup) -> Verdict[Source]:
    """For a subject that the note calls by another name, or names in another language."""
    question = lookup.question
    if ctx.embed.is_off or not question.terms:
        return Verdict()
    near, trouble = await browsing.by_meaning(ctx, lookup.search, _SHOWN, least=0)
    if trouble:
        raise trouble
    for number, cosine in near.items():
        note = notes.get(ctx.db, number)
        is_near = cosine >= ctx.embed.threshold("recall")
        if note and is_near and await _is_about_it(ctx, question, note, cosine):
            is_whole = cosine >= ctx.embed.threshold("reworded")
            return Verdict([note], is_whole, is_by_meaning=True)
    return _standing_out(ctx, question, near)


def _standing_out(ctx: Context, question: Question, near: Mapping[int, float]) -> Verdict[Source]:
    """The plumber's note, for a question about a leak: no word in common, and no rival.

    A note with some of the question's words is about its sibling: the pear tree, for the quince.
    """
    if len(near) < 2 or any(term.is_name for term in question.terms):
        return Verdict()
    (number, cosine), (_, second), *_ = near.items()
    note = notes.get(ctx.db, number)
    if note is None or any(matching.closeness(term, words(note.text)) for term in question.terms):
        return Verdict()
    is_clear = cosine - second >= ctx.embed.threshold("standing_out")
    if is_clear and cosine >= ctx.embed.threshold("faint"):
        return Verdict([note], is_by_meaning=True)
    return Verdict()


async def _is_about_it(ctx: Context, question: Question, note: Note, cosine: float) -> bool:
    held = words(note.text)
    lacking = [term for term in question.subject if not matching.closeness(term, held)]
    if any(term.is_name for term in lacking):
        return False
    if not question.subject:
        return cosine >= ctx.embed.threshold("reworded")
    # To the model, all unknown names are much alike.
    common = (term.word for term in matching.terms(note.text, ctx.lang) if not term.is_name)
    own = list(common)[:_MOST_WORDS_COMPARED]
    rows = await ctx.embed.similarities([term.word for term in lacking], own)
    return all(max(row, default=0) >= ctx.embed.threshold("synonym") for row in rows)


def _current(sources: Sequence[Source]) -> list[Note]:
    """The notes, newest first, down to the one that says that it replaces the older ones."""
    current = []
    for note in sorted((each for each in sources if isinstance(each, Note)), key=lambda n: -n.id):
        current.append(note)
        if matching.says_it_changed(note.text):
            break
    return current


def _reply(ctx: Context, verdict: Verdict[Source]) -> Answer:
    current = _current(verdict.best)
    things = [each for each in verdict.best if isinstance(each, Thing)]
    lines = [thing.label for thing in things[:_SHOWN]]
    lines += [_note_line(ctx, note, is_alone=len(current) == 1) for note in current[:_SHOWN]]
    shown = [thing.topic for thing in things[:_SHOWN]]
    shown += [("note", note.id) for note in current[:_SHOWN]]
    older = [
        each.id for each in verdict.best if isinstance(each, Note) and each not in current[:_SHOWN]
    ]
    if older:
        lines.append(ctx.t("older_notes", numbers=", ".join(map(str, sorted(older)[-10:]))))
    if not verdict.is_whole:
        lines.insert(0, ctx.t("nearest"))
    if current and verdict.is_by_meaning:
        lines += browsing.offer_file(ctx, current[0])
    elif current:
        browsing.send_file(ctx, current[0])
    about = shown[0] if len(shown) == 1 else None
    return Reply("📋 " + "\n".join(lines), about, settled=False, shown=shown)


def _note_line(ctx: Context, note: Note, *, is_alone: bool) -> str:
    text = note.with_passage
    if len(text) > _LONGEST_SHOWN:
        text = f"{excerpt(text, _LONGEST_SHOWN)} (#open {note.id})"
    if is_alone:
        return ctx.t("note_line", number=note.id, text=text)
    return ctx.t("dated_note_line", number=note.id, day=ctx.spell(note.at)[:10], text=text)
