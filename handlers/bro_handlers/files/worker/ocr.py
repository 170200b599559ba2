"""Reading a photograph of paper: even out its light, level its lines, and give it to tesseract."""

import io
import os
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from bro.catalog import LANGUAGES, ocr_name
from bro_handlers.files.worker.protocol import Trouble

MOST_PIXELS = 250_000_000  # a little more than the largest phone cameras give

_LARGEST_AREA = 6_000_000
_SMALLEST_SIDE = 1200
_SKETCH_SIDE = 900
_LONGEST_CELL = 3  # in words; a longer line belongs to a column of prose
_SURE = 70  # of tesseract's confidence, from 0 to 100
_DOUBTFUL = 55
_ENOUGH_SURE = 0.5  # of the letters, to try no other way up


@dataclass(frozen=True)
class _Word:
    line: tuple[str, ...]
    confidence: float
    text: str
    left: int
    top: int
    height: int


def opened(path: Path) -> Image.Image:
    """The picture in grey, upright, and no larger than reading needs."""
    Image.MAX_IMAGE_PIXELS = None  # checked here, to name the size
    try:
        picture: Image.Image = Image.open(path)
        pixels = picture.width * picture.height
        if pixels > MOST_PIXELS:
            raise Trouble("too_many_pixels", width=picture.width, height=picture.height)
        scale = min(1.0, (_LARGEST_AREA / pixels) ** 0.5)
        picture.thumbnail((max(1, picture.width * scale), max(1, picture.height * scale)))
        return _grey(ImageOps.exif_transpose(picture))
    except (OSError, ValueError, SyntaxError):
        with path.open("rb") as file:
            is_heic = file.read(12)[4:] in (b"ftypheic", b"ftypheix", b"ftypmif1")
        raise Trouble("heic" if is_heic else "damaged") from None


