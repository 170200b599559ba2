"""How a digest reads."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bro.api import Context, Reply
from bro.text import excerpt
from bro_handlers.watch import store
from bro_handlers.watch.pipeline import copies, restoring, suggestions
from bro_handlers.watch.pipeline.matching import Reason
from bro_handlers.watch.posts.items import Item

_SHOWN_LENGTH = 220
_NAMES_SHOWN = 3
_NPUB = re.compile(r"^(npub1\w{7})\w{51}$")


@dataclass(frozen=True)
class Match:
    number: int
    watch: int
    domain: str
    channel: str
    label: str
    item: Item
    reason: Reason

    @property
    def is_post(self) -> bool:
        """As against a page's change, to which nobody replies."""
        return self.reason.kind != "limit" and not self.item.lines


def compose(
    ctx: Context,
    heading: str,
    shown: Sequence[Match],
    left: Sequence[Match],
    replies: dict[int, str],
) -> Reply:
    """In a transaction, since it records the suggested `replies` and clears the count of copies."""
    are_posts = all(match.is_post for match in [*shown, *left])
    parts = [ctx.t(heading if are_posts else f"{heading}_updates", count=len(shown) + len(left))]
    offered = []
    for watch, label in dict.fromkeys((match.watch, match.label) for match in shown):
        parts.append(f"— {label} —")
        for match in (each for each in shown if (each.watch, each.label) == (watch, label)):
            text = paragraph(ctx, match)
            if reply := replies.get(match.number):
                offered.append(
                    suggestions.offer(ctx, match.domain, match.channel, match.item, reply)
                )
                text += "\n" + ctx.t("suggestion", number=offered[-1], text=reply)
            parts.append(text)
    parts += _footnotes(ctx, len(left), offered)
    return Reply("\n\n".join(parts), about=_topic(shown, offered))


def paragraph(ctx: Context, match: Match) -> str:
    item, reason = match.item, match.reason
    author = _NPUB.sub(r"\1…", item.username)
    said = ": ".join(filter(None, [author, excerpt(item.text, _SHOWN_LENGTH)]))
    lines = list(item.lines) or [f"• {said}"]
    if item.url:
        lines.append(item.url)
    why = ctx.t(f"why_{reason.kind}", keywords=", ".join(reason.keywords[:5]))
    return "\n".join([*lines, f"↳ {why}"])


def _footnotes(ctx: Context, left: int, offered: list[int]) -> Iterator[str]:
    if left:
        yield ctx.t("digest_more", count=left)
    if counts := copies.take_counts(ctx.db):
        watches = (store.numbered(ctx.db, number) for number in list(counts)[:_NAMES_SHOWN])
        names = [watch.name for watch in watches if watch]
        if len(counts) > _NAMES_SHOWN:
            names.append("…")
        yield ctx.t("digest_copies", count=sum(counts.values()), names=", ".join(names))
    if restoring.take_doubt(ctx):
        yield ctx.t("digest_restored")
    if offered:
        yield ctx.t("suggestion_how", number=offered[0])


def _topic(shown: Sequence[Match], offered: list[int]) -> tuple[str, int] | None:
    """What a reply to the digest is about."""
    if len(offered) == 1:
        return "suggestion", offered[0]
    if len({match.watch for match in shown}) == 1:
        return "watch", shown[0].watch
    return None
