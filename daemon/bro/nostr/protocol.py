"""The relay protocol (NIP-01, NIP-42) without I/O: frames in, values out."""

from dataclasses import dataclass
from enum import Enum, auto

from bro.errors import InputError
from bro.jsonio import dump_json, parse_json
from bro.nostr.event import Event, Filter, Unreadable
from bro.nostr.keys import Keys
from bro.text import excerpt

MAX_FRAME_BYTES = 2**20
_AUTH_KIND = 22242


class Outcome(Enum):
    ACCEPTED = auto()
    NEEDS_AUTH = auto()
    SLOW_DOWN = auto()
    TRY_LATER = auto()
    NO_ANSWER = auto()
    REFUSED = auto()


_OUTCOME_BY_PREFIX = {
    "duplicate": Outcome.ACCEPTED,
    "auth-required": Outcome.NEEDS_AUTH,
    "rate-limited": Outcome.SLOW_DOWN,
    "blocked": Outcome.REFUSED,
    "invalid": Outcome.REFUSED,
    "pow": Outcome.REFUSED,
    "restricted": Outcome.REFUSED,
    "mute": Outcome.REFUSED,
    "unsupported": Outcome.REFUSED,
}


@dataclass(frozen=True)
class Delivered:
    subscription: str
    event: Event


@dataclass(frozen=True)
class EndOfStored:
    subscription: str


@dataclass(frozen=True)
class Closed:
    subscription: str
    reason: str


@dataclass(frozen=True)
class Receipt:
    event_id: str
    outcome: Outcome
    reason: str


@dataclass(frozen=True)
class Notice:
    text: str


@dataclass(frozen=True)
class Challenge:
    text: str


Frame = Delivered | EndOfStored | Closed | Receipt | Notice | Challenge


def parse_frame(data: str | bytes) -> Frame:
    """Raises `Unreadable` for anything else than the frames above."""
    if len(data) > MAX_FRAME_BYTES:
        raise Unreadable(f"a frame is larger than {MAX_FRAME_BYTES:,} bytes")
    try:
        frame = parse_json(data)
    except InputError as error:
        raise Unreadable(str(error)) from None
    match frame:
        case ["EVENT", str(subscription), event]:
            return Delivered(subscription, Event.from_json(event))
        case ["EOSE", str(subscription), *_]:
            return EndOfStored(subscription)
        case ["CLOSED", str(subscription), *reason]:
            return Closed(subscription, _printable(reason))
        case ["OK", str(event_id), bool(accepted), *reason]:
            words = _printable(reason)
            return Receipt(event_id, Outcome.ACCEPTED if accepted else outcome_of(words), words)
        case ["NOTICE", *text]:
            return Notice(_printable(text))
        case ["AUTH", str(challenge), *_] if challenge.isprintable():
            return Challenge(challenge)
    raise Unreadable("a frame is of no known type")


def outcome_of(refusal: str) -> Outcome:
    """What to do about an OK false or a CLOSED. strfry puts `ERROR: ` before the prefix."""
    prefix = refusal.removeprefix("ERROR: ").partition(":")[0].strip().lower()
    return _OUTCOME_BY_PREFIX.get(prefix, Outcome.TRY_LATER)


def _printable(parts: list[object]) -> str:
    """A relay's words go to logs and terminals: one short line, with no control characters."""
    text = excerpt(str(parts[0]), 200) if parts else ""
    return "".join(filter(str.isprintable, text))


def request_frame(subscription: str, query: Filter) -> str:
    return dump_json(["REQ", subscription, query])


def close_frame(subscription: str) -> str:
    return dump_json(["CLOSE", subscription])


def event_frame(event_json: str) -> str:
    return f'["EVENT",{event_json}]'


def auth_frame(event: Event) -> str:
    return f'["AUTH",{event.to_json()}]'


def auth_event(keys: Keys, url: str, challenge: str, now: float) -> Event:
    return Event.signed(keys, int(now), _AUTH_KIND, [("relay", url), ("challenge", challenge)], "")
