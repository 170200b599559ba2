"""`#actions` and `#run`."""

import secrets
from dataclasses import dataclass

from bro.api import Answer, Ask, Context, Effect, Origin, Part, Refusal, mood
from bro.clock import HOUR
from bro.text import excerpt, fold, words
from bro_handlers.actions import offers, running
from bro_handlers.actions.offers import Choice

part = Part()

_VERBS = ("restart", "reload", "stop", "deploy")


@dataclass(frozen=True)
class Agreed:
    """The action and the very command that a prompt has shown."""

    label: str
    digest: str


def named_in(ctx: Context, sentence: str) -> dict[str, str] | None:
    """A sentence names an action by its name or its description, with no word left over."""
    fitting = _described(ctx, sentence)
    if len(fitting) == 1:
        return {"name": fitting[0].label}
    names = {each.offer.name for each in fitting}
    return {"name": names.pop()} if len(names) == 1 else None


@part.command("actions", captain_only=True)
def list_actions(ctx: Context) -> Answer:
    listing = _listing(offers.choices(ctx))
    return ctx.t("actions", listing=listing) if listing else ctx.t("no_actions")


@part.command("run", "{name}", effect=Effect.WRITES, captain_only=True, from_sentence=named_in)
def run(ctx: Context, name: str) -> Answer:
    _only_from_the_phone(ctx)
    named = _named(ctx, name)
    found = named or _described(ctx, name)
    if len(found) > 1:
        labels = {each.label: each.label for each in found}
        return Ask(ctx.t("which"), argument="name", choices=labels)
    choice = found[0] if found else _chosen(ctx, name)
    # A message that has waited on a relay may no longer be meant.
    is_recent = ctx.now() - ctx.said_at().timestamp() < running.ORDER_LIFETIME
    is_spoken = ctx.request is not None and ctx.request.is_spoken
    is_typed_exactly = bool(named) and ctx.typed and not is_spoken
    if not choice.offer.confirm and is_typed_exactly and is_recent:
        return _start(ctx, choice, confirmed=False)
    lines = [ctx.t("shall_i", label=choice.label), choice.offer.description]
    lines.append(f"$ {choice.offer.shown}")
    if choice.peer and ctx.now() - choice.peer.seen_at > HOUR:
        lines.append(ctx.t("silent", machine=choice.machine))
    minutes = round(ctx.settings.limits.confirm_seconds / 60) or 1
    text = ctx.t("confirm", what="\n".join(filter(None, lines)), minutes=minutes)
    return ctx.confirm(text, run_agreed, Agreed(choice.label, choice.offer.digest))


@part.action()
def run_agreed(ctx: Context, agreed: Agreed, answer: str) -> Answer:
    _only_from_the_phone(ctx)
    if mood.is_negated(answer):
        return ctx.t("not_run")
    choice = _chosen(ctx, agreed.label)
    if choice.offer.digest != agreed.digest:
        return ctx.t("changed", label=choice.label)
    return _start(ctx, choice, confirmed=True)


def _only_from_the_phone(ctx: Context) -> None:
    if ctx.origin is not Origin.PHONE or not ctx.is_captain:
        raise Refusal("phone_only")


def _start(ctx: Context, choice: Choice, *, confirmed: bool) -> Answer:
    offer, expires_at = choice.offer, ctx.now() + running.ORDER_LIFETIME
    order = running.Order(secrets.token_hex(16), offer.name, offer.digest, confirmed, expires_at)
    return running.start(ctx, choice, order)


def _chosen(ctx: Context, label: str) -> Choice:
    if found := _named(ctx, label):
        return found[0]
    known = offers.choices(ctx)
    if not known:
        raise Refusal("no_actions")
    raise Refusal("unknown", name=excerpt(label, 60), listing=_listing(known))


def _named(ctx: Context, text: str) -> list[Choice]:
    name, _, machine = text.partition("@")
    found = [
        each
        for each in offers.choices(ctx)
        if words(each.offer.name) == words(name) and fold(machine) in ("", fold(each.machine))
    ]
    return [each for each in found if fold(each.offer.name) == fold(name)] or found


def _described(ctx: Context, text: str) -> list[Choice]:
    said = _meanings(ctx, text)
    fillers = _meanings(ctx, " ".join(ctx.feature.catalog.everywhere("words", "filler")))
    fitting = []
    for each in offers.choices(ctx):
        name = _meanings(ctx, each.offer.name)
        description = _meanings(ctx, each.offer.description) - fillers
        is_named = name <= said or bool(description and description <= said)
        if is_named and said <= name | description | fillers | _meanings(ctx, each.machine):
            fitting.append(each)
    return fitting


def _meanings(ctx: Context, text: str) -> set[str]:
    """Its words, with the usual verbs in English: "redémarre nginx" names restart-nginx."""
    catalog = ctx.feature.catalog
    verbs = {fold(form): verb for verb in _VERBS for form in catalog.everywhere("words", verb)}
    return {verbs.get(word, word) for word in words(text)}


def _listing(choices: list[Choice]) -> str:
    return "\n".join(
        f"{each.label}: {each.offer.description or excerpt(each.offer.shown)}" for each in choices
    )
