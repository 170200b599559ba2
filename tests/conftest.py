import gc
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack

import pytest
from hypothesis import settings

from bro.models.files import find_model
from bro.settings import BUILTIN_MODEL
from tests.support.forking import Forker
from tests.support.home import Home
from tests.support.phone import Phone
from tests.support.relays import Relay
from tests.support.shared import service_url

HEAVY_FIXTURES = {"builtin_model", "chromium", "kubo", "ollama", "samples", "whisper"}

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("quick")

# The developer's own BRO must not leak into the tests.
for name in [
    name for name in os.environ if name.startswith("BRO_") and not name.startswith("BRO_TEST_")
]:
    del os.environ[name]

# The tests run side by side, and idle BLAS threads spin.
os.environ["OPENBLAS_NUM_THREADS"] = "1"


def pytest_configure():
    """Temporary files go to memory if there is room, since each commit waits for the disk."""
    memory = "/dev/shm"
    if "TMPDIR" in os.environ or not os.access(memory, os.W_OK):
        return
    if shutil.disk_usage(memory).free > 2**31 and not os.statvfs(memory).f_flag & os.ST_NOEXEC:
        os.environ["TMPDIR"] = tempfile.tempdir = memory


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported now stays to the end, so the garbage collector need never walk it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if HEAVY_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.heavy)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("BRO_TEST_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("A test was skipped, and BRO_TEST_NO_SKIPS is set.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def forker():
    forker = Forker()
    yield forker
    forker.close()


@pytest.fixture(autouse=True)
def _start_by_forking(request, forker):
    if sys.platform != "linux" or request.node.get_closest_marker("cold_start"):
        yield
        return
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess.Popen, "_execute_child", lambda *call: forker.execute(*call))
        yield


@pytest.fixture
async def cleanup():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def started(cleanup):
    """Start a relay or a daemon, and stop it when the test ends."""

    async def start(thing):
        cleanup.push_async_callback(thing.stop)
        return await thing.start()

    return start


@pytest.fixture
async def relay(started):
    return await started(Relay())


@pytest.fixture
async def phone(cleanup):
    """Not connected to any relay yet."""
    phone = Phone()
    cleanup.push_async_callback(phone.stop)
    return phone


@pytest.fixture
async def home(tmp_path, cleanup):
    """Not set up yet."""
    home = Home(tmp_path / "home")
    cleanup.push_async_callback(home.stop)
    return home


@pytest.fixture
async def daemon(home, phone, relay):
    """The real daemon on a real relay, with `phone` connected."""
    await phone.connect(relay)
    return await home.set_up(phone, [relay]).start()


@pytest.fixture(scope="session")
def builtin_model():
    """The `embedding` settings for the real built-in model."""
    if find_model(BUILTIN_MODEL) is None:
        pytest.skip("the embedding model is not downloaded; `make model` does it")
    return {"backend": "builtin"}


@pytest.fixture(scope="session")
def ollama():
    """The `ollama` settings for a real Ollama with a very small chat model. It also serves `bro-test-embed`."""
    return {"url": service_url("BRO_TEST_OLLAMA"), "model": "bro-test-chat"}


@pytest.fixture(scope="session")
def kubo():
    """The `ipfs` settings for a real, offline kubo."""
    return {"url": service_url("BRO_TEST_KUBO"), "gateway": service_url("BRO_TEST_KUBO_GATEWAY")}
