"""The signal bus in the chat. The phone speaks as the home, and may act for any machine."""

from collections.abc import Iterator
from itertools import islice

from bro.api import Answer, Ask, Briefing, Context, Effect, Part, Refusal, Reply, Use, Wants, Word
from bro_handlers.signals import phrases, postponing, wording
from bro_handlers.signals.exchange import checkpoint, claims, directory, reading, sending
from bro_handlers.signals.rules.model import MarkKind, Signal, SignalType, is_session
from bro_handlers.signals.store import patterns, records
from bro_handlers.signals.upkeep import changed

part = Part()

ACKNOWLEDGE_ALERT: Use[str | None] = Use("alerts.acknowledge", str)

_DEFER_FORMS = ("<until> {time}", "{id} [<until>] {time}", "[{id}]")
_FORMS = (
    "{type} {target}[ ]:[ ]{payload}",
    "{type} {target} {about}[ ]: {payload}",
    "{type} {target} [{about}]",
)


@part.command("signal", *_FORMS, effect=Effect.WRITES)
def signal(
    ctx: Context, type: SignalType, target: Word, about: str = "", payload: str = ""
) -> Answer:
    sent = sending.send(ctx, type, target.rstrip(","), None, about, payload)
    return _about(ctx, sent, ctx.t("sent", id=sent.id, target=sent.target, type=sent.type))


@part.command(
    "handoff",
    "{target}[ ]: {payload}",
    "{target} [{about}[[ ]:] [{payload}]]",
    effect=Effect.WRITES,
)
def handoff(ctx: Context, target: Word, about: Word | None = None, payload: str = "") -> Answer:
    return signal(ctx, "HANDOFF", target, about or "", payload)


@part.command("checkpoint", "[{text}]", effect=Effect.WRITES)
def set_checkpoint(ctx: Context, text: str = "") -> Answer:
    if not text:
        return Ask(ctx.t("where_to_resume"), argument="text", wants=Wants.TEXT)
    if not (fields := checkpoint.parse(ctx, text)):
        raise Refusal("empty_checkpoint")
    sent = sending.send(ctx, "CHECKPOINT", None, None, "", checkpoint.compose(ctx, fields))
    step = fields.get("next") or next(iter(fields.values()))
    return _about(ctx, sent, ctx.t("checkpoint_set", id=sent.id, step=step))


@part.command("signals", "[[<for>] {target}]")
def signals(ctx: Context, target: Word | None = None) -> Answer:
    if target:
        name = (
            directory.address(ctx, target)
            if is_session(target)
            else directory.checked_instance(ctx, target)
        )
        listed = list(reading.pending_for(ctx, name))
        count = len(listed)
        heading = ctx.t("pending_for" if listed else "none_for", name=name, count=count)
    else:
        name, count = None, records.count_current(ctx.db, ctx.now())
        listed = list(islice(records.pending_first(ctx.db, ctx.now()), wording.LISTED))
        heading = ctx.t("signals" if listed else "no_signals", count=count)
    waits = [
        wording.wait_line(ctx, each)
        for each in records.waits(ctx.db)
        if name in (None, each.sender, each.target)
    ]
    parts = [heading, wording.signal_list(ctx, listed, count, name)]
    if waits:
        parts.append(ctx.t("waits", listing="\n".join(waits[:15])))
    about = ("signal", records.number_of(ctx.db, listed[0])) if len(listed) == 1 else None
    return Reply("\n\n".join(filter(None, parts)), about=about)


@part.command("ack", "[{id}]", effect=Effect.WRITES, from_sentence=phrases.about_a_signal)
def ack(ctx: Context, id: Word | None = None) -> Answer:
    return _acknowledge_alert(ctx, id) or _mark(ctx, id, "ack")


@part.command("ignore", "[{id}]", effect=Effect.WRITES, from_sentence=phrases.about_a_signal)
def ignore(ctx: Context, id: Word | None = None) -> Answer:
    return _mark(ctx, id, "ignore")


@part.command("defer", *_DEFER_FORMS, effect=Effect.WRITES, from_sentence=phrases.about_a_signal)
def defer(ctx: Context, id: Word | None = None, time: str = "") -> Answer:
    if id and not (id.lower().startswith("sig-") or id.partition("@")[0].isdecimal()):
        id, time = None, f"{id} {time}"
    chosen = _meant(ctx, id, "ack")
    until = postponing.postpone(ctx, chosen, time)
    return _about(ctx, chosen, ctx.t("postponed", id=chosen.id, time=ctx.spell(until)))


