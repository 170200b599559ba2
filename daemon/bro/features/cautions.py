"""An outside feature's likely mistakes that do not keep it from running."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from string import Formatter

from bro.errors import nearest
from bro.features.manifest import Manifest
from bro.features.registry import Registry, aliases_of
from bro.features.work import Operation
from bro.jsonio import Json

_SLIP = 0.75
# A feature may read other tables of its own.
_TABLES = ("commands", "negatives", "rank", "replies", "summary", "things", "topics", "words")
_COMMAND_KEYS = ("aliases", "asks", "examples", "help", "patterns", "usage")


def cautions(registry: Registry) -> list[tuple[str, str]]:
    """Each with the name of its feature."""
    return [
        (feature.name, caution)
        for feature in registry.features
        if not feature.catalog.is_shipped
        for caution in dict.fromkeys(_about(registry, feature))
    ]


def _about(registry: Registry, feature: Manifest) -> Iterator[str]:
    files = feature.catalog.files
    if feature.commands and not files["en"]:
        yield "its package has no sentences/en.toml"
    yield from _taken_tags(registry, feature)
    yield from _unknown_operations(registry, feature)
    for lang, file in files.items():
        mistakes = [*_unknown_keys(feature, file), *_unknown_values(file, files["en"])]
        yield from (f"sentences/{lang}.toml: {each}" for each in mistakes)


def _taken_tags(registry: Registry, feature: Manifest) -> Iterator[str]:
    for command in feature.commands:
        for tag in (command.tag, *aliases_of(command)):
            first = registry.tags[tag][0]
            is_shared = command.acts_on and first.acts_on and command.tag == first.tag
            if first.feature is not feature and not is_shared:
                yield f"#{tag} goes to the feature {first.feature.name}"


def _unknown_operations(registry: Registry, feature: Manifest) -> Iterator[str]:
    """Using a feature that is not installed is no mistake: `Context.has` is for that."""
    known = [each.name for each in registry.all(Operation)]
    families = {name.partition(".")[0] for name in known}
    for name in (use.operation for use in feature.uses if use.operation not in known):
        if nearest(name.partition(".")[0], families, closeness=_SLIP):
            yield f"it uses the unknown operation {name}{_advice(name, known)}"


def _unknown_keys(feature: Manifest, file: Json) -> Iterator[str]:
    for key in file:
        if key not in _TABLES and nearest(key, _TABLES, closeness=_SLIP):
            yield f"nothing reads {key}{_advice(key, _TABLES)}"
    commands = [command.name for command in feature.commands]
    for name, table in _table(file, "commands").items():
        if name not in commands:
            yield f"it has no command {name}{_advice(name, commands)}"
            continue
        for key in (each for each in table if each not in _COMMAND_KEYS):
            yield f"nothing reads commands.{name}.{key}{_advice(key, _COMMAND_KEYS)}"


def _unknown_values(file: Json, english: Json) -> Iterator[str]:
    """What a translation fills in, and the English does not."""
    originals = _table(english, "replies")
    for key, reply in _table(file, "replies").items():
        try:
            names = _placeholders(reply)
        except ValueError:
            yield f"the braces of the reply {key} do not pair up"
            continue
        if key not in originals:
            yield f"en.toml has no reply {key}{_advice(key, originals)}"
            continue
        with suppress(ValueError):  # the English is named in its own turn
            for name in sorted(names - _placeholders(originals[key]) - {"count"}):
                yield f"the reply {key} has {{{name}}}, which the English has not"


def _placeholders(reply: Json) -> set[str]:
    forms = reply.values() if isinstance(reply, dict) else [reply]
    fields = (field for form in forms for _, field, _, _ in Formatter().parse(str(form)) if field)
    return {re.split(r"[.\[]", field)[0] for field in fields}


def _table(file: Json, key: str) -> dict[str, Json]:
    table = file.get(key)
    return table if isinstance(table, dict) else {}


def _advice(name: str, known: Iterable[str]) -> str:
    guess = nearest(name, known)
    return f"; did you mean {guess}?" if guess else ""
