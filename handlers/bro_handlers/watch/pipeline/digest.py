"""The digest: when it goes, and what is in it. A match leaves its queue as it is sent."""

from collections.abc import Sequence
from datetime import time

from bro.api import Context, History, JobResult, Part, Reply, Status
from bro.clock import DAY, HOUR
from bro.jsonio import dump_json, parse_json
from bro_handlers.watch import hours
from bro_handlers.watch.manifest import publishing
from bro_handlers.watch.pipeline import copies, digest_text, restoring, suggestions
from bro_handlers.watch.pipeline.digest_text import Match
from bro_handlers.watch.pipeline.matching import Reason
from bro_handlers.watch.posts.items import Item
from bro_handlers.watch.settings import after_quiet, is_quiet, options

part = Part()

_CHOSEN_TIME = "watch.digest_time"
_REST_KEPT = 7 * DAY
# Keywords first, and guesses from meaning last, in case not everything fits.
_SELECT = """
    SELECT watch_matches.*, domain, channel
    FROM watch_matches JOIN watches ON watches.number = watch
    WHERE queue IN (SELECT value FROM json_each(?))
    ORDER BY
        CASE json_extract(reason, '$.kind') WHEN 'meaning' THEN 2 WHEN 'all' THEN 1 ELSE 0 END,
        watch_matches.number
"""


def daily_time(ctx: Context) -> time:
    """What the owner chose in the chat overrides the setting, until the setting is changed."""
    setting = options(ctx).digest_hour
    choice = ctx.db.fact(_CHOSEN_TIME)
    if choice and choice["over"] == setting:
        return time.fromisoformat(choice["chosen"])
    return time(setting)


def set_daily_time(ctx: Context, chosen: time) -> None:
    choice = {"chosen": chosen.isoformat(), "over": options(ctx).digest_hour, "at": ctx.now()}
    ctx.db.set_fact(_CHOSEN_TIME, choice)
    arm(ctx)


def next_daily(ctx: Context, after: float) -> float:
    # A new time counts from when it was chosen, or what already waits might go at once.
    chosen_at = ctx.db.fact(_CHOSEN_TIME, {}).get("at", 0)
    if after < chosen_at <= ctx.now():
        after = chosen_at
    return hours.next_time(ctx.local(after), daily_time(ctx))


def arm(ctx: Context, not_before: float = 0) -> None:
    """Set the timer for the next digest. With nothing to say there is no timer."""
    if dates := _due_dates(ctx):
        ctx.schedule(digest_due, after_quiet(ctx, max(min(dates.values()), ctx.now(), not_before)))
    else:
        ctx.unschedule(digest_due)


def _due_dates(ctx: Context) -> dict[str, float]:
    sql = "SELECT queue, min(at) FROM watch_matches WHERE queue != 'more' GROUP BY queue"
    dates = {}
    for queue, oldest in ctx.db.rows(sql):
        due = oldest if queue == "now" else next_daily(ctx, oldest)
        dates[queue] = max(due, restoring.earliest_digest(ctx))
    return dates


@part.timer()
def digest_due(ctx: Context, _: None) -> None:
    ctx.schedule(digest_due, ctx.now() + HOUR)  # in case the job fails; it sets the real date
    ctx.job(send_digest)


@part.job()
async def send_digest(ctx: Context, _: None) -> JobResult:
    await send(ctx)
    return None


async def send(ctx: Context, *, early: bool = False, in_quiet_hours: bool = False) -> int:
    """Send what is due, or if `early` all that waits. Returns the number of posts."""
    queues = [queue for queue, date in _due_dates(ctx).items() if early or date <= ctx.now()]
    may_disturb = in_quiet_hours or not is_quiet(ctx)
    with ctx.db.transaction():
        matches = _still_news(ctx, _queued(ctx, queues)) if may_disturb else []
    answerable = [match for match in matches if match.is_post]
    posts = [(each.domain, each.label, each.item) for each in answerable]
    drafts = await suggestions.draft_some(ctx, posts)
    replies = {match.number: draft for match, draft in zip(answerable, drafts, strict=False)}
    with ctx.db.transaction():
        still_queued = {match.number for match in _queued(ctx, queues)}
        matches = [match for match in matches if match.number in still_queued]
        if matches:
            ctx.notify(_hand_over(ctx, "digest", matches, replies))
        if replies:
            publishing.publish_if_changed(ctx)
        arm(ctx)
    return len(matches)


def waiting(ctx: Context, watches: Sequence[int]) -> Reply | None:
    """In a transaction: all that waits for these watches, as a reply."""
    wanted = set(watches)
    queued = [each for each in _queued(ctx, ["now", "daily", "more"]) if each.watch in wanted]
    matches = _still_news(ctx, queued)
    reply = _hand_over(ctx, "digest_asked", matches, {}) if matches else None
    arm(ctx)
    return reply


def rest(ctx: Context) -> Reply:
    """The next of the posts that did not fit in a digest."""
    matches = _queued(ctx, ["more"])
    return _hand_over(ctx, "digest_rest", matches, {}) if matches else Reply(ctx.t("nothing_more"))


def prune(ctx: Context) -> None:
    ctx.db.run("DELETE FROM watch_matches WHERE queue = 'more' AND at < ?", ctx.now() - _REST_KEPT)


def is_paused(ctx: Context, item: Item) -> bool:
    if not ctx.guard.pauses():
        return False
    return ctx.guard.check(copies.guarded_text(item), History.OWNER).status is Status.PAUSED


def _queued(ctx: Context, queues: Sequence[str]) -> list[Match]:
    return [
        Match(
            row["number"],
            row["watch"],
            row["domain"],
            row["channel"],
            row["label"],
            Item(**parse_json(row["item"])),
            Reason(**parse_json(row["reason"])),
        )
        for row in ctx.db.rows(_SELECT, dump_json(queues))
    ]


def _still_news(ctx: Context, matches: list[Match]) -> list[Match]:
    """Since a post was queued, its subject may have been paused, or its digest found on a relay."""
    is_restored = bool(restoring.earliest_digest(ctx))
    news = []
    for match in matches:
        was_told = is_restored and restoring.take_told(ctx, digest_text.paragraph(ctx, match))
        if was_told or is_paused(ctx, match.item):
            ctx.db.run("DELETE FROM watch_matches WHERE number = ?", match.number)
        else:
            news.append(match)
    return news


def _hand_over(ctx: Context, heading: str, matches: list[Match], replies: dict[int, str]) -> Reply:
    room = options(ctx).digest_items
    numbers = [(match.number,) for match in matches]
    ctx.db.run_many("DELETE FROM watch_matches WHERE number = ?", numbers[:room])
    ctx.db.run_many("UPDATE watch_matches SET queue = 'more' WHERE number = ?", numbers[room:])
    return digest_text.compose(ctx, heading, matches[:room], matches[room:], replies)
