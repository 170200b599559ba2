"""What the daemon and a worker say to each other: one task in, and one result out, as JSON."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, TypedDict

from bro.attachments import FileLink, Medium

# Those of one of the dataclasses below.
Fields = dict[str, Any]
Work = Callable[[Fields], Any]


class Trouble(Exception):
    """Why a file cannot be fetched or read: the `key` of a reply, and its `values`."""

    def __init__(self, key: str, /, **values: str | float) -> None:
        super().__init__(key)
        self.key = key
        self.values = values


@dataclass(frozen=True)
class Fetch:
    """The file is written to `target`, with the suffix of its format added."""

    link: FileLink
    target: str
    max_bytes: int
    seconds: float
    trusted: bool


@dataclass(frozen=True)
class Fetched:
    """`age` is for how many seconds the server has had it, if it says."""

    medium: Medium
    type: str
    suffix: str
    size: int
    age: float = 0


@dataclass(frozen=True)
class Upload:
    """Unless it is `trusted`, the `host` of the `url` must not be a private one."""

    path: str
    url: str
    host: str
    headers: dict[str, str]
    seconds: float
    trusted: bool


@dataclass(frozen=True)
class Uploaded:
    status: int
    reason: str
    body: str


@dataclass(frozen=True)
class Probe:
    url: str
    seconds: float
    trusted: bool


@dataclass(frozen=True)
class Probed:
    works: bool


@dataclass(frozen=True)
class Read:
    path: str
    medium: Medium
    lang: str


@dataclass(frozen=True)
class Words:
    """`remark` is the key of a reply that says what was left unread, with its `values`."""

    text: str
    remark: str = ""
    values: dict[str, str | float] = field(default_factory=dict)


@dataclass(frozen=True)
class Listen:
    """With no `model`, the recording is only measured."""

    path: str
    model: str | None
    lang: str
    longest_seconds: float
    threads: int


@dataclass(frozen=True)
class Heard:
    text: str
    seconds: float


Task = Fetch | Upload | Probe | Read | Listen


class Outcome(TypedDict, total=False):
    """A `result`, or else the key of a `trouble` and its `values`."""

    result: Fields
    trouble: str
    values: dict[str, str | float]


def outcome_of(work: Work, task: Fields) -> Outcome:
    try:
        return Outcome(result=asdict(work(task)))
    except Trouble as trouble:
        return Outcome(trouble=trouble.key, values=trouble.values)
    except MemoryError:
        return Outcome(trouble="too_heavy", values={})


def serve(work: Work) -> None:
    """Be a worker: give the task's fields to `work`, and print the dataclass that it returns."""
    print(json.dumps(outcome_of(work, json.load(sys.stdin))))
