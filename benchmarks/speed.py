"""The speed table: `python -m benchmarks.speed [PART...]`. Linux only; run it on a quiet machine.

The row for a running model call needs a real Ollama: `.ci/services make bench`.
To compare the round trip with another release's, give its `bro` command in `BRO_BENCH_RELEASE`.
"""

import asyncio
import itertools
import json
import os
import random
import string
import sys
import time
from contextlib import AsyncExitStack, asynccontextmanager
from statistics import median

from benchmarks._rig import children, cpu_seconds, p99, resident_mb, rig
from bro.nostr.keys import Keys
from bro.onboarding import create_owner
from bro.routing.guard import Guard, judge
from tests.support.home import Home
from tests.support.phone import Phone

BUILTIN = {"backend": "builtin"}


def row(measure, result, target, holds):
    print(f"| {measure} | {result} | {target} | {'yes' if holds else 'NO'} |", flush=True)


async def round_trip():
    release = os.environ.get("BRO_BENCH_RELEASE")
    async with rig() as bench, AsyncExitStack() as rivals:
        await bench.home.start()
        phones = [bench.phone, await rivals.enter_async_context(minimal_bot(bench))]
        if release:
            phones.append(await rivals.enter_async_context(released_daemon(bench, release)))
        ours, minimal, *released = await median_round_trips(bench, phones)
    result = f"{ours:.2f} ms against {minimal:.2f} ms: {ours / minimal:.2f} ×"
    row("`#rec` round trip, median", result, "1.5 × the minimal bot", ours <= 1.5 * minimal)
    for theirs in released:
        result = f"{ours:.2f} ms against {theirs:.2f} ms: {ours / theirs:.2f} ×"
        row("The same, against the other release", result, "no slower", ours <= theirs)


async def median_round_trips(bench, phones):
    """They take turns in a shuffled order, so that all meet the same relay and the same noise."""
    chance, samples = random.Random(0), {phone: [] for phone in phones}
    for number in range(550):
        for phone in chance.sample(phones, len(phones)):
            draft = phone.draft(f"#rec note {number}")
            samples[phone].append(await bench.stopwatch.round_trip(draft))
            await asyncio.sleep(0.005)
    return [median(each[50:]) for each in samples.values()]


@asynccontextmanager
async def minimal_bot(bench):
    phone, pipe = Phone(), asyncio.subprocess.PIPE
    arguments = ["-m", "benchmarks._minimal_bot", bench.relay.url, bench.home.folder / "minimal.db"]
    bot = await asyncio.create_subprocess_exec(sys.executable, *arguments, stdin=pipe, stdout=pipe)
    try:
        bot.stdin.write(phone.secret.encode() + b"\n")
        await bot.stdout.readline()
        yield phone
    finally:
        bot.kill()
        await bot.wait()


@asynccontextmanager
async def released_daemon(bench, command):
    phone, home = Phone(), Home(bench.home.folder.with_name("released"))
    home.set_up(phone, [bench.relay], created_at=time.time() - 86400)
    home.daemon_command = [command, "run"]
    try:
        await home.start()
        yield phone
    finally:
        await home.stop()


async def under_load():
    loads = {"a plan": ({}, lambda number: f"#plan {hard_case(number)}")}
    if url := os.environ.get("BRO_TEST_OLLAMA"):
        loads["a model call"] = (
            {"ollama": {"url": url, "model": "bro-test-chat"}},
            lambda n: f"describe {n} castles",
        )
    else:
        row(
            "`#rec` p99 during a model call",
            "not measured: no BRO_TEST_OLLAMA",
            "under 50 ms",
            False,
        )
    for name, (settings, request) in loads.items():
        async with rig(**settings) as bench:
            await bench.home.start()
            samples, numbers = [], itertools.count(2)
            while len(samples) < 500:
                slow = asyncio.create_task(bench.ask(request(next(numbers))))
                while not slow.done():
                    samples.append(await bench.ask("#rec meanwhile"))
                    await asyncio.sleep(0.02)
        row(f"`#rec` p99 during {name}", f"{p99(samples):.1f} ms", "under 50 ms", p99(samples) < 50)


def hard_case(number):
    facts = [f"call_{number}_{each}" for each in range(12)]
    case = {
        "domains": {fact: [False, True] for fact in facts},
        "initial": dict.fromkeys(facts, False),
        "operations": [{"id": f"do_{fact}", "set": {fact: True}} for fact in facts],
        "trace": [{"operation": f"do_{fact}", "status": "unknown"} for fact in facts],
        "compensations": [
            {"id": f"undo_{fact}", "cost": 2, "pre": {fact: True}, "set": {fact: False}}
            for fact in facts
        ],
        "observations": [{"id": f"read_{fact}", "cost": 1, "fields": [fact]} for fact in facts],
        "goal": dict.fromkeys(facts, False),
    }
    return json.dumps(case)


async def margin():
    sentences = [
        "which reminders are still to come",
        "montre un peu ce que tu sais faire",
        "enséñame lo que sabes hacer",
    ]
    async with rig(embedding=BUILTIN) as bench:
        await bench.home.start()
        readings = await bench.home.call("route", texts=sentences)
        assert {reading["via"] for reading in readings} <= {"margin", "close_call"}, readings
        samples = [await bench.ask(sentence) for sentence in sentences * 40]
        for number in range(200):
            await bench.ask(f"#rec the spare key number {number} is under a flower pot")
        await bench.ask("#mem where are the keys")
        worker = max(map(resident_mb, children(bench.home.process.pid)))
    row(
        "Sentence routed by margin, median",
        f"{median(samples):.0f} ms",
        "under 80 ms",
        median(samples) < 80,
    )
    row("Memory, model worker with Qdrant", f"{worker:.0f} MB", "under 400 MB", worker < 400)


