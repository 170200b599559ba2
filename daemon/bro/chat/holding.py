"""What waits for `#resume`: messages behind the loop breaker, and a restored backup's work."""

from collections.abc import Callable

from bro.chat.breaker import Breaker
from bro.chat.rivalry import Rivalry
from bro.features.context import Context, Contexts
from bro.features.manifest import Given
from bro.features.part import Part
from bro.nostr.chat import Message
from bro.runtime.timers import REFERENCE_TAG, Timers
from bro.store.database import Database
from bro.store.ledger import Ledger
from bro.store.queue import Hold, Origin, Queue, Request
from bro.text import excerpt

part = Part()

_LISTED = 30
# Another relay may yet show that something held was answered.
_OTHER_RELAYS_WAIT = 3.0


class Holding:
    """`lifts_hold` says whether a text is a command that runs even while the rest is held."""

    def __init__(
        self,
        db: Database,
        contexts: Contexts,
        *,
        queue: Queue,
        timers: Timers,
        ledger: Ledger,
        breaker: Breaker,
        rivalry: Rivalry,
        lifts_hold: Callable[[str], bool],
    ) -> None:
        self._db = db
        self._contexts = contexts
        self._queue = queue
        self._timers = timers
        self._ledger = ledger
        self._breaker = breaker
        self._rivalry = rivalry
        self._lifts_hold = lifts_hold

    @property
    def count(self) -> int:
        return self._queue.count(held=True) + self._timers.count_held()

    def hold_for(self, request: Request) -> Hold:
        """Why this message must wait instead of running, if it must. Ask once: it is counted."""
        if request.origin is not Origin.PHONE:
            return Hold.NONE
        if self._rivalry.has_stepped_down:
            return Hold.KNOWN  # until the other home's reply shows that it was answered
        if request.created_at < self._db.fact("restored_at", 0):
            self._list_soon()
            return Hold.UNLISTED
        ctx = self._contexts()
        was_tripped = self._db.fact("breaker")
        limit = ctx.settings.limits.messages_per_minute
        if not (was_tripped or self._breaker.trips(request.created_at, request.received_at, limit)):
            return Hold.NONE
        if self._lifts_hold(request.text):
            return Hold.NONE
        if not was_tripped:
            self._db.set_fact("breaker", True)
            ctx.notify(ctx.t("breaker_tripped"))
        return Hold.KNOWN

    def resume(self, *, run: bool) -> int:
        """Run or discard all that is held, and return how much that was."""
        self._db.set_fact("breaker", None)
        self._breaker.reset()
        if run:
            return self._queue.release() + self._timers.release()
        return self._queue.discard_held() + self._timers.pass_over()

    def answered_elsewhere(self, reply: Message) -> None:
        """Take a message of BRO's that this state did not send: its work must not run again."""
        if reply.reply_to and not self._ledger.claim(reply.reply_to, reply.event.created_at):
            self._queue.discard(reply.reply_to)
        if references := reply.event.values(REFERENCE_TAG):
            if self._rivalry.has_stepped_down:
                self.hold_overdue()
            self._timers.pass_over(references)

    def hold_overdue(self) -> None:
        """What fell due while this home was stepped down may have been said by the other."""
        self._timers.hold_overdue(Hold.KNOWN)

    def caught_up(self) -> None:
        """Called when a relay's backlog has been claimed."""
        if self._db.fact("restored_at") and self.count:
            self._list_soon()

    def _list_soon(self) -> None:
        ctx = self._contexts()
        ctx.schedule(list_held, ctx.now() + _OTHER_RELAYS_WAIT)


@part.timer()
def list_held(ctx: Context, _: None, queue: Given[Queue], timers: Given[Timers]) -> None:
    messages = [(request.created_at, request.text) for request in queue.take_unlisted()]
    held = sorted([*messages, *timers.take_unlisted()], key=lambda each: each[0])
    lines = [f"• {ctx.spell(date)} {excerpt(text, 60)}" for date, text in held[:_LISTED]]
    if len(held) > _LISTED:
        lines.append(ctx.t("and_more", count=len(held) - _LISTED))
    if lines:
        ctx.notify(ctx.t("restored", listing="\n".join(lines)))
