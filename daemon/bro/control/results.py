"""What the core's operations and commands give. These are also the keys that `--json` prints."""

from typing import Literal, TypedDict


class RelayStatus(TypedDict):
    """One relay, however many keys connect to it. `troubles` are in its own words."""

    url: str
    connected: bool
    troubles: list[str]
    dropped_frames: int


class Queues(TypedDict):
    """How many things of each kind are waiting."""

    commands: int
    held: int
    jobs: int
    outbox: int
    questions: int


class Undelivered(TypedDict):
    """How many events ended without reaching any relay, and why the last one did."""

    count: int
    reason: str | None


class ModelStatus(TypedDict):
    """`state` is "off", "ready", "failed" or a step on the way. `trouble` may be empty."""

    state: str
    trouble: str
    model: str


class EmbeddingStatus(ModelStatus):
    """`percent` is of the download or the learning."""

    percent: int


class StatusReport(TypedDict):
    """How one owner's BRO is doing.

    `ignored` counts messages by reason, `skipped_features` gives each one's cause, and `features`
    holds the lines of the `status` hooks.
    """

    owner: str
    instance: str
    mode: str
    npub: str
    running: bool
    stepped_down: bool
    troubles: list[str]
    relays: list[RelayStatus]
    queues: Queues
    undelivered: Undelivered
    ignored: dict[str, int]
    embedding: EmbeddingStatus
    llm: ModelStatus
    skipped_features: dict[str, str]
    features: list[str]


class Said(TypedDict):
    reply: str


class Routed(TypedDict):
    text: str
    command: str | None
    via: str
    fallback: str | None
    margin: float | None


class Bell(TypedDict):
    npub: str


class Greeted(TypedDict):
    delivered: bool
    has_dm_relays: bool
    has_lists: bool


class Joined(TypedDict):
    home: str


class Rekeyed(TypedDict):
    shut_out: list[str]


class ListedMember(TypedDict):
    instance: str
    role: Literal["home", "peer"]
    last_heard: str | None
    unconfirmed: int


class TakenOver(TypedDict):
    resumed: bool
    held: int


class ListedOwner(TypedDict):
    name: str
    npub: str
    bro_npub: str
    captain: bool
