"""Owners who cannot share a station: both would answer in one chat, until one steps down.

One person may be several owners. Each of BRO's keys has its own chat with them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bro.errors import InputError
from bro.identity import Identity


@dataclass(frozen=True)
class Seat:
    """The public keys of an owner's chats. `bell` is None if there can be none, or if unknown."""

    bro: str
    owner: str
    bell: str | None = None

    @classmethod
    def of(cls, identity: Identity) -> "Seat":
        bell = identity.bell_keys.public if identity.mode == "self" else None
        return cls(identity.keys.public, identity.owner, bell)

    @property
    def chats(self) -> set[frozenset[str]]:
        """A chat is the same from either end."""
        return {frozenset((key, self.owner)) for key in (self.bro, self.bell) if key}


def clashes(seat: Seat, others: Mapping[str, Seat]) -> Iterator[str]:
    for name, other in others.items():
        if seat.bro == other.bro:
            yield f"that key already belongs to the owner {name}"
        elif seat.chats & other.chats:
            yield f"the chat between those two keys already belongs to the owner {name}"


def refuse_clash(name: str, seat: Seat, others: Mapping[str, Seat], remedy: str) -> None:
    if clash := next(clashes(seat, others), None):
        raise InputError(f"{name}: {clash}, and both would answer; {remedy}")
