"""`bro send`."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Annotated

import typer

from bro.attachments import Medium, format_of
from bro.errors import InputError
from bro.terminal import AsJson, call, read_ends, report
from bro.text import decode
from bro_handlers.alerts import attaching
from bro_handlers.alerts.model import PRIORITIES, Priority, Report

# What monitoring tools and ntfy call the same levels.
_PRIORITIES: dict[str, Priority] = {
    **dict.fromkeys(["min", "1", "debug"], "min"),
    **dict.fromkeys(["low", "2", "info"], "low"),
    **dict.fromkeys(["default", "3", "normal", "warning"], "default"),
    **dict.fromkeys(["high", "4", "error"], "high"),
    **dict.fromkeys(["urgent", "5", "max", "critical", "emergency"], "urgent"),
}
_STATES = {
    "sent": "Sent.",
    "queued": "No relay has accepted it yet. It is stored, and BRO will keep trying.",
    "held": "Held until {until}, by a mute, quiet hours or a storm. It will come in a summary.",
    "counted": "Counted, and not sent again: this key has come {count} times.",
    "ignored": "No alert with this key is open, so nothing was sent.",
    "unconfirmed": "The home has not answered. It is stored. If the home is only down, it will "
    "reach the phone once the home is back, marked late after two minutes. After a `bro peer "
    "rekey`, this machine needs a new invitation.",
}

Words = Annotated[
    list[str] | None, typer.Argument(metavar="[TEXT] [-]", help="The text; - adds standard input.")
]
Urgency = Annotated[
    str, typer.Option(metavar="|".join(PRIORITIES), help="urgent passes quiet hours, and repeats.")
]
Key = Annotated[str, typer.Option(metavar="K", help="Repeats of a key are counted, not sent.")]
Resolve = Annotated[bool, typer.Option("--resolve", help="The alert with this --key is over.")]
File = Annotated[Path | None, typer.Option(metavar="F", help="A file to send with it, encrypted.")]


def send(
    text: Words = None,
    title: Annotated[str, typer.Option(metavar="T", help="Its first line.")] = "",
    priority: Urgency = "default",
    key: Key = "",
    resolve: Resolve = False,
    file: File = None,
    as_json: AsJson = False,
) -> None:
    """Send the owner an alert. Exits 1 if it is only stored so far, or its file is not sent."""
    level = _PRIORITIES.get(priority.strip().lower())
    if level is None:
        raise InputError(f"--priority takes {', '.join(PRIORITIES)}")
    typed = [_typed(word) for word in text or []]
    parts = [" ".join(word for word in typed if word != "-")]
    with ExitStack() as opened:
        wholes: list[attaching.Whole] = []
        if "-" in typed:
            log = opened.enter_context(attaching.copy_of(sys.stdin.buffer))
            parts.append(decode(read_ends(log)))
            wholes.append(attaching.Whole(log, "log.txt", "log"))
        if file is not None:
            has_text = bool("".join([title, *parts]).strip())
            parts.append(_file_part(file, opened, wholes, has_text=has_text))
        result: Report = call(
            "send",
            text="\n".join(filter(None, parts)),
            title=_typed(title),
            priority=level,
            key=_typed(key),
            resolve=resolve,
        )
        is_news = result["state"] not in ("counted", "ignored")
        arrivals = [attaching.post(each) for each in wholes if is_news]
    state = _STATES[result["state"]].format(**result)
    report(result, as_json, lambda _: state if all(arrivals) else f"The alert only: {state}")
    is_waiting = result["state"] in ("queued", "unconfirmed")
    raise typer.Exit(1 if is_waiting or not all(arrivals) else 0)


def _typed(argument: str) -> str:
    """An argument may come from a log that is not in UTF-8."""
    return decode(os.fsencode(argument))


def _file_part(
    file: Path, opened: ExitStack, wholes: list[attaching.Whole], *, has_text: bool
) -> str:
    """What the alert shows of a file, which is added to `wholes`.

    One that cannot be read does not stop the alert that it comes with.
    """
    name = _typed(file.name)
    try:
        source: IO[bytes] = opened.enter_context(file.open("rb"))
        if not source.seekable():
            source = opened.enter_context(attaching.copy_of(source))
        ends = read_ends(source)
    except OSError as error:
        problem = f"cannot read {_typed(str(file))}: {error.strerror}"
        if not has_text:
            raise InputError(problem) from None
        print(f"bro: {problem}", file=sys.stderr)
        return f"📎 {problem}"
    is_text = not ends or format_of(ends).medium is Medium.TEXT
    wholes.append(attaching.Whole(source, name, "text" if is_text else "file"))
    return f"📎 {name}\n{decode(ends)}" if is_text else f"📎 {name}"
