import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bro.api import (
    Answer,
    Ask,
    Context,
    Effect,
    Export,
    Feature,
    Preview,
    Refusal,
    Reply,
    Thing,
    Wants,
    matching,
)
from bro.text import excerpt, words
from bro_handlers.lists import moving, naming, reading, store
from bro_handlers.lists.store import Earlier, Item, Named

feature = Feature("lists", "bro_handlers.lists", migrations=store.MIGRATIONS)

_LONGEST_NAME = 60


@feature.command(
    "list_add",
    "{name} <add>[:] [{items}]",
    tag="list",
    effect=Effect.WRITES,
    intents=["list_add", "more"],
    from_sentence=reading.addition,
)
def add(ctx: Context, name: str, items: str = "") -> Answer:
    texts = _split(ctx, items)
    if not texts:
        question = ctx.t("add_what", name=name)
        return Ask(question, argument="items", given={"name": name}, wants=Wants.TEXT)
    found = naming.find(ctx, name)
    named = found or store.create(ctx.db, excerpt(name, _LONGEST_NAME))
    there = _by_words(ctx, named)
    new = {tuple(words(text)) or (text,): text for text in texts}
    again = [there[key] for key in new if key in there]
    added = [store.add(ctx.db, named.id, text) for key, text in new.items() if key not in there]
    store.write(ctx.db, [replace(item, done=False) for item in again])
    ctx.undoable(put_back, Earlier(named, again, added, existed=found is not None))
    numbers = [*(item.id for item in again), *added]
    return _changed(ctx, "added", named, list(new.values()), [("item", each) for each in numbers])


@feature.command(
    "list_done",
    "{name} <done> {items}",
    tag="list",
    effect=Effect.WRITES,
    intents=["complete"],
    acts_on="item",
    from_sentence=reading.ticking,
)
def tick(ctx: Context, name: str = "", items: str = "", *, numbers: Sequence[int] = ()) -> Answer:
    return _mark(ctx, _meant(ctx, name, items, numbers), done=True)


@feature.command(
    "list_reopen",
    "{name} <untick> {items}",
    tag="list",
    effect=Effect.WRITES,
    intents=["reopen"],
    acts_on="ticked",
)
def untick(ctx: Context, name: str = "", items: str = "", *, numbers: Sequence[int] = ()) -> Answer:
    return _mark(ctx, _meant(ctx, name, items, numbers), done=False)


@feature.command(
    "list_drop",
    "{name} <drop> {items}",
    tag="list",
    effect=Effect.WRITES,
    intents=["remove"],
    acts_on="item",
)
def drop(ctx: Context, name: str = "", items: str = "", *, numbers: Sequence[int] = ()) -> Answer:
    chosen = _meant(ctx, name, items, numbers)
    named = _remember(ctx, chosen)
    store.remove(ctx.db, [item.id for item in chosen])
    return _changed(ctx, "dropped", named, [item.text for item in chosen], [])


@feature.command(
    "list_replace",
    "{name} <replace> {items} <with> {text}",
    tag="list",
    effect=Effect.WRITES,
    intents=["change"],
    acts_on="item",
    from_sentence=reading.replacement,
)
def swap(
    ctx: Context, text: str, name: str = "", items: str = "", *, numbers: Sequence[int] = ()
) -> Answer:
    old = _meant(ctx, name, items, numbers)[0]
    named = _remember(ctx, [old])
    store.write(ctx.db, [replace(old, text=text, done=False)])
    return _changed(ctx, "replaced", named, [f"{old.text} → {text}"], [("item", old.id)])


# After the others, since an item may itself be "move the sofa to the garage".
@feature.command(
    "list_move",
    "{name} <move> {items} <to> {target}",
    tag="list",
    effect=Effect.WRITES,
    intents=["change", "list_add"],
    from_sentence=moving.read,
)
def move(
    ctx: Context, target: str, name: str = "", items: str = "", *, numbers: Sequence[int] = ()
) -> Answer:
    named = naming.existing(ctx, target)
    chosen = _meant(ctx, name, items, numbers)
    there = _by_words(ctx, named)
    arrived = [there.get(tuple(words(item.text)), item) for item in chosen]
    _remember(ctx, list({*chosen, *arrived}))
    store.remove(ctx.db, [item.id for item in chosen])
    store.write(ctx.db, [replace(item, list=named.id, done=False) for item in arrived])
    shown = [("item", item.id) for item in arrived]
    return _changed(ctx, "moved", named, [item.text for item in chosen], shown)


def preview_clear(ctx: Context, name: str) -> Preview:
    named = naming.existing(ctx, name)
    count = len(store.items(ctx.db, named.id))
    return Preview(ctx.t("will_clear", name=named.name, count=count), {"name": named.name})


