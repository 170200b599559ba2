"""One owner's BRO: their parts, wired together from the disk upwards. Owners share no state."""

import asyncio
from contextlib import suppress
from functools import cached_property, partial

from bro.bus.key_record import KeyRecord
from bro.bus.receiving import BusFeed
from bro.bus.sending import Bus
from bro.bus.uplink import Uplink
from bro.chat.ages import Ages
from bro.chat.breaker import Breaker
from bro.chat.detours import Detours
from bro.chat.holding import Holding
from bro.chat.intake import Intake
from bro.chat.network import Gate, Network
from bro.chat.nostr_access import NostrAccess
from bro.chat.rivalry import Rivalry
from bro.chat.routes import Routes
from bro.chat.voice import Voice
from bro.clock import MINUTE
from bro.dialogue.gestures import Gestures
from bro.dialogue.prompts import Prompts
from bro.dialogue.router import Router
from bro.dialogue.running import Runner
from bro.dialogue.undo import undo_message
from bro.errors import StorageError
from bro.features.context import Context, World
from bro.features.manifest import Manifest
from bro.features.profile import Profile
from bro.features.work import Moment
from bro.guard import Guard
from bro.identity import Identity
from bro.models.embeddings import Embeddings
from bro.nostr.chat import Chat
from bro.nostr.keys import Keys
from bro.nostr.pool import Pool
from bro.runtime.attempts import call_hooks
from bro.runtime.background import Backgrounds
from bro.runtime.crashes import Crashes
from bro.runtime.erasure import erase_copies
from bro.runtime.executor import Executor
from bro.runtime.hooks import Hooks
from bro.runtime.inbox import Inbox
from bro.runtime.job_queue import JobQueue
from bro.runtime.jobs import Jobs
from bro.runtime.notices import Notices
from bro.runtime.operations import Operations
from bro.runtime.replies import Replies
from bro.runtime.timers import Timers
from bro.settings import Settings
from bro.station.core import core
from bro.station.migrating import open_with_features
from bro.station.recovery import Recovery
from bro.station.services import Services
from bro.station.status import Status
from bro.station.upkeep import index_soon
from bro.station.watched import FollowedFiles
from bro.store.commits import Commits
from bro.store.exchanges import Exchanges
from bro.store.ledger import Ledger
from bro.store.outbox import Outbox
from bro.store.queue import Queue, Request
from bro.store.sent import Sent
from bro.store.snapshots import Snapshots
from bro.store.state_file import beside

DATABASE_FILE = "bro.db"
# A command that listens starts no timed work, unless it waits so long that reminders would be late.
_STAND_IN_PATIENCE = MINUTE


