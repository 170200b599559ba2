"""Reading `bro.toml`, so that a mistake names its line and its fix."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError, create_model
from pydantic_core import ErrorDetails
from pydantic_settings import EnvSettingsSource, SettingsError

from bro.errors import FEATURE_FAULTS, InputError, nearest
from bro.files import read_text
from bro.jsonio import Json
from bro.settings import Section, Settings

_CURLY_QUOTES = re.compile("[“”‘’«»]")
# The station and each of its owners read the same `bro.toml`. Nothing changes the result.
_loads = lru_cache(maxsize=4)(tomllib.loads)


def settings_class(
    sections: Mapping[str, type[Section]], outside: Collection[str] = ()
) -> type[Settings]:
    """The core's settings, with a table for each feature that declares one.

    Those named in `outside` are not BRO's own.
    """
    fields: dict[str, Any] = {name: (section, section()) for name, section in sections.items()}
    model = create_model("Settings", __base__=Settings, **fields)
    model.outside_tables = frozenset(outside)
    return model


def load_settings(
    model: type[Settings], files: Sequence[Path], overrides: Json = None, *, guest: bool = False
) -> Settings:
    """Later files override earlier ones, the environment overrides them, and `overrides` wins.

    Files may be absent.

    A station's `guest` takes only what is inherited from the first file and the environment.
    """
    texts = {
        file: read_text(file).replace("\r\n", "\n").replace("\r", "\n")
        for file in files
        if file.exists()
    }
    values: Json = {}
    ignored: list[str] = []
    for file, text in texts.items():
        # A bare header says nothing.
        tables = {name: table for name, table in _parse(file, text).items() if table != {}}
        strays = [name for name, table in tables.items() if _is_stray(model, name, table)]
        tables = {name: table for name, table in tables.items() if name not in strays}
        ignored += strays
        values = _merged(
            values, _inherited(model, tables) if guest and file == files[0] else tables
        )
    environment, mistaken = _environment(model)
    values = _merged(values, _inherited(model, environment) if guest else environment)
    values = _merged(values, overrides or {})

    def validated(tables: Json) -> Settings:
        try:
            return model.model_validate(tables)
        except ValidationError as error:
            problems = (_explain(each, model, texts, environment) for each in error.errors())
            raise InputError("\n".join(dict.fromkeys(problems))) from None

    for name in sorted(model.outside_tables & values.keys()):
        try:
            validated({name: values[name]})
        except InputError as error:
            mistaken[name] = str(error).replace("\n", "; ")
        except FEATURE_FAULTS as error:  # its validators are its own code
            mistaken[name] = f"checking its settings raised {type(error).__name__}"
    settings = validated({name: table for name, table in values.items() if name not in mistaken})
    settings._ignored_tables = tuple(dict.fromkeys(ignored))
    settings._mistaken_tables = mistaken
    return settings


class _Variables(EnvSettingsSource):
    """One that cannot be read spoils only its own table, if that is an outside feature's."""

    def __init__(self, model: type[Settings]) -> None:
        super().__init__(model)
        self.mistaken: dict[str, str] = {}
        self._outside = model.outside_tables

    def prepare_field_value(self, field_name: str, *arguments: Any, **options: Any) -> Any:
        try:
            return super().prepare_field_value(field_name, *arguments, **options)
        except ValueError as error:
            if field_name not in self._outside:
                raise
            self.mistaken[field_name] = f"a BRO_{field_name.upper()} variable is wrong: {error}"
            return None


def _environment(model: type[Settings]) -> tuple[Json, dict[str, str]]:
    """Its tables, and the mistakes in those of outside features."""
    # Searching it for every field is slow, so this first looks for a table's name.
    prefixes = tuple(f"BRO_{table}".upper() for table in model.model_fields)
    if not any(name.upper().startswith(prefixes) for name in os.environ):
        return {}, {}
    variables = _Variables(model)
    try:
        return variables(), variables.mistaken
    except SettingsError as error:
        raise InputError(f"a BRO_ variable of the environment is wrong: {error}") from None


