"""The planner's own tables of the language files, for the terminal, the page and the chat alike."""

import json
from functools import partial
from typing import NamedTuple

from bro.catalog import Catalog, decimal_mark
from bro.errors import BroError, InputError
from bro.text import excerpt

CATALOG = Catalog("bro_handlers.planner")


def phrase(lang: str, table: str, key: str, /, **values: object) -> str:
    text = CATALOG.phrase(lang, key, values, table)
    if text is None:
        raise KeyError(f"the planner has no sentence named {table}.{key}")
    return text


def quoted(value: object) -> str:
    """A piece of a case, on one short line, in a form that tells "0" from 0 and from false."""
    return excerpt(json.dumps(value, ensure_ascii=False).encode(errors="replace").decode(), 60)


def figure(number: float, lang: str) -> str:
    """With two decimals at most, and the language's decimal mark."""
    text = f"{number:.2f}".rstrip("0").removesuffix(".")
    return text.replace(".", decimal_mark(lang))


def inside(place: str, key: str) -> str:
    """The place of a key of the object at `place`."""
    return f"{place}.{excerpt(key, 60)}" if place else excerpt(key, 60)


class Position(NamedTuple):
    """Both count from 1, in characters."""

    line: int
    column: int

    @classmethod
    def of(cls, text: str, offset: int) -> "Position":
        return cls(text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))


class InvalidCase(InputError):
    """`problem` is a key of the `problems` table; `guess` is the nearest valid spelling.

    Whoever has the case's text sets `position`, and `cites_line` if the place does not suffice.
    """

    def __init__(
        self, place: str, problem: str, guess: str | None = None, /, **values: object
    ) -> None:
        super().__init__(place, problem)
        self.place, self.problem, self.guess, self.values = place, problem, guess, values
        self.key: str | None = None  # the key at fault, inside the place
        self.position: Position | None = None
        self.cites_line = False

    def __str__(self) -> str:
        return self.explain("en")

    def at(self, position: Position, *, cited: bool = True) -> "InvalidCase":
        self.position, self.cites_line = position, cited
        return self

    def explain(self, lang: str) -> str:
        say = partial(phrase, lang, "problems")
        text = say(self.problem, **self.values)
        if self.place:
            text = say("at", place=self.place, problem=text)
        if self.guess:
            text += " " + say("guess", guess=self.guess)
        if self.position and self.cites_line:
            text = say("at_line", problem=text, **self.position._asdict())
        return text


class Rejected(BroError):
    """The proof does not hold. `problem` is a key of the `rejections` table."""

    def __init__(self, place: str, problem: str, /, **values: object) -> None:
        super().__init__(place, problem)
        self.place, self.problem, self.values = place, problem, values

    def __str__(self) -> str:
        return self.explain("en")

    def explain(self, lang: str) -> str:
        values = {name: _spoken(value, lang) for name, value in self.values.items()}
        text = phrase(lang, "rejections", self.problem, **values)
        return (
            phrase(lang, "problems", "at", place=self.place, problem=text) if self.place else text
        )


def _spoken(value: object, lang: str) -> object:
    return value.explain(lang) if isinstance(value, InvalidCase | Rejected) else value
