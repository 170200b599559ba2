"""Where the models' files are. Looking needs no heavy import, so the daemon can do it."""

import gzip
import hashlib
import os
from pathlib import Path

from bro.paths import cache_folder

PIECES_MODEL = "sentencepiece.bpe.model"
MODEL_FILES = ("config.json", PIECES_MODEL, "model.safetensors")

# What is learnt from the example sentences.
SHIPPED = Path(__file__).with_name("intents") / "learnt"
INTENTS_FILE = "intents.bag"
VOCABULARY_FILE = "vocabulary.json.gz"
SLOTS_FILE = "slots.crf.gz"
JOINS_FILE = "joins.crf.gz"
MEANING_FILE = "meaning.npz"
# Of the examples that the shipped models were learnt from.
DIGEST_FILE = "digest.txt"


def find_model(name: str) -> Path | None:
    """The folder that `name` is, or its complete snapshot in the Hugging Face cache."""
    snapshots = _hub_cache().glob(f"models--{name.replace('/', '--')}/snapshots/*")
    folders = [Path(name).expanduser(), *snapshots]
    return next(
        (folder for folder in folders if all((folder / file).is_file() for file in MODEL_FILES)),
        None,
    )


def pieces_table(folder: Path) -> Path:
    """Where the pieces of words are kept, for the model in that folder."""
    model = (folder / PIECES_MODEL).resolve()
    digest = hashlib.sha256(f"{model} {model.stat().st_size}".encode())
    return cache_folder() / f"pieces-{digest.hexdigest()[:16]}.db"


def unpacked(path: Path) -> bytes:
    """A gzip file's content. Unlike `gzip.decompress`, it takes no more memory than that."""
    with path.open("rb") as packed:
        packed.seek(-4, os.SEEK_END)
        size = int.from_bytes(packed.read(), "little")
    with gzip.open(path) as file:
        return file.read(size)


def _hub_cache() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    home = Path(os.environ.get("HF_HOME") or cache / "huggingface")
    return Path(os.environ.get("HF_HUB_CACHE") or home / "hub").expanduser()
