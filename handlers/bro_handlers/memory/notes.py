"""The notes' table, and its index by word."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from bro.api import Context, Database, Refusal, Row, matching
from bro.text import is_unspaced, words

TABLE = "notes"
SLOTS = range(13)

MIGRATIONS = [
    """
    CREATE TABLE notes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        slot INTEGER NOT NULL,
        text TEXT NOT NULL,
        at REAL NOT NULL
    );
    CREATE INDEX notes_by_slot ON notes (slot);
    """,
    """
    -- What a kept file says. NULL for a note that has no file.
    ALTER TABLE notes ADD COLUMN attached TEXT;

    CREATE VIRTUAL TABLE note_words USING fts5 (
        text, attached, slot, content = notes, content_rowid = id,
        tokenize = 'unicode61 remove_diacritics 2'
    );
    CREATE VIRTUAL TABLE note_vocabulary USING fts5vocab (note_words, row);
    INSERT INTO note_words (note_words) VALUES ('rebuild');
    CREATE TRIGGER note_added AFTER INSERT ON notes BEGIN
        INSERT INTO note_words (rowid, text, attached, slot)
        VALUES (new.id, new.text, new.attached, new.slot);
    END;
    CREATE TRIGGER note_removed AFTER DELETE ON notes BEGIN
        INSERT INTO note_words (note_words, rowid, text, attached, slot)
        VALUES ('delete', old.id, old.text, old.attached, old.slot);
    END;
    CREATE TRIGGER note_changed AFTER UPDATE ON notes BEGIN
        INSERT INTO note_words (note_words, rowid, text, attached, slot)
        VALUES ('delete', old.id, old.text, old.attached, old.slot);
        INSERT INTO note_words (rowid, text, attached, slot)
        VALUES (new.id, new.text, new.attached, new.slot);
    END;
    """,
    """
    -- Indexing one note costs more than storing it. So the newest wait, until a search or a batch.
    CREATE VIEW unindexed_notes AS SELECT id, text, attached, slot FROM notes
    WHERE id > (SELECT coalesce(max(id), 0) FROM note_words_docsize);

    CREATE VIRTUAL TABLE note_occurrences USING fts5vocab (note_words, instance);

    DROP TRIGGER note_added;
    DROP TRIGGER note_removed;
    DROP TRIGGER note_changed;
    CREATE TRIGGER note_added AFTER INSERT ON notes WHEN new.id % 32 = 0 BEGIN
        INSERT INTO note_words (rowid, text, attached, slot) SELECT * FROM unindexed_notes;
    END;
    CREATE TRIGGER note_removed AFTER DELETE ON notes
    WHEN old.id IN (SELECT id FROM note_words_docsize) BEGIN
        INSERT INTO note_words (note_words, rowid, text, attached, slot)
        VALUES ('delete', old.id, old.text, old.attached, old.slot);
    END;
    CREATE TRIGGER note_changed AFTER UPDATE ON notes
    WHEN old.id IN (SELECT id FROM note_words_docsize) BEGIN
        INSERT INTO note_words (note_words, rowid, text, attached, slot)
        VALUES ('delete', old.id, old.text, old.attached, old.slot);
        INSERT INTO note_words (rowid, text, attached, slot)
        VALUES (new.id, new.text, new.attached, new.slot);
    END;
    """,
]

_MOST_WORDS = 8
_MOST_ENDINGS = 16
_LAST_LETTER = chr(0x10FFFF)
_NOTES_PER_QUERY = 12
_PASSAGE_WORDS = 40
_LIGATURES = {"oe": "œ", "ae": "æ", "ss": "ß"}


@dataclass(frozen=True)
class Note:
    """`passage` is the part of its file's text that was found, or its start. None: no file."""

    id: int
    slot: int
    text: str
    at: float
    passage: str | None = None

    @property
    def label(self) -> str:
        return f"{self.id}. [#{self.slot}]" if self.slot else f"{self.id}."

    @property
    def with_passage(self) -> str:
        return f"{self.text}\n{self.passage}" if self.passage else self.text


_COLUMNS = (
    "id, slot, text, at, iif(length(attached) > 60, substr(attached, 1, 59) || '…', attached)"
)


def add(ctx: Context, text: str, slot: int = 0) -> int:
    number = ctx.db.insert(TABLE, slot=slot, text=text, at=ctx.now())
    ctx.embed.added(TABLE)
    return number


def rewrite(ctx: Context, number: int, text: str) -> None:
    ctx.db.run("UPDATE notes SET text = ? WHERE id = ?", text, number)
    ctx.embed.rewritten(TABLE, number)


def erase(ctx: Context, condition: str, *parameters: object, is_secret: bool = True) -> int:
    texts = ctx.db.column(f"DELETE FROM notes WHERE {condition} RETURNING text", *parameters)
    # The index only marks a word as deleted, until its segments are merged.
    ctx.db.run("INSERT INTO note_words (note_words) VALUES ('optimize')")
    ctx.embed.removed(TABLE)
    ctx.erased(texts, with_rewordings=is_secret)
    return len(texts)


def get(db: Database, number: int) -> Note | None:
    row = db.row(f"SELECT {_COLUMNS} FROM notes WHERE id = ?", number)
    return None if row is None else Note(*row)


def meant(ctx: Context, number: int | None) -> Note:
    """By its number, by a reply to its message, or as the last one shown."""
    number = number or ctx.replied_to("note") or ctx.frame.thing("note")
    if number is None:
        raise Refusal("note_unnamed")
    note = get(ctx.db, number)
    if note is None:
        raise Refusal("note_unknown", number=number)
    return note


