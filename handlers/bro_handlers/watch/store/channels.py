"""Watches. A watch is one channel of one domain."""

from bro.api import Database, Json, Row
from bro.jsonio import dump_json, parse_json
from bro_handlers.watch.posts.addresses import split_login
from bro_handlers.watch.store.domain_rows import add_domain, check_name, is_enabled, update_domain
from bro_handlers.watch.store.entry import Entry, Fields, Polled, Source, Watch

_REMOVED = "watch.removed"
_SELECT = "SELECT watches.*, fields FROM watches JOIN watch_domains ON name = domain"


def watches(db: Database, domain: str | None = None) -> list[Watch]:
    rows = db.rows(f"{_SELECT} WHERE domain = coalesce(?, domain) ORDER BY number", domain)
    return [_watch(row) for row in rows]


def polled(db: Database, domain: str | None = None) -> list[Polled]:
    """Those that are on and have a source. Reading a thousand entries would hold up the chat."""
    sql = f"""SELECT number, domain, channel FROM watches JOIN watch_domains ON name = domain
              WHERE domain = coalesce(?, domain) AND {_is_on("fields")} AND {_is_on("entry")}
              AND json_type(entry, '$.source.kind') = 'text'
              AND json_type(entry, '$.source.url') = 'text' ORDER BY number"""
    return [Polled(*row) for row in db.rows(sql, domain)]


def _is_on(column: str) -> str:
    """As `Entry.enabled` reads it: absent, or any value that Python takes for true."""
    is_absent = f"json_type({column}, '$.enabled') IS NULL"
    return f"({is_absent} OR json_extract({column}, '$.enabled') NOT IN (0, '', '[]', '{{}}'))"


def numbered(db: Database, number: int) -> Watch | None:
    row = db.row(f"{_SELECT} WHERE number = ?", number)
    return _watch(row) if row else None


def named(db: Database, domain: str, channel: str) -> Watch | None:
    row = db.row(f"{_SELECT} WHERE domain = ? AND channel = ?", domain, channel)
    return _watch(row) if row else None


def save(db: Database, domain: str, channel: str, fields: Fields) -> Watch:
    """Create the watch, or replace its entry and keep its number.

    A login in the source's address is kept apart, since the entry is exported and published.
    """
    add_domain(db, domain)
    check_name("channel", channel)
    entry, new_login = _without_login({"channel": channel} | fields)
    entry["channel"] = channel
    old = named(db, domain, channel)
    if old is None:
        db.insert("watches", domain=domain, channel=channel, entry=dump_json(entry))
        if (domain, channel) in removed(db):
            db.set_fact(_REMOVED, [each for each in removed(db) if each != (domain, channel)])
    else:
        db.run("UPDATE watches SET entry = ? WHERE number = ?", dump_json(entry), old.number)
        _forget_if_moved(db, old, Entry(entry).source)
    watch = named(db, domain, channel)
    assert watch is not None
    if new_login:
        set_login(db, watch.number, new_login)
    return watch


def _without_login(entry: Fields) -> tuple[Fields, str]:
    source = Entry(entry).source
    if source is None:
        return entry, ""
    url, found = split_login(source.url)
    return entry | {"source": entry["source"] | {"url": url}}, found


def _forget_if_moved(db: Database, old: Watch, source: Source | None) -> None:
    was = old.entry.source
    if was != source:
        # With no record of a poll, the new source takes a baseline.
        db.run("DELETE FROM watch_polls WHERE watch = ?", old.number)
    if was and (source is None or source.url != was.url):
        db.run("DELETE FROM watch_logins WHERE watch = ?", old.number)


def login(db: Database, watch: int) -> str:
    """The `user:password` of its source, or nothing."""
    return str(db.value("SELECT login FROM watch_logins WHERE watch = ?", watch) or "")


def set_login(db: Database, watch: int, value: str) -> None:
    db.run("INSERT OR REPLACE INTO watch_logins VALUES (?, ?)", watch, value)


def with_url(db: Database, url: str) -> list[Watch]:
    rows = db.rows(f"{_SELECT} WHERE json_extract(entry, '$.source.url') = ? ORDER BY number", url)
    return [_watch(row) for row in rows]


def polled_channels(db: Database, domain: str) -> set[str]:
    sql = (
        "SELECT channel FROM watches WHERE domain = ? AND json_extract(entry, '$.source.url') > ''"
    )
    return set(db.column(sql, domain))


def update(db: Database, watch: Watch, /, **fields: Json) -> Watch:
    """Change these fields only: the others may have changed since `watch` was read."""
    current = numbered(db, watch.number)
    if current is None:
        return watch
    return save(db, watch.domain, watch.channel, current.entry.fields | fields)


def switch(db: Database, chosen: list[Watch], *, on: bool) -> list[Watch]:
    """Turn some watches of one domain on or off.

    The domain, which scrapers ask about, is on while any of its watches is.
    """
    domain = chosen[0].domain
    numbers = {watch.number for watch in chosen}
    siblings = watches(db, domain)
    running = {watch.number for watch in siblings if watch.enabled}
    running = running | numbers if on else running - numbers
    if bool(running) != is_enabled(db, domain):
        update_domain(db, domain, enabled=bool(running))
    for watch in siblings:
        # While the domain is off, its switch speaks for all, so that a scraper can turn all on.
        enabled = watch.number in running or not running
        if watch.entry.enabled != enabled:
            update(db, watch, enabled=enabled)
    return [watch for watch in watches(db, domain) if watch.number in numbers]


def remove(db: Database, watch: Watch) -> None:
    names = watch.domain, watch.channel
    db.run("DELETE FROM watches WHERE number = ?", watch.number)
    db.run("DELETE FROM watch_troubles WHERE domain = ? AND channel = ?", *names)
    db.run(
        "DELETE FROM watch_suggestions WHERE domain = ? AND json_extract(record, '$.channel') = ?",
        *names,
    )
    db.set_fact(_REMOVED, [*removed(db), names])


def removed(db: Database) -> list[tuple[str, str]]:
    """The (domain, channel) that the owner removed, which a merge must not bring back."""
    return [(domain, channel) for domain, channel in db.fact(_REMOVED, [])]


def _watch(row: Row) -> Watch:
    entry = Entry(parse_json(row["entry"]))
    is_domain_on = bool(parse_json(row["fields"]).get("enabled", True))
    return Watch(
        row["number"],
        row["domain"],
        row["channel"],
        entry,
        enabled=is_domain_on and entry.enabled,
        needs_baseline=bool(row["needs_baseline"]),
    )
