"""A SQLite database with nested transactions, numbered migrations, and erasure that reaches the
disk.
"""

import json
import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any

from bro.errors import StorageError
from bro.jsonio import Json, dump_json
from bro.store.custody import Custody
from bro.text import excerpt

log = logging.getLogger(__name__)

# A row, whose columns are read by name or by position.
Row = sqlite3.Row
Migrations = Sequence[str]

_DAMAGED = (
    "the database is damaged; run `bro restore --replace` with your latest backup, "
    "or `bro restore --latest` for the last daily snapshot"
)
_REMEDIES = {
    sqlite3.SQLITE_FULL: "the disk is full; free some space",
    sqlite3.SQLITE_IOERR: "the disk refused a read or a write; check its health and free space",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_READONLY: "the database is read-only; check its permissions",
    sqlite3.SQLITE_CANTOPEN: "the database cannot be opened; check its folder and permissions",
    sqlite3.SQLITE_BUSY: "another program has locked the database",
}
_SETUP = """
CREATE TABLE IF NOT EXISTS migrations
    (component TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
"""


class DatabaseUnavailable(StorageError):
    """It is locked, or its disk is full: the same work may succeed later."""


class DamagedDatabase(StorageError):
    """Trying again will not help: only a restore does."""


class CannotMigrate(StorageError):
    """One `component`'s tables cannot be brought up to date, for this `cause`. Nothing changed."""

    def __init__(self, message: str, component: str, cause: str) -> None:
        super().__init__(message)
        self.component = component
        self.cause = cause


def explained(path: Path | str, error: sqlite3.Error) -> Exception:
    """A failure of the disk or the file as a `StorageError`; a mistake in the SQL as it is."""
    remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    kind = DamagedDatabase if remedy == _DAMAGED else DatabaseUnavailable
    return kind(f"{path}: {remedy} ({error})") if remedy else error


