"""A web page with no feed. A change of its text, or a number that passes a limit, is a post."""

from dataclasses import replace

from bro.api import Context
from bro_handlers.watch.pages import numbers
from bro_handlers.watch.pages.model import Amount, Comparison, Line
from bro_handlers.watch.posts.items import Item, new_item
from bro_handlers.watch.sources import conditional
from bro_handlers.watch.sources.source import Harvest, Visit
from bro_handlers.watch.store import Source
from bro_handlers.watch.store.polls import Bookmark

KIND = "page"
ACCEPT = {"Accept": "text/html, application/xhtml+xml, text/plain;q=0.8, */*;q=0.5"}
# Waiting mends none of these, so the owner is told at once.
LASTING_FAULTS = frozenset(
    {
        "needs_javascript",
        "no_number",
        "selector_empty",
        "selector_no_number",
        "selector_unmatched",
        "several_numbers",
    }
)

_LINES_SHOWN = 6


async def read(ctx: Context, visit: Visit) -> Harvest:
    source = visit.source
    response, bookmark = await conditional.read_if_changed(visit, ACCEPT, ctx.now())
    if response is None:
        return Harvest(bookmark=bookmark)
    snapshot = await visit.parser.snapshot(response, source.selector, source.has_threshold)
    if snapshot["amount"] is not None:
        item = _crossing(ctx, source, bookmark.get("amount"), snapshot["amount"])
        bookmark["amount"] = snapshot["amount"]
    else:
        comparison = await _compare(ctx, visit, bookmark, snapshot["lines"])
        item = _change(ctx, source, comparison)
        bookmark["page"] = comparison["memory"]
    if item is None:
        return Harvest(bookmark=bookmark, title=snapshot["title"])
    # By the count, a change that comes back is new, and one read again after a crash is not.
    bookmark["reports"] = bookmark.get("reports", 0) + 1
    item = replace(item, id=f"{bookmark['reports']} {item.text}")
    return Harvest([item], bookmark, title=snapshot["title"])


def is_past_limit(source: Source, value: float) -> bool:
    is_below = source.below is not None and value < source.below
    is_above = source.above is not None and value > source.above
    return is_below or is_above


def describe_limit(ctx: Context, source: Source, unit: str) -> str:
    limits = {"limit_below": source.below, "limit_above": source.above}
    return ", ".join(
        ctx.t(key, limit=numbers.spell(limit, unit, ctx.lang))
        for key, limit in limits.items()
        if limit is not None
    )


def spell(ctx: Context, amount: Amount) -> str:
    return numbers.spell(amount["value"], amount["unit"], ctx.lang)


def _crossing(ctx: Context, source: Source, before: Amount | None, now: Amount) -> Item | None:
    if before is None or is_past_limit(source, before["value"]):
        return None
    if not is_past_limit(source, now["value"]):
        return None
    limit = describe_limit(ctx, source, now["unit"])
    text = ctx.t("crossed", now=spell(ctx, now), limit=limit, before=spell(ctx, before))
    return new_item(text, url=source.url)


async def _compare(ctx: Context, visit: Visit, bookmark: Bookmark, lines: list[Line]) -> Comparison:
    source, parser = visit.source, visit.parser
    memory = bookmark.get("page")
    today = ctx.local().date().isoformat()
    if memory:
        glance = await parser.compare(source.url, memory, lines, lines, today)
        if not glance["shown"]:
            return glance
    response = await visit.get(ACCEPT)
    again = await parser.snapshot(response, source.selector, of_number=False)
    comparison = await parser.compare(source.url, memory, lines, again["lines"], today)
    if again["lines"] != lines:
        # The first load is not what is remembered, so the next one like it must not be skipped.
        bookmark["digest"] = ""
    return comparison


def _change(ctx: Context, source: Source, comparison: Comparison) -> Item | None:
    shown = comparison["shown"]
    if not shown:
        return None
    lines = shown[:_LINES_SHOWN]
    if len(shown) > _LINES_SHOWN:
        lines.append(ctx.t("more_changes", count=len(shown) - _LINES_SHOWN))
    return replace(new_item(comparison["text"], url=source.url), lines=lines)
