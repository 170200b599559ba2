"""What the speed benchmarks share: a real relay, the real daemon, and a client light enough not to be measured."""

import asyncio
import json
import os
import statistics
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from websockets.asyncio.client import connect

from bro.nostr import nip04, nip17
from bro.nostr.event import Event
from bro.nostr.keys import Keys
from bro.testing import Draft
from tests.support.home import Home
from tests.support.phone import Phone
from tests.support.relays import Relay


class Stopwatch:
    """Publishes ready-made events, and notes when the relay first shows a reply. It decrypts nothing."""

    def __init__(self, socket, url):
        self.replies = 0
        self._url = url
        self._socket = socket
        self._own = set()
        self._waiting = {}
        self._changed = asyncio.Event()

    async def read(self):
        await self._socket.send(json.dumps(["REQ", "all", {"kinds": [4, 1059]}]))
        async for data in self._socket:
            now = time.perf_counter()
            match json.loads(data):
                case ["EVENT", _, event] if event["id"] not in self._own:
                    self.replies += 1
                    for tag in event["tags"]:
                        if tag[0] == "e" and tag[1] in self._waiting:
                            self._waiting.pop(tag[1]).set_result(now)
            self._changed.set()

    async def round_trip(self, draft):
        """Milliseconds, for a kind 4 message."""
        answered, frame = asyncio.Future(), json.dumps(["EVENT", draft.event])
        self._waiting[draft.id] = answered
        self._own.add(draft.id)
        started = time.perf_counter()
        await self._socket.send(frame)
        return 1000 * (await asyncio.wait_for(answered, 180) - started)

    async def store(self, drafts):
        """On connections of their own, since this relay closes one after 6,000 frames in a minute."""
        self._own.update(draft.event["id"] for draft in drafts)
        for start in range(0, len(drafts), 250):
            async with connect(self._url, compression=None, proxy=None, max_queue=None) as socket:
                for draft in drafts[start : start + 250]:
                    await socket.send(json.dumps(["EVENT", draft.event]))
                for _ in drafts[start : start + 250]:
                    assert json.loads(await socket.recv())[2] is True

    async def until(self, condition):
        async with asyncio.timeout(180):
            while not condition():
                self._changed.clear()
                await self._changed.wait()


class Rig:
    def __init__(self, home, phone, relay, stopwatch):
        self.home, self.phone, self.relay, self.stopwatch = home, phone, relay, stopwatch

    async def ask(self, text):
        return await self.stopwatch.round_trip(self.phone.draft(text))

    def notes(self, count, form="nip04"):
        """A backlog, ten to a second, that ends now."""
        keys, now = Keys(bytes.fromhex(self.phone.secret)), int(time.time())
        return [
            _note(keys, f"#rec note {os.urandom(4).hex()}", form, now - n // 10)
            for n in reversed(range(count))
        ]


def _note(keys, text, form, at):
    """Made with BRO's own code, which is several times quicker to call than the test phone's."""
    me = keys.public
    if form == "nip04":
        event = Event.signed(keys, at, nip04.KIND, [("p", me)], nip04.encrypt(keys, me, text))
    else:
        seal = nip17.seal(keys, me, Event.rumor(me, at, nip17.CHAT, [("p", me)], text))
        event = nip17.wrap(seal.to_json(), me, nip17.backdated(at), at + 86400)
    return Draft(event.id, json.loads(event.to_json()))


@asynccontextmanager
async def rig(**settings):
    """The daemon is set up, and not started."""
    async with AsyncExitStack() as cleanup:
        home = Home(Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "home"))
        relay, phone = await Relay().start(), Phone()
        cleanup.push_async_callback(relay.stop)
        cleanup.push_async_callback(home.stop)
        home.set_up(phone, [relay], created_at=time.time() - 86400, **settings)
        socket = await cleanup.enter_async_context(
            connect(relay.url, compression=None, proxy=None, max_queue=None)
        )
        stopwatch = Stopwatch(socket, relay.url)
        cleanup.callback(asyncio.create_task(stopwatch.read()).cancel)
        yield Rig(home, phone, relay, stopwatch)


def p99(samples):
    return statistics.quantiles(samples, n=100)[98]


def resident_mb(pid):
    return (
        int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    )


def peak_mb(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def cpu_seconds(pid):
    return (
        sum(
            int(task.read_text().split()[0])
            for task in Path(f"/proc/{pid}/task").glob("*/schedstat")
        )
        / 1e9
    )


def children(pid):
    return [
        int(child)
        for task in Path(f"/proc/{pid}/task").glob("*/children")
        for child in task.read_text().split()
    ]
