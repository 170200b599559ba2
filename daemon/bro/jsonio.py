"""JSON from outside, read within limits."""

import json
from collections.abc import Iterable
from typing import Any

from bro.errors import InputError

MAX_DEPTH = 64
_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))

# Any value that JSON can hold.
Json = Any


class TooDeep(InputError):
    pass


def dump_json(value: Json) -> str:
    return _COMPACT.encode(value)


def parse_json(text: str | bytes, max_depth: int = MAX_DEPTH) -> Json:
    """Raises `InputError`, naming the place, for anything but JSON at most `max_depth` deep."""
    try:
        value = json.loads(text)
        too_deep = _brackets(text) > max_depth and _is_deeper(value, max_depth)
    except RecursionError:
        too_deep = True
    except json.JSONDecodeError as error:
        raise InputError(
            f"invalid JSON at line {error.lineno}, column {error.colno}: {error.msg}"
        ) from None
    except ValueError as error:
        raise InputError(f"invalid JSON: {error}") from None
    if too_deep:
        raise TooDeep(f"JSON is nested more than {max_depth} levels deep")
    return value


def _brackets(text: str | bytes) -> int:
    if isinstance(text, str):
        return text.count("[") + text.count("{")
    return text.count(b"[") + text.count(b"{")


def _is_deeper(value: Json, depth: int) -> bool:
    level = [value]
    for _ in range(depth + 1):
        containers = [each for each in level if isinstance(each, list | dict)]
        if not containers:
            return False
        level = [child for each in containers for child in _children(each)]
    return True


def _children(container: list[Json] | dict[str, Json]) -> Iterable[Json]:
    return container.values() if isinstance(container, dict) else container
