"""What a watch is: its settings, as the manifest holds them, and its place in the database."""

from dataclasses import asdict, dataclass

from bro.jsonio import Json
from bro.text import excerpt
from bro_handlers.watch.posts import keywords
from bro_handlers.watch.posts.items import one_line, text_at

# An object of the manifest. Other programs add keys of their own, so it has no fixed shape.
Fields = dict[str, Json]

_TITLE_LENGTH = 60


@dataclass(frozen=True)
class Source:
    """What is polled.

    `trusted` says that the owner typed the address, or that a private page named it:
    it may then be private. The last three are a page's.
    """

    kind: str
    url: str
    trusted: bool = False
    selector: str = ""
    below: float | None = None
    above: float | None = None

    @classmethod
    def from_json(cls, value: Json) -> "Source | None":
        match value:
            case {"kind": str(kind), "url": str(url)}:
                below, above = (_number(value.get(key)) for key in ("below", "above"))
                return cls(
                    kind,
                    url,
                    value.get("trusted") is True,
                    text_at(value, "selector"),
                    below,
                    above,
                )
        return None

    def to_json(self) -> Fields:
        return {key: value for key, value in asdict(self).items() if value not in ("", None)}

    @property
    def part(self) -> tuple[bool, str, bool, bool]:
        """What is followed at its address. A new value for a limit makes no new watch."""
        return self.kind == "page", self.selector, self.below is None, self.above is None

    @property
    def has_threshold(self) -> bool:
        return self.below is not None or self.above is not None


def _number(value: Json) -> float | None:
    return float(value) if isinstance(value, int | float) and not isinstance(value, bool) else None


@dataclass(frozen=True)
class Entry:
    """A channel's object in the manifest. Others write it too, so it is read leniently."""

    fields: Fields

    @property
    def keywords(self) -> list[str]:
        return self._texts("keywords")

    @property
    def learned_keywords(self) -> list[str]:
        return self._texts("learned_keywords")

    @property
    def learn_messages(self) -> list[str]:
        return self._texts("learn_messages")

    @property
    def learn_from(self) -> str:
        return text_at(self.fields, "learn_from")

    @property
    def title(self) -> str:
        return excerpt(one_line(text_at(self.fields, "title")), _TITLE_LENGTH)

    @property
    def enabled(self) -> bool:
        """The channel's own switch. Its domain has another."""
        return bool(self.fields.get("enabled", True))

    @property
    def always_alert(self) -> bool:
        return bool(self.fields.get("always_alert"))

    @property
    def reports_all(self) -> bool:
        """A scraper's channel starts with no keywords too, but is silent until it has some."""
        return bool(self.fields.get("report_all")) and not self.keywords and not self.learn_from

    @property
    def is_urgent(self) -> bool:
        return self.always_alert or self.fields.get("delivery") == "now"

    @property
    def source(self) -> Source | None:
        return Source.from_json(self.fields.get("source"))

    @property
    def is_page(self) -> bool:
        return text_at(self.fields, "source", "kind") == "page"

    def _texts(self, key: str) -> list[str]:
        value = self.fields.get(key)
        if isinstance(value, str):
            return keywords.split(value)
        return list(filter(None, map(text_at, value))) if isinstance(value, list) else []


@dataclass(frozen=True, slots=True)
class Polled:
    """A watch that has a source to read, by its names alone."""

    number: int
    domain: str
    channel: str


@dataclass(frozen=True)
class Watch:
    number: int
    domain: str
    channel: str
    entry: Entry
    enabled: bool
    needs_baseline: bool

    @property
    def path(self) -> str:
        """What scrapers and the manifest call it."""
        return f"{self.domain} {self.channel}"

    @property
    def name(self) -> str:
        """What the owner calls it."""
        return self.entry.title or self.path