class Owner:
    """A lambda below stands for a part that is built later."""

    def __init__(self, services: Services, name: str, *, is_daemon: bool) -> None:
        self.name = name
        self.services = services
        self.folder = services.paths.owner_folder(name)
        self.profile = Profile(
            name=name,
            folder=self.folder,
            settings=services.load_settings(name),
            identity=Identity.load(self.folder),
            clock=services.clock,
            is_daemon=is_daemon,
            stands_in=services.stands_in,
        )
        self._wire_store()
        self._wire_speech()
        self._wire_work()
        self._wire_network()
        if not self.profile.is_lasting:
            self.job_queue.leave_backlog()

    async def run(self) -> None:
        """A daemon does everything. A lone command neither reads the relays nor fires timers."""
        try:
            async with asyncio.TaskGroup() as tasks:
                for part in (self.executor, self.jobs, self.network.pool):
                    tasks.create_task(part.run())
                tasks.create_task(self.outbox.keep_receipts(self.commits))
                if self.profile.is_daemon:
                    await self.commits.persist(self._start)
                    tasks.create_task(self.files.run())
                    if self.profile.is_lasting:
                        tasks.create_task(self.backgrounds.run())
                    else:
                        await asyncio.sleep(_STAND_IN_PATIENCE)
                    tasks.create_task(self.timers.run())
                    tasks.create_task(self.snapshots.run())
        finally:
            with suppress(StorageError):  # then the same events are sent again at the next start
                self.outbox.record_receipts()

    def close(self) -> None:
        self.snapshots.close()
        self.crashes.close()
        self.db.close()

    def apply(self, settings: Settings) -> None:
        if settings != self.profile.settings:
            self.profile.settings = settings
            self.guard.configure(settings.guard.threshold, self._guard_spans())
            self._start()
            self.backgrounds.settings_changed.set()

    def context(self, feature: Manifest = core, request: Request | None = None) -> Context:
        if feature is core and request is None:
            return self._own_context
        return Context(self._world, feature, request)

    def start_features(self) -> None:
        with self.db.transaction():
            call_hooks(self.context(), Moment.START)

    def bus_feed(self) -> tuple[Keys, BusFeed] | None:
        keys = self.bus.keys
        if keys is None:
            return None
        return keys, BusFeed(keys, self.bus, self.profile, self.ledger, self.context)

    def _bus_gate(self) -> Gate | None:
        return Gate(self.key_record, self.key_record.cleared) if self.bus.is_recovering else None

    def _start(self) -> None:
        self.network.listen()
        self.start_features()

    def _wire_store(self) -> None:
        clock, settings = self.profile.clock, self.profile.settings
        file = self.folder / DATABASE_FILE
        self.db, self.registry = open_with_features(file, self.services.registry_for(settings))
        self.snapshots = Snapshots(self.db, clock)
        self.crashes = Crashes(beside(file, "running"))
        self.commits = Commits(self.db)
        self.ledger = Ledger(self.db)
        self.sent = Sent(self.db)
        self.exchanges = Exchanges(self.db, clock)
        self.queue = Queue(self.db)
        self.outbox = Outbox(self.db, clock)
        self.job_queue = JobQueue(self.db, self.registry)
        self.guard = Guard(self.db, clock, settings.guard.threshold, self._guard_spans())
        self.embeddings = Embeddings(
            self.db,
            self.services.embedder,
            self.profile.identity.keys.public,
            on_change=lambda table: index_soon(self.context(), table),
        )

    def _wire_speech(self) -> None:
        db, profile = self.db, self.profile
        self.routes = Routes(db, profile)
        self.prompts = Prompts(db, self.sent, self.outbox, profile.clock, self.context)
        self.rivalry = Rivalry(
            db, profile, self.ledger, self.context, on_change=lambda: self.network.replan()
        )
        self.voice = Voice(
            db,
            profile,
            self.routes,
            self.sent,
            self.ledger,
            self.outbox,
            self.prompts,
            tags=lambda: [*self.timers.tags, *self.rivalry.tags],
        )

    def _wire_work(self) -> None:
        db, commits, contexts = self.db, self.commits, self.context
        breaker = Breaker()
        replies = Replies(
            self.voice, self.ledger, self.exchanges, self.job_queue, on_reply=breaker.replied
        )
        self.timers: Timers = Timers(
            db, commits, self.outbox, self.profile, self.registry, contexts, self.crashes
        )
        self.jobs = Jobs(self.job_queue, replies, commits, contexts)
        self.backgrounds = Backgrounds(commits, contexts)
        self.operations = Operations(contexts)
        self.files = FollowedFiles(self.job_queue, commits)
        self.runner = Runner(self.job_queue, self.prompts, self.exchanges)
        self.router = Router(
            self.registry,
            self.runner,
            embedder=self.services.embedder,
            llm=self.services.llm,
            jobs=self.job_queue,
            prompts=self.prompts,
            exchanges=self.exchanges,
        )
        self.gestures = Gestures(self.router, self.exchanges, self.ledger, self.sent)
        self.holding = Holding(
            db,
            contexts,
            queue=self.queue,
            timers=self.timers,
            ledger=self.ledger,
            breaker=breaker,
            rivalry=self.rivalry,
            lifts_hold=self.router.lifts_hold,
        )
        self.executor = Executor(
            self.queue,
            replies,
            commits,
            contexts,
            self.crashes,
            route=self.gestures.route,
            hold_for=self.holding.hold_for,
            is_reading=lambda: self.router.is_reading() or self.gestures.awaits_other_half(),
            awaits_backlog=lambda: self.network.awaits_backlog(),
        )
        self.recovery = Recovery(
            contexts, self.ledger, self.queue, self.job_queue, self.timers, self.prompts
        )

    def _wire_network(self) -> None:
        self.network: Network = Network(
            self.db,
            self.routes,
            Pool(self.outbox, self.profile.clock),
            self.outbox,
            self.context,
            intakes={
                each.name: self._intake(each) for each in (self.routes.main, self.routes.bell)
            },
            bus_feed=self.bus_feed,
            bus_gate=self._bus_gate,
        )
        self.bus: Bus = Bus(
            self.db,
            self.profile,
            self.context,
            ledger=self.ledger,
            outbox=self.outbox,
            network=self.network,
            rivalry=self.rivalry,
        )
        self.detours = Detours(
            self.voice, self.routes, self.sent, self.ledger, self.outbox, self.context
        )
        self.dispatch = self.bus.dispatch
        self.key_record: KeyRecord = KeyRecord(
            self.bus, self.profile, self.routes, self.outbox, self.context, self.network.replan
        )
        self.outbox.is_parking = self.timers.is_paused = lambda: self.rivalry.has_stepped_down
        self.uplink = Uplink(self.bus, self.sent, self.context) if self.profile.is_peer else None
        self.inbox = Inbox(
            self.services.paths.owner_inbox(self.name),
            self.ledger,
            self.context,
            forward=self.uplink.forward if self.uplink else None,
        )

    def _intake(self, chat: Chat) -> Intake:
        return Intake(
            chat,
            self.profile,
            self.context,
            ledger=self.ledger,
            ages=Ages(self.profile, self.db, self.ledger),
            sent=self.sent,
            queue=self.queue,
            routes=self.routes,
            executor=self.executor,
            holding=self.holding,
            rivalry=self.rivalry,
            on_live=self.gestures.suspect_edit,
        )

    @cached_property
    def _own_context(self) -> Context:
        return Context(self._world, core)

    @cached_property
    def _world(self) -> World:
        status = Status(
            contexts=self.context,
            profile=self.profile,
            commits=self.commits,
            ledger=self.ledger,
            queue=self.queue,
            jobs=self.job_queue,
            outbox=self.outbox,
            snapshots=self.snapshots,
            pool=self.network.pool,
            rivalry=self.rivalry,
            embedder=self.services.embedder,
        )
        hooks = Hooks(core)
        return World(
            profile=self.profile,
            registry=self.registry,
            core=core,
            db=self.db,
            commits=self.commits,
            ledger=self.ledger,
            sent=self.sent,
            guard=self.guard,
            embeddings=self.embeddings,
            exchanges=self.exchanges,
            llm=self.services.llm,
            nostr=NostrAccess(
                self.profile, self.routes, self.outbox, self.network.pool, self.network.go_online
            ),
            bus=self.bus,
            prompts=self.prompts,
            holding=self.holding,
            notices=Notices(core, hooks, self.uplink or self.voice, self.exchanges, self.outbox),
            hooks=hooks,
            jobs=self.job_queue,
            timers=self.timers,
            files=self.files,
            send_file=self.voice.send_file,
            rings=self.routes.rings,
            status=status.report,
            run_inferred=self.runner.run,
            propose=self.router.propose,
            hear=self.router.hear,
            undo=partial(undo_message, exchanges=self.exchanges),
            erase_copies=partial(
                erase_copies, exchanges=self.exchanges, ledger=self.ledger, hooks=hooks
            ),
            parts={type(part): part for part in vars(self).values()},
        )

    def _guard_spans(self) -> dict[str, float]:
        return {
            history: span(self.profile.settings)
            for feature in self.registry.features
            for history, span in feature.histories.items()
        }
