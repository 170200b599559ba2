"""What a text says of a time, before anybody looks at a calendar."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from datetime import date, datetime
from typing import Any

from bro.clock import DAY, HOUR, MINUTE

WEEK = 7 * DAY
MONTH = 30 * DAY  # stands for a calendar month
YEAR = 12 * MONTH
LAST = -1  # of the days of a month, or of its Mondays

_DAY_FIELDS = (
    *("is_delay", "months", "days", "seconds", "weekday", "says_next", "says_last", "says_this"),
    *(
        "is_weekend",
        "this_week",
        "next_week",
        "months_ahead",
        "years_ahead",
        "year",
        "month",
        "day",
    ),
    *("swappable", "nth", "nth_ahead", "among", "easter", "toward", "may_repeat", "more_days"),
    *("week", "in_quarter"),
)
_STRETCH_FIELDS = ("this_week", "next_week", "week", "month", "year", "months_ahead", "years_ahead")
_HOUR_FIELDS = ("hour", "minute", "second", "is_24h", "may_be_delay", "more_hours", "ends_at")
_BOUND_FIELDS = ("start", "until", "length", "count", "utc_offset", "zone", "insists")


@dataclass(frozen=True)
class Length:
    """Calendar months, then calendar days, then elapsed seconds."""

    months: int = 0
    days: int = 0
    seconds: int = 0

    def __add__(self, other: "Length") -> "Length":
        return Length(
            self.months + other.months, self.days + other.days, self.seconds + other.seconds
        )

    def __neg__(self) -> "Length":
        return Length(-self.months, -self.days, -self.seconds)

    @property
    def roughly(self) -> int:
        """In seconds, for comparing."""
        return self.months * MONTH + self.days * DAY + self.seconds

    def as_delay(self) -> "Mention":
        """The time that is this long from now."""
        return Mention(
            is_delay=True, months=self.months, days=self.days or None, seconds=self.seconds
        )


@dataclass
class Mention:
    """Each phrase of a text fills a few fields. A field that nothing filled keeps its default."""

    rest: str = ""  # the words that say nothing of the time
    phrases: int = 0  # how many did
    unread: str = ""  # words that may change the time, and that are not understood for sure
    is_contradictory: bool = False

    # The day. "In two days" keeps the time of day, which "the day after tomorrow" leaves open.
    is_delay: bool = False
    months: int = 0  # from now: calendar months, calendar days, then elapsed seconds
    days: int | None = None
    seconds: int = 0
    weekday: int | None = None
    says_next: bool = False
    next_week: bool = False
    year: int | None = None
    month: int | None = None
    day: int | None = None
    swappable: bool = False  # written with digits only, so day and month may be the other way round

    # The hour
    hour: int | None = None
    minute: int = 0
    second: int = 0
    is_24h: bool = False
    may_be_delay: bool = False  # "2h"
    period: str | None = None  # am, pm, morning, midday, afternoon, evening, night or day_end
    utc_offset: int | None = None

    # The rhythm
    every: tuple[int, int] | None = None  # a count, and a unit: seconds, `WEEK`, `MONTH` or `YEAR`
    weekdays: tuple[int, ...] = ()  # on which it repeats

    # More of the day
    says_this: bool = False
    says_last: bool = False
    is_weekend: bool = False
    this_week: bool = False
    months_ahead: int | None = None  # 0 is "this month"
    years_ahead: int | None = None
    week: int | None = None  # its ISO number
    in_quarter: tuple[int, int] | None = None  # quarters ahead, and months into that one
    nth: int | None = None  # of the month's days that fall on `weekday`, or on one of `among`
    nth_ahead: int | None = None  # of the coming days that fall on one of `among`
    among: tuple[int, ...] = ()
    easter: int | None = None  # days after Easter Sunday
    toward: tuple[int, int] | None = None  # "the Monday after": a weekday, and 1
    may_repeat: bool = False  # "the first Monday of the month"
    more_days: tuple["Mention", ...] = ()

    # More of the hour
    shade: int = 0  # -1 is early in the period, and 1 late
    leaning: str | None = (
        None  # what the subject suggests: am for waking, pm for a dinner, or either
    )
    zone: str | None = None
    is_same_hour: bool = False  # as now, or as the time that was last named
    more_hours: tuple["Mention", ...] = ()
    ends_at: "Mention | None" = None  # "from 8 to 20"

    # The bounds of a series
    start: "Mention | None" = None
    until: "Mention | None" = None
    is_inclusive: bool = False  # of an `until` that says so
    length: Length | None = None
    count: int | None = None
    per: int | None = None  # "three times a day"
    excepted: tuple["Mention", ...] = ()

    denied: tuple["Mention", ...] = ()  # "not today"
    offset: Length | None = None  # from the time that the rest names: "an hour before"
    insists: bool = False  # "until I have done it"
    also: tuple["Mention", ...] = ()  # "Monday at 9 and Thursday at 2"
    rival: "Mention | None" = None  # the other reading, when words are `unread`

    @classmethod
    def of(cls, moment: date) -> "Mention":
        """A `moment`, which is a day or a minute of the wall clock, as if it had been spelt out."""
        day = cls(phrases=1, year=moment.year, month=moment.month, day=moment.day)
        if isinstance(moment, datetime):
            return replace(day, hour=moment.hour, minute=moment.minute, is_24h=True)
        return day

    @property
    def is_whole(self) -> bool:
        """Whether the text was a time and nothing else."""
        return self.phrases > 0 and not self.rest

    @property
    def names_a_day(self) -> bool:
        """Whether it names one day, as "tomorrow" and "the 5th" do."""
        named = (self.days, self.weekday, self.day, self.easter, self.nth, self.nth_ahead)
        return self.months != 0 or any(each is not None for each in named)

    @property
    def names_a_stretch(self) -> bool:
        """Whether it names a week, a month or a year, with or without a day of it."""
        named = (self.week, self.month, self.year, self.months_ahead, self.years_ahead)
        return self.this_week or self.next_week or any(each is not None for each in named)

    @property
    def is_a_weekday_alone(self) -> bool:
        """Whether its day is "Friday", and not "this Friday" or "Friday the 12th"."""
        return Mention(**self.day_part).filled().keys() == {"weekday"}

    @property
    def is_dated(self) -> bool:
        """Whether it names a day, a longer stretch or a delay."""
        return self.names_a_day or self.names_a_stretch or self.is_delay

    @property
    def is_timed(self) -> bool:
        """Whether it names an hour or a part of the day."""
        return self.hour is not None or self.period is not None

    @property
    def names_only_minutes(self) -> bool:
        """Whether it leaves the hour to a time that was named before, as "half past" does."""
        return self.hour is None and self.minute != 0

    @property
    def repeats(self) -> bool:
        """Whether it names a rhythm."""
        return self.every is not None or bool(self.weekdays)

    @property
    def step(self) -> int | None:
        """The seconds of its rhythm, if that is counted in hours or less."""
        count, unit = self.every or (1, DAY)
        return count * unit if unit < DAY else None

    @property
    def day_part(self) -> dict[str, Any]:
        """The fields that say which day."""
        return {name: getattr(self, name) for name in _DAY_FIELDS}

    @property
    def hour_part(self) -> dict[str, Any]:
        """The fields that say which hour, without the period."""
        return {name: getattr(self, name) for name in _HOUR_FIELDS}

    def filled(self) -> dict[str, Any]:
        """The fields that something filled."""
        return {name: value for name, value in vars(self).items() if value != _BLANK[name]}

    def but(self, **changes: Any) -> "Mention":
        """A copy with these `changes`. It is ten times quicker than `dataclasses.replace`."""
        copy = object.__new__(Mention)
        copy.__dict__ = vars(self) | changes
        return copy

    def like(self, model: datetime) -> "Mention":
        """With what it leaves open taken from a `model`: the hour, and the day of "next week"."""
        mention = replace(self, is_same_hour=False)
        if not self.is_timed and not self.seconds:
            mention = replace(mention, hour=model.hour, minute=model.minute, is_24h=True)
        if self.names_a_day or not self.names_a_stretch:
            return mention
        if self.this_week or self.next_week or self.week:
            return replace(mention, weekday=model.weekday())
        is_a_year = self.month is None and self.months_ahead is None
        return replace(mention, day=model.day, month=model.month if is_a_year else self.month)

    def in_place_of_the_denied(self) -> "Mention":
        """With the denied day as the one that it counts from: "not tomorrow, the day after"."""
        if self.denied and self.offset and self.offset.days and not self.is_dated:
            return replace(self, **self.denied[-1].day_part, denied=())
        return self

    def set_days(self, days: int) -> None:
        """Say that it is that many `days` ahead, and note if that contradicts the rest."""
        self.is_contradictory |= self.is_delay or self.days not in (None, days)
        self.days = days

    def as_delay(self) -> "Mention":
        """The same words read as a length of time, as "1h30" can be."""
        seconds = (self.hour or 0) * HOUR + self.minute * MINUTE
        return Mention(self.rest, 1, is_delay=True, seconds=seconds)

    def each_day(self) -> Iterator["Mention"]:
        """This time on each of the days that it lists."""
        yield replace(self, more_days=())
        for other in self.more_days:
            yield replace(self, **other.day_part)

    def each_hour(self) -> Iterator["Mention"]:
        """This time at each of the hours that it lists."""
        yield replace(self, more_hours=())
        for other in self.more_hours:
            yield replace(self, **other.hour_part, period=other.period, shade=other.shade)

    def amended(self, later: "Mention") -> "Mention":
        """This time, completed or corrected by what was said `later`: "tomorrow", then "at 9"."""
        if later.is_delay and not later.is_timed and not self.repeats:
            return replace(later, rest=self.rest)
        changes = {name: value for name, value in later.filled().items() if name in _BOUND_FIELDS}
        changes |= self._day_changes(later) | self._hour_changes(later)
        if later.repeats:
            changes["every"] = later.every or self._weekly_rhythm()
            changes["weekdays"] = later.weekdays or self._weekdays_under(later)
        if later.offset is not None or (later.names_a_day and later.hour is not None):
            changes["offset"] = later.offset
        return replace(
            self,
            **changes,
            phrases=self.phrases + later.phrases,
            is_contradictory=later.is_contradictory,
            excepted=self.excepted + later.excepted,
            denied=self._still_denied(later) + later.denied,
            unread=later.unread,
            rival=later.rival,
        )

    def _still_denied(self, later: "Mention") -> tuple["Mention", ...]:
        """A day or an hour that is named afterwards stands, even if it was denied."""
        if later.is_dated and not self.repeats:
            return ()
        return tuple(each for each in self.denied if not (each.is_timed and later.is_timed))

    def _weekly_rhythm(self) -> tuple[int, int]:
        return self.every if self.every and self.every[1] == WEEK else (1, WEEK)

    def _weekdays_under(self, later: "Mention") -> tuple[int, ...]:
        return self.weekdays if later.every and later.every[1] == WEEK else ()

    def _day_changes(self, later: "Mention") -> dict[str, Any]:
        if not later.is_dated and not (self.seconds and later.is_timed):
            return {}
        changes = later.day_part | {"also": later.also}
        if not self.names_a_day and not later.names_a_stretch and later.days is None:
            # "Next week", then "Tuesday"; "in March", then "the 5th".
            changes |= {name: getattr(self, name) for name in _STRETCH_FIELDS}
        if later.names_a_stretch and not later.names_a_day:
            # "Tuesday", then "next week"; "the 5th", then "in March".
            name = "weekday" if later.next_week or later.this_week else "day"
            changes[name] = getattr(self, name)
        if self.weekdays and later.weekday is not None and later.day is None:
            named = {each.weekday for each in later.each_day() if each.weekday is not None}
            changes["weekdays"] = tuple(sorted(named))
        return changes

    def _hour_changes(self, later: "Mention") -> dict[str, Any]:
        if later.names_only_minutes and self.hour is not None:
            return {"minute": later.minute, "period": later.period or self.period}
        if later.hour is None:
            if later.period is None:
                return {}
            changes: dict[str, Any] = {"period": later.period, "shade": later.shade}
            if later.more_hours or (self.hour is not None and self.hour > 12):
                changes |= later.hour_part
            return changes
        # An hour completes "tomorrow evening", but a correction does not inherit "pm".
        keeps_period = self.hour is None and later.hour <= 12 and not later.names_a_day
        period = later.period or (self.period if keeps_period else None)
        return later.hour_part | {"period": period, "per": None}


_BLANK = {each.name: each.default for each in fields(Mention)}
