"""What a sentence costs beside a tag, and what a search costs among many notes.

`python -m benchmarks.sentences [round_trips] [search]`. Linux only; run it on a quiet machine.
"""

import asyncio
import gc
import itertools
import os
import random
import signal
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks._rig import children, resident_mb, rig
from benchmarks.dialogues import DEVELOPMENT, load
from benchmarks.speed import BUILTIN, row
from bro.testing import run_local
from tests.support.shared import DATA

NOTES = 50_000
DIMENSIONS = 384
UNUSUAL = ["gouttière côté nord bouchée", "la remorque grince un peu", "figuier trop près du mur"]


async def round_trips():
    """Each opening message of the development dialogues, in turn with a tag."""
    chats = [each for each in load(DATA / DEVELOPMENT) if each["lang"] == "fr"]
    async with rig(embedding=BUILTIN, owner={"lang": "fr"}) as bench:
        await bench.home.start()
        await bench.ask("#status")
        first = await bench.ask("les volets sont à repeindre un de ces jours")
        woken = [await after_idleness(bench, text) for text in UNUSUAL]
        await bench.ask("#mem volets")
        tags, sentences = [], []
        for number, chat in enumerate(chats):
            tags.append(await bench.ask(f"#rec note {number}"))
            sentences.append(await bench.ask(chat["say"][0]))
        worker = max(map(resident_mb, children(bench.home.process.pid)))
        daemon = resident_mb(bench.home.process.pid)
    tag, sentence = median(tags), median(sentences)
    result = f"{sentence:.0f} ms against {tag:.1f} ms: {sentence / tag:.1f} ×"
    row("A sentence against a tag, median", result, "8 ×", sentence <= 8 * tag)
    slowest = max(woken)
    row("The first sentence after idleness, worst of 3", f"{slowest:.0f} ms", "1 s", slowest < 1000)
    row("The first sentence since the daemon started", f"{first:.0f} ms", "", True)
    row("The worker's memory, with Qdrant", f"{worker:.0f} MB", "400 MB", worker < 400)
    row("The daemon's memory, after sentences", f"{daemon:.1f} MB", "90 MB", daemon < 90)


async def after_idleness(bench, text):
    """The worker is ended, as it is after an idle hour, and this sentence must start it again."""
    await asyncio.sleep(5)  # the last note is indexed
    for pid in children(bench.home.process.pid):
        os.kill(pid, signal.SIGTERM)
    await asyncio.sleep(1)
    milliseconds = await bench.ask(text)
    assert children(bench.home.process.pid), f"the wording alone has settled “{text}”"
    return milliseconds


async def search():
    """The notes' words follow Zipf's law. Their vectors are random, which costs Qdrant the same."""
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices("aeioubcdlmnprst", k=7)) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    texts = [" ".join(chance.choices(vocabulary, cum_weights=weights, k=12)) for _ in range(NOTES)]
    with tempfile.TemporaryDirectory() as scratch:
        async with run_local(Path(scratch, "home"), embedding=BUILTIN) as local:
            fill(local, texts, chance)
            gc.collect()
            gc.freeze()  # as the daemon does once it has started
            await local.say(f"#mem {vocabulary[0]}")
            await local.say("where is the first one?")
            common, rare = vocabulary[0], vocabulary[9000]
            queries = [f"#mem {common}", f"#mem #3 {common}", f"#mem {rare} {rare[:-1]}x"]
            queries.append(f"where is the {rare} {common}?")
            first, second, third = vocabulary[:3]
            queries.append(f"what is the {second} of the {third} {rare[:-1]}xx {first}?")
            stalls = [
                max([await longest_stall(local.say(each)) for _ in range(3)]) for each in queries
            ]
    result = ", ".join(f"{each:.0f}" for each in stalls) + " ms"
    row(f"Longest hold of the event loop, {NOTES:,} notes", result, "50 ms", max(stalls) < 50)


def fill(local, texts, chance):
    import numpy as np

    vectors = np.random.default_rng(1).normal(size=(len(texts), DIMENSIONS)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    model = local.owner.services.embedder.model
    with local.db.transaction():
        rows = [(chance.choice([0, 3]), text) for text in texts]
        local.db.run_many("INSERT INTO notes (slot, text, at) VALUES (?, ?, 0)", rows)
        rows = [(id, model, vector.tobytes()) for id, vector in enumerate(vectors, 1)]
        local.db.run_many("INSERT INTO vectors VALUES ('notes', ?, ?, ?)", rows)


async def longest_stall(work):
    """In milliseconds of this process's CPU, between two turns of the event loop."""
    task, longest = asyncio.ensure_future(work), 0
    while not task.done():
        before = time.process_time()
        await asyncio.sleep(0)
        longest = max(longest, time.process_time() - before)
    await task
    return longest * 1000


if __name__ == "__main__":
    for part in (round_trips, search):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            asyncio.run(part())
