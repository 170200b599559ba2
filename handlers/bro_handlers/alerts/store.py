"""The alerts that the home has taken."""

from dataclasses import dataclass

from bro.api import Database
from bro.clock import DAY
from bro.text import excerpt
from bro_handlers.alerts.model import Alert, Priority

MIGRATIONS = [
    """
    -- `due` is set while something about it waits to be said: the alert itself or, once it is
    -- `told`, its resolution. `storm_until` is the part of that wait which no #unmute ends.
    CREATE TABLE alerts (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        machine TEXT NOT NULL,
        source TEXT NOT NULL,
        key TEXT NOT NULL,
        headline TEXT NOT NULL,
        priority TEXT NOT NULL,
        first_at REAL NOT NULL,
        last_at REAL NOT NULL,
        count INTEGER NOT NULL DEFAULT 1,
        told INTEGER NOT NULL DEFAULT 0,
        paging INTEGER NOT NULL DEFAULT 0,
        resolved_at REAL,
        due REAL,
        storm_until REAL NOT NULL DEFAULT 0,
        title TEXT NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX alerts_key ON alerts (machine, source, key) WHERE key != '';
    CREATE INDEX alerts_due ON alerts (due) WHERE due IS NOT NULL;
    CREATE INDEX alerts_paging ON alerts (number) WHERE paging;

    -- Resolutions that found nothing open: their alert may still be on its way from a peer.
    CREATE TABLE alert_endings (name TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;

    -- The last minute's messages, sent or held, by which a storm is known.
    CREATE TABLE alert_flow (lane TEXT NOT NULL, at REAL NOT NULL);
    CREATE INDEX alert_flow_lane ON alert_flow (lane, at);

    CREATE TABLE alert_mutes (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        words TEXT NOT NULL UNIQUE,
        until REAL NOT NULL
    );

    -- On a peer: what waits to leave with the next batch, and what the home has answered.
    CREATE TABLE alerts_outgoing (number INTEGER PRIMARY KEY, alert TEXT NOT NULL);
    CREATE TABLE alert_verdicts (
        ticket TEXT PRIMARY KEY, outcome TEXT NOT NULL, at REAL NOT NULL
    ) WITHOUT ROWID;
    """
]

# A key that nothing repeats for this long is over, so its next alert is news again.
KEY_LIFETIME = 7 * DAY
# A fact: the number of the last alert that came from a backup.
LAST_RESTORED = "alerts.last_restored"
_KEPT = 30 * DAY
_KEPT_OPEN = 400 * DAY
_MOST_KEPT = 20_000
_HEADLINE = 120


@dataclass(frozen=True)
class Kept:
    """A row. `machine` is "" for the home's own."""

    number: int
    machine: str
    source: str
    key: str
    headline: str
    priority: Priority
    first_at: float
    last_at: float
    count: int
    told: bool
    paging: bool
    resolved_at: float | None
    due: float | None
    storm_until: float
    title: str
    text: str


def add(db: Database, machine: str, alert: Alert) -> Kept:
    number = db.insert(
        "alerts",
        machine=machine,
        source=alert.source,
        key=alert.key,
        headline=headline_of(alert),
        priority=alert.priority,
        first_at=alert.at,
        last_at=alert.at,
        title=alert.title,
        text=alert.text,
    )
    return select(db, "number = ?", number)[0]


def headline_of(alert: Alert) -> str:
    return excerpt(alert.title or alert.text[: 4 * _HEADLINE] or alert.key, _HEADLINE)


def change(db: Database, kept: Kept, **values: object) -> Kept:
    columns = ", ".join(f"{name} = ?" for name in values)
    sql = f"UPDATE alerts SET {columns} WHERE number = ? RETURNING *"
    return Kept(*db.rows(sql, *values.values(), kept.number)[0])


def select(db: Database, where: str, *parameters: object, most: int = 1) -> list[Kept]:
    """The latest that fit, newest first."""
    sql = f"SELECT * FROM alerts WHERE {where} ORDER BY number DESC LIMIT ?"
    return [Kept(*row) for row in db.rows(sql, *parameters, most)]


def count(db: Database, where: str, *parameters: object) -> int:
    return int(db.value(f"SELECT count(*) FROM alerts WHERE {where}", *parameters))


def latest_of_key(db: Database, machine: str, alert: Alert) -> Kept | None:
    where = "machine = ? AND source = ? AND key = ? AND key != ''"
    return next(iter(select(db, where, machine, alert.source, alert.key)), None)


def prune(db: Database, now: float) -> None:
    """What has yet to be said stays. An open key stays longer, for its resolution."""
    newest = db.value("SELECT max(number) FROM alerts") or 0
    db.run("DELETE FROM alerts WHERE due IS NULL AND last_at < ?", now - _KEPT_OPEN)
    is_over = "due IS NULL AND NOT paging AND (key = '' OR resolved_at IS NOT NULL)"
    sql = f"DELETE FROM alerts WHERE {is_over} AND (last_at < ? OR number < ?)"
    db.run(sql, now - _KEPT, newest - _MOST_KEPT)
    db.run("DELETE FROM alert_endings WHERE at < ?", now - _KEPT)
    db.run("DELETE FROM alert_mutes WHERE until <= ?", now)
    db.run("DELETE FROM alert_verdicts WHERE at < ?", now - DAY)
