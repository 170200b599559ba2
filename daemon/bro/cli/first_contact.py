"""What an interactive `bro init` checks, offers and shows."""

import asyncio
import sys
import time
from collections.abc import Sequence

from bro import client
from bro.cli.interview import ENGLISH, Interview, show
from bro.control.results import Greeted
from bro.nostr.connection import Patience, RelayError, RequestRefused, open_relay
from bro.nostr.keys import Keys
from bro.nostr.relay_lists import is_loopback
from bro.paths import Paths

_PATIENCE = Patience(answer=5)


def check_relays(urls: Sequence[str], keys: Keys, talk: Interview = ENGLISH) -> bool:
    """Say how each relay answers. True if any does."""

    async def check_all() -> list[str | None]:
        return await asyncio.gather(*(_trouble_with(url, keys, talk) for url in urls))

    talk.tell("checking_relays")
    troubles = asyncio.run(check_all())
    for url, trouble in zip(urls, troubles, strict=True):
        show(trouble or f"✓ {url}")
    if all(troubles):
        talk.tell("no_relay")
    return not all(troubles)


def wants_bell(talk: Interview = ENGLISH) -> bool:
    talk.tell("why_a_bell")
    return talk.confirm(talk.text("bell"), default=True)


def show_contact(npub: str, name: str, talk: Interview = ENGLISH) -> None:
    import segno

    talk.tell("scan", name=name)
    segno.make(f"nostr:{npub}", error="l").terminal(sys.stderr, compact=True, border=2)
    show(npub)
    talk.tell("follow_to_ring")


def greet(paths: Paths, urls: Sequence[str] = (), talk: Interview = ENGLISH) -> None:
    result: Greeted = client.call("greet", paths=paths)
    talk.tell("greeting_sent" if result["delivered"] else "greeting_waits")
    talk.tell("apps")
    if urls and not result["has_lists"]:
        talk.tell("no_shared_relay", relays=", ".join(urls))
    if not result["has_dm_relays"]:
        talk.tell("no_dm_list")
    if urls and all(map(is_loopback, urls)):
        talk.tell("only_loopback")


async def _trouble_with(url: str, keys: Keys, talk: Interview) -> str | None:
    try:
        async with open_relay(url, keys, time.time, _PATIENCE) as connection:
            try:
                await connection.fetch({"kinds": [4], "#p": [keys.public], "limit": 1})
            except RequestRefused as refusal:
                return talk.text("relay_refuses", url=url, cause=refusal)
    except RelayError as error:
        return talk.text("relay_fails", url=url, cause=error)
    return None
