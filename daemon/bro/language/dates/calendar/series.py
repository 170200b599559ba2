"""Times that repeat: some rules, less some gaps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from heapq import merge
from typing import TypedDict

from bro.language.dates.calendar.rule import Rule

_SECOND = timedelta(seconds=1)
_DAYS_SEARCHED_BACK = (1, 8, 40, 400, 40_000)

Gap = tuple[datetime, datetime]  # on the wall clock; the end is not in it


class StoredSeries(TypedDict):
    rules: list[str]
    gaps: list[list[str]]


@dataclass(frozen=True)
class Series:
    """Each method that takes a moment answers in that moment's zone."""

    rules: tuple[Rule, ...]
    gaps: tuple[Gap, ...] = ()

    @classmethod
    def from_json(cls, stored: StoredSeries) -> "Series":
        """The series that `to_json` gave as `stored`."""
        gaps = [map(datetime.fromisoformat, each) for each in stored["gaps"]]
        return cls(
            tuple(map(Rule.from_text, stored["rules"])), tuple((start, end) for start, end in gaps)
        )

    def to_json(self) -> StoredSeries:
        """What to store: each rule as its DTSTART and RRULE lines."""
        return {
            "rules": [rule.text for rule in self.rules],
            "gaps": [[start.isoformat(), end.isoformat()] for start, end in self.gaps],
        }

    @property
    def ends(self) -> bool:
        """Whether it has a last ring."""
        return all(rule.until is not None for rule in self.rules)

    def after(self, now: datetime) -> datetime | None:
        """The next ring after `now`, or None after the last."""
        return next(self.rings(now), None)

    def rings(self, now: datetime) -> Iterator[datetime]:
        """Those after `now`. There may be no end to them."""
        coming = self._of_its_rules(now)
        while (ring := next(coming, None)) is not None:
            if ring.timestamp() <= now.timestamp():
                continue  # two rules ring at once
            now, wall = ring, ring.replace(tzinfo=None)
            gap_ends = [end for start, end in self.gaps if start <= wall < end]
            if not gap_ends:
                yield ring
                continue
            gap_end = (max(gap_ends) - _SECOND).replace(tzinfo=ring.tzinfo)
            if gap_end.timestamp() > ring.timestamp():  # a pause may hold any number of rings
                now = gap_end
                coming = self._of_its_rules(now)

    def _of_its_rules(self, now: datetime) -> Iterator[datetime]:
        return iter(merge(*(rule.rings(now) for rule in self.rules), key=datetime.timestamp))

    def last(self, now: datetime) -> datetime | None:
        """The last ring, if there is one and it is after `now`."""
        if not self.ends:
            return None
        untils = [rule.until for rule in self.rules if rule.until is not None]
        end = max(each.replace(tzinfo=each.tzinfo or now.tzinfo) for each in untils)
        for days in _DAYS_SEARCHED_BACK:
            since = max(now, (end - timedelta(days=days)).astimezone(now.tzinfo))
            if rings := list(self.rings(since)):
                return rings[-1]
        return None

    def ending(self, last: datetime) -> "Series":
        """With no ring after `last`."""
        wall, instant = last.replace(tzinfo=None), last.astimezone(UTC)
        rules = (
            rule if rule.is_once else replace(rule, until=instant if rule.start.tzinfo else wall)
            for rule in self.rules
            if not rule.is_once or rule.start.replace(tzinfo=None) <= wall
        )
        return replace(self, rules=tuple(rules))

    def with_ring(self, moment: datetime) -> "Series":
        """With one more ring, at that `moment`."""
        wall = moment.replace(tzinfo=None, microsecond=0)
        gaps = [(start, end) for start, end in self.gaps if not start <= wall < end]
        for start, end in set(self.gaps) - set(gaps):
            gaps += [each for each in ((start, wall), (wall + _SECOND, end)) if each[0] < each[1]]
        return Series((*self.rules, Rule.once(wall)), tuple(sorted(gaps)))

    def without(self, start: datetime, end: datetime | None = None) -> "Series":
        """With no ring from `start` until just before `end`, or else without that one ring."""
        gap = start.replace(tzinfo=None), (end or start + _SECOND).replace(tzinfo=None)
        return replace(self, gaps=tuple(sorted({*self.gaps, gap})))
