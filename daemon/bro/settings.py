"""The core's settings. `config/bro.example.toml` explains each."""

import re
import socket
from typing import Annotated, Any, ClassVar, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from bro.catalog import LANGUAGES as LANGUAGES
from bro.catalog import Language as Language
from bro.jsonio import parse_json
from bro.nostr import relay_lists

PUBLIC_RELAYS = ("wss://nos.lol", "wss://relay.primal.net", "wss://relay.0xchat.com")
LOCAL_RELAY = "ws://127.0.0.1:7777"
BUILTIN_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def _listed(value: object) -> object:
    if not isinstance(value, str):
        return value
    return parse_json(value) if value.lstrip().startswith("[") else value.replace(",", " ").split()


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; write it as Europe/Paris") from None
    return name


def _service_url(url: str) -> str:
    if url and (urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname):
        raise ValueError(
            f'{url!r} is not an address; write it as http://127.0.0.1:1234, or "" to switch it off'
        )
    return url.rstrip("/")


def _with_qdrants_port(url: str) -> str:
    """Plain HTTP with no port means Qdrant's own. HTTPS means 443, where a proxy stands."""
    parts = urlsplit(url)
    if parts.scheme == "http" and parts.port is None:
        return parts._replace(netloc=f"{parts.netloc}:6333").geturl()
    return url


def _instance_name(name: str) -> str:
    if not re.fullmatch(r"[\w.-]+@[\w.-]+", name):
        raise ValueError(f"{name!r} is not an instance name; write it as prod@desktop")
    return name


def default_instance_name() -> str:
    host = re.sub(r"[^\w-]", "", socket.gethostname().partition(".")[0]).lower()
    return f"prod@{host or 'home'}"


# A setting that is an http or https address, or empty to switch a service off.
ServiceUrl = Annotated[str, AfterValidator(_service_url)]
RelayUrl = Annotated[str, AfterValidator(relay_lists.normalise)]
# A list of words, which the environment may give as JSON or separated by commas.
Words = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_listed)]


class Section(BaseModel):
    """One table of `bro.toml`. A feature subclasses it, with a default for every key."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, allow_inf_nan=False
    )

    @classmethod
    def is_inherited(cls, key: str) -> bool:
        """Whether a station's other owners take this `key` from the captain's `bro.toml`."""
        return False


class SharedSection(Section):
    """A table that a station's owners inherit, except the captain's `personal` keys."""

    personal: ClassVar[frozenset[str]] = frozenset()

    @classmethod
    def is_inherited(cls, key: str) -> bool:
        """Every `key` is."""
        return key not in cls.personal


class OwnerSection(SharedSection):
    lang: Language = "en"
    timezone: Annotated[str, AfterValidator(_zone)] = "UTC"


class InstanceSection(SharedSection):
    name: Annotated[str, AfterValidator(_instance_name)] = Field(
        default_factory=default_instance_name
    )


class RelaysSection(SharedSection):
    urls: Annotated[
        tuple[RelayUrl, ...], NoDecode, BeforeValidator(_listed), Field(min_length=1)
    ] = PUBLIC_RELAYS
    timeout_seconds: float = Field(default=20, gt=0)
    keepalive_seconds: float = Field(default=45, gt=0)


class DmSection(SharedSection):
    format: Literal["auto", "nip04", "nip44", "nip17"] = "auto"
    prefix: str = ""
    ttl_days: float = Field(default=7, gt=0, le=3650)


class LimitsSection(SharedSection):
    messages_per_minute: int = Field(default=60, ge=0)
    publishes_per_minute: float = Field(default=30, ge=0)
    message_characters: int = Field(default=32_000, gt=0)
    confirm_seconds: float = Field(default=300, gt=0)
    progress_seconds: float = Field(default=10, gt=0)


class GuardSection(SharedSection):
    threshold: float = Field(default=0.85, ge=0.1, le=1)
    chat_minutes: float = Field(default=10, ge=0)
    watch_days: float = Field(default=30, ge=0)
    agents_days: float = Field(default=30, ge=0)


class EmbeddingSection(SharedSection):
    backend: Literal["builtin", "ollama", "none"] = "builtin"
    model: str = ""
    idle_minutes: float = Field(default=60, gt=0)
    thresholds: dict[str, float] = {}

    @property
    def model_name(self) -> str:
        return self.model or (BUILTIN_MODEL if self.backend == "builtin" else "nomic-embed-text")


class QdrantSection(SharedSection):
    url: Annotated[ServiceUrl, AfterValidator(_with_qdrants_port)] = ""
    api_key_file: str = ""


class OllamaSection(SharedSection):
    url: ServiceUrl = "http://127.0.0.1:11434"
    model: str = "qwen2.5:3b"
    timeout_seconds: float = Field(default=120, gt=0)
    queue: int = Field(default=8, gt=0)


class IpfsSection(SharedSection):
    url: ServiceUrl = "http://127.0.0.1:5001"
    gateway: ServiceUrl = "https://ipfs.filebase.io"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="BRO_", env_nested_delimiter="__", extra="forbid", frozen=True
    )

    @classmethod
    def settings_customise_sources(
        cls, *_: Any, **sources: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # `bro.config` merges the environment itself, to say where a value is from.
        return (sources["init_settings"],)

    # Those of outside features. A mistake in one stops that feature, and not BRO.
    outside_tables: ClassVar[frozenset[str]] = frozenset()
    _mistaken_tables: dict[str, str] = {}
    # The tables that no installed feature reads. `bro.config` fills it.
    _ignored_tables: tuple[str, ...] = ()

    @property
    def ignored_tables(self) -> tuple[str, ...]:
        return self._ignored_tables

    @property
    def mistaken_tables(self) -> dict[str, str]:
        """What is wrong in outside features' tables, by name. Their defaults stand in for them."""
        return self._mistaken_tables

    owner: OwnerSection = OwnerSection()
    instance: InstanceSection = InstanceSection()
    relays: RelaysSection = RelaysSection()
    dm: DmSection = DmSection()
    limits: LimitsSection = LimitsSection()
    guard: GuardSection = GuardSection()
    embedding: EmbeddingSection = EmbeddingSection()
    qdrant: QdrantSection = QdrantSection()
    ollama: OllamaSection = OllamaSection()
    ipfs: IpfsSection = IpfsSection()
