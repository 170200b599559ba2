"""Texts to unit vectors, by the built-in model or by Ollama."""

from collections.abc import Sequence

import numpy as np

from bro.errors import Unavailable
from bro.jsonio import Json
from bro.models.bert import Bert, Matrix
from bro.models.files import find_model


class Encoder:
    def __init__(self, setup: Json) -> None:
        self._setup = setup
        self._bert: Bert | None = None

    def encode(self, texts: Sequence[str], depth: float = 1) -> Matrix:
        """Only the built-in model can stop at a `depth` short of its last layer."""
        is_built_in = self._setup["backend"] == "builtin"
        vectors = self._builtin(texts, depth) if is_built_in else self._ollama(texts)
        units: Matrix = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
        return units

    def _builtin(self, texts: Sequence[str], depth: float) -> Matrix:
        if self._bert is None:
            if (folder := find_model(self._setup["model"])) is None:
                raise Unavailable("embedding", "the model is not downloaded")
            self._bert = Bert(folder)
        return self._bert.encode(texts, depth)

    def _ollama(self, texts: Sequence[str]) -> Matrix:
        import httpx
        import ollama

        try:
            with ollama.Client(
                self._setup["ollama_url"], timeout=self._setup["timeout"], trust_env=False
            ) as client:
                # A sentence is too small to share between threads, which on a busy machine only
                # wait for each other.
                answer = client.embed(self._setup["model"], list(texts), options={"num_thread": 1})
                return np.array(answer.embeddings, np.float32)
        except (ollama.ResponseError, httpx.HTTPError, ConnectionError, ValueError) as error:
            raise Unavailable(
                "embedding", f"Ollama at {self._setup['ollama_url']}: {error}"
            ) from error
