"""Starts BRO's processes by forking one that has done their imports, which take seconds.

The result is a real child of the test, with its own arguments, environment and streams, so
`subprocess`, asyncio and signals treat it as any other. Whatever a fork could not reproduce, such
as another locale, is started the usual way.
"""

import ctypes
import inspect
import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

from tests.support.fork_server import LONGEST_ORDER, PROGRAMS
from tests.support.home import BRO
from tests.support.shared import ROOT

_PR_SET_CHILD_SUBREAPER = 36
# A fork may be given other values of these than its server. Its `PYTHONPATH` can add modules,
# and cannot replace those that are loaded.
_READ_LATE = ("BRO_", "PYTEST_", "NOTIFY_SOCKET", "WATCHDOG_", "PYTHONPATH")

_execute = subprocess.Popen._execute_child
_SIGNATURE = inspect.signature(_execute)


class Forker:
    """`execute` takes the place of `Popen._execute_child`, on Linux."""

    def __init__(self):
        self._environment = dict(os.environ)
        self._servers = {}
        self._turn = threading.RLock()

    def execute(self, popen, *arguments):
        call = _SIGNATURE.bind(popen, *arguments).arguments
        order = self._order(call)
        if order is None:
            return _execute(popen, *arguments)
        ends = enumerate(call[name] for name in ("p2cread", "c2pwrite", "errwrite"))
        streams = [inherited if end == -1 else end for inherited, end in ends]
        popen.pid = self._fork(order, streams)
        popen._child_created = True
        pipes = ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")
        return popen._close_pipe_fds(*(call[name] for name in pipes))

    def close(self):
        for server, line in self._servers.values():
            line.close()
            server.wait()

    def _order(self, call):
        """What to ask of a server, or None if a fork would not be faithful."""
        if call["shell"] or call["preexec_fn"] or call["pass_fds"] or call["uid"] is not None:
            return None
        if isinstance(call["args"], str | os.PathLike):
            return None
        match [os.fsdecode(each) for each in call["args"]]:
            case [script, *arguments] if script == BRO:
                program = "bro"
            case [sys.executable, "-m", program, *arguments] | [
                sys.executable,
                "-P",
                "-m",
                program,
                *arguments,
            ] if program in PROGRAMS:
                pass
            case _:
                return None
        environment = dict(os.environ if call["env"] is None else call["env"])
        if _read_early(environment) != _read_early(self._environment):
            return None
        order = {
            "program": program,
            "arguments": arguments,
            "environment": environment,
            "folder": os.fspath(call["cwd"] or Path.cwd()),
            "new_session": call["start_new_session"],
        }
        return order if len(json.dumps(order)) < LONGEST_ORDER else None

    def _fork(self, order, streams):
        with self._turn:
            line = self._line_to(order["program"])
            with _adopting_orphans():
                socket.send_fds(line, [json.dumps(order).encode()], streams)
                pid = line.recv(20)
        assert pid, f"the fork server of {order['program']} has stopped"
        return int(pid)

    def _line_to(self, program):
        if program not in self._servers:
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                command = [sys.executable, "-m", "tests.support.fork_server", program]
                server = subprocess.Popen(command, stdin=theirs, cwd=ROOT, env=self._environment)
            self._servers[program] = server, ours
            assert ours.recv(20), f"the fork server of {program} did not start"
        return self._servers[program][1]


def _read_early(environment):
    return {name: value for name, value in environment.items() if not name.startswith(_READ_LATE)}


@contextmanager
def _adopting_orphans():
    """The server orphans its fork, which makes it this process's child."""
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
