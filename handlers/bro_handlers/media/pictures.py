"""The pictures that the owner sends: a link, or a NIP-17 file, which is a link and its key."""

import re
from dataclasses import asdict, dataclass

from bro import web
from bro.api import Context, Message, Refusal
from bro.attachments import FileLink, Undecryptable, UnknownCipher, decrypt
from bro.clock import DAY, MINUTE
from bro.jsonio import dump_json, parse_json

MIGRATIONS = [
    "CREATE TABLE pictures (message_id TEXT PRIMARY KEY, at REAL NOT NULL, source TEXT NOT NULL)"
]

MAX_BYTES = 20 * 2**20
# A picture and a `#plant` belong together if they are sent this close to each other.
PAIRED_WITHIN = 10 * MINUTE
KEPT_FOR = DAY

_LINK = re.compile(r"<?(https?://[^\s<>]+?)[>.,;!?)]*(?=\s|$)", re.IGNORECASE)
_FORMATS = re.compile(rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP", re.DOTALL)


@dataclass(frozen=True)
class Source:
    url: str
    algorithm: str = ""
    key: str = ""
    nonce: str = ""


def linked(text: str) -> tuple[Source | None, str]:
    """The picture that a text links to, and the rest of the text."""
    link = _LINK.search(text)
    if link is None:
        return None, text
    return Source(link[1]), f"{text[: link.start()]} {text[link.end() :]}".strip()


def keep(ctx: Context, message: Message) -> Source | None:
    """Note where a file is, if it may be a picture. Nothing is fetched until the owner asks."""
    event = message.event

    def tag(name: str, default: str = "") -> str:
        return next(iter(event.values(name)), default)

    if not tag("file-type", "image/").lower().startswith("image/"):
        return None
    source = Source(
        url=message.text.strip(),
        algorithm=tag("encryption-algorithm"),
        key=tag("decryption-key"),
        nonce=tag("decryption-nonce"),
    )
    row = (event.id, event.created_at, dump_json(asdict(source)))
    ctx.db.run("INSERT OR IGNORE INTO pictures VALUES (?, ?, ?)", *row)
    return source


def sent(ctx: Context) -> Source | None:
    """The file that the owner is replying to, or else the one sent nearest to their message."""
    stored = ctx.db.value(
        "SELECT source FROM pictures WHERE message_id = ?1 OR abs(at - ?2) <= ?3"
        " ORDER BY message_id IS ?1 DESC, abs(at - ?2), rowid DESC",
        ctx.request.reply_to if ctx.request else None,
        ctx.said_at().timestamp(),
        PAIRED_WITHIN,
    )
    return Source(**parse_json(stored)) if stored else None


async def download(source: Source, *, trusted: bool) -> bytes:
    try:
        response = await web.fetch(source.url, max_bytes=MAX_BYTES, trusted=trusted)
    except web.FetchError as error:
        raise Refusal("picture_unreachable", reason=error) from None
    if not response.ok:
        raise Refusal("picture_unreachable", reason=f"HTTP {response.status}")
    data = _decrypted(response.body, source) if source.key else response.body
    if not _FORMATS.match(data):
        raise Refusal("not_a_picture")
    return data


def _decrypted(data: bytes, source: Source) -> bytes:
    link = FileLink(source.url, algorithm=source.algorithm, key=source.key, nonce=source.nonce)
    try:
        return decrypt(data, link)
    except UnknownCipher as error:
        raise Refusal("unknown_cipher", algorithm=str(error)) from None
    except Undecryptable:
        raise Refusal("undecryptable") from None
