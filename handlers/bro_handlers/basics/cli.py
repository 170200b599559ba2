"""`bro status` and `bro export`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from bro.errors import BroError, InputError, StorageError
from bro.files import make_private_folder, write_private
from bro.terminal import AsJson, call, print_json, print_text, report


def status(as_json: AsJson = False) -> None:
    """Show the relays, the queues, and what is off."""
    described = call("status.described")
    report(described["report"], as_json, lambda _: described["text"])


def export(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="New or empty.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write all that you have as Markdown, files and a calendar, or print it as JSON."""
    if folder is None:
        if not as_json:
            raise InputError("name a folder to write in, or pass --json")
        records = call("export")
        print_json(records)
        _fail_if_partial("\n".join(records.get("failures", ())))
        return
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder; name a new one")
    files = call("export.folder")
    try:
        for name, text in files["texts"].items():
            write_private(folder / name, text)
        for name, source in files["copies"].items():
            make_private_folder((folder / name).parent)
            shutil.copy2(source, folder / name)
    except OSError as error:
        raise StorageError(f"cannot write in {folder}: {error.strerror}") from error
    names = sorted([*files["texts"], *files["copies"]])
    if as_json:
        print_json({"folder": str(folder), "files": names})
    else:
        print_text(f"Wrote {len(names)} files in {folder}.")
    _fail_if_partial(files["texts"].get("failures.txt", ""))


def _fail_if_partial(failures: str) -> None:
    if failures:
        raise BroError(failures)
