"""Mutes and quiet hours: until when an alert must wait."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from bro.api import Context
from bro.text import fold, words

_QUIET = "alerts.quiet"
_HOUR = r"(\d{1,2})(?: ?[:h.] ?(\d\d)?)? ?(am|pm)?"
_SPAN = re.compile(rf"(?:\D+ )?{_HOUR} ?(?:-|[a-z' ]+) ?{_HOUR}")


@dataclass(frozen=True)
class Mute:
    """It covers what has all its `words`: with none, everything."""

    number: int
    words: str
    until: float


@dataclass(frozen=True)
class QuietHours:
    start: time
    end: time

    def __str__(self) -> str:
        return f"{self.start:%H:%M}-{self.end:%H:%M}"

    def end_after(self, moment: datetime) -> datetime | None:
        """When they end, if `moment` is within them."""
        clock = moment.time()
        if self.start < self.end:
            is_within = self.start <= clock < self.end
        else:
            is_within = clock >= self.start or clock < self.end
        if not is_within:
            return None
        day = moment.date() + timedelta(days=1 if clock >= self.end else 0)
        # On the night that an hour comes twice, they end on the same side of the change.
        return datetime.combine(day, self.end.replace(fold=moment.fold), moment.tzinfo)


def parse_hours(text: str, *, anywhere: bool = False) -> QuietHours | None:
    """Such as "22:00-07:00", "de 22h à 7h30" or "from 10pm to 7am": all the text, or `anywhere`."""
    found = (_SPAN.search if anywhere else _SPAN.fullmatch)(fold(text))
    if found is None:
        return None
    start, end = _time(*found.groups()[:3]), _time(*found.groups()[3:])
    if start is None or end is None or start == end:
        return None
    return QuietHours(start, end)


def quiet_hours(ctx: Context) -> QuietHours | None:
    return parse_hours(ctx.db.fact(_QUIET, ""))


def set_quiet_hours(ctx: Context, hours: QuietHours | None) -> None:
    ctx.db.set_fact(_QUIET, str(hours) if hours else None)


def mutes(ctx: Context) -> list[Mute]:
    rows = ctx.db.rows("SELECT * FROM alert_mutes WHERE until > ? ORDER BY number", ctx.now())
    return [Mute(*row) for row in rows]


def add_mute(ctx: Context, what: str, until: float) -> Mute:
    """It replaces a mute of the same words."""
    ctx.db.run("DELETE FROM alert_mutes WHERE words = ?", what)
    return Mute(ctx.db.insert("alert_mutes", words=what, until=until), what, until)


def remove_mute(ctx: Context, mute: Mute) -> None:
    ctx.db.run("DELETE FROM alert_mutes WHERE number = ?", mute.number)


def subject_of(ctx: Context, text: str) -> str:
    """The words that name something: "the backup alerts" is "backup", and "all alerts" is ""."""
    fillers = {fold(each) for each in ctx.feature.catalog.everywhere("words", "filler")}
    return " ".join(word for word in words(text) if word not in fillers)


def covers(subject: str, names: Iterable[str]) -> bool:
    return not subject or _stems(subject) <= _stems(" ".join(names))


class Silence:
    """The mutes and quiet hours as they stand, read once for any number of alerts."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._mutes = mutes(ctx)
        self._quiet = quiet_hours(ctx)

    def ends(self, names: Iterable[str], start: float) -> float:
        """The first time from `start` at which an alert with these `names` may be said."""
        covering = [each.until for each in self._mutes if covers(each.words, names)]
        earliest = max([start, *covering])
        morning = self._quiet.end_after(self._ctx.local(earliest)) if self._quiet else None
        return max(earliest, morning.timestamp()) if morning else earliest


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words(text)}


def _time(hour: str, minute: str | None, half: str | None) -> time | None:
    hours, minutes = int(hour), int(minute or 0)
    if half and not 1 <= hours <= 12:
        return None
    if half:
        hours = hours % 12 + (12 if half == "pm" else 0)
    if (hours, minutes) == (24, 0):
        return time(0)
    return time(hours, minutes) if hours < 24 and minutes < 60 else None
