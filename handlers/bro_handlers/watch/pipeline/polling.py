"""Polling the sources, politely. An owner with none has no timer."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from bro.api import BroError, Context, JobResult, Part, Refusal
from bro.clock import DAY, MINUTE
from bro.errors import StorageError
from bro_handlers.watch import store
from bro_handlers.watch.manifest import publishing
from bro_handlers.watch.parsing.parser import Parser
from bro_handlers.watch.pipeline import digest, failures, intake, novelty
from bro_handlers.watch.posts.items import Item
from bro_handlers.watch.posts.recognition import Scope
from bro_handlers.watch.results import SourceReport, Tally, empty_tally
from bro_handlers.watch.settings import options
from bro_handlers.watch.sources import feeds, mastodon, nostr, pages
from bro_handlers.watch.sources.source import Harvest, Refused, Visit
from bro_handlers.watch.store import Polled, Watch, feedback, polls, troubles

log = logging.getLogger(__name__)
part = Part()

Work = TypeVar("Work")

_READERS = {
    feeds.KIND: feeds.read,
    feeds.DISCOURSE: feeds.read,
    mastodon.PUBLIC: mastodon.read,
    mastodon.PERSONAL: mastodon.read,
    nostr.KIND: nostr.read,
    pages.KIND: pages.read,
}
_SERVERS_AT_ONCE = 6
_LONGEST_BACKOFF = DAY
# Sources due within this share of the interval go together, and share one parser and one digest.
_EARLY = 0.2


def arm(ctx: Context) -> None:
    """Set the timer for the next poll. A source that came in a manifest starts with a baseline."""
    turns = polls.turns(ctx.db)
    dates = []
    for watch in store.polled(ctx.db):
        if watch.number in turns:
            dates.append(turns[watch.number].due)
        else:
            polls.begin(ctx.db, watch.number, ctx.now())
            dates.append(ctx.now())
    if dates:
        ctx.schedule(poll_due, min(dates))
    else:
        ctx.unschedule(poll_due)


def shorten_waits(ctx: Context) -> None:
    """Apply a shorter interval now. A start also ends a backoff, but not a server's own wish."""
    polls.bring_forward(ctx.db, ctx.now() + _interval(ctx))


def start(ctx: Context, watch: Watch, baseline: Harvest) -> None:
    """Record the first poll of a new source."""
    novelty.take_baseline(ctx.db, watch, baseline.items, baseline.scope, ctx.now())
    polls.begin(ctx.db, watch.number, ctx.now() + _interval(ctx), baseline.bookmark)
    troubles.recovered(ctx.db, watch.domain, watch.channel)


async def read(ctx: Context, visit: Visit) -> Harvest:
    reader = _READERS.get(visit.source.kind)
    if reader is None:
        raise Refusal("unknown_source", kind=visit.source.kind)
    if not options(ctx).allows_private_addresses(is_captain=ctx.is_captain):
        visit = replace(visit, source=replace(visit.source, trusted=False))
    return await reader(ctx, visit)


@part.timer()
def poll_due(ctx: Context, _: None) -> None:
    turns = polls.turns(ctx.db)
    soon = ctx.now() + _EARLY * _interval(ctx)
    due = []
    for watch in store.polled(ctx.db):
        turn = turns.get(watch.number)
        if turn and turn.due <= soon and turn.not_before <= ctx.now():
            polls.put_off(ctx.db, watch.number, ctx.now() + _interval(ctx))
            due.append(watch.number)
    arm(ctx)
    if due:
        ctx.job(poll_sources, due)


@part.job()
async def poll_sources(ctx: Context, numbers: list[int]) -> JobResult:
    wanted = set(numbers)
    await poll(ctx, [watch for watch in store.polled(ctx.db) if watch.number in wanted])
    await digest.send(ctx)
    return None


async def poll(
    ctx: Context, watches: Sequence[Polled], *, is_requested: bool = False
) -> list[SourceReport]:
    """A report for each watch that still exists. `is_requested` says that the owner waits."""
    reports: dict[int, SourceReport] = {}
    async with Parser() as parser:

        async def poll_one(number: int) -> None:
            if report := await _poll_one(ctx, parser, number, is_requested):
                reports[number] = report

        await by_server([(watch.domain, watch.number) for watch in watches], poll_one)
    with ctx.db.transaction():
        arm(ctx)
        failures.report(ctx)
    return [reports[watch.number] for watch in watches if watch.number in reports]


