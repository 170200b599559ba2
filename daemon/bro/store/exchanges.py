"""What was lately said and done: the frame that "it" and "yes" refer to, and how to undo it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from bro.clock import DAY, Clock
from bro.jsonio import Json, dump_json
from bro.store.database import Database, Row
from bro.store.sent import Topic

_KEPT = DAY
_MOST = 100

_HEARD = """INSERT INTO exchanges (request, at, text, intent) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT DO UPDATE SET text = ?3, intent = ?4"""
_RAN = """INSERT INTO exchanges (request, at, command, changed) VALUES (?1, ?2, ?3, ?4)
          ON CONFLICT DO UPDATE SET command = ?3, changed = changed OR ?4"""
_SHOWED = """INSERT INTO exchanges (request, at, things) VALUES (?1, ?2, ?3)
             ON CONFLICT DO UPDATE SET things = ?3"""
_STEP = """INSERT INTO exchanges (request, at, changed, steps)
           VALUES (?1, ?2, 1, json_array(json(?3)))
           ON CONFLICT DO UPDATE SET changed = 1, steps = json_insert(steps, '$[#]', json(?3))"""


@dataclass(frozen=True)
class Frame:
    """What has just happened in the chat. Every field is empty if nothing has for a day.

    Attributes:
        text: The owner's last sentence, unless something has been erased since.
        intent: What it asked for.
        command: The name of the command that ran.
        things: What the reply, or a later notice, showed or was about.
        at: When, in seconds since the epoch.
        has_changed: Whether it changed something.
    """

    text: str = ""
    intent: str = ""
    command: str = ""
    things: list[Topic] = field(default_factory=list)
    at: float = 0
    has_changed: bool = False

    def thing(self, kind: str) -> int | None:
        """The number of the last thing shown, if it is of that `kind`."""
        if self.things and self.things[-1][0] == kind:
            return self.things[-1][1]
        return None


@dataclass(frozen=True)
class Change:
    """What one message changed. Each step is an action and its payload; none means final."""

    request: str
    text: str
    steps: list[tuple[str, Json]]


class Exchanges:
    """A row for each request, by its id, and for each notice that is about something."""

    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def frame(self, before: str | None = None) -> Frame:
        """As it stood when the request `before` came."""
        return next(iter(self.frames(before, 1)), Frame())

    def frames(self, before: str | None, count: int) -> list[Frame]:
        rows = self._db.rows(
            """SELECT * FROM exchanges WHERE request IS NOT ? AND at > ?
               ORDER BY number DESC LIMIT ?""",
            *(before, self._clock() - _KEPT, count),
        )
        return list(map(_frame, rows))

    def just_heard(self, intent: str) -> str | None:
        """The sentence of the last exchange, if it had that intent."""
        text: str | None = self._db.value(
            """SELECT text FROM exchanges
               WHERE number = (SELECT max(number) FROM exchanges) AND intent = ? AND at > ?""",
            *(intent, self._clock() - _KEPT),
        )
        return text

    def heard(self, request: str, text: str, intent: str) -> None:
        self._db.run(
            "UPDATE exchanges SET text = '' WHERE text != '' AND number < ?", self._last_number()
        )
        self._upsert(_HEARD, request, text, intent)

    def continued(self, request: str, intent: str) -> None:
        """An answer that has run a command takes the intent of the sentence that it completes."""
        sql = "UPDATE exchanges SET intent = ? WHERE request = ? AND command != '' AND intent = ''"
        self._db.run(sql, intent, request)

    def ran(self, request: str, command: str, *, changes: bool) -> None:
        self._upsert(_RAN, request, command, changes)

    def showed(self, request: str, things: Sequence[Topic]) -> None:
        self._upsert(_SHOWED, request, dump_json(things))

    def add_step(self, request: str, action: str, payload: Json) -> None:
        self._upsert(_STEP, request, dump_json((action, payload)))

    def change_by(self, request: str) -> Change | None:
        return self._last_change("request = ?", request)

    def last_change(self, about: Topic | None = None) -> Change | None:
        if about is None:
            return self._last_change("1")
        return self._last_change("instr(things, ?)", dump_json(about))

    def may_have_changed(self, request: str, date: float) -> bool:
        """Whether a request of that date changed something, or is too old to tell."""
        return date <= self._clock() - _KEPT or self.change_by(request) is not None

    def things_of(self, request: str | None) -> list[Topic]:
        """What the reply to a request showed, or was about."""
        stored = self._db.value("SELECT things FROM exchanges WHERE request = ?", request)
        return [(kind, number) for kind, number in json.loads(stored or "[]")]

    def changes_dated(self, earliest: int, latest: int) -> list[str]:
        """Among the last requests, those of these dates that changed something, oldest first."""
        return self._db.column(
            """SELECT request FROM exchanges CROSS JOIN claims ON claims.id = request
               WHERE number > ? AND changed AND claims.at BETWEEN ? AND ? ORDER BY number""",
            *(self._last_number() - _MOST, earliest, latest),
        )

    def idle_sentence(self, earliest: int, latest: int) -> Frame:
        """The last sentence, if it is of these dates, ran no command and changed nothing."""
        row = self._db.row(
            """SELECT text, intent FROM exchanges CROSS JOIN claims ON claims.id = request
               WHERE number > ? AND text != '' AND command = '' AND NOT changed
               AND claims.at BETWEEN ? AND ? ORDER BY number DESC""",
            *(self._last_number() - _MOST, earliest, latest),
        )
        return Frame(*row) if row else Frame()

    def unchanged(self, request: str) -> None:
        self._db.run("UPDATE exchanges SET changed = 0, steps = '[]' WHERE request = ?", request)

    def erase(self, sparing: str | None, quoting: Sequence[str] | None = None) -> None:
        """Drop whatever may quote the owner, but for the steps of the request that erases.

        With `quoting`, only the steps that hold one of those texts go.
        """
        self._db.run("UPDATE exchanges SET text = ''")
        sql = "SELECT request, steps FROM exchanges WHERE steps != '[]' AND request IS NOT ?"
        for request, steps in self._db.rows(sql, sparing):
            if quoting is None or any(dump_json(text)[1:-1] in steps for text in quoting):
                self._db.run("UPDATE exchanges SET steps = '[]' WHERE request = ?", request)

    def prune(self) -> None:
        steps = self._db.column(
            "DELETE FROM exchanges WHERE at <= ? OR number <= ? RETURNING steps",
            *(self._clock() - _KEPT, self._last_number() - _MOST),
        )
        if any(each != "[]" for each in steps):  # they may hold the text of something cancelled
            self._db.scrub()

    def _last_change(self, condition: str, *parameters: object) -> Change | None:
        row = self._db.row(
            f"""SELECT request, text, steps FROM exchanges WHERE changed AND at > ? AND {condition}
                ORDER BY number DESC LIMIT 1""",
            *(self._clock() - _KEPT, *parameters),
        )
        if row is None:
            return None
        return Change(row["request"], row["text"], json.loads(row["steps"]))

    def _last_number(self) -> int:
        return int(self._db.value("SELECT max(number) FROM exchanges") or 0)

    def _upsert(self, sql: str, request: str, *values: object) -> None:
        self._db.run(sql, request, self._clock(), *values)


def _frame(row: Row) -> Frame:
    things = [(kind, number) for kind, number in json.loads(row["things"])]
    said = row["text"], row["intent"], row["command"]
    return Frame(*said, things, row["at"], has_changed=bool(row["changed"]))
