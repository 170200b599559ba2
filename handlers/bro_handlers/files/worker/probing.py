"""Ask whether a link still works, without fetching the file."""

import asyncio

from bro import web
from bro_handlers.files.worker.protocol import Fields, Probe, Probed, serve

_LONGEST_ERROR_PAGE = 2**18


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


def work(fields: Fields) -> Probed:
    return asyncio.run(probe(Probe(**fields)))


if __name__ == "__main__":
    serve(work)
