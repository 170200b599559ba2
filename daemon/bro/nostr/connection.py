"""One open socket to a relay: requests that wait for their answers, and NIP-42."""

import asyncio
import itertools
import logging
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from functools import cache

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from bro.clock import Clock
from bro.errors import BroError, first_cause
from bro.nostr import protocol
from bro.nostr.event import Event, Filter, Unreadable
from bro.nostr.keys import Keys
from bro.nostr.protocol import Outcome, Receipt
from bro.nostr.relay_lists import is_loopback

log = logging.getLogger(__name__)

# Past this size the socket is closed. Below it, an oversized frame is dropped alone.
_MAX_SOCKET_FRAME = 8 * protocol.MAX_FRAME_BYTES


class RelayError(BroError):
    """The connection is of no further use."""


class RequestRefused(RelayError):
    """The relay closed one subscription; the connection stands."""


@dataclass(frozen=True)
class Patience:
    """Seconds to wait for an answer, and between keep-alive pings."""

    answer: float = 20.0
    keepalive: float = 45.0


@dataclass
class Health:
    """What a relay is doing, with any trouble in its own words."""

    connected: bool = False
    authenticated: bool = False
    accepted: int = 0
    dropped_frames: int = 0
    troubles: dict[str, str] = field(default_factory=dict)
    # What it said in place of an answer. Connecting again does not clear it: only an answer does.
    evasion: str = ""

    @property
    def complaints(self) -> list[str]:
        return list(filter(None, [*self.troubles.values(), self.evasion]))


# The socket is not read while it runs, so a slow one slows the relay instead of filling memory.
Sink = Callable[[Event], Awaitable[None]]


@dataclass
class Subscription:
    name: str
    sink: Sink
    stored_dates: list[int] = field(default_factory=list)
    complete: asyncio.Event = field(default_factory=asyncio.Event)
    closed: asyncio.Event = field(default_factory=asyncio.Event)
    reason: str = ""

    async def take(self, event: Event) -> None:
        if not self.complete.is_set():
            self.stored_dates.append(event.created_at)
        await self.sink(event)


