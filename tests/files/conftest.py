import asyncio
import json
import shutil
from importlib import import_module
from importlib.util import find_spec

import pytest

from bro_handlers.files import speech, workers
from bro_handlers.files.worker.protocol import outcome_of
from tests.files.support import Blossom


@pytest.fixture(autouse=True)
def workers_in_threads(request, monkeypatch):
    """The workers' own code, less the start of a process. A real daemon starts real ones."""

    async def exchange(worker, task, seconds):
        work = import_module(f"bro_handlers.files.worker.{worker.module}").work
        outcome = await asyncio.to_thread(outcome_of, work, json.loads(task))
        return json.loads(json.dumps(outcome))

    if "real_workers" not in request.fixturenames:
        monkeypatch.setattr(workers.Worker, "_exchange", exchange)


@pytest.fixture
def real_workers():
    """For a test of what their limits contain."""


@pytest.fixture
def server():
    blossom = Blossom()
    yield blossom
    blossom.stop()


@pytest.fixture
async def bro(local_with):
    return await local_with(files={"private_addresses": True})


@pytest.fixture
async def live(home, phone, relay):
    """The real daemon on a real relay, which may fetch from the stand-in."""
    await phone.connect(relay)
    return await home.set_up(phone, [relay], files={"private_addresses": True}).start()


@pytest.fixture
def samples():
    if not all(map(find_spec, ("PIL", "pypdfium2", "av"))) or not shutil.which("tesseract"):
        pytest.skip("this needs `make extras`, and tesseract")
    from tests.files import samples

    return samples


@pytest.fixture
def whisper():
    if not speech.is_downloaded("openai/whisper-base"):
        pytest.skip("the speech model is not downloaded; `make extras model` does it")
