"""Running a feature's code so that its failure is its own: writes undone, and the owner told."""

import logging
from collections.abc import Callable
from functools import partial

from bro.catalog import MistakenSentence
from bro.errors import FEATURE_FAULTS, BroError, StorageError
from bro.features.answers import Answer, Deferred, Reply
from bro.features.context import Context
from bro.features.work import Moment
from bro.language.markers import marked
from bro.store.custody import AwaitInTransaction

log = logging.getLogger(__name__)


def attempt(ctx: Context, handler: Callable[[], Answer]) -> Answer:
    """The handler's answer or, if it fails, an apology."""
    try:
        with ctx.db.transaction():
            return _checked(handler())
    except StorageError:
        raise  # the message stays queued until the disk is mended
    except FEATURE_FAULTS as error:  # one broken handler must not stop its neighbours
        return apology(ctx, error)


def _checked(answer: Answer) -> Answer:
    """Here, or the core would be blamed for it later."""
    if answer and not isinstance(answer, (str, Reply, Deferred)):
        raise TypeError(f"a {type(answer).__name__} is no answer")
    return answer


def attempt_quietly(ctx: Context, work: Callable[[], object]) -> Reply | None:
    """For code that nobody waits on: the only answer is an apology."""

    def run() -> None:
        work()

    answer = attempt(ctx, run)
    return answer if isinstance(answer, Reply) else None


def run_unasked(ctx: Context, work: Callable[[], object]) -> None:
    """Run a hook or a reader. If it fails, the phone is told."""
    if failure := attempt_quietly(ctx, work):
        ctx.notify(failure)


def call_hooks(ctx: Context, moment: Moment, *arguments: object) -> None:
    """Call every feature's hook. A failure undoes that feature's writes only."""
    for hook in ctx.registry.hooks(moment):
        run_unasked(ctx.of(hook.feature), partial(ctx.invoke, hook, *arguments))


def apology(ctx: Context, error: BaseException, *, goes_on: bool = False) -> Reply:
    """With `goes_on`, another feature may still act on the message."""
    if isinstance(error, BroError):
        try:
            return Reply(marked(ctx.explain(error), "🤔"), settled=False)
        except LookupError as missing:
            error = missing
    log.error("the %s feature failed", ctx.feature.name, exc_info=error)
    key = "hook_failed" if goes_on else "handler_failed"
    if isinstance(error, AwaitInTransaction):
        key = "handler_awaited"
    cause = str(error) if isinstance(error, MistakenSentence) else type(error).__name__
    text = ctx.t(key, feature=ctx.feature.name, error=cause)
    return Reply(text, settled=False)
