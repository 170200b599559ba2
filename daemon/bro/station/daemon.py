"""`bro run`: take the lock, serve until told to stop."""

import asyncio
import gc
import logging
import resource
import signal
import time

from bro.control import ask_for_the_lock
from bro.control.lock import StateLock
from bro.errors import BroError
from bro.paths import Paths
from bro.station import systemd
from bro.station.services import Services
from bro.station.station import open_station

log = logging.getLogger(__name__)

_OPEN_FILES = 65536


def run_daemon(paths: Paths) -> None:
    _allow_many_files()
    with StateLock(paths.lock) as lock:
        _wait_for(lock, paths)
        services = Services(paths)
        _set_aside_what_lasts()
        asyncio.run(_serve(services))


def _set_aside_what_lasts() -> None:
    """A full collection would otherwise go through every module, and hold up a reply for it."""
    gc.collect()
    gc.freeze()


def _allow_many_files() -> None:
    """Each owner of a station keeps a database and a few sockets open, and the usual soft limit is
    1,024.
    """
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < min(hard, _OPEN_FILES):
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, _OPEN_FILES), hard))


def _wait_for(lock: StateLock, paths: Paths) -> None:
    """A lone command finishes or hands the lock over. Another daemon does neither."""
    reported = False
    while not lock.acquire("daemon"):
        if (holder := lock.holder()).startswith("daemon"):
            raise BroError(f"BRO is already running on {paths.state} ({holder})")
        if not reported:
            log.info("waiting for %s to release %s", holder, paths.lock)
            reported = True
        systemd.notify("EXTEND_TIMEOUT_USEC=10000000")
        ask_for_the_lock(paths)
        time.sleep(0.1)


async def _serve(services: Services) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with open_station(services, is_daemon=True) as station:
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, station.reload)
        station.spawn("watchdog", systemd.feed_watchdog())
        log.info(
            "BRO is running for %s",
            ", ".join(station.owners) if len(station.owners) < 5 else "its owners",
        )
        systemd.notify("READY=1")
        await stop.wait()
        systemd.notify("STOPPING=1")
