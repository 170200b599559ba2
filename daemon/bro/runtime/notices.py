"""Messages that the phone did not ask for. A feature, such as quiet hours, may hold them."""

from bro.features.answers import Notice, Passage, Reply
from bro.features.context import Context
from bro.features.manifest import Manifest
from bro.features.ports import PROMPT_TOPIC, Notifier
from bro.features.work import Moment
from bro.nostr.courier import Priority
from bro.runtime.hooks import Hooks
from bro.store.exchanges import Exchanges
from bro.store.outbox import Outbox
from bro.store.queue import Origin

# The id of a notice that an `on_notice` hook has taken.
_HELD = "held"


class Notices:
    def __init__(
        self, core: Manifest, hooks: Hooks, notifier: Notifier, exchanges: Exchanges, outbox: Outbox
    ) -> None:
        self._core = core
        self._hooks = hooks
        self._notifier = notifier
        self._exchanges = exchanges
        self._outbox = outbox

    def send(
        self, ctx: Context, reply: Reply, source: str, *, ring: bool, ttl_days: float | None
    ) -> str:
        passage = self._passage(ctx, reply, source)
        if passage is Passage.HELD:
            return _HELD
        ring = ring and passage is Passage.FREE
        message_id = self._notifier.notify(reply, ring=ring, ttl_days=ttl_days)
        if reply.things:
            self._exchanges.showed(message_id, reply.things)
        return message_id

    def is_delivered(self, message_id: str) -> bool:
        return message_id == _HELD or bool(self._outbox.published_at(message_id))

    def is_congested(self) -> bool:
        return self._outbox.is_congested(Priority.NOTICE)

    def _passage(self, ctx: Context, reply: Reply, source: str) -> Passage:
        is_asked_for = ctx.origin is Origin.PHONE
        if is_asked_for or ctx.feature is self._core or not ctx.bus.is_home:
            return Passage.FREE
        is_prompt = reply.about is not None and reply.about[0] == PROMPT_TOPIC
        for hook in ctx.registry.hooks(Moment.NOTICE):
            passage = self._hooks.call(ctx, hook, Notice(source, reply, is_prompt))
            if isinstance(passage, Passage) and passage is not Passage.FREE:
                return passage
        return Passage.FREE
