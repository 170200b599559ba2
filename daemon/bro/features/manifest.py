"""What a feature has declared, as the core reads it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_args

from bro.catalog import Catalog
from bro.features.uses import Use
from bro.settings import Section, Settings
from bro.store.database import Migrations

if TYPE_CHECKING:
    from bro.features.command import Command

CorePart = TypeVar("CorePart")

_GIVEN = object()
# Marks a parameter of one of the core's own declarations, which receives that part of the owner.
Given = Annotated[CorePart, _GIVEN]

# For how many seconds the loop-guard remembers the entries of a history.
Span = Callable[[Settings], float]


class Manifest:
    """The read side of a `Feature`: its name, its sentences and all that it declares."""

    name: str
    catalog: Catalog
    migrations: Migrations
    settings: type[Section] | None
    uses: Sequence[Use[Any]]
    histories: Mapping[str, Span]
    commands: "list[Command]"
    declared: "list[Declared]"


@dataclass(eq=False, kw_only=True)
class Declared:
    """A function that the core calls with a `Context`."""

    run: Callable[..., Any]
    name: str = ""
    feature: Manifest = field(init=False, repr=False)

    def bind(self, feature: Manifest) -> None:
        """Join a feature. Stored work is found again by this name, so a released one keeps it."""
        self.feature = feature
        self.name = self.name or f"{feature.name}.{self.run.__name__}"

    @cached_property
    def signature(self) -> inspect.Signature:
        try:
            return inspect.signature(self.run, eval_str=True)
        except NameError:  # a type that is imported for the type checker alone
            return inspect.signature(self.run)

    @cached_property
    def is_coroutine(self) -> bool:
        return inspect.iscoroutinefunction(self.run)

    @cached_property
    def given(self) -> dict[str, type]:
        """The core's parts that the function asks for, by parameter."""
        annotations = {
            name: get_args(parameter.annotation)
            for name, parameter in self.signature.parameters.items()
        }
        return {name: parts[0] for name, parts in annotations.items() if _GIVEN in parts[1:]}

    @cached_property
    def inputs(self) -> list[inspect.Parameter]:
        """The parameters that follow the context, and that its caller fills."""
        _context, *rest = self.signature.parameters.values()
        return [each for each in rest if each.name not in self.given]
