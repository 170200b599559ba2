"""The model worker: a process that holds the embedder and Qdrant, and answers a line of JSON with
another.

It is given no Nostr key and no path to the state.
"""

import base64
import hashlib
import json
import os
import sys
from collections import OrderedDict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bro import logs
from bro.errors import InputError, Unavailable
from bro.files import read_text
from bro.jsonio import Json
from bro.models.encoder import Encoder
from bro.models.files import MEANING_FILE, SHIPPED
from bro.models.intents.meaning import DEPTH, Meaning, plain
from bro.models.intents.supplement import blended

if TYPE_CHECKING:
    from bro.models.qdrant import VectorIndex

_RECENT_VECTORS = 1000


class Worker:
    def __init__(self, setup: Json) -> None:
        self._setup = setup
        self._encoder = Encoder(setup)
        self._recent: OrderedDict[bytes, str] = OrderedDict()

    def embed(self, texts: list[str]) -> list[str]:
        """Keywords and tools' examples come again and again, so recent vectors are kept, under a
        hash of their text.
        """
        keys = [hashlib.sha256(text.encode(errors="replace")).digest() for text in texts]
        if missing := {
            key: text for key, text in zip(keys, texts, strict=True) if key not in self._recent
        }:
            vectors = self._encoder.encode(list(missing.values()))
            self._recent.update(
                zip(
                    missing,
                    (base64.b64encode(each.tobytes()).decode() for each in vectors),
                    strict=True,
                )
            )
        found = [self._recent[key] for key in keys]
        for key in keys:
            self._recent.move_to_end(key)
        while len(self._recent) > _RECENT_VECTORS:
            self._recent.popitem(last=False)
        return found

    def compare(self, left: list[str], right: list[str]) -> Json:
        return (
            np.stack([_unpack(each) for each in left])
            @ np.stack([_unpack(each) for each in right]).T
        ).tolist()

    def intents(self, texts: list[str]) -> list[dict[str, float]]:
        vectors = self._encoder.encode([plain(text) for text in texts], DEPTH)
        scores = self._meaning.scores(vectors)
        if not self._setup["is_supplement"]:
            return scores
        return list(map(blended, self._shipped_meaning.scores(vectors), scores))

    def ids(self, collection: str) -> list[int]:
        return self._index.ids(collection)

    def upsert(self, collection: str, points: list[tuple[int, str]]) -> None:
        self._index.upsert(collection, {id: _unpack(vector).tolist() for id, vector in points})

    def delete(self, collection: str, ids: list[int]) -> None:
        self._index.delete(collection, ids)

    def search(
        self, collection: str, text: str, limit: int, among: list[int] | None
    ) -> list[tuple[int, float]]:
        return self._index.search(
            collection, self._encoder.encode([text])[0].tolist(), limit, among
        )

    @cached_property
    def _meaning(self) -> Meaning:
        return Meaning.load(Path(self._setup["learnt"], MEANING_FILE))

    @cached_property
    def _shipped_meaning(self) -> Meaning:
        return Meaning.load(SHIPPED / MEANING_FILE)

    @cached_property
    def _index(self) -> "VectorIndex":
        from bro.models.qdrant import VectorIndex

        key_file = self._setup["qdrant_key_file"]
        try:
            key = read_text(Path(key_file).expanduser()).strip() if key_file else None
        except InputError as error:
            raise Unavailable("qdrant", str(error)) from None
        return VectorIndex(self._setup["qdrant_url"], key)


def _unpack(vector: str) -> np.ndarray[tuple[int], np.dtype[np.float32]]:
    return np.frombuffer(base64.b64decode(vector), np.float32)


def serve() -> None:
    # A library that prints must not corrupt the answers.
    answers, sys.stdout = sys.stdout, sys.stderr
    worker = Worker(json.loads(sys.stdin.readline()))
    for line in sys.stdin:
        method, arguments = json.loads(line)
        try:
            answer = {"value": getattr(worker, method)(**arguments)}
        except Unavailable as error:
            answer = {"service": error.service, "reason": error.reason}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    os.nice(5)
    logs.hide_exception_messages()
    serve()
