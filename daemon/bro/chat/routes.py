"""The owner's chats, and which relays each kind of message goes to."""

from collections.abc import Callable, Sequence
from enum import StrEnum

from bro.features.profile import Profile
from bro.nostr import relay_lists
from bro.nostr.chat import Chat, Form
from bro.nostr.connection import Patience
from bro.nostr.event import Event, Filter
from bro.nostr.feed import Feed
from bro.nostr.relay_lists import DM_LIST, GENERAL_LIST
from bro.store.database import Database


class Route(StrEnum):
    CONFIGURED = "configured"
    GENERAL = "general"  # the configured relays, and the owner's kind 10002 list
    WRAPS = "wraps"  # the owner's kind 10050 list or, without one, the configured relays
    ALL = "all"

    def of(self, chat: Chat) -> str:
        return f"{chat.name}/{self}"


class Routes:
    def __init__(self, db: Database, profile: Profile) -> None:
        self._db = db
        self._profile = profile
        keys, owner = profile.identity.keys, profile.identity.owner
        self.main = Chat("main", keys, owner)
        self.bell = Chat("bell", profile.identity.bell_keys, owner)

    @property
    def chats(self) -> list[Chat]:
        """Once the bell has been on, it stays open for whatever the owner still writes to it."""
        if self._profile.is_peer:
            return []
        return [self.main] if self._db.fact("bell") is None else [self.main, self.bell]

    @property
    def notice_chat(self) -> Chat:
        return self.bell if self._db.fact("bell") else self.main

    def rings(self) -> bool:
        return not self.notice_chat.is_self

    def chat_named(self, name: str | None) -> Chat:
        return self.bell if name == self.bell.name else self.main

    def heard(self, form: Form) -> None:
        if self._db.fact("dm.last_form") != form:
            self._db.set_fact("dm.last_form", form)

    @property
    def usual_form(self) -> Form:
        """For a message that nobody asked for."""
        chosen = self._profile.settings.dm.format
        if chosen != "auto":
            return Form(chosen)
        if last := self._db.fact("dm.last_form"):
            return Form(last)
        return Form.NIP17 if self.dm_relays else Form.NIP04

    @property
    def dm_relays(self) -> list[str]:
        return self._listed(DM_LIST)

    @property
    def has_lists(self) -> bool:
        """Whether the owner's app has said anywhere, as far as BRO can see, where it reads."""
        return bool(self.dm_relays or self._listed(GENERAL_LIST))

    def relays(self, route: Route) -> list[str]:
        configured = list(self._profile.settings.relays.urls)
        general = configured + self._listed(GENERAL_LIST)
        by_route = {
            Route.CONFIGURED: configured,
            Route.GENERAL: general,
            Route.WRAPS: self.dm_relays or configured,
            Route.ALL: general + self.dm_relays,
        }
        return list(dict.fromkeys(by_route[route]))

    @property
    def patience(self) -> Patience:
        relays = self._profile.settings.relays
        return Patience(relays.timeout_seconds, relays.keepalive_seconds)

    def _listed(self, kind: int) -> list[str]:
        return list(self._db.fact(f"relays.{kind}", {"urls": []})["urls"])


class RelayLists(Feed):
    """A feed of the owner's own kind 10002 and 10050 lists. The newest of each is kept."""

    name = "relay lists"
    is_optional = True

    def __init__(self, db: Database, routes: Routes, on_change: Callable[[], None]) -> None:
        self._db = db
        self._routes = routes
        self._owner_key = routes.main.owner
        self._answered: set[str] = set()
        self._on_change = on_change

    @property
    def has_any_answer(self) -> bool:
        return bool(self._answered)

    def filters(self, relay: str) -> list[Filter]:
        return [{"kinds": [GENERAL_LIST, DM_LIST], "authors": [self._owner_key]}]

    def knows(self, event_id: str) -> bool:
        return False

    async def receive(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.kind not in (GENERAL_LIST, DM_LIST) or event.pubkey != self._owner_key:
                continue
            key = f"relays.{event.kind}"
            is_newer = event.created_at > self._db.fact(key, {"at": -1})["at"]
            if is_newer and event.is_authentic():
                self._db.set_fact(key, {"at": event.created_at, "urls": relay_lists.listed(event)})
                self._on_change()

    def caught_up(self, relay: str, as_of: float, gaps: Sequence[int]) -> None:
        self._answered.add(relay)
        is_known = self._routes.dm_relays or self._answered >= set(
            self._routes.relays(Route.GENERAL)
        )
        if is_known and not self._db.fact("relays.asked"):
            with self._db.transaction():
                self._db.set_fact("relays.asked", True)
