"""Putting files into the owner's words."""

from collections.abc import Sequence

from bro.api import Context, Reply
from bro.attachments import Medium
from bro.text import excerpt
from bro_handlers.files.settings import MEGABYTE
from bro_handlers.files.shelf import Kept, State
from bro_handlers.files.worker.protocol import Trouble

_SHOWN_CHARACTERS = {Medium.SOUND: 600}
_USUALLY_SHOWN = 120
_NEXT_STEPS = {State.AWAITED: "will_retry", State.REFUSED: "ask_again"}


def size(ctx: Context, count: int) -> str:
    if count < MEGABYTE:
        return ctx.t("kilobytes", size=max(1, round(count / 1000)) if count else 0)
    digits = f"{count / MEGABYTE:.1f}".removesuffix(".0")
    return ctx.t("megabytes", size=digits.replace(".", ctx.t("decimal_mark")))


def label(ctx: Context, file: Kept) -> str:
    """The text of a note that has no caption."""
    return " ".join(filter(None, [ctx.t(file.medium), excerpt(file.link.claimed_name)]))


def explained(ctx: Context, trouble: Trouble) -> str:
    return ctx.t(trouble.key, **trouble.values)


def report(ctx: Context, files: Sequence[Kept], heading: str = "kept") -> Reply:
    """What has become of the files of one note."""
    if not files or files[0].note is None:
        return Reply(ctx.t("erased_meanwhile"))
    note = files[0].note
    stored = [file for file in files if file.state is State.STORED]
    if stored:
        what = ctx.t(stored[0].medium) if len(stored) == 1 else ctx.t("files", count=len(stored))
        total = size(ctx, sum(file.size for file in stored))
        lines = [ctx.t(heading, number=note, what=what, size=total)]
    else:
        lines = [ctx.t("link_kept", number=note)]
    for file in files:
        lines += _details(ctx, file)
    return Reply("\n".join(lines), about=("note", note))


def _details(ctx: Context, file: Kept) -> list[str]:
    lines = []
    if file.words:
        length = _SHOWN_CHARACTERS.get(file.medium, _USUALLY_SHOWN)
        lines.append(ctx.t("quoted", text=excerpt(file.words, length)))
    if file.remark:
        lines.append(file.remark)
    if file.state in _NEXT_STEPS:
        lines.append(ctx.t(_NEXT_STEPS[file.state], number=file.note))
    if file.state is not State.STORED:
        lines.append(excerpt(file.link.url, 500))
    return lines
