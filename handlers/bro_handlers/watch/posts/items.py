"""A post, from wherever it came, reduced to plain text."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from bro.jsonio import Json
from bro.text import excerpt
from bro_handlers.watch.posts.addresses import split_login

MAX_TEXT = 20_000
_MAX_MARKUP = 400_000
_MAX_URL = 2000
_MAX_NAME = 120

_BLOCKS = (
    "p|br|div|li|ul|ol|dd|dt|h[1-6]|blockquote|pre|table|tr|td|th|hr|img|figure|figcaption"
    "|section|article|aside"
)
_LOOKS_LIKE_HTML = re.compile(
    rf"</\w+>|<(?:{_BLOCKS}|a|b|i|em|strong|span)(?:\s[^<>]*)?/?>|&#?\w+;", re.IGNORECASE
)
# The last is a reference too long to be a character, on which `html.unescape` would raise.
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)|&#\d{12,};?", re.IGNORECASE | re.DOTALL
)
_TAG = re.compile(rf"""</?(?:({_BLOCKS})\b|[a-z!?])(?:"[^"<]*"|'[^'<]*'|[^<>])*+>""", re.IGNORECASE)
# Terminal colours, control characters, direction overrides and halves of surrogate pairs.
_UNPRINTABLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_LINK = re.compile(r"(?:https?://|nostr:)\S+", re.IGNORECASE)


@dataclass(frozen=True)
class Item:
    """Every field is one line, so that no part of a post can pass for a line of BRO's."""

    text: str
    username: str = ""
    url: str = ""
    id: str = ""
    title: str = ""
    at: float | None = None
    # Addressed to the owner alone: it never goes into a public manifest.
    private: bool = False
    # What the digest shows in place of the text: a page's difference.
    lines: Sequence[str] = ()


def new_item(
    text: str,
    *,
    username: str = "",
    url: str = "",
    id: str = "",
    title: str = "",
    at: float | None = None,
    private: bool = False,
) -> Item:
    text, title = one_line(text), one_line(title)[:MAX_TEXT]
    whole = text if text.startswith(title) else " — ".join(filter(None, [title, text]))
    url, _ = split_login(one_line(url).replace(" ", "%20"))
    link = url if len(url) <= _MAX_URL and _LINK.fullmatch(url) else ""
    return Item(
        whole[:MAX_TEXT],
        excerpt(one_line(username), _MAX_NAME),
        link,
        one_line(id),
        title,
        at,
        private,
    )


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def html_to_text(markup: str) -> str:
    """Only block tags part words: Mastodon writes a hashtag as `#<span>tag</span>`."""
    visible = _HIDDEN.sub(" ", markup[:_MAX_MARKUP])
    return html.unescape(_TAG.sub(lambda tag: " " if tag[1] else "", visible))


def plain(text: str) -> str:
    """For text that may or may not be HTML. "a < b" and "List<int>" stay as they are."""
    return html_to_text(text) if _LOOKS_LIKE_HTML.search(text) else text


def text_at(value: Json, *path: str) -> str:
    """The text or number at `path` in JSON from outside, or nothing."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, float) and value.is_integer():  # as a data frame writes an id
        value = int(value)
    return str(value) if isinstance(value, str | int) and not isinstance(value, bool) else ""


def parse_date(written: str) -> float | None:
    try:
        date = datetime.fromisoformat(written)
        return (date if date.tzinfo else date.replace(tzinfo=UTC)).timestamp()
    except ValueError:
        return None
