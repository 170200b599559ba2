"""Does one program's imports, then forks it for each order on standard input. See `forking`."""

import atexit
import gc
import importlib
import json
import os
import runpy
import socket
import sys
import tempfile
from pathlib import Path

LONGEST_ORDER = 100_000

# The modules that are worth importing for each program.
PROGRAMS = {
    "bro": [
        *("bro.cli.app", "bro.cli.chat", "bro.cli.run", "bro.station.daemon"),
        *("bro.mcp.server", "httpx"),
    ],
    "bro.models.worker": ["bro.models.worker", "bro.models.qdrant"],
    "bro_handlers.planner.worker": ["bro_handlers.planner.worker"],
    "bro_handlers.watch.parsing.worker": ["bro_handlers.watch.parsing.worker"],
    "bro_handlers.files.worker.fetching": ["bro_handlers.files.worker.fetching"],
    "tests.support.relay_process": ["tests.support.relay_process"],
}


def prepare(program):
    for module in PROGRAMS[program]:
        importlib.import_module(module)
    if program == "bro":
        _load_features_and_models()
    else:
        del sys.modules[program]  # a fork runs it as `__main__`
    gc.freeze()


def _load_features_and_models():
    from bro import client
    from bro.nostr.keys import Keys
    from bro.onboarding import create_owner, write_config
    from bro.paths import Paths

    with tempfile.TemporaryDirectory() as folder:
        paths = Paths.under(Path(folder))
        create_owner(paths, Keys.generate())
        offline = {"relays": {"urls": ["ws://127.0.0.1:9"]}, "embedding": {"backend": "none"}}
        write_config(paths, offline | {"ollama": {"url": ""}, "ipfs": {"url": ""}})
        for text in ("#help", "remind me tomorrow at 9 to water the plants"):
            client.call("say", {"text": text}, paths=paths)


def serve():
    """Returns in each fork, with its order and its streams. The server ends with its input."""
    with socket.socket(fileno=os.dup(0)) as line:
        line.send(b"ready")
        while True:
            order, streams, _, _ = socket.recv_fds(line, LONGEST_ORDER, 3)
            if not order:
                os._exit(0)
            pid = _fork_an_orphan()
            if pid == 0:
                return json.loads(order), streams
            line.send(str(pid).encode())
            for stream in streams:
                os.close(stream)


def _fork_an_orphan():
    """As `os.fork`, through a parent that has ended by the time the server is told the id."""
    reading, writing = os.pipe()
    with os.fdopen(reading) as report, os.fdopen(writing, "w") as reporter:
        parent = os.fork()
        if parent:
            os.waitpid(parent, 0)
            return int(report.readline())
        orphan = os.fork()
        if orphan:
            print(orphan, file=reporter, flush=True)
            os._exit(0)
        return 0


def become(order, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = os.fdopen(0, errors=sys.stdin.errors, closefd=False)
    sys.stdout = os.fdopen(1, "w", errors=sys.stdout.errors, closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors=sys.stderr.errors, closefd=False)
    if order["new_session"]:
        os.setsid()
    os.chdir(order["folder"])
    os.environ.clear()
    os.environ.update(order["environment"])
    sys.path[:0] = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    sys.argv = [order["program"], *order["arguments"]]


def main(program):
    status = 1

    @atexit.register  # first, so that it runs last
    def leave_without_freeing_every_module():
        sys.stdout.flush()
        os._exit(status)

    prepare(program)
    become(*serve())
    try:
        runpy.run_module(program, run_name="__main__", alter_sys=True)
        status = 0
    except SystemExit as end:
        status = end.code if isinstance(end.code, int) else int(end.code is not None)
        raise


if __name__ == "__main__":
    main(sys.argv[1])
