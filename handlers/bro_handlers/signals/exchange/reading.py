"""What each instance and session sees of the signals, and the marks that it can put on them."""

import re
from collections.abc import Iterator, Sequence

from bro.api import Context, Refusal
from bro.text import excerpt, fold
from bro_handlers.signals.exchange import directory, sharing
from bro_handlers.signals.rules.model import Mark, MarkKind, Signal, is_session
from bro_handlers.signals.store import records
from bro_handlers.signals.views import SignalView

_STATES = {"ack": "delivered", "ignore": "ignored", "release": "released"}


def state(ctx: Context, signal: Signal, viewer: str | None = None) -> str:
    """As all see it, or as `viewer` does: a session marks its instance's signals for itself."""
    marks = records.marks(ctx.db, signal.id)
    if marks and marks[0].at <= ctx.now() - records.ARCHIVED_AFTER:
        return "archived"
    if viewer and _is_inherited(ctx, signal, viewer):
        marks = _counted_by(ctx, viewer, marks)
    kinds = {each.kind for each in marks}
    if kinds:
        return next(name for kind, name in _STATES.items() if kind in kinds)
    return "postponed" if signal.id in records.postponed_ids(ctx.db, ctx.now()) else "pending"


def view(ctx: Context, signal: Signal, viewer: str | None = None) -> SignalView:
    return {
        "id": signal.id,
        "from": signal.sender,
        "to": signal.target,
        "type": signal.type,
        "about": signal.about,
        "payload": signal.payload,
        "state": state(ctx, signal, viewer),
    }


def instance_of(ctx: Context, session: str) -> str | None:
    """By its latest claim. Without one, a local session belongs to this machine's own instance."""
    if claims := records.claims(ctx.db, "session = ?", session):
        return claims[-1].instance
    return directory.own_instance(ctx) if directory.is_local(ctx, session) else None


def is_for(ctx: Context, signal: Signal, viewer: str) -> bool:
    if signal.target == viewer:
        return True
    if is_session(viewer):
        return signal.target == instance_of(ctx, viewer) and (
            signal.sender != viewer or signal.type == "CHECKPOINT"
        )
    # A session that is cut off comes back under another name: its instance must find its place.
    return (
        signal.type == "CHECKPOINT"
        and is_session(signal.target)
        and instance_of(ctx, signal.target) == viewer
    )


def pending_for(ctx: Context, viewer: str) -> Iterator[Signal]:
    """Checkpoints first, the latest on top; then the rest, oldest first."""
    instance = instance_of(ctx, viewer) if is_session(viewer) else viewer
    # This runs after every commit while an agent waits, so the query leaves little to look at.
    where = """(target IN (?1, ?2) OR type = 'CHECKPOINT') AND (settled_at IS NULL OR (
                   ?3 AND settled_at > ?4
                   AND NOT EXISTS (SELECT 1 FROM signal_marks WHERE signal = id AND actor = ?1)))"""
    archived_at = ctx.now() - records.ARCHIVED_AFTER
    candidates = records.checkpoints_first(
        ctx.db, where, viewer, instance, is_session(viewer), archived_at
    )
    for each in candidates:
        if is_for(ctx, each, viewer) and state(ctx, each, viewer) == "pending":
            yield each


def seen_by(ctx: Context, viewer: str) -> Iterator[Signal]:
    """What waits for `viewer`, then what it has sent or acknowledged."""
    shown = set()
    for each in pending_for(ctx, viewer):
        shown.add(each.id)
        yield each
    where = "(sender = ? AND settled_at IS NULL) OR settled_at > ?"
    for each in records.lazily(ctx.db, where, viewer, ctx.now() - records.ARCHIVED_AFTER):
        if each.id not in shown and _concerns(ctx, each, viewer):
            yield each


def involves_this_machine(ctx: Context, signal: Signal) -> bool:
    return directory.is_local(ctx, signal.sender) or directory.is_local(ctx, signal.target)


def named(ctx: Context, text: str) -> list[Signal]:
    """What an id can mean: whole, without its machine, or as a current signal's bare number."""
    name = fold(text).strip("`#.,")
    if found := re.fullmatch(r"(\d{1,12})(@\S+)?", name):
        tail = f"-{int(found[1]):03d}{found[2] or '@'}"
        live = dict.fromkeys([*records.current(ctx.db, ctx.now()), *records.waits(ctx.db)])
        signals = [
            each for each in live if tail in each.id and (not found[2] or each.id.endswith(tail))
        ]
    else:
        signals = records.signals(
            ctx.db, "id = ?1 OR (id > ?1 || '@' AND id < ?1 || 'A')", text.strip().lower()
        )
    if not signals:
        raise Refusal("signal_unknown", id=excerpt(text, 60))
    return signals


def only(signals: Sequence[Signal]) -> Signal:
    if len(signals) > 1:
        raise Refusal("signal_which", ids=", ".join(sorted(each.id for each in signals[-10:])))
    return signals[0]


def mark_here(ctx: Context, id: str, kind: MarkKind, actor: str | None) -> tuple[Signal, str]:
    """Mark a signal for someone on this machine: by default, whoever it is addressed to."""
    signal, by = find_here(ctx, id, kind, actor)
    mark(ctx, signal, kind, by)
    return signal, by


def find_here(ctx: Context, id: str, kind: MarkKind, actor: str | None) -> tuple[Signal, str]:
    """The signal that someone on this machine may put that mark on, and who that is."""
    viewer = directory.local_address(ctx, actor) if actor else None

    def actor_for(signal: Signal) -> str | None:
        parties = [signal.target, signal.sender] if kind == "release" else [signal.target]
        if viewer is None:
            return next((each for each in parties if directory.is_local(ctx, each)), None)
        return viewer if viewer in parties or is_for(ctx, signal, viewer) else None

    candidates = named(ctx, id)
    allowed = [each for each in candidates if actor_for(each)]
    fitting = [each for each in allowed if kind != "release" or each.type == "BLOCKED_ON"]
    signal = only(fitting or allowed or candidates)
    by = actor_for(signal)
    if by is None:
        raise Refusal(
            "not_yours", id=signal.id, target=signal.target, name=viewer or ctx.bus.machine
        )
    return signal, by


def mark(ctx: Context, signal: Signal, kind: MarkKind, actor: str) -> None:
    if kind == "release" and signal.type != "BLOCKED_ON":
        raise Refusal("not_a_wait", id=signal.id, type=signal.type)
    if not any(
        (each.kind, each.actor) == (kind, actor) for each in records.marks(ctx.db, signal.id)
    ):
        record = Mark(signal=signal.id, kind=kind, actor=actor, at=ctx.now())
        records.keep_mark(ctx.db, record)
        sharing.publish(ctx, record)


def _concerns(ctx: Context, signal: Signal, viewer: str) -> bool:
    if signal.sender == viewer:
        return True
    return is_for(ctx, signal, viewer) and state(ctx, signal, viewer) != "ignored"


def _is_inherited(ctx: Context, signal: Signal, viewer: str) -> bool:
    """Whether `viewer` is a session that sees this signal because it is for its instance."""
    if not is_session(viewer) or signal.target == viewer:
        return False
    return signal.target == instance_of(ctx, viewer)


def _counted_by(ctx: Context, session: str, marks: Sequence[Mark]) -> list[Mark]:
    """Its own marks, releases, and those from before it began."""
    claims = records.claims(ctx.db, "session = ?", session)
    began = min((each.opened_at for each in claims), default=0)
    return [
        each for each in marks if each.actor == session or each.kind == "release" or each.at < began
    ]
