"""One RFC 5545 recurrence rule."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal, cast

from dateutil.rrule import rrulestr

from bro.clock import DAY, HOUR, MINUTE

Frequency = Literal["SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"]

STEPS = {"SECONDLY": 1, "MINUTELY": MINUTE, "HOURLY": HOUR, "DAILY": DAY, "WEEKLY": 7 * DAY}
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_SHORTEST_MONTH = 28
_CLOCK_CHANGE = timedelta(hours=2)


@dataclass(frozen=True)
class Rule:
    """`start` gives the time of day. With no zone it follows the owner's clock, wherever they are.

    In UTC, the rule counts elapsed time. `until` is inclusive, and has a zone if `start` has.
    """

    frequency: Frequency
    start: datetime
    interval: int = 1
    weekdays: tuple[int, ...] = ()
    day: int | None = None  # of the month: -1 is its last, and a short month takes its last
    nth: int | None = None  # of the month's days that fall on `weekdays`
    months: tuple[int, ...] = ()
    until: datetime | None = None

    @classmethod
    def once(cls, wall: datetime) -> "Rule":
        """The rule that rings only at that `wall` time."""
        return cls("DAILY", wall, until=wall)

    @classmethod
    def elapsed(cls, seconds: int, start: datetime) -> "Rule":
        """The rule that rings at `start`, and then every so many `seconds`."""
        frequencies: tuple[Frequency, ...] = ("HOURLY", "MINUTELY", "SECONDLY")
        frequency = next(each for each in frequencies if seconds % STEPS[each] == 0)
        return cls(frequency, start.replace(microsecond=0), seconds // STEPS[frequency])

    @classmethod
    def from_text(cls, text: str) -> "Rule":
        """The reverse of `text`."""
        start, parts = (line.partition(":")[2] for line in text.splitlines())
        named = dict(part.split("=") for part in parts.split(";"))
        lists = {name: value.split(",") for name, value in named.items()}
        day = int(lists["BYMONTHDAY"][-1]) if "BYMONTHDAY" in named else None
        return cls(
            cast(Frequency, named["FREQ"]),
            datetime.fromisoformat(start),
            int(named.get("INTERVAL", 1)),
            weekdays=tuple(_WEEKDAYS.index(each) for each in lists.get("BYDAY", ())),
            day=day,
            nth=int(named["BYSETPOS"]) if "BYSETPOS" in named and day is None else None,
            months=tuple(map(int, lists.get("BYMONTH", ()))),
            until=datetime.fromisoformat(named["UNTIL"]) if "UNTIL" in named else None,
        )

    @property
    def text(self) -> str:
        """Its DTSTART and RRULE lines."""
        return f"DTSTART:{stamp(self.start)}\nRRULE:{self.rrule}"

    @property
    def rrule(self) -> str:
        """The value of its RRULE line."""
        parts: dict[str, object] = {
            "FREQ": self.frequency,
            "INTERVAL": self.interval if self.interval > 1 else None,
            "BYMONTH": ",".join(map(str, self.months)),
            "BYDAY": ",".join(_WEEKDAYS[each] for each in self.weekdays),
            "BYMONTHDAY": self.day,
            "BYSETPOS": self.nth,
            "UNTIL": self.until and stamp(self.until),
        }
        if self.day is not None and self.day > _SHORTEST_MONTH:
            last_days = range(_SHORTEST_MONTH, self.day + 1)
            parts |= {"BYMONTHDAY": ",".join(map(str, last_days)), "BYSETPOS": -1}
        return ";".join(f"{name}={value}" for name, value in parts.items() if value)

    @property
    def is_once(self) -> bool:
        """Whether it rings only at its start."""
        return self.until == self.start

    @property
    def step(self) -> int | None:
        """The seconds between two rings, if it rings several times a day."""
        step = STEPS.get(self.frequency, DAY)
        return step * self.interval if step < DAY else None

    def after(self, now: datetime) -> datetime | None:
        """The next ring after `now`, or None.

        A time that the clocks skip comes an hour later. One that they repeat comes once.
        """
        return next(self.rings(now), None)

    def rings(self, now: datetime) -> Iterator[datetime]:
        """Those after `now`, in order. There may be no end to them."""
        for ring in self._from(now - _CLOCK_CHANGE, now.tzinfo):
            if ring.timestamp() > now.timestamp():
                yield ring
                now = ring

    def _from(self, earliest: datetime, zone: tzinfo | None) -> Iterator[datetime]:
        is_floating = self.start.tzinfo is None
        earliest = earliest.replace(tzinfo=None) if is_floating else earliest.astimezone(UTC)
        start = self.start
        if self.frequency in STEPS:  # dateutil would walk through every ring since the start
            period = timedelta(seconds=STEPS[self.frequency] * self.interval)
            start += max(0, (earliest - start) // period - 1) * period
        for ring in rrulestr(self.rrule, dtstart=start):
            if ring >= earliest:
                placed = ring.replace(tzinfo=zone) if is_floating else ring
                yield datetime.fromtimestamp(placed.timestamp(), zone)


def stamp(moment: datetime) -> str:
    """A `moment` as RFC 5545 writes it: in UTC if it has a zone, and floating otherwise."""
    if moment.tzinfo is None:
        return f"{moment.year:04}{moment:%m%dT%H%M%S}"
    return stamp(moment.astimezone(UTC).replace(tzinfo=None)) + "Z"
