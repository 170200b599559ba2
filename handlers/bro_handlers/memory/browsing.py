"""Listing the notes, searching them, and opening one."""

import asyncio
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

from bro.api import (
    Answer,
    Context,
    Export,
    JobResult,
    Json,
    Part,
    Refusal,
    Reply,
    Sentence,
    Thing,
    Unavailable,
    Use,
)
from bro.text import excerpt
from bro_handlers.memory import notes
from bro_handlers.memory.keeping import valid_slot
from bro_handlers.memory.notes import Note

part = Part()

SEND_FILE = Use("files.send", type(None))
FILE_LABELS = Use("files.labels", list[str])

_LISTED = 15
_FOUND = 5
_MOST_PAGED = 300
_LISTED_LENGTH = 300
_FOUND_LENGTH = 2000
_RECENT = 5
_REST = "memory.rest"


@dataclass(frozen=True)
class Search:
    query: str
    slot: int | None


class NoteRecord(TypedDict):
    id: int
    slot: int
    text: str
    at: str


def read_search(ctx: Context, sentence: Sentence) -> dict[str, Json]:
    query = sentence.given.get("query") or sentence.slot("thing")
    return {"query": query} if query else {}


@part.command("mem", "[#{slot}] [{query}]", from_sentence=read_search)
def mem(ctx: Context, query: str | None = None, slot: int | None = None) -> Answer:
    valid_slot(slot or 0)
    if query and not ctx.embed.is_off:
        return ctx.job(search, Search(query, slot))
    if query:
        return _found(ctx, Search(query, slot), {}, None)
    newest = notes.latest(ctx.db, slot, _MOST_PAGED)[::-1]
    if not newest:
        return ctx.t("note_none" if slot is None else "slot_empty", slot=slot)
    listed, total = newest[:_LISTED], notes.count(ctx.db, slot)
    key = "latest_notes" if total > len(listed) else "all_notes"
    heading = ctx.t(key, shown=len(listed), count=total)
    return _page(ctx, heading, listed[::-1], [note.id for note in newest[_LISTED:]], _LISTED_LENGTH)


@part.job()
async def search(ctx: Context, request: Search) -> JobResult:
    near, trouble = await by_meaning(ctx, request, _FOUND)
    return lambda: _found(ctx, request, near, trouble)


@part.command("mem_more", tag="more")
def more(ctx: Context) -> Answer:
    rest = ctx.db.fact(_REST, [])
    listed = [note for number in rest[:_LISTED] if (note := notes.get(ctx.db, number))]
    if not listed:
        raise Refusal("no_more")
    return _page(ctx, ctx.t("further"), listed, rest[_LISTED:], _LISTED_LENGTH)


@part.command("open", "[[#]{number}]")
def open_note(ctx: Context, number: int | None = None) -> Answer:
    note = notes.meant(ctx, number)
    send_file(ctx, note)
    return Reply(
        ctx.t("opened", number=note.id, time=ctx.spell(note.at), text=note.text), ("note", note.id)
    )


def find_thing(ctx: Context, number: int) -> Thing | None:
    note = notes.get(ctx.db, number)
    return _thing(ctx, note) if note else None


@part.things("note", find=find_thing)
def things(ctx: Context, words: Sequence[str]) -> list[Thing]:
    found = {note.id: note for note in notes.latest(ctx.db, None, _RECENT)}
    found |= {note.id: note for note in notes.holding_some(ctx.db, words)}
    return [_thing(ctx, found[number]) for number in sorted(found)]


@part.operation("memory.list")
def list_notes(ctx: Context, slot: int | None = None) -> list[NoteRecord]:
    """The notes of one slot, or of all."""
    listed = notes.latest(ctx.db, None if slot is None else valid_slot(slot))
    return [record(ctx, note) for note in listed]


@part.operation("memory.recall")
async def recall(
    ctx: Context, query: str, slot: int | None = None, limit: int = _FOUND
) -> list[NoteRecord]:
    """The notes that best fit a query: by their words and, with the model, by meaning."""
    request = Search(query, slot)
    near, _ = await by_meaning(ctx, request, limit)
    return [record(ctx, note) for note in _matching(ctx, request, near)[:limit]]


@part.export
def export(ctx: Context) -> Export:
    everything = notes.latest(ctx.db, None)
    records = [{"number": note.id, **record(ctx, note)} for note in everything]
    sections = (f"## {note.label} {ctx.spell(note.at)}\n\n{note.text}\n" for note in everything)
    return Export("notes", records, {"notes.md": "\n".join(sections)})


@part.status
def status(ctx: Context) -> Iterator[str]:
    yield ctx.t("status", count=notes.count(ctx.db, None))


def record(ctx: Context, note: Note) -> NoteRecord:
    at = ctx.local(int(note.at)).isoformat()
    return {"id": note.id, "slot": note.slot, "text": note.text, "at": at}


