"""Couriers are handed the newest parcel from memory. It must be just what the disk would give."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bro.nostr.courier import Priority
from bro.nostr.event import Event
from bro.store.database import Database
from bro.store.outbox import BUS_ROUTE, Outbox
from bro.store.schema import MIGRATIONS
from bro.testing import FakeClock

RELAY = "ws://127.0.0.1:9"


class RolledBack(Exception):
    pass


class Desk:
    def __init__(self):
        self.clock = FakeClock()
        self.db = Database(":memory:", {"core": MIGRATIONS})
        self.outbox = Outbox(self.db, self.clock)
        self.outbox.routes = {"chat": [RELAY], BUS_ROUTE: [RELAY]}
        self.count = 0

    def post(self, route="chat", priority=Priority.URGENT):
        self.count += 1
        event = Event.rumor("a" * 64, self.count, 4, [], "text")
        self.outbox.post(event, route, self.clock() + 10, priority=priority, message_id="letter")
        return event

    def post_letter(self):
        self.post(BUS_ROUTE, Priority.BACKGROUND)

    def post_parked(self):
        self.outbox.is_parking = lambda: True
        self.post()
        self.outbox.is_parking = lambda: False

    def post_and_roll_back(self):
        with suppress(RolledBack), self.db.transaction():
            self.post()
            raise RolledBack

    def release(self):
        self.outbox.release_parked()

    def withdraw(self):
        self.outbox.withdraw(after=self.outbox.last_number() - 1)

    def withdraw_letter(self):
        self.outbox.withdraw_letter("letter")

    def expire(self):
        self.clock.now += 11

    def offered(self, outbox):
        return [
            outbox.next_parcel(RELAY, [route], priority=priority, after=after)
            for route in outbox.routes
            for priority in Priority
            for after in range(outbox.newest + 1)
        ]


STEPS = [
    Desk.post,
    Desk.post_letter,
    Desk.post_parked,
    Desk.post_and_roll_back,
    Desk.release,
    Desk.withdraw,
    Desk.withdraw_letter,
    Desk.expire,
]


@pytest.fixture
def desk():
    desk = Desk()
    yield desk
    desk.db.close()


@given(st.lists(st.lists(st.sampled_from(STEPS), min_size=1, max_size=3), max_size=4))
def test_memory_and_disk_offer_the_same_parcels(transactions):
    desk = Desk()
    for steps in transactions:
        with desk.db.transaction():
            for step in steps:
                step(desk)
        restarted = Outbox(desk.db, desk.clock)
        restarted.routes = desk.outbox.routes
        assert desk.offered(desk.outbox) == desk.offered(restarted)
    desk.db.close()


def test_a_parcel_is_offered_until_its_relay_has_answered(desk):
    event = desk.post()
    parcel = desk.outbox.next_parcel(RELAY, ["chat"], priority=Priority.URGENT, after=0)
    assert (parcel.event_id, parcel.event) == (event.id, event)

    desk.outbox.settle(parcel, RELAY, None)

    assert not any(desk.offered(desk.outbox))


def test_a_failure_after_the_commit_does_not_hide_a_parcel(desk):
    def fail():
        raise OSError("the disk is full")

    wakes = []
    desk.outbox.on_post = lambda: wakes.append(desk.outbox.newest)
    with pytest.raises(OSError, match="full"), desk.db.transaction():
        desk.db.after_commit(fail)
        desk.post()

    assert wakes == [1]


def test_withdrawing_a_letter_reads_no_other_parcel(desk):
    statements = []
    desk.db._connection.set_trace_callback(statements.append)
    desk.outbox.withdraw_letter("letter")

    plan = desk.db.rows(f"EXPLAIN QUERY PLAN {statements[0]}")

    assert "USING INDEX outbox_letters" in plan[0]["detail"]
