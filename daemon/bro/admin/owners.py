"""A station's owners. The first, `main`, is its captain."""

import re
import shutil
import tempfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bro import client
from bro.admin.clashes import Seat, refuse_clash
from bro.config import load_settings
from bro.control.results import ListedOwner
from bro.errors import InputError
from bro.files import read_text, write_private
from bro.identity import Identity
from bro.jsonio import Json, parse_json
from bro.nostr.keys import Keys
from bro.nostr.nip19 import npub
from bro.onboarding import create_owner, write_config
from bro.paths import FIRST_OWNER, Paths
from bro.station.services import full_registry
from bro.station.station import REFRESH


def check_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.@+-]{0,99}", name, re.ASCII):
        raise InputError(
            f"{name!r} is not an owner's name; "
            "use letters, digits and . @ + -, as in an e-mail address"
        )
    return name


def seats(paths: Paths, *, apart_from: Collection[str] = ()) -> dict[str, Seat]:
    return {name: _seat(paths, name) for name in paths.owner_names() if name not in apart_from}


def add_owner(
    paths: Paths, name: str, keys: Keys, owner_key: str | None, settings: Json
) -> Identity:
    if not paths.owner_names():
        raise InputError("run `bro init` first: the owner that it sets up is the station's captain")
    if check_name(name) in paths.owner_names():
        raise InputError(f"there is already an owner named {name}")
    seat = Seat.of(Identity(keys, owner_key or keys.public, created_at=0))
    refuse_clash(name, seat, seats(paths), "`--owner NPUB` alone gives them a chat of their own")
    load_settings(full_registry().settings_class, [paths.config], settings, guest=True)
    write_private(
        paths.owner_config(name),
        "# This owner's settings. They override bro.toml, and take the same keys.\n",
    )
    write_config(replace(paths, config=paths.owner_config(name)), settings)
    identity = create_owner(paths, keys, owner=owner_key, name=name)
    _tell_daemon(paths)
    return identity


def remove_owner(paths: Paths, name: str) -> None:
    if client.choose_owner(paths, name) == FIRST_OWNER:
        raise InputError("the captain cannot be removed")
    # Moved first, so that the daemon lets go of the folder before it is erased.
    with tempfile.TemporaryDirectory(dir=paths.state, prefix=".removed-") as scratch:
        paths.owner_folder(name).rename(Path(scratch, name))
        _tell_daemon(paths)
    paths.owner_config(name).unlink(missing_ok=True)
    for folder in (paths.owner_inbox(name), paths.set_aside(name)):
        if folder.exists():
            shutil.rmtree(folder)


def list_owners(paths: Paths) -> list[ListedOwner]:
    facts = {name: _facts(paths, name) for name in paths.owner_names()}
    return [
        {
            "name": name,
            "npub": npub(each["owner"]),
            "bro_npub": npub(each["public_key"]),
            "captain": name == FIRST_OWNER,
        }
        for name, each in facts.items()
    ]


def _seat(paths: Paths, name: str) -> Seat:
    try:
        return Seat.of(Identity.load(paths.owner_folder(name)))
    except InputError:  # the secret may be a systemd credential, which only the daemon sees
        facts = _facts(paths, name)
        return Seat(facts["public_key"], facts["owner"])


def _facts(paths: Paths, name: str) -> Json:
    file = paths.owner_folder(name) / "identity.json"
    try:
        return parse_json(read_text(file))
    except InputError as error:
        raise InputError(
            f"{file} is damaged ({error}); restore that owner, or remove them"
        ) from None


def _tell_daemon(paths: Paths) -> None:
    # If none is running, the next one reads the disk.
    with suppress(FileNotFoundError, ConnectionError):
        client.unwrap(client.ask_daemon(paths, client.new_request(REFRESH, {}, owner=FIRST_OWNER)))
