"""BRO inside the test's process, on a fake clock and with no relay."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bro.client import new_request, unwrap
from bro.clock import DAY
from bro.errors import InputError
from bro.features.context import Context
from bro.features.feature import Feature
from bro.features.registry import Registry
from bro.jsonio import Json
from bro.nostr.chat import Message
from bro.nostr.event import Event
from bro.paths import FIRST_OWNER
from bro.station.migrating import all_migrations
from bro.station.owner import DATABASE_FILE, Owner
from bro.station.services import Services, full_registry
from bro.store.database import Database
from bro.testing.home import Home, Table
from bro.testing.phone import Phone, WireEvent

FRIDAY_TEN = datetime(2027, 1, 8, 10, tzinfo=UTC).timestamp()
_PATIENCE = 120


@cache
def installed() -> Registry:
    """Every installed feature, loaded once for all the tests."""
    return full_registry()


@cache
def _empty_database() -> bytes:
    """The migrations take longer than most tests, so they run once."""
    with TemporaryDirectory() as folder:
        path = Path(folder, DATABASE_FILE)
        Database(path, all_migrations(installed())).close()
        return path.read_bytes()


class FakeClock:
    """A clock that stands still at `now`: by default, Friday 2027-01-08 10:00 UTC."""

    def __init__(self, now: float = FRIDAY_TEN) -> None:
        self.now = now

    def __call__(self) -> float:
        return self.now


class Local:
    """A running BRO, with its `home`, `phone`, `clock` and `db`.

    Its outbox is never delivered, so it holds all that BRO has said to the phone.
    """

    def __init__(self, home: Home, phone: Phone, clock: FakeClock, owner: Owner) -> None:
        self.home = home
        self.phone = phone
        self.clock = clock
        self.owner = owner
        self.db = owner.db
        self._loop = asyncio.get_running_loop()

    def context(self, feature_name: str) -> Context:
        """The context of the feature with that `feature_name`, outside any request."""
        features = {feature.name: feature for feature in self.owner.registry.features}
        return self.owner.context(features[feature_name])

    async def call(self, operation: str, /, *, origin: str = "terminal", **arguments: Json) -> Json:
        """Run an `operation` on `arguments`, from the `origin` "terminal" or "agent".

        Raises:
            BroError: The operation refuses or fails.
        """
        self._check_loop()
        request = new_request(operation, arguments, owner=self.owner.name, origin=origin)
        response = await self.owner.operations.respond(request)
        return unwrap(json.loads(json.dumps(response)))

    async def say(self, text: str) -> str:
        """The reply to `text` typed in a terminal."""
        reply: str = (await self.call("say", text=text))["reply"]
        return reply

    async def dm(self, text: str, **options: Any) -> Message | None:
        """The reply, if any, to `text` sent from a phone that has read all that came before.

        The `options` are those of `Phone.draft`.
        """
        self.db.run("UPDATE sent SET published_at = ? WHERE published_at IS NULL", self.clock())
        options.setdefault("at", self.clock())
        draft = self.phone.draft(text, **options)
        await self.deliver(draft.event)
        return next((message for message in self.messages if message.reply_to == draft.id), None)

    async def deliver(self, *events: WireEvent) -> None:
        """Hand BRO these `events` as a relay would, and wait until it is idle."""
        self._check_loop()
        await self.owner.network.intake(None).receive([Event.from_json(each) for each in events])
        await self.idle()

    async def idle(self) -> None:
        """Wait until no message and no job is left, or for two minutes."""
        self._check_loop()
        queue, jobs = self.owner.queue, self.owner.job_queue
        await self.owner.commits.until(lambda: not queue.first() and not jobs.waiting(), _PATIENCE)

    async def advance(self, seconds: float) -> None:
        """Move the clock by `seconds`, firing each timer at its own time, and let the jobs end."""
        end = self.clock() + seconds
        while True:
            self.owner.timers.follow_the_clock()
            due = self.owner.timers.next_due()
            if due is None or due > end:
                break
            self.clock.now = max(self.clock(), due)
            self.owner.timers.fire_next()
            await self.idle()
        self.clock.now = end

    @property
    def messages(self) -> list[Message]:
        """All that BRO has sent to the phone, oldest first."""
        stored = self.db.column("SELECT event FROM outbox ORDER BY number")
        events = [Event.from_json(json.loads(each)) for each in stored]
        opened = (chat.open(event, 0) for event in events for chat in self.owner.routes.chats)
        return [each for each in opened if isinstance(each, Message)]

    @property
    def notices(self) -> list[str]:
        """The texts that BRO has sent unasked."""
        return [message.text for message in self.messages if message.reply_to is None]

    def _check_loop(self) -> None:
        if asyncio.get_running_loop() is not self._loop:
            raise RuntimeError(
                "this BRO runs on another event loop; in a test that has a loop_scope of its own, "
                "use `async with run_local(folder)`"
            )


# The type of the `local_with` fixture. It takes what `run_local` does, but for the folder.
LocalWith = Callable[..., Awaitable[Local]]


@asynccontextmanager
async def run_local(
    folder: Path,
    *,
    phone: Phone | None = None,
    clock: FakeClock | None = None,
    features: Iterable[Feature] | None = None,
    beside: Local | None = None,
    **sections: Table,
) -> AsyncIterator[Local]:
    """Run BRO for the length of an `async with`.

    Args:
        folder: Its `BRO_HOME`. Use it again, with the same phone and clock, to play a restart.
        phone: The owner's phone, in place of a new one.
        clock: Its clock, in place of a new one.
        features: Features to add to the installed ones.
        beside: A running BRO whose embedder it shares, as the owners of a station do.
        sections: Settings, by table, for a folder that is not set up yet.

    Raises:
        InputError: A setting is wrong.
        BaseExceptionGroup: At the end, if one of BRO's tasks has crashed.
    """
    home, phone, clock = Home(folder), phone or Phone(), clock or FakeClock()
    if not home.paths.owner_names():
        settings: dict[str, Any] = sections
        home.set_up(phone, created_at=clock() - 30 * DAY, **settings)
        database = home.paths.owner_folder(FIRST_OWNER) / DATABASE_FILE
        database.touch(mode=0o600)
        database.write_bytes(_empty_database())
    registry = installed() if features is None else full_registry(features)
    services = Services(home.paths, registry=registry, clock=clock)
    if mistakes := services.settings.mistaken_tables:
        raise InputError("\n".join(mistakes.values()))
    if beside:
        services.embedder = beside.owner.services.embedder
    owner = Owner(services, FIRST_OWNER, is_daemon=True)
    owner.outbox.end_expired = lambda: None  # type: ignore[method-assign] # it is the transcript
    owner.start_features()
    work = [owner.executor.run(), owner.jobs.run()]
    if not beside:
        work.append(services.embedder.run(eager=False))
    tasks = [asyncio.create_task(each) for each in work]
    try:
        yield Local(home, phone, clock, owner)
    finally:
        for task in tasks:
            task.cancel()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
        owner.close()
        crashes = [each for each in outcomes if isinstance(each, Exception)]
        if crashes:
            raise BaseExceptionGroup("BRO crashed", crashes)
