"""Fetch a file, check it, decrypt it and store it."""

import asyncio
import hashlib
from email.utils import parsedate_to_datetime
from pathlib import Path

from bro import web
from bro.attachments import FileLink, Undecryptable, UnknownCipher, decrypt, format_of
from bro.errors import StorageError
from bro.files import write_private
from bro_handlers.files.worker.protocol import Fetch, Fetched, Fields, Trouble, serve

_GCM_TAG_BYTES = 16


async def fetch(task: Fetch) -> Fetched:
    """The first address that gives the whole file is used. If none does, the first one says why."""
    troubles = []
    for url in (task.link.url, *task.link.fallbacks):
        try:
            response = await _download(url, task)
            return _store(_opened(response.body, task.link), response, task)
        except Trouble as trouble:
            troubles.append(trouble)
    raise troubles[0]


async def _download(url: str, task: Fetch) -> web.Response:
    if not url.lower().startswith(("http://", "https://")):
        raise Trouble("no_address")
    limit = task.max_bytes + (_GCM_TAG_BYTES if task.link.key else 0)
    try:
        response = await web.fetch(url, max_bytes=limit, timeout=task.seconds, trusted=task.trusted)
    except web.PrivateAddress:
        raise Trouble("private_address") from None
    except web.TooLarge:
        raise Trouble("too_large") from None
    except web.FetchError as error:
        raise Trouble("unreachable", reason=str(error)) from None
    if not response.ok:
        raise Trouble("unreachable", reason=f"HTTP {response.status}")
    return response


def _opened(body: bytes, link: FileLink) -> bytes:
    claims = {link.sha256, link.original_sha256}
    is_altered = bool(link.sha256) and hashlib.sha256(body).hexdigest() not in claims
    if not body or (is_altered and not link.key):
        raise Trouble("cut_short")
    try:
        # What the cipher accepts is whole, whichever bytes the app has hashed.
        return decrypt(body, link)
    except UnknownCipher as error:
        raise Trouble("unknown_cipher", algorithm=str(error)) from None
    except Undecryptable:
        if is_altered or len(body) < link.size:
            raise Trouble("cut_short") from None
        raise Trouble("wrong_key" if link.sha256 else "wrong_key_or_cut") from None


def _store(data: bytes, response: web.Response, task: Fetch) -> Fetched:
    found = format_of(data)
    if found.type == "text/html" and not task.link.key and "html" not in task.link.type:
        raise Trouble("web_page")
    try:
        write_private(Path(task.target + found.suffix), data)
    except StorageError as error:
        raise Trouble("not_stored", reason=str(error)) from None
    return Fetched(found.medium, found.type, found.suffix, len(data), _age(response))


def _age(response: web.Response) -> float:
    """By the server's own clock, so that ours does not matter."""
    try:
        now = parsedate_to_datetime(response.headers["date"])
        return (now - parsedate_to_datetime(response.headers["last-modified"])).total_seconds()
    except (KeyError, ValueError, TypeError):
        return 0


def work(fields: Fields) -> Fetched:
    link = FileLink(**fields.pop("link"))
    return asyncio.run(fetch(Fetch(link, **fields)))


if __name__ == "__main__":
    serve(work)
