"""Time is passed in, in seconds since the epoch, so that tests can set it."""

import asyncio
import time
from collections.abc import Callable

Clock = Callable[[], float]

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


class ClockWatch:
    """Notices that a `clock` was set back, as when a machine with no clock of its own syncs."""

    TOLERANCE = 5 * MINUTE

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._last = clock()

    def mark(self) -> None:
        """Remember how far the clock has come, without asking."""
        self._last = max(self._last, self._clock())

    def has_gone_back(self) -> bool:
        """Since this was last asked."""
        last, self._last = self._last, self._clock()
        return self._last < last - self.TOLERANCE


def running_time() -> float:
    """Seconds on a clock that nobody sets. On Linux, it counts a suspend."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


class LeapWatch:
    """Doubts a `clock` that has leapt against the `steady` one, until it is back or has held.

    A mistake and its correction look alike, so only time tells them apart.
    """

    TOLERANCE = 2 * MINUTE
    PROBATION = 2 * MINUTE

    def __init__(self, clock: Clock, steady: Clock = running_time) -> None:
        self._clock = clock
        self._steady = steady
        self._trusted_offset = clock() - steady()
        self._doubted_since: float | None = None

    def is_in_doubt(self) -> bool:
        now = self._steady()
        offset = self._clock() - now
        if abs(offset - self._trusted_offset) > self.TOLERANCE:
            if self._doubted_since is None:
                self._doubted_since = now
            if now < self._doubted_since + self.PROBATION:
                return True
        self._trusted_offset, self._doubted_since = offset, None
        return False


async def woken(event: asyncio.Event, timeout: float | None = None) -> None:
    """Wait until `event` is set or `timeout` has passed, and clear it. It has no other waiter."""
    loop = asyncio.get_running_loop()
    alarm = None if timeout is None else loop.call_later(timeout, event.set)
    try:
        await event.wait()
    finally:
        if alarm:
            alarm.cancel()
    event.clear()
