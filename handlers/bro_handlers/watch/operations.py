"""What `bro watch` and `bro import-astroport` call. Repeating a coroutine is harmless."""

from pathlib import Path

from bro.api import BroError, Context, Effect, Export, InputError, Part, Unavailable
from bro.errors import StorageError
from bro.jsonio import parse_json
from bro_handlers.watch import following, store, upkeep
from bro_handlers.watch.chat import listing
from bro_handlers.watch.g1 import wallet
from bro_handlers.watch.manifest import document
from bro_handlers.watch.parsing.parser import Parser
from bro_handlers.watch.pipeline import digest, polling
from bro_handlers.watch.posts.addresses import hide_logins, host_of, split_login
from bro_handlers.watch.posts.keywords import split
from bro_handlers.watch.results import (
    Followed,
    HandInReport,
    Imported,
    PollReport,
    Subscription,
    TextOrTrouble,
    WatchSummary,
)
from bro_handlers.watch.scrapers import handin, logs, running
from bro_handlers.watch.settings import after_quiet

part = Part()


@part.operation("watch.list")
def list_watches(ctx: Context) -> list[WatchSummary]:
    """The watches, as `bro watch list` gives them."""
    return [listing.summary(ctx, watch) for watch in store.watches(ctx.db)]


@part.export
def export_watches(ctx: Context) -> Export:
    from bro_handlers.watch import opml

    watches = list_watches(ctx)
    has_feeds = any(opml.feed_url(watch) for watch in watches)
    return Export("watches", watches, {"watches.opml": opml.write(watches)} if has_feeds else {})


@part.operation("watch.poll", effect=Effect.WRITES)
async def poll(ctx: Context, in_quiet_hours: bool = False) -> PollReport:
    reports = await polling.poll(ctx, store.polled(ctx.db), is_requested=True)
    sent = await digest.send(ctx, early=True, in_quiet_hours=in_quiet_hours)
    with ctx.db.transaction():
        held = ctx.db.run("UPDATE watch_matches SET queue = 'now' WHERE queue != 'more'").rowcount
        digest.arm(ctx)
    return {
        "sources": reports,
        "sent": sent,
        "held_until": ctx.spell(after_quiet(ctx, ctx.now())) if held else None,
    }


@part.operation("watch.digest", effect=Effect.WRITES)
async def hand_in(
    ctx: Context, account: str, channel: str, text: str, only_if_watched: bool = False
) -> HandInReport | None:
    if only_if_watched and store.named(ctx.db, account, channel) is None:
        return None
    watch = handin.find_watch(ctx, account, channel)
    return await handin.take(ctx, watch, handin.whole_for(watch, handin.from_text(text)))


@part.operation("watch.create", effect=Effect.WRITES)
def create(ctx: Context, account: str, channel: str, keywords: str = "") -> WatchSummary:
    if store.named(ctx.db, account, channel):
        raise InputError(f"{account} {channel} is already watched")
    watch = store.save(
        ctx.db, account, channel, {"keywords": split(keywords), "report_all": not split(keywords)}
    )
    upkeep.changed(ctx)
    return listing.summary(ctx, watch)


@part.operation("watch.export")
def export(ctx: Context) -> store.Fields:
    return document.export(ctx.db)


@part.operation("watch.import", effect=Effect.WRITES)
def take_over(
    ctx: Context, text: str, email: str | None = None, g1_key_file: str | None = None
) -> Imported:
    given = parse_json(text)
    document.take_in(ctx, given)
    if email:
        ctx.db.set_fact(running.IMPORTED_EMAIL, email)
    address = wallet.remember(ctx, Path(g1_key_file)) if g1_key_file else None
    upkeep.changed(ctx)
    watches = [
        listing.summary(ctx, watch) for watch in store.watches(ctx.db) if watch.domain in given
    ]
    return {"watches": watches, "g1_address": address}


@part.operation("watch.follow", effect=Effect.WRITES)
async def follow(ctx: Context, feeds: list[Subscription]) -> list[Followed]:
    """Follow each feed that answers, and say what became of each."""
    outcomes: dict[str, Followed] = {}
    async with Parser() as parser:

        async def follow_one(feed: Subscription) -> None:
            outcomes[feed["url"]] = await _follow(ctx, parser, feed)

        try:
            await polling.by_server([(host_of(feed["url"]), feed) for feed in feeds], follow_one)
        finally:
            with ctx.db.transaction():
                upkeep.changed(ctx)
    return [outcomes[feed["url"]] for feed in feeds]


async def _follow(ctx: Context, parser: Parser, feed: Subscription) -> Followed:
    url = hide_logins(feed["url"])
    address, login = split_login(feed["url"])
    known = [watch for watch in store.with_url(ctx.db, address) if not watch.entry.is_page]
    if known and not login:
        return Followed(url=url, name=known[0].name, outcome="known", error=None)
    try:
        sources = await following.find(ctx, parser, feed["url"])
        with ctx.db.transaction():
            if watch := following.existing(ctx, sources[0]):
                return Followed(url=url, name=watch.name, outcome="known", error=None)
            watch = following.keep(ctx, sources[0], split(feed["keywords"]), feed["title"])
    except StorageError:
        raise
    except BroError as error:
        reason = ctx.explain(error).removeprefix("🤔 ")
        return Followed(url=url, name=feed["title"], outcome="failed", error=reason)
    return Followed(url=url, name=watch.name, outcome="added", error=None)


@part.operation("watch.log")
async def log(ctx: Context, account: str) -> TextOrTrouble:
    try:
        return {"text": await logs.load(ctx, account), "trouble": None}
    except Unavailable as error:
        return {"text": None, "trouble": str(error)}
