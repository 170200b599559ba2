"""What the command line, the intake and the chat can do with heartbeats."""

import re
from collections.abc import Iterator
from types import NoneType

from bro.api import Answer, Context, Effect, Feature, InputError, Refusal, Sentence, Use, readable
from bro.clock import DAY, HOUR
from bro.text import excerpt, fold, words
from bro_handlers.heartbeats import durations, store, watching
from bro_handlers.heartbeats.store import Heartbeat
from bro_handlers.heartbeats.views import HeartbeatView
from bro_handlers.heartbeats.watching import Kind, Ping

LEARN_RELAYS: Use[None] = Use("relays.learn", NoneType)

feature = Feature(
    "heartbeats",
    "bro_handlers.heartbeats",
    migrations=store.MIGRATIONS,
    parts=[watching.part],
    uses=[watching.RAISE, LEARN_RELAYS],
)

_NAME = re.compile(r"\w[\w .:+/-]{0,99}")
_OUTPUT = 3000
_MOST = 1000
_LISTED = 40
_SIGNS = {"up": "✓", "running": "…", "failed": "✗", "missing": "✗"}


@feature.operation("heartbeat.record", effect=Effect.WRITES)
def record(
    ctx: Context,
    name: str,
    kind: Kind = "success",
    every: str | None = None,
    grace: str | None = None,
    code: int | None = None,
    output: str = "",
    recurs: bool = True,
) -> HeartbeatView:
    """Store a ping. A new one with no `every` is daily if it `recurs`, else never missed."""
    name = name.strip()
    if not _NAME.fullmatch(name) or ctx.nostr.holds_secret(name):
        raise InputError("a heartbeat's name is up to 100 letters, digits, spaces and . : + / - _")
    before = store.find(ctx.db, "", name)
    if before is None and ctx.db.value("SELECT count(*) FROM heartbeats") >= _MOST:
        raise InputError(f"there are {_MOST} heartbeats already; remove some")
    period = _period(before, every, recurs)
    if grace is not None:
        allowance = durations.parse(grace)
    elif before and before.every == period:
        allowance = before.grace
    else:
        allowance = min(HOUR, period or HOUR)
    kept = readable(ctx, output, _OUTPUT) if kind == "fail" else ""
    ping = Ping(name, kind, ctx.now(), period, allowance, code, kept)
    watching.take(ctx, "", ping)
    if not ctx.bus.is_home and ctx.request is None:
        ctx.bus.send_item(watching.pinged, ping)
    elif not ctx.bus.is_home:
        ctx.bus.send(watching.pinged, [ping], to=ctx.bus.home)
    return _view(ctx, _named(ctx, name), is_new=before is None)


@feature.operation("heartbeat.ping", effect=Effect.WRITES)
async def ping(
    ctx: Context,
    name: str,
    fail: bool = False,
    every: str | None = None,
    grace: str | None = None,
    code: int | None = None,
    output: str = "",
    recurs: bool = True,
) -> HeartbeatView:
    kind: Kind = "fail" if fail else "success"
    if fail:
        await ctx.call(LEARN_RELAYS)
    return ctx.once(lambda: record(ctx, name, kind, every, grace, code, output, recurs))


@feature.operation("heartbeat.list")
def list_heartbeats(ctx: Context) -> list[HeartbeatView]:
    """The heartbeats, as `bro heartbeat list` gives them."""
    return [_view(ctx, each) for each in store.select(ctx.db)]


@feature.operation("heartbeat.remove", effect=Effect.WRITES)
def remove(ctx: Context, name: str) -> HeartbeatView:
    heartbeat = _named(ctx, name)
    watching.remove(ctx, heartbeat)
    return _view(ctx, heartbeat)


def _one_named(ctx: Context, sentence: Sentence) -> dict[str, object] | None:
    if sentence.given:
        return dict(sentence.given)
    said = set(words(sentence))
    named = [each for each in store.select(ctx.db) if set(words(each.name)) <= said]
    named = [each for each in named if set(words(each.label)) <= said] or named
    return {"name": named[0].label} if len(named) == 1 else None


