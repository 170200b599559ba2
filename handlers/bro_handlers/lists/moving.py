"""Reading a sentence that takes items from one list to another."""

from bro.api import Context, Json, Sentence, matching, mood
from bro.text import words
from bro_handlers.lists import naming, store
from bro_handlers.lists.store import Item, Named


def read(ctx: Context, sentence: Sentence) -> dict[str, Json] | None:
    """It says "move" or "instead", names items and lists that exist, and nothing else.

    One other word makes it an addition, or an errand: "add milk for the night shift to work".
    """
    said = words(sentence)
    if naming.listed(ctx, "moving").isdisjoint(said):
        return None
    named = [each for each in store.lists(ctx.db) if naming.is_said(ctx, each, said)]
    order = _without_what_is_spared(ctx, sentence, named)
    if mood.is_negated(order):
        return None
    terms = _other_terms(ctx, order, named)
    waiting = [item for item in store.items(ctx.db) if not item.done]
    if terms:
        items = _exactly(ctx, terms, waiting)
    else:
        shown = ctx.frame.things
        items = [item for item in waiting if ("item", item.id) in shown]
    targets = [each for each in named if all(item.list != each.id for item in items)]
    if not items or len(targets) != 1:
        return None
    return {"target": targets[0].name, "numbers": [item.id for item in items]}


def _without_what_is_spared(ctx: Context, sentence: str, named: list[Named]) -> str:
    """As "but leave the eggs" is, after the last list."""
    *clauses, last = mood.clauses(sentence)
    spares = mood.is_negated(last) or not naming.listed(ctx, "leaving").isdisjoint(words(last))
    names_a_list = any(naming.is_said(ctx, each, words(last)) for each in named)
    return ", ".join(clauses) if clauses and spares and not names_a_list else sentence


def _other_terms(ctx: Context, sentence: str, named: list[Named]) -> list[matching.Term]:
    """What it names besides the lists and the move."""
    known = {
        *naming.listed(ctx, "moving"),
        *naming.listed(ctx, "putting"),
        *ctx.registry.kind_words,
    }
    known.update(words(" ".join(each.name for each in named)))
    return matching.terms(matching.without_asides(sentence, ctx.lang), ctx.lang, without=known)


def _exactly(ctx: Context, terms: list[matching.Term], waiting: list[Item]) -> list[Item]:
    """The items that those terms name, each term once. None if one is left over, or fits two."""
    left = {term.word for term in terms}
    names = {item: {term.word for term in matching.terms(item.text, ctx.lang)} for item in waiting}
    found = []
    # "Almond milk" before "milk".
    for item in sorted(waiting, key=lambda each: -len(names[each])):
        if names[item] and names[item] <= left:
            left -= names[item]
            found.append(item)
    has_a_twin = any(list(names.values()).count(names[item]) > 1 for item in found)
    return [] if left or has_a_twin else found
