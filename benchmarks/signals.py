"""Signals between two real daemons: send-to-wake, and a burst from both sides. Then a long list."""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from contextlib import AsyncExitStack, closing
from pathlib import Path

from bro.client import new_request, socket_address, unwrap
from bro.testing import quiet_settings, run_local
from bro_handlers.signals.rules.model import Signal
from bro_handlers.signals.store import records
from tests.support.home import Home
from tests.support.phone import Phone
from tests.support.relays import Relay, eventually

TARGET_MS = 50


async def call(home, operation, **arguments):
    """Through the control socket, as a running `bro mcp` does."""
    with socket_address(home.paths.socket) as address:
        reader, writer = await asyncio.open_unix_connection(address, limit=2**26)
    with closing(writer):
        writer.write(json.dumps(new_request(operation, arguments, owner="main")).encode() + b"\n")
        return unwrap(json.loads(await reader.readline()))


async def two_daemons(stack, folder):
    relay = await Relay().start()
    stack.push_async_callback(relay.stop)
    desktop = Home(folder / "desktop").set_up(
        Phone(), [relay], signals={"instances": ["build@desktop"]}
    )
    laptop = Home(folder / "laptop")
    laptop.configure(**quiet_settings([relay], instance={"name": "review@laptop"}))
    await desktop.bro("peer", "invite", folder / "invitation")
    await laptop.bro("init", "--join", folder / "invitation", "--yes")
    for each in (desktop, laptop):
        stack.push_async_callback(each.stop)
        await each.start()
    await eventually(lambda: call(desktop, "peer.list"))
    return desktop, laptop


async def send_to_wake(sender, receiver):
    waiting = asyncio.create_task(call(receiver, "signal.wait", timeout=30))
    await asyncio.sleep(0.05)  # so that the receiver really is waiting
    started = time.perf_counter()
    sending = asyncio.create_task(
        call(sender, "signal.send", type="READY_FOR_REVIEW", to="review@laptop")
    )
    woken = await waiting
    elapsed = time.perf_counter() - started
    assert woken == await sending
    await call(receiver, "signal.ack", id=woken["id"])
    return elapsed * 1000


async def burst(desktop, laptop, count):
    routes = [(desktop, "review@laptop"), (laptop, "build@desktop")] * (count // 2)

    async def all_arrived():
        return all(
            [
                len(await call(each, "signal.list", pending=True)) == len(routes)
                for each in (desktop, laptop)
            ]
        )

    started = time.perf_counter()
    await asyncio.gather(*(call(each, "signal.send", type="INFO", to=to) for each, to in routes))
    await eventually(all_arrived, 120)
    return time.perf_counter() - started


async def listing(count):
    """In CPU time, with every signal unacknowledged and the hourly pruning yet to come."""
    with tempfile.TemporaryDirectory() as folder:
        async with run_local(Path(folder, "home")) as local:
            fields = {"sender": "build@desktop", "target": "prod@desktop", "type": "INFO"}
            with local.db.transaction():
                for number in range(count):
                    id, at = f"sig-20270108-{number:03d}@desktop", local.clock() - number
                    signal = Signal(id=id, about="", payload="hello", at=at, **fields)
                    records.keep_signal(local.db, signal, told=True)
            for name, work in {
                "the first page": lambda: local.call("signal.list"),
                "an agent's first page": lambda: local.call("signal.list", **{"as": "prod"}),
                "the last page": lambda: local.call("signal.list", offset=count - 500),
                "a wait": lambda: local.call("signal.wait", timeout=0),
                "#signals": lambda: local.say("#signals"),
            }.items():
                started = time.process_time()
                assert await work()
                print(f"{count:,} signals, {name}: {1000 * (time.process_time() - started):.0f} ms")


async def main(rounds, count):
    async with AsyncExitStack() as stack:
        desktop, laptop = await two_daemons(
            stack, Path(stack.enter_context(tempfile.TemporaryDirectory()))
        )
        times = sorted([await send_to_wake(desktop, laptop) for _ in range(rounds)])
        median, slow = statistics.median(times), times[int(0.99 * (len(times) - 1))]
        print(
            f"send to wake, {rounds} signals: median {median:.1f} ms (target {TARGET_MS}), p99 {slow:.1f} ms"
        )
        print(
            f"{count} signals at once from both sides: all arrived in {await burst(desktop, laptop, count):.2f} s"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--burst", type=int, default=200)
    parser.add_argument("--listed", type=int, default=50_000)
    options = parser.parse_args()
    asyncio.run(main(options.rounds, options.burst))
    asyncio.run(listing(options.listed))
