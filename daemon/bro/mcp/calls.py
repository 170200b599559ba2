"""`bro.client.call` as a coroutine, so a call that waits can be cancelled and holds up no other."""

import asyncio
import inspect
import json
import time
from contextlib import closing
from typing import NoReturn

from bro import client
from bro.control import ControlRequest, ControlResponse
from bro.control.lock import StateLock
from bro.errors import BroError
from bro.features.work import Operation
from bro.jsonio import Json
from bro.paths import Paths
from bro.station.standalone import respond_alone


async def call(paths: Paths, owner: str | None, operation: Operation, arguments: Json) -> Json:
    """Run an operation as an agent. If the daemon dies, the same request is made again."""
    if not paths.owner_names():
        if operation.given:
            raise client.not_set_up(paths)
        result = operation.run(_NotSetUp(paths), **operation.checked(arguments))
        return operation.result.dump(await result if inspect.isawaitable(result) else result)
    request = client.new_request(
        operation.name, arguments, owner=client.choose_owner(paths, owner), origin="agent"
    )
    deadline = time.monotonic() + client.PATIENCE
    while True:
        pause = 0.05
        try:
            return client.unwrap(await _ask_daemon(paths, request))
        except ConnectionResetError:
            deadline = time.monotonic() + client.PATIENCE
            await asyncio.sleep(pause)
            continue
        except (FileNotFoundError, ConnectionError):
            pass  # what follows stays outside, or each traceback would begin with this error
        with StateLock(paths.lock) as lock:
            if lock.acquire("command"):
                if (response := await respond_alone(paths, request)) is not None:
                    return client.unwrap(response)
                pause, deadline = client.HANDOVER, time.monotonic() + client.PATIENCE
            if time.monotonic() > deadline:
                raise BroError(f"{lock.holder()} holds {paths.lock} and does not answer")
        await asyncio.sleep(pause)


async def _ask_daemon(paths: Paths, request: ControlRequest) -> ControlResponse:
    with client.socket_address(paths.socket) as address:
        reader, writer = await asyncio.open_unix_connection(address, limit=2**30)
    with closing(writer):
        writer.write(json.dumps(request, ensure_ascii=False).encode() + b"\n")
        line = await reader.readline()
    if not line.endswith(b"\n"):
        raise ConnectionResetError
    response: ControlResponse = json.loads(line)
    return response


class _NotSetUp:
    """The context before `bro init`. An operation that needs no state never touches it."""

    def __init__(self, paths: Paths) -> None:
        self._paths = paths

    def __getattr__(self, name: str) -> NoReturn:
        raise client.not_set_up(self._paths)
