"""The wording's intent model, as the daemon runs it: in plain Python, so with no numpy to load.

Each trait has a row of small integers. Their weighted sum, with its negative numbers set to zero,
is the hidden layer, and a matrix turns that into the intents' scores.
"""

import gzip
import json
import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul
from pathlib import Path

from bro.files import write_private
from bro.models.files import unpacked
from bro.models.intents.traits import Traits

ROWS = 2**16


def row_of(trait: str) -> int:
    return zlib.crc32(trait.encode()) % ROWS


@dataclass(frozen=True)
class Bag:
    labels: list[str]
    # For each label, a weight for each hidden number.
    outer: list[list[float]]
    table: bytes | memoryview

    @classmethod
    def load(cls, path: Path) -> "Bag":
        content = unpacked(path)
        end = content.index(b"\n")
        return cls(**json.loads(content[:end]), table=memoryview(content)[end + 1 :])

    def save(self, path: Path) -> None:
        header = json.dumps({"labels": self.labels, "outer": self.outer}).encode()
        write_private(path, gzip.compress(header + b"\n" + self.table, mtime=0))

    def scores(self, traits: Traits) -> dict[str, float]:
        """The log-probability of each intent."""
        width = len(self.table) // ROWS
        numbers = memoryview(self.table).cast("b")
        starts = (row_of(trait) * width for trait in traits)
        rows = [numbers[start : start + width].tolist() for start in starts]
        weights = scaled(list(traits.values()))
        hidden = [max(_dot(column, weights), 0) for column in zip(*rows, strict=True)]
        logits = [_dot(each, hidden) for each in self.outer]
        top = max(logits)
        total = top + math.log(sum(math.exp(logit - top) for logit in logits))
        return {label: logit - total for label, logit in zip(self.labels, logits, strict=True)}


def scaled(weights: Sequence[float]) -> list[float]:
    """To a length of one, so that a long text is no surer than a short one."""
    length = math.hypot(*weights)
    return [weight / length for weight in weights]


def _dot(left: Sequence[float], right: Sequence[float]) -> float:
    return float(sum(map(mul, left, right)))
