"""Prints docs/uses.md, from the operations that BRO's features offer to others."""

import dataclasses
import inspect
import re
from typing import Annotated, get_args, get_origin, get_type_hints, is_typeddict

from bro.features.command import Effect
from bro.features.work import Operation
from bro.testing import installed

# To list one here is to promise that it keeps working.
OFFERED = [
    "memory.keep",
    "memory.reword",
    "memory.list",
    "memory.recall",
    "memory.existing",
    "reminders.list",
    "watch.list",
    "alerts.raise",
    "heartbeat.record",
    "heartbeat.list",
    "guard.check",
    "guard.add",
    "claim.list",
    "files.has_server",
    "files.upload",
]
INTRODUCTION = """\
# Operations to use

<!-- Written by `make docs` from the declarations. -->

A feature may [`Use`](handlers.md#a-larger-feature) these operations of BRO's own features. They keep working in later
releases; the other operations are internal.

- Arguments are passed by name.
- `await ctx.call(…)` runs any of them, from a job or another coroutine. `ctx.call_now(…)` runs one that is not `async`,
  also from a command, a timer or an action.
- Call one that writes inside a transaction, unless it is `async`.
- Read a [result](#results) as your own dataclass, with the fields that you need.
"""


def offered():
    return [installed().find(Operation, name) for name in OFFERED]


def reference():
    results = [each.signature.return_annotation for each in offered()]
    records = dict.fromkeys(record for result in results for record in _records(result))
    ending = ["## Results\n", _code("\n\n\n".join(map(_declaration, records)))]
    return "\n".join([INTRODUCTION, *map(_section, offered()), *ending])


def _section(operation):
    prefix = "async " if inspect.iscoroutinefunction(operation.run) else ""
    parameters = list(map(_parameter, operation.inputs))
    inside = ", ".join(parameters)
    if len(inside) > 60:
        inside = "".join(f"\n    {each}," for each in parameters) + "\n"
    call = f"{prefix}{operation.name}({inside}) -> {_spelt(operation.signature.return_annotation)}"
    effect = "" if operation.effect is Effect.READS else " (writes)"
    return f"## {operation.name}{effect}\n\n{_code(call)}\n{inspect.getdoc(operation.run)}\n"


def _code(text):
    return f"```python\n{text}\n```\n"


def _parameter(parameter):
    default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
    return f"{parameter.name}: {_spelt(parameter.annotation)}{default}"


def _spelt(annotation):
    if get_origin(annotation) is Annotated:
        return _spelt(get_args(annotation)[0])
    return re.sub(r"\b(\w+\.)+(?=\w)", "", inspect.formatannotation(annotation))


def _records(annotation):
    """Each record that the annotation holds, at any depth."""
    inner = get_args(annotation)
    if is_typeddict(annotation) or dataclasses.is_dataclass(annotation):
        yield annotation
        inner = get_type_hints(annotation).values()
    for each in inner:
        yield from _records(each)


def _declaration(record):
    fields = (f"    {name}: {_spelt(kind)}" for name, kind in get_type_hints(record).items())
    return "\n".join([f"class {record.__name__}:", *fields])


if __name__ == "__main__":
    print(reference(), end="")
