"""The words of a text file, a PDF or a picture."""

import re
import time
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from bro.attachments import Medium
from bro.text import decode
from bro_handlers.files.worker.protocol import Fields, Read, Trouble, Words, serve

if TYPE_CHECKING:
    import pypdfium2

MOST_CHARACTERS = 200_000
SECONDS = 120  # after which no further page is begun

# A page with fewer letters than this is taken for a scan, which may bear a typed page number.
_FEWEST_LETTERS = 40
_SCAN_PIXELS = 2400
_LIBRARIES = ("PIL", "pypdfium2")
# A log's colours, control characters, and the marks of a word that was cut at the end of a line.
_UNPRINTED = re.compile("\x1b\\[[0-9;]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f\xad\ufffe]")


def is_installed() -> bool:
    return all(map(find_spec, _LIBRARIES))


def read(task: Read) -> Words:
    path = Path(task.path)
    if task.medium == Medium.TEXT:
        return _within_limit(_text(path))
    if task.medium == Medium.PDF:
        return _pdf(path, task.lang)
    from bro_handlers.files.worker import ocr

    return _within_limit(ocr.read(ocr.opened(path), task.lang))


def _text(path: Path) -> str:
    return _printed(decode(path.read_bytes())).strip()


def _printed(text: str) -> str:
    return _UNPRINTED.sub("", "\n".join(text.splitlines()))


def _within_limit(text: str) -> Words:
    if len(text) <= MOST_CHARACTERS:
        return Words(text)
    return Words(text[:MOST_CHARACTERS], "first_characters", {"count": MOST_CHARACTERS})


def _pdf(path: Path, lang: str) -> Words:
    import pypdfium2

    try:
        return _pages(pypdfium2.PdfDocument(path), lang)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        raise Trouble("password" if is_locked else "damaged") from None


def _pages(document: "pypdfium2.PdfDocument", lang: str) -> Words:
    deadline = time.monotonic() + SECONDS
    texts: list[str] = []
    remark = Words("")
    for number, page in enumerate(document):
        if sum(map(len, texts)) > MOST_CHARACTERS or time.monotonic() > deadline:
            remark = Words("", "first_pages", {"count": number, "total": len(document)})
            break
        text = _printed(page.get_textpage().get_text_bounded())
        if sum(map(str.isalnum, text)) < _FEWEST_LETTERS:
            try:
                text = max(text, _scanned(page, lang), key=len)
            except Trouble as trouble:  # the typed pages are still worth having
                remark = Words("", trouble.key, trouble.values)
        texts.append(text.strip())
        page.close()
    whole = _within_limit("\n\n".join(filter(None, texts)))
    return Words(whole.text, remark.remark, remark.values) if remark.remark else whole


def _scanned(page: "pypdfium2.PdfPage", lang: str) -> str:
    import pypdfium2

    drawn = (pypdfium2.raw.FPDF_PAGEOBJ_IMAGE, pypdfium2.raw.FPDF_PAGEOBJ_PATH)
    if next(page.get_objects(filter=drawn), None) is None:
        return ""
    from bro_handlers.files.worker import ocr

    picture = page.render(scale=_SCAN_PIXELS / max(*page.get_size(), 1), grayscale=True).to_pil()
    return ocr.read(picture.convert("L"), lang)


def work(fields: Fields) -> Words:
    return read(Read(**fields))


if __name__ == "__main__":
    serve(work)
