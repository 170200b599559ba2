"""A transaction belongs to the task that began it, and only until that task next awaits."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class AwaitInTransaction(RuntimeError):
    """Code awaited with a transaction open. That transaction, and no other, was rolled back."""

    def __init__(self) -> None:
        super().__init__("awaited inside a transaction, which was rolled back")


class Custody:
    """An owner's tasks share one connection, so a transaction left open would swallow theirs."""

    def __init__(self, roll_back: Callable[[], None]) -> None:
        self._roll_back = roll_back
        self._holder: asyncio.Task[object] | None = None
        self._evicted: set[asyncio.Task[object] | None] = set()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Around an outermost transaction."""
        task = _current_task()
        if task is None:
            yield
            return
        self._holder = task
        # It runs only if the event loop gets a turn, which only an await can give it.
        tripwire = task.get_loop().call_soon(self._evict, task)
        try:
            yield
        finally:
            tripwire.cancel()
            self._evicted.discard(task)
            if self._holder is task:
                self._holder = None

    def check(self) -> None:
        """Before each statement. Another task may come to it sooner than the tripwire."""
        if self._holder is None:
            if not self._evicted:
                return
        elif asyncio.current_task(self._holder.get_loop()) is self._holder:
            return
        task = _current_task()
        if task in self._evicted:
            raise AwaitInTransaction
        if self._holder is not None:
            self._evict(self._holder)

    @property
    def is_lost(self) -> bool:
        """Whether the transaction that this task began has been rolled back under it."""
        return bool(self._evicted) and _current_task() in self._evicted

    def _evict(self, task: "asyncio.Task[object]") -> None:
        if self._holder is task:
            self._holder = None
            self._evicted.add(task)
            self._roll_back()


def _current_task() -> "asyncio.Task[object] | None":
    try:
        return asyncio.current_task()
    except RuntimeError:  # no event loop, so nothing can await
        return None
