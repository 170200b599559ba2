"""The embedder that all owners share, as the daemon sees it.

Prepared in the background, started on demand.
"""

import asyncio
import hashlib
import logging
import time
import tomllib
from dataclasses import astuple
from functools import cache, cached_property
from pathlib import Path
from typing import Protocol

from bro.clock import HOUR, MINUTE, woken
from bro.errors import SWITCHED_OFF, Cause, Unavailable
from bro.jsonio import Json, dump_json
from bro.language.examples import Example
from bro.models.files import DIGEST_FILE, MEANING_FILE, SHIPPED, find_model, pieces_table
from bro.models.intents.supplement import examples_for
from bro.models.intents.wording import SHIPPED_WORDING, SupplementedWording, Wording
from bro.nostr.pacing import backoff
from bro.paths import cache_folder, shipped
from bro.process import Helper
from bro.settings import BUILTIN_MODEL, Settings

log = logging.getLogger(__name__)

_SERVICE = "embedding"
_LONGEST_CALL = 3 * MINUTE
_STEPS = {
    "downloading": "downloading the model, {percent}%",
    "learning": "learning the commands, {percent}%",
}


class Teacher(Protocol):
    """The installed features' example sentences."""

    @property
    def has_outside_examples(self) -> bool: ...
    def examples(self) -> dict[str, list[str]]: ...
    def examples_of(self, *, shipped: bool) -> list[Example]: ...


