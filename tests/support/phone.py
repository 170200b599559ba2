"""The owner's phone, on real relays. All its cryptography is nostr-sdk's, none of it BRO's."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass

import nostr_sdk as sdk
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from bro import testing


@dataclass
class Received:
    id: str
    text: str
    form: str
    author: str
    created_at: int
    tags: list
    event: dict
    relays: set

    def tag(self, name):
        return next((tag[1] for tag in self.tags if tag[0] == name), None)


class Phone(testing.Phone):
    def __init__(self, keys=None, peer=None):
        super().__init__(keys, peer)
        self.inbox = {}  # BRO's messages, by id
        self._by_request = {}
        self._opened = {}
        self._sockets = {}
        self._tasks = []
        self._receipts = {}
        self._changed = asyncio.Condition()

    # Writing

    async def publish(self, event, relays=None):
        """Send to the given relays, or to all that are up, and wait for their OKs."""
        urls = [relay.url for relay in relays] if relays else list(self._sockets)
        for url in urls:
            await self._wait(lambda url=url: url in self._sockets, 10)
            with suppress(ConnectionClosed):  # a relay that has just died gives no receipt
                await self._sockets[url].send(json.dumps(["EVENT", event]))
        keys = [(url, event["id"]) for url in urls]
        await self._wait(
            lambda: all(key in self._receipts or key[0] not in self._sockets for key in keys), 30
        )
        return [self._receipts.pop(key, None) for key in keys]

    async def send(self, text, form="nip04", *, relays=None, **options):
        draft = self.draft(text, form, **options)
        await self.publish(draft.event, relays)
        return draft.id

    async def ask(self, text, form="nip04", *, timeout=30, **options):
        return await self.reply_to(await self.send(text, form, **options), timeout)

    # Reading

    def replies(self, message_id):
        return self._by_request.get(message_id, [])

    @property
    def notices(self):
        return self.replies(None)

    async def reply_to(self, message_id, timeout=30):
        return (await self._wait(lambda: self.replies(message_id), timeout))[0]

    async def notice(self, containing="", timeout=30):
        return (
            await self._wait(
                lambda: [each for each in self.notices if containing in each.text], timeout
            )
        )[0]

    async def settle(self):
        """Wait until all that was sent so far has had its chance of a reply: BRO answers in order."""
        for form in ("nip04", "nip17"):
            await self.ask("#pauses", form, at=time.time() + 1)

    # Connections

    async def connect(self, *relays):
        """Listen to these relays, reconnecting to any that restarts."""
        self._tasks += [asyncio.create_task(self._listen(relay.url)) for relay in relays]
        await self._wait(lambda: all(relay.url in self._sockets for relay in relays), 10)
        return self

    async def stop(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._tasks.clear()

    async def _listen(self, url):
        while True:
            try:
                async with connect(url, max_size=None, proxy=None, close_timeout=0.2) as socket:
                    await self._read(url, socket)
            except (OSError, WebSocketException):
                await asyncio.sleep(0.05)  # the relay is down, as the test intends
            finally:
                self._sockets.pop(url, None)
            async with self._changed:
                self._changed.notify_all()

    async def _read(self, url, socket):
        request = json.dumps(["REQ", "inbox", {"kinds": [4, 1059], "#p": [self.public]}])
        await socket.send(request)
        async for data in socket:
            match json.loads(data):
                case ["EVENT", _, event]:
                    self._take(url, event)
                case ["EOSE", _]:
                    self._sockets[url] = socket
                case ["OK", event_id, *result]:
                    self._receipts[url, event_id] = result
                case ["AUTH", challenge]:
                    proof = self.sign(22242, "", [["relay", url], ["challenge", challenge]])
                    await socket.send(json.dumps(["AUTH", proof]))
                    await socket.send(request)
            async with self._changed:
                self._changed.notify_all()

    def _take(self, url, event):
        if event["id"] not in self._opened:
            self._opened[event["id"]] = self._open(event)
        if message := self._opened[event["id"]]:
            if message.id not in self.inbox:
                self.inbox[message.id] = message
                self._by_request.setdefault(message.tag("e"), []).append(message)
            self.inbox[message.id].relays.add(url)

    def _open(self, event):
        if event["kind"] == 4 and ["client", "bro"] not in event["tags"]:
            return None
        signed = sdk.Event.from_json(json.dumps(event))
        if not signed.verify():
            return None
        if event["kind"] == 4:
            form = "nip04" if "?iv=" in event["content"] else "nip44"
            decrypt = self.keys.nip04_decrypt if form == "nip04" else self.keys.nip44_decrypt
            inner, text = event, decrypt(signed.author(), event["content"])
        else:
            try:
                inner = json.loads(
                    sdk.UnwrappedGift.from_gift_wrap(self.keys, signed).rumor().as_json()
                )
            except sdk.NostrSdkError:
                return None  # a wrap that a test has broken on purpose
            form, text = "nip17", inner["content"]
        if ["client", "bro"] not in inner["tags"]:
            return None
        return Received(
            inner["id"],
            text,
            form,
            inner["pubkey"],
            inner["created_at"],
            inner["tags"],
            event,
            set(),
        )

    async def _wait(self, condition, timeout):
        async with asyncio.timeout(timeout), self._changed:
            return await self._changed.wait_for(condition)
