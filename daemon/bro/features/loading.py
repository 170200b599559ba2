"""Finding the installed features. One that is broken is skipped, and harms only itself."""

import logging
import re
import traceback
from collections.abc import Sequence
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from bro.errors import BroError
from bro.features.command import Command
from bro.features.feature import Feature
from bro.features.registry import Registry, templates
from bro.features.uses import Use
from bro.features.work import Operation
from bro.language.examples import first_mistake
from bro.language.grammar import Template
from bro.settings import Settings
from bro.store.database import CannotMigrate, Database
from bro.text import excerpt

log = logging.getLogger(__name__)


def load_registry(built_in: Sequence[Feature], extra: Sequence[Feature] = ()) -> Registry:
    features = list(built_in)
    skipped: dict[str, str] = {}
    points = entry_points(group="bro.features")
    for point in sorted(points, key=lambda point: (not _is_own(point), point.name)):
        try:
            feature = point.load()
            if not _is_own(point):  # BRO's own are checked by its tests, and not at each start
                _check(feature, features)
        except (Exception, SystemExit) as error:  # noqa: BLE001 - importing can raise anything
            skipped[point.name] = _cause(error, point)
            log.info("the feature %s is skipped: %s", point.name, skipped[point.name])
        else:
            features.append(feature)
    return Registry([*features, *extra], skipped)


def _is_own(point: EntryPoint) -> bool:
    return point.value.startswith("bro_handlers.")


def _cause(error: BaseException, point: EntryPoint) -> str:
    if isinstance(error, BroError):
        return excerpt(str(error), 300)
    text = excerpt(f"{type(error).__name__}: {error}", 300)
    package = point.module.partition(".")[0]
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__", "").partition(".")[0] == package:
            return f"{text} ({Path(frame.f_code.co_filename).name}, line {line})"
    return text


def _check(feature: object, others: Sequence[Feature]) -> None:
    """Try now whatever would otherwise fail later, in the middle of another feature's work."""
    if not isinstance(feature, Feature):
        raise BroError(f"its entry point names a {type(feature).__name__}, and not a Feature")
    _check_names(feature, others)
    if not all(isinstance(each, Use) for each in feature.uses):
        raise BroError("its uses must be a list of `Use`")
    _check_sentences(feature)
    _check_migrations(feature, others)
    if feature.settings:
        feature.settings()
    for operation in Registry([feature]).all(Operation):
        if operation.tool:
            operation.parameters.model_json_schema()


def _check_names(feature: Feature, others: Sequence[Feature]) -> None:
    taken = {each.name for each in others}
    if feature.name in taken or (feature.settings and feature.name in Settings.model_fields):
        raise BroError(f"the name {feature.name} is taken")


def _check_sentences(feature: Feature) -> None:
    catalog = feature.catalog
    registry = Registry([feature])
    registry.tagged_examples()
    for lang in catalog.files:
        if mistake := first_mistake(catalog.examples(lang)):
            raise BroError(f"sentences/{lang}.txt, {mistake}")
    _ = registry.kind_words
    lists = [catalog.everywhere("negatives"), catalog.everywhere("topics")]
    for command in feature.commands:
        aliases, examples, patterns = (
            catalog.everywhere("commands", command.name, key)
            for key in ("aliases", "examples", "patterns")
        )
        lists += [aliases, examples, patterns]
        for template in templates(command, [*command.forms, *patterns]):
            _check_template(command, template)
    if not all(isinstance(item, str) for each in lists for item in each):
        raise BroError("its aliases, examples, patterns and negatives must be lists of texts")
    if not isinstance(catalog.get("en", "rank") or 0, int | float):
        raise BroError("its rank must be a number")
    if not all(isinstance(file.get("summary", ""), str) for file in catalog.files.values()):
        raise BroError("its summary must be a text")


def _check_template(command: Command, template: Template) -> None:
    try:
        template.check()
    except KeyError as error:
        problem = f"the command has no argument {error.args[0]}"
    except re.error:
        problem = "its brackets do not pair up"
    else:
        return
    place = "form" if template.source in command.forms else "pattern"
    raise BroError(f"the {place} {template.source!r} of {command.name} is wrong: {problem}")


def _check_migrations(feature: Feature, others: Sequence[Feature]) -> None:
    scripts: object = feature.migrations
    if isinstance(scripts, str) or not all(isinstance(each, str) for each in feature.migrations):
        raise BroError("its migrations must be a list of SQL scripts")
    components = {each.name: each.migrations for each in [*others, feature]}
    try:
        Database(":memory:", components).close()
    except CannotMigrate as error:
        raise BroError(error.cause) from error
