"""Upload a file that is already encrypted, or ask whether a link still works."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from bro import http, web
from bro_handlers.files.worker.protocol import Probe, Probed, Trouble, Upload, Uploaded, serve

_CHUNK = 2**16
_LONGEST_ERROR_PAGE = 2**18


async def upload(task: Upload) -> Uploaded:
    try:
        async with asyncio.timeout(task.seconds):
            response = await http.send(
                "PUT",
                task.url,
                max_bytes=_CHUNK,
                address=await _checked_address(task),
                headers=task.headers,
                content=_chunks(Path(task.path)),
            )
    except TimeoutError:
        raise Trouble("server_slow", host=task.host) from None
    except (http.FetchError, OSError) as error:
        raise Trouble("server_down", host=task.host, reason=str(error)) from None
    reason = response.headers.get("x-reason", "")
    return Uploaded(response.status, reason, response.body.decode(errors="replace"))


async def probe(task: Probe) -> Probed:
    try:
        response = await web.fetch(
            task.url,
            headers={"range": "bytes=0-0"},
            max_bytes=_LONGEST_ERROR_PAGE,
            timeout=task.seconds,
            trusted=task.trusted,
        )
    except web.TooLarge:
        return Probed(works=True)  # the server knows nothing of ranges
    except web.FetchError:
        return Probed(works=False)
    return Probed(works=response.ok and "html" not in response.headers.get("content-type", ""))


async def _checked_address(task: Upload) -> str | None:
    if task.trusted:
        return None
    for address in await web.resolve(task.host):
        if web.is_public(address):
            return address
    raise Trouble("server_private", host=task.host)


async def _chunks(path: Path) -> AsyncIterator[bytes]:
    with await asyncio.to_thread(path.open, "rb") as file:
        while chunk := file.read(_CHUNK):
            yield chunk


def _work(fields: dict[str, Any]) -> Uploaded | Probed:
    if "path" in fields:
        return asyncio.run(upload(Upload(**fields)))
    return asyncio.run(probe(Probe(**fields)))


if __name__ == "__main__":
    serve(_work)
