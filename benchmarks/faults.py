"""The long fault run: `python -m benchmarks.faults [COMMANDS [SEED]]`.

SIGTERM or Ctrl-C ends it early, with the counts so far; a second one, at once.
"""

import asyncio
import itertools
import logging
import random
import re
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from benchmarks._stormy_world import StormyWorld
from tests.support.relays import eventually

ROUND = 50  # commands that are shuffled together
STRETCH = 2_500  # commands between two emptyings of the relays
FAULTS_PER_STRETCH = 3
ROUNDS_PER_SIGNAL = 2
REMINDERS = 0.01
SENTENCES = 0.1
PATIENCE = 600
LAST_PATIENCE = 240
LAST_ECHOES = 20  # seconds in which a late double would still be seen


class Run:
    def __init__(self, world, chance, stopped):
        self.world, self.chance, self._stopped = world, chance, stopped
        self.sent = []
        self.expected = {"replies": self.sent, "notes": [], "reminders": [], "signals": []}
        self._faults = itertools.cycle(world.faults)

    async def stretch(self, count):
        """A fault goes on while the next commands are sent."""
        first, rounds, fault = len(self.sent), count // ROUND, None
        fault_rounds = self.chance.sample(range(rounds), min(FAULTS_PER_STRETCH, rounds))
        for number in range(rounds):
            if self._stopped.is_set():
                break
            if number in fault_rounds:
                await (fault or asyncio.sleep(0))
                fault = asyncio.create_task(next(self._faults)())
            await self._round()
            if number % ROUNDS_PER_SIGNAL == 0 and (fault is None or fault.done()):
                await self._signal()
        await (fault or asyncio.sleep(0))
        waiting = self.sent[first:]

        def is_answered():
            while waiting and self.world.phone.replies(waiting[-1]):
                waiting.pop()
            return not waiting

        await eventually(is_answered, PATIENCE)

    async def damage(self):
        """What was lost or doubled, once the last reminders and signals have had their time."""

        async def is_complete():
            await asyncio.sleep(2)
            return not any(self._lost(await self._rung_and_signalled()).values())

        with suppress(TimeoutError):  # what is missing is counted below
            await eventually(is_complete, LAST_PATIENCE)
        phone = self.world.phone
        await asyncio.sleep(LAST_ECHOES)
        notes = await self.world.home.call("memory.list")
        found = await self._rung_and_signalled()
        found["notes"] = _tokens("n", (note["text"] for note in notes))
        found["replies"] = self._replies()
        early = [each.text for each in phone.notices if each.id in phone.from_the_future]
        return self._lost(found) | _doubled(found) | {"rung early": _tokens("r", early).total()}

    def progress(self):
        doubled = _doubled({"replies": self._replies(), "reminders": self._rung()})
        return f"{len(self.sent):,} answered, {sum(doubled.values())} doubled"

    def _lost(self, found):
        return {
            f"lost {kind}": sum(not counts[each] for each in self.expected[kind])
            for kind, counts in found.items()
        }

    def _replies(self):
        return Counter({id: len(self.world.phone.replies(id)) for id in self.sent})

    def _rung(self):
        return _tokens("r", (each.text for each in self.world.phone.notices))

    async def _rung_and_signalled(self):
        world, signals = self.world, Counter()
        for machine, name in ((world.home, "prod@desktop"), (world.peer, "review@laptop")):
            listed = await machine.call("signal.list", all=True, limit=10**6)
            signals.update(each["payload"] for each in listed if each["to"] == name)
        return {"reminders": self._rung(), "signals": signals}

    def _command(self):
        luck, token = self.chance.random(), f"{len(self.sent)}x"
        if luck < REMINDERS:
            self.expected["reminders"].append(f"r{token}")
            return f"#remind in 1 minute r{token}"
        self.expected["notes"].append(f"n{token}")
        if luck < REMINDERS + SENTENCES:
            self.world.injected["sentences"] += 1
            return f"remember that my locker is n{token}"
        return f"#rec n{token}"

    async def _round(self):
        phone, events, copies = self.world.phone, [], []
        for _ in range(ROUND):
            form = self.chance.choice(["nip04", "nip44", "nip17"])
            draft, again = phone.quick_draft(self._command(), form)
            self.sent.append(draft.id)
            events.append(draft.event)
            if self.chance.random() < 0.1:
                copies.append(again())
        self.world.injected["duplicates"] += len(copies)
        self.chance.shuffle(events)
        for wave in (events, copies):
            await asyncio.gather(*map(self._publish, wave))

    async def _publish(self, event):
        """A phone tries again until some relay has it."""
        while True:
            relays = self.chance.sample(self.world.relays, self.chance.randint(1, 2))
            if await self.world.is_taken(event, relays):
                return
            await asyncio.sleep(0.05)

    async def _signal(self):
        world, token = self.world, f"s{len(self.sent)}x"
        routes = [(world.home, "review@laptop"), (world.peer, "prod@desktop")]
        machine, target = self.chance.choice(routes)
        await machine.call("signal.send", type="INFO", to=target, payload=token)
        self.expected["signals"].append(token)


def _tokens(letter, texts):
    return Counter(token for text in texts for token in re.findall(rf"\b{letter}\d+x\b", text))


def _doubled(found):
    return {
        f"doubled {kind}": sum(count > 1 for count in counts.values())
        for kind, counts in found.items()
    }


def _stop_on_signals(stopped):
    task = asyncio.current_task()

    def stop():
        if stopped.is_set():
            task.cancel()
        print("Counting what was sent. Another signal ends the run at once.", file=sys.stderr)
        stopped.set()

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop)


async def run(folder, commands, seed):
    chance = random.Random(seed)
    world, stopped = StormyWorld(folder, chance), asyncio.Event()
    _stop_on_signals(stopped)
    async with AsyncExitStack() as cleanup:
        await world.start(cleanup)
        course, started = Run(world, chance, stopped), time.monotonic()
        while commands - len(course.sent) >= ROUND and not stopped.is_set():
            if course.sent:
                await world.empty_relays()
            try:
                await course.stretch(min(STRETCH, commands - len(course.sent)))
            except TimeoutError:
                print("A reply or a restart is overdue. The log:", world.home.log[-4000:], sep="\n")
                break
            print(f"{time.monotonic() - started:5.0f} s: {course.progress()}", file=sys.stderr)
        damage = await course.damage()
    counts = {kind: len(each) for kind, each in course.expected.items()}
    damage["not sent"] = commands // ROUND * ROUND - len(course.sent)
    return counts | world.injected, damage


def main(commands=100_000, seed=1):
    logging.getLogger("asyncio").setLevel(logging.ERROR)  # relays write to killed daemons
    with tempfile.TemporaryDirectory() as folder:
        try:
            counts, damage = asyncio.run(run(Path(folder), commands, seed))
        except asyncio.CancelledError:
            return "The run was ended before its count."
    print(f"seed {seed}")
    for name, count in (counts | damage).items():
        print(f"{name:>22}: {count:,}")
    return any(damage.values())


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