async def by_server(
    work: Sequence[tuple[str, Work]], run: Callable[[Work], Awaitable[None]]
) -> None:
    """Run each (server, piece): several servers at once, and one piece at a time for each."""
    queues = defaultdict(list)
    for server, piece in work:
        queues[server].append(piece)
    waiting = iter(queues.values())

    async def work_through() -> None:
        for queue in waiting:
            for piece in queue:
                await run(piece)

    async with asyncio.TaskGroup() as tasks:
        for _ in range(_SERVERS_AT_ONCE):
            tasks.create_task(work_through())


async def _poll_one(
    ctx: Context, parser: Parser, number: int, is_requested: bool
) -> SourceReport | None:
    """None if the watch was removed meanwhile."""
    watch, turn = store.numbered(ctx.db, number), polls.turn(ctx.db, number)
    if watch is None:
        return None
    if turn is None or watch.entry.source is None:
        return _report(watch)
    if turn.not_before > ctx.now():
        return _report(watch, error=ctx.t("asked_to_wait", time=ctx.spell(turn.not_before)))
    try:
        harvest = await read(ctx, _visit(ctx, parser, watch, is_requested))
    except StorageError:
        raise
    except BroError as error:
        return _report(watch, error=_back_off(ctx, watch, error))
    except Exception as error:  # a bug that one server provokes must not stop the other watches
        log.exception("watch %d could not be read", number)
        broke = Refusal("source_broke", error=type(error).__name__)
        return _report(watch, error=_back_off(ctx, watch, broke))
    current = store.numbered(ctx.db, number)
    if current is None or current.entry.source != watch.entry.source:
        return _report(current) if current else None
    tally = await intake.take(ctx, current, harvest.items, harvest.own_posts, scope=harvest.scope)
    # Only now, so that a crash reads the same posts again instead of losing them.
    with ctx.db.transaction():
        polls.set_bookmark(ctx.db, number, harvest.bookmark)
        polls.put_off(ctx.db, number, ctx.now() + _interval(ctx))
        troubles.recovered(ctx.db, watch.domain, watch.channel)
        if harvest.title and not current.entry.title:
            watch = store.update(ctx.db, current, title=harvest.title)
            publishing.publish_soon(ctx)
    return _report(watch, tally)


def _visit(ctx: Context, parser: Parser, watch: Watch, is_requested: bool) -> Visit:
    def known(items: Sequence[Item]) -> list[bool]:
        reading = novelty.Reading(ctx.db, watch, items, Scope.WHOLE)
        return [not post.is_new for post in reading.posts()]

    assert watch.entry.source is not None
    return Visit(
        watch.entry.source,
        parser,
        login=store.login(ctx.db, watch.number),
        bookmark=None if watch.needs_baseline else polls.bookmark(ctx.db, watch.number),
        known=known,
        wants_own_posts=bool(feedback.records(ctx.db, watch.domain, only_open=True)),
        is_requested=is_requested,
    )


def _report(watch: Watch, tally: Tally | None = None, error: str | None = None) -> SourceReport:
    return {
        "number": watch.number,
        "name": watch.name,
        "domain": watch.domain,
        "channel": watch.channel,
        **(tally or empty_tally()),
        "error": error,
    }


def _back_off(ctx: Context, watch: Watch, error: BroError) -> str:
    reason = ctx.explain(error)
    not_before = error.retry_at(ctx.now()) if isinstance(error, Refused) else 0
    lasting = isinstance(error, Refusal) and error.key in pages.LASTING_FAULTS
    with ctx.db.transaction():
        if store.numbered(ctx.db, watch.number):
            in_a_row = troubles.failed(ctx.db, watch.domain, watch.channel, reason, lasting=lasting)
            doubled = _interval(ctx) * 2 ** min(in_a_row - 1, 20)
            delay = min(doubled, max(_LONGEST_BACKOFF, _interval(ctx)))
            polls.put_off(ctx.db, watch.number, max(ctx.now() + delay, not_before), not_before)
    return reason


def _interval(ctx: Context) -> float:
    return options(ctx).poll_minutes * MINUTE
