"""`bro owner`: the people that a station hosts."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from bro.cli.init import Lang, Zone
from bro.cli.interview import ENGLISH
from bro.control.results import ListedOwner
from bro.errors import InputError
from bro.paths import Paths
from bro.terminal import AsJson, new_app, report

app = new_app("The people that this station hosts.")


@app.command()
def add(
    name: str,
    key_file: Annotated[
        Path | None, typer.Option(help="Self mode: a file with their secret key.")
    ] = None,
    owner: Annotated[
        str | None, typer.Option(metavar="NPUB", help="Companion mode: their public key.")
    ] = None,
    relay: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Replaces the station's relays.")
    ] = None,
    lang: Lang = None,
    timezone: Zone = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add an owner. A running daemon serves them at once."""
    from bro.admin.owners import add_owner, list_owners
    from bro.cli.keys import choose_identity
    from bro.cli.whereabouts import from_options, interview_in

    if key_file is None and owner is None and (yes or not sys.stdin.isatty()):
        raise InputError("give --key-file for self mode, or --owner NPUB for companion mode")
    talk = interview_in(None, ask=not yes)  # `--lang` is the guest's, and the captain is typing
    settings = {
        "owner": from_options(lang, timezone, talk),
        "relays": {"urls": relay} if relay else {},
    }
    paths = Paths.find()
    add_owner(paths, name, *choose_identity(key_file, owner, ask=not yes, talk=talk), settings)
    others = {each["name"]: each for each in list_owners(paths)}
    added = others.pop(name)
    report(added, as_json, lambda _: _describe_added(added, others.values()))


@app.command("list")
def list_all(as_json: AsJson = False) -> None:
    """List the owners."""
    from bro.admin.owners import list_owners

    report(
        list_owners(Paths.find()),
        as_json,
        lambda owners: "\n".join(map(_line, owners)) or "No owners.",
    )


@app.command()
def remove(
    name: str,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: AsJson = False,
) -> None:
    """Erase an owner's key and all their state."""
    from bro.admin.owners import remove_owner
    from bro.client import choose_owner

    paths = Paths.find()
    if not yes:
        question = f"Erase the key, the notes and all else of {choose_owner(paths, name)}?"
        if not ENGLISH.confirm(question, default=False):
            raise typer.Abort
    remove_owner(paths, name)
    report({"removed": name}, as_json, lambda _: f"Removed {name}.")


def _describe_added(added: ListedOwner, others: Iterable[ListedOwner]) -> str:
    text = f"Added {added['name']}, who writes to {added['bro_npub']}."
    same_person = ", ".join(each["name"] for each in others if each["npub"] == added["npub"])
    if not same_person:
        return text
    return (
        f"{text}\nThe same person is already {same_person}. This chat shares nothing with theirs."
    )


def _line(owner: ListedOwner) -> str:
    return f"{owner['name']}  {owner['npub']}" + ("  (captain)" if owner["captain"] else "")
