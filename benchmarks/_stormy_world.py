"""A home, a peer, a phone and three relays, with a method for each thing that can go wrong."""

import asyncio
import json
import resource
import shutil
import struct
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from websockets.exceptions import ConnectionClosed

from benchmarks._quick_phone import QuickPhone
from bro.cli.join import join_bus
from bro.clock import DAY, HOUR, MINUTE
from bro.testing import quiet_settings
from tests.support.home import Home
from tests.support.relays import Relay, ScriptedRelay, eventually

JUMP_SECONDS = 5
PUBLISHES_PER_MINUTE = 30_000
RELAY_LIMIT_PER_MINUTE = 3_000
# The relays end with their standard input. The daemons must not outlive a killed run either.
DYING_WITH_US = ["setpriv", "--pdeathsig", "KILL"]


class MoodyRelay(ScriptedRelay):
    """A stand-in, since a real relay cannot be told to fail at random.

    It refuses a tenth of the writes. As strfry does, it challenges once for each connection, and
    serves no DM without AUTH; it refuses a third of BRO's.
    """

    def __init__(self, chance, injected):
        super().__init__()
        self._chance, self._injected, self._known = chance, injected, set()

    async def on_connect(self, client):
        if "User-Agent" in client.request.headers:  # the phone
            self._known.add(client)
        else:
            await self.send(client, "AUTH", "challenge")

    async def on_auth(self, client, event):
        if self._chance.random() < 1 / 3 or abs(event["created_at"] - time.time()) > MINUTE:
            self._injected["refused AUTHs"] += 1
            return await self.send(client, "OK", event["id"], False, "invalid: not this time")
        self._known.add(client)
        return await super().on_auth(client, event)

    async def on_request(self, client, name, query):
        if client in self._known:
            return await super().on_request(client, name, query)
        return await self.send(client, "CLOSED", name, "ERROR: auth-required: who is asking?")

    async def on_event(self, client, event):
        if self._chance.random() > 0.1:
            return await super().on_event(client, event)
        self._injected["refused writes"] += 1
        return await self.send(client, "OK", event["id"], False, "error: try again")


class StormyWorld:
    def __init__(self, folder, chance):
        self.injected = Counter()
        self.phone = QuickPhone()
        self.home, self.peer = Home(folder / "home"), Home(folder / "peer")
        self.home.start_seconds = self.peer.start_seconds = 10 * MINUTE  # the machine may be busy
        self._chance, self._folder = chance, folder
        # Only the relay that restarts has a disk: through Python's bindings, that is slow.
        self._restarting = Relay(folder=folder / "relay")
        self._real = [self._restarting, Relay(notes_per_minute=RELAY_LIMIT_PER_MINUTE)]
        self._moody = MoodyRelay(chance, self.injected)
        self.relays = [*self._real, self._moody]
        self._offset = folder / "clock"
        self.faults = [self.kill_home, self.restart_relay, self.jump_clock, self.fill_disk]
        self.faults += [self.kill_home, self.kill_peer]

    async def start(self, cleanup):
        for part in (*self.relays, self.phone, self.home, self.peer):
            cleanup.push_async_callback(part.stop)
        for relay in self.relays:
            await relay.start()
        await self.phone.connect(*self.relays)
        limits = {"publishes_per_minute": PUBLISHES_PER_MINUTE}
        self.home.set_up(self.phone, self.relays, created_at=time.time() - 10 * DAY, limits=limits)
        self._offset.write_bytes(bytes(8))
        script = Path(__file__).with_name("_faulty_daemon.py")
        self.home.daemon_command = [*DYING_WITH_US, sys.executable, "-P", script, self._offset]
        self.peer.daemon_command = [*DYING_WITH_US, *self.peer.daemon_command]
        await self.home.start()

        invitation, quiet = self._folder / "invitation", quiet_settings()
        invitation.write_text(json.dumps(await self.home.call("peer.invite")))
        self.peer.configure(**{name: quiet[name] for name in ("embedding", "ollama", "ipfs")})
        values = {"owner": {}, "relays": {}, "instance": {"name": "review@laptop"}}
        await asyncio.to_thread(join_bus, self.peer.paths, invitation, values, ask=False)
        await self.peer.start()
        await eventually(lambda: self.home.call("peer.list"), 120)

    async def is_taken(self, event, relays):
        """Publish from the phone. False if no relay accepts it, as when one is restarting."""
        with suppress(ConnectionClosed, KeyError, TimeoutError):
            receipts = await self.phone.publish(event, relays)
            return any(receipt and receipt[0] for receipt in receipts)
        return False

    def set_clock(self, offset):
        with self._offset.open("r+b") as file:
            file.write(struct.pack("d", offset))

    async def kill_home(self):
        await self.home.kill()
        await self.home.start()
        self.injected["SIGKILLs of the home"] += 1

    async def kill_peer(self):
        await self.peer.kill()
        await self.peer.start()
        self.injected["SIGKILLs of the peer"] += 1

    async def restart_relay(self):
        await self._restarting.stop()
        await self._restarting.start()
        self.injected["relay restarts"] += 1

    async def jump_clock(self):
        self.set_clock(self._chance.choice([-DAY, -2 * HOUR, 10 * MINUTE, 2 * HOUR, DAY]))
        await asyncio.sleep(JUMP_SECONDS)
        self.set_clock(0)
        self.injected["clock jumps"] += 1

    async def fill_disk(self):
        """A limit on file size stands in for a full disk: both make SQLite's writes fail."""
        pid = self.home.process.pid
        limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (4000, limits[1]))
        await asyncio.sleep(2)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
        self.injected["full disks"] += 1

    async def empty_relays(self):
        """Each restart replays what the relays hold, so the run would otherwise be quadratic."""
        for relay in self._real:
            await relay.stop()
            if relay is self._restarting:
                shutil.rmtree(self._folder / "relay")
            await relay.start()
            while not await self.is_taken(self.phone.sign(20000, ""), [relay]):
                await asyncio.sleep(0.05)  # until the phone is listening again
        self._moody.events.clear()
        self._moody.frames.clear()
