"""The kept files: a row for each, and its bytes in the owner's `files` folder."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

from bro.api import Context, Row
from bro.attachments import FileLink, Medium
from bro.clock import HOUR
from bro.jsonio import dump_json, parse_json

MIGRATIONS = [
    """
    CREATE TABLE files (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        note INTEGER,
        said_at REAL NOT NULL,
        has_caption INTEGER NOT NULL,
        link TEXT NOT NULL,
        copy TEXT,
        state TEXT NOT NULL DEFAULT 'awaited',
        attempts INTEGER NOT NULL DEFAULT 0,
        medium TEXT NOT NULL,
        type TEXT NOT NULL DEFAULT '',
        suffix TEXT NOT NULL DEFAULT '',
        size INTEGER NOT NULL DEFAULT 0,
        words TEXT NOT NULL DEFAULT '',
        remark TEXT NOT NULL DEFAULT ''
    );
    CREATE INDEX files_by_note ON files (note);
    """
]


class State(StrEnum):
    AWAITED = "awaited"  # it will be fetched, or fetched again
    STORED = "stored"
    REFUSED = "refused"  # only its link is kept, until the owner asks
    UNUSABLE = "unusable"  # as refused, but asking would change nothing


@dataclass(frozen=True)
class Kept:
    """A file of the owner's.

    Attributes:
        note: None while it may yet turn out to be a voice note.
        copy: Where BRO has uploaded it since.
        words: What it says.
        remark: Why it is not stored, or was not read whole, as the owner was told.
    """

    number: int
    note: int | None
    has_caption: bool
    link: FileLink
    copy: FileLink | None
    state: State
    attempts: int
    medium: Medium
    type: str
    suffix: str
    size: int
    words: str
    remark: str

    @property
    def name(self) -> str:
        """A name that is safe in any folder. Its suffix is the sender's only if that is no lie."""
        claimed = Path(self.link.claimed_name)
        is_vague = self.medium in (Medium.TEXT, Medium.OTHER)
        suffix = claimed.suffix[:10] if is_vague and claimed.suffix else self.suffix
        name = (claimed.stem.lstrip(".")[:60] or self.medium) + suffix
        return "".join(each if each.isalnum() or each in " .-_()" else "_" for each in name)


def folder(ctx: Context) -> Path:
    return ctx.folder / "files"


def path_of(ctx: Context, file: Kept) -> Path:
    return folder(ctx) / f"{file.number}{file.suffix}"


def add(ctx: Context, link: FileLink, note: int | None, *, has_caption: bool) -> int:
    return ctx.db.insert(
        "files",
        note=note,
        said_at=ctx.request.created_at if ctx.request else ctx.now(),
        has_caption=has_caption,
        link=_dumped(link),
        medium=link.claimed_medium or Medium.OTHER,
    )


def update(ctx: Context, number: int, **columns: object) -> None:
    changes = ", ".join(f"{name} = ?" for name in columns)
    ctx.db.run(f"UPDATE files SET {changes} WHERE number = ?", *columns.values(), number)


def record_copy(ctx: Context, number: int, copy: FileLink) -> None:
    update(ctx, number, copy=_dumped(copy))


def numbered(ctx: Context, numbers: Iterable[int]) -> list[Kept]:
    """Those that still exist: a note may be erased while its file is being read."""
    return where(ctx, "number IN (SELECT value FROM json_each(?))", dump_json(list(numbers)))


def of_note(ctx: Context, note: int) -> list[Kept]:
    return where(ctx, "note = ?", note)


def where(ctx: Context, condition: str, *parameters: object) -> list[Kept]:
    rows = ctx.db.rows(f"SELECT * FROM files WHERE {condition} ORDER BY number", *parameters)
    return [_kept(row) for row in rows]


def used_bytes(ctx: Context) -> int:
    return int(ctx.db.value("SELECT total(size) FROM files"))


def drop(ctx: Context, numbers: Iterable[int]) -> None:
    ctx.db.run_many("DELETE FROM files WHERE number = ?", [(number,) for number in numbers])
    ctx.db.scrub()
    ctx.db.after_commit(lambda: sweep(ctx))


def sweep(ctx: Context) -> None:
    """Unlink whatever has no row. A crash between a commit and this leaves it for the next time."""
    known = {str(number) for number in ctx.db.column("SELECT number FROM files")}
    for path in folder(ctx).glob("*"):
        number = path.name.lstrip(".").partition(".")[0]
        if number.isdecimal() and number not in known:
            path.unlink(missing_ok=True)


def sweep_drafts(ctx: Context, now: float) -> None:
    """Unlink what a stopped worker or command has left half written."""
    for path in folder(ctx).glob(".*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < now - HOUR:
                path.unlink()


def _kept(row: Row) -> Kept:
    return Kept(
        number=row["number"],
        note=row["note"],
        has_caption=bool(row["has_caption"]),
        link=_loaded(row["link"]),
        copy=_loaded(row["copy"]) if row["copy"] else None,
        state=State(row["state"]),
        attempts=row["attempts"],
        medium=Medium(row["medium"]),
        type=row["type"],
        suffix=row["suffix"],
        size=row["size"],
        words=row["words"],
        remark=row["remark"],
    )


def _dumped(link: FileLink) -> str:
    return dump_json(asdict(link))


def _loaded(stored: str) -> FileLink:
    fields = parse_json(stored)
    return FileLink(**fields | {"fallbacks": tuple(fields["fallbacks"])})