def latest(db: Database, slot: int | None, limit: int = -1) -> list[Note]:
    """Oldest first. No slot means all of them."""
    where = "? IS NULL" if slot is None else "slot = ?"
    rows = db.rows(
        f"SELECT {_COLUMNS} FROM notes WHERE {where} ORDER BY id DESC LIMIT ?", slot, limit
    )
    return [Note(*row) for row in reversed(rows)]


def count(db: Database, slot: int | None) -> int:
    if slot is None:
        return int(db.value("SELECT count(*) FROM notes"))
    return int(db.value("SELECT count(*) FROM notes WHERE slot = ?", slot))


def holding_all(db: Database, query: str, slot: int | None, limit: int) -> list[Note]:
    """Newest first, those in which each word begins a word, or is a slip for one."""
    wanted = words(query)[:_MOST_WORDS]
    if any(map(is_unspaced, wanted)):
        return _holding_text(db, query, slot, limit)
    _complete_index(db)
    choices = [_any_of(db, word, [word], prefix=True) for word in wanted]
    return _search(db, " AND ".join(choices), slot, limit) if choices and all(choices) else []


def holding_some(db: Database, wanted: Sequence[str], slot: int | None = None) -> list[Note]:
    """The newest that hold all these folded words, or all but one, or any, in whatever form."""
    wanted = wanted[:_MOST_WORDS]
    _complete_index(db)
    choices = []
    for word in wanted:
        names = {*matching.stems(word), *matching.synonyms(word)}
        choices.append(_any_of(db, word, sorted(names), prefix=len(word) > 3))
    choices = list(filter(None, choices))
    sizes = {size for size in (len(choices), len(choices) - 1, 1) if size > 0}
    found: dict[int, Note] = {}
    for size in sorted(sizes, reverse=True):
        for chosen in combinations(choices, size):
            for note in _search(db, " AND ".join(chosen), slot, _NOTES_PER_QUERY):
                found.setdefault(note.id, note)
    for word in filter(is_unspaced, wanted):
        found |= {note.id: note for note in _holding_text(db, word, slot, _NOTES_PER_QUERY)}
    return list(found.values())


def _complete_index(db: Database) -> None:
    if db.value("SELECT 1 FROM unindexed_notes"):
        db.run("INSERT INTO note_words (rowid, text, attached, slot) SELECT * FROM unindexed_notes")


def _any_of(db: Database, word: str, names: Sequence[str], *, prefix: bool) -> str:
    """An FTS5 expression, or nothing if no note can match. Quoting keeps a folded word text."""
    spellings = {*names, *(word.replace(pair, one) for pair, one in _LIGATURES.items())}
    held = [each for name in sorted(spellings) for each in _indexed(db, name, prefix=prefix)]
    choices = held or [f'"{each}"' for each in _slips_for(db, word)]
    return f"({' OR '.join(dict.fromkeys(choices))})" if choices else ""


def _indexed(db: Database, name: str, *, prefix: bool) -> list[str]:
    """The index's words that are this one, or that begin with it, each in quotes.

    Given `name*`, FTS5 would read every note that has such a word, and not only the newest.
    """
    sql = "SELECT term FROM note_occurrences WHERE term >= ? AND term < ? LIMIT 1"
    start, end = name, name + (_LAST_LETTER if prefix else " ")
    found: list[str] = []
    while (term := db.value(sql, start, end)) is not None:
        if len(found) == _MOST_ENDINGS:
            return [f'"{name}"*']
        found.append(f'"{term}"')
        start = f"{term} "
    return found


def _slips_for(db: Database, word: str) -> list[str]:
    if not word.isalpha():
        return []
    known = db.column(
        """SELECT term FROM note_vocabulary
           WHERE term >= ? AND term < ? AND length(term) BETWEEN ? AND ?""",
        *(word[0], chr(ord(word[0]) + 1), len(word) - 2, len(word) + 2),
    )
    letters = set(word)
    near = (each for each in known if len(letters ^ set(each)) <= 3)
    return [each for each in near if matching.is_slip(word, each)]


def _search(db: Database, expression: str, slot: int | None, limit: int) -> list[Note]:
    query = f"{{text attached}}: ({expression})"
    if slot is not None:
        query += f' AND slot: "{slot}"'
    rows = db.rows(
        f"""SELECT rowid, slot, text,
                   CASE WHEN attached IS NOT NULL
                        THEN snippet(note_words, 1, '', '', '…', {_PASSAGE_WORDS}) END AS passage
            FROM note_words WHERE note_words MATCH ? ORDER BY rowid DESC LIMIT ?""",
        *(query, limit),
    )
    return [_found(db, row) for row in rows]


def _found(db: Database, row: Row) -> Note:
    at = db.value("SELECT at FROM notes WHERE id = ?", row[0])
    return Note(row[0], row["slot"], row["text"], at, row["passage"])


def _holding_text(db: Database, text: str, slot: int | None, limit: int) -> list[Note]:
    """For scripts that are written without spaces, which the index cannot split."""
    rows = db.rows(
        f"""SELECT {_COLUMNS} FROM notes WHERE slot = coalesce(?, slot) AND instr(text, ?)
            ORDER BY id DESC LIMIT ?""",
        *(slot, text.strip(), limit),
    )
    return [Note(*row) for row in rows]