# Declared first, since the next one takes any words.
@feature.command(
    "heartbeat_remove",
    "<remove> {name}",
    tag="heartbeats",
    effect=Effect.WRITES,
    from_sentence=_one_named,
)
def remove_from_chat(ctx: Context, name: str) -> Answer:
    heartbeat = _named(ctx, name)
    watching.remove(ctx, heartbeat)
    return ctx.t("removed", name=heartbeat.label)


def _known_name(ctx: Context, sentence: Sentence) -> dict[str, object] | None:
    """A template such as "did X run?" is about a heartbeat only if one has that name."""
    if name := str(sentence.given.get("name", "")):
        return {"name": name} if _holding(ctx, name) else None
    return _one_named(ctx, sentence) or {}


@feature.command("heartbeats", "[{name}]", from_sentence=_known_name)
def show(ctx: Context, name: str = "") -> Answer:
    listed = _holding(ctx, name) or store.select(ctx.db)
    known = sorted(listed, key=lambda each: _SIGNS[each.state] != "✗")
    lines = [_line(ctx, each) for each in known[:_LISTED]]
    if len(known) > _LISTED:
        lines.append(ctx.t("and_more", count=len(known) - _LISTED))
    return ctx.t("heartbeats", listing="\n".join(lines)) if lines else ctx.t("no_heartbeats")


@feature.status
def status(ctx: Context) -> Iterator[str]:
    if down := store.select(ctx.db, "state IN ('failed', 'missing')"):
        yield ctx.t("status_down", names=excerpt(", ".join(each.label for each in down), 200))


def _period(before: Heartbeat | None, every: str | None, recurs: bool) -> float | None:
    if every is None and before:
        return before.every
    if every is None:
        return DAY if recurs else None
    seconds = durations.parse(every)
    if not seconds:
        raise InputError("a heartbeat's period must be longer than zero")
    return seconds


def _named(ctx: Context, text: str) -> Heartbeat:
    """This machine's own comes first; another's needs its machine only if several have the name."""
    name, _, machine = text.strip().partition("@")
    own = store.find(ctx.db, "", name)
    if own and machine.lower() in ("", ctx.bus.machine):
        return own
    known = store.select(ctx.db)
    found = [
        each
        for each in known
        if fold(each.name) == fold(name) and machine.lower() in ("", each.machine)
    ]
    if len(found) != 1:
        names = ", ".join(each.label for each in (found or known)[:_LISTED]) or "—"
        raise Refusal("which" if found else "unknown", name=excerpt(text), names=names)
    return found[0]


def _holding(ctx: Context, name: str) -> list[Heartbeat]:
    wanted = set(words(name))
    return [each for each in store.select(ctx.db) if wanted <= set(words(each.label))]


def _view(ctx: Context, heartbeat: Heartbeat, *, is_new: bool = False) -> HeartbeatView:
    deadline = heartbeat.deadline
    return {
        "name": heartbeat.name,
        "machine": heartbeat.machine or ctx.bus.machine,
        "state": "missing" if deadline and deadline <= ctx.now() else heartbeat.state,
        "every": heartbeat.every,
        "grace": heartbeat.grace,
        "last_ping": ctx.spell(heartbeat.last_at),
        "due": ctx.spell(deadline) if deadline else None,
        "is_new": is_new,
    }


def _line(ctx: Context, heartbeat: Heartbeat) -> str:
    facts = [ctx.t(f"state_{heartbeat.state}", time=ctx.spell(heartbeat.last_at))]
    if heartbeat.every:
        facts.append(ctx.t("every", every=durations.spell(heartbeat.every)))
    return f"{_SIGNS[heartbeat.state]} {heartbeat.label}: {', '.join(facts)}"