def read(picture: Image.Image, lang: str) -> str:
    """The lines of text in a grey `picture`, whichever way up they run."""
    languages = _languages(lang)
    page = _evened(picture)
    page = page.rotate(_slope(page), Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    words = _best_way_up(page, languages)
    lines = [list(line) for _, line in groupby(words, key=lambda word: word.line)]
    rows = _rejoined([line for line in lines if _is_text(line)])
    return "\n".join(" ".join(word.text for word in row) for row in rows)


def _rejoined(lines: list[list[_Word]]) -> list[list[_Word]]:
    """Tesseract may read a receipt's prices as a column apart. Each goes back beside its item."""
    rows: list[list[_Word]] = []
    for line in lines:
        level = [row for row in rows if _follows(row[-1], line[0])]
        if level and len(line) <= _LONGEST_CELL:
            max(level, key=lambda row: row[-1].left).extend(line)
        else:
            rows.append(line)
    return rows


def _follows(word: _Word, other: _Word) -> bool:
    """Whether the `other` is to its right, and shares half of its height."""
    shared = min(word.top + word.height, other.top + other.height) - max(word.top, other.top)
    return other.left > word.left and 2 * shared > min(word.height, other.height)


def _best_way_up(page: Image.Image, languages: str) -> list[_Word]:
    """The sharpest rows are nearly always the lines, but on a till receipt may be the columns."""
    best: list[_Word] = []
    for quarter in (0, 90):
        for half in (0, 180):
            words = _recognised(page.rotate(quarter + half, expand=True), languages)
            best = max(best, words, key=_sure_letters)
            if not words:
                break  # nothing here even looks like a line
            if _sure_letters(words) > _ENOUGH_SURE * sum(len(word.text) for word in words):
                return best
    return best


def _grey(picture: Image.Image) -> Image.Image:
    if picture.has_transparency_data:
        paper = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(paper, picture.convert("RGBA"))
    elif picture.mode.startswith("I;16"):  # converting would clip it, and not scale it
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return picture.convert("L")


def _evened(picture: Image.Image) -> Image.Image:
    """Dark ink on white. Dividing by the paper's own shade removes shadows, and the table."""
    if max(picture.size) < _SMALLEST_SIDE:
        picture = ImageOps.scale(picture, 2, Image.Resampling.BICUBIC)
    small = ImageOps.contain(picture, (200, 200))
    shade = small.filter(ImageFilter.MedianFilter(9)).resize(picture.size)
    levels, paper = np.asarray(picture, np.float32), np.asarray(shade, np.float32)
    contrast = levels - paper
    if (contrast > 50).sum() > 2 * (contrast < -50).sum():  # light letters, as on a dark screen
        levels, paper = 255 - levels, 255 - paper
    evened = (levels + 20) / (paper + 20) * 270
    return Image.fromarray(evened.clip(0, 255).astype(np.uint8))


def _slope(page: Image.Image) -> float:
    """The angle, in degrees, along which the ink falls into the sharpest rows."""
    sketch = np.asarray(ImageOps.contain(page, (_SKETCH_SIDE, _SKETCH_SIDE)))
    down, across = np.nonzero(sketch < 200)
    if not len(down):
        return 0
    step = len(down) // 40_000 + 1
    # Without this blur, the grid of pixels would itself make rows at 0, 45 and 90 degrees.
    blur = np.random.default_rng(0).random((2, len(down[::step])))
    down, across = down[::step] + blur[0], across[::step] + blur[1]

    def sharpness(degrees: float) -> float:
        angle = np.radians(degrees)
        heights = down * np.cos(angle) - across * np.sin(angle)
        rows = np.bincount(((heights - heights.min()) / 2).astype(int))
        return float(np.square(np.diff(rows, prepend=0, append=0)).sum())

    rough = max(range(-90, 90), key=sharpness)
    best = max((rough + tenths / 10 for tenths in range(-8, 9, 2)), key=sharpness)
    return best if abs(best) > 0.3 else 0


def _recognised(page: Image.Image, languages: str) -> list[_Word]:
    data = io.BytesIO()
    page.save(data, "PPM")
    # Mode 4 reads across the page, which keeps a receipt's prices on the lines of their items, and
    # passes over what is not print. Reading a lawn as one block of text takes minutes.
    options = ["-l", languages, "--psm", "4", "--dpi", "300", "-c", "tessedit_do_invert=0"]
    command = ["tesseract", "stdin", "stdout", *options, "tsv"]
    # A plain child stays in this worker's process group, so the worker's limits stop it too.
    one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}  # more only spin, on a small machine
    done = subprocess.run(command, input=data.getvalue(), capture_output=True, env=one_thread)
    if done.returncode:
        raise Trouble("ocr_failed", reason=done.stderr.decode(errors="replace").strip()[-200:])
    rows = (line.split("\t") for line in done.stdout.decode(errors="replace").splitlines()[1:])
    return [
        _Word(
            tuple(row[1:5]), float(row[10]), row[11].strip(), int(row[6]), int(row[7]), int(row[9])
        )
        for row in rows
        if len(row) == 12 and row[11].strip()
    ]


def _sure_letters(words: Iterable[_Word]) -> int:
    return sum(len(word.text) for word in words if word.confidence >= _SURE and len(word.text) > 2)


def _is_text(line: list[_Word]) -> bool:
    """Leaves and gravel give lines of short, doubtful words."""
    weights = [len(word.text) for word in line]
    confidence = np.average([word.confidence for word in line], weights=weights)
    has_a_sure_word = any(_sure_letters([word]) > 4 for word in line)
    return has_a_sure_word or (confidence >= _DOUBTFUL and _sure_letters(line) > 0)


@cache
def _languages(lang: str) -> str:
    """Those of the three that tesseract has, the owner's first."""
    if shutil.which("tesseract") is None:
        raise Trouble("needs_tesseract")
    listing = subprocess.run(["tesseract", "--list-langs"], capture_output=True, check=False)
    installed = (listing.stdout + listing.stderr).decode(errors="replace").split()
    wanted = dict.fromkeys(map(ocr_name, [lang, *LANGUAGES]))
    found = [name for name in wanted if name in installed]
    if not found:
        raise Trouble("needs_tesseract")
    return "+".join(found)
