"""The process that holds the state's lock: it hosts the owners, and answers the control socket."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import ExitStack, asynccontextmanager, suppress

from bro.control import MAKE_WAY, ControlRequest, ControlResponse, failure
from bro.errors import BroError, InputError, first_cause
from bro.station import control
from bro.station.damage import DamageAlarm
from bro.station.owner import Owner
from bro.station.services import Services
from bro.station.watched import StationFolders
from bro.store.database import DamagedDatabase

log = logging.getLogger(__name__)

REFRESH = "station.refresh"
_RESTART_DELAY = 30.0


class Station:
    def __init__(self, services: Services, tasks: asyncio.TaskGroup, *, is_daemon: bool) -> None:
        self.services = services
        self.owners: dict[str, Owner] = {}
        self.alarm = DamageAlarm(services)
        self._tasks = tasks
        self._is_daemon = is_daemon
        self._running: dict[str, asyncio.Task[None]] = {}

    def owner(self, name: str) -> Owner:
        """That owner, started if need be."""
        if name not in self.owners:
            if name not in self.services.paths.owner_names():
                raise InputError(f"no owner is named {name!r}")
            try:
                self.owners[name] = Owner(self.services, name, is_daemon=self._is_daemon)
            except DamagedDatabase:
                self.alarm.found(name)
                raise
            self.owners[name].db.on_damage = lambda: self.alarm.found(name)
            self.spawn(f"owner {name}", self._host(self.owners[name]))
        return self.owners[name]

    def spawn(self, name: str, work: Coroutine[object, None, None]) -> None:
        self._running[name] = self._tasks.create_task(work, name=name)

    async def respond(self, request: ControlRequest) -> ControlResponse:
        try:
            if (request["operation"], request["origin"]) == (REFRESH, "terminal"):
                return {"value": await self.refresh()}
            if (request["operation"], request["origin"]) == (MAKE_WAY, "terminal"):
                self.services.daemon_waits.set()
                return {"value": None}
            owner = self.owner(request["owner"])
        except BroError as error:
            return failure(str(error), error.exit_code)
        return await owner.operations.respond(request)

    async def refresh(self) -> list[str]:
        """Serve the owners that are now on disk, and no others."""
        names = self.services.paths.owner_names()
        for name in self.owners.keys() - set(names):
            owner, task = self.owners.pop(name), self._running.pop(f"owner {name}")
            task.cancel()
            await asyncio.wait([task])
            owner.close()
        self.start_owners()
        return list(self.owners)

    def start_owners(self) -> None:
        """One owner's damaged state must not keep the others from their chat."""
        errors = []
        for name in self.services.paths.owner_names():
            try:
                self.owner(name)
            except BroError as error:
                errors.append(error)
        if not self.owners:
            raise errors[0] if errors else InputError("BRO is not set up; run `bro init` first")
        for failed in errors:
            log.error("an owner is not served: %s", failed)

    def reload(self) -> None:
        """Apply the settings as they now stand. A broken edit leaves the running ones in place."""
        services, file = self.services, self.services.paths.config
        if (
            not file.exists() or not file.stat().st_size
        ):  # an editor in mid-save; the defaults name public relays
            log.warning("%s is missing or empty, so the settings were not reloaded", file)
            return
        for name, owner in self.owners.items():
            try:
                owner.apply(services.reload_settings(owner.profile.settings, name))
                owner.profile.settings_trouble = ""
            except BroError as error:
                if str(error) != owner.profile.settings_trouble:
                    log.error("the settings were not reloaded: %s", error)
                owner.profile.settings_trouble = str(error)
        with suppress(InputError):  # every owner has just reported it
            services.apply(services.reload_settings(services.settings))

    def sweep_inboxes(self) -> bool:
        """True if some files must be looked at again."""
        waiting = [owner.inbox.sweep() for owner in self.owners.values()]
        return any(waiting)

    async def _host(self, owner: Owner) -> None:
        """On a station, one owner's failure restarts that owner alone.

        Otherwise it ends the process.
        """
        while True:
            try:
                await owner.run()
            except Exception:
                if len(self.owners) == 1:
                    raise
                log.exception("the owner %s has failed, and will be started again", owner.name)
            await asyncio.sleep(_RESTART_DELAY)

    def stop(self) -> None:
        for task in self._running.values():
            task.cancel()

    def close(self) -> None:
        for owner in self.owners.values():
            owner.close()


@asynccontextmanager
async def open_station(services: Services, *, is_daemon: bool) -> AsyncIterator[Station]:
    """Call with the state's lock held.

    A daemon starts every owner; a lone command, only the one it asks for.
    """
    with ExitStack() as resources:
        try:
            async with asyncio.TaskGroup() as tasks:
                station = Station(services, tasks, is_daemon=is_daemon)
                resources.callback(station.close)
                station.spawn("embedder", services.embedder.run(eager=is_daemon))
                if is_daemon:
                    station.spawn("damage", station.alarm.run())
                    station.start_owners()
                    folders = StationFolders(services.paths, station.reload, station.sweep_inboxes)
                    station.spawn("folders", folders.run())
                # A lone command serves it too: a program that it runs, such as a scraper, may call
                # back.
                listener = resources.enter_context(control.listen(services.paths.socket))
                resources.callback(services.paths.socket.unlink, missing_ok=True)
                station.spawn("control", control.serve(listener, station.respond))
                yield station
                station.stop()
        except ExceptionGroup as failures:
            if is_daemon:
                await station.alarm.tell()
            if isinstance(cause := first_cause(failures), BroError):
                raise cause from None
            raise
