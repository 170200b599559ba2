"""A short-lived process that downloads the embedding model and learns what is not shipped.

It reads its setup on standard input, and prints a line of JSON for each step of progress.
"""

import fcntl
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bro.clock import DAY
from bro.errors import BroError, Unavailable
from bro.files import make_private_folder
from bro.jsonio import Json
from bro.language.examples import Example, texts_by_intent
from bro.models.bert import Matrix
from bro.models.encoder import Encoder
from bro.models.files import MEANING_FILE, MODEL_FILES, find_model
from bro.models.intents import learning, supplement
from bro.models.intents.meaning import DEPTH, Meaning, plain
from bro.models.intents.variation import TWO_REQUESTS
from bro.models.pieces import write_table
from bro.paths import cache_folder
from bro.text import excerpt

_BATCH = 128
# Roughly the percent of the learning that comes before the examples are embedded.
_WORDING_SHARE = 30
_UNUSED_AFTER = 30 * DAY


def say(**news: Json) -> None:
    print(json.dumps(news), flush=True)


def download(model: str) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Progress(tqdm):
        received = 0.0

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]
            self.size, self.received = options.get("total") or 0, options.get("initial") or 0

        def update(self, n: float | None = 1) -> None:
            self.received += n or 0
            if self.size > 100 * 2**20:  # the weights; the other files take no time
                say(step="downloading", percent=int(100 * self.received / self.size))

    try:
        for file in MODEL_FILES:
            hf_hub_download(model, file, tqdm_class=Progress)
    except (
        Exception
    ) as error:  # the hub's client raises the errors of whichever HTTP library it was built on
        raise Unavailable("embedding", f"cannot download {model}: {_first_cause(error)}") from error


def install(model: str) -> None:
    if find_model(model) is None:
        download(model)
    if folder := find_model(model):
        write_table(folder)


def _first_cause(error: BaseException) -> str:
    """The hub's client blames the connection for everything, and keeps the reason underneath."""
    while error.__cause__ is not None and type(error).__module__.startswith("huggingface_hub"):
        error = error.__cause__
    return excerpt(str(error) or type(error).__name__, 200)


class ExampleVectors:
    """Keeps the examples' vectors on disk, so that a new feature or release embeds only its new
    sentences.
    """

    def __init__(self, encoder: Encoder, path: Path) -> None:
        self._encoder = encoder
        self._path = path

    def encode(self, texts: Sequence[str]) -> Matrix:
        known: dict[str, Matrix] = {}
        if self._path.exists():
            with np.load(self._path) as stored:
                known = dict(zip(stored["texts"].tolist(), stored["vectors"], strict=True))
        missing = sorted(set(texts) - known.keys(), key=len)
        for start in range(0, len(missing), _BATCH):
            embedded = (100 - _WORDING_SHARE) * start // len(missing)
            say(step="learning", percent=_WORDING_SHARE + embedded)
            batch = missing[start : start + _BATCH]
            known.update(zip(batch, self._encoder.encode(batch, DEPTH), strict=True))
        if missing:
            draft = self._path.with_suffix(".draft.npz")
            np.savez(draft, texts=list(known), vectors=np.stack(list(known.values())))
            draft.replace(self._path)
        return np.stack([known[text] for text in texts])


def learn_meaning(setup: Json, examples: Mapping[str, Sequence[str]], folder: Path) -> None:
    recipe = f"{setup['backend']} {setup['model']} {DEPTH:.2f}"
    model = hashlib.sha256(recipe.encode()).hexdigest()[:16]
    store = ExampleVectors(Encoder(setup), cache_folder() / f"examples-{model}.npz")
    labelled = [
        (intent, plain(text))
        for intent, texts in examples.items()
        if intent != TWO_REQUESTS
        for text in texts
    ]
    vectors = store.encode([text for _, text in labelled])
    Meaning.train(vectors, [intent for intent, _ in labelled]).save(folder / MEANING_FILE)


def prepare(setup: Json) -> None:
    folder = Path(setup["learnt"])
    with (make_private_folder(cache_folder()) / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # another BRO may be doing the same work
        if setup["backend"] == "builtin":
            install(setup["model"])
        if (folder / MEANING_FILE).exists():
            return
        say(step="learning", percent=0)
        examples = setup.get("examples")
        if tagged := [Example(*each) for each in setup.get("supplement", ())]:
            _learn_wording(tagged, folder)
            say(step="learning", percent=_WORDING_SHARE)
            examples = examples or texts_by_intent(supplement.evened(tagged))
        learn_meaning(setup, examples, folder)  # last: its file says that all is there
        _drop_unused(before=folder.stat().st_mtime - _UNUSED_AFTER)


def _learn_wording(examples: Sequence[Example], folder: Path) -> None:
    evened = supplement.evened(examples)
    learning.learn_intents(evened, folder)
    learning.learn_vocabulary(examples, folder)
    own = [each for each in evened if each.intent != supplement.THE_REST]
    if any(each.text != each.marked for each in own):
        learning.learn_slots(own, folder)


def _drop_unused(before: float) -> None:
    for file in cache_folder().glob(f"learnt-*/{MEANING_FILE}"):
        if file.stat().st_atime < before:
            shutil.rmtree(file.parent)


if __name__ == "__main__":
    os.nice(10)
    try:
        prepare(json.loads(sys.stdin.readline()))
    except Unavailable as failure:
        say(error=failure.reason)
    except (BroError, OSError) as failure:
        say(error=str(failure))