@contextmanager
def onlooker(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection for reading beside a running daemon. It migrates nothing."""
    try:
        with closing(
            sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True)
        ) as connection:
            yield connection
    except sqlite3.Error as error:
        raise explained(path, error) from None


def check_integrity(path: Path) -> None:
    with onlooker(path) as connection:
        [verdict] = connection.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise DamagedDatabase(f"{path}: {_DAMAGED} ({' '.join(verdict.split())})")


@lru_cache(maxsize=256)
def _insertion(table: str, *columns: str) -> str:
    names = ", ".join(f'"{name}"' for name in columns)
    return f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(columns))})"


class Database:
    """An owner's database. Their tasks share this connection, so none awaits in a transaction.

    Raises:
        StorageError: From any method, if the disk or the file fails.
        AwaitInTransaction: From any method, in a task that has awaited inside its transaction.
    """

    def __init__(self, path: Path | str, components: Mapping[str, Migrations]) -> None:
        self.path = path
        self._depth = 0
        self._custody = Custody(self._abandon)
        self._facts: dict[str, str | None] = {}  # a cache: each message reads several
        self._after_commit: list[Callable[[], object]] = []
        self._needs_scrub = False
        self.on_erasure: Callable[[], None] = lambda: None
        self.on_damage: Callable[[], None] = lambda: None
        self.on_commit: Callable[[], None] = lambda: None
        try:
            if isinstance(path, Path) and not path.exists():
                path.touch(mode=0o600)
            self._connection = sqlite3.connect(
                path, isolation_level=None, timeout=1, cached_statements=256
            )
        except (OSError, sqlite3.Error) as error:
            raise StorageError(f"{path}: {_REMEDIES[sqlite3.SQLITE_CANTOPEN]} ({error})") from error
        self._connection.row_factory = Row
        try:
            self._open(components)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Close the connection."""
        self._connection.close()

    def run(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        """Run one `sql` statement, with `parameters` for its `?` marks."""
        self._custody.check()
        try:
            return self._connection.execute(sql, parameters)
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from None

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Run one `sql` statement for each of the `rows` of parameters."""
        self._custody.check()
        try:
            self._connection.executemany(sql, rows)
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from None

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        """Every row that the query `sql` gives with these `parameters`."""
        self._custody.check()
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from None

    def row(self, sql: str, *parameters: object) -> Row | None:
        """The first row that the query `sql` gives with these `parameters`, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0] if rows else None

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row of `sql` with these `parameters`, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        """The first column of every row of `sql` with these `parameters`."""
        return [row[0] for row in self.rows(sql, *parameters)]

    def insert(self, table: str, **values: object) -> int:
        """Add a row to `table`, with `values` by column, and return its id."""
        return self.run(_insertion(table, *values), *values.values()).lastrowid or 0

    def fact(self, key: str, default: Json = None) -> Json:
        """The small value kept under `key`, which deserves no table of its own, or `default`."""
        self._custody.check()
        if key not in self._facts:
            self._facts[key] = self.value("SELECT value FROM facts WHERE key = ?", key)
        return default if (stored := self._facts[key]) is None else json.loads(stored)

    def set_fact(self, key: str, value: Json) -> None:
        """Keep a JSON `value` under `key`. None drops it."""
        self._facts.pop(key, None)
        if value is None:
            self.run("DELETE FROM facts WHERE key = ?", key)
        else:
            self.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", key, dump_json(value))

    @property
    def in_transaction(self) -> bool:
        """Whether the caller is inside `transaction`."""
        self._custody.check()
        return self._depth > 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another transaction it is a savepoint, and commits with that one.

        Raises:
            AwaitInTransaction: The block awaited. Its writes are undone, and nobody else's.
            StorageError: The disk refuses.
        """
        is_outermost = not self.in_transaction
        callbacks = len(self._after_commit)
        self.run("BEGIN IMMEDIATE" if is_outermost else "SAVEPOINT step")
        self._depth += 1
        with self._custody.held() if is_outermost else nullcontext():
            try:
                yield
                self.run("COMMIT" if is_outermost else "RELEASE step")
            except BaseException:
                if not self._custody.is_lost:
                    self._depth -= 1
                    self._roll_back(callbacks)
                raise
        self._depth -= 1
        if is_outermost:
            self._committed()

    def _roll_back(self, callbacks_kept: int) -> None:
        del self._after_commit[callbacks_kept:]
        self._facts.clear()
        if not self._connection.in_transaction:  # a full disk rolls back by itself
            return
        if self._depth == 0:
            self.run("ROLLBACK")
        else:
            self.run("ROLLBACK TO step")
            self.run("RELEASE step")

    def _abandon(self) -> None:
        self._depth = 0
        self._roll_back(0)

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Call `callback` once the current transaction is on disk; never, if it is rolled back."""
        is_waiting = self.in_transaction
        self._after_commit.append(callback)
        if not is_waiting:
            self._committed()

    def skip_numbers(self, count: int) -> None:
        """Leave a gap of `count` in the ids of every AUTOINCREMENT table."""
        self.run(
            """INSERT INTO sqlite_sequence SELECT name, 0 FROM sqlite_schema
               WHERE type = 'table' AND sql LIKE '%AUTOINCREMENT%'
               AND name NOT IN (SELECT name FROM sqlite_sequence)"""
        )
        self.run("UPDATE sqlite_sequence SET seq = seq + ?", count)

    def scrub(self) -> None:
        """After this transaction, empty the write-ahead log, where deleted text lingers."""
        self.on_erasure()
        self._needs_scrub = True
        self.after_commit(lambda: None)

    def _explained(self, error: sqlite3.Error) -> Exception:
        failure = explained(self.path, error)
        if isinstance(failure, DamagedDatabase):
            self.on_damage()
        return failure

    def _committed(self) -> None:
        """The commit stands whatever fails here, so one failure must not stop the rest."""
        callbacks, self._after_commit = self._after_commit, []
        failures = []
        for callback in (self._scrub_if_due, *callbacks, self.on_commit):
            try:
                callback()
            except Exception as error:  # noqa: BLE001 - raised once the others have run
                failures.append(error)
        for later in failures[1:]:
            log.error("another step failed after the same commit", exc_info=later)
        if failures:
            raise failures[0]

    def _scrub_if_due(self) -> None:
        if not self._needs_scrub:
            return
        self._needs_scrub = bool(self.value("PRAGMA wal_checkpoint(TRUNCATE)"))
        if self._needs_scrub:
            log.warning(
                "%s is being read by another program; erased text stays in its log until then",
                self.path,
            )

    def _open(self, components: Mapping[str, Migrations]) -> None:
        versions = self._versions()
        for component, migrations in components.items():
            if versions.get(component, 0) > len(migrations):
                raise CannotMigrate(
                    f"{self.path} was written by a newer release ({component}); "
                    "upgrade BRO to open it",
                    component,
                    "its tables were written by a newer release of it",
                )
        for pragma in (
            "journal_mode=WAL",
            "synchronous=FULL",
            "secure_delete=ON",
            "foreign_keys=ON",
            "temp_store=2",
        ):
            self.rows(f"PRAGMA {pragma}")
        self.scrub()  # a crash may have come between an erasure and its scrub
        with self.transaction():
            self._run_script(_SETUP)
            for component, migrations in components.items():
                done = versions.get(component, 0)
                for number, script in enumerate(migrations[done:], done + 1):
                    self._migrate(component, number, script)

    def _migrate(self, component: str, number: int, script: str) -> None:
        try:
            self._run_script(script)
        except sqlite3.Error as error:
            opening = excerpt(" ".join(script.split()), 60)
            cause = f"its migration {number} ({opening}) fails: {error}"
            raise CannotMigrate(f"{self.path}, {component}: {cause}", component, cause) from error
        self.run("INSERT OR REPLACE INTO migrations VALUES (?, ?)", component, number)

    def _versions(self) -> dict[str, int]:
        if not self.value("SELECT 1 FROM sqlite_schema WHERE name = 'migrations'"):
            return {}
        return {row["component"]: row["version"] for row in self.rows("SELECT * FROM migrations")}

    def _run_script(self, script: str) -> None:
        # `executescript` would commit the transaction.
        statement = ""
        for piece in script.split(";"):
            statement += piece + ";"
            if sqlite3.complete_statement(statement):
                self.run(statement)
                statement = ""
