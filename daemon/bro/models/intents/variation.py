"""More examples from those that were written: other contents, slips, and pairs of requests."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from bro.language.examples import Example
from bro.language.sentence import Intent, Plain
from bro.models.intents.wording import JOIN

TWO_REQUESTS = "two"

_NEVER_PAIRED = {
    *Plain,
    "",
    Intent.YES,
    Intent.NO,
    Intent.UNDO,
    Intent.MORE,
    Intent.KEEP_THAT,
    Intent.APPOINTMENT,
    TWO_REQUESTS,
}
_LINKED_SHARE = 0.15
_SLIP_CHANCE = 0.08
_SHORTEST_SLIPPED = 5


def varied(examples: Sequence[Example], seed: int) -> Iterator[Example]:
    """Each example again, with another's words in its slots, so that only its frame is learnt."""
    chance = random.Random(seed)
    contents: dict[tuple[str, str, str], list[str]] = defaultdict(list)

    def pool(example: Example, slot: str) -> list[str]:
        # Any command may name any thing, but a reminder's subject is not a note's text.
        return contents[example.lang, slot, example.intent if slot == "text" else ""]

    for example in examples:
        for slot, text in example.pieces:
            pool(example, slot).append(text)
    for example in examples:
        pieces = [
            (slot, chance.choice(pool(example, slot)) if slot else _slipped(text, chance))
            for slot, text in example.pieces
        ]
        if chance.random() < 0.5:
            pieces = [
                (slot, text.lower().replace("?", "").replace("¿", "")) for slot, text in pieces
            ]
        yield Example.of_pieces(example.intent, example.lang, pieces)


def with_links(examples: Sequence[Example], seed: int) -> Iterator[Example]:
    """A link beside a remark is a jotting: it takes a request to make it a site to watch."""
    chance = random.Random(seed)
    for example in examples:
        if example.intent == Plain.STATEMENT and chance.random() < _LINKED_SHARE:
            remark = " ".join(example.text.split()[: chance.randint(0, 8)])
            parts = chance.sample([remark, "https://example.org/page"], 2)
            yield Example(example.intent, example.lang, " ".join(parts).strip())


def paired(examples: Sequence[Example], seed: int) -> Iterator[Example]:
    """Two requests in one message, joined as the written pairs are."""
    chance = random.Random(seed)
    for lang in sorted({each.lang for each in examples}):
        own = [each for each in examples if each.lang == lang]
        joins = [text for each in own for slot, text in each.pieces if slot == JOIN]
        requests = [
            each.text.rstrip(".!? ")
            for each in own
            if each.intent == Plain.QUESTION or each.intent not in _NEVER_PAIRED
        ]
        for _ in range(len(requests) // 3 if joins else 0):
            first, second = chance.sample(requests, 2)
            join = chance.choice(joins)
            gap = " " if join[:1].isalpha() else ""
            pieces = [("", first + gap), (JOIN, join), ("", f" {second}")]
            yield Example.of_pieces(TWO_REQUESTS, lang, pieces)


def _slipped(text: str, chance: random.Random) -> str:
    return " ".join(_with_a_slip(word, chance) for word in text.split(" "))


def _with_a_slip(word: str, chance: random.Random) -> str:
    if len(word) < _SHORTEST_SLIPPED or not word.isalpha() or chance.random() > _SLIP_CHANCE:
        return word
    at = chance.randrange(1, len(word) - 1)
    dropped = word[:at] + word[at + 1 :]
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return chance.choice([dropped, swapped])
