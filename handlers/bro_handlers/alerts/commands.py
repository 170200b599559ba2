"""Alerts in the chat: listing, acknowledging, muting, and quiet hours."""

from collections.abc import Iterator
from dataclasses import replace

from bro.api import Answer, Context, Effect, Part, Refusal, Reply, Sentence, mood
from bro.text import Folded, excerpt, fold, words
from bro_handlers.alerts import hearing, holding, paging, silence, store, wording
from bro_handlers.alerts.silence import Mute
from bro_handlers.alerts.store import Kept

part = Part()

_LISTED = 15
_SEARCHED = 2000
_LAST_NUMBER = 2**62
_MUTE_FORMS = (
    "<until> {until}",
    "<during> {during}",
    "{what} <until> {until}",
    "{what} <during> {during}",
    "[{what}]",
)


@part.command("alerts", "[#]{number}", "[{what}]")
def list_alerts(ctx: Context, number: int | None = None, what: str = "") -> Answer:
    if number is not None:
        shown = wording.whole(ctx, _numbered(ctx, number))
        return replace(shown, text="📋 " + wording.without_marker(shown.text))
    listed = _matching(ctx, silence.subject_of(ctx, what))[:_LISTED]
    lines = [f"{wording.line(ctx, each)} · {_state(ctx, each)}" for each in listed]
    heading = ctx.t("alerts", listing="\n".join(lines)) if lines else ctx.t("no_alerts")
    text = "\n\n".join(filter(None, [heading, "\n".join(_silence_lines(ctx))]))
    return Reply(text, about=(wording.TOPIC, listed[0].number) if len(listed) == 1 else None)


@part.command("mute", *_MUTE_FORMS, effect=Effect.WRITES, from_sentence=hearing.mute_in)
def mute(ctx: Context, what: str = "", until: str = "", during: str = "") -> Answer:
    if not (until or during):
        what, during = hearing.split_span(what)
    subject = _subject(ctx, what)
    added = silence.add_mute(ctx, subject, hearing.end_of_mute(ctx, until, during))
    holding.reconsider(ctx)
    if not subject:
        key = "muted_all"
    elif _matching(ctx, subject):
        key = "muted"
    else:
        key = "muted_unseen"
    return ctx.t(key, what=subject, time=ctx.spell(added.until))


@part.command("unmute", "[{what}]", effect=Effect.WRITES, from_sentence=hearing.subject_in)
def unmute(ctx: Context, what: str = "") -> Answer:
    subject, active = _subject(ctx, what), silence.mutes(ctx)
    lifted = [each for each in active if silence.covers(subject, [each.words])]
    if not lifted:
        listing = "\n".join(_mute_line(ctx, each) for each in active)
        raise Refusal("mute_unknown" if active else "mute_none", listing=listing)
    for each in lifted:
        silence.remove_mute(ctx, each)
    holding.reconsider(ctx)
    names = ", ".join(each.words or ctx.t("everything") for each in lifted)
    return "\n".join([ctx.t("unmuted", what=names), *_silence_lines(ctx)])


@part.command("quiet", "[{hours}]", effect=Effect.WRITES, from_sentence=hearing.hours_in)
def quiet(ctx: Context, hours: str = "") -> Answer:
    if not hours:
        current = silence.quiet_hours(ctx)
        return ctx.t("quiet_is", hours=str(current)) if current else ctx.t("quiet_none")
    is_off = fold(hours) in hearing.listed(ctx, "off")
    chosen = None if is_off else silence.parse_hours(hours)
    if chosen is None and not is_off:
        raise Refusal("bad_hours", text=excerpt(hours, 40))
    silence.set_quiet_hours(ctx, chosen)
    holding.reconsider(ctx)
    return ctx.t("quiet_set", hours=str(chosen)) if chosen else ctx.t("quiet_off")


