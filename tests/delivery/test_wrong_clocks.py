"""A clock that is wrong for a while loses no message."""

import asyncio
import time

import pytest

from bro.clock import DAY, HOUR, MINUTE, LeapWatch
from bro.runtime import timers
from bro.testing import FakeClock, Home, Phone, run_local
from tests.alerts.support import alert
from tests.signals.support import exchange, receive, take_events
from tests.support.relays import eventually


async def notes(local):
    return [note["text"] for note in await local.call("memory.list")]


def asks_since(local):
    return local.owner.network.intake(None).filters("ws://relay")[0]["since"]


async def test_a_message_that_seemed_too_old_runs_once_the_clock_is_right(local, caplog):
    message = local.phone.draft("#rec in time", at=local.clock()).event
    local.clock.now += 8 * DAY
    for _ in range(2):
        await local.deliver(message)
        local.owner.network.intake(None).caught_up("ws://relay", local.clock(), [])
    assert await notes(local) == [] and len(local.notices) == 1
    assert "this clock is ahead" in caplog.text

    local.clock.now -= 8 * DAY
    assert asks_since(local) < message["created_at"]
    for _ in range(2):
        await local.deliver(message)
    assert await notes(local) == ["in time"]


async def test_a_clock_far_behind_does_not_revive_a_skipped_message(local):
    message = local.phone.draft("#rec stale", at=local.clock() - 8 * DAY).event
    await local.deliver(message)
    local.clock.now = 0
    await local.deliver(message)
    assert await notes(local) == []


def set_up_two_hours_ahead(tmp_path):
    phone, clock = Phone(), FakeClock()
    Home(tmp_path / "home").set_up(phone, created_at=clock() + 2 * HOUR)
    return {"folder": tmp_path / "home", "phone": phone, "clock": clock}


async def test_after_an_init_that_was_ahead_new_messages_run_and_older_ones_do_not(
    tmp_path, caplog
):
    same = set_up_two_hours_ahead(tmp_path)
    async with run_local(**same) as local:
        assert asks_since(local) < local.clock()
        assert await local.dm("#rec from before", at=local.clock() - HOUR) is None
        assert (await local.dm("#rec first")).text.startswith("✅")
        assert "behind the date of `bro init`" in caplog.text
    while_down = local.clock() + HOUR
    local.clock.now += 3 * HOUR
    async with run_local(**same) as local:
        await local.dm("#rec second", at=while_down)
        assert await notes(local) == ["first", "second"]


async def test_what_came_while_the_clock_was_still_ahead_is_logged_and_then_runs(tmp_path, caplog):
    same = set_up_two_hours_ahead(tmp_path)
    message = same["phone"].draft("#rec patient", at=same["clock"]()).event
    same["clock"].now += 2 * HOUR
    async with run_local(**same) as local:
        assert asks_since(local) < message["created_at"]
        local.owner.network.intake(None).caught_up("ws://relay", local.clock(), [])
        await local.deliver(message)
        assert await notes(local) == [] and "is this clock ahead?" in caplog.text
        local.clock.now -= 2 * HOUR - 30 * MINUTE
        await local.deliver(message)
        assert await notes(local) == ["patient"]


async def test_a_clock_that_starts_in_1970_runs_nothing_from_before_init(local):
    message = local.phone.draft("#rec last year", at=local.clock() - 365 * DAY).event
    right, local.clock.now = local.clock(), 0
    for now in (0, right):
        local.clock.now = now
        await local.deliver(message)
    assert await notes(local) == []


async def test_the_real_daemon_answers_after_an_init_two_hours_ahead(home, phone, relay):
    await phone.connect(relay)
    await home.set_up(phone, [relay], created_at=time.time() + 2 * HOUR).start()
    assert (await phone.ask("#rec heard")).text.startswith("✅")


@pytest.fixture
async def steady(local, monkeypatch, cleanup):
    """The timers' own loop, with the clock that nobody sets."""
    steady = FakeClock(0)
    monkeypatch.setattr(timers, "LeapWatch", lambda clock: LeapWatch(clock, steady))
    monkeypatch.setattr(timers, "_GLANCE_AT_A_LEAP", 0.001)
    monkeypatch.setattr(timers, "_LONGEST_SLEEP", 0.001)
    cleanup.callback(asyncio.create_task(local.owner.timers.run()).cancel)
    await asyncio.sleep(0)
    return steady


async def live(local, steady, seconds, leap=0):
    local.clock.now += seconds + leap
    steady.now += seconds
    await asyncio.sleep(0.03)


@pytest.mark.parametrize("leap", [10 * MINUTE, 365 * DAY, -2 * HOUR])
async def test_a_clock_that_leaps_and_comes_back_rings_nothing_early_or_twice(local, steady, leap):
    await local.say("#remind in 1 minute tea")
    await local.say("#remind in 5 minutes eggs")
    await live(local, steady, MINUTE)
    await eventually(lambda: local.notices)
    await live(local, steady, 0, leap)
    await live(local, steady, MINUTE)
    await live(local, steady, 0, -leap)
    assert len(local.notices) == 1
    await live(local, steady, 3 * MINUTE)
    await eventually(lambda: local.notices[1:])
    assert [each.split("\n")[0] for each in local.notices] == ["🔔 tea", "🔔 eggs"]


async def test_a_leap_that_holds_is_believed_after_two_minutes(local, steady):
    await local.say("#remind in 5 hours tea")
    await live(local, steady, 0, DAY)
    await live(local, steady, 2 * MINUTE - 1)
    assert local.notices == []
    await live(local, steady, 1)
    await eventually(lambda: local.notices)


@pytest.mark.parametrize("is_at_home", [True, False])
async def test_an_alert_resolved_by_a_clock_that_was_ahead_is_news_again(local, laptop, is_at_home):
    machine, right = (local if is_at_home else laptop), local.clock()
    await exchange(local, laptop)
    local.clock.now += DAY
    await alert(machine, "full", key="disk")
    await alert(machine, key="disk", resolve=True)
    local.clock.now = right
    await receive(local, take_events(laptop))
    await alert(machine, "full again", key="disk")
    await receive(local, take_events(laptop))
    assert "full again" in local.notices[-1]
