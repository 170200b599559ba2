"""How programs, agents and other features raise an alert."""

import hashlib
from dataclasses import asdict, replace
from typing import Annotated

from pydantic import Field

from bro.api import BroError, Context, Effect, InputError, Origin, Part, Use, readable
from bro.text import excerpt
from bro_handlers.alerts import admission, uplink
from bro_handlers.alerts.model import AGENT, Alert, Outcome, Priority, Report

part = Part()

LEARN_RELAYS: Use[None] = Use("relays.learn", type(None))
POST_LOG: Use[None] = Use("files.post_log", type(None))

_HOME_WAIT = 10.0
# A text past the limit is a log, of which a phone needs the start and the end.
_KEPT_OF_A_LOG = 8000
_LONGEST_TITLE = 250
_LONGEST_KEY = 200
_LONGEST_SOURCE = 64

Days = Annotated[float | None, Field(gt=0, le=3650, description="How long relays keep it.")]
Level = Annotated[Priority, Field(description="`urgent` passes quiet hours, and repeats.")]
Key = Annotated[str, Field(description="Repeats of one key are counted, not sent again.")]
Resolve = Annotated[bool, Field(description="Say that the alert with this key is over.")]


@part.operation("send", effect=Effect.WRITES, tool="notify_owner")
async def send(
    ctx: Context,
    text: str = "",
    ttl_days: Days = None,
    title: str = "",
    priority: Level = "default",
    key: Key = "",
    resolve: Resolve = False,
) -> Report:
    """Send the owner a message on their phone. It expects no answer.

    A `state` of `held` or `counted` means that it is taken care of: do not send it again.
    """
    if resolve and not key.strip():
        raise InputError("resolving needs the key of the alert that is over")
    if not (text.strip() or title.strip() or resolve):
        raise InputError("the text is empty")
    source = AGENT if ctx.origin is Origin.AGENT else ""
    alert = _cleaned(ctx, Alert(ctx.now(), source, title, text, priority, key, resolve, ttl_days))
    await ctx.call(LEARN_RELAYS)
    outcome = await (_send_at_home if ctx.bus.is_home else _send_through_home)(ctx, alert)
    if ctx.origin is Origin.AGENT:  # `bro send` has more of a log than it passes here
        with ctx.db.transaction():
            _post_whole(ctx, text, outcome.state)
    return {
        "id": outcome.id,
        "delivered": outcome.state == "sent",
        "state": outcome.state,
        "count": outcome.count,
        "until": ctx.spell(outcome.until) if outcome.until else None,
    }


@part.operation("alerts.raise", effect=Effect.WRITES)
def raise_alert(
    ctx: Context,
    source: str,
    title: str = "",
    text: str = "",
    priority: Priority = "default",
    key: str = "",
    resolve: bool = False,
) -> None:
    """Store an alert in the caller's transaction, without waiting for any relay."""
    alert = _cleaned(ctx, Alert(ctx.now(), source, title, text, priority, key, resolve))
    if ctx.bus.is_home:
        _post_whole(ctx, text, admission.admit(ctx, "", alert).state)
    else:
        uplink.forward(ctx, alert)
        _post_whole(ctx, text, "queued")


@part.operation("alerts.hand_in", effect=Effect.WRITES)
async def hand_in(ctx: Context, source: str, title: str, text: str, priority: Priority) -> None:
    """Return once it is stored, as a mail queue does."""
    await ctx.call(LEARN_RELAYS)
    ctx.once(lambda: raise_alert(ctx, source, title, text, priority))


async def _send_at_home(ctx: Context, alert: Alert) -> Outcome:
    outcome = Outcome(**ctx.once(lambda: asdict(admission.admit(ctx, "", alert))))
    if outcome.state == "queued" and await ctx.delivered(outcome.id):
        return replace(outcome, state="sent")
    return outcome


async def _send_through_home(ctx: Context, alert: Alert) -> Outcome:
    assert ctx.request is not None
    ticket = ctx.request.id
    id = ctx.once(lambda: uplink.forward_awaited(ctx, ticket, alert))
    await ctx.bus.refresh()
    await ctx.until(lambda: ctx.bus.is_refused or uplink.verdict_on(ctx, ticket), _HOME_WAIT)
    verdict = uplink.verdict_on(ctx, ticket)
    if verdict is None and ctx.bus.is_refused:
        raise BroError(f"the home refuses this machine's name, {ctx.bus.machine}; see bro status")
    return verdict or Outcome("unconfirmed", id)


def _post_whole(ctx: Context, text: str, state: str) -> None:
    was_cut = len(text) > ctx.settings.limits.message_characters
    if was_cut and state in ("queued", "sent") and ctx.has(POST_LOG):
        ctx.call_now(POST_LOG, name="log.txt", text=text)


def _cleaned(ctx: Context, alert: Alert) -> Alert:
    limit = ctx.settings.limits.message_characters
    if len(alert.text) > limit:
        limit = min(limit, _KEPT_OF_A_LOG)
    return replace(
        alert,
        source=_one_line(ctx, alert.source, _LONGEST_SOURCE),
        title=_one_line(ctx, alert.title, _LONGEST_TITLE),
        text=readable(ctx, alert.text, limit),
        key=_key(ctx, alert.key.strip()),
    )


def _one_line(ctx: Context, text: str, limit: int) -> str:
    return excerpt(readable(ctx, text, 4 * limit), limit) if text else ""


def _key(ctx: Context, key: str) -> str:
    """Two keys stay two, even where cleaning makes them look alike."""
    clean = _one_line(ctx, key, _LONGEST_KEY)
    if clean == key:
        return key
    return f"{clean} {hashlib.sha256(key.encode(errors='replace')).hexdigest()[:12]}"
