"""Making a stored file findable by what it says. Its words are data, and are never run."""

from bro.api import Context
from bro.attachments import Medium
from bro_handlers.files import notes, shelf, speech, workers
from bro_handlers.files.shelf import Kept
from bro_handlers.files.worker import documents
from bro_handlers.files.worker.protocol import Read, Trouble, Words

UNREADABLE = (Medium.VIDEO, Medium.OTHER)

_LAST_PAGE_SECONDS = 60


async def read(ctx: Context, file: Kept) -> None:
    try:
        words = await _words_of(ctx, file)
    except Trouble as trouble:
        words = Words("", trouble.key, trouble.values)
    with ctx.db.transaction():
        record(ctx, file.number, words)


def record(ctx: Context, number: int, words: Words) -> None:
    remarks = [ctx.t(words.remark, **words.values)] if words.remark else []
    text = words.text
    if ctx.nostr.holds_secret(text):
        text = _without_secrets(ctx, text)
        remarks.append(ctx.t("secret_left_out"))
    shelf.update(ctx, number, words=text, remark=" ".join(remarks))
    for file in shelf.numbered(ctx, [number]):
        if file.note is not None:
            notes.index(ctx, file.note)


async def _words_of(ctx: Context, file: Kept) -> Words:
    if not file.size:
        return Words("", "empty")
    if file.medium is Medium.SOUND:
        return Words((await speech.transcribe(ctx, file)).text)
    if file.medium in UNREADABLE:
        return Words("", "not_readable")
    if file.medium is not Medium.TEXT and not documents.is_installed():
        return Words("", "needs_documents")
    task = Read(str(shelf.path_of(ctx, file)), file.medium, ctx.lang)
    return await workers.DOCUMENTS.run(task, Words, seconds=documents.SECONDS + _LAST_PAGE_SECONDS)


def _without_secrets(ctx: Context, text: str) -> str:
    """A key may span lines, so its whole paragraph goes; and all of it, if that is not enough."""
    paragraphs = [each for each in text.split("\n\n") if not ctx.nostr.holds_secret(each)]
    rest = "\n\n".join(paragraphs)
    return "" if ctx.nostr.holds_secret(rest) else rest