class Connection:
    def __init__(
        self,
        socket: ClientConnection,
        url: str,
        keys: Keys | None,
        clock: Clock,
        patience: Patience,
        health: Health,
    ) -> None:
        self.url = url
        self.health = health
        self.last_notice = ""
        self.auth_refused = asyncio.Event()
        self._socket = socket
        self._keys = keys
        self._clock = clock
        self._patience = patience
        self._events_read = 0  # stored ones: live ones say nothing of a request that waits
        self._is_sinking = False
        self._numbers = itertools.count(1)
        self._subscriptions: dict[str, Subscription] = {}
        self._receipts: dict[str, asyncio.Future[Receipt]] = {}
        self._challenges: asyncio.Queue[str] = asyncio.Queue()
        self._auth_settled = asyncio.Event()

    @property
    def server_date(self) -> float | None:
        """The relay's clock at the handshake, if it gave it."""
        dates = self._socket.response.headers.get_all("Date") if self._socket.response else []
        parsed = parsedate_tz(dates[0]) if dates else None
        return mktime_tz(parsed) if parsed else None

    async def publish(self, event: Event) -> Receipt:
        """Send an event and wait for its OK, authenticating first if the relay asks."""
        return await self.publish_json(event.id, event.to_json())

    async def publish_json(self, event_id: str, event_json: str) -> Receipt:
        """As `publish`, for an event as it is stored."""
        frame = protocol.event_frame(event_json)
        receipt = await self._send(event_id, frame)
        if receipt.outcome is Outcome.NEEDS_AUTH and await self._is_authenticated():
            return await self._send(event_id, frame)
        return receipt

    async def subscribe(self, query: Filter, sink: Sink) -> Subscription:
        """Returns once the stored events have all gone to `sink`, where later ones follow."""
        while True:
            was_authenticated = self.health.authenticated
            subscription = await self._request(query, sink)
            if not subscription.closed.is_set():
                return subscription
            needs_auth = protocol.outcome_of(subscription.reason) is Outcome.NEEDS_AUTH
            if was_authenticated or not needs_auth or not await self._is_authenticated():
                raise RequestRefused(subscription.reason or "the relay closed the subscription")

    async def fetch(self, query: Filter) -> list[Event]:
        """One page of stored events, not yet verified."""
        events: list[Event] = []

        async def keep(event: Event) -> None:
            events.append(event)

        await self.unsubscribe(await self.subscribe(query, keep))
        return events

    async def unsubscribe(self, subscription: Subscription) -> None:
        if self._subscriptions.pop(subscription.name, None):
            await self._socket.send(protocol.close_frame(subscription.name))

    async def read(self) -> None:
        async for data in self._socket:
            try:
                frame = protocol.parse_frame(data)
            except Unreadable as error:
                self._drop_frame(error)
            else:
                await self._dispatch(frame)
        raise RelayError("the relay closed the connection")

    def abandon(self) -> None:
        """End what still waits on a socket that is gone."""
        for subscription in list(self._subscriptions.values()):
            self._close(subscription, "the connection was lost")

    def _drop_frame(self, error: Unreadable) -> None:
        self.health.dropped_frames += 1
        count = self.health.dropped_frames
        if count.bit_count() == 1:  # a flood of them must not fill the journal
            log.warning("%s: frame %d dropped: %s", self.url, count, error)

    async def answer_challenges(self, keys: Keys) -> None:
        """Authenticate as soon as challenged, and only until it works: strfry accepts one AUTH."""
        answered = None
        while not self.health.authenticated:
            challenge = await self._challenges.get()
            if challenge == answered:
                continue
            answered = challenge
            self._auth_settled.clear()
            proof = protocol.auth_event(keys, self.url, challenge, self._clock())
            receipt = await self._send(proof.id, protocol.auth_frame(proof))
            self.health.authenticated = receipt.outcome is Outcome.ACCEPTED
            self.health.troubles["auth"] = f"AUTH failed: {receipt.reason}"
            self._auth_settled.set()
            if not self.health.authenticated:
                self.auth_refused.set()
        del self.health.troubles["auth"]
        # Some relays silently hide DMs from a stranger: what was asked before AUTH is asked again.
        for subscription in list(self._subscriptions.values()):
            self._close(subscription, "auth-required: asked before AUTH")
            await self._socket.send(protocol.close_frame(subscription.name))

    async def _is_authenticated(self) -> bool:
        if self._keys is not None:
            await self._within_patience(self._auth_settled)
        return self.health.authenticated

    async def _within_patience(self, event: asyncio.Event) -> bool:
        try:
            async with asyncio.timeout(self._patience.answer):
                return await event.wait()
        except TimeoutError:
            return False

    async def _send(self, event_id: str, frame: str) -> Receipt:
        answer: asyncio.Future[Receipt] = asyncio.Future()
        self._receipts[event_id] = answer
        try:
            async with asyncio.timeout(self._patience.answer):
                await self._socket.send(frame)
                return await answer
        except TimeoutError:
            return Receipt(event_id, Outcome.NO_ANSWER, self._silence("OK"))
        finally:
            self._receipts.pop(event_id, None)

    async def _request(self, query: Filter, sink: Sink) -> Subscription:
        subscription = Subscription(f"s{next(self._numbers)}", sink)
        self._subscriptions[subscription.name] = subscription
        await self._socket.send(protocol.request_frame(subscription.name, query))
        try:
            await self._await_eose(subscription)
        except BaseException:
            # The connection may outlive whoever asked, and relays cap its subscriptions.
            with suppress(WebSocketException):
                await self.unsubscribe(subscription)
            raise
        return subscription

    async def _await_eose(self, subscription: Subscription) -> None:
        heard = -1
        # While any subscription gets stored events, the line is slow and not dead.
        while heard != self._events_read or self._is_sinking:
            heard = self._events_read
            if await self._within_patience(subscription.complete):
                return
        self.health.evasion = self._silence("EOSE")
        raise RelayError(self.health.evasion)

    def _is_awaiting_eose(self) -> bool:
        return not all(each.complete.is_set() for each in self._subscriptions.values())

    def _silence(self, awaited: str) -> str:
        silence = f"no {awaited} in {self._patience.answer:g} s"
        return f"{silence}: {self.last_notice}" if self.last_notice else silence

    async def _dispatch(self, frame: protocol.Frame) -> None:
        subscriptions = self._subscriptions
        match frame:
            case protocol.Delivered(name, event) if name in subscriptions:
                await self._deliver(subscriptions[name], event)
            case protocol.EndOfStored(name) if name in subscriptions:
                subscriptions[name].complete.set()
                self._answered()
            case protocol.Closed(name, reason) if name in subscriptions:
                self._close(subscriptions[name], reason)
                self._answered()
            case Receipt(event_id) if event_id in self._receipts:
                answer = self._receipts.pop(event_id)
                if not answer.done():
                    answer.set_result(frame)
            case protocol.Challenge(text) if self._keys and not self.health.authenticated:
                self._challenges.put_nowait(text)
            case protocol.Notice(text):
                self._take_notice(text)

    async def _deliver(self, subscription: Subscription, event: Event) -> None:
        if not subscription.complete.is_set():
            self._events_read += 1
        self._is_sinking = True
        try:
            await subscription.take(event)
        finally:
            self._is_sinking = False

    def _answered(self) -> None:
        if not self._is_awaiting_eose():
            self.health.evasion = ""

    def _take_notice(self, text: str) -> None:
        if self._is_awaiting_eose():
            self.health.evasion = f"a NOTICE and no EOSE: {text}"
        if text != self.last_notice:
            self.last_notice = text
            log.info("%s says: %s", self.url, text)

    def _close(self, subscription: Subscription, reason: str) -> None:
        self._subscriptions.pop(subscription.name, None)
        subscription.reason = reason
        subscription.closed.set()
        subscription.complete.set()


