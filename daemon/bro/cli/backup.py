"""`bro backup` and `bro restore`."""

import shutil
import signal
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from bro.client import choose_owner
from bro.errors import InputError
from bro.files import make_private_folder
from bro.jsonio import Json
from bro.paths import Paths
from bro.terminal import AsJson, call, owner_name, report

File = Annotated[str | None, typer.Argument(metavar="FILE", show_default=False)]
Snapshot = Annotated[bool, typer.Option("--snapshot", help="Take today's snapshot now instead.")]
Latest = Annotated[bool, typer.Option("--latest", help="Restore the last daily snapshot.")]
Replace = Annotated[bool, typer.Option("--replace", help="Set aside the state that is here.")]

_KEEP_PRIVATE = "It holds the secret key, unencrypted: keep it private."


def backup(file: File = None, snapshot: Snapshot = False, as_json: AsJson = False) -> None:
    """Write the settings, keys and state to FILE, or with - to standard output.

    It takes every owner, or the one named. BRO may be running.
    """
    from bro.admin.backup import back_up, stream_backup

    if snapshot == (file is not None):
        raise InputError("give a FILE to write, or else --snapshot")
    if file is None:
        taken = call("snapshot")
        report({"file": taken}, as_json, lambda _: f"Wrote {taken}.")
        return
    paths, name = Paths.find(), owner_name()
    everyone = paths.owner_names() if name is None else []
    names = everyone or [choose_owner(paths, name)]
    _tidy_on_signals()
    if file == "-":
        if sys.stdout.isatty() or as_json:
            raise InputError("a backup is binary: send it to a pipe or a file, with no --json")
        stream_backup(paths, sys.stdout.buffer, names)
        typer.echo(f"Wrote the backup. {_KEEP_PRIVATE}", err=True)
        return
    back_up(paths, _checked_target(paths, Path(file)), names)
    report({"file": file, "owners": names}, as_json, lambda _: f"Wrote {file}. {_KEEP_PRIVATE}")


def restore(
    file: File = None, latest: Latest = False, replace: Replace = False, as_json: AsJson = False
) -> None:
    """Restore FILE: a backup, a daily snapshot, or - for standard input.

    What happened since it was made is not done again without #resume.
    """
    from bro.admin import backup

    if latest == (file is not None):
        raise InputError("give a FILE to restore, or else --latest for the last daily snapshot")
    paths = Paths.find()
    _tidy_on_signals()
    with _readable(paths, file) as source:
        if owner := _owner_of_snapshot(paths, source):
            result = backup.restore_snapshot(paths, owner, source, replace=replace)
        else:
            result = backup.restore(paths, source, as_name=owner_name(), replace=replace)
    report(result, as_json, _describe_restore)


def _tidy_on_signals() -> None:
    """Being stopped unwinds the stack, which deletes the scratch folders."""

    def stop(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # a second one must not cut the tidying short
        raise SystemExit(128 + number)

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, stop)


def _checked_target(paths: Paths, file: Path) -> Path:
    if file.is_dir() or not file.absolute().parent.is_dir():
        raise InputError(f"{file} must name a file in a folder that exists")
    if file.resolve().is_relative_to(paths.state.resolve()):
        raise InputError(f"a backup must not be written inside {paths.state}")
    if file.exists() and not file.is_file():
        raise InputError(f"{file} is not a regular file; for a pipe, use `bro backup -`")
    if file.is_file() and file.stat().st_size and not tarfile.is_tarfile(file):
        raise InputError(f"{file} exists and is not a backup; choose another name")
    return file


@contextmanager
def _readable(paths: Paths, file: str | None) -> Iterator[Path]:
    if file is None:
        yield _latest_snapshot(paths)
    elif file != "-":
        yield Path(file)
    elif sys.stdin.isatty():
        raise InputError("standard input is a terminal; pipe a backup in")
    else:
        folder = make_private_folder(paths.state)
        with tempfile.NamedTemporaryFile(dir=folder, prefix=".restore-") as copy:
            shutil.copyfileobj(sys.stdin.buffer, copy)
            copy.flush()
            yield Path(copy.name)


def _latest_snapshot(paths: Paths) -> Path:
    from bro.admin.backup import is_sound
    from bro.store.snapshots import snapshots_in

    folder = paths.owner_folder(choose_owner(paths, owner_name()))
    for snapshot in snapshots_in(folder, time.time()):
        if is_sound(snapshot):
            return snapshot
        typer.echo(f"{snapshot} is damaged, and is passed over.", err=True)
    raise InputError(
        f"{folder} has no snapshot that is sound; run `bro restore --replace` on a backup"
    )


def _owner_of_snapshot(paths: Paths, file: Path) -> str | None:
    from bro.store.snapshots import snapshots_in

    for name in paths.owner_names():
        if file.resolve() in map(Path.resolve, snapshots_in(paths.owner_folder(name), time.time())):
            return name
    if file.suffix == ".db" and file.is_file() and not tarfile.is_tarfile(file):
        raise InputError(f"{file} seems a snapshot: put it back in its owner's snapshots folder")
    return None


def _describe_restore(result: Json) -> str:
    date = datetime.fromtimestamp(result["created_at"]).astimezone()
    lines = [f"Restored {', '.join(result['owners'])} as of {date:%Y-%m-%d %H:%M}."]
    lines += [f"The state that was here is now in {folder}." for folder in result["set_aside"]]
    if result["set_aside"]:
        lines.append("No erasure reaches that copy: delete it once all is well.")
    if result["peers"]:
        peers = ", ".join(result["peers"])
        lines.append(f"Its peers were {peers}. `bro peer list` and `bro peer rekey` review them.")
    return "\n".join([*lines, "Stop BRO on any other home, then start it here with `bro run`."])
