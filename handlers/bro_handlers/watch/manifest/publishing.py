"""Publishing the manifest as kind 31903, whenever it has changed."""

import hashlib
from collections.abc import Callable

from bro.api import BroError, Context, Event, InputError, JobResult, Part, Refusal
from bro.clock import MINUTE
from bro.jsonio import dump_json, parse_json
from bro_handlers.watch import store
from bro_handlers.watch.manifest import document, shape
from bro_handlers.watch.settings import options
from bro_handlers.watch.store import Fields

part = Part()

KIND = 31903
ENCRYPTED_TAGS = [("d", "bro-manifest")]
ASTROPORT_TAGS = [("d", "cookies"), ("t", "cookies"), ("t", "uplanet")]
TROUBLE = "watch.manifest_trouble"

_PUBLISHED = "watch.published"
# Relays take events of 64 KB, and encryption or escaping adds up to half.
_MAX_BYTES = 40_000
_RETRY = 15 * MINUTE


def publish_if_changed(ctx: Context) -> None:
    if _is_due(ctx, document.export(ctx.db)):
        ctx.job(publish_manifest)


def publish_soon(ctx: Context) -> None:
    """For changes that come one after another, so that the manifest is made once for them all."""
    ctx.schedule(retry_manifest, ctx.now() + MINUTE)


@part.timer()
def retry_manifest(ctx: Context, _: None) -> None:
    publish_if_changed(ctx)


@part.job()
async def publish_manifest(ctx: Context, _: None) -> JobResult:
    ours = document.export(ctx.db)
    if not _is_due(ctx, ours):
        return None
    is_shared = options(ctx).manifest == "astroport"
    try:
        # A newer event replaces the one that other programs wrote, so that one is read first.
        latest = await _latest_shared(ctx) if is_shared else None
        content = _shared(ctx, ours, latest) if is_shared else _encrypted(ctx, ours)
    except BroError as error:
        trouble = ctx.explain(error)
        # Ours alone grows smaller only by a change, which tries again by itself.
        may_pass = is_shared or not isinstance(error, Refusal)
        return lambda: _put_off(ctx, trouble, may_pass)

    def post() -> None:
        # Relays keep the later of two versions, so two in one second must not share a date.
        our_last = ctx.db.fact(_PUBLISHED, {}).get("at", 0)
        their_last = latest.created_at if latest else 0
        date = max(int(ctx.now()), our_last + 1, their_last + 1)
        tags = ASTROPORT_TAGS if is_shared else ENCRYPTED_TAGS
        ctx.nostr.publish(KIND, content, tags, created_at=date)
        ctx.db.set_fact(_PUBLISHED, {"digest": _digest(ctx, ours), "at": date})
        ctx.db.set_fact(TROUBLE, None)

    return post


async def _latest_shared(ctx: Context) -> Event | None:
    me = ctx.nostr.public_key
    events = await ctx.nostr.fetch({"kinds": [KIND], "authors": [me], "#d": ["cookies"]}, most=10)
    for event in events:
        if event.pubkey == me and event.kind == KIND and event.values("d") == ["cookies"]:
            return event
    return None


def _shared(ctx: Context, ours: Fields, latest: Event | None) -> str:
    theirs = parse_json(latest.content or "{}") if latest else {}
    if not isinstance(theirs, dict):
        raise InputError("the manifest on the relays is not a JSON object")
    removed = store.removed(ctx.db)
    return _fitted(shape.public(ours), lambda each: shape.merged(theirs, each, removed))


def _encrypted(ctx: Context, ours: Fields) -> str:
    return ctx.nostr.encrypt(_fitted(ours, lambda each: each))


def _fitted(ours: Fields, complete: Callable[[Fields], Fields]) -> str:
    for version in (ours, shape.without_posts(ours)):
        content = dump_json(complete(version))
        if len(content.encode()) <= _MAX_BYTES:
            return content
    raise Refusal("manifest_too_large", limit=_MAX_BYTES)


def _put_off(ctx: Context, trouble: str, may_pass: bool) -> None:
    ctx.db.set_fact(TROUBLE, trouble)
    if may_pass:
        ctx.schedule(retry_manifest, ctx.now() + _RETRY)


def _is_due(ctx: Context, ours: Fields) -> bool:
    published = ctx.db.fact(_PUBLISHED)
    if options(ctx).manifest == "off" or not (ours or published):
        return False
    return published is None or published["digest"] != _digest(ctx, ours)


def _digest(ctx: Context, ours: Fields) -> str:
    return hashlib.sha256(dump_json([options(ctx).manifest, ours]).encode()).hexdigest()
