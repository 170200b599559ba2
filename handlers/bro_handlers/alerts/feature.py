"""Alerts, put together."""

from bro.api import Context, Feature
from bro.clock import HOUR
from bro_handlers.alerts import commands, holding, operations, paging, store, storms, uplink
from bro_handlers.alerts.settings import AlertsSection

feature = Feature(
    "alerts",
    "bro_handlers.alerts",
    migrations=store.MIGRATIONS,
    settings=AlertsSection,
    parts=[commands.part, operations.part, holding.part, paging.part, uplink.part],
    uses=[operations.LEARN_RELAYS, operations.POST_LOG],
)


@feature.on_start
def follow_the_clock(ctx: Context) -> None:
    """The zone may have changed, or the clock been set back."""
    ctx.db.run("UPDATE alerts SET storm_until = 0 WHERE due AND storm_until > ?", ctx.now() + HOUR)
    holding.reconsider(ctx)
    if store.count(ctx.db, "paging AND told"):
        paging.start(ctx)


@feature.on_prune
def prune(ctx: Context) -> None:
    store.prune(ctx.db, ctx.now())
    storms.prune(ctx)


@feature.on_restore
def let_the_past_be(ctx: Context, backed_up_at: float) -> None:
    """What the backup was about to say has probably been said since. `#alerts` still lists it."""
    ctx.db.run("UPDATE alerts SET due = NULL, paging = 0, told = 1 WHERE due OR paging")
    ctx.db.run("DELETE FROM alerts_outgoing")
    ctx.db.set_fact(store.LAST_RESTORED, ctx.db.value("SELECT max(number) FROM alerts"))
