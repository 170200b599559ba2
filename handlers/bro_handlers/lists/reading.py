"""The arguments of the list commands, from a sentence."""

import re

from bro.api import Context, Json, Sentence, matching
from bro.text import words
from bro_handlers.lists import moving, naming, store

Arguments = dict[str, Json] | None

_LONGEST_MISSED = 2
_BULLET = re.compile(r"^\s*[-•*]\s*(\S.*)$", re.MULTILINE)


def addition(ctx: Context, sentence: Sentence) -> Arguments:
    if moving.read(ctx, sentence):
        return None
    last = naming.last_used(ctx)
    is_continuation = sentence.intent == "more"
    if is_continuation and (last is None or not ctx.frame.command.startswith("list_")):
        return None
    sentence = _with_its_first_item(ctx, sentence)
    items = _items(ctx, sentence, is_continuation)
    named = naming.in_sentence(ctx, sentence)
    if named is None and len(items) > 1:  # the tagger may have taken the list for an item
        named = next(filter(None, (naming.find(ctx, item) for item in items)), None)
    if named is not None and len(items) > 1:
        items = [item for item in items if words(item) != words(named.name)]
    tagged = sentence.slot("list")
    if (
        named is None
        and tagged
        and matching.terms(tagged, ctx.lang, without=ctx.registry.kind_words)
    ):
        return {"name": tagged, "items": "\n".join(items)}
    if not items:
        return {"name": named.name} if named else None
    if named is None and is_continuation:
        named = last
    named = named or naming.find(ctx, ctx.t("usual_list"))
    if named is None and naming.says_list(ctx, sentence):
        named = last or next(reversed(store.lists(ctx.db)), None)
    return {"name": named.name if named else ctx.t("usual_list"), "items": "\n".join(items)}


def showing(ctx: Context, sentence: Sentence) -> Arguments:
    if named := naming.in_sentence(ctx, sentence):
        return {"name": named.name}
    is_brief = len(matching.terms(sentence, ctx.lang)) <= 2
    is_of_the_last = is_brief and not naming.says_list(ctx, sentence)
    if is_of_the_last and (last := naming.last_used(ctx)):  # "read it back"
        return {"name": last.name}
    kinds = {kind for word in words(sentence) for kind in ctx.registry.kind_words.get(word, ())}
    if not store.lists(ctx.db) or kinds - {"item", "ticked"}:  # "my list of reminders" is no list
        return None
    is_unknown = sentence.slot("list") and not kinds
    return None if is_unknown and sentence.confidence < 0.8 else {}


def clearing(ctx: Context, sentence: Sentence) -> Arguments:
    if sentence.intent == "remove" and not _removes_a_list(ctx, sentence):
        return None
    named = naming.in_sentence(ctx, sentence)
    if named is None and not sentence.slot("list"):
        named = naming.last_used(ctx) or next(iter(store.lists(ctx.db)), None)
    if named is None:
        return None
    # "Clear the figs off the market list" leaves the rest.
    said = [word for word in words(sentence) if word not in words(named.name)]
    names = (matching.terms(item.text, ctx.lang) for item in store.items(ctx.db, named.id))
    names_an_item = any(matching.coverage(name, said) >= matching.INFLECTED for name in names)
    return None if names_an_item else {"name": named.name}


def ticking(ctx: Context, sentence: Sentence) -> Arguments:
    """ "All but the leeks" is settled here. The core finds items that are named."""
    spared = matching.excepted(sentence)
    if not spared and _names_some(ctx, sentence):
        return {}
    spared = spared or sentence.slots("except")
    if not spared and not matching.means_all(sentence):
        return {}
    waiting = [item for item in store.items(ctx.db) if not item.done]
    said = words(" ".join(spared))
    kept = [
        item
        for item in waiting
        if any(matching.closeness(term, said) for term in matching.terms(item.text, ctx.lang))
    ]
    if spared and not kept:
        return None
    named = naming.in_sentence(ctx, sentence) or naming.last_used(ctx)
    list_id = kept[0].list if kept else named and named.id
    numbers = [item.id for item in waiting if item.list == list_id and item not in kept]
    return {"numbers": numbers} if numbers else None


def _with_its_first_item(ctx: Context, sentence: Sentence) -> Sentence:
    """With nothing between them, the tagger runs a usual list's name into the first item."""
    tagged = sentence.slot("list") or ""
    name, _, item = tagged.partition(" ")
    is_usual = naming.find(ctx, name) or any(map(matching.synonyms, words(name)))
    is_enumerated = any(f"{tagged}, {each}" in sentence for each in sentence.slots("item"))
    if not (item and is_usual and is_enumerated) or naming.find(ctx, tagged):
        return sentence
    slots = {**sentence.tagged, "list": [name], "item": [item, *sentence.slots("item")]}
    return Sentence(sentence, sentence.intent, slots, sentence.confidence)


def _removes_a_list(ctx: Context, sentence: Sentence) -> bool:
    """It names a list and nothing on it, and "it" cannot be an item of that list just shown."""
    named = naming.find(ctx, sentence.slot("list") or "")
    is_in_sight = ctx.frame.thing("item") is not None and naming.last_used(ctx) == named
    return named is not None and not sentence.slots("thing") and not is_in_sight


def _names_some(ctx: Context, sentence: Sentence) -> bool:
    spared = words(" ".join(sentence.slots("except")))
    return bool(matching.terms(" ".join(sentence.slots("thing")), ctx.lang, without=spared))


def replacement(ctx: Context, sentence: Sentence) -> Arguments:
    new = sentence.slot("new")
    return {"text": new} if new else None


def _items(ctx: Context, sentence: Sentence, is_continuation: bool) -> list[str]:
    """Lines with bullets, or what follows a colon, are surer than the tagger."""
    if bullets := _BULLET.findall(sentence):
        return bullets
    spans = sentence.slots("item", "thing", "text") if is_continuation else sentence.slots("item")
    head, mark, tail = sentence.partition("\n" if "\n" in sentence else ":")
    if mark and tail.strip() and not any(span in head for span in spans):
        listed = matching.split_items(tail, ctx.lang)
        if all(len(words(item)) <= 5 for item in listed):
            spans = listed
    spans = [each for span in spans for each in (span, *_joined_to(ctx, sentence, span))]
    taken_back = [words(each) for each in sentence.slots("except")]
    items = (item for span in spans for item in matching.split_items(span, ctx.lang))
    return [item for item in items if words(item) not in taken_back]


def _joined_to(ctx: Context, sentence: Sentence, span: str) -> list[str]:
    """What an "and" joins to an item at the end of the sentence, if the tagger has missed it."""
    rest = sentence.rpartition(span)[2]
    pieces = matching.split_items(span + rest, ctx.lang)
    if len(pieces) != 2 or not matching.is_joined(rest, ctx.lang):
        return []
    last = matching.without_asides(pieces[1], ctx.lang)
    if not last or len(words(last)) > _LONGEST_MISSED or naming.says_list(ctx, last):
        return []
    taken = {*words(" ".join(sentence.slots(*sentence.tagged))), *matching.asking_words()}
    names = [term.word for term in matching.terms(last, ctx.lang, without=taken)]
    return [last] if names == words(last) else []
