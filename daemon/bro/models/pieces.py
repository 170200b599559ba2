"""Cutting a text into the pieces that the built-in model knows, just as SentencePiece does.

That library takes a second or two, and 50 MB, to load a quarter of a million pieces. The worker
starts when a sentence is already waiting, so the pieces are looked up in a file instead.
"""

import math
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import sentencepiece

from bro.files import make_private_folder
from bro.models.files import PIECES_MODEL, pieces_table

UNKNOWN = 0

_FIRST_PIECE = 3  # after the unknown one, and the marks of the start and the end
_SPACE = "▁"
_LONGEST_PIECE = 16
# Far below any piece's own score.
_UNKNOWN_SCORE = -30.0


class Pieces:
    def __init__(self, folder: Path) -> None:
        self._normaliser = sentencepiece.SentencePieceNormalizer(
            rule_name="nmt_nfkc",
            add_dummy_prefix=True,
            escape_whitespaces=True,
            remove_extra_whitespaces=True,
        )
        write_table(folder)
        self._table = sqlite3.connect(f"{pieces_table(folder).as_uri()}?immutable=1", uri=True)

    def encode(self, text: str) -> list[int]:
        """The ids of the likeliest pieces. None spans a space."""
        normal = self._normaliser.normalize(text.encode(errors="replace").decode())
        ids: list[int] = []
        for word in normal.split(_SPACE)[1:]:
            for id in self._likeliest(_SPACE + word):
                if id != UNKNOWN or ids[-1:] != [UNKNOWN]:
                    ids.append(id)
        return ids

    def _likeliest(self, word: str) -> list[int]:
        # For each length of the word's beginning, its best score and the pieces that reach it.
        best: list[tuple[float, list[int]]] = [(0.0, []), *[(-math.inf, [])] * len(word)]
        for start in range(len(word)):
            reached, ids = best[start]
            for length, (id, score) in self._opening(word[start : start + _LONGEST_PIECE]).items():
                if reached + score > best[start + length][0]:
                    best[start + length] = reached + score, [*ids, id]
        return best[-1][1]

    def _opening(self, text: str) -> dict[int, tuple[int, float]]:
        """The id and the score of each piece with which the text begins, by its length."""
        beginnings = [text[:length] for length in range(1, len(text) + 1)]
        marks = ", ".join("?" * len(beginnings))
        rows = self._table.execute(f"SELECT * FROM pieces WHERE piece IN ({marks})", beginnings)
        found = {len(piece): (id, score) for piece, id, score in rows}
        return {1: (UNKNOWN, _UNKNOWN_SCORE)} | found


def write_table(folder: Path) -> None:
    """For the model in that folder, unless the cache has it already."""
    path = pieces_table(folder)
    if path.exists():
        return
    model = sentencepiece.SentencePieceProcessor(model_file=str(folder / PIECES_MODEL))
    ids = list(range(_FIRST_PIECE, len(model)))
    rows = sorted(zip(model.id_to_piece(ids), ids, model.get_score(ids), strict=True))
    draft = make_private_folder(path.parent) / f"{path.stem}.{os.getpid()}.draft"
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(draft)) as table, table:
        table.execute("CREATE TABLE pieces (piece TEXT PRIMARY KEY, id, score) WITHOUT ROWID")
        table.executemany("INSERT INTO pieces VALUES (?, ?, ?)", rows)
    draft.replace(path)
