"""A reminder that is being agreed: the request, then each answer to a question about it."""

from dataclasses import dataclass, replace
from datetime import datetime

from bro.api import Context, dates
from bro.clock import DAY
from bro_handlers.reminders.asking import subjects
from bro_handlers.reminders.settings import usual_hours

Turn = tuple[str, float]  # what the owner wrote, and when

_SMALL_HOURS = range(1, 5)

# What the choices stand for, when the owner is asked about words that were not understood.
AS_READ = "=as read"
THE_RIVAL = "=the rival"
# These open an answer that the chat has implied, and that the owner need not give.
THE_SUBJECT = "=subject "
THE_EVENT = "=event "
THE_MODEL = "=like "  # the ring that "the same on Friday" copies


@dataclass(frozen=True)
class Draft:
    """`said_at` is when the day was named: "tomorrow" does not move at midnight."""

    subject: str
    when: dates.Mention
    said_at: datetime

    @classmethod
    def of_a_tag(cls, ctx: Context, text: str, at: float) -> "Draft":
        when = dates.extract(text, ctx.lang)
        if not when.unread and not subjects.says(ctx, "me", text.partition(" ")[0]):
            when.unread = dates.opens_with_unknown_words(text, ctx.lang)
        return cls(subjects.of_a_tag(ctx, when.rest), when, ctx.local(at))

    @classmethod
    def of_a_sentence(cls, ctx: Context, text: str, tagged: str | None, at: float) -> "Draft":
        when = dates.extract(text, ctx.lang)
        if tagged:
            tagged = dates.extract(text, ctx.lang, subject=tagged).rest
        subject = subjects.of_a_sentence(ctx, when.rest, tagged)
        if not subject:
            kinds = [each for each in ("timer", "alarm") if subjects.says(ctx, each, text)]
            subject = ctx.t(f"a_{kinds[0]}") if kinds else ""
        return cls(subject, _as_spoken(ctx, text, when), ctx.local(at))

    def answered(self, ctx: Context, answer: str, at: float) -> "Draft":
        if answer in (AS_READ, THE_RIVAL):
            return replace(self, when=settled(self.when, answer))
        if answer.startswith(THE_SUBJECT):
            return replace(self, subject=answer.removeprefix(THE_SUBJECT))
        if answer.startswith(THE_EVENT):
            return self._ahead_of(dates.answer(answer.removeprefix(THE_EVENT), ctx.lang))
        if answer.startswith(THE_MODEL):
            model = datetime.fromisoformat(answer.removeprefix(THE_MODEL))
            return replace(self, when=self.when.like(model))
        later = dates.answer(answer, ctx.lang)
        if not self.subject and not (later.is_whole and not answer.isdecimal()):
            later = dates.extract(answer, ctx.lang)
            subject = subjects.of_a_tag(ctx, answer.strip() if self.when.phrases else later.rest)
            if self.when.phrases or not later.phrases:
                return replace(self, subject=subject)
            return Draft(subject, later, ctx.local(at))
        if not later.phrases:
            raise dates.UnclearTime("time_unknown", text=answer[:60])
        if self.lacks_its_event and later.offset is None and not later.is_delay:
            return replace(self._ahead_of(later), said_at=ctx.local(at))
        when = replace(self.when.amended(later), leaning=self.when.leaning)
        if later.is_dated and later.is_timed and not when.repeats:  # a whole new time
            when = replace(when, zone=later.zone, utc_offset=later.utc_offset, until=later.until)
        keeps_day = self.when.names_a_day and not later.is_dated
        return Draft(self.subject, when, self.said_at if keeps_day else ctx.local(at))

    @property
    def lacks_its_event(self) -> bool:
        """As "an hour before" and "the day before at 8pm" do."""
        when = self.when
        if when.offset is None or when.is_dated or when.repeats:
            return False
        return not when.offset.seconds or when.hour is None

    def _ahead_of(self, event: dates.Mention) -> "Draft":
        when = replace(self.when, **event.day_part, unread="", rival=None)
        if not when.is_timed:
            when = replace(when, **event.hour_part, period=event.period)
        return replace(self, when=when)

    def plan(self, ctx: Context) -> dates.Plan:
        """Raises `UnclearTime` for what a question can settle."""
        when = self.when
        if when.insists and when.step is not None:  # "every 15 minutes until it is done"
            has_a_start = when.is_dated or when.is_timed or when.start
            delay = dates.Length(seconds=when.step).as_delay()
            rhythm = (1, 7 * DAY) if when.weekdays else None
            when = replace(when, every=rhythm) if has_a_start else delay
        plan = dates.plan(when, self.said_at, ctx.lang, usual_hours(ctx))
        now = ctx.said_at()
        if plan.first.timestamp() > now.timestamp():
            return plan
        first = plan.series.after(now) if plan.series else None
        if first is None:
            raise dates.UnclearTime("time_past", time=dates.spell(plan.first))
        return replace(plan, first=first)


def _as_spoken(ctx: Context, sentence: str, when: dates.Mention) -> dates.Mention:
    """A sentence is looser than a tag, so two more things are asked about."""
    if not when.phrases:  # "flip the steak 6 min"
        delay = dates.answer(sentence, ctx.lang)
        lengths = [each for each in dates.spans(sentence, ctx.lang) if each.kind == "length"]
        if delay.seconds and lengths:
            return replace(delay, unread=sentence[lengths[0].start : lengths[0].end])
    is_small = when.hour in _SMALL_HOURS and f"0{when.hour}" not in sentence
    if is_small and when.is_dated and not (when.period or when.leaning):
        return replace(when, is_24h=False)  # "lundi à 2h" is said of the afternoon too
    return when


def settled(when: dates.Mention, choice: str) -> dates.Mention:
    """The reading that the owner has picked."""
    if choice == THE_RIVAL and when.rival is not None:
        when = when.rival
    return replace(when, unread="", rival=None)