@feature.command(
    "list_clear",
    "{name} <clear>",
    tag="list",
    effect=Effect.DESTROYS,
    preview=preview_clear,
    trust_tag=True,
    intents=["list_clear", "remove"],
    from_sentence=reading.clearing,
)
def clear(ctx: Context, name: str) -> Answer:
    named = naming.existing(ctx, name)
    ctx.undoable(put_back, Earlier(named, store.items(ctx.db, named.id)))
    store.delete(ctx.db, named.id)
    return ctx.t("cleared", name=named.name)


@feature.command("list_show", "[{name}]", tag="list", from_sentence=reading.showing)
def show(ctx: Context, name: str | None = None) -> Answer:
    chosen = [naming.existing(ctx, name)] if name else store.lists(ctx.db)
    if not chosen:
        return ctx.t("list_none")
    text = "📋 " + "\n\n".join(_contents(ctx, each) for each in chosen)
    if len(chosen) > 1:
        return text
    shown = [("item", item.id) for item in store.items(ctx.db, chosen[0].id) if not item.done]
    return Reply(text, about=("list", chosen[0].id), shown=shown)


@feature.action()
def put_back(ctx: Context, earlier: Earlier, answer: str) -> Answer:
    store.put_back(ctx.db, earlier)
    named = earlier.named
    return Reply(ctx.t("put_back", contents=_contents(ctx, named)), about=("list", named.id))


@feature.things("item", numbered=False)
def waiting_items(ctx: Context, words: Sequence[str]) -> Iterator[Thing]:
    return _things(ctx, done=False)


@feature.things("ticked", numbered=False)
def ticked_items(ctx: Context, words: Sequence[str]) -> Iterator[Thing]:
    return _things(ctx, done=True)


@feature.export
def export(ctx: Context) -> Export:
    records, lines = [], []
    for named in store.lists(ctx.db):
        items = store.items(ctx.db, named.id)
        listed = [{"text": item.text, "done": item.done} for item in items]
        records.append({"name": named.name, "items": listed})
        boxes = (f"- [{'x' if item.done else ' '}] {item.text}" for item in items)
        lines += [f"## {named.name}", "", *boxes, ""]
    return Export("lists", records, {"lists.md": "\n".join(lines)})


def _split(ctx: Context, items: str) -> list[str]:
    """A tag's items are parted by commas or lines alone, so "salt and pepper" can be one."""
    if ctx.typed:
        return [item.strip() for item in re.split(r"[;\n]|,(?!\d)", items) if item.strip()]
    return matching.split_items(items, ctx.lang)


def _by_words(ctx: Context, named: Named) -> dict[tuple[str, ...], Item]:
    """A list's items, by what makes two of them the same."""
    return {tuple(words(item.text)): item for item in store.items(ctx.db, named.id)}


def _meant(ctx: Context, name: str, items: str, numbers: Sequence[int]) -> list[Item]:
    if not numbers:
        among = store.items(ctx.db, naming.existing(ctx, name).id)
        return naming.items_named(ctx, items, among) or _gone()
    return [item for item in store.items(ctx.db) if item.id in numbers] or _gone()


def _gone() -> list[Item]:
    raise Refusal("item_gone")


def _remember(ctx: Context, items: Sequence[Item]) -> Named:
    """Make the change of these items undoable, and return the list of the first."""
    touched = [each for each in store.lists(ctx.db) if any(item.list == each.id for item in items)]
    for named in touched:
        ctx.undoable(put_back, Earlier(named, [item for item in items if item.list == named.id]))
    return touched[0]


def _mark(ctx: Context, items: Sequence[Item], *, done: bool) -> Reply:
    named = _remember(ctx, items)
    store.write(ctx.db, [replace(item, done=done) for item in items])
    shown = [("ticked" if done else "item", item.id) for item in items]
    return _changed(ctx, "ticked" if done else "unticked", named, [i.text for i in items], shown)


def _changed(
    ctx: Context, key: str, named: Named, texts: Sequence[str], shown: list[tuple[str, int]]
) -> Reply:
    count = sum(not item.done for item in store.items(ctx.db, named.id))
    done = ctx.t(key, name=named.name, items=", ".join(texts))
    return Reply(f"{done} {ctx.t('left', count=count)}", about=("list", named.id), shown=shown)


def _contents(ctx: Context, named: Named) -> str:
    items = store.items(ctx.db, named.id)
    lines = [f"• {item.text}" for item in items if not item.done] or [ctx.t("nothing_left")]
    ticked = sum(item.done for item in items)
    if ticked:
        lines.append(ctx.t("ticked_count", count=ticked))
    return "\n".join([ctx.t("heading", name=named.name), *lines])


def _things(ctx: Context, *, done: bool) -> Iterator[Thing]:
    names = {each.id: each.name for each in store.lists(ctx.db)}
    for item in store.items(ctx.db):
        if item.done == done:
            line = ctx.t(
                "ticked_line" if done else "item_line", text=item.text, name=names[item.list]
            )
            yield Thing(item.id, item.text, line, group=names[item.list])
