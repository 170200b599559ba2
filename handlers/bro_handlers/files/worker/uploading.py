"""Upload a file that is already encrypted."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path

from bro import http, web
from bro_handlers.files.worker.protocol import Fields, Trouble, Upload, Uploaded, serve

_CHUNK = 2**16
_LONGEST_ANSWER = 2**18


async def upload(task: Upload) -> Uploaded:
    try:
        async with asyncio.timeout(task.seconds):
            response = await http.send(
                "PUT",
                task.url,
                max_bytes=_LONGEST_ANSWER,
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


def work(fields: Fields) -> Uploaded:
    return asyncio.run(upload(Upload(**fields)))


if __name__ == "__main__":
    serve(work)
