"""What a request leaves to the chat before it: "remind me of that", "an hour before"."""

import re
from contextlib import suppress

from bro.api import Context, Thing, dates, matching, mood
from bro.clock import HOUR
from bro.text import excerpt, words
from bro_handlers.reminders import store
from bro_handlers.reminders.asking import subjects
from bro_handlers.reminders.asking.draft import THE_EVENT, THE_MODEL, THE_SUBJECT, Draft
from bro_handlers.reminders.settings import usual_hours
from bro_handlers.reminders.store import Reminder
from bro_handlers.reminders.wording import TOPIC

_LONGEST_SUBJECT = 300
_NAMED = 0.7
_ARROW = re.compile("[-=]>|[→⇒➡]")


def corrected(ctx: Context, text: str, draft: Draft) -> int | None:
    """The reminder that this request only moves, as "remind me at 9 instead" does."""
    if draft.subject and draft.when.phrases and _ARROW.search(text):  # "dentist -> Monday"
        named = _named(ctx, draft.subject)
        return named.id if named else None
    last = _last_reminder(ctx)
    if last is None or draft.subject or not draft.when.phrases or _asks_again(ctx, text):
        return None
    has_just_rung = last.is_awaited and last.rang_within(HOUR, ctx.now())
    was_just_set = ctx.frame.command in ("remind", "move")
    is_a_correction = subjects.says(ctx, "corrections", text) or draft.when.insists
    is_moved = has_just_rung or is_a_correction or (was_just_set and draft.lacks_its_event)
    return last.id if is_moved else None


def less_its_reason(ctx: Context, text: str) -> str | None:
    """The first half of "remind me at six instead, I have a meeting", just after a reminder."""
    order, *reasons = mood.clauses(text)
    if len(reasons) != 1 or not subjects.says(ctx, "replacing", order):
        return None
    if not mood.is_a_reason(reasons[0]) or dates.spans(reasons[0], ctx.lang):
        return None
    draft = Draft.of_a_sentence(ctx, order, "", ctx.said_at().timestamp())
    return None if corrected(ctx, order, draft) is None else order


def implied(ctx: Context, text: str, draft: Draft) -> list[str]:
    """The answers that need not be asked for, as `Draft.answered` takes them."""
    is_also = _asks_again(ctx, text) or subjects.opens_with(ctx, "joining", text)
    points_back = is_also or draft.lacks_its_event or subjects.says(ctx, "pronouns", text)
    points_back |= draft.when.is_same_hour
    if draft.subject and draft.when.is_same_hour:
        return _its_hour(ctx, _last_reminder(ctx), draft)
    if draft.subject and _goes_on_that_day(ctx, text, draft):
        last = _last_reminder(ctx)
        return [f"{ctx.local(last.rings_at):%Y-%m-%d}"] if last and last.rings_at else []
    if draft.subject:
        named = _named(ctx, draft.subject) if draft.lacks_its_event else None
        return _its_event(ctx, named) if named else []
    if not points_back and ctx.request and ctx.request.reply_to is None:
        return []
    if (last := _last_reminder(ctx)) is not None:
        answers = [THE_SUBJECT + last.text]
        if draft.lacks_its_event:
            return answers + _its_event(ctx, last)
        is_same_day = is_also and last.rings_at and not (draft.when.is_dated or draft.when.repeats)
        if is_same_day:
            return [*answers, f"{ctx.local(last.rings_at):%Y-%m-%d}"]
        return answers + _its_hour(ctx, last, draft) * (is_also or draft.when.is_same_hour)
    thing = _last_thing(ctx)
    earlier = thing.text if thing else ctx.frame.text
    if not earlier:
        return []
    answers = [THE_SUBJECT + excerpt(earlier, _LONGEST_SUBJECT)]
    if draft.lacks_its_event or not draft.when.phrases:
        with suppress(dates.UnclearTime):  # then the owner is asked
            when = dates.extract(earlier, ctx.lang)
            event = dates.plan(when, ctx.said_at(), ctx.lang, usual_hours(ctx)).first
            answers.append(THE_EVENT * draft.lacks_its_event + dates.spell(event))
    return answers


def _goes_on_that_day(ctx: Context, text: str, draft: Draft) -> bool:
    """As "and at six to ring Ana" does, just after a reminder for another day."""
    when = draft.when
    is_an_hour = when.is_timed and not (when.is_dated or when.repeats or when.offset or when.unread)
    return (
        is_an_hour and ctx.frame.command == "remind" and subjects.opens_with(ctx, "joining", text)
    )


def _asks_again(ctx: Context, text: str) -> bool:
    return subjects.says(ctx, "also", text) or subjects.says(ctx, "same", text)


def _its_hour(ctx: Context, reminder: Reminder | None, draft: Draft) -> list[str]:
    at = reminder and (reminder.due or reminder.rang_for)
    names_days = draft.when.is_dated or draft.when.repeats
    return [THE_MODEL + ctx.spell(at)] if at and names_days and not draft.when.step else []


def _its_event(ctx: Context, reminder: Reminder) -> list[str]:
    at = reminder.event_at or reminder.rings_at
    return [] if at is None else [THE_EVENT + ctx.spell(at)]


def _last_reminder(ctx: Context) -> Reminder | None:
    number = ctx.replied_to(TOPIC) or ctx.frame.thing(TOPIC)
    is_one = ctx.replied_to(TOPIC) is not None or len(ctx.frame.things) == 1
    return store.find(ctx.db, number) if number is not None and is_one else None


def _last_thing(ctx: Context) -> Thing | None:
    quoted = ctx.replied_to("note")
    topics = [("note", quoted)] if quoted else ctx.frame.things
    topics = [each for each in topics if each[0] != "prompt"]
    return ctx.thing(topics[0]) if len(topics) == 1 else None


def _named(ctx: Context, subject: str) -> Reminder | None:
    terms = matching.terms(subject, ctx.lang)
    pending = store.pending(ctx.db)
    fitting = [each for each in pending if matching.coverage(terms, words(each.text)) >= _NAMED]
    return fitting[0] if len(fitting) == 1 else None
