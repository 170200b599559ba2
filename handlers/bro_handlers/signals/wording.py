"""Signals and claims as lines for the phone."""

from collections.abc import Sequence

from bro.api import Context
from bro.text import excerpt
from bro_handlers.signals.exchange import checkpoint, reading
from bro_handlers.signals.rules.model import Claim, Signal

LISTED = 15
_PAYLOAD_IN_LIST = 200


def signal_text(ctx: Context, signal: Signal, *, whole: bool = False) -> str:
    """A checkpoint opens with its next step."""
    subject = ctx.t("about", about=excerpt(signal.about, 200)) if signal.about else ""
    lines = [f"{signal.type}{subject}", f"{signal.sender} → {signal.target}"]
    has_fields = signal.type in ("CHECKPOINT", "HANDOFF")
    step = checkpoint.parse(ctx, signal.payload).get("next") if has_fields else None
    if step:
        lines[0] += " · " + ctx.t("resume_from", step=excerpt(step, 200))
    if signal.payload:
        lines.append(signal.payload if whole else excerpt(signal.payload, _PAYLOAD_IN_LIST))
    return "\n".join(lines)


def signal_list(
    ctx: Context, signals: Sequence[Signal], count: int, viewer: str | None = None
) -> str:
    """The first of these `signals`, of which there are `count` in all."""
    blocks = []
    for position, each in enumerate(signals[:LISTED]):
        state = ctx.t(f"state_{reading.state(ctx, each, viewer)}")
        whole = len(signals) == 1 or (position == 0 and each.type == "CHECKPOINT")
        blocks.append(f"{each.id} ({state})\n{signal_text(ctx, each, whole=whole)}")
    if count > LISTED:
        blocks.append(ctx.t("and_more", count=count - LISTED))
    return "\n\n".join(blocks)


def wait_line(ctx: Context, wait: Signal) -> str:
    subject = ctx.t("about", about=excerpt(wait.about)) if wait.about else ""
    return ctx.t("wait_line", waiter=wait.sender, blocker=wait.target, subject=subject, id=wait.id)


def claim_line(ctx: Context, claim: Claim) -> str:
    facts = {
        "session": claim.session,
        "scope": excerpt(claim.scope),
        "time": ctx.spell(claim.expires_at),
    }
    return ctx.t(f"claim_{claim.state(ctx.now())}", **facts)
