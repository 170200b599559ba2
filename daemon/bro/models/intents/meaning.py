"""The expert on meaning: a network of one hidden layer, from a sentence's vector to its intent."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bro.files import write_private
from bro.models.bert import Matrix, softmax

# The last layers keep a sentence's subject, and lose whether it asks, tells or orders.
DEPTH = 2 / 3

_HIDDEN = 384
_EPOCHS = 30
_LEAST_STEPS = 300
_BATCH = 128
_RATE = 0.002
_DECAY = 0.05
_DROPPED = 0.2
_MATRICES = ("mean", "spread", "inner", "outer")


def plain(text: str) -> str:
    """Phones capitalise and people drop the final mark: neither says anything of the intent."""
    return text.lower().strip("¿¡?!. \n") or text


@dataclass(frozen=True)
class Meaning:
    labels: list[str]
    # Of each number of the examples' vectors.
    mean: Matrix
    spread: Matrix
    # The last row of each is its bias.
    inner: Matrix
    outer: Matrix

    @classmethod
    def train(cls, vectors: Matrix, intents: Sequence[str]) -> "Meaning":
        labels = sorted(set(intents))
        targets = np.eye(len(labels), dtype=np.float32)[[labels.index(each) for each in intents]]
        mean, spread = vectors.mean(axis=0), vectors.std(axis=0).clip(1e-6)
        return cls(labels, mean, spread, *_fit((vectors - mean) / spread, targets))

    @classmethod
    def load(cls, path: Path) -> "Meaning":
        with np.load(path) as stored:
            matrices = (stored[name].astype(np.float32) for name in _MATRICES)
            return cls(stored["labels"].tolist(), *matrices)

    def save(self, path: Path) -> None:
        buffer = io.BytesIO()
        matrices = {name: getattr(self, name).astype(np.float16) for name in _MATRICES}
        np.savez_compressed(buffer, labels=self.labels, **matrices)
        write_private(path, buffer.getvalue())

    def scores(self, vectors: Matrix) -> list[dict[str, float]]:
        """For each vector, the log-probability of each intent."""
        entering = _with_ones((vectors - self.mean) / self.spread)
        hidden = np.maximum(entering @ self.inner, 0)
        rows = np.log(softmax(_with_ones(hidden) @ self.outer).clip(1e-9))
        return [dict(zip(self.labels, row.tolist(), strict=True)) for row in rows]


def _with_ones(rows: Matrix) -> Matrix:
    return np.hstack([rows, np.ones((len(rows), 1), np.float32)])


def _fit(inputs: Matrix, targets: Matrix) -> list[Matrix]:
    """AdamW with dropout, and a rate that falls to zero. Seeded, so that it can be repeated."""
    random = np.random.default_rng(0)
    shapes = [(inputs.shape[1] + 1, _HIDDEN), (_HIDDEN + 1, targets.shape[1])]
    layers = [random.normal(0, rows**-0.5, (rows, n)).astype(np.float32) for rows, n in shapes]
    means = [np.zeros_like(layer) for layer in layers]
    squares = [np.zeros_like(layer) for layer in layers]
    steps = max(_EPOCHS * len(inputs) // _BATCH, _LEAST_STEPS)
    for step in range(1, steps + 1):
        batch = random.integers(len(inputs), size=_BATCH)
        rate = _RATE * (1 - step / steps)
        gradients = _gradients(layers, inputs[batch], targets[batch], random)
        for layer, gradient, mean, square in zip(layers, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            spread = np.sqrt(square / (1 - 0.99**step)) + 1e-6
            layer -= rate * (mean / spread + _DECAY * layer)
    return layers


def _gradients(
    layers: list[Matrix], inputs: Matrix, targets: Matrix, random: np.random.Generator
) -> list[Matrix]:
    def kept(shape: tuple[int, ...]) -> Matrix:
        is_kept = random.random(shape, np.float32) > _DROPPED
        return (is_kept / (1 - _DROPPED)).astype(np.float32)

    inner, outer = layers
    entering = _with_ones(inputs * kept(inputs.shape))
    summed = entering @ inner
    passing = (summed > 0) * kept(summed.shape)
    hidden = _with_ones(summed * passing)
    error = (softmax(hidden @ outer) - targets) / len(inputs)
    return [entering.T @ (error @ outer[:-1].T * passing), hidden.T @ error]