class Embedder:
    def __init__(self, settings: Settings, teacher: Teacher) -> None:
        self.step = "starting"  # then downloading, learning, ready or failed
        self.percent = 0
        self.trouble = ""
        self._indexed: dict[str, set[int]] = {}
        self._settings = settings
        self._teacher = teacher
        self._wording: Wording = SHIPPED_WORDING
        self._worker: Helper | None = None
        self._turn = asyncio.Lock()
        self._wanted = asyncio.Event()
        self._progressed = asyncio.Condition()
        self._used = asyncio.Event()
        self._reconfigured = asyncio.Event()

    @property
    def model(self) -> str:
        return self._settings.embedding.model_name

    @property
    def wording(self) -> Wording:
        """The shipped models, until an outside feature's examples have been learnt too."""
        return self._wording

    @property
    def uses_server(self) -> bool:
        return bool(self._settings.qdrant.url)

    @property
    def is_off(self) -> bool:
        embedding = self._settings.embedding
        return embedding.backend == "none" or (
            embedding.backend == "ollama" and not self._settings.ollama.url
        )

    @property
    def indexed(self) -> dict[str, set[int]]:
        """The ids that Qdrant is known to hold, by collection.

        They are forgotten with the worker.
        """
        if not self._is_awake:
            self._indexed.clear()
        return self._indexed

    @property
    def thresholds(self) -> dict[str, float]:
        """Scores mean different things for different models, so each has its own."""
        tables = _shipped_thresholds()
        for_model: dict[str, float] = tables["default"] | tables.get(
            self.model.removesuffix(":latest"), {}
        )
        return for_model | self._settings.embedding.thresholds

    def apply(self, settings: Settings) -> None:
        """Take new settings, and start afresh if they concern the embedder."""
        before, self._settings = self._settings, settings
        if (before.embedding, before.qdrant, before.ollama.url) != (
            settings.embedding,
            settings.qdrant,
            settings.ollama.url,
        ):
            self._start_afresh()

    def _start_afresh(self) -> None:
        self.step = "starting"
        self._reconfigured.set()

    @property
    def _is_awake(self) -> bool:
        return self._worker is not None and self._worker.is_alive

    async def run(self, *, eager: bool) -> None:
        """Prepare the model, at once or when first wanted.

        Then stop the worker whenever it has been idle.
        """
        if eager:
            self._wanted.set()
        while True:
            try:
                async with asyncio.TaskGroup() as tasks:
                    serving = tasks.create_task(self._serve())
                    await woken(self._reconfigured)
                    await self._turn.acquire()  # let the call in progress end
                    serving.cancel()
            finally:
                await self._stop_worker()
            vars(self).pop("_setup", None)
            self._turn.release()

    async def _serve(self) -> None:
        if self.is_off:
            return await self._advance("failed", trouble=SWITCHED_OFF)
        await self._wanted.wait()
        await self._prepare()
        while True:
            await woken(self._used)
            await self._stop_when_idle()

    async def ready(self, *, through_download: bool = False, for_intents: bool = True) -> None:
        """Downloading and learning take minutes, so they are waited for only `through_download`.

        Only intents need the learning.
        """
        if self.is_off:
            raise Unavailable(_SERVICE, SWITCHED_OFF, off=True)
        self._wanted.set()
        if self.step == "ready" and not self._is_awake and not self._is_prepared():
            self._start_afresh()  # its cache has been deleted
        usable = ["ready"] if for_intents else ["ready", "learning"]
        slow = [] if through_download else ["downloading", "learning"]
        async with self._progressed:
            await self._progressed.wait_for(lambda: self.step in [*usable, *slow, "failed"])
        if self.step not in usable:
            raise Unavailable(
                _SERVICE, self.trouble or Cause(_STEPS[self.step], percent=self.percent)
            )

    async def call(self, method: str, **arguments: Json) -> Json:
        """Callers take turns, so keep each call short."""
        await self.ready(for_intents=method == "intents")
        async with self._turn:
            self._used.set()
            answer = await self._exchange(method, arguments)
        if "value" not in answer:
            self.trouble = f"{answer['service']}: {answer['reason']}"
            raise Unavailable(answer["service"], answer["reason"])
        self.trouble = ""
        return answer["value"]

    async def _exchange(self, method: str, arguments: Json) -> Json:
        answer = None
        try:
            if self._worker is None or not self._worker.is_alive:
                await self._stop_worker()
                self._worker = await Helper.start("bro.models.worker", self._setup)
            self._worker.send([method, arguments])
            async with asyncio.timeout(_LONGEST_CALL):
                answer = await self._worker.receive()
        except OSError as error:
            return {"service": _SERVICE, "reason": f"the model worker does not answer ({error!r})"}
        finally:
            if answer is None:  # its late answer would be taken for the next caller's
                await self._stop_worker()
        return answer or {"service": _SERVICE, "reason": "the model worker stopped; see the log"}

    async def _prepare(self) -> None:
        delays = backoff(first=30, cap=HOUR)
        while not self._is_prepared():
            await self._advance("learning" if self._has_model() else "downloading")
            trouble = await self._run_preparation()
            if not self._is_prepared():
                log.warning("the embedding model is not available: %s", trouble)
                await self._advance("failed", trouble=trouble)
                await asyncio.sleep(next(delays))
        if self._teacher.has_outside_examples:
            self._wording = SupplementedWording(Path(self._setup["learnt"]))
        await self._advance("ready")

    async def _run_preparation(self) -> str:
        lessons: dict[str, Json] = {}
        if not self._is_built_in:
            lessons["examples"] = self._teacher.examples()
        if self._teacher.has_outside_examples:
            outside, own = (self._teacher.examples_of(shipped=each) for each in (False, True))
            lessons["supplement"] = [astuple(each) for each in examples_for(outside, own)]
        helper = await Helper.start("bro.models.prepare", self._setup | lessons)
        logged_at = 0.0
        try:
            while news := await helper.receive():
                if "error" in news:
                    return str(news["error"])
                await self._advance(news["step"], news["percent"])
                if time.monotonic() - logged_at > 5:
                    log.info("embedding model: %s, %d%%", self.step, self.percent)
                    logged_at = time.monotonic()
        finally:
            await helper.stop()
        return "its preparation stopped; see the log"

    def _has_model(self) -> bool:
        if self._settings.embedding.backend != "builtin":
            return True
        folder = find_model(self.model)
        return folder is not None and pieces_table(folder).exists()

    def _is_prepared(self) -> bool:
        return self._has_model() and Path(self._setup["learnt"], MEANING_FILE).exists()

    async def _advance(self, step: str, percent: int = 0, trouble: str = "") -> None:
        async with self._progressed:
            self.step, self.percent, self.trouble = step, percent, trouble
            self._progressed.notify_all()

    async def _stop_when_idle(self) -> None:
        while True:
            await asyncio.sleep(self._settings.embedding.idle_minutes * MINUTE)
            async with self._turn:
                if not self._used.is_set():
                    return await self._stop_worker()
                self._used.clear()

    async def _stop_worker(self) -> None:
        worker, self._worker = self._worker, None
        self._indexed.clear()
        if worker:
            await worker.stop()

    @property
    def _is_built_in(self) -> bool:
        """Whether this is the model for which the shipped meaning expert was learnt."""
        return self._settings.embedding.backend == "builtin" and self.model == BUILTIN_MODEL

    def _learnt_folder(self) -> Path:
        if self._is_built_in and not self._teacher.has_outside_examples:
            return SHIPPED
        recipe = (SHIPPED / DIGEST_FILE).read_text("utf-8")
        outside = [astuple(each) for each in self._teacher.examples_of(shipped=False)]
        facts = [self._settings.embedding.backend, self.model, recipe, outside]
        digest = hashlib.sha256(dump_json(facts).encode())
        return cache_folder() / f"learnt-{digest.hexdigest()[:16]}"

    @cached_property
    def _setup(self) -> dict[str, Json]:
        settings = self._settings
        return {
            "backend": settings.embedding.backend,
            "model": self.model,
            "learnt": str(self._learnt_folder()),
            "is_supplement": self._is_built_in and self._teacher.has_outside_examples,
            "ollama_url": settings.ollama.url,
            "timeout": settings.ollama.timeout_seconds,
            "qdrant_url": settings.qdrant.url,
            "qdrant_key_file": settings.qdrant.api_key_file,
        }


@cache
def _shipped_thresholds() -> Json:
    return tomllib.loads(shipped("config/thresholds.toml").read_text("utf-8"))
