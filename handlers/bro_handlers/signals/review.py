"""After any change: end the waits that are over and, at home, say what needs a person."""

import json
from collections.abc import Collection

from bro.api import Context, Part, Reply
from bro.clock import MINUTE
from bro_handlers.signals import wording
from bro_handlers.signals.exchange import claims, directory, reading
from bro_handlers.signals.rules import waits
from bro_handlers.signals.rules.model import Claim, Mark, Signal
from bro_handlers.signals.store import records

part = Part()

_TOLD_ONE_BY_ONE = 3
_TOLD_PER_MINUTE = 10
_TOLD_AT = "signals.told_at"
_GATHERING = 10.0


def review(ctx: Context) -> None:
    open_waits = _end_waits(ctx)
    if ctx.bus.is_home:
        _tell_or_gather(ctx)
        _tell_of_deadlocks(ctx, open_waits)
        _tell_of_claims(ctx, records.unclosed_claims(ctx.db))


def is_news(ctx: Context, kind: str, subjects: Collection[str]) -> list[str]:
    """Those of `subjects` that were not so last time. One that ceases may be news again."""
    known = set(ctx.db.column("SELECT subject FROM signal_alerts WHERE kind = ?", kind))
    fresh = [each for each in subjects if each not in known]
    ceased = [(kind, each) for each in known - set(subjects)]
    ctx.db.run_many("DELETE FROM signal_alerts WHERE kind = ? AND subject = ?", ceased)
    ctx.db.run_many(
        "INSERT OR IGNORE INTO signal_alerts VALUES (?, ?)", [(kind, each) for each in fresh]
    )
    return fresh


@part.timer()
def claim_expires(ctx: Context, _: None) -> None:
    review(ctx)


def _end_waits(ctx: Context) -> list[Signal]:
    """Each machine concludes this from the same claims, so the mark is not sent."""
    if not (open_waits := records.waits(ctx.db)):
        return []
    known = records.claims(ctx.db)
    for wait in (each for each in open_waits if waits.has_ended(each, known)):
        closed_at = max(
            wait.at, *(each.closed_at or 0 for each in waits.blocking_claims(wait, known))
        )
        records.keep_mark(ctx.db, Mark(signal=wait.id, kind="release", actor="claim", at=closed_at))
    return records.waits(ctx.db)


@part.timer()
def tell_of_burst(ctx: Context, _: None) -> None:
    _tell_of_signals(ctx)


def _tell_or_gather(ctx: Context) -> None:
    due = ctx.scheduled(tell_of_burst)
    if due is not None and due <= ctx.now() + _GATHERING:  # or else the clock has gone back
        return
    has_news = ctx.db.value("SELECT 1 FROM signals WHERE told = 0")
    if has_news and (len(_lately_told(ctx)) >= _TOLD_PER_MINUTE or ctx.is_congested()):
        ctx.schedule(tell_of_burst, ctx.now() + _GATHERING)
    else:
        _tell_of_signals(ctx)


def _lately_told(ctx: Context) -> list[float]:
    now = ctx.now()
    return [at for at in ctx.db.fact(_TOLD_AT, []) if now - MINUTE < at <= now]


def _tell_of_signals(ctx: Context) -> None:
    home = directory.own_instance(ctx)
    arrived = [each for each in records.signals(ctx.db, "told = 0") if each.target == home]
    arrived = [each for each in arrived if reading.state(ctx, each) == "pending"]
    ctx.db.run("UPDATE signals SET told = 1 WHERE told = 0")
    if arrived:
        ctx.db.set_fact(_TOLD_AT, [*_lately_told(ctx), ctx.now()])
    if len(arrived) > _TOLD_ONE_BY_ONE:
        latest_first = wording.signal_list(ctx, arrived[::-1], len(arrived))
        ctx.notify(ctx.t("signals_arrived", count=len(arrived), listing=latest_first))
        return
    for each in arrived:
        text = ctx.t("signal_arrived", text=wording.signal_text(ctx, each, whole=True), id=each.id)
        ctx.notify(Reply(text, about=("signal", records.number_of(ctx.db, each))))


def _tell_of_deadlocks(ctx: Context, open_waits: list[Signal]) -> None:
    known = records.claims(ctx.db) if open_waits else []
    graph = waits.graph_of(open_waits, known)
    told = ctx.db.column("SELECT subject FROM signal_alerts WHERE kind = 'deadlock'")
    lasting = [each for each in told if waits.still_holds(json.loads(each), graph)]
    found = [json.dumps(each) for each in waits.cycles(graph)]
    for subject in is_news(ctx, "deadlock", dict.fromkeys([*found, *lasting])):
        cycle = json.loads(subject)
        blocker_of = dict(zip(cycle, [*cycle[1:], cycle[0]], strict=True))
        causes = [
            each
            for each in open_waits
            if blocker_of.get(each.sender) in waits.blockers(each, known)
        ]
        listing = "\n".join(wording.wait_line(ctx, each) for each in causes)
        ctx.notify(ctx.t("deadlock", cycle=" → ".join([*cycle, cycle[0]]), listing=listing))


def _tell_of_claims(ctx: Context, unclosed: list[Claim]) -> None:
    pairs = {f"{one.id} {other.id}": (one, other) for one, other in claims.overlapping(unclosed)}
    if fresh := is_news(ctx, "overlap", pairs):
        involved = dict.fromkeys(claim for key in fresh for claim in pairs[key])
        listing = "\n".join(wording.claim_line(ctx, each) for each in involved)
        ctx.notify(ctx.t("claims_overlap", listing=listing))
    stale = {each.id: each for each in unclosed if each.state(ctx.now()) == "stale"}
    if fresh := is_news(ctx, "stale", stale):
        listing = "\n".join(wording.claim_line(ctx, stale[key]) for key in fresh)
        ctx.notify(ctx.t("claims_stale", listing=listing, session=stale[fresh[0]].session))
    due = min((each.expires_at for each in unclosed if each.id not in stale), default=None)
    if due is None:
        ctx.unschedule(claim_expires)
    elif due != ctx.scheduled(claim_expires):
        ctx.schedule(claim_expires, due)
