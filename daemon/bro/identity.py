"""Whose chat this is, and the key that speaks in it."""

import os
from dataclasses import dataclass
from pathlib import Path

from bro.errors import InputError
from bro.files import read_text, write_private
from bro.jsonio import dump_json, parse_json
from bro.nostr.keys import Keys, parse_secret_key

KEY_FILE = "key"
_IDENTITY_FILE = "identity.json"


@dataclass(frozen=True)
class Identity:
    keys: Keys
    owner: str
    created_at: int
    # On a peer, whose keys are its own and open no chat: the key that its home signs with.
    home: str | None = None

    @property
    def mode(self) -> str:
        if self.home is not None:
            return "peer"
        return "self" if self.keys.public == self.owner else "companion"

    @property
    def bell_keys(self) -> Keys:
        """Derived, so that the bell needs no secret of its own and survives a restore."""
        return Keys(self.keys.derive("bell"))

    def save(self, folder: Path) -> None:
        write_private(folder / KEY_FILE, self.keys.nsec + "\n")
        # Written last: an owner exists once this file does.
        facts = {"public_key": self.keys.public, "owner": self.owner, "created_at": self.created_at}
        if self.home:
            facts["home"] = self.home
        write_private(folder / _IDENTITY_FILE, dump_json(facts))

    @classmethod
    def load(cls, folder: Path) -> "Identity":
        key_file = _key_file(folder)
        try:
            facts = parse_json(read_text(folder / _IDENTITY_FILE))
            keys = parse_secret_key(read_text(key_file))
        except InputError as error:
            raise InputError(f"the identity in {folder} cannot be read: {error}") from None
        if keys.public != facts["public_key"]:
            raise InputError(f"{key_file} is not the key that this state was set up with")
        return cls(keys, facts["owner"], facts["created_at"], facts.get("home"))


def _key_file(folder: Path) -> Path:
    """A systemd credential named after the owner, as `main.key`, wins over the state's file."""
    if credentials := os.environ.get("CREDENTIALS_DIRECTORY"):
        credential = Path(credentials, f"{folder.name}.key")
        if credential.exists():
            return credential
    return folder / KEY_FILE
