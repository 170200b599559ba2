"""Calling an operation from another process: through the daemon, or else by taking its lock.

Every `bro` command pays for what this module imports, so it imports little.
"""

import time

from bro.control import (
    MAX_REQUEST_BYTES,
    ask_daemon,
    ask_for_the_lock,
    new_request,
    socket_address,
    unwrap,
)
from bro.control.lock import StateLock
from bro.errors import BroError, InputError
from bro.jsonio import Json
from bro.paths import FIRST_OWNER, Paths

__all__ = [
    "HANDOVER",
    "MAX_REQUEST_BYTES",
    "PATIENCE",
    "ask_daemon",
    "ask_for_the_lock",
    "call",
    "choose_owner",
    "new_request",
    "not_set_up",
    "socket_address",
    "unwrap",
]

PATIENCE = 120.0
# Long enough for a daemon that waits for the lock to take it.
HANDOVER = 0.5


def call(
    operation: str,
    arguments: Json = None,
    *,
    owner: str | None = None,
    origin: str = "terminal",
    paths: Paths | None = None,
) -> Json:
    """The operation's result. If the daemon dies, the request is made again under the same id."""
    paths = paths or Paths.find()
    request = new_request(operation, arguments, owner=choose_owner(paths, owner), origin=origin)
    deadline = time.monotonic() + PATIENCE
    while True:
        pause = 0.05
        try:
            return unwrap(ask_daemon(paths, request))
        except ConnectionResetError:
            deadline = time.monotonic() + PATIENCE
            time.sleep(pause)
            continue
        except (FileNotFoundError, ConnectionError):
            pass  # what follows stays outside, or each traceback would begin with this error
        with StateLock(paths.lock) as lock:
            if lock.acquire("command"):
                from bro.station.standalone import run_alone

                if (response := run_alone(paths, request)) is not None:
                    return unwrap(response)
                pause, deadline = HANDOVER, time.monotonic() + PATIENCE
            if time.monotonic() > deadline:
                raise BroError(f"{lock.holder()} holds {paths.lock} and does not answer")
        time.sleep(pause)


def choose_owner(paths: Paths, name: str | None) -> str:
    names = paths.owner_names()
    if not names:
        raise not_set_up(paths)
    name = name or (names[0] if len(names) == 1 else FIRST_OWNER)
    if name not in names:
        raise InputError(f"no owner is named {name!r}; the owners are {', '.join(names)}")
    return name


def not_set_up(paths: Paths) -> InputError:
    return InputError(f"BRO is not set up in {paths.state}; run `bro init` first")
