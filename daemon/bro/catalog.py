"""A package's sentences: one TOML file for each language, in its `sentences` folder."""

import importlib
import tomllib
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from bro.errors import Cause, InputError
from bro.files import read_text
from bro.jsonio import Json
from bro.text import decode, words

_TRAITS = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))

# The languages that BRO speaks.
LANGUAGES: tuple[str, ...] = tuple(_TRAITS)
# One of them. The choices are data, so only a program that runs can check them.
Language = str
if not TYPE_CHECKING:
    Language = Literal[LANGUAGES]


def language_named(text: str) -> str | None:
    """The language that `text` names, as "FR", "français" and "fr_FR.UTF-8" all do."""
    said = words(text)[:1]
    for lang, traits in _TRAITS.items():
        if any(said == words(name) for name in (lang, *traits["names"])):
            return lang
    return None


def english_name(lang: str) -> str:
    """What a language model is told that `lang` is called."""
    return str(_TRAITS[lang]["english_name"])


def native_name(lang: str) -> str:
    """What those who speak `lang` call it."""
    return str(_TRAITS[lang]["names"][0])


def decimal_mark(lang: str) -> str:
    """What stands before the decimals of a number in `lang`."""
    return str(_TRAITS[lang]["decimal_mark"])


def ocr_name(lang: str) -> str:
    """What tesseract calls `lang`."""
    return str(_TRAITS[lang]["ocr"])


def plural_form(lang: str, count: object) -> Literal["one", "other"]:
    """The form that goes with `count`. French keeps the singular below two: "0 note", "1,5 jour".

    These are Unicode's rules (CLDR), without the 7 MB that Babel takes to load them.
    """
    bound = _TRAITS.get(lang, {}).get("singular_below")
    if bound and isinstance(count, int | float):
        return "one" if abs(count) < bound else "other"
    return "one" if count == 1 else "other"


class MistakenSentence(KeyError):
    """A reply is missing, or cannot be filled. The message holds none of the owner's text."""

    def __str__(self) -> str:
        return str(self.args[0])


class Catalog:
    """The sentences of `package`, read on first use."""

    def __init__(self, package: str) -> None:
        self._package = package

    @cached_property
    def files(self) -> dict[str, Json]:
        """Each language's file, empty if there is none. Raises `InputError` for a broken one."""
        return {lang: _read(self._folder / f"{lang}.toml") for lang in LANGUAGES}

    @property
    def is_shipped(self) -> bool:
        """Whether the package is one of BRO's own."""
        return self._package.partition(".")[0] in ("bro", "bro_handlers")

    def examples(self, lang: str) -> str:
        """The file of example sentences in `lang`, empty if there is none."""
        path = self._folder / f"{lang}.txt"
        return decode(path.read_bytes()) if path.exists() else ""

    @property
    def _folder(self) -> Path:
        return Path(importlib.import_module(self._package).__path__[0], "sentences")

    def get(self, lang: str, *path: str) -> Json:
        """The value at `path` in that language or else in English, or None."""
        return _dig(self.files[lang], path) or _dig(self.files["en"], path)

    def everywhere(self, *path: str) -> list[str]:
        """The lists at `path` in all the languages, joined: the owner may write in any of them."""
        return [item for file in self.files.values() for item in _dig(file, path) or ()]

    def translated(self, lang: str, value: object) -> object:
        """A `Cause` in that language, if `[causes]` has it. Any other `value` as it is."""
        if not isinstance(value, Cause):
            return value
        template = self.get(lang, "causes", value.template)
        return template.format_map(value.values) if template else value

    def phrase(
        self, lang: str, key: str, values: Mapping[str, object], table: str = "replies"
    ) -> str | None:
        """The sentence named `key` in `table`, filled with `values`, or None if there is none.

        One with `one` and `other` forms goes by the value named `count`.

        Raises:
            MistakenSentence: It needs a value, or a form, that is not there.
        """
        template = self.get(lang, table, key)
        try:
            if isinstance(template, dict):
                template = template[plural_form(lang, values["count"])]
            return None if template is None else str(template).format_map(values)
        except KeyError as error:
            place = lang if _dig(self.files[lang], (table, key)) else "en"
            problem = f"{key} needs “{error.args[0]}”, which is not given"
            raise MistakenSentence(f"sentences/{place}.toml: {problem}") from error


def _read(path: Path) -> Json:
    text = read_text(path) if path.exists() else ""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        last = f"at line {len(text.splitlines())}, the last"
        problem = str(error).replace("at end of document", last)
        raise InputError(f"{path.parent.name}/{path.name}: {problem}") from None


def _dig(table: Json, path: tuple[str, ...]) -> Json:
    for key in path:
        table = (table or {}).get(key)
    return table
