"""What happens as a message with files arrives. Nothing here waits: the link is on disk at once."""

from dataclasses import replace

from bro.api import Answer, Context, JobResult, Origin, Part, Reply, Sentence, Topic
from bro.attachments import Attached, Medium
from bro_handlers.files import keeping, notes, shelf, voice

part = Part()

MOST_FILES = 10
# Flotilla sends a file and its caption as two messages, a second apart.
_CAPTION_SECONDS = (1, 2)
_NEVER_A_VOICE = (Medium.PICTURE, Medium.PDF, Medium.TEXT)


@part.on_attached
def take(ctx: Context, attached: Attached, made: Topic | None) -> Answer:
    if not ctx.has(notes.KEEP):
        return None
    note = made[1] if made and made[0] == "note" else None
    if made and note is None and all(link.is_pasted for link in attached.links):
        return None  # "remind me to read" a link
    has_caption = bool(attached.caption or note)
    numbers = [shelf.add(ctx, link, note, has_caption=has_caption) for link in attached.links]
    if not has_caption and _may_be_spoken(ctx, attached):
        return ctx.job(voice.listen, numbers[0])
    if note is None:
        notes.keep(ctx, shelf.numbered(ctx, numbers), attached.caption)
    else:
        notes.index(ctx, note)
    left_out = numbers[MOST_FILES:]
    if left_out:
        shelf.drop(ctx, left_out)
    postscript = ctx.t("only_first_files", count=MOST_FILES) if left_out else ""
    return replace(ctx.job(keeping.fetch, numbers[:MOST_FILES]), postscript=postscript)


@part.fallback(order=0, guarded=False)
async def caption(ctx: Context, text: Sentence) -> JobResult:
    """Words dated a second from a file are its caption, whichever of the two ran first."""
    request = ctx.request
    if request is None or request.form != "nip17" or not text.may_be_a_caption:
        return None
    condition = "NOT has_caption AND note IS NOT NULL AND abs(said_at - ?) BETWEEN ? AND ?"
    files = shelf.where(ctx, condition, request.created_at, *_CAPTION_SECONDS)
    if not files:
        return None

    def add_caption() -> Answer:
        file = files[-1]
        assert file.note is not None
        shelf.update(ctx, file.number, has_caption=True)
        ctx.call_now(notes.REWORD, number=file.note, text=notes.text_of([file], str(text)))
        return Reply(ctx.t("captioned", number=file.note), about=("note", file.note))

    return add_caption


def _may_be_spoken(ctx: Context, attached: Attached) -> bool:
    """A pasted link is someone else's recording: no app sends its own that way."""
    [link, *others] = attached.links
    is_from_an_app = ctx.origin is Origin.PHONE and not link.is_pasted
    return is_from_an_app and not others and link.claimed_medium not in _NEVER_A_VOICE
