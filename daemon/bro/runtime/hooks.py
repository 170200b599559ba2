"""Calling every feature's hooks in the middle of other work, which an outside one cannot stop."""

import logging

from bro.clock import DAY
from bro.errors import FEATURE_FAULTS, StorageError
from bro.features.answers import Briefing, Export
from bro.features.context import Context
from bro.features.manifest import Manifest
from bro.features.work import Hook, Moment

log = logging.getLogger(__name__)


class Hooks:
    def __init__(self, core: Manifest) -> None:
        self._core = core

    def call_all(self, ctx: Context, moment: Moment, *arguments: object) -> None:
        for hook in ctx.registry.hooks(moment):
            self.call(ctx, hook, *arguments)

    def call(self, ctx: Context, hook: Hook, *arguments: object) -> object:
        """If an outside one fails, its writes are undone and its result is None."""
        if hook.feature.catalog.is_shipped:
            return ctx.invoke(hook, *arguments)
        try:
            with ctx.db.transaction():
                return ctx.invoke(hook, *arguments)
        except StorageError:
            raise
        except FEATURE_FAULTS as error:
            log.exception("the %s feature failed", hook.feature.name)
            self._tell_of_failure(ctx.of(self._core), hook, error)
            return None

    def briefings(self, ctx: Context) -> list[Briefing]:
        lines: list[Briefing] = []
        for hook in ctx.registry.hooks(Moment.BRIEFING):
            try:
                lines += ctx.invoke(hook)
            except FEATURE_FAULTS:  # the model does without that feature's lines
                log.exception("the %s feature failed", hook.feature.name)
        return lines

    def exports(self, ctx: Context) -> list[Export]:
        shares, failures = [], []
        for hook in ctx.registry.hooks(Moment.EXPORT):
            share = self.call(ctx, hook)
            if isinstance(share, Export):
                shares.append(share)
            else:
                failures.append(ctx.t("export_failed", feature=hook.feature.name))
        if failures:
            shares.append(Export("failures", failures, {"failures.txt": "\n".join(failures)}))
        return shares

    def _tell_of_failure(self, ctx: Context, hook: Hook, error: BaseException) -> None:
        """Once a day, but at each erasure, since the owner must know of a copy that may remain."""
        told = f"failed.{hook.name}.{hook.moment.name}"
        is_erasure = hook.moment is Moment.ERASE
        if is_erasure or abs(ctx.now() - ctx.db.fact(told, 0)) > DAY:
            key = "erasure_failed" if is_erasure else "hook_failed"
            with ctx.db.transaction():
                ctx.db.set_fact(told, ctx.now())
                ctx.notify(ctx.t(key, feature=hook.feature.name, error=type(error).__name__))