@part.command("release", "[{id}]", effect=Effect.WRITES)
def release(ctx: Context, id: Word | None = None) -> Answer:
    return _mark(ctx, id, "release")


@part.command("claims")
def list_claims(ctx: Context) -> Answer:
    if not (unclosed := records.unclosed_claims(ctx.db)):
        return ctx.t("claim_none")
    lines = [wording.claim_line(ctx, each) for each in unclosed]
    lines += [
        ctx.t("overlap_line", one=one.session, other=other.session)
        for one, other in claims.overlapping(unclosed)
    ]
    return ctx.t("claims", listing="\n".join(dict.fromkeys(lines)))


@part.command("unclaim", "[{session}]", effect=Effect.WRITES)
def unclaim(ctx: Context, session: Word | None = None) -> Answer:
    unclosed, name = records.unclosed_claims(ctx.db), (session or "").lower()
    named = [
        each for each in unclosed if name in ("", each.session, each.session.partition("@")[0])
    ]
    closed = [claims.close(ctx, each) for each in claims.of_one_session(named, unclosed)]
    changed(ctx)
    return ctx.t("claims_closed", count=len(closed), session=closed[0].session)


@part.command("patterns")
def list_patterns(ctx: Context) -> Answer:
    lines = [f"{each.exchange} ×{each.count}" for each in patterns.recurring(ctx.db)[:20]]
    return ctx.t("patterns", listing="\n".join(lines)) if lines else ctx.t("no_patterns")


@part.status
def status(ctx: Context) -> Iterator[str]:
    pending = ctx.db.value("SELECT count(*) FROM signals WHERE settled_at IS NULL")
    waits = len(records.waits(ctx.db))
    held = len(records.unclosed_claims(ctx.db))
    if pending or waits or held:
        yield ctx.t("status", pending=pending, waits=waits, claims=held)
    yield from ctx.db.column(
        "SELECT '⚠ ' || subject FROM signal_alerts WHERE kind IN ('files', 'compose') LIMIT 5"
    )


@part.briefing
def briefing(ctx: Context) -> Iterator[Briefing]:
    names = sorted(directory.known(ctx))
    if len(names) > 1:
        yield from (Briefing(f"Instance {name}", {"target": name}) for name in names)


def _acknowledge_alert(ctx: Context, id: str | None) -> str | None:
    """The tag also serves urgent alerts, which come first: they ring until they get it."""
    if not ctx.has(ACKNOWLEDGE_ALERT) or ctx.replied_to("signal") is not None:
        return None
    if id is None or id.lower() in ("all", "tout", "todo"):
        return ctx.call_now(ACKNOWLEDGE_ALERT)
    digits = id.strip("#.")
    is_number = digits.isdecimal() and len(digits) < 10
    return ctx.call_now(ACKNOWLEDGE_ALERT, number=int(digits)) if is_number else None


def _about(ctx: Context, sent: Signal, text: str) -> Reply:
    changed(ctx)
    return Reply(text, about=("signal", records.number_of(ctx.db, sent)))


def _mark(ctx: Context, id: str | None, kind: MarkKind) -> str:
    chosen = _meant(ctx, id, kind)
    reading.mark(ctx, chosen, kind, chosen.target)
    changed(ctx)
    return ctx.t(f"marked_{kind}", id=chosen.id, sender=chosen.sender)


def _meant(ctx: Context, id: str | None, kind: MarkKind) -> Signal:
    """By its id, by a reply to its message, or as the only candidate."""
    home = directory.own_instance(ctx)
    is_release = kind == "release"
    candidates = records.waits(ctx.db) if is_release else list(reading.pending_for(ctx, home))
    if id:
        named = reading.named(ctx, id)
        candidates = [each for each in named if each in candidates] or named
    elif (number := ctx.replied_to("signal")) is not None:
        candidates = records.signals(ctx.db, "number = ?", number)
    if not candidates:
        raise Refusal("wait_none" if kind == "release" else "signal_none", name=home)
    return reading.only(candidates)
