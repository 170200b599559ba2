"""Uploading to a Blossom server (BUD-02), always encrypted."""

import asyncio
import base64
import os
import tempfile
from dataclasses import replace
from typing import BinaryIO, cast
from urllib.parse import urlsplit

from bro.api import Context, InputError, Unavailable
from bro.attachments import FileLink, Format, encrypt_file, format_of
from bro.clock import HOUR, MINUTE
from bro.files import make_private_folder
from bro.jsonio import parse_json
from bro.text import excerpt
from bro_handlers.files import shelf, wording, workers
from bro_handlers.files.settings import FilesSection
from bro_handlers.files.worker.protocol import Trouble, Upload, Uploaded

_AUTHORIZATION = 24242
_SERVER_LIST = 10063
_KNOWN_SERVERS = "files.servers"
_READ_AT = "files.servers_read_at"
_FRESH_FOR = MINUTE
_MOST_SERVERS = 5
_SNIFFED_BYTES = 2**19
_SLOWEST_BYTES_A_SECOND = 50_000
_ANSWER_SECONDS = 20


async def upload(ctx: Context, source: BinaryIO, name: str) -> FileLink:
    """Put `source` on the first server that takes it. Raises `Unavailable` with their reasons."""
    candidates = await servers(ctx)
    if not candidates:
        raise Unavailable("Blossom", ctx.t("no_server"))
    found = await asyncio.to_thread(_format_of, source)
    reasons = []
    folder = make_private_folder(shelf.folder(ctx))
    with tempfile.NamedTemporaryFile(dir=folder, prefix=".out-") as encrypted:
        link = await asyncio.to_thread(encrypt_file, source, cast(BinaryIO, encrypted))
        encrypted.flush()
        for server in candidates:
            try:
                url = await _put(ctx, server, encrypted.name, link)
            except Trouble as trouble:
                reasons.append(wording.explained(ctx, trouble))
            else:
                return replace(link, url=url, name=name, type=found.type)
    raise Unavailable("Blossom", "; ".join(reasons))


async def servers(ctx: Context) -> list[str]:
    """Those of the settings, or else of the owner's own list."""
    configured = ctx.section(FilesSection).blossom
    if configured:
        return list(configured)
    known: list[str] = ctx.db.fact(_KNOWN_SERVERS, [])
    if 0 <= ctx.now() - ctx.db.fact(_READ_AT, 0) < _FRESH_FOR:
        return known
    owner = ctx.nostr.owner_key
    try:
        events = await ctx.nostr.fetch({"kinds": [_SERVER_LIST], "authors": [owner]}, most=5)
    except Unavailable:
        return known  # the last list read still serves while the relays are down
    lists = [each for each in events if (each.kind, each.pubkey) == (_SERVER_LIST, owner)]
    if lists:
        addresses = (url.strip().rstrip("/") for url in lists[0].values("server"))
        known = [url for url in addresses if _is_web_address(url)][:_MOST_SERVERS]
        with ctx.db.transaction():
            ctx.db.set_fact(_KNOWN_SERVERS, known)
            ctx.db.set_fact(_READ_AT, ctx.now())
    return known


def _format_of(source: BinaryIO) -> Format:
    """By its two ends: most MP4 files list their tracks last, and only those show a video."""
    start = source.read(_SNIFFED_BYTES)
    size = source.seek(0, os.SEEK_END)
    source.seek(max(len(start), size - _SNIFFED_BYTES))
    end = source.read()
    source.seek(0)
    return format_of(start + end)


async def _put(ctx: Context, server: str, path: str, link: FileLink) -> str:
    """Where the server has put the file. Raises `Trouble` with its reason."""
    host, settings = urlsplit(server).hostname or "", ctx.section(FilesSection)
    headers = {
        "authorization": _token(ctx, host, link.sha256),
        "content-type": "application/octet-stream",
        "content-length": str(link.size),
        "x-sha-256": link.sha256,
    }
    seconds = _ANSWER_SECONDS + link.size / _SLOWEST_BYTES_A_SECOND
    # On a station, another owner's own list must not lead into the captain's network.
    trusted = ctx.is_captain or settings.private_addresses or server in settings.blossom
    task = Upload(path, f"{server}/upload", host, headers, seconds, trusted)
    answer = await workers.UPLOADING.run(task, Uploaded, seconds=seconds + workers.START_SECONDS)
    if not 200 <= answer.status < 300:
        reason = f"HTTP {answer.status} {excerpt(answer.reason, 200)}".strip()
        key = "server_refuses_type" if answer.status == 415 else "server_refuses"
        raise Trouble(key, host=host, reason=reason)
    url = _stored_at(answer.body, link)
    if url is None:
        raise Trouble("server_garbled", host=host)
    return url


def _token(ctx: Context, host: str, sha256: str) -> str:
    now = int(ctx.now())
    tags = [("t", "upload"), ("x", sha256), ("server", host), ("expiration", str(now + HOUR))]
    # Dated a little back, since a server refuses one from what it takes for the future.
    event = ctx.nostr.sign(_AUTHORIZATION, "Upload", tags, created_at=int(now - MINUTE / 2))
    text = event.to_json().encode()
    # Older servers read plain base64, and newer ones its URL-safe form. Unpadded, this is both.
    return "Nostr " + base64.b64encode(text + b" " * (-len(text) % 3)).decode()


def _stored_at(answer: str, link: FileLink) -> str | None:
    """None unless the server has stored these very bytes."""
    try:
        descriptor = parse_json(answer)
    except InputError:
        return None
    match descriptor:
        case {"url": str(url), "sha256": link.sha256} if _is_web_address(url):
            return url
    return None


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    is_plain = url.isprintable() and " " not in url and len(url) < 2000
    return is_plain and parts.scheme in ("http", "https") and bool(parts.hostname)
