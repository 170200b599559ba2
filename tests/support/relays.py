"""Real relays (nostr-sdk's), and a scripted stand-in that plays the misbehaving ones."""

import asyncio
import json
import random
import socket
import sys
from contextlib import suppress
from pathlib import Path

from websockets.asyncio.client import connect
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed


def free_port():
    """Below the range that the kernel hands out, so that it is still free when its server starts, or restarts."""
    while True:
        with (
            suppress(OSError),
            socket.create_server(
                ("127.0.0.1", random.SystemRandom().randrange(10_000, 32_000))
            ) as probe,
        ):
            return probe.getsockname()[1]


async def eventually(condition, timeout=30):
    """The condition's first true value. It may be a coroutine function."""
    async with asyncio.timeout(timeout):
        while True:
            value = condition()
            if value := await value if asyncio.iscoroutine(value) else value:
                return value
            await asyncio.sleep(0.02)


class Relay:
    """A real relay in its own process, which `stop` kills. With a `folder`, its events outlive that."""

    def __init__(self, *, folder=None, cap=None, auth=False, notes_per_minute=None):
        self.port = free_port()
        self.url = f"ws://127.0.0.1:{self.port}"
        self._options = json.dumps([self.port, folder and str(folder), cap, auth, notes_per_minute])
        self._process = None

    async def start(self):
        command = [sys.executable, "-m", "tests.support.relay_process", self._options]
        pipe = asyncio.subprocess.PIPE
        self._process = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, cwd=Path(__file__).parents[2]
        )
        assert await self._process.stdout.readline(), "the relay did not start"
        return self

    async def stop(self):
        process, self._process = self._process, None
        if process:
            process.kill()
            process.stdin.close()
            await process.wait()

    async def stored(self, **query):
        async with connect(self.url, max_size=None, proxy=None) as client:
            await client.send(json.dumps(["REQ", "stored", query]))
            events = []
            while (frame := json.loads(await client.recv()))[0] == "EVENT":
                events.append(frame[2])
            return events


def matches(query, event):
    tags = {(f"#{tag[0]}", tag[1]) for tag in event["tags"] if len(tag) > 1}
    return (
        event["kind"] in query.get("kinds", [event["kind"]])
        and event["pubkey"] in query.get("authors", [event["pubkey"]])
        and query.get("since", 0) <= event["created_at"] <= query.get("until", 2**62)
        and all(any((key, value) in tags for value in query[key]) for key in query if key[0] == "#")
    )


class ScriptedRelay:
    """A stand-in that behaves until a test overrides `on_connect`, `on_request`, `on_event` or `on_auth`.

    It checks no signature, so it also carries forgeries.
    """

    def __init__(self):
        self.events = []
        self.frames = []
        self.connections = []
        self._subscriptions = {}
        self._signatures = set()

    async def start(self):
        self._server = await serve(self._serve, "127.0.0.1", 0, max_size=None, compression=None)
        self.url = f"ws://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def stop(self):
        for connection in self.connections:
            connection.transport.abort()
        self._server.close()
        await self._server.wait_closed()

    def received(self, verb):
        return [frame[1:] for frame in self.frames if frame[0] == verb]

    async def send(self, client, *frame):
        await client.send(json.dumps(frame))

    async def add(self, event):
        self.events.append(event)
        self._signatures.add(event["sig"])
        for (client, name), query in list(self._subscriptions.items()):
            if client.state.name == "OPEN" and matches(query, event):
                with suppress(ConnectionClosed):  # that subscriber's death is not the publisher's
                    await self.send(client, "EVENT", name, event)

    async def on_connect(self, client):
        pass

    async def on_request(self, client, name, query):
        self._subscriptions[client, name] = query
        for event in sorted(self.events, key=lambda each: -each["created_at"]):
            if matches(query, event):
                await self.send(client, "EVENT", name, event)
        await self.send(client, "EOSE", name)

    async def on_event(self, client, event):
        await self.send(client, "OK", event["id"], True, "")
        if event["sig"] not in self._signatures:
            await self.add(event)

    async def on_auth(self, client, event):
        await self.send(client, "OK", event["id"], True, "")

    async def _serve(self, client):
        self.connections.append(client)
        handlers = {"REQ": self.on_request, "EVENT": self.on_event, "AUTH": self.on_auth}
        try:
            await self.on_connect(client)
            async for data in client:
                self.frames.append(frame := json.loads(data))
                if frame[0] == "CLOSE":
                    self._subscriptions.pop((client, frame[1]), None)
                else:
                    await handlers[frame[0]](client, *frame[1:])
        except ConnectionClosed:
            pass  # tests kill their clients
