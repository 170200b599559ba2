"""`bro heartbeat` and `bro exec`."""

import re
import sys
from pathlib import PurePath
from typing import Annotated

import typer

from bro.errors import BroError, InputError
from bro.terminal import AsJson, call, new_app, report
from bro_handlers.heartbeats import durations, wrapping
from bro_handlers.heartbeats.views import HeartbeatView

app = new_app("Jobs that must run: one that does not raises an alarm.")

Every = Annotated[str | None, typer.Option(metavar="D", help="Its period, such as 15m or 1d.")]
Grace = Annotated[
    str | None, typer.Option(metavar="D", help="How late it may be. By default, 1h at most.")
]
Name = Annotated[str | None, typer.Option(metavar="N", help="By default, from the command.")]


@app.command()
def ping(
    name: str,
    every: Every = None,
    grace: Grace = None,
    fail: Annotated[bool, typer.Option("--fail", help="It ran, and failed.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say that a job has run. The first ping creates its heartbeat, by default a daily one."""
    heartbeat = call("heartbeat.ping", name=name, every=every, grace=grace, fail=fail)
    if as_json or sys.stdout.isatty():  # cron would mail any output
        report(heartbeat, as_json, _describe)


@app.command("list")
def list_heartbeats(as_json: AsJson = False) -> None:
    """List the heartbeats: every machine's at home, and its own on a peer."""
    listed = call("heartbeat.list")
    report(listed, as_json, lambda _: "\n".join(map(_describe, listed)) or "No heartbeats.")


@app.command()
def remove(name: str, as_json: AsJson = False) -> None:
    """Stop watching a job. At home, NAME@MACHINE names a peer's."""
    report(call("heartbeat.remove", name=name), as_json, lambda gone: f"Removed {gone['name']}.")


def execute(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND…")],
    name: Name = None,
    every: Every = None,
    grace: Grace = None,
) -> None:
    """Run a command, pass on its output and exit code, and alert if it fails or stops running."""
    code, output = wrapping.run(command)
    name = name or _name_of(command)
    try:
        every, grace = _usable(name, "--every", every), _usable(name, "--grace", grace)
        call(
            "heartbeat.ping",
            name=name,
            every=every,
            grace=grace,
            fail=code != 0,
            code=code,
            output=output,
            recurs=False,
        )
    except BroError as error:  # the job's own outcome is what its caller must see
        print(f"bro: the outcome was not recorded: {error}", file=sys.stderr)
    raise typer.Exit(code)


def _usable(name: str, flag: str, duration: str | None) -> str | None:
    """A slip in a crontab must neither stop the job nor go unheard."""
    try:
        if duration:
            durations.parse(duration)
    except InputError as error:
        print(f"bro: {flag}: {error}", file=sys.stderr)
        call("alerts.hand_in", source="exec", title=name, text=f"{flag}: {error}", priority="high")
        return None
    return duration


def _name_of(command: list[str]) -> str:
    """The program and, to tell `restic backup` from `restic check`, its first plain argument."""
    program = PurePath(command[0]).name
    argument = next((each for each in command[1:] if not each.startswith("-")), "")
    first_word = PurePath(argument.split()[0]).name if argument.strip() else ""
    if not re.fullmatch(r"[\w.-]{1,30}", first_word):
        first_word = ""
    return re.sub(r"[^\w .+-]|^\W+", "", f"{program[:60]} {first_word}").strip() or "job"


def _describe(heartbeat: HeartbeatView) -> str:
    facts = [f"{heartbeat['name']}@{heartbeat['machine']}", heartbeat["state"]]
    facts.append(f"last {heartbeat['last_ping']}")
    if heartbeat["every"]:
        facts.append(f"every {durations.spell(heartbeat['every'])}")
    if heartbeat["due"]:
        facts.append(f"alarm at {heartbeat['due']}")
    return "  ".join(facts)
