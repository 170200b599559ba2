"""How one owner's BRO is doing, as data. `#status` and `bro status` put it in words."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

from bro.chat.rivalry import Rivalry
from bro.control.results import RelayStatus, StatusReport
from bro.errors import FEATURE_FAULTS
from bro.features.cautions import cautions
from bro.features.context import Context, Contexts
from bro.features.ports import PromptKind
from bro.features.profile import Profile
from bro.features.work import Moment
from bro.models.embedder import Embedder
from bro.models.llm import LanguageModel
from bro.nostr.nip19 import npub
from bro.nostr.pool import Pool
from bro.runtime.job_queue import JobQueue
from bro.store.commits import Commits
from bro.store.ledger import Ledger
from bro.store.outbox import Outbox
from bro.store.queue import Queue
from bro.store.snapshots import Snapshots

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Status:
    contexts: Contexts
    profile: Profile
    commits: Commits
    ledger: Ledger
    queue: Queue
    jobs: JobQueue
    outbox: Outbox
    snapshots: Snapshots
    pool: Pool
    rivalry: Rivalry
    embedder: Embedder

    def report(self) -> StatusReport:
        ctx, profile = self.contexts(), self.profile
        troubles = [self.commits.trouble, profile.settings_trouble, self.snapshots.trouble]
        return {
            "owner": profile.name,
            "instance": profile.settings.instance.name,
            "mode": profile.identity.mode,
            "npub": npub(profile.identity.keys.public),
            "running": profile.is_daemon,
            "stepped_down": self.rivalry.has_stepped_down,
            "troubles": list(filter(None, troubles)),
            "relays": self._relays(),
            "queues": {
                "commands": self.queue.count(held=False),
                "held": ctx.holding.count,
                "jobs": self.jobs.waiting(),
                "outbox": self.outbox.waiting(),
                "questions": len(ctx.prompts.all_open(PromptKind.QUESTION)),
            },
            "undelivered": self.outbox.failures(),
            "ignored": self.ledger.ignored(),
            "embedding": {
                "state": "off" if self.embedder.is_off else self.embedder.step,
                "percent": self.embedder.percent,
                "trouble": self.embedder.trouble,
                "model": self.embedder.model,
            },
            "llm": {
                "state": _llm_state(ctx.llm),
                "trouble": ctx.llm.trouble or "",
                "model": ctx.llm.settings.model,
            },
            "skipped_features": dict(ctx.registry.skipped),
            "features": list(_feature_lines(ctx)),
        }

    def _relays(self) -> list[RelayStatus]:
        """One entry for each relay, however many keys connect to it."""
        links = self.pool.links
        urls = [*self.profile.settings.relays.urls, *(address.url for address in links)]
        report: list[RelayStatus] = []
        for url in dict.fromkeys(urls):
            healths = [link.health for address, link in links.items() if address.url == url]
            troubles = [text for health in healths for text in health.complaints]
            report.append(
                {
                    "url": url,
                    "connected": bool(healths) and all(health.connected for health in healths),
                    "troubles": list(dict.fromkeys(troubles)),
                    "dropped_frames": sum(health.dropped_frames for health in healths),
                }
            )
        return report


def _llm_state(llm: LanguageModel) -> str:
    if llm.is_off:
        return "off"
    if llm.trouble is None:
        return "untried"
    return "failed" if llm.trouble else "ready"


def _feature_lines(ctx: Context) -> Iterator[str]:
    for hook in ctx.registry.hooks(Moment.STATUS):
        try:
            yield from map(str, ctx.invoke(hook))
        except FEATURE_FAULTS as error:  # the other features' lines are still wanted
            log.exception("the %s feature failed", hook.feature.name)
            yield ctx.t("status_failed", feature=hook.feature.name, error=type(error).__name__)
    for name, cause in ctx.registry.skipped.items():
        yield ctx.t("feature_skipped", name=name, cause=cause)
    for name, caution in cautions(ctx.registry):
        yield ctx.t("status_failed", feature=name, error=caution)
    for name in ctx.settings.ignored_tables:
        if name not in ctx.registry.skipped:
            yield ctx.t("table_ignored", name=name)
