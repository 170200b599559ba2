"""Writes this release's state folder to tests/fixtures/, with something of every feature in it."""

import asyncio
import shutil
import sys
import tempfile
from pathlib import Path

import nostr_sdk as sdk

from bro.testing import run_local
from tests.support.phone import Phone

FIXTURES = Path(__file__).parents[1] / "fixtures"
SECRET = (
    f"{7:064x}"  # known to all, and left out of the folder so that no scanner takes it for a leak
)


def fixture_phone():
    return Phone(sdk.Keys.parse(SECRET))


async def fill(local):
    messages = [
        "#rec le code du portail est 4512",
        "#rec #3 oat milk",
        "#pause roadworks until 2031-01-01 09:00",
        "#remind every monday at 9:00 bins",
        "#checkpoint paint the shed",
        "#plan double-charge",
        "#bell on",
        "#remind every day at 8:00 and 20:00 for 2 days drops",
        "#list diy add glue, rope",
        "#list diy done glue",
    ]
    for text in messages:
        reply = await local.dm(text)
        assert not reply.text.startswith("🤔"), reply.text
    await local.call(
        "watch.ensure",
        account="forum.example.org",
        channel="new_topics",
        fields={"keywords": ["compost"]},
    )
    await local.call("guard.add", text="migrate the billing database", id="task-1")
    await local.call("peer.invite")
    local.db.set_fact(
        "fixture.replay", (replay := local.phone.draft("#rec once only", at=local.clock())).event
    )
    await local.deliver(replay.event)
    await local.dm("#reset #3")


async def main(version):
    with tempfile.TemporaryDirectory() as folder:
        async with run_local(Path(folder, "home"), phone=fixture_phone()) as local:
            await fill(local)
        shutil.copytree(
            Path(folder, "home"), FIXTURES / version, ignore=shutil.ignore_patterns("key", "inbox")
        )


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
