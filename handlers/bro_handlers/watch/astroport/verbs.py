"""The command line of `bro_watch_core`, for shell scrapers. Each verb returns what to print."""

import json
import sys
from collections.abc import Callable
from pathlib import Path

from bro.errors import BroError, InputError
from bro.files import read_text
from bro_handlers.watch.astroport.functions import (
    activate_tool,
    add_tool_examples,
    deactivate_tool,
    describe_tools,
    get_watch_entry,
    is_scraper_enabled,
    list_active_tools,
    process_incoming_commands,
    store_log,
)


def _get_channels(email: str, account: str) -> str:
    entry = get_watch_entry(email, account, "channel_watch") or {}
    return "\n".join(map(str, entry.get("watched_channels") or ()))


def _or_fail(outcome: tuple[bool, str]) -> str:
    if not outcome[0]:
        raise BroError(outcome[1])
    return outcome[1]


_VERBS: dict[str, tuple[str, Callable[..., str | None]]] = {
    "check-commands": ("EMAIL", process_incoming_commands),
    "is-enabled": (
        "EMAIL ACCOUNT",
        lambda email, account: json.dumps(is_scraper_enabled(email, account)),
    ),
    "store-log": (
        "EMAIL ACCOUNT FILE",
        lambda email, account, file: store_log(email, account, read_text(Path(file))),
    ),
    "get-channels": ("EMAIL ACCOUNT", _get_channels),
    "activate-tool": (
        "MODULE [DESCRIPTION]",
        lambda *arguments: _or_fail(activate_tool(*arguments)),
    ),
    "deactivate-tool": ("MODULE", lambda name: _or_fail(deactivate_tool(name))),
    "add-tool-examples": (
        "MODULE EXAMPLES",
        lambda *arguments: _or_fail(add_tool_examples(*arguments)),
    ),
    "describe-tools": ("EMAIL", describe_tools),
    "list-tools": ("", lambda: json.dumps(list_active_tools(), ensure_ascii=False, indent=2)),
}


def main(arguments: list[str]) -> int:
    try:
        if output := _run_verb(*arguments):
            print(output)
    except BroError as error:
        print(f"bro_watch_core: {error}", file=sys.stderr)
        return error.exit_code
    return 0


def _run_verb(verb: str = "", *values: str) -> str | None:
    if verb in _VERBS:
        usage, run = _VERBS[verb]
        most = len(usage.split())
        if most - usage.count("[") <= len(values) <= most:
            return run(*values)
    usages = [f"{name} {usage}" for name, (usage, _) in _VERBS.items()]
    raise InputError("\n  ".join(["the verbs are:", *usages]))