@cache
def _trust() -> ssl.SSLContext:
    """One for all the relays: each copy of the system's certificates takes a megabyte."""
    return ssl.create_default_context()


@asynccontextmanager
async def open_relay(
    url: str, keys: Keys | None, clock: Clock, patience: Patience, health: Health | None = None
) -> AsyncIterator[Connection]:
    """A connection that authenticates as `keys`, if given. A network failure is a `RelayError`."""
    health = health or Health()
    try:
        async with (
            connect(
                url,
                ssl=_trust() if url.lower().startswith("wss:") else None,
                open_timeout=patience.answer,
                ping_interval=patience.keepalive,
                ping_timeout=patience.answer,
                close_timeout=1,
                max_size=_MAX_SOCKET_FRAME,
                compression=None,  # ciphertext does not compress
                proxy=None if is_loopback(url) else True,
                user_agent_header=None,
            ) as socket,
            asyncio.TaskGroup() as tasks,
        ):
            connection = Connection(socket, url, keys, clock, patience, health)
            helpers = [tasks.create_task(connection.read())]
            if keys is not None:
                helpers.append(tasks.create_task(connection.answer_challenges(keys)))
            health.connected = True
            health.troubles.clear()
            try:
                yield connection
            finally:
                connection.abandon()
            for helper in helpers:
                helper.cancel()
    except Exception as failure:
        cause = first_cause(failure)
        if isinstance(cause, BroError | OSError | WebSocketException | UnicodeError):
            raise RelayError(str(cause) or type(cause).__name__) from failure
        raise
    finally:
        health.connected = health.authenticated = False
