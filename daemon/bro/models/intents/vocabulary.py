"""The words with which each intent is asked for, slots apart.

A network is sure of itself even about subjects that it has never met. "How do I bleed a radiator"
is built like a call for help; only its unknown words show that it is about something else.
"""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bro.files import write_private
from bro.language.examples import Example
from bro.text import words

# Endings vary, and a slip is more often late in a word than early.
_STEM = 5
# A word tells an intent if it is in this many of its examples, which are this share of its uses.
_FEWEST_USES = 3
_TELLING_SHARE = 0.3


@dataclass(frozen=True)
class Vocabulary:
    """Each intent's stems are one string, with a space around each: sets would take 2 MB."""

    known: dict[str, str]
    telling: dict[str, str]

    @classmethod
    def learn(cls, examples: Sequence[Example]) -> "Vocabulary":
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        everywhere: Counter[str] = Counter()
        for example in examples:
            carrier = " ".join(text for slot, text in example.pieces if not slot)
            stems = {word[:_STEM] for word in words(carrier)}
            uses[example.intent].update(stems)
            everywhere.update(stems)
        telling = {
            intent: {
                stem
                for stem, count in counts.items()
                if count >= max(_FEWEST_USES, _TELLING_SHARE * everywhere[stem])
            }
            for intent, counts in uses.items()
        }
        return cls(_joined(uses), _joined(telling))

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        return cls(*json.loads(gzip.decompress(path.read_bytes())))

    def save(self, path: Path, intents: Sequence[str]) -> None:
        tables = [
            {intent: table[intent] for intent in intents} for table in (self.known, self.telling)
        ]
        write_private(path, gzip.compress(json.dumps(tables).encode(), mtime=0))

    def unknown(self, intent: str, said: Sequence[str]) -> list[str]:
        return [word for word in said if f" {word[:_STEM]} " not in self.known.get(intent, "")]

    def is_told(self, intent: str, said: Sequence[str]) -> bool:
        return any(f" {word[:_STEM]} " in self.telling.get(intent, "") for word in said)


def _joined(stems: Mapping[str, Collection[str]]) -> dict[str, str]:
    return {intent: f" {' '.join(sorted(each))} " for intent, each in stems.items()}
