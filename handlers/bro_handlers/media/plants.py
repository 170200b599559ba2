"""`#plant`: a vision model's opinion of a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from bro.api import Answer, Context, JobResult, Message, Part, Refusal
from bro.clock import MINUTE
from bro_handlers.media import pictures
from bro_handlers.media.pictures import Source
from bro_handlers.media.settings import MediaSection, require

part = Part()

_WAITING = "media.plant_waiting"


class Waiting(TypedDict):
    """A `#plant` whose picture has yet to come."""

    at: float
    question: str


@dataclass(frozen=True)
class Specimen:
    source: Source
    question: str


@part.command("plant", "[{text}]")
def plant(ctx: Context, text: str = "") -> Answer:
    require(ctx.settings.ollama.url, "Ollama", "ollama.url")
    require(ctx.section(MediaSection).vision_model, ctx.t("vision_model"), "media.vision_model")
    linked, question = pictures.linked(text)
    source = linked or pictures.sent(ctx)
    if source:
        return ctx.job(identify, Specimen(source, question))
    ctx.db.set_fact(_WAITING, Waiting(at=ctx.said_at().timestamp(), question=question))
    return ctx.t("send_picture", minutes=pictures.PAIRED_WITHIN // MINUTE)


@part.on_file
def on_file(ctx: Context, message: Message) -> None:
    source = pictures.keep(ctx, message)
    waiting: Waiting | None = ctx.db.fact(_WAITING)
    if source is None or waiting is None:
        return
    if abs(message.event.created_at - waiting["at"]) <= pictures.PAIRED_WITHIN:
        ctx.db.set_fact(_WAITING, None)
        ctx.job(identify, Specimen(source, waiting["question"]))


@part.job()
async def identify(ctx: Context, specimen: Specimen) -> JobResult:
    # On a station, only the captain may point BRO at the machine's own network.
    picture = await pictures.download(specimen.source, trusted=ctx.is_captain)
    question = f"{ctx.t('botanist')}\n{specimen.question}".strip()
    message = {"role": "user", "content": question, "images": [picture]}
    model = ctx.section(MediaSection).vision_model
    answer = await ctx.llm.chat([message], model=model, max_tokens=400)
    if not answer:
        raise Refusal("no_opinion")
    return ctx.t("plant", answer=answer)


@part.on_erase
def forget_pictures(ctx: Context, texts: Sequence[str]) -> None:
    """Any of them may be the file of what is erased, and its link and key would still open it."""
    ctx.db.run("DELETE FROM pictures")


@part.on_prune
def prune(ctx: Context) -> None:
    oldest = ctx.now() - pictures.KEPT_FOR
    ctx.db.run("DELETE FROM pictures WHERE at < ?", oldest)
    waiting: Waiting | None = ctx.db.fact(_WAITING)
    if waiting and waiting["at"] < oldest:
        ctx.db.set_fact(_WAITING, None)
