"""What the home does with an alert: say it, count it, hold it, or end it."""

from bro.api import Context, Reply, readable
from bro.clock import MINUTE
from bro_handlers.alerts import holding, store, storms, wording
from bro_handlers.alerts.model import Alert, Outcome, rank
from bro_handlers.alerts.store import Kept

# So that a storm cannot fill the disk, the alerts that it holds keep this much of their text.
_KEPT_IN_A_STORM = 4000
_CLOCKS_AGREE = MINUTE


def admit(ctx: Context, machine: str, alert: Alert) -> Outcome:
    """Call it in a transaction. A peer's alerts may arrive in any order, so dates decide."""
    holding.release_due(ctx)  # with no daemon, no timer has done it
    latest = store.latest_of_key(ctx.db, machine, alert) if alert.key else None
    if alert.resolve:
        return _resolve(ctx, machine, alert, latest)
    if latest and _repeats(ctx, alert, latest):
        return _count(ctx, alert, latest)
    kept = store.add(ctx.db, machine, alert)
    ended_at = _early_ending(ctx, machine, alert)
    if ended_at or alert.priority == "urgent":
        kept = store.change(ctx.db, kept, resolved_at=ended_at, paging=not ended_at)
    return _announce(ctx, kept, wording.announcement(ctx, kept), alert.ttl_days)


def _was_overtaken(ctx: Context, machine: str, alert: Alert, by: float) -> bool:
    """The home's own alerts come in order, and a date in the future is a wrong clock's."""
    return bool(machine) and alert.at < by <= ctx.now() + _CLOCKS_AGREE


def _early_ending(ctx: Context, machine: str, alert: Alert) -> float | None:
    """The date of its resolution, if that has arrived first."""
    sql = "SELECT at FROM alert_endings WHERE name = ?"
    at: float | None = ctx.db.value(sql, _name(machine, alert)) if alert.key else None
    return at if at and _was_overtaken(ctx, machine, alert, at) else None


def _repeats(ctx: Context, alert: Alert, latest: Kept) -> bool:
    if latest.resolved_at is not None:
        return _was_overtaken(ctx, latest.machine, alert, latest.resolved_at)
    if latest.number <= ctx.db.fact(store.LAST_RESTORED, 0):  # it may have been resolved since
        return False
    return bool(latest.paging) or alert.at - latest.last_at < store.KEY_LIFETIME


def _count(ctx: Context, alert: Alert, kept: Kept) -> Outcome:
    kept = store.change(ctx.db, kept, count=kept.count + 1)
    if not _was_overtaken(ctx, kept.machine, alert, kept.last_at):
        texts = {"title": alert.title, "text": alert.text, "headline": store.headline_of(alert)}
        kept = store.change(ctx.db, kept, last_at=alert.at, **texts)
    if kept.resolved_at is not None or rank(alert.priority) <= rank(kept.priority):
        return Outcome("counted", count=kept.count)
    is_urgent = alert.priority == "urgent"  # it has got worse, which is news
    kept = store.change(ctx.db, kept, priority=alert.priority, paging=is_urgent)
    return _announce(ctx, kept, wording.announcement(ctx, kept), alert.ttl_days)


def _resolve(ctx: Context, machine: str, alert: Alert, kept: Kept | None) -> Outcome:
    if kept is None or kept.resolved_at is not None:
        if machine:
            sql = "INSERT OR REPLACE INTO alert_endings VALUES (?, ?)"
            ctx.db.run(sql, _name(machine, alert), alert.at)
        return Outcome("ignored")
    if _was_overtaken(ctx, machine, alert, kept.last_at):  # it has fired again since
        return Outcome("ignored")
    kept = store.change(ctx.db, kept, resolved_at=alert.at, paging=False)
    if not kept.told:  # the summary says that it came and went
        return Outcome("held", count=kept.count, until=kept.due)
    detail = "\n".join(each for each in (alert.title, alert.text) if each and each != kept.title)
    return _announce(ctx, kept, wording.resolution(ctx, kept, detail), alert.ttl_days)


def _announce(ctx: Context, kept: Kept, message: Reply, ttl_days: float | None) -> Outcome:
    now = ctx.now()
    storm_until = storms.summary_time(ctx, kept)
    if storm_until and len(kept.text) > _KEPT_IN_A_STORM:
        kept = store.change(ctx.db, kept, text=readable(ctx, kept.text, _KEPT_IN_A_STORM))
    due = holding.hold_end(ctx, kept, max(now, storm_until))
    if due > now:
        holding.hold(ctx, kept, due, storm_until)
        return Outcome("held", count=kept.count, until=due)
    return Outcome("queued", holding.say(ctx, kept, message, ttl_days), kept.count)


def _name(machine: str, alert: Alert) -> str:
    return "\n".join([machine, alert.source, alert.key])
