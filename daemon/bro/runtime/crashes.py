"""Noticing the command or the timer that kills or freezes the process each time that it runs.

Its transaction dies with it, so what is running is noted in a file. That needs no sync: the page
cache outlives a process.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bro.errors import StorageError

MOST_ATTEMPTS = 3
_LINE = 80
_REMEMBERED = 10


def _line(id: str) -> bytes:
    return id.encode()[: _LINE - 1].ljust(_LINE - 1) + b"\n"


_IDLE = _line("")


class Crashes:
    """The file's first line is what is running. The next ones are what earlier crashes caught."""

    def __init__(self, path: Path) -> None:
        try:
            self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
            lines = os.pread(self._file, _LINE * _REMEMBERED, 0).decode(errors="replace")
        except OSError as error:
            raise StorageError(f"cannot open {path}: {error.strerror}") from error
        self._caught = lines.split()
        self._save()

    def close(self) -> None:
        os.close(self._file)

    def is_fatal(self, id: str) -> bool:
        return self._caught.count(id) >= MOST_ATTEMPTS

    @contextmanager
    def watching(self, id: str) -> Iterator[None]:
        """`id` is one word, and holds none of the owner's text."""
        self._write(_line(id))
        try:
            yield
        finally:
            self._write(_IDLE)
        if id in self._caught:
            self._caught = [each for each in self._caught if each != id]
            self._save()

    def _save(self) -> None:
        ids = ["", *self._caught, *[""] * _REMEMBERED]
        self._write(b"".join(map(_line, ids[:_REMEMBERED])))

    def _write(self, lines: bytes) -> None:
        # A full disk must be reported by what needs the space.
        with suppress(OSError):
            os.pwrite(self._file, lines, 0)
