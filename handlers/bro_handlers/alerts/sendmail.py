"""`bro sendmail`: the mail of cron, smartd and mdadm, as an alert."""

import email
import email.policy
import sys
from email.message import MIMEPart
from html.parser import HTMLParser
from typing import Annotated

import typer

from bro.errors import InputError
from bro.terminal import call, read_ends
from bro.text import decode
from bro_handlers.alerts.model import Priority

_LARGEST_MAIL = 8 * 2**20
_BLOCKS = ("p", "div", "br", "tr", "li", "h1", "h2", "h3", "pre")
_OTHER_MODES = ("-bs", "-bd", "-bD", "-bp", "-bi", "-bv", "-bt")


def sendmail(
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[FLAGS] [RECIPIENTS]")] = None,
) -> None:
    """Take a mail on standard input, as sendmail does. Whoever it is for, the owner gets it."""
    for each in arguments or []:
        if each in _OTHER_MODES:
            raise InputError(f"{each} is not supported: give one mail on standard input")
    data = read_ends(sys.stdin.buffer, _LARGEST_MAIL)
    if not data.strip():
        raise InputError("standard input holds no mail")
    title, text, priority = read_mail(data)
    call("alerts.hand_in", source="mail", title=title, text=text, priority=priority)


def read_mail(data: bytes) -> tuple[str, str, Priority]:
    """Its subject, its text with that of its attachments, and how much it matters."""
    if data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        data = decode(data).encode()
    message = email.message_from_bytes(data, policy=email.policy.default)
    raw = {name.lower(): value for name, value in message.raw_items()}
    if not raw.keys() & {"subject", "to", "from", "content-type"}:
        return "", decode(data), "default"  # a bare text, whose first line may hold a colon
    # Programs write bytes that are not ASCII straight into the subject.
    unfolded = " ".join(decode(raw.get("subject", "").encode(errors="surrogateescape")).split())
    subject = str(email.policy.default.header_factory("subject", unfolded))
    body = message.get_body(("plain", "html"))
    parts = [_text_of(body)] if body is not None else []
    parts += [_attachment(each) for each in message.iter_attachments()]
    if body is None and not parts:  # a multipart whose boundary is missing
        parts = [decode(data)]
    text = "\n\n".join(parts).rstrip().removesuffix("\n.")
    return subject or ("" if text else decode(data)), text, _priority(raw)


def _attachment(part: MIMEPart) -> str:
    heading = f"📎 {part.get_filename() or part.get_content_type()}"
    return f"{heading}\n{_text_of(part)}" if part.get_content_maintype() == "text" else heading


def _text_of(part: MIMEPart) -> str:
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    try:
        text = data.decode(part.get_content_charset() or "utf-8")
    except (LookupError, ValueError):  # cron declares ASCII, whatever the job printed
        text = decode(data)
    return _without_markup(text) if part.get_content_subtype() == "html" else text


def _without_markup(html: str) -> str:
    reader = _TextReader()
    reader.feed(html)
    reader.close()
    return "".join(reader.pieces).strip()


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _BLOCKS:
            self.pieces.append("\n")
        elif tag in ("td", "th") and self.pieces[-1:] != ["\n"]:
            self.pieces.append(" ")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem not in ("script", "style"):
            self.pieces.append(data)


def _priority(headers: dict[str, str]) -> Priority:
    is_high = headers.get("x-priority", "").startswith(("1", "2"))
    return "high" if is_high or headers.get("importance", "").lower() == "high" else "default"
