"""Signed by the owner does not mean typed by the owner: other apps write to the same chat."""

import re
from dataclasses import replace

from bro.attachments import described_in
from bro.errors import InputError
from bro.jsonio import TooDeep, parse_json
from bro.language.markers import MARKERS
from bro.nostr.chat import Ignored, Message
from bro.text import Folded, fold

_APP_TAGS = {"app", "backup", "proxy"}
_AMETHYST_PREAMBLE = "[//]: # (nip18)"
_KEY_MATERIAL = re.compile(
    r"nsec1[a-z0-9]{40}|ncryptsec1[a-z0-9]{40}|\b[xyzt]prv[a-z0-9]{60}|private key( block)?-----"
    r"|(?:walletconnect|bunker):\S{0,400}secret="
    r"|^(?:0x)?[0-9a-f]{64}$"
    r"|(?:priv|secret|\bsk\b|\bkey\b|\bcle\b|\bclave\b|seed|recovery).{0,40}?\b[0-9a-f]{64}\b"
    r"|(?:seed|mnemonic|mnemonique|semilla|recovery|recuperation|recuperacion)"
    r"[a-z ]{0,20}[\"']? ?[:=] ?[\"']?"
    r"(?:[a-z]{3,8} ){11}[a-z]{3,8}"
)
# Media servers name a file by its hash.
_BLOB_NAME = re.compile(r"(?<=[\w])/[0-9a-f]{64}(?=[.?\s]|$)")


def holds_key_material(text: str, own_secret: bytes) -> bool:
    return _is_key_material(fold(text), own_secret)


def _is_key_material(folded: str, own_secret: bytes) -> bool:
    if own_secret.hex() in folded:
        return True
    return _KEY_MATERIAL.search(_BLOB_NAME.sub("/", folded)) is not None


def key_material_spans(folded: str) -> list[tuple[int, int]]:
    """Where a folded text may hold a key, in order. Every run of 64 hex digits is suspect."""
    # A seed phrase may have twelve words more than the pattern needs.
    rest = r"[a-z0-9]*(?: [a-z]{3,8}\b){0,12}"
    suspect = re.compile(f"(?:{_KEY_MATERIAL.pattern}){rest}|[0-9a-f]{{64,}}")
    return [found.span() for found in suspect.finditer(folded)]


def typed_text(
    message: Message, own_secret: bytes, prefix: str, *, answers_question: bool
) -> str | Ignored:
    """What the owner typed, or why this is not their typing."""
    if any(tag and tag[0] in _APP_TAGS for tag in message.event.tags):
        return Ignored.APP_DATA
    text = _out_of_envelope(
        message.text.strip("\ufeff").strip().removeprefix(_AMETHYST_PREAMBLE).strip()
    )
    if isinstance(text, Ignored):
        return text
    folded = fold(text)
    if _is_key_material(folded, own_secret):
        return Ignored.KEY_MATERIAL
    if not folded:
        return Ignored.EMPTY
    if answers_question:
        return text
    if folded.startswith(MARKERS):
        return Ignored.MARKED
    if not prefix or folded.startswith("#"):
        return text
    return _after_prefix(text, prefix)


def file_tags(message: Message, own_secret: bytes, prefix: str) -> list[list[str]] | Ignored:
    """The tags that describe a kind 15 file. Its caption is screened as any text is."""
    caption = described_in(message.text, message.event.tags).caption
    typed = typed_text(replace(message, text=caption), own_secret, prefix, answers_question=False)
    if typed is Ignored.EMPTY and not prefix:
        typed = ""
    if typed is Ignored.MARKED:  # BRO writes no caption, so this is the owner's own ✅
        typed = caption
    if isinstance(typed, Ignored):
        return Ignored.NO_PREFIX if typed is Ignored.EMPTY else typed
    others = [list(tag[:2]) for tag in message.event.tags if tag and tag[0] != "alt"]
    return [["alt", "" if typed == "#help" else typed], *others]


def _out_of_envelope(text: str) -> str | Ignored:
    if not text.startswith(("{", "[")):  # `42` and `true` parse as JSON, and are typing
        return text
    try:
        value = parse_json(text)
    except TooDeep:
        return Ignored.TOO_DEEP
    except InputError:
        return text
    match value:
        case {"channel": _, "payload": {"text": str(typed)}}:  # Astroport's envelope
            return typed.encode(errors="replace").decode().strip()
    return Ignored.APP_DATA


def _after_prefix(text: str, prefix: str) -> str | Ignored:
    folded, wanted = Folded(text), fold(prefix)
    joint = folded.text[len(wanted) - 1 : len(wanted) + 1]
    if not folded.text.startswith(wanted) or (
        len(joint) == 2 and joint.isalnum()
    ):  # "bro" is not "brochure"
        return Ignored.NO_PREFIX
    return text[folded.position(len(wanted)) :].lstrip(" ,:\n") or "#help"
