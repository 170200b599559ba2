"""The bell: a second key, since phones do not ring for the owner's own."""

from typing import Literal

from bro.chat.network import Network
from bro.chat.routes import Routes
from bro.control.results import Bell, Greeted
from bro.errors import Refusal
from bro.features.answers import Answer
from bro.features.command import Effect
from bro.features.context import Context
from bro.features.manifest import Given
from bro.features.part import Part
from bro.jsonio import Json
from bro.language.sentence import Sentence
from bro.nostr.nip19 import npub

part = Part()


def read_state(ctx: Context, sentence: Sentence) -> dict[str, Json] | None:
    """Only a template is sure enough to switch the bell: "make my phone ring" names no state."""
    if sentence.given:
        return dict(sentence.given)
    return {"state": "on"} if ctx.registry.match_sentence(sentence) else None


@part.command("bell", "[{state}]", effect=Effect.WRITES, from_sentence=read_state)
def bell(
    ctx: Context,
    routes: Given[Routes],
    network: Given[Network],
    state: Literal["on", "off"] | None = None,
) -> Answer:
    if not routes.main.is_self:
        return ctx.t("bell_needless")
    was_on = ctx.rings
    if state is not None and (state == "on") != was_on:
        network.set_bell(state == "on")
        if state == "on":
            ctx.notify(ctx.t("bell_greeting"))
    return ctx.t("bell_on", npub=npub(routes.bell.keys.public)) if ctx.rings else ctx.t("bell_off")


@part.operation("bell.enable", effect=Effect.WRITES)
def enable(ctx: Context, routes: Given[Routes], network: Given[Network]) -> Bell:
    """Switch the bell on without a word, for `bro init`."""
    if not routes.chats or not routes.main.is_self:
        raise Refusal("bell_needless")
    network.set_bell(True)
    return {"npub": npub(routes.bell.keys.public)}


@part.operation("greet", effect=Effect.WRITES)
async def greet(ctx: Context, routes: Given[Routes], network: Given[Network]) -> Greeted:
    """The first message, which also makes the chat appear in the owner's app."""

    def send() -> str:
        if ctx.rings and routes.main.is_self:
            ctx.notify(ctx.t("bell_greeting"))
        return ctx.notify(ctx.t("greeting", instance=ctx.settings.instance.name), ring=False)

    await network.learn_lists()
    delivered = await ctx.delivered(ctx.once(send))
    return {
        "delivered": delivered,
        "has_dm_relays": bool(routes.dm_relays),
        "has_lists": routes.has_lists,
    }
