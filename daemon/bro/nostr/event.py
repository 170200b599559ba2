"""NIP-01 events, with NIP-40 expiry."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeGuard

from bro.jsonio import Json, dump_json
from bro.nostr.keys import Keys, verify

Tags = Iterable[Sequence[str]]
Filter = dict[str, Json]

_REQUIRED = ("pubkey", "created_at", "kind", "tags", "content")
_KEY_OR_ID = re.compile("[0-9a-f]{64}")
_SIGNATURE = re.compile("[0-9a-f]{128}")
_LAST_DATE = 2**37  # the year 6325, which every date library can still print


class Unreadable(ValueError):
    """A malformed event, frame or ciphertext. The message never quotes it."""


@dataclass(frozen=True, slots=True)
class Event:
    """An event as received or built. Its `id` is only a claim until `is_authentic` says so."""

    pubkey: str
    created_at: int
    kind: int
    tags: tuple[tuple[str, ...], ...]
    content: str
    id: str = ""
    sig: str = ""

    @classmethod
    def rumor(cls, pubkey: str, created_at: int, kind: int, tags: Tags, content: str) -> "Event":
        """An unsigned event by `pubkey`, of that `created_at`, `kind`, `tags` and `content`."""
        fields = pubkey, created_at, kind, tuple(map(tuple, tags)), content
        return cls(*fields, id=_digest(*fields).hex())

    @classmethod
    def signed(cls, keys: Keys, created_at: int, kind: int, tags: Tags, content: str) -> "Event":
        """An event signed by `keys`, of that `created_at`, `kind`, `tags` and `content`."""
        fields = keys.public, created_at, kind, tuple(map(tuple, tags)), content
        digest = _digest(*fields)
        return cls(*fields, id=digest.hex(), sig=keys.sign(digest).hex())

    @classmethod
    def from_json(cls, value: Json) -> "Event":
        """The event that a parsed JSON `value` holds. Its signature is not checked.

        Raises:
            Unreadable: It is not shaped as an event.
        """
        fields = value if isinstance(value, dict) else {}
        key, at, kind, tags, text = map(fields.get, _REQUIRED)
        claimed_id, signature = fields.get("id") or "", fields.get("sig") or ""
        if (
            isinstance(key, str)
            and _KEY_OR_ID.fullmatch(key)
            and isinstance(at, int)
            and 0 <= at < _LAST_DATE
            and isinstance(kind, int)
            and _are_tags(tags)
            and isinstance(text, str)
            and _is_ascii(claimed_id)
            and _is_ascii(signature)
        ):
            return cls(key, at, kind, tuple(map(tuple, tags)), text, claimed_id, signature)
        raise Unreadable("not a Nostr event")

    def to_json(self) -> str:
        """The event as JSON text."""
        fields = {
            "id": self.id,
            "pubkey": self.pubkey,
            "created_at": self.created_at,
            "kind": self.kind,
            "tags": self.tags,
            "content": self.content,
        }
        return dump_json(fields | {"sig": self.sig} if self.sig else fields)

    def identified(self) -> "Event":
        """This event with the id that its content gives it."""
        return replace(self, id=self._digest().hex())

    def is_authentic(self) -> bool:
        """Whether its id is that of its content, and its signature is its author's."""
        try:
            digest = self._digest()
        except Unreadable:
            return False
        return (
            digest.hex() == self.id
            and _SIGNATURE.fullmatch(self.sig) is not None
            and verify(self.pubkey, digest, bytes.fromhex(self.sig))
        )

    def values(self, name: str) -> list[str]:
        """The first value of each tag with that `name`."""
        return [tag[1] for tag in self.tags if len(tag) > 1 and tag[0] == name]

    def has_expired(self, now: float) -> bool:
        """Whether its NIP-40 expiry has come at the time `now`."""
        dates = self.values("expiration")
        return any(date.isdecimal() and len(date) < 20 and int(date) <= now for date in dates)

    def _digest(self) -> bytes:
        return _digest(self.pubkey, self.created_at, self.kind, self.tags, self.content)


def _digest(pubkey: str, created_at: int, kind: int, tags: Tags, content: str) -> bytes:
    serialized = dump_json([0, pubkey, created_at, kind, tags, content])
    try:
        return hashlib.sha256(serialized.encode()).digest()
    except UnicodeEncodeError:
        raise Unreadable("the event is not valid Unicode") from None


def _is_ascii(value: Json) -> bool:
    return isinstance(value, str) and value.isascii()


def _are_tags(value: Json) -> TypeGuard[list[list[str]]]:
    if not isinstance(value, list) or not set(map(type, value)) <= {list}:
        return False
    return set(map(type, chain.from_iterable(value))) <= {str}
