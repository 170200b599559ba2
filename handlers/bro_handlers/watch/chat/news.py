"""Asking for the news now, and choosing when the digest comes."""

import asyncio
import datetime
from contextlib import suppress
from dataclasses import replace

from bro.api import Answer, Context, Effect, JobResult, Json, Part, Refusal, Reply, Sentence, Word
from bro.text import excerpt
from bro_handlers.watch import hours, store
from bro_handlers.watch.chat import lookup, naming
from bro_handlers.watch.pipeline import digest, failures, polling
from bro_handlers.watch.scrapers import running
from bro_handlers.watch.settings import after_quiet, options
from bro_handlers.watch.store import troubles

part = Part()

_PATIENCE = 8.0


@part.command(
    "watch_new",
    "<new> [{domain} [{channel} [{rest}]]]",
    tag="watch",
    from_sentence=naming.if_it_names_one,
)
@naming.by_name
def new(ctx: Context, domain: Word | None = None, channel: Word | None = None) -> Answer:
    watches = lookup.some(ctx, domain, channel) if domain else store.watches(ctx.db)
    if not watches:
        return ctx.t("watch_none")
    return ctx.job(fetch_news, [watch.number for watch in watches])


@part.job()
async def fetch_news(ctx: Context, numbers: list[int]) -> JobResult:
    """The owner is waiting, so a slow source is left to its next poll."""
    wanted = set(numbers)
    watches = [watch for watch in store.polled(ctx.db) if watch.number in wanted]
    is_complete = False
    with suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE):
            await polling.poll(ctx, watches, is_requested=True)
        is_complete = True

    def answer() -> Answer:
        names = {(watch.domain, watch.channel) for watch in watches}
        failing = [failures.name(ctx, *each) for each in troubles.current(ctx.db) if each in names]
        notes = [ctx.t("news_failing", names=excerpt(", ".join(failing), 200))] if failing else []
        if not is_complete:
            notes.append(ctx.t("news_incomplete"))
        reply = digest.waiting(ctx, numbers) or Reply(ctx.t("nothing_new"))
        return replace(reply, text="\n\n".join([reply.text, *notes]))

    return answer


@part.command("watch_more", "<more>", tag="watch", effect=Effect.WRITES)
def more(ctx: Context) -> Answer:
    return digest.rest(ctx)


@part.command("watch_hour_show", "<digest>", tag="watch")
def show_hour(ctx: Context) -> Answer:
    return ctx.t("digest_time", **_next_digest(ctx))


def _read_hour(ctx: Context, sentence: Sentence) -> dict[str, Json] | None:
    found = hours.find_time(sentence)
    return {"time": f"{found:%H:%M}"} if found else None


@part.command(
    "watch_hour", "<digest> {time}", tag="watch", effect=Effect.WRITES, from_sentence=_read_hour
)
def set_hour(ctx: Context, time: str) -> Answer:
    chosen = hours.parse_time(time)
    if chosen is None:
        raise Refusal("bad_hour", text=excerpt(time, 40))
    ctx.undoable(put_hour_back, f"{digest.daily_time(ctx):%H:%M}")
    return _set_hour(ctx, chosen)


@part.action()
def put_hour_back(ctx: Context, earlier: str, answer: str) -> Answer:
    return _set_hour(ctx, datetime.time.fromisoformat(earlier))


def _set_hour(ctx: Context, chosen: datetime.time) -> Answer:
    digest.set_daily_time(ctx, chosen)
    return ctx.t("digest_time_set", **_next_digest(ctx))


def _next_digest(ctx: Context) -> dict[str, str]:
    date = after_quiet(ctx, digest.next_daily(ctx, ctx.now()))
    return {"time": f"{digest.daily_time(ctx):%H:%M}", "next": ctx.spell(date)}


@part.command("scraper", "[{domain}]", effect=Effect.WRITES)
def scraper(ctx: Context, domain: Word | None = None) -> Answer:
    configured = list(options(ctx).scrapers)
    if domain is None:
        name = configured[0] if len(configured) == 1 else lookup.one(ctx, None).domain
    else:
        name = lookup.domain_among(domain, configured) or lookup.some(ctx, domain)[0].domain
    if not store.is_enabled(ctx.db, name):
        raise Refusal("domain_off", domain=name)
    if name in configured:
        return ctx.job(running.run_scraper, name)
    if not store.polled(ctx.db, name):
        raise Refusal("no_scraper", domain=name)
    return ctx.job(check_now, name, lane=f"watch.check {name}")


@part.job()
async def check_now(ctx: Context, domain: str) -> JobResult:
    watches = store.polled(ctx.db, domain)
    reports = await polling.poll(ctx, watches, is_requested=True)
    sent = await digest.send(ctx, early=True, in_quiet_hours=True)
    if errors := [report["error"] for report in reports if report["error"]]:
        return ctx.t("scraper_failed", domain=domain, reason=errors[0])
    return ctx.t("checked", domain=domain, count=sent)
