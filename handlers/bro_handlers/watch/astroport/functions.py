"""The functions of `bro_watch_core`.

Each is one request to the daemon or, when none runs, is carried out in this process.
"""

import json
import logging
from collections.abc import Iterable, Mapping

from bro import client
from bro.errors import BroError
from bro.jsonio import Json
from bro.paths import FIRST_OWNER, Paths
from bro_handlers.watch.astroport.context_lines import describe_entry
from bro_handlers.watch.posts.items import plain
from bro_handlers.watch.posts.keywords import Matcher, split

log = logging.getLogger("bro_watch_core")

Record = dict[str, Json]


def _call(operation: str, owner_email: str | None = None, /, **arguments: Json) -> Json:
    return client.call(operation, arguments, owner=_owner(owner_email))


def _owner(email: str | None) -> str | None:
    """On a station an owner's name is their address. The first one's address is in their state."""
    names = Paths.find().owner_names()
    if email is None or len(names) < 2:
        return None
    if name := next((name for name in names if name.lower() == email.lower()), None):
        return name
    return FIRST_OWNER if client.call("watch.identity")["email"].lower() == email.lower() else email


# Digests and messages


def process_watch_digest(
    owner_email: str,
    account: str,
    channel: str,
    items: Iterable[Record],
    context_label: str | None = None,
    own_posts: Iterable[Record] | None = None,
) -> bool:
    """Report the new items that match. False if the channel has no entry."""
    batch = {
        "items": list(items or ()),
        "own_posts": list(own_posts or ()),
        "context_label": context_label,
    }
    text = json.dumps(batch, default=str)
    return (
        _call(
            "watch.digest",
            owner_email,
            account=account,
            channel=channel,
            text=text,
            only_if_watched=True,
        )
        is not None
    )


def process_incoming_commands(owner_email: str) -> None:
    """Answer the messages that wait on the relays. A running daemon has already done so."""
    _call("catch_up", owner_email)


def send_dm_to_owner(owner_email: str, message: str, ttl_days: float = 7) -> bool:
    """Whether a relay accepted it, or it is held for a summary. If not, it waits in the outbox."""
    result = _call("send", owner_email, text=message, ttl_days=ttl_days)
    return bool(result["state"] not in ("queued", "unconfirmed"))


def check_proactive_alerts(owner_email: str) -> list[str]:
    return list(_call("watch.alerts", owner_email))


# Matching, learning and suggesting


def matches_keywords(
    entry: Record,
    text: str,
    owner_email: str | None = None,
    account: str | None = None,
    channel: str | None = None,
) -> bool:
    lists = [entry.get(key) or [] for key in ("keywords", "learned_keywords")]
    keywords = [
        str(each)
        for listed in lists
        for each in (split(listed) if isinstance(listed, str) else listed)
    ]
    if entry.get("always_alert") or Matcher(keywords).find(plain(text)):
        return True
    return bool(
        owner_email
        and account
        and channel
        and semantic_match(owner_email, account, channel, entry, text)
    )


def semantic_match(
    owner_email: str,
    account: str,
    channel: str,
    entry: Record,
    text: str,
    threshold: float | None = None,
) -> bool:
    """By default, the threshold is that of the embedding model in use."""
    return bool(
        _call("watch.near", owner_email, entry=entry, text=plain(text), threshold=threshold)
    )


def learn_from_message(
    owner_email: str, entry: Record, account: str, channel: str, text: str
) -> list[str]:
    """Updates `entry` as well as the stored channel."""
    entry.update(
        _call(
            "watch.learn",
            owner_email,
            account=account,
            channel=channel,
            entry=entry,
            text=plain(text),
        )
    )
    return list(entry["learned_keywords"])


def generate_suggestion(
    context_label: str, username: str, text: str, examples: Iterable[Record] | None = None
) -> str:
    """Empty without a language model."""
    post = {"label": context_label or "", "username": username or "", "text": plain(text)}
    return _text_of(_call("watch.suggest", **post, examples=list(examples or ()))) or ""


def resolve_pending_feedback(
    owner_email: str, account: str, own_posts: Iterable[Record] | None
) -> None:
    _call("watch.resolve", owner_email, account=account, own_posts=list(own_posts or ()))


