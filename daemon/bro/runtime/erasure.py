"""When the owner erases a text, every copy of it goes too."""

from bro.features.answers import Erased
from bro.features.context import Context
from bro.features.work import Moment
from bro.guard import History
from bro.runtime.hooks import Hooks
from bro.store.exchanges import Exchanges
from bro.store.ledger import Ledger
from bro.text import quotes


def erase_copies(
    ctx: Context, texts: Erased, *, exchanges: Exchanges, ledger: Ledger, hooks: Hooks
) -> None:
    for entry in ctx.guard.entries(History.CHAT):
        if texts.with_rewordings or quotes(f"{entry.text} {entry.answer}", texts):
            ctx.guard.remove(entry)
    exchanges.erase(
        sparing=ctx.request.id if ctx.request else None,
        quoting=None if texts.with_rewordings else texts,
    )
    ctx.prompts.close_offers()
    ledger.erase_results()
    hooks.call_all(ctx, Moment.ERASE, texts)
    ctx.db.scrub()
