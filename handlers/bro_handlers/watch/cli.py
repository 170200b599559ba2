"""`bro watch` and `bro import-astroport`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from bro.errors import BroError
from bro.files import read_text
from bro.terminal import (
    AsJson,
    call,
    new_app,
    owner_name,
    print_json,
    print_text,
    report,
    text_or_stdin,
)
from bro_handlers.watch.results import (
    Followed,
    HandInReport,
    PollReport,
    Subscription,
    Tally,
    WatchSummary,
)

app = new_app("Follow feeds, pages and scrapers. To add a source: bro say '#watch add URL'.")
astroport_app = new_app("Work with an Astroport station.")

_FEEDS_AT_ONCE = 25

Account = Annotated[str, typer.Argument(help="A domain, such as mastodon.social.")]
File = Annotated[Path, typer.Argument(help="- reads standard input.")]


@app.command("list")
def list_watches(as_json: AsJson = False) -> None:
    """Show the watches."""
    report(call("watch.list"), as_json, _describe_watches)


@app.command()
def poll(
    force: Annotated[
        bool, typer.Option("--force", help="Send the digest even in quiet hours.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Poll every source and send the digest now. Exits with 1 if a source failed."""
    result = call("watch.poll", in_quiet_hours=force)
    report(result, as_json, _describe_poll)
    raise typer.Exit(int(any(source["error"] for source in result["sources"])))


@app.command()
def digest(account: Account, channel: str, file: File, as_json: AsJson = False) -> None:
    """Hand in a scraper's items: a JSON array or JSON Lines of {"username", "text", "url"}."""
    report(
        call("watch.digest", account=account, channel=channel, text=_read(file)),
        as_json,
        _describe_hand_in,
    )


@app.command()
def create(
    account: Account,
    channel: str,
    keywords: Annotated[
        list[str] | None, typer.Argument(help="With none, every item is reported.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a watch for a scraper to feed."""
    watch = call(
        "watch.create", account=account, channel=channel, keywords=",".join(keywords or ())
    )
    report(watch, as_json, lambda each: each["summary"])


@app.command()
def export(
    as_opml: Annotated[bool, typer.Option("--opml", help="Print the feeds as OPML.")] = False,
    as_json: AsJson = True,
) -> None:
    """Print the manifest, or the feeds for another reader."""
    if not as_opml:
        print_json(call("watch.export"))
        return
    from bro_handlers.watch import opml

    watches = call("watch.list")
    sys.stdout.buffer.write(f"{opml.write(watches)}\n".encode())
    left_out = [f"{each['number']}. {each['name']}" for each in watches if not opml.feed_url(each)]
    if left_out:
        print("Left out, for they have no feed:", *left_out, sep="\n", file=sys.stderr)


@app.command("import")
def import_manifest(file: File, as_json: AsJson = False) -> None:
    """Add the watches of a manifest, or the feeds of an OPML file. Exits with 1 if one failed."""
    from bro_handlers.watch import opml

    text = _read(file)
    if not opml.is_opml(text):
        report(call("watch.import", text=text)["watches"], as_json, _describe_watches)
        return
    outcomes = _follow(opml.read(text))
    report(outcomes, as_json, _describe_followed)
    raise typer.Exit(int(any(each["error"] for each in outcomes)))


def _follow(feeds: list[Subscription]) -> list[Followed]:
    outcomes: list[Followed] = []
    print(f"Reading {len(feeds)} feeds…", file=sys.stderr, flush=True)
    for start in range(0, len(feeds), _FEEDS_AT_ONCE):
        outcomes += call("watch.follow", feeds=feeds[start : start + _FEEDS_AT_ONCE])
        failed = sum(each["outcome"] == "failed" for each in outcomes)
        print(f"{len(outcomes)}/{len(feeds)} read, {failed} failed", file=sys.stderr, flush=True)
    return outcomes


def _describe_followed(outcomes: list[Followed]) -> str:
    counts = Counter(each["outcome"] for each in outcomes)
    lines = [
        f"{counts['added']} added, {counts['known']} already watched, {counts['failed']} failed."
    ]
    for each in outcomes:
        if each["error"]:
            lines.append(
                f"Failed: {each['name']} <{each['url']}>: {each['error']}".replace("  ", " ")
            )
    if counts["failed"]:
        lines.append("Import the file again to retry those.")
    return "\n".join(lines)


@astroport_app.callback()
def astroport() -> None:
    """Work with an Astroport station."""


@astroport_app.command()
def shim(
    file: Annotated[
        Path, typer.Argument(help="Such as ~/.zen/Astroport.ONE/IA/bro_watch_core.py.")
    ],
    as_json: AsJson = False,
) -> None:
    """Write a bro_watch_core.py that any Python can use, and that reaches this BRO."""
    from bro_handlers.watch.astroport.shim import write_shim

    written = write_shim(file.expanduser())
    kept = f" The file that was there is now {written['original']}." if written["original"] else ""
    report(written, as_json, lambda each: f"Wrote {each['file']}.{kept}")


@app.command()
def log(account: Account, as_json: AsJson = False) -> None:
    """Print a scraper's latest log."""
    result = call("watch.log", account=account)
    if result["text"] is None:
        raise BroError(result["trouble"] or f"there is no log for {account}")
    report(
        {"text": result["text"]},
        as_json,
        lambda each: each["text"].replace("\r\n", "\n").rstrip("\n"),
    )


def import_astroport(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Such as ~/.zen/game/nostr/EMAIL.")],
    relay: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="For a BRO that is not set up yet.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take over an Astroport owner's folder. It is read, and never changed."""
    from bro_handlers.watch.astroport.takeover import take_over

    result = take_over(folder.expanduser().resolve(), owner_name(), relay or [])
    if as_json:
        print_json(result)
        return
    print_text(f"Imported {result['email'] or folder} as the owner {result['owner']}.")
    print_text(_describe_watches(result["watches"]))
    if result["g1_address"]:
        print_text(
            f"Logs are sealed to {result['g1_address']}; "
            "keep .secret.dunikey where it is to read them."
        )
        print_text("Set watch.g1_nodes to be told when its balance is low.")
    print_text("Stop Astroport's own BRO before `bro run`, or both will answer.")


def _read(file: Path) -> str:
    return text_or_stdin("-") if str(file) == "-" else read_text(file)


def _describe_watches(watches: list[WatchSummary]) -> str:
    return "\n".join(watch["summary"] for watch in watches) or "No watches."


def _describe_tally(tally: Tally) -> str:
    if tally["baseline"]:
        return f"{tally['items']} read as a baseline, and not reported"
    return f"{tally['items']} read, {tally['new']} new, {tally['matched']} matching"


def _describe_poll(result: PollReport) -> str:
    lines = [
        f"{each['name']}: {each['error'] or _describe_tally(each)}" for each in result["sources"]
    ]
    outcome = f"Posts in the digest: {result['sent']}." if result["sent"] else "Nothing to send."
    return "\n".join([*lines, _held(result) or outcome])


def _describe_hand_in(result: HandInReport) -> str:
    if not result["enabled"]:
        return "This watch is off, so the items were not read."
    return f"{_describe_tally(result)}. {_held(result)}".strip()


def _held(result: PollReport | HandInReport) -> str:
    until = result["held_until"]
    return f"Quiet hours hold the digest until {until}." if until else ""
