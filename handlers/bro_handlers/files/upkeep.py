"""Erasure, restores, exports and `#status`."""

import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from bro.api import Context, Export, Part
from bro_handlers.files import keeping, notes, shelf, speech, wording
from bro_handlers.files.settings import FilesSection
from bro_handlers.files.shelf import State
from bro_handlers.files.worker import documents

part = Part()


@part.on_erase
def erase(ctx: Context, texts: Sequence[str]) -> None:
    notes.drop_orphans(ctx)


@part.on_prune
def prune(ctx: Context) -> None:
    notes.drop_orphans(ctx)
    ctx.db.after_commit(lambda: _tidy(ctx))


@part.on_start
def start(ctx: Context) -> None:
    ctx.db.after_commit(lambda: _tidy(ctx))


@part.on_restore
def restore(ctx: Context, backed_up_at: float) -> None:
    """The jobs are dropped, and the folder may be older or newer than the rows."""
    # A voice note that was not heard yet comes back with its message.
    ctx.db.run("DELETE FROM files WHERE note IS NULL")
    for file in shelf.where(ctx, "state IN (?, ?)", State.AWAITED, State.STORED):
        is_missing = not shelf.path_of(ctx, file).is_file()
        if is_missing:
            shelf.update(ctx, file.number, state=State.AWAITED, attempts=0, size=0)
        if is_missing or file.state is State.AWAITED:
            ctx.schedule(keeping.retry, ctx.now(), file.number, key=file.number)


@part.export
def export(ctx: Context) -> Export:
    records = []
    contents: dict[str, str | Path] = {}
    for file in shelf.where(ctx, "note IS NOT NULL"):
        path = shelf.path_of(ctx, file)
        name = f"files/{file.note}-{file.number}-{file.name}" if path.is_file() else None
        if name:
            contents[name] = path
        link = {"url": file.link.url, "key": file.link.key, "nonce": file.link.nonce}
        records.append({"note": file.note, "file": name, "text": file.words, "link": link})
    return Export("files", records=records, files=contents)


@part.status
def status(ctx: Context) -> Iterator[str]:
    settings = ctx.section(FilesSection)
    counts = dict(map(tuple, ctx.db.rows("SELECT state, count(*) FROM files GROUP BY state")))
    if counts:
        used = wording.size(ctx, shelf.used_bytes(ctx))
        limit = wording.size(ctx, settings.total_bytes)
        yield ctx.t("status", count=counts.get(State.STORED, 0), used=used, limit=limit)
    if State.AWAITED in counts:
        yield ctx.t("status_awaited", count=counts[State.AWAITED])
    if settings.speech_model in speech.downloads:
        yield ctx.t("status_downloading", percent=speech.downloads[settings.speech_model])
    if settings.speech_model and not speech.is_installed():
        yield ctx.t("status_no_voice")
    if not documents.is_installed():
        yield ctx.t("status_no_documents")
    elif shutil.which("tesseract") is None:
        yield ctx.t("status_no_tesseract")


def _tidy(ctx: Context) -> None:
    shelf.sweep(ctx)
    shelf.sweep_drafts(ctx, time.time())  # the file system's clock
