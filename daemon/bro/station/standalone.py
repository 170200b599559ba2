"""Carrying out one request when no daemon is running. The caller holds the state's lock."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor

from bro.control import ControlRequest, ControlResponse
from bro.features.work import Operation
from bro.paths import Paths
from bro.station.services import Services
from bro.station.station import open_station

_DELIVERY_WAIT = 10.0
_OTHER_RELAYS_WAIT = 1.0


def run_alone(paths: Paths, request: ControlRequest) -> ControlResponse | None:
    if not _is_in_an_event_loop():
        return asyncio.run(respond_alone(paths, request))
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(run_alone, paths, request).result()


def _is_in_an_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


async def respond_alone(paths: Paths, request: ControlRequest) -> ControlResponse | None:
    """None if a daemon has asked for the lock meanwhile.

    The caller then makes the same request of that daemon.
    """
    services = Services(paths)
    listens = services.stands_in = services.registry.find(Operation, request["operation"]).listens
    async with open_station(services, is_daemon=listens) as station:
        owner = station.owner(request["owner"])
        posted_before = owner.outbox.last_number()
        response = await _unless(services.daemon_waits, station.respond(request))
        if response is None:
            return None
        await owner.commits.until(lambda: not owner.job_queue.waiting(), None)
        has_waited = (
            isinstance(response.get("value"), dict) and response["value"].get("delivered") is False
        )
        await owner.commits.until(
            lambda: not owner.outbox.waiting(posted_before), 0 if has_waited else _DELIVERY_WAIT
        )
        await owner.commits.until(
            lambda: not owner.outbox.unsettled(posted_before), _OTHER_RELAYS_WAIT
        )
        return response


async def _unless(
    event: asyncio.Event, response: Coroutine[object, None, ControlResponse]
) -> ControlResponse | None:
    async with asyncio.TaskGroup() as tasks:
        working, watching = tasks.create_task(response), tasks.create_task(event.wait())
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        working.cancel()
        watching.cancel()
    return None if working.cancelled() else working.result()
