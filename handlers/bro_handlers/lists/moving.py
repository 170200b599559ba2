"""Reading a sentence that takes items from one list to another."""

from bro.api import Context, Json, Sentence, matching, mood
from bro.text import words
from bro_handlers.lists import naming, store
from bro_handlers.lists.store import Item, Named


def read(ctx: Context, sentence: Sentence) -> dict[str, Json] | None:
    """It must name one list that the items are not on, and say that they leave theirs."""
    said = words(sentence)
    named = [each for each in store.lists(ctx.db) if naming.is_said(ctx, each, said)]
    items = _items(ctx, sentence, named) if named else []
    targets = [each for each in named if all(item.list != each.id for item in items)]
    if not items or len(targets) != 1:
        return None
    denies_their_list = len(named) > 1 and mood.is_negated(sentence)
    if not (denies_their_list or naming.says(ctx, "moving", sentence)):
        return None
    return {"target": targets[0].name, "numbers": [item.id for item in items]}


def _items(ctx: Context, sentence: Sentence, named: list[Named]) -> list[Item]:
    """Those named or, if it names nothing but lists, those just shown."""
    names = {word for each in named for word in words(each.name)}
    said = [word for word in words(sentence) if word not in names]
    waiting = [item for item in store.items(ctx.db) if not item.done]
    found = [item for item in waiting if _is_said(ctx, item, said)]
    if found:
        texts = {tuple(words(item.text)) for item in found}
        return found if len(texts) == len(found) else []  # one text on two lists: which?
    if any(matching.terms(each, ctx.lang) for each in sentence.slots("item", "new")):
        return []
    return [item for item in waiting if ("item", item.id) in ctx.frame.things]


def _is_said(ctx: Context, item: Item, said: list[str]) -> bool:
    return matching.coverage(matching.terms(item.text, ctx.lang), said) >= matching.INFLECTED
