"""Transcription's time against the clip's length on one core, its memory, and the daemon's own."""

import asyncio
import os
import resource
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks._rig import peak_mb
from bro_handlers.files import speech, workers
from bro_handlers.files.settings import FilesSection
from bro_handlers.files.worker.protocol import Heard, Listen
from tests.files import samples
from tests.files.support import Blossom, amethyst
from tests.support.home import Home
from tests.support.phone import Phone
from tests.support.relays import Relay
from tests.support.shared import DATA

RUNS = 5
MODEL = FilesSection().speech_model


def clip_of(seconds):
    """The two English clips, end to end, over and over."""
    spoken = np.concatenate(
        [samples.samples_of(path) for path in sorted(DATA.glob("speech/en *.wav"))]
    )
    return samples.recorded(np.resize(spoken, 16_000 * seconds), "opus")


async def transcription(folder, seconds):
    """Each run is a new process, as each voice note is: the times include loading the model."""
    path = folder / "clip.ogg"
    path.write_bytes(clip_of(seconds))
    task = Listen(str(path), str(speech.model_folder(MODEL)), "en", 600, 1)
    elapsed, used = [], []
    for _ in range(RUNS):
        started, before = time.perf_counter(), sum(os.times()[2:4])
        heard = await workers.SPEECH.run(task, Heard, seconds=600)
        elapsed.append(time.perf_counter() - started)
        used.append(sum(os.times()[2:4]) - before)
        assert "timer" in heard.text, heard
    took, cpu = statistics.median(elapsed), statistics.median(used)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(
        f"{seconds} s clip: {took:.1f} s ({took / seconds:.2f} of its length), {cpu:.1f} s of CPU, peak {peak:.0f} MB"
    )


async def daemon_memory(folder):
    relay, phone, server, home = await Relay().start(), Phone(), Blossom(), Home(folder / "home")
    try:
        await phone.connect(relay)
        await home.set_up(
            phone, [relay], files={"private_addresses": True, "blossom": [server.url]}
        ).start()
        await phone.ask("#rec milk")
        print(
            f"The daemon's peak (target: 90 MB)\n  {'a tag':20}{peak_mb(home.process.pid):.1f} MB"
        )
        for name, message in {
            "a photo": amethyst(server, samples.photographed(), "image/jpeg"),
            "a 45 MB file": amethyst(server, os.urandom(45 * 10**6), "video/mp4"),
            "their export": {"text": "#export"},
            "a voice note": amethyst(server, clip_of(10), "audio/ogg"),
        }.items():
            reply = (await phone.ask(**message, timeout=300)).text
            assert reply.startswith("✅") or "🎤" in reply, reply
            print(f"  {name:20}{peak_mb(home.process.pid):.1f} MB")
    finally:
        server.stop()
        for each in (home, phone, relay):
            await each.stop()


async def main():
    if not speech.is_downloaded(MODEL):
        await speech.download(MODEL)
    print(f"Load before the run: {os.getloadavg()[0]:.1f}")
    cores = os.sched_getaffinity(0)
    with tempfile.TemporaryDirectory() as folder:
        os.sched_setaffinity(0, [min(cores)])
        for seconds in (3, 10, 60):
            await transcription(Path(folder), seconds)
        os.sched_setaffinity(0, cores)
        await daemon_memory(Path(folder))


if __name__ == "__main__":
    asyncio.run(main())
