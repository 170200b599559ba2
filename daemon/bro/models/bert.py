"""A BERT sentence encoder in plain numpy, over the memory-mapped safetensors file."""

import itertools
import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bro.models.pieces import Pieces

Matrix = NDArray[np.float32]

_MAX_TOKENS = 128
_TOKENS_PER_BATCH = 512
# BLAS copies a large matrix before it multiplies, which for one sentence takes half the time.
_FEW_TOKENS = 40
_ROWS_AT_ONCE = 16
# XLM-R's ids are sentencepiece's shifted by one, with its own special tokens.
_START, _END, _UNKNOWN = 0, 2, 3
_WORD_TABLE = "embeddings.word_embeddings.weight"


class Bert:
    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_text())
        self._pieces = Pieces(folder)
        self._file = (folder / "model.safetensors").open("rb")
        header_size = int.from_bytes(self._file.read(8), "little")
        header = json.loads(self._file.read(header_size))
        data = np.asarray(np.memmap(self._file, np.uint8, "r", 8 + header_size))
        self._weights: dict[str, Matrix] = {
            name: data[slice(*entry["data_offsets"])].view(np.float32).reshape(entry["shape"])
            for name, entry in header.items()
            if entry.get("dtype") == "F32"
        }
        self._word_table_start = 8 + header_size + header[_WORD_TABLE]["data_offsets"][0]

    def encode(self, texts: Sequence[str], depth: float = 1) -> Matrix:
        """The mean of each text's token vectors, after that share of the layers.

        Texts of equal length run together, so nothing is padded.
        """
        layers = round(depth * self._config["num_hidden_layers"])
        tokens = [self._tokenise(text) for text in texts]
        vectors = np.empty((len(texts), self._config["hidden_size"]), np.float32)
        by_length = sorted(range(len(texts)), key=lambda row: len(tokens[row]))
        for length, group in itertools.groupby(by_length, key=lambda row: len(tokens[row])):
            rows, step = list(group), _TOKENS_PER_BATCH // length
            for batch in (rows[start : start + step] for start in range(0, len(rows), step)):
                states = self._forward([tokens[row] for row in batch], layers)
                vectors[batch] = states.mean(axis=1)
        return vectors

    def _tokenise(self, text: str) -> list[int]:
        pieces = self._pieces.encode(text[: 20 * _MAX_TOKENS])[: _MAX_TOKENS - 2]
        return [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]

    def _word_vectors(self, tokens: list[list[int]]) -> Matrix:
        # Read, not mapped: the table is 384 MB, and touching it at random would make most of it
        # resident.
        size = self._weights[_WORD_TABLE][0].nbytes
        rows = (
            os.pread(self._file.fileno(), size, self._word_table_start + id * size)
            for ids in tokens
            for id in ids
        )
        return np.frombuffer(b"".join(rows), np.float32).reshape(len(tokens), len(tokens[0]), -1)

    def _forward(self, tokens: list[list[int]], layers: int) -> Matrix:
        states = (
            self._word_vectors(tokens)
            + self._weights["embeddings.position_embeddings.weight"][: len(tokens[0])]
        )
        states = self._norm(
            states + self._weights["embeddings.token_type_embeddings.weight"][0], "embeddings"
        )
        for layer in (f"encoder.layer.{number}" for number in range(layers)):
            attended = self._linear(
                self._attention(states, layer), f"{layer}.attention.output.dense"
            )
            states = self._norm(states + attended, f"{layer}.attention.output")
            widened = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._norm(
                states + self._linear(widened, f"{layer}.output.dense"), f"{layer}.output"
            )
        return states

    def _attention(self, states: Matrix, layer: str) -> Matrix:
        heads = (*states.shape[:2], self._config["num_attention_heads"], -1)
        query, key, value = (
            self._linear(states, f"{layer}.attention.self.{part}").reshape(heads).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        mixed: Matrix = softmax(query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5) @ value
        return mixed.swapaxes(1, 2).reshape(states.shape)

    def _linear(self, states: Matrix, name: str) -> Matrix:
        weight = self._weights[f"{name}.weight"]
        columns = np.ascontiguousarray(states.reshape(-1, states.shape[-1]).T)
        if columns.shape[1] <= _FEW_TOKENS:
            weight = weight.reshape(-1, _ROWS_AT_ONCE, weight.shape[1])
        flat: Matrix = (weight @ columns).reshape(-1, columns.shape[1]).T
        return (flat + self._weights[f"{name}.bias"]).reshape(*states.shape[:2], -1)

    def _norm(self, states: Matrix, name: str) -> Matrix:
        centred = states - states.mean(-1, keepdims=True)
        scaled: Matrix = centred / np.sqrt(
            (centred * centred).mean(-1, keepdims=True) + self._config["layer_norm_eps"]
        )
        return (
            scaled * self._weights[f"{name}.LayerNorm.weight"]
            + self._weights[f"{name}.LayerNorm.bias"]
        )


def softmax(scores: Matrix) -> Matrix:
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    shares: Matrix = powers / powers.sum(-1, keepdims=True)
    return shares


def _gelu(x: Matrix) -> Matrix:
    # The tanh form, since numpy has no erf.
    activated: Matrix = 0.5 * x * (1 + np.tanh(0.7978845608 * x * (1 + 0.044715 * x * x)))
    return activated
