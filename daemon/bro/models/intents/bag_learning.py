"""Training the wording's intent model: Adagrad with dropout, seeded so that it can be repeated."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bro.models.bert import Matrix, softmax
from bro.models.intents.bag import ROWS, row_of, save, scaled
from bro.models.intents.traits import Traits

_WIDTH = 48
_EPOCHS = 5
_BATCH = 64
_TABLE_RATE = 0.15
_OUTER_RATE = 0.1
_TRAITS_DROPPED = 0.35
_HIDDEN_DROPPED = 0.15
# Few levels lose nothing that can be measured, and the file packs to half the size.
_LEVELS = 31

Sparse = tuple[NDArray[np.intp], Matrix]


def train(examples: Sequence[Traits], intents: Sequence[str], path: Path) -> None:
    labels = sorted(set(intents))
    targets = np.eye(len(labels), dtype=np.float32)[[labels.index(each) for each in intents]]
    table, outer = _fit([_sparse(each) for each in examples], targets)
    step = float(np.quantile(np.abs(table), 0.9999)) / _LEVELS
    rounded = np.round(table / step).clip(-127, 127).astype(np.int8)
    weights = (outer.T.astype(float) * step).round(5).tolist()
    save(path, labels, weights, rounded.tobytes())


def _sparse(traits: Traits) -> Sparse:
    rows = np.array([row_of(trait) for trait in traits])
    return rows, np.array(scaled(list(traits.values())), np.float32)


def _fit(inputs: Sequence[Sparse], targets: Matrix) -> tuple[Matrix, Matrix]:
    random = np.random.default_rng(0)
    table = random.normal(0, 0.01, (ROWS, _WIDTH)).astype(np.float32)
    outer = random.normal(0, _WIDTH**-0.5, (_WIDTH, targets.shape[1])).astype(np.float32)
    table_squares = np.full((ROWS, 1), 1e-3, np.float32)
    outer_squares = np.full_like(outer, 1e-3)
    for _ in range(_EPOCHS):
        order = random.permutation(len(inputs))
        for batch in np.array_split(order, max(1, len(order) // _BATCH)):
            rows, entering = _dense([inputs[each] for each in batch], random)
            summed = entering @ table[rows]
            is_kept = random.random(summed.shape, np.float32) > _HIDDEN_DROPPED
            passing = ((summed > 0) & is_kept) / np.float32(1 - _HIDDEN_DROPPED)
            hidden = summed * passing
            error = softmax(hidden @ outer) - targets[batch]

            table_gradient = entering.T @ (error @ outer.T * passing)
            table_squares[rows] += (table_gradient**2).mean(axis=1, keepdims=True)
            table[rows] -= _TABLE_RATE * table_gradient / np.sqrt(table_squares[rows])
            outer_gradient = hidden.T @ error
            outer_squares += outer_gradient**2
            outer -= _OUTER_RATE * outer_gradient / np.sqrt(outer_squares)
    return table, outer


def _dense(batch: Sequence[Sparse], random: np.random.Generator) -> Sparse:
    """The table's rows that a batch touches, and each example's weight for each, some dropped."""
    rows = np.concatenate([each for each, _ in batch])
    weights = np.concatenate([each for _, each in batch]) / (1 - _TRAITS_DROPPED)
    examples = np.repeat(np.arange(len(batch)), [len(each) for each, _ in batch])
    is_kept = random.random(len(rows)) > _TRAITS_DROPPED
    touched, columns = np.unique(rows[is_kept], return_inverse=True)
    entering = np.zeros((len(batch), len(touched)), np.float32)
    np.add.at(entering, (examples[is_kept], columns), weights[is_kept])
    return touched, entering
