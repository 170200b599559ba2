"""Watches, in words and as JSON."""

from collections.abc import Sequence
from typing import Literal

from bro.api import BroError, Context, Reply
from bro_handlers.watch.pipeline import digest
from bro_handlers.watch.results import WatchSummary
from bro_handlers.watch.sources import pages
from bro_handlers.watch.store import Source, Watch, polls, troubles

_MOST_LISTED = 40


def confirmation(ctx: Context, heading: str, watches: Sequence[Watch], note: str = "") -> Reply:
    """A heading, and the watches as they now stand. A reply to a lone one means that watch."""
    listed = watches[:_MOST_LISTED]
    lines = [ctx.t(heading, count=len(watches)), *(describe(ctx, watch) for watch in listed)]
    if len(watches) > _MOST_LISTED:
        lines.append(ctx.t("more_watches", count=len(watches) - _MOST_LISTED))
    if note:
        lines.append(note)
    shown = [("watch", watch.number) for watch in listed]
    return Reply("\n".join(lines), about=shown[0] if len(shown) == 1 else None, shown=shown)


def cannot_watch(ctx: Context, error: BroError) -> Reply:
    reason = ctx.explain(error).removeprefix("🤔 ").rstrip(".")
    return Reply(ctx.t("cannot_watch", reason=reason), settled=False)


def quoted(ctx: Context, keywords: Sequence[str]) -> str:
    return ", ".join(ctx.t("quoted", text=keyword) for keyword in keywords)


def describe(ctx: Context, watch: Watch) -> str:
    key = f"when_{_delivery(watch)}" if watch.enabled else "when_off"
    return ctx.t(
        "watch_line",
        number=watch.number,
        name=f"{watch.name} · {watch.domain}" if watch.entry.title else watch.name,
        when=ctx.t(key, time=f"{digest.daily_time(ctx):%H:%M}"),
        what=" · ".join(filter(None, _details(ctx, watch))),
    )


def summary(ctx: Context, watch: Watch) -> WatchSummary:
    entry, source = watch.entry, watch.entry.source
    return {
        "number": watch.number,
        "name": watch.name,
        "domain": watch.domain,
        "channel": watch.channel,
        "enabled": watch.enabled,
        "keywords": entry.keywords,
        "learned_keywords": entry.learned_keywords,
        "learn_from": entry.learn_from or None,
        "always_alert": entry.always_alert,
        "delivery": _delivery(watch),
        "kind": source.kind if source else None,
        "url": source.url if source else None,
        "selector": source.selector if source and source.selector else None,
        "below": source.below if source else None,
        "above": source.above if source else None,
        "error": troubles.reason(ctx.db, watch.domain, watch.channel),
        "summary": describe(ctx, watch),
    }


def _details(ctx: Context, watch: Watch) -> list[str]:
    entry, source = watch.entry, watch.entry.source
    details = [quoted(ctx, entry.keywords)]
    if source and source.has_threshold:
        details.append(_threshold(ctx, watch, source))
    elif entry.always_alert or entry.reports_all:
        details.append(ctx.t("every_change" if entry.is_page else "every_post"))
    elif not entry.keywords and not entry.learn_from and not entry.learned_keywords:
        details.append(ctx.t("no_keywords"))
    if source:
        details.append(source.selector)
    if entry.learn_from or entry.learned_keywords:
        learned = ", ".join(entry.learned_keywords)
        details.append(ctx.t("learns", handle=entry.learn_from or "…", keywords=learned or "…"))
    if trouble := troubles.reason(ctx.db, watch.domain, watch.channel):
        details.append(ctx.t("failing", reason=trouble))
    return details


def _threshold(ctx: Context, watch: Watch, source: Source) -> str:
    amount = polls.bookmark(ctx.db, watch.number).get("amount")
    if amount is None:
        return pages.describe_limit(ctx, source, "")
    limit = pages.describe_limit(ctx, source, amount["unit"])
    is_current = watch.enabled and not troubles.reason(ctx.db, watch.domain, watch.channel)
    key = "limit_and_now" if is_current else "limit_and_last"
    return ctx.t(key, limit=limit, now=pages.spell(ctx, amount))


def _delivery(watch: Watch) -> Literal["now", "daily"]:
    return "now" if watch.entry.is_urgent or not watch.entry.source else "daily"
