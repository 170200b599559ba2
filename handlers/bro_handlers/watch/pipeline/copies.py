"""Posts that another source has already brought. They are counted, and not shown again."""

from collections import Counter

from bro.api import Context, Database
from bro_handlers.watch.pipeline.novelty import Post
from bro_handlers.watch.posts.items import Item
from bro_handlers.watch.store import Watch

HISTORY = "watch"

_GUARDED_LENGTH = 2000
_FEWEST_WORDS = 4


def guarded_text(item: Item) -> str:
    """What the loop-guard compares. Two people who each say "thanks!" are not cross-posting."""
    if item.text.count(" ") + 1 < _FEWEST_WORDS:
        return f"{item.username} {item.text or item.url}".strip()
    return item.text[:_GUARDED_LENGTH].strip()


def is_copy(ctx: Context, watch: Watch, post: Post) -> bool:
    """Record the post, and count it if it is a copy.

    A source may repeat itself, so each post of another's accounts for one copy and no more.
    """
    text = guarded_text(post.item)
    # A link alone would not do, since sites reuse theirs.
    name = f"{post.trace.link} {post.trace.title}" if post.trace.link else None
    # An entry's `answer` is the number of the watch that brought it.
    earlier = ctx.guard.repeats(text, HISTORY, id=name)
    brought = Counter(entry.answer for entry in earlier if entry.answer)
    ctx.guard.add(text, HISTORY, id=name, answer=str(watch.number))
    if brought[str(watch.number)] >= max(brought.values(), default=0):
        return False
    sql = "INSERT INTO watch_copies VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1"
    ctx.db.run(sql, watch.number)
    return True


def take_counts(db: Database) -> dict[int, int]:
    """The number of copies since the last digest, by watch."""
    return dict(map(tuple, db.rows("DELETE FROM watch_copies RETURNING watch, count")))
