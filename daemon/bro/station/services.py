"""What all the owners of a station share."""

import asyncio
import time
from collections.abc import Iterable

from bro.bus.feature import feature as bus
from bro.clock import Clock
from bro.config import load_settings
from bro.dialogue.feature import feature as dialogue
from bro.errors import InputError
from bro.features.feature import Feature
from bro.features.loading import load_registry
from bro.features.registry import Registry
from bro.jsonio import Json
from bro.models.embedder import Embedder
from bro.models.llm import LanguageModel
from bro.paths import FIRST_OWNER, Paths
from bro.settings import Settings
from bro.station.core import core, negatives


def full_registry(extra: Iterable[Feature] = ()) -> Registry:
    return load_registry([core, negatives, dialogue, bus], list(extra))


class Services:
    def __init__(
        self,
        paths: Paths,
        *,
        registry: Registry | None = None,
        clock: Clock = time.time,
        overrides: Json = None,
    ) -> None:
        self.paths = paths
        self.clock = clock
        self.stands_in = False  # no daemon runs, and one command listens to the relays in its place
        self.daemon_waits = asyncio.Event()  # for that command to hand the lock over
        self.registry = registry or full_registry()
        self._overrides = overrides
        self.settings = self.load_settings()
        self.embedder = Embedder(self.settings, self.registry)
        self.llm = LanguageModel(self.settings.ollama)

    def load_settings(self, owner: str | None = None) -> Settings:
        """The station's settings as the files now stand, or one owner's."""
        files = [self.paths.config, *([self.paths.owner_config(owner)] if owner else [])]
        return load_settings(
            self.registry.settings_class,
            files,
            self._overrides,
            guest=owner not in (None, FIRST_OWNER),
        )

    def reload_settings(self, running: Settings, owner: str | None = None) -> Settings:
        """Raises `InputError` for a new mistake, even in an outside feature's table."""
        settings = self.load_settings(owner)
        for name, mistake in settings.mistaken_tables.items():
            if name not in running.mistaken_tables:
                raise InputError(mistake)
        return settings

    def registry_for(self, settings: Settings) -> Registry:
        """Without the outside features whose table of those settings is wrong."""
        registry = self.registry
        for name, mistake in settings.mistaken_tables.items():
            registry = registry.without(name, f"{mistake}. Mend that, then restart BRO")
        return registry

    def apply(self, settings: Settings) -> None:
        self.settings = settings
        self.llm.settings = settings.ollama
        self.embedder.apply(settings)