def get_good_examples(owner_email: str, account: str, limit: int = 3) -> list[Record]:
    return list(_call("watch.examples", owner_email, account=account, limit=limit))


# Reading the owner's sentences


def match_intent(text: str, margin_threshold: float = 0.05) -> tuple[str, float] | None:
    """A hashtag or a pattern leaves no doubt, and counts as a margin of 1."""
    [reading] = _call("route", texts=[text])
    margin = 1.0 if reading["margin"] is None else reading["margin"]
    return (
        (reading["command"], margin) if reading["command"] and margin >= margin_threshold else None
    )


def interpret_command_with_context(
    text: str, context_summary: str, pending_line: str = "", model: str | None = None
) -> Record | None:
    arguments = {
        "text": text,
        "context_summary": context_summary,
        "pending_line": pending_line,
        "model": model,
    }
    action: Record | None = _call("conversation.interpret_watch", **arguments)
    return action


def format_context_entries(entries: Iterable[Mapping[str, Json]]) -> str:
    return "\n".join(f"- {describe_entry(entry)}" for entry in entries)


# The manifest


def load_watch_data(owner_email: str, account: str) -> Record:
    return dict(_call("watch.load", owner_email, account=account)["params"])


def save_watch_data(owner_email: str, account: str, data: Record) -> None:
    _call("watch.save", owner_email, account=account, params=data)


def get_watch_entry(owner_email: str, account: str, channel: str) -> Record | None:
    return next(
        (
            each
            for each in load_watch_data(owner_email, account)["channels"]
            if each["channel"] == channel
        ),
        None,
    )


def ensure_watch_entry(owner_email: str, account: str, channel: str, **defaults: Json) -> None:
    _call("watch.ensure", owner_email, account=account, channel=channel, fields=defaults)


def update_watch_entry(owner_email: str, account: str, channel: str, **fields: Json) -> None:
    _call("watch.update", owner_email, account=account, channel=channel, fields=fields)


def is_scraper_enabled(owner_email: str, account: str) -> bool:
    return bool(_call("watch.load", owner_email, account=account)["enabled"])


def set_scraper_enabled(owner_email: str, account: str, enabled: bool) -> None:
    _call("watch.enable", owner_email, account=account, enabled=bool(enabled))


def store_log(owner_email: str, account: str, log_text: str) -> str | None:
    """The CID, or None if the log could be kept on disk only."""
    cid: str | None = _call("watch.store_log", owner_email, account=account, text=log_text)
    return cid


def get_log(owner_email: str, account: str) -> str | None:
    return _text_of(_call("watch.log", owner_email, account=account))


def _text_of(result: Json) -> str | None:
    if result["trouble"]:
        log.warning("%s", result["trouble"])
    text: str | None = result["text"]
    return text


# Tools


def activate_tool(module_name: str, description: str | None = None) -> tuple[bool, str]:
    return _attempt("tools.activate", name=module_name, description=description)


def deactivate_tool(module_name: str) -> tuple[bool, str]:
    return _attempt("tools.deactivate", name=module_name)


def list_active_tools() -> dict[str, Record]:
    return dict(_call("tools.active"))


def match_tool(text: str) -> tuple[str, float] | None:
    """The active tool that `text` asks for, and its score. One that it names scores 1."""
    found = _call("tools.match", text=text)
    return (found["name"], found["score"]) if found else None


def add_tool_examples(module_name: str, examples: Iterable[str] | str) -> tuple[bool, str]:
    """Teach an active tool more requests: a list, or one text with | between them."""
    listed = examples.split("|") if isinstance(examples, str) else list(examples)
    return _attempt("tools.add_examples", name=module_name, examples=listed)


def describe_tools(owner_email: str) -> str:
    """A help text: the commands that this owner may use, and the active tools."""
    return str(_call("watch.describe_tools", owner_email))


def _attempt(operation: str, /, **arguments: Json) -> tuple[bool, str]:
    try:
        return True, _call(operation, **arguments)["message"]
    except BroError as error:
        return False, str(error)
