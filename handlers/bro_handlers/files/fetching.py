"""Bringing a file home, within the owner's limits."""

from bro.api import Context
from bro.clock import DAY, HOUR, MINUTE
from bro_handlers.files import shelf, wording, workers
from bro_handlers.files.settings import FilesSection
from bro_handlers.files.shelf import Kept, State
from bro_handlers.files.worker.protocol import Fetch, Fetched, Trouble

# The first try is short, since the owner waits, and so does their next file.
FIRST_SECONDS = 20
PATIENT_SECONDS = 10 * MINUTE
PAUSES = (MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 8 * HOUR, DAY, 2 * DAY, 4 * DAY)

_MAY_PASS = {"unreachable", "cut_short", "not_stored", "too_slow", "worker_failed"}
_FINAL = {"wrong_key", "unknown_cipher", "no_address"}


async def fetch(ctx: Context, file: Kept, seconds: float) -> Fetched | None:
    """Try once, and record how it went. None if the file is still not here."""
    try:
        fetched = await _within_limits(ctx, file, seconds)
    except Trouble as trouble:
        with ctx.db.transaction():
            shelf.update(
                ctx,
                file.number,
                state=_state_after(trouble, file.attempts),
                attempts=file.attempts + 1,
                remark=wording.explained(ctx, trouble),
            )
        return None
    with ctx.db.transaction():
        shelf.update(
            ctx,
            file.number,
            state=State.STORED,
            medium=fetched.medium,
            type=fetched.type,
            suffix=fetched.suffix,
            size=fetched.size,
            remark="",
        )
    shelf.sweep(ctx)  # its note may have been erased meanwhile
    return fetched


def _state_after(trouble: Trouble, attempts: int) -> State:
    if trouble.key in _MAY_PASS and attempts < len(PAUSES):
        return State.AWAITED
    return State.UNUSABLE if trouble.key in _FINAL else State.REFUSED


async def _within_limits(ctx: Context, file: Kept, seconds: float) -> Fetched:
    settings = ctx.section(FilesSection)
    room = settings.total_bytes - shelf.used_bytes(ctx)
    if room < settings.file_bytes:
        refusal = Trouble("no_room", limit=wording.size(ctx, settings.total_bytes))
    else:
        refusal = Trouble("too_large", limit=wording.size(ctx, settings.file_bytes))
    if room <= 0:
        raise refusal
    task = Fetch(
        link=file.link,
        target=str(shelf.folder(ctx) / str(file.number)),
        max_bytes=min(room, settings.file_bytes),
        seconds=seconds,
        trusted=settings.private_addresses,
    )
    addresses = 1 + len(file.link.fallbacks)
    try:
        return await workers.FETCHING.run(
            task, Fetched, seconds=addresses * seconds + workers.START_SECONDS
        )
    except Trouble as trouble:
        raise refusal if trouble.key == "too_large" else trouble from None