async def start():
    async with rig(embedding=BUILTIN) as bench:
        samples = []
        for _ in range(7):
            waiting = asyncio.create_task(bench.ask("#rec hello"))
            await bench.home.start()
            samples.append(await waiting / 1000)
            await bench.home.stop()
    row(
        "Start to first reply, median",
        f"{median(samples):.2f} s",
        "under 1.5 s",
        median(samples) < 1.5,
    )


async def commands():
    async with rig() as bench:
        await bench.home.start()
        for name, text in (("say", "#rec x"), ("send", "hello"), ("guard check", "anything")):
            samples = []
            for _ in range(11):
                started = time.perf_counter()
                assert (await bench.home.bro(*name.split(), text)).code == 0
                samples.append(time.perf_counter() - started)
            row(
                f"`bro {name}`, median",
                f"{median(samples):.2f} s",
                "under 0.4 s",
                median(samples) < 0.4,
            )


async def backlog():
    for name, form, target in (("kind 4", "nip04", 500), ("NIP-17", "nip17", 150)):
        small, large = [await _backlog_rate(form, count) for count in (1000, 10_000)]
        result = f"{small:.0f} a second for 1,000; {large:.0f} for 10,000"
        row(
            f"Backlog, {name}",
            result,
            f"{target} a second, linear",
            min(small, large) >= target and large > 0.8 * small,
        )


async def _backlog_rate(form, count):
    async with rig() as bench:
        await bench.stopwatch.store(bench.notes(count, form))
        await bench.home.start()
        started = time.perf_counter()
        await bench.stopwatch.until(lambda: bench.stopwatch.replies >= count)
        return count / (time.perf_counter() - started)


async def guard():
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(5000)]
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, 5001)))
    texts = [
        " ".join(chance.choices(vocabulary, cum_weights=zipf, k=chance.randint(8, 25)))
        for _ in range(100_200)
    ]
    async with rig() as bench:
        history = Guard.open(bench.home.folder / "guard.db")
        with history._db.transaction():
            entries = [history.add(text) for text in texts[:100_000]]
        queries = texts[-400:]  # half are repeats
        indexed = [_seconds(history.check, text) for text in queries]
        scan = median(_seconds(judge, text, entries, time.time()) for text in queries[::80])
    mean = sum(indexed) / len(indexed)
    result = f"{mean * 1000:.2f} ms (p99 {p99(indexed) * 1000:.2f}); {scan / mean:,.0f} × a scan of ready word sets"
    row(
        "Guard check, 100,000 entries, mean",
        result,
        "under 2 ms, 500 ×",
        mean < 0.002 and scan / mean >= 500,
    )


def _seconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


async def memory():
    async with rig() as bench:
        await bench.home.start()
        sizes = []
        for total in range(500, 50_001, 500):
            await bench.stopwatch.store(bench.notes(500))
            await bench.stopwatch.until(lambda total=total: bench.stopwatch.replies >= total)
            sizes.append(resident_mb(bench.home.process.pid))
    result = f"{sizes[9]:.0f} MB after 5,000 messages; {sizes[-1]:.0f} MB after 50,000"
    row(
        "Memory, daemon",
        result,
        "under 90 MB, flat",
        max(sizes) < 90 and sizes[-1] < 1.05 * sizes[9],
    )


async def idle():
    async with rig(embedding=BUILTIN) as bench:
        await bench.home.start()
        await bench.ask("which reminders are still to come")
        processes = [bench.home.process.pid, *children(bench.home.process.pid)]
        before = sum(map(cpu_seconds, processes))
        await asyncio.sleep(60)
        share = 100 * (sum(map(cpu_seconds, processes)) - before) / 60
    row("Idle, daemon and worker", f"{share:.2f}% of a core", "under 0.5%", share < 0.5)


async def station():
    async with rig(embedding=BUILTIN) as bench:
        phones = [bench.phone, *(Phone() for _ in range(249))]
        for number, phone in enumerate(phones[1:]):
            create_owner(bench.home.paths, Keys(bytes.fromhex(phone.secret)), name=f"owner{number}")
        await bench.home.start()
        for phone in phones:
            await bench.stopwatch.round_trip(phone.draft("#mem"))
        await bench.ask("#rec the keys are in the pot")
        await bench.ask("#mem where are the keys")
        chance, trips = random.Random(0), []
        for draft in [chance.choice(phones).draft(f"#rec note {number}") for number in range(600)]:
            trips.append(asyncio.create_task(bench.stopwatch.round_trip(draft)))
            await asyncio.sleep(1 / 20)
        samples = await asyncio.gather(*trips)
        total = sum(map(resident_mb, [bench.home.process.pid, *children(bench.home.process.pid)]))
    result = f"{total:.0f} MB with the worker; p99 {p99(samples):.0f} ms"
    row(
        "250 owners, 20 commands a second",
        result,
        "under 800 MB; p99 under 100 ms",
        total < 800 and p99(samples) < 100,
    )


PARTS = [round_trip, under_load, margin, start, commands, backlog, guard, memory, idle, station]

if __name__ == "__main__":
    print("| Measure | Result | Target | Holds |\n|---|---|---|---|")
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            asyncio.run(part())
