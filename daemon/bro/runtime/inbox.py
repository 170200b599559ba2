"""The inbox folder: JSON or YAML files that other programs drop, each taken once."""

import fcntl
import hashlib
import logging
import os
import re
import signal
import time
from collections.abc import Callable
from pathlib import Path

from bro.errors import FEATURE_FAULTS, BroError, InputError, StorageError
from bro.features.context import Contexts
from bro.features.work import InboxFile, InboxReader
from bro.files import make_private_folder, read_text, write_private
from bro.jsonio import Json, TooDeep, parse_json
from bro.language.markers import unmarked
from bro.runtime.attempts import attempt_quietly
from bro.store.ledger import Ledger

log = logging.getLogger(__name__)

REJECTED = "rejected"
_YAML = (".yaml", ".yml")
_SUFFIXES = (".json", ".jsonl", ".ndjson", *_YAML)
# Seconds without a change before a file is read, and before one that does not parse is given up on.
_SETTLED = 1.0
_ABANDONED = 8.0


def parse_records(text: str) -> list[Json]:
    """The one value of a JSON `text`, or one for each line of JSON Lines.

    Raises:
        InputError: It is neither.
    """
    lines = [line.strip() for line in text.replace("\r", "\n").split("\n") if line.strip()]
    try:
        return [parse_json(text)]
    except TooDeep:
        raise
    except InputError:
        if len(lines) < 2 or not (lines[0].startswith("{") and lines[0].endswith("}")):
            raise
    records = []
    for position, line in enumerate(lines, 1):
        try:
            records.append(parse_json(line))
        except InputError as error:
            raise InputError(f"record {position}: {error}") from None
    return records


def parse_file(name: str, text: str) -> InboxFile:
    """Raises `InputError` if it should be JSON and is not."""
    return InboxFile(name, text, [] if name.lower().endswith(_YAML) else parse_records(text))


class Inbox:
    """On a peer, `forward` sends each file to the home."""

    def __init__(
        self,
        folder: Path,
        ledger: Ledger,
        contexts: Contexts,
        forward: Callable[[InboxFile], None] | None,
    ) -> None:
        self.folder = make_private_folder(folder)
        self._ledger = ledger
        self._contexts = contexts
        self._forward = forward

    def sweep(self) -> bool:
        """Take the files that are complete. True if others must be looked at again."""
        is_waiting = False
        for path in sorted(self.folder.glob("[!.]*")):
            try:
                if path.suffix.lower() in _SUFFIXES and path.is_file():
                    is_waiting |= not self._take(path)
            except FileNotFoundError:
                continue  # its writer has renamed it
            except (OSError, StorageError) as error:
                log.warning("%s cannot be taken for now: %s", path, error)
                is_waiting = True
        return is_waiting

    def deliver(self, file: InboxFile) -> None:
        """Give a file to the feature that reads its sort, inside the caller's transaction."""
        if self._forward:
            self._forward(file)
            return
        ctx = self._contexts()
        readers = ctx.registry.all(InboxReader)
        reader = next((each for each in readers if _accepts(each, file)), None)
        if reader is None:
            raise InputError("no feature reads this sort of file")
        if apology := attempt_quietly(ctx.of(reader.feature), lambda: ctx.invoke(reader, file)):
            raise InputError(unmarked(apology.text))

    def set_aside(self, name: str, text: str, error: BroError) -> Path:
        """Keep a file that a peer has forwarded and that cannot be used, beside the reason."""
        target = self._place_for_rejected(
            re.sub(r"[^\w.-]", "_", name).lstrip(".")[-50:] or "file", error
        )
        write_private(target, text)
        return target

    def _take(self, path: Path) -> bool:
        before = path.stat()
        age = abs(time.time() - before.st_mtime)
        if age < _SETTLED or is_open_for_writing(path):
            return False
        try:
            text = read_text(path)
            file = parse_file(path.name, text)
        except InputError as error:
            return age >= _ABANDONED and self._reject(path, error)
        if path.stat().st_mtime_ns != before.st_mtime_ns:
            return False
        # The claim covers a crash between the commit and the removal.
        digest = hashlib.sha256(os.fsencode(f"{path.name} {before.st_mtime_ns} {text}")).hexdigest()
        ctx = self._contexts()
        try:
            with ctx.db.transaction():
                if self._ledger.claim(f"inbox {digest}", ctx.now()):
                    self.deliver(file)
        except InputError as error:
            return self._reject(path, error)
        path.unlink()
        return True

    def _reject(self, path: Path, error: BroError) -> bool:
        path.replace(self._place_for_rejected(path.name, error))
        log.warning("%s was set aside in %s, beside the reason", path.name, self.folder / REJECTED)
        return True

    def _place_for_rejected(self, name: str, error: BroError) -> Path:
        folder = make_private_folder(self.folder / REJECTED)
        target = folder / (f"{time.time_ns()}-{name}" if (folder / name).exists() else name)
        write_private(target.with_name(f"{target.name}.reason.txt"), f"{error}\n")
        return target


def _accepts(reader: InboxReader, file: InboxFile) -> bool:
    if file.name.lower().endswith(_YAML) and not reader.yaml:
        return False
    try:
        return reader.accepts(file)
    except FEATURE_FAULTS:  # the file may be another feature's
        log.exception("the %s feature failed", reader.feature.name)
        return False


def is_open_for_writing(path: Path) -> bool:
    """Whether a writer holds `path` open: Linux then refuses a read lease.

    Where it cannot tell, the answer is no.
    """
    if not hasattr(fcntl, "F_SETLEASE"):
        return False
    with path.open("rb") as file:
        try:
            # A writer who opens the file during the lease raises this signal, which is ignored
            # unlike SIGIO.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False