def _pages_in_sight(ctx: Context, sentence: Sentence) -> dict[str, object] | None:
    """An "ok" acknowledges only the urgent alert that it replies to, or that has just come."""
    start, end = mood.without_courtesy(Folded(sentence))
    if start >= end and not fold(sentence).startswith("ok"):
        return None  # a greeting
    number = ctx.replied_to(wording.TOPIC) or ctx.frame.thing(wording.TOPIC)
    if number and store.count(ctx.db, "number = ? AND paging", number):
        return {"number": number}
    is_list = ctx.replied_to(paging.LIST_TOPIC) or ctx.frame.thing(paging.LIST_TOPIC)
    return {} if is_list and store.count(ctx.db, "paging") else None


@part.command("seen", "[{number}]", effect=Effect.WRITES, from_sentence=_pages_in_sight)
def seen(ctx: Context, number: int | None = None) -> Answer:
    return acknowledge(ctx, number) or ctx.t("nothing_paging")


@part.on_reaction(wording.TOPIC)
def thumbed(ctx: Context, number: int, agrees: bool) -> Answer:
    """A 👍 stops an urgent alert from repeating. On any other, it needs no reply."""
    is_stopped = agrees and paging.stop(ctx, number, number)
    return ctx.t("acknowledged", count=1) if is_stopped else None


@part.operation("alerts.acknowledge", effect=Effect.WRITES)
def acknowledge(ctx: Context, number: int | None = None) -> str | None:
    """The reply to an `#ack` that means an alert; None if it cannot mean one."""
    replied = ctx.replied_to(wording.TOPIC) if number is None else None
    if replied is not None:
        paging.stop(ctx, replied, replied)
        return ctx.t("acknowledged", count=1)
    if number is None:
        stopped = paging.stop(ctx, 0, ctx.replied_to(paging.LIST_TOPIC) or _LAST_NUMBER)
    else:
        stopped = paging.stop(ctx, number, number)
    return ctx.t("acknowledged", count=stopped) if stopped else None


@part.status
def status(ctx: Context) -> Iterator[str]:
    if count := store.count(ctx.db, "paging"):
        yield ctx.t("status_paging", count=count)
    yield from _silence_lines(ctx)


def _numbered(ctx: Context, number: int) -> Kept:
    found = store.select(ctx.db, "number = ?", number)
    if not found:
        raise Refusal("alert_unknown", number=number)
    return found[0]


def _matching(ctx: Context, subject: str) -> list[Kept]:
    """Those that wait for an acknowledgement, then the latest."""
    paging_now = store.select(ctx.db, "paging", most=_LISTED)
    latest = store.select(ctx.db, "NOT paging", most=_SEARCHED if subject else _LISTED)
    return [
        each
        for each in [*paging_now, *latest]
        if silence.covers(
            subject, holding.names_of(ctx, each.machine, each.source, each.key, each.headline)
        )
    ]


def _subject(ctx: Context, what: str) -> str:
    """Typed words, or those of the alert that is numbered or replied to."""
    subject = silence.subject_of(ctx, what)
    number = None if what else ctx.replied_to(wording.TOPIC)
    if subject in hearing.listed(ctx, "pointers"):
        number = ctx.replied_to(wording.TOPIC) or ctx.frame.thing(wording.TOPIC)
        if number is None:
            raise Refusal("which_alert")
    if subject.isdecimal() and len(subject) < 10:
        number = int(subject)
    if number is None:
        return subject
    kept = _numbered(ctx, number)
    # Its figures change from one alert to the next.
    lasting = [word for word in words(kept.title or kept.key or kept.headline) if word.isalpha()]
    return " ".join(lasting[:6] or words(kept.headline)) or kept.source


def _state(ctx: Context, kept: Kept) -> str:
    if kept.due is not None:
        return ctx.t("state_held")
    return ctx.t("state_paging") if kept.paging else ctx.spell(kept.last_at)


def _silence_lines(ctx: Context) -> Iterator[str]:
    if hours := silence.quiet_hours(ctx):
        yield ctx.t("status_quiet", hours=str(hours))
    yield from (_mute_line(ctx, each) for each in silence.mutes(ctx))
    if count := store.count(ctx.db, "due IS NOT NULL"):
        yield ctx.t("status_held", count=count)


def _mute_line(ctx: Context, mute: Mute) -> str:
    return ctx.t("status_mute", what=mute.words or ctx.t("everything"), time=ctx.spell(mute.until))
