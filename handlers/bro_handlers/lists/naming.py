"""Which list, and which of its items, some words mean."""

from collections.abc import Collection, Sequence

from bro.api import Context, Refusal, Sentence, matching
from bro.text import words
from bro_handlers.lists import store
from bro_handlers.lists.store import Item, Named


def find(ctx: Context, name: str) -> Named | None:
    """The list of that name, through plurals, slips and synonyms."""
    lists = store.lists(ctx.db)
    if exact := [each for each in lists if words(each.name) == words(name)]:
        return exact[0]
    wanted = _terms(ctx, name)

    def likeness(each: Named) -> float:
        theirs = matching.coverage(_terms(ctx, each.name), words(name))
        return min(matching.coverage(wanted, words(each.name)), theirs)

    best = max(lists, key=likeness, default=None)
    return best if best and likeness(best) >= matching.MISSPELT else None


def existing(ctx: Context, name: str) -> Named:
    if found := find(ctx, name):
        return found
    names = ", ".join(each.name for each in store.lists(ctx.db))
    raise Refusal("list_unknown" if names else "list_none", name=name, names=names)


def in_sentence(ctx: Context, sentence: Sentence) -> Named | None:
    """The existing list that a sentence names, wherever it does."""
    tagged = sentence.slot("list")
    if tagged and (found := find(ctx, tagged)):
        return found
    elsewhere = set(words(" ".join(sentence.slots("item"))))
    said = [word for word in words(sentence) if word not in elsewhere]
    return next((each for each in store.lists(ctx.db) if is_said(ctx, each, said)), None)


def is_said(ctx: Context, named: Named, said: Collection[str]) -> bool:
    # A name such as "B&Q" has no word long enough to be a term.
    wanted = _terms(ctx, named.name) or [matching.Term(word) for word in words(named.name)]
    return matching.coverage(wanted, said) >= matching.SYNONYM


def last_used(ctx: Context) -> Named | None:
    """The list that the message quoted or the last reply showed."""
    items = {item.id: item.list for item in store.items(ctx.db)}
    quoted = [(kind, ctx.replied_to(kind)) for kind in ("list", "item")]
    for kind, number in [*quoted, *ctx.frame.things]:
        if kind in ("item", "ticked") and number in items:
            return store.named(ctx.db, items[number])
        if kind == "list" and number is not None:
            return store.named(ctx.db, number)
    return None


def items_named(ctx: Context, text: str, among: Sequence[Item]) -> list[Item]:
    """One item for each name that the text enumerates."""
    if whole := [item for item in among if words(item.text) == words(text)]:
        return whole[:1]
    chosen = []
    for name in matching.split_items(text, ctx.lang):
        wanted = matching.terms(name, ctx.lang)
        same = [item for item in among if words(item.text) == words(name)]
        near = [each for each in among if matching.coverage(wanted, words(each.text)) >= 0.7]
        if not same and len(near) != 1:
            listing = ", ".join(item.text for item in near)
            raise Refusal("item_which" if near else "item_unknown", name=name, listing=listing)
        chosen += (same or near)[:1]
    return chosen


def listed(ctx: Context, kind: str) -> set[str]:
    """The folded `[words]` of that kind, in every language."""
    return set(words(" ".join(ctx.feature.catalog.everywhere("words", kind))))


def says_list(ctx: Context, text: str) -> bool:
    return not _list_words(ctx).isdisjoint(words(text))


def _terms(ctx: Context, name: str) -> list[matching.Term]:
    joined = name.lower().replace("to do", "todo").replace("to-do", "todo")
    return matching.terms(joined, ctx.lang, without=_list_words(ctx))


def _list_words(ctx: Context) -> set[str]:
    return {word for word, kinds in ctx.registry.kind_words.items() if "item" in kinds}
