"""`bro ask` and `ask_owner`.

A question that only the phone can answer, and a caller who waits for it.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, NotRequired, TypedDict

from pydantic import Field

from bro.bus import answering
from bro.bus.answering import Terms
from bro.bus.uplink import withdrawal
from bro.chat.network import Network
from bro.chat.outgoing import checked_text
from bro.clock import DAY, HOUR
from bro.errors import InputError, Refusal, StorageError
from bro.features.answers import Answer
from bro.features.command import Effect
from bro.features.context import Context
from bro.features.manifest import Given
from bro.features.part import Part
from bro.jsonio import Json
from bro.store.queue import Origin
from bro.text import excerpt, fold

part = Part()

# A caller that lost its daemon asks again within this time. One that does not has gone.
_GRACE = 15.0

Seconds = Annotated[float, Field(gt=0, le=7 * DAY, description="Seconds to wait.")]
Confirm = Annotated[bool, Field(description="Ask for a yes or a no; see `confirmed`.")]
Choices = Annotated[tuple[str, ...], Field(max_length=20, description="Take only one of these.")]
Agent = Annotated[str, Field(description="Your name, which the phone shows.")]


class Outcome(TypedDict):
    answer: str | None
    confirmed: NotRequired[bool]


@dataclass(frozen=True)
class Restricted:
    """A request whose question takes only some answers."""

    request: str
    terms: Terms
    subject: str = ""


@part.operation("ask", effect=Effect.WRITES, tool="ask_owner", listens=True)
async def ask(
    ctx: Context,
    network: Given[Network],
    text: str,
    timeout: Seconds = HOUR,
    confirm: Confirm = False,
    choices: Choices = (),
    agent: Agent = "",
) -> Outcome:
    """Ask the owner a question on their phone, and wait. `answer` is null if the time runs out.

    With `confirm`, go ahead only if `confirmed` is true: any answer but a plain yes is a no.
    """
    assert ctx.request is not None
    request, terms = ctx.request.id, _terms(ctx, confirm, choices)
    wording = _wording(ctx, checked_text(ctx, text), terms, agent)
    if ctx.bus.is_refused:
        raise Refusal("status_refused", machine=ctx.bus.machine)
    await network.learn_lists()
    with ctx.db.transaction():
        ctx.unschedule(withdraw, request)
        expires_at = _asked(ctx, request, "expires_at")
        expires_at = expires_at or _put(ctx, request, wording, terms, timeout)
    try:
        answer = await ctx.until(lambda: _asked(ctx, request, "answer"), expires_at - ctx.now())
    except asyncio.CancelledError:
        with suppress(StorageError):  # then the question stays open until it expires
            ctx.schedule(withdraw, ctx.now() + _GRACE, request, key=request)
        raise
    if answer is None:
        with ctx.db.transaction():  # with no daemon, no timer would tell the phone
            _lapse(ctx, request)
    if not confirm:
        return {"answer": answer}
    return {"answer": answer, "confirmed": answer is not None and answering.is_yes(ctx, answer)}


@part.action()
def record_answer(ctx: Context, request: str, text: str) -> Answer:
    ctx.db.run("UPDATE questions SET answer = ? WHERE request = ?", text, request)
    return ctx.t("answer_sent")


@part.action(accepts=lambda ctx, asked, text: answering.is_answer(ctx, asked.terms, text))
def record_restricted(ctx: Context, asked: Restricted, text: str) -> Answer:
    answer = answering.checked_answer(asked.terms, text)
    ctx.db.run("UPDATE questions SET answer = ? WHERE request = ?", answer, asked.request)
    return answering.thanks(ctx, asked.terms, answer, asked.subject)


@part.timer()
def withdraw(ctx: Context, request: str) -> None:
    """Close a question that nobody waits for, lest it take an answer meant for another."""
    prompt = ctx.db.value(
        "DELETE FROM questions WHERE request = ? AND answer IS NULL RETURNING prompt", request
    )
    if prompt is not None:
        answering.close(ctx, prompt, "withdrawn")
        if not ctx.bus.is_home:
            ctx.bus.send(withdrawal, prompt, to=ctx.bus.home, urgent=True)


@part.on_prune
def prune(ctx: Context) -> None:
    ctx.db.run("DELETE FROM questions WHERE expires_at < ?", ctx.now() - HOUR)


def _terms(ctx: Context, confirm: bool, choices: tuple[str, ...]) -> Terms:
    if confirm and choices:
        raise InputError("a question takes either a confirmation or choices, not both")
    names = tuple(" ".join(checked_text(ctx, each).split()) for each in choices)
    if len(names) == 1 or len(set(map(fold, names))) < len(names):
        raise InputError("the choices must be two or more, and all different")
    return Terms(confirm, names)


def _wording(ctx: Context, text: str, terms: Terms, agent: str) -> str:
    if terms.choices:
        text += "\n\n" + answering.listing(terms.choices)
    elif terms.confirm:
        text += "\n\n" + ctx.t("yes_or_no")
    key = "agent_asks" if ctx.origin is Origin.AGENT else "terminal_asks"
    if not agent.strip():
        return ctx.t(key, text=text)
    return ctx.t(f"named_{key}", name=excerpt(checked_text(ctx, agent), 100), text=text)


def _put(ctx: Context, request: str, wording: str, terms: Terms, seconds: float) -> float:
    if terms == Terms():
        question = ctx.ask(wording, record_answer, request, seconds=seconds)
    else:
        asked = Restricted(request, terms, answering.subject_of(wording))
        question = ctx.ask(wording, record_restricted, asked, seconds=seconds)
    prompt = answering.put_to_phone(ctx, question)
    expires_at = ctx.now() + seconds
    ctx.db.insert("questions", request=request, prompt=prompt, expires_at=expires_at)
    return expires_at


def _lapse(ctx: Context, request: str) -> None:
    sql = "SELECT id FROM prompts WHERE id = ? AND instr(payload, ?)"
    if prompt := ctx.db.value(sql, _asked(ctx, request, "prompt"), request):
        answering.close(ctx, prompt, "lapsed")


def _asked(ctx: Context, request: str, column: str) -> Json:
    return ctx.db.value(f"SELECT {column} FROM questions WHERE request = ?", request)
