"""Files that go to the phone: from `bro send`, from other features, and from peers."""

import asyncio
import base64
import io
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, BinaryIO, Literal, TypedDict

from pydantic import Field

from bro.api import Context, Effect, JobResult, Member, Part, Unavailable, on_bus, readable
from bro.attachments import FileLink, Medium, format_of
from bro.files import make_private_folder, write_private
from bro.text import excerpt
from bro_handlers.files import blossom, shelf, wording
from bro_handlers.files.settings import FilesSection

part = Part()

# In base64, this fits the largest message of the bus.
_MOST_FROM_A_PEER = 3 * 10**6
_SCREENED_AT_ONCE = 2**15

# A `text` has been shown to the owner, at least in part, so they can do without a server. So has a
# `log`, which is not even sent unless it was too long for a message.
Sort = Literal["file", "text", "log"]


@dataclass(frozen=True)
class Parcel:
    """A file that waits in the `files` folder, under the name `draft`."""

    draft: str
    name: str
    sort: Sort


@dataclass(frozen=True)
class Relayed:
    name: str
    content: str
    sort: Sort


class Drafts(TypedDict):
    folder: str
    most_bytes: int


class Posted(TypedDict):
    """With neither an `id` nor a `problem`, there was no need to send it."""

    id: str | None
    problem: str | None


class _NotSent(Exception):
    """Why, in the owner's words. Empty if they need not hear of it."""


@part.operation("files.upload", effect=Effect.WRITES)
async def upload(ctx: Context, data: bytes, name: str) -> FileLink:
    """Encrypt and upload, for `ctx.send_file`. Raises `Unavailable` with each server's reason."""
    return await blossom.upload(ctx, io.BytesIO(data), name)


@part.operation("files.has_server")
async def has_server(ctx: Context) -> bool:
    """Whether there is a Blossom server to upload to."""
    return bool(await blossom.servers(ctx))


@part.operation("files.post_log", effect=Effect.WRITES)
def post_log(ctx: Context, name: str, text: str) -> None:
    """Follow the ends of a long text with all of it, if the owner has a server."""
    ctx.job(post, Parcel(_draft_of(ctx, text.encode(errors="replace")), name, "log"))


@part.operation("files.drafts")
def drafts(ctx: Context) -> Drafts:
    """Where a command puts a file to send: the daemon may not be allowed to read the original."""
    folder = make_private_folder(shelf.folder(ctx))
    return Drafts(folder=str(folder), most_bytes=ctx.section(FilesSection).file_bytes)


@part.operation("files.post_draft", effect=Effect.WRITES)
async def post_draft(
    ctx: Context,
    draft: Annotated[str, Field(pattern=r"^\.out-\w+$")],
    name: str,
    sort: Sort = "file",
) -> Posted:
    parcel = Parcel(draft, name, sort)
    try:
        ready = await _prepared(ctx, parcel)
    except _NotSent as error:
        problem = _problem(ctx, parcel, error)
        if problem:
            ctx.once(lambda: ctx.notify(problem, ring=False))
        return Posted(id=None, problem=problem)
    message_id = ctx.once(lambda: _send(ctx, ready))
    await ctx.delivered(message_id)
    return Posted(id=message_id, problem=None)


@on_bus(part)
def from_peer(ctx: Context, file: Relayed, sender: Member) -> None:
    """The home uploads it: servers know the home's key, and a peer cannot write to the chat."""
    if ctx.bus.is_home:
        draft = _draft_of(ctx, base64.b64decode(file.content))
        ctx.job(post, Parcel(draft, f"{sender.machine}-{excerpt(file.name)}", file.sort))


@part.job()
async def post(ctx: Context, parcel: Parcel) -> JobResult:
    ready, problem = None, None
    try:
        ready = await _prepared(ctx, parcel)
    except _NotSent as error:
        problem = _problem(ctx, parcel, error)

    def conclude() -> None:
        ctx.db.after_commit(lambda: _path_of(ctx, parcel).unlink(missing_ok=True))
        if ready:
            _send(ctx, ready)
        elif problem:
            ctx.notify(problem, ring=False)

    return conclude


async def _prepared(ctx: Context, parcel: Parcel) -> FileLink | Relayed:
    _check_size(ctx, parcel)
    if ctx.bus.is_home and not await blossom.servers(ctx):
        raise _NotSent(ctx.t("no_server") if parcel.sort == "file" else "")
    with tempfile.TemporaryFile(dir=ctx.folder) as screened:
        await _copy_without_secrets(ctx, parcel, screened)
        if not ctx.bus.is_home:
            return Relayed(parcel.name, base64.b64encode(screened.read()).decode(), parcel.sort)
        try:
            return await blossom.upload(ctx, screened, parcel.name)
        except Unavailable as error:
            raise _NotSent(error.reason) from None


def _check_size(ctx: Context, parcel: Parcel) -> None:
    path = _path_of(ctx, parcel)
    if not path.exists():
        raise _NotSent(ctx.t("waited_too_long") if parcel.sort == "file" else "")
    size, limit = path.stat().st_size, ctx.section(FilesSection).file_bytes
    if parcel.sort == "log" and size <= ctx.settings.limits.message_characters:
        raise _NotSent("")
    if size > limit:
        raise _NotSent(ctx.t("too_large_to_send", limit=wording.size(ctx, limit)))
    if size > _MOST_FROM_A_PEER and not ctx.bus.is_home:
        raise _NotSent(ctx.t("too_large_for_peer", limit=wording.size(ctx, _MOST_FROM_A_PEER)))


async def _copy_without_secrets(ctx: Context, parcel: Parcel, target: BinaryIO) -> None:
    """A log is masked as an alert is. A text file stays byte for byte, but around a secret key."""
    with await asyncio.to_thread(_path_of(ctx, parcel).open, "rb") as source:
        is_text = format_of(source.read(_SCREENED_AT_ONCE)).medium is Medium.TEXT
        source.seek(0)
        while chunk := _whole_lines(source):
            text = chunk.decode(errors="replace")
            if parcel.sort == "log" or (is_text and ctx.nostr.holds_secret(text)):
                chunk = text.replace(text.strip(), readable(ctx, text, 2 * len(text)), 1).encode()
            target.write(chunk)
            await asyncio.sleep(0)
    target.seek(0)


def _whole_lines(source: BinaryIO) -> bytes:
    """No secret is cut in two, where it would not be recognised."""
    chunk = source.read(_SCREENED_AT_ONCE) + source.readline(_SCREENED_AT_ONCE)
    if chunk.rfind(b"-----BEGIN") > chunk.rfind(b"-----END"):
        chunk += b"".join(source.readline(200) for _ in range(200))
    return chunk


def _send(ctx: Context, ready: FileLink | Relayed) -> str:
    if isinstance(ready, Relayed):
        return ctx.bus.send(from_peer, ready, to=ctx.bus.home)
    return ctx.send_file(ready)


def _problem(ctx: Context, parcel: Parcel, error: _NotSent) -> str | None:
    return ctx.t("not_sent", name=parcel.name, reason=error) if str(error) else None


def _path_of(ctx: Context, parcel: Parcel) -> Path:
    return shelf.folder(ctx) / parcel.draft


def _draft_of(ctx: Context, data: bytes) -> str:
    draft = f".out-{secrets.token_hex(8)}"
    write_private(shelf.folder(ctx) / draft, data)
    return draft