def send_file(ctx: Context, note: Note) -> None:
    if _has_a_file(ctx, note):
        ctx.call_now(SEND_FILE, number=note.id)


def offer_file(ctx: Context, note: Note) -> list[str]:
    """For a note found by meaning alone: the line that says how to get its file, if it has one."""
    return [ctx.t("file_on_request", number=note.id)] if _has_a_file(ctx, note) else []


def _has_a_file(ctx: Context, note: Note) -> bool:
    return note.passage is not None and ctx.has(SEND_FILE)


async def by_meaning(
    ctx: Context, request: Search, limit: int, least: float | None = None
) -> tuple[dict[int, float], Unavailable | None]:
    """The cosines of the notes that are near enough, or else why meaning cannot be used."""
    if not notes.latest(ctx.db, request.slot, 1):
        return {}, None
    among = None
    if request.slot is not None:
        sql = "SELECT json_group_array(id) FROM notes WHERE slot = ?"
        await asyncio.sleep(0)  # a large slot takes a while to list, and as long to hand over
        among = json.loads(ctx.db.value(sql, request.slot))
        await asyncio.sleep(0)
    try:
        nearest = await ctx.embed.search(notes.TABLE, request.query, limit=limit, among=among)
    except Unavailable as error:
        return {}, error
    least = ctx.embed.threshold("recall") if least is None else least
    near = {id: score for id, score in nearest if score >= least}
    return {id: score for id, score in near.items() if not _is_bare_file(ctx, id)}, None


def _is_bare_file(ctx: Context, number: int) -> bool:
    """A lone "Picture" is near every lone word, and says nothing of what the file is about."""
    note = notes.get(ctx.db, number)
    if note is None or note.passage is None or not ctx.has(FILE_LABELS):
        return False
    return note.text.partition("\n")[0] in ctx.call_now(FILE_LABELS)


def _matching(ctx: Context, request: Search, near: Collection[int]) -> list[Note]:
    """The notes that hold every word, newest first, and then those `near` that still exist."""
    exact = notes.holding_all(ctx.db, request.query, request.slot, _MOST_PAGED)
    others = (notes.get(ctx.db, id) for id in near if id not in {note.id for note in exact})
    return [*exact, *filter(None, others)]


def _found(
    ctx: Context, request: Search, near: Mapping[int, float], trouble: Unavailable | None
) -> Reply:
    """Only words make a match. No cosine does: to the model, one name or year is like another."""
    matches = notes.holding_all(ctx.db, request.query, request.slot, _MOST_PAGED)
    matched = {note.id for note in matches}
    guesses = [note for id in near if id not in matched and (note := notes.get(ctx.db, id))]
    close = [note for note in guesses if near[note.id] >= ctx.embed.threshold("reworded")]
    if matches:
        reply = _show_matches(ctx, matches, close)
    elif guesses:
        reply = _show_guesses(ctx, close or guesses[:1])
    else:
        reply = _page(ctx, ctx.t("not_found"), [], [], _FOUND_LENGTH)
    if trouble is None:
        return reply
    return _followed_by(reply, "", ctx.t("words_only", reason=trouble.reason))


def _show_matches(ctx: Context, matches: Sequence[Note], close: Sequence[Note]) -> Reply:
    send_file(ctx, matches[0])
    rest = [note.id for note in matches[_FOUND:]]
    reply = _page(ctx, ctx.t("found"), matches[:_FOUND], rest, _FOUND_LENGTH)
    if not close:
        return reply
    numbers = ", ".join(str(note.id) for note in close)
    return _followed_by(reply, ctx.t("close_in_meaning", numbers=numbers))


def _show_guesses(ctx: Context, guesses: Sequence[Note]) -> Reply:
    reply = _page(ctx, ctx.t("guessed"), guesses, [], _FOUND_LENGTH)
    return _followed_by(reply, *offer_file(ctx, guesses[0]))


def _followed_by(reply: Reply, *lines: str) -> Reply:
    return replace(reply, text="\n".join([reply.text, *lines]))


def _page(
    ctx: Context, heading: str, listed: Sequence[Note], rest: list[int], length: int
) -> Reply:
    """A lone note is shown whole, and a reply to it means that note."""
    ctx.db.set_fact(_REST, rest or None)
    if len(listed) == 1 and not rest:
        [note] = listed
        return Reply(f"{heading}\n{note.label} {note.with_passage}", about=("note", note.id))
    lines = [heading, *(f"{note.label} {excerpt(note.with_passage, length)}" for note in listed)]
    if rest:
        lines.append(ctx.t("there_is_more"))
    return Reply("\n".join(lines), shown=[("note", note.id) for note in listed])


def _thing(ctx: Context, note: Note) -> Thing:
    line = ctx.t("note_line", number=note.id, text=note.text)
    return Thing(note.id, note.with_passage[:_FOUND_LENGTH], line)
