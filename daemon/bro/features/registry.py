"""Every installed feature, and what the router derives from their declarations."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TypeVar

from bro.config import settings_class
from bro.errors import BroError
from bro.features.command import Call, Command
from bro.features.manifest import Declared, Manifest
from bro.features.work import Hook, Moment, Things
from bro.language.examples import Example, read_examples, texts_by_intent
from bro.language.grammar import Template
from bro.language.margin import NO_COMMAND
from bro.language.mood import without_courtesy
from bro.settings import Settings
from bro.text import Folded, fold

Work = TypeVar("Work", bound=Declared)

_LONGEST_SENTENCE = 2000


class Registry:
    """`skipped` gives, for each feature that could not be loaded, the cause."""

    def __init__(
        self, features: Iterable[Manifest], skipped: Mapping[str, str] | None = None
    ) -> None:
        self.features = list(features)
        self.skipped = skipped or {}
        self._last_match: tuple[str | None, Call | None] = None, None
        self._declared = [work for feature in self.features for work in feature.declared]
        self._by_name = {(type(work), work.name): work for work in self._declared}
        self.commands = {command.name: command for command in self.all(Command)}
        self._forms = {
            name: templates(command, command.forms) for name, command in self.commands.items()
        }

    @cached_property
    def settings_class(self) -> type[Settings]:
        sections = {each.name: each.settings for each in self.features if each.settings}
        outside = {each.name for each in self.features if not each.catalog.is_shipped}
        return settings_class(sections, outside & sections.keys())

    def without(self, name: str, cause: str) -> "Registry":
        """The same, with one more feature skipped."""
        others = [each for each in self.features if each.name != name]
        return Registry(others, {**self.skipped, name: cause})

    def get(self, kind: type[Work], name: str) -> Work | None:
        work = self._by_name.get((kind, name))
        return work if isinstance(work, kind) else None

    def find(self, kind: type[Work], name: str) -> Work:
        work = self.get(kind, name)
        if work is None:
            raise BroError(f"no installed feature has the {kind.__name__.lower()} {name!r}")
        return work

    def all(self, kind: type[Work]) -> list[Work]:
        return [work for work in self._declared if isinstance(work, kind)]

    def hooks(self, moment: Moment) -> list[Hook]:
        return [hook for hook in self.all(Hook) if hook.moment is moment]

    @cached_property
    def tags(self) -> dict[str, list[Command]]:
        """The commands behind each folded tag or alias. An outside feature takes only free ones."""
        by_tag: dict[str, list[Command]] = {}
        for command in self.commands.values():
            by_tag.setdefault(command.tag, []).append(command)
        own = [each for each in self.commands.values() if each.feature.catalog.is_shipped]
        tags = {alias: by_tag[each.tag] for each in own for alias in aliases_of(each)}
        tags |= {each.tag: by_tag[each.tag] for each in own}
        tags = by_tag | tags
        for command in self.commands.values():
            for alias in aliases_of(command):
                tags.setdefault(alias, by_tag[command.tag])
        return tags

    @cached_property
    def by_intent(self) -> dict[str, list[Command]]:
        commands: dict[str, list[Command]] = {}
        for command in self.commands.values():
            for intent in command.intents:
                commands.setdefault(intent, []).append(command)
        return commands

    @cached_property
    def kind_words(self) -> dict[str, set[str]]:
        """The kinds of thing that each folded word stands for."""
        kinds: dict[str, set[str]] = {}
        for each in self.all(Things):
            for word in each.feature.catalog.everywhere("things", each.kind):
                kinds.setdefault(fold(word), set()).add(each.kind)
        return kinds

    def kinds_of(self, feature: Manifest) -> list[str]:
        """The kinds of thing that it lists."""
        return [each.kind for each in feature.declared if isinstance(each, Things)]

    def parse(self, tag: str, rest: str) -> Call | None:
        """The first command of a known tag that has a form for what follows it."""
        return next(iter(self.parse_all(tag, rest)), None)

    def parse_all(self, tag: str, rest: str) -> list[Call]:
        """That command and, if it acts on a thing, any other that could."""
        folded = Folded(rest)
        calls: list[Call] = []
        for command in self.tags[tag]:
            if calls and not (command.acts_on and command.feature is not calls[0].command.feature):
                continue
            fits = (form.match(folded) for form in self._forms[command.name])
            arguments = next((each for each in fits if each is not None), None)
            if arguments is None:
                continue
            # A form may fit while a required argument is missing, as "#watch add" does.
            if any(each.required and each.name not in arguments for each in command.arguments):
                break
            calls.append(Call(command, arguments))
        return calls

    def match_sentence(self, text: str) -> Call | None:
        """The command with a pattern for this whole sentence. The shortest arguments win."""
        if len(text) > _LONGEST_SENTENCE:
            return None
        if text != self._last_match[0]:  # one message is asked about several times
            self._last_match = str(text), self._match_sentence(text)
        call = self._last_match[1]
        return call and Call(call.command, dict(call.arguments))

    def _match_sentence(self, text: str) -> Call | None:
        folded = Folded(text)
        start, end = without_courtesy(folded)
        bare_end = start + len(folded.text[start:end].rstrip(" .!?"))
        calls = [
            Call(command, arguments)
            for command, pattern in self._patterns
            if (arguments := pattern.match(folded, start, bare_end)) is not None
        ]
        return min(
            calls,
            key=lambda call: sum(len(str(value)) for value in call.arguments.values()),
            default=None,
        )

    def examples(self) -> dict[str, list[str]]:
        """The sentences of each intent, and those that ask for no command."""
        return texts_by_intent(self.tagged_examples())

    def tagged_examples(self) -> list[Example]:
        return [example for feature in self.features for example in _examples(feature)]

    @cached_property
    def has_outside_examples(self) -> bool:
        """Whether a feature has examples that the shipped models cannot know."""
        return any(example.intent for example in self.examples_of(shipped=False))

    def examples_of(self, *, shipped: bool) -> list[Example]:
        """Those of BRO's own features, or those of the others."""
        chosen = (each for each in self.features if each.catalog.is_shipped == shipped)
        return [example for feature in chosen for example in _examples(feature)]

    @cached_property
    def _patterns(self) -> list[tuple[Command, Template]]:
        return list(self._declared_patterns())

    def _declared_patterns(self) -> Iterator[tuple[Command, Template]]:
        for name, command in self.commands.items():
            sources = command.feature.catalog.everywhere("commands", name, "patterns")
            yield from ((command, template) for template in templates(command, sources))


def aliases_of(command: Command) -> list[str]:
    return list(map(fold, command.feature.catalog.everywhere("commands", command.name, "aliases")))


def _examples(feature: Manifest) -> Iterator[Example]:
    for lang, file in feature.catalog.files.items():
        yield from read_examples(feature.catalog.examples(lang), lang)
        for text in file.get("negatives", ()):
            yield Example(NO_COMMAND, lang, text)
        for command in feature.commands:
            for text in file.get("commands", {}).get(command.name, {}).get("examples", ()):
                yield Example(command.intents[0], lang, text)


def templates(command: Command, sources: Iterable[str]) -> list[Template]:
    def aliases(word: str) -> list[str]:
        return command.feature.catalog.everywhere("words", word)

    return [Template(source, command.arguments, aliases) for source in sources]
