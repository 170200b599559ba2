"""The tables. Keeping a record twice, or records in any order, gives the same state."""

import json
from collections.abc import Iterator

from bro.api import Database
from bro.clock import DAY
from bro_handlers.signals.rules.model import Claim, Mark, Signal
from bro_handlers.signals.store import patterns

ARCHIVED_AFTER = DAY
_KEPT = 30 * DAY
UNMARKED_KEPT = 90 * DAY
MOST_UNMARKED = 10_000
_FORGET = "INSERT OR IGNORE INTO signals_forgotten VALUES (?)"
_OLDEST_FIRST = "ORDER BY at, length(id), id"
_READ_AT_ONCE = 100
_IS_WAITING = (
    "type = 'BLOCKED_ON' AND id NOT IN (SELECT signal FROM signal_marks WHERE kind = 'release')"
)


def has_id(db: Database, id: str) -> bool:
    sql = "SELECT 1 FROM signals WHERE id = ?1 UNION SELECT 1 FROM signals_forgotten WHERE id = ?1"
    return bool(db.value(sql, id))


def is_forgotten(db: Database, id: str) -> bool:
    return bool(db.value("SELECT 1 FROM signals_forgotten WHERE id = ?", id))


def is_outlived(db: Database, claim: Claim, now: float) -> bool:
    """Whether this is an old version of a claim that was closed, and has been deleted since."""
    return claim.changed_at < now - _KEPT and is_forgotten(db, f"claim {claim.id}")


def keep_signal(db: Database, signal: Signal, *, told: bool = False) -> None:
    if has_id(db, signal.id):
        return
    db.insert("signals", **signal.model_dump(), told=told)
    _settle(db, signal.id)
    if signal.type != "CHECKPOINT":
        patterns.count(db, signal)


def keep_mark(db: Database, mark: Mark) -> None:
    db.run(
        """INSERT INTO signal_marks VALUES (?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET at = min(at, excluded.at)""",
        *(mark.signal, mark.kind, mark.actor, mark.at),
    )
    _settle(db, mark.signal)


def keep_claim(db: Database, claim: Claim) -> None:
    before = claims(db, "id = ?", claim.id)
    if not before or _version(claim) > _version(before[0]):
        db.run(
            "INSERT OR REPLACE INTO signal_claims VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *claim.model_dump().values(),
        )


def signals(db: Database, where: str = "1", *parameters: object) -> list[Signal]:
    rows = db.rows(f"SELECT * FROM signals WHERE {where} {_OLDEST_FIRST}", *parameters)
    return [Signal.model_validate(dict(row)) for row in rows]


def lazily(db: Database, where: str, *parameters: object) -> Iterator[Signal]:
    """As `signals`, but only those that are looked at are read whole."""
    numbers = db.column(f"SELECT number FROM signals WHERE {where} {_OLDEST_FIRST}", *parameters)
    for start in range(0, len(numbers), _READ_AT_ONCE):
        some = json.dumps(numbers[start : start + _READ_AT_ONCE])
        yield from signals(db, "number IN (SELECT value FROM json_each(?))", some)


def checkpoints_first(db: Database, where: str, *parameters: object) -> Iterator[Signal]:
    """The latest checkpoint on top; after the checkpoints, the rest, oldest first."""
    yield from reversed(signals(db, f"({where}) AND type = 'CHECKPOINT'", *parameters))
    yield from lazily(db, f"({where}) AND type != 'CHECKPOINT'", *parameters)


def pending_first(db: Database, now: float, *, with_archived: bool = False) -> Iterator[Signal]:
    is_pending = """settled_at IS NULL
                    AND id NOT IN (SELECT signal FROM signal_postponements WHERE until > ?)"""
    yield from checkpoints_first(db, is_pending, now)
    is_listed = "? OR settled_at IS NULL OR settled_at > ?"
    where = f"NOT ({is_pending}) AND ({is_listed})"
    yield from lazily(db, where, now, with_archived, now - ARCHIVED_AFTER)


def signal(db: Database, id: str | None) -> Signal | None:
    return next(iter(signals(db, "id = ?", id)), None)


def current(db: Database, now: float, where: str = "1", *parameters: object) -> list[Signal]:
    """Those that are not archived."""
    unarchived = f"({where}) AND (settled_at IS NULL OR settled_at > ?)"
    return signals(db, unarchived, *parameters, now - ARCHIVED_AFTER)


def count_current(db: Database, now: float) -> int:
    sql = "SELECT count(*) FROM signals WHERE settled_at IS NULL OR settled_at > ?"
    return int(db.value(sql, now - ARCHIVED_AFTER))


def waits(db: Database) -> list[Signal]:
    return signals(db, _IS_WAITING)


def marks(db: Database, id: str) -> list[Mark]:
    rows = db.rows("SELECT * FROM signal_marks WHERE signal = ? ORDER BY at", id)
    return [Mark.model_validate(dict(row)) for row in rows]


def claims(db: Database, where: str = "1", *parameters: object) -> list[Claim]:
    rows = db.rows(f"SELECT * FROM signal_claims WHERE {where} ORDER BY opened_at, id", *parameters)
    return [Claim.model_validate(dict(row)) for row in rows]


def unclosed_claims(db: Database) -> list[Claim]:
    return claims(db, "closed_at IS NULL")


def postponed_ids(db: Database, now: float) -> set[str]:
    return set(db.column("SELECT signal FROM signal_postponements WHERE until > ?", now))


def number_of(db: Database, signal: Signal) -> int:
    """What a reply to its message carries."""
    return int(db.value("SELECT number FROM signals WHERE id = ?", signal.id))


def prune(db: Database, now: float) -> None:
    _forget(db, "settled_at < ?", now - _KEPT)
    _forget(db, "settled_at IS NULL AND at < ?", now - UNMARKED_KEPT)
    surplus = "SELECT id FROM signals WHERE settled_at IS NULL ORDER BY at DESC LIMIT -1 OFFSET ?"
    _forget(db, f"type != 'CHECKPOINT' AND id IN ({surplus})", MOST_UNMARKED)
    db.run(
        "DELETE FROM signal_marks WHERE at < ? AND signal NOT IN (SELECT id FROM signals)",
        now - _KEPT,
    )
    db.run("DELETE FROM signal_news WHERE signal NOT IN (SELECT id FROM signals)")
    closed = db.column("DELETE FROM signal_claims WHERE closed_at < ? RETURNING id", now - _KEPT)
    db.run_many(_FORGET, [(f"claim {id}",) for id in closed])


def _forget(db: Database, where: str, *parameters: object) -> None:
    """Delete these signals, but for open waits. Their ids stay taken."""
    sql = f"DELETE FROM signals WHERE {where} AND NOT ({_IS_WAITING}) RETURNING id"
    db.run_many(_FORGET, [(id,) for id in db.column(sql, *parameters)])


def _settle(db: Database, id: str) -> None:
    first_mark = "SELECT min(at) FROM signal_marks WHERE signal = ?1"
    db.run(f"UPDATE signals SET settled_at = ({first_mark}) WHERE id = ?1", id)


def _version(claim: Claim) -> tuple[float, float, float]:
    return claim.changed_at, claim.closed_at or 0, claim.expires_at
