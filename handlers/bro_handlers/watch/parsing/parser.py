"""The daemon's side of the parser's process.

A thread would not do: a regular expression that runs away holds the interpreter's lock.
"""

import asyncio
import base64
import zlib
from typing import Self

from bro import process, web
from bro.errors import Refusal
from bro.jsonio import Json
from bro_handlers.watch.pages.model import Comparison, Line, Memory, Snapshot
from bro_handlers.watch.parsing.feed import Feed
from bro_handlers.watch.parsing.head import Head
from bro_handlers.watch.parsing.statuses import Statuses
from bro_handlers.watch.posts.addresses import host_of
from bro_handlers.watch.posts.items import Item

SECONDS = 20.0
SECONDS_PER_MEGABYTE = 10.0
MEMORY_BYTES = 512 * 2**20

_PACKED_AT_ONCE = 2**17
_WORKER = "bro_handlers.watch.parsing.worker"


class Parser:
    """`async with Parser() as parser`. The process starts on first use, and ends with the block.

    Each method raises `Refusal` for a document that takes too much time or memory.
    """

    def __init__(self) -> None:
        self._helper: process.Helper | None = None
        self._turn = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._stop()

    async def feed(self, response: web.Response) -> Feed | None:
        found = await self._read("read_feed", response)
        return Feed(**found | {"items": _items(found)}) if found else None

    async def statuses(self, response: web.Response) -> Statuses | None:
        found = await self._read("read_statuses", response)
        return Statuses(**found | {"items": _items(found)}) if found else None

    async def head(self, response: web.Response) -> Head:
        return Head(**await self._read("read_head", response))

    async def snapshot(self, response: web.Response, selector: str, of_number: bool) -> Snapshot:
        found: Snapshot = await self._read(
            "take_snapshot", response, selector=selector, of_number=of_number
        )
        return found

    async def compare(
        self, url: str, memory: Memory | None, first: list[Line], second: list[Line], today: str
    ) -> Comparison:
        arguments = {"memory": memory, "first": first, "second": second, "today": today}
        found: Comparison = await self._ask("compare", arguments, url, SECONDS)
        return found

    async def _read(self, task: str, response: web.Response, **options: Json) -> Json:
        document = {
            "url": response.url,
            "body": base64.b64encode(await _packed(response.body)).decode(),
            "content_type": response.headers.get("content-type", ""),
            "content_location": response.headers.get("content-location", ""),
        }
        seconds = SECONDS + SECONDS_PER_MEGABYTE * len(response.body) / 2**20
        return await self._ask(task, {"document": document, **options}, response.url, seconds)

    async def _ask(self, task: str, arguments: Json, url: str, seconds: float) -> Json:
        async with self._turn:
            answer = None
            try:
                async with asyncio.timeout(seconds):
                    answer = await self._exchange([task, arguments])
            except (TimeoutError, ValueError):  # the second is an answer too long to read
                raise Refusal("too_heavy", host=host_of(url)) from None
            finally:
                if answer is None or "exhausted" in answer:
                    await self._stop()
        if answer is None or "exhausted" in answer:
            raise Refusal("too_heavy", host=host_of(url))
        if "refusal" in answer:
            raise Refusal(answer["refusal"], **answer["values"])
        return answer["value"]

    async def _exchange(self, request: Json) -> Json:
        if self._helper is None:
            self._helper = await process.Helper.start(_WORKER, None, memory_bytes=MEMORY_BYTES)
        self._helper.send(request)
        return await self._helper.receive()

    async def _stop(self) -> None:
        helper, self._helper = self._helper, None
        if helper:
            await helper.stop()


async def _packed(body: bytes) -> bytes:
    """A request is copied three times on its way to the pipe. Each thread has a heap of its own."""
    if len(body) < _PACKED_AT_ONCE:
        return zlib.compress(body, 1)
    return await asyncio.to_thread(zlib.compress, body, 1)


def _items(holder: Json) -> list[Item]:
    return [Item(**fields) for fields in holder["items"]]
