"""`bro peer`: the machines on the bus."""

import json
from pathlib import Path
from urllib.parse import urlsplit

from bro.control.results import ListedMember, Rekeyed, TakenOver
from bro.errors import InputError
from bro.files import write_private
from bro.terminal import AsJson, call, new_app, report

app = new_app("Your other machines.")


@app.command()
def invite(file: Path, as_json: AsJson = False) -> None:
    """Write an invitation to FILE, for `bro init --join FILE` on another machine."""
    if file.exists() and not (file.is_file() and _is_replaceable(file)):
        raise InputError(f"{file} exists and is not an invitation; choose another name")
    invitation = call("peer.invite")
    write_private(file, json.dumps(invitation, indent=2) + "\n")
    relays = invitation["relays"]
    written = {"file": str(file), "relays": relays}
    report(written, as_json, lambda _: _describe_invitation(file, relays))


@app.command("list")
def list_members(as_json: AsJson = False) -> None:
    """List the other machines, and how many messages each has yet to confirm."""
    members = call("peer.list")
    report(
        members,
        as_json,
        lambda _: "\n".join(map(_describe_member, members)) or "No other machine has joined.",
    )


@app.command()
def rekey(as_json: AsJson = False) -> None:
    """Replace the bus key, which shuts out every peer and every invitation.

    Invite again those that you trust.
    """
    report(call("peer.rekey"), as_json, _describe_rekeying)


@app.command()
def takeover(as_json: AsJson = False) -> None:
    """Answer the chat again after stepping down for an older home. Stop that one first."""
    result = call("peer.takeover")
    report(result, as_json, _describe_takeover)


def _describe_takeover(result: TakenOver) -> str:
    if not result["resumed"]:
        return "It had not stepped down."
    held = (
        f" Unanswered messages are held ({result['held']}): send #resume to run them."
        if result["held"]
        else ""
    )
    return f"This home answers again.{held}"


def _is_replaceable(file: Path) -> bool:
    try:
        with file.open("rb") as opened:
            opening = opened.read(100)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    return not opening or b'"bro_invitation"' in opening


def _describe_invitation(file: Path, relays: list[str]) -> str:
    text = (
        f"Wrote {file}. It holds the bus key: "
        "copy it over a private channel, and delete it once used.\n"
        f"On the other machine: bro init --join {file.name} --name review@laptop"
    )
    if all(urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1") for url in relays):
        text += (
            "\nIts relays are all on loopback, "
            "so another machine will need --relay with an address that it reaches."
        )
    return text


def _describe_member(member: ListedMember) -> str:
    heard = (
        f"heard {member['last_heard'][:16].replace('T', ' ')}"
        if member["last_heard"]
        else "not heard yet"
    )
    return f"{member['instance']}  {member['role']}  {heard}  {member['unconfirmed']} unconfirmed"


def _describe_rekeying(result: Rekeyed) -> str:
    shut_out = ", ".join(result["shut_out"]) or "every invitation written so far"
    return (
        f"The bus key is replaced. Shut out: {shut_out}.\n"
        "To bring a machine back: `bro peer invite FILE` here, then `bro init --join FILE` there. "
        "It keeps its state."
    )
