"""A chat command, declared once. Its arguments are the parameters of its function."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Literal, NewType, get_args, get_origin

from bro.features.answers import Preview
from bro.features.manifest import Declared
from bro.jsonio import Json
from bro.language.grammar import Argument, Kind

# An argument with no spaces. A plain `str` takes any text.
Word = NewType("Word", str)
# A word that looks like a web address, an npub or a hashtag: "watch {url}" does not fit "watch
# out".
Address = NewType("Address", str)

_KINDS = {str: Kind.TEXT, Word: Kind.WORD, Address: Kind.ADDRESS, int: Kind.NUMBER}


class Effect(StrEnum):
    """What a command or an operation does to the owner's state."""

    READS = "reads"
    WRITES = "writes"
    DESTROYS = "destroys"


@dataclass(eq=False, kw_only=True)
class Command(Declared):
    """A declared chat command. `Part.command` explains its fields."""

    tag: str
    forms: Sequence[str]
    effect: Effect
    preview: Callable[..., Preview] | None
    trust_tag: bool
    from_sentence: Callable[..., dict[str, Json] | None] | None
    captain_only: bool
    never_an_answer: bool
    lifts_hold: bool
    shared_intents: Sequence[str]
    acts_on: str | None
    undoable: bool
    dismisses: bool
    relays: bool
    overtakes: bool

    @property
    def intents(self) -> Sequence[str]:
        """The intents that reach it."""
        return self.shared_intents or (self.name,)

    @property
    def is_well_known(self) -> bool:
        """Whether it names its intents, which were learnt from many sentences and their traps."""
        return bool(self.shared_intents)

    @property
    def erases(self) -> bool:
        """Whether a sentence must wait for a yes."""
        return self.effect is Effect.DESTROYS and not self.undoable

    @cached_property
    def arguments(self) -> list[Argument]:
        """Keyword-only parameters are left out: only a `Preview` can set them."""
        return [
            _argument(self.name, each)
            for each in self.inputs
            if each.kind is each.POSITIONAL_OR_KEYWORD
        ]

    @property
    def needs_arguments(self) -> bool:
        """Whether any argument is required."""
        return any(argument.required for argument in self.arguments)

    def usage(self, lang: str) -> str:
        """How to write the command, in the language `lang`."""
        return str(self.feature.catalog.get(lang, "commands", self.name, "usage") or f"#{self.tag}")

    def help(self, lang: str) -> str:
        """What the command does, in the language `lang`."""
        return str(self.feature.catalog.get(lang, "commands", self.name, "help") or "")


@dataclass(frozen=True)
class Call:
    """A command with its arguments, ready for `Context.run`."""

    command: Command
    arguments: dict[str, Json]


def _argument(command: str, parameter: inspect.Parameter) -> Argument:
    annotation = parameter.annotation
    required = parameter.default is parameter.empty
    if type(None) in get_args(annotation):
        annotation = get_args(annotation)[0]
    if get_origin(annotation) is Literal:
        return Argument(parameter.name, Kind.CHOICE, required, get_args(annotation))
    if annotation not in _KINDS:
        kinds = "str, Word, Address, int or a Literal"
        raise TypeError(f"the parameter {parameter.name} of {command} must be annotated {kinds}")
    return Argument(parameter.name, _KINDS[annotation], required)
