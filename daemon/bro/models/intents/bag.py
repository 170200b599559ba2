"""The wording's intent model, as the daemon runs it: in plain Python, so with no numpy to load.

Each trait has a row of small integers. Their weighted sum, with its negative numbers set to zero,
is the hidden layer, and a matrix turns that into the intents' scores.
"""

import json
import math
import os
import weakref
import zlib
from array import array
from collections.abc import Sequence
from operator import mul
from pathlib import Path

from bro.files import write_private
from bro.models.intents.traits import Traits

ROWS = 2**16


def row_of(trait: str) -> int:
    return zlib.crc32(trait.encode()) % ROWS


def save(path: Path, labels: list[str], outer: list[list[float]], table: bytes) -> None:
    """`outer` has, for each label, a weight for each hidden number."""
    header = json.dumps({"labels": labels, "outer": outer}).encode()
    write_private(path, header + b"\n" + table)


class Bag:
    """The table stays on disk: a sentence needs a few of its rows."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            header = json.loads(file.readline())
            self._table_start = file.tell()
            # Kept open, since an upgrade may replace the file under a running daemon.
            self._file = os.dup(file.fileno())
        weakref.finalize(self, os.close, self._file)
        self.labels: list[str] = header["labels"]
        self._outer: list[list[float]] = header["outer"]

    def scores(self, traits: Traits) -> dict[str, float]:
        """The log-probability of each intent."""
        rows = self._rows(traits)
        weights = scaled(list(traits.values()))
        hidden = [max(_dot(column, weights), 0) for column in zip(*rows, strict=True)]
        logits = [_dot(each, hidden) for each in self._outer]
        top = max(logits)
        total = top + math.log(sum(math.exp(logit - top) for logit in logits))
        return {label: logit - total for label, logit in zip(self.labels, logits, strict=True)}

    def _rows(self, traits: Traits) -> list[list[int]]:
        width = len(self._outer[0])
        starts = (self._table_start + row_of(trait) * width for trait in traits)
        return [array("b", os.pread(self._file, width, start)).tolist() for start in starts]


def scaled(weights: Sequence[float]) -> list[float]:
    """To a length of one, so that a long text is no surer than a short one."""
    length = math.hypot(*weights)
    return [weight / length for weight in weights]


def _dot(left: Sequence[float], right: Sequence[float]) -> float:
    return float(sum(map(mul, left, right)))
