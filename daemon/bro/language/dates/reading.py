"""From a text straight to an instant, or to a period."""

from datetime import datetime

from bro.language.dates.calendar.periods import Period, period_of
from bro.language.dates.calendar.resolve import resolve
from bro.language.dates.calendar.unclear import UnclearTime
from bro.language.dates.parsing.changes import days_named
from bro.language.dates.parsing.extract import extract
from bro.text import excerpt

LONGEST_PHRASE = 200


def period(text: str, now: datetime, lang: str) -> Period | None:
    """The day or the stretch that a `text` in `lang` names anywhere, counted from `now`.

    None if it names none, or one that does not exist.
    """
    mention = days_named(text, lang)
    try:
        return None if mention is None else period_of(mention, now, lang)
    except UnclearTime:
        return None


def parse_time(text: str, now: datetime, lang: str, *, whole_day: bool = False) -> datetime:
    """The future instant that a `text` names.

    Args:
        now: Carries the owner's zone.
        lang: The owner's language, which says which way round 03/04 is.
        whole_day: A day with no hour means its start, and is not asked about.

    Raises:
        UnclearTime: If the text is not exactly one future time.
    """
    mention = extract(text[:LONGEST_PHRASE], lang)
    is_several = mention.repeats or mention.more_days or mention.more_hours or mention.also
    is_bounded = mention.until or mention.length or mention.excepted or mention.denied
    if (
        not mention.is_whole
        or mention.unread
        or is_several
        or is_bounded
        or len(text) > LONGEST_PHRASE
    ):
        raise UnclearTime("time_unknown", text=excerpt(text, 60))
    return resolve(mention, now, lang, whole_day=whole_day)
