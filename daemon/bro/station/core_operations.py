"""The operations behind `bro say`, `route` and `status`."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from bro.chat.network import Network
from bro.chat.outgoing import checked_text
from bro.control.results import Routed, Said, StatusReport
from bro.dialogue.router import Router
from bro.errors import InputError
from bro.features.command import Effect
from bro.features.context import Context
from bro.features.manifest import Given
from bro.features.part import Part
from bro.features.profile import Profile
from bro.runtime.executor import Executor
from bro.store.ledger import Ledger
from bro.store.queue import Queue
from bro.store.snapshots import Snapshots

part = Part()

_CATCH_UP_WAIT = 15.0


@part.operation("say", effect=Effect.WRITES)
async def say(
    ctx: Context, text: str, ledger: Given[Ledger], queue: Given[Queue], executor: Given[Executor]
) -> Said:
    request = ctx.request
    assert request is not None
    if not ctx.bus.is_home:
        raise InputError(
            "this machine is a peer, and runs no chat command; "
            "say it on the home, or from the phone"
        )
    text = checked_text(ctx, text)
    with ctx.db.transaction():
        if ledger.claim(request.id, request.created_at):
            queue.push(replace(request, text=text))
            executor.work()
    result = await ctx.until(lambda: ledger.result(request.id))
    return {"reply": result.get("value") or ctx.t("done")}


@part.operation("relays.learn")
async def learn_relays(ctx: Context, network: Given[Network]) -> None:
    """Return once it is known where the owner reads, which a first notice must wait for."""
    await network.learn_lists()


@part.operation("route")
async def route(ctx: Context, texts: list[str], router: Given[Router]) -> list[Routed]:
    readings = await router.read(ctx, texts)
    margins = (None if each.margin is None else round(each.margin, 3) for each in readings)
    return [
        {
            "text": text,
            "command": each.tag,
            "via": each.via,
            "fallback": each.fallback,
            "margin": margin,
        }
        for text, each, margin in zip(texts, readings, margins, strict=True)
    ]


@part.operation("catch_up", listens=True)
async def catch_up(
    ctx: Context, profile: Given[Profile], network: Given[Network], queue: Given[Queue]
) -> None:
    """Return once the messages that wait on the relays have been run."""
    if profile.stands_in:
        with suppress(TimeoutError):
            async with asyncio.timeout(_CATCH_UP_WAIT):
                # A relay's failure commits nothing, so it is looked for now and then.
                while not await ctx.until(network.has_caught_up, 0.1):
                    pass
    await ctx.until(lambda: not queue.first())


@part.operation("status")
def status(ctx: Context) -> StatusReport:
    return ctx.status()


@part.operation("snapshot", effect=Effect.WRITES)
async def snapshot(ctx: Context, snapshots: Given[Snapshots]) -> str:
    return str(await snapshots.take())