def _is_stray(model: type[Settings], name: str, table: Json) -> bool:
    """Whether a table is that of a feature which is broken or gone, and not a slip for another.

    A slip must stay an error: ignoring `[relay]` would send the chat to the default relays.
    """
    if name in model.model_fields or not isinstance(table, dict):
        return False
    meant = nearest(name.lower(), model.model_fields)
    return meant is None or not any(nearest(key, _keys_at(model, [meant])) for key in table)


def _inherited(model: type[Settings], tables: Json) -> Json:
    sections = {name: field.default for name, field in model.model_fields.items()}
    return {
        name: {key: value for key, value in table.items() if sections[name].is_inherited(key)}
        for name, table in tables.items()
        if name in sections
        and isinstance(table, dict)  # a mistake there is the captain's to hear of
    }


def _parse(file: Path, text: str) -> Json:
    try:
        return _loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)", str(error))
        lines = text.split("\n")
        number = int(place[1]) if place and place[1] else len(lines)
        problem = str(error).removesuffix(place[0]) if place else str(error)
        raise InputError(
            f"{file}, line {number}: {problem}. {_syntax_fix(lines[number - 1], problem)}"
        ) from None


def _syntax_fix(line: str, problem: str) -> str:
    if _CURLY_QUOTES.search(line):
        return 'Use straight quotes: "like this".'
    if "\xa0" in line:
        return "Replace the non-breaking space with a plain one."
    if "twice" in problem and line.lstrip().startswith("["):
        return f"Keep only one: move the lines under it to the first {line.strip()}."
    if "twice" in problem or "overwrite" in problem:
        return "Keep only one of the two."
    return 'Write key = "text", key = 12, key = true or key = ["a", "b"].'


def _merged(base: Json, over: Json) -> Json:
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {key: _merged(base.get(key), value) for key, value in over.items()}


def _explain(
    error: ErrorDetails, model: type[Settings], texts: Mapping[Path, str], environment: Json
) -> str:
    path = [part for part in error["loc"] if isinstance(part, str)]
    problem = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        known = _keys_at(model, path[:-1])
        homes = [name for name in model.model_fields if path[-1] in _keys_at(model, [name])]
        if guess := nearest(path[-1].lower(), known):
            problem = f"unknown setting; did you mean {guess}?"
        elif len(homes) == 1:
            problem = f"this setting belongs under [{homes[0]}]"
        else:
            problem = f"unknown setting; the known ones are {', '.join(known)}"
    return f"{_place(path, texts, environment)}{'.'.join(path)}: {problem}"


def _keys_at(model: type[BaseModel], path: Sequence[str]) -> list[str]:
    if not path:
        return list(model.model_fields)
    if path[0] not in model.model_fields:  # a name of the owner's choosing, in a table of tables
        return _keys_at(model, path[1:])
    annotation = model.model_fields[path[0]].annotation
    inner = [each for each in (annotation, *get_args(annotation)) if isinstance(each, type)]
    return [
        key for each in inner if issubclass(each, BaseModel) for key in _keys_at(each, path[1:])
    ]


def _place(path: Sequence[str], texts: Mapping[Path, str], environment: Json) -> str:
    if len(path) > 1 and isinstance(table := environment.get(path[0]), dict) and path[1] in table:
        return f"BRO_{'__'.join(path[:2]).upper()}: "
    for depth in range(len(path), 0, -1):
        for file, text in reversed(list(texts.items())):
            if number := _line_of(list(path[:depth]), text):
                return f"{file}, line {number}: "
    return ""


def _line_of(path: list[str], text: str) -> int | None:
    table: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(r"\s*\[\[?([\w.\"' -]+)\]", line):
            found = table = _dotted(header[1])
        else:
            found = table + _dotted(line.partition("=")[0]) if "=" in line else []
        if found[: len(path)] == path:
            return number
    return None


def _dotted(key: str) -> list[str]:
    return [part.strip("\"'") for part in re.findall(r"\"[^\"]*\"|'[^']*'|[^.\s]+", key)]
