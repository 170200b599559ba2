"""An outside feature's intents get small models of their own, beside the shipped ones.

Learning everything again would take the best part of an hour on a small server. A supplement only
tells the new intents from all the rest, and leaves that rest to the shipped models.
"""

import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from bro.language.examples import Example

# Stands for every shipped intent.
THE_REST = "the rest"

_SAMPLED = 1500
_FEWEST_OF_EACH = 100


def examples_for(outside: Sequence[Example], shipped: Sequence[Example]) -> list[Example]:
    """The outside ones, and a sample of the others."""
    known = {each.intent for each in shipped}
    sample = random.Random(0).sample(shipped, min(_SAMPLED, len(shipped)))
    return [
        replace(each, intent=THE_REST) if each.intent in known else each
        for each in (*outside, *sample)
    ]


def evened(examples: Sequence[Example]) -> list[Example]:
    """With the rare intents' examples repeated, so that they are not drowned."""
    counts = Counter(each.intent for each in examples)
    return [
        each for each in examples for _ in range(math.ceil(_FEWEST_OF_EACH / counts[each.intent]))
    ]


def blended(shipped: Mapping[str, float], supplement: Mapping[str, float]) -> dict[str, float]:
    """The log-probability of each intent of either model."""
    scores = {intent: score + supplement[THE_REST] for intent, score in shipped.items()}
    return scores | {intent: score for intent, score in supplement.items() if intent != THE_REST}
