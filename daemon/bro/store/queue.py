"""Claimed messages that have not run yet, in order."""

import asyncio
import json
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

from bro.jsonio import Json, dump_json
from bro.nostr import nip17
from bro.store.database import Database


class Origin(StrEnum):
    """Where a request came from. Only the phone answers an agent's question."""

    PHONE = "phone"
    TERMINAL = "terminal"
    AGENT = "agent"


class Hold(IntEnum):
    """Why a message or a timer waits for `#resume`."""

    NONE = 0
    KNOWN = 1  # the owner has been told
    UNLISTED = 2  # held by a restore, and not listed yet


@dataclass(frozen=True)
class Request:
    """Something said to BRO, with all that is needed to answer it."""

    id: str
    origin: Origin
    text: str
    created_at: int
    received_at: float
    chat: str | None = None
    form: str | None = None
    reply_to: str | None = None
    postscript: str = ""
    oversize: int = 0  # the length of a text that was too long to keep
    kind: int = nip17.CHAT  # whatever the form: words, a file, a reaction or a deletion
    tags: list[list[str]] = field(default_factory=list)  # those about its files, or what it deletes

    @property
    def is_spoken(self) -> bool:
        """Words that come from a file are a transcript, which may have been misheard."""
        return self.kind == nip17.FILE

    def to_json(self) -> str:
        return dump_json(vars(self))

    @classmethod
    def from_json(cls, stored: str) -> "Request":
        fields: dict[str, Json] = json.loads(stored)
        fields["origin"] = Origin(fields["origin"])
        return cls(**fields)


@dataclass(frozen=True)
class Queued:
    number: int
    request: Request
    released: bool  # the owner has asked for it with #resume


class Queue:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.pushed = asyncio.Event()

    def push(self, request: Request, hold: Hold = Hold.NONE) -> None:
        sql = "INSERT INTO queue (request, created_at, held) VALUES (?, ?, ?)"
        self._db.run(sql, request.to_json(), request.created_at, hold)
        self._db.after_commit(self.pushed.set)

    def first(self) -> Queued | None:
        row = self._db.row("SELECT * FROM queue WHERE held = 0 ORDER BY created_at, number LIMIT 1")
        return (
            Queued(row["number"], Request.from_json(row["request"]), bool(row["released"]))
            if row
            else None
        )

    def finish(self, queued: Queued) -> None:
        self._db.run("DELETE FROM queue WHERE number = ?", queued.number)

    def hold(self, queued: Queued, hold: Hold) -> None:
        self._db.run("UPDATE queue SET held = ? WHERE number = ?", hold, queued.number)

    def hold_all(self) -> None:
        self._db.run("UPDATE queue SET held = ?, released = 0", Hold.UNLISTED)

    def take_unlisted(self) -> list[Request]:
        stored = self._db.column(
            "UPDATE queue SET held = ? WHERE held = ? RETURNING request", Hold.KNOWN, Hold.UNLISTED
        )
        return sorted(map(Request.from_json, stored), key=lambda request: request.created_at)

    def release(self) -> int:
        self._db.after_commit(self.pushed.set)
        return self._db.run("UPDATE queue SET held = 0, released = 1 WHERE held").rowcount

    def discard_held(self) -> int:
        return self._db.run("DELETE FROM queue WHERE held > 0").rowcount

    def discard(self, message_id: str) -> bool:
        sql = "DELETE FROM queue WHERE json_extract(request, '$.id') = ?"
        return self._db.run(sql, message_id).rowcount > 0

    def count(self, *, held: bool) -> int:
        return int(self._db.value("SELECT count(*) FROM queue WHERE (held > 0) = ?", held))
