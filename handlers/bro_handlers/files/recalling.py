"""Giving a kept file back: when its note is recalled, or on `#file`."""

import asyncio
from dataclasses import replace

from bro.api import Answer, Context, Effect, JobResult, Origin, Part, Refusal, Reply, Unavailable
from bro.attachments import FileLink, Medium
from bro.text import excerpt
from bro_handlers.files import blossom, keeping, reading, shelf, wording, workers
from bro_handlers.files.settings import FilesSection
from bro_handlers.files.shelf import Kept, State
from bro_handlers.files.worker.protocol import Probe, Probed, Trouble

part = Part()

_LISTED = 15
_PROBE_SECONDS = 10


@part.operation("files.send", effect=Effect.WRITES)
def send(ctx: Context, number: int) -> None:
    """Send the phone the files of a note, which it has just been shown."""
    if ctx.origin is Origin.PHONE and shelf.of_note(ctx, number):
        ctx.job(give_back, number)


@part.operation("files.labels")
def labels(ctx: Context) -> list[str]:
    """What a note says if its file has neither a caption nor a name, in every language."""
    catalog = ctx.feature.catalog
    return [catalog.get(lang, "replies", medium) for lang in catalog.files for medium in Medium]


@part.command("file", "[[#]{number}]")
def file(ctx: Context, number: int | None = None) -> Answer:
    noted = ctx.db.column("SELECT DISTINCT note FROM files WHERE note IS NOT NULL ORDER BY note")
    number = ctx.replied_to("note") if number is None else number
    note = ctx.pick("file", number, noted)
    files = shelf.of_note(ctx, note)
    absent = [each for each in files if not _is_here(ctx, each)]
    for each in absent:
        shelf.update(ctx, each.number, state=State.AWAITED, attempts=0, size=0)
    if absent:
        return ctx.job(keeping.fetch, [each.number for each in files])
    # What was missing, such as an extra, may have been installed since.
    readable = [each for each in files if each.medium not in reading.UNREADABLE]
    unread = any(each.remark and not each.words for each in readable)
    if ctx.origin is Origin.PHONE and not unread:
        return ctx.job(give_back, note)
    send(ctx, note)
    paths = "" if ctx.origin is Origin.PHONE else _paths(ctx, files)
    return replace(ctx.job(keeping.read, [each.number for each in files]), postscript=paths)


@part.command("files")
def files(ctx: Context) -> Answer:
    count = ctx.db.value("SELECT count(*) FROM files WHERE note IS NOT NULL")
    if not count:
        raise Refusal("file_none")
    newest = "SELECT number FROM files WHERE note IS NOT NULL ORDER BY number DESC LIMIT ?"
    listed = shelf.where(ctx, f"number IN ({newest})", _LISTED)
    used = wording.size(ctx, shelf.used_bytes(ctx))
    limit = wording.size(ctx, ctx.section(FilesSection).total_bytes)
    heading = ctx.t("listing", count=count, used=used, limit=limit)
    return "\n".join([heading, *(_line(ctx, each) for each in listed)])


@part.job()
async def give_back(ctx: Context, note: int) -> JobResult:
    """After a recall nobody waits for it, and it speaks only to say what went wrong."""
    links: list[FileLink] = []
    lines = []
    for each in shelf.of_note(ctx, note):
        try:
            link = await _working_link(ctx, each)
        except Unavailable as error:
            lines.append(ctx.t("only_here", reason=error.reason, path=shelf.path_of(ctx, each)))
            continue
        if link and link.key:
            links.append(link)
        elif link is None:
            lines.append(ctx.t("not_fetched_yet", number=note, url=excerpt(each.link.url, 500)))
        elif ctx.request:  # a recall has shown this link with the note
            lines.append(link.url)

    def conclude() -> Answer:
        if not shelf.of_note(ctx, note):
            return ctx.t("erased_meanwhile") if ctx.request else None
        for link in links:
            ctx.send_file(link, about=("note", note))
        if not (lines or ctx.request):
            return None
        text = "\n".join([ctx.t("file_of", number=note), *lines])
        return Reply(text, about=("note", note))

    return conclude


async def _working_link(ctx: Context, file: Kept) -> FileLink | None:
    """Where the file still is or, if it has gone from there, a new upload."""
    if not _is_here(ctx, file):
        return None
    known = file.copy or file.link
    if await _still_serves(ctx, known):
        return replace(known, type=file.type, name=known.name or file.name)
    with await asyncio.to_thread(shelf.path_of(ctx, file).open, "rb") as source:
        copy = await blossom.upload(ctx, source, file.name)
    with ctx.db.transaction():
        shelf.record_copy(ctx, file.number, copy)
    return copy


async def _still_serves(ctx: Context, link: FileLink) -> bool:
    settings = ctx.section(FilesSection)
    is_own = link.url.startswith(tuple(f"{server}/" for server in settings.blossom))
    task = Probe(link.url, _PROBE_SECONDS, trusted=settings.private_addresses or is_own)
    try:
        seconds = _PROBE_SECONDS + workers.START_SECONDS
        return (await workers.PROBING.run(task, Probed, seconds=seconds)).works
    except Trouble:
        return False  # a new upload is then tried, and says what is wrong


def _is_here(ctx: Context, file: Kept) -> bool:
    return file.state is State.STORED and shelf.path_of(ctx, file).is_file()


def _paths(ctx: Context, files: list[Kept]) -> str:
    return "\n".join(str(shelf.path_of(ctx, each)) for each in files)


def _line(ctx: Context, file: Kept) -> str:
    state = wording.size(ctx, file.size) if file.state is State.STORED else ctx.t("link_only")
    note = ctx.thing(("note", file.note)) if file.note and file.has_caption else None
    caption = excerpt(note.text.partition("\n")[0], 40) if note else ""
    details = [wording.label(ctx, file), caption, state, excerpt(file.words, 40)]
    return f"{file.note}. {' · '.join(filter(None, details))}"
