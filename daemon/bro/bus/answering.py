"""Which answers a question takes, and telling the phone when it is no longer open."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bro.errors import Refusal
from bro.features.answers import Reply
from bro.features.context import Context
from bro.features.part import Part
from bro.features.ports import PromptKind
from bro.language import mood
from bro.language.markers import unmarked
from bro.text import excerpt, fold, words

part = Part()

_CLOSED_TOPIC = "closed_question"
_QUOTED = 120


@dataclass(frozen=True)
class Terms:
    """A yes or a no, or one of the `choices`."""

    confirm: bool = False
    choices: tuple[str, ...] = ()


def is_yes(ctx: Context, text: str) -> bool:
    """A yes alone. "Yes, but later" and "ok wait" allow nothing."""
    hesitations = set(ctx.feature.catalog.everywhere("words", "hesitation"))
    has_reserve = mood.is_negated(text) or not hesitations.isdisjoint(words(text))
    return mood.agrees(text) is True and not has_reserve


def is_answer(ctx: Context, terms: Terms, text: str) -> bool:
    """Whether a message that replies to nothing is meant for a question on these `terms`."""
    if terms.choices:
        return _picked(terms.choices, text, loosely=False) is not None
    buts = "|".join(ctx.feature.catalog.everywhere("words", "but"))
    opening, *rest = re.split(rf",|\b(?:{buts})\b", fold(text), maxsplit=1)
    return bool(rest) and mood.agrees(opening, firmly=True) is not None


def checked_answer(terms: Terms, text: str) -> str:
    """The choice as the asker spelt it. Raises `Refusal`, which leaves the question open."""
    if not terms.choices:
        return text
    choice = _picked(terms.choices, text, loosely=True)
    if choice is None:
        raise Refusal("not_a_choice", listing=listing(terms.choices))
    return choice


def subject_of(question: str) -> str:
    return excerpt(unmarked(question).partition("\n\n")[0], _QUOTED)


def thanks(ctx: Context, terms: Terms, answer: str, subject: str) -> str:
    """It quotes the `subject`, since a plain answer goes to whichever question is the latest."""
    if terms.choices:
        told = ctx.t("choice_sent", choice=answer)
    elif is_yes(ctx, answer):
        told = ctx.t("yes_sent")
    else:
        is_bare = mood.agrees(answer) is False and len(words(answer)) <= 1
        told = ctx.t("bare_no_sent" if is_bare else "no_sent")
    return f"{told}\n{subject}".strip()


def listing(choices: Sequence[str]) -> str:
    """Choices that are numbers themselves get none."""
    if any(each.isdecimal() for each in choices):
        return "\n".join(f"• {each}" for each in choices)
    return "\n".join(f"{number}. {each}" for number, each in enumerate(choices, 1))


def put_to_phone(ctx: Context, question: Reply) -> int:
    """From here on, only the phone can answer it. Returns the prompt's id."""
    assert question.about is not None
    id = question.about[1]
    ctx.notify(question)
    if ctx.bus.is_home:
        [(number, end)] = ctx.db.rows("SELECT number, expires_at FROM prompts WHERE id = ?", id)
        ctx.schedule(lapse, end, number, key=number)
    return id


def close(ctx: Context, id: int, reason: str) -> None:
    """Close a question that is still open, and tell the phone the `reason`."""
    row = ctx.db.row("SELECT number, text FROM prompts WHERE id = ?", id)
    ctx.prompts.close(id)
    if row is not None and ctx.bus.is_home:
        text = ctx.t(reason, number=row["number"], text=excerpt(unmarked(row["text"]), _QUOTED))
        # With a topic, a "yes" in reply to it falls on no other question.
        ctx.notify(Reply(text, about=(_CLOSED_TOPIC, row["number"])), ring=False)


@part.timer()
def lapse(ctx: Context, number: int) -> None:
    sql = "SELECT id, expires_at FROM prompts WHERE kind = ? AND number = ?"
    row = ctx.db.row(sql, PromptKind.QUESTION, number)
    if row is not None and row["expires_at"] > ctx.now():  # a peer has corrected its clock
        ctx.schedule(lapse, row["expires_at"], number, key=number)
    elif row is not None:
        close(ctx, row["id"], "lapsed")


def _picked(choices: Sequence[str], text: str, *, loosely: bool) -> str | None:
    said = words(text)
    fitting = [each for each in choices if fold(each) == fold(text)]
    fitting = fitting or [each for each in choices if said and words(each) == said]
    is_numbered = not any(each.isdecimal() for each in choices)
    if not fitting and is_numbered:
        fitting = [each for number, each in enumerate(choices, 1) if said == [str(number)]]
    if not fitting and loosely and len(fold(text)) > 2:
        fitting = [each for each in choices if fold(each).startswith(fold(text))]
    return fitting[0] if len(fitting) == 1 else None
