"""From the phone: names, the news on request, the digest's hour, and a restore."""

import asyncio
import json
from datetime import time

import pytest

from bro.admin import backup
from bro.clock import DAY, HOUR, MINUTE
from bro.testing import FakeClock, run_local
from bro_handlers.watch import hours, upkeep
from bro_handlers.watch.chat import news
from tests.watch.site import Page
from tests.watch.support import poll, rss


def titled(title, *posts):
    return rss(*posts).replace("<title>Feed<", f"<title>{title}<")


@pytest.fixture
async def two(local, site):
    site.pages = {
        "/feed": titled("Le Jardin d'Émile", "Old"),
        "/b": titled("Rust Weekly News", "Older"),
    }
    feeds = [{"url": site.url + path, "title": "", "keywords": ""} for path in site.pages]
    await local.call("watch.follow", feeds=feeds)
    return local


async def enabled(local):
    return [watch["enabled"] for watch in await local.call("watch.list")]


async def test_a_watch_goes_by_its_title(two, site):
    assert "2. Rust Weekly News · 127.0.0.1 (daily" in await two.say("#watch")
    await two.say("#watch rust weekly off")
    assert await enabled(two) == [True, False]
    await two.say("#watch emile rename Potager")
    site.pages["/feed"] = titled("A new title", "Leeks")
    assert "— Potager —" in (await poll(two))[0]
    assert "I watch: Potager, Rust Weekly News" in await two.say("#watch python off")


async def test_a_page_does_not_silently_narrow_its_sites_watch(two, site):
    site.pages["/shop/bike"] = "<html><p>A bike. Prix : 300 €</p>"
    question = await two.say(f"#watch add {site.url}/shop/bike prix")
    assert question.startswith("🤔 I found a feed that you already watch in full:\n1. Le Jardin")
    assert f"#watch page {site.url}/shop/bike" in question
    assert (await two.call("watch.list"))[0]["keywords"] == []
    await two.say("#yes")
    assert (await two.call("watch.list"))[0]["keywords"] == ["prix"]


async def test_what_is_new(two, site, monkeypatch):
    assert "Nothing new" in (await two.dm("#watch new")).text
    site.pages["/feed"] = rss("Leeks")
    site.pages["/b"] = Page(status=500)
    reply = (await two.dm("#watch new")).text
    assert reply.startswith("📋 1 new post\n\n— Le Jardin d'Émile —\n\n• Leeks")
    assert "could not read: Rust Weekly News" in reply
    site.pages["/b"] = lambda visit: asyncio.Event().wait()
    monkeypatch.setattr(news, "_PATIENCE", 0.2)
    assert "not answered yet" in (await two.dm("#watch new")).text
    site.pages["/b"] = Page(status=304)
    await two.advance(DAY)
    assert two.notices == []


async def test_the_digests_hour_is_set_from_the_phone(two, site):
    site.pages["/feed"] = rss("Leeks")
    await two.advance(2 * HOUR)
    assert "Next: 2027-01-09 11:30" in (await two.dm("#watch digest 11:30")).text
    assert "Next: 2027-01-08 18:45" in (await two.dm("#watch digest 6:45 pm")).text
    assert "not a time" in (await two.dm("#watch digest 31")).text
    await two.advance(6 * HOUR + 45 * MINUTE - 1)
    assert two.notices == []
    await two.advance(1)
    assert "Leeks" in two.notices[0]


@pytest.mark.parametrize(
    ("written", "at"),
    [
        ("7", time(7)),
        ("à 7h30", time(7, 30)),
        ("19 heures", time(19)),
        ("7h du soir", time(19)),
        ("12am", time(0)),
        ("noon", time(12)),
        ("a las 8 y media de la tarde", time(20, 30)),
        ("7:75", None),
        ("tomorrow", None),
    ],
)
def test_times_of_day(written, at):
    assert hours.parse_time(written) == at


async def test_after_a_restore_nothing_is_missed_and_no_digest_on_a_relay_is_repeated(
    tmp_path, site
):
    site.pages["/feed"] = rss("Old")
    clock, archive = FakeClock(), tmp_path / "backup.tar.gz"
    async with run_local(tmp_path / "home", clock=clock) as before:
        await before.say(f"#watch add {site.url}/feed")
        site.pages["/feed"] = rss("Queued in the backup", "Old")
        await before.advance(HOUR)
        backup.back_up(before.home.paths, archive, ["main"])
        site.pages["/feed"] = rss("Reported since", "Queued in the backup", "Old")
        await before.advance(DAY)
        on_the_relay = [json.loads(each) for each in before.db.column("SELECT event FROM outbox")]
    site.pages["/feed"] = rss("Posted while down", "Reported since", "Queued in the backup", "Old")
    backup.restore(before.home.paths, archive, replace=True, clock=clock)
    async with run_local(tmp_path / "home", clock=clock, phone=before.phone) as after:
        await after.advance(MINUTE)
        await after.deliver(*on_the_relay)
        await after.advance(DAY)
        [digest] = after.notices
    assert digest.startswith("🔔 1 new post")
    assert "Posted while down" in digest


async def test_nothing_is_reported_twice_after_a_restore(tmp_path, site):
    site.pages["/feed"] = rss("Old")
    clock, archive = FakeClock(), tmp_path / "backup.tar.gz"
    async with run_local(tmp_path / "home", clock=clock) as before:
        await before.say(f"#watch add {site.url}/feed compost")
        site.pages["/feed"] = rss("Compost queued in the backup")
        await before.advance(HOUR)
        backup.back_up(before.home.paths, archive, ["main"])
        site.pages["/feed"] = rss(
            "Compost reported since the backup", "Compost queued in the backup"
        )
        assert (await poll(before))[0].startswith("🔔 2 new")
        on_the_relay = [json.loads(each) for each in before.db.column("SELECT event FROM outbox")]
    backup.restore(before.home.paths, archive, replace=True, clock=clock)
    async with run_local(tmp_path / "home", clock=clock, phone=before.phone) as watching:
        await watching.deliver(*on_the_relay)
        assert await poll(watching) == []
        site.pages["/feed"] = rss("Fresh compost", "Compost reported since the backup")
        assert (await poll(watching))[0].startswith("🔔 1 new")


async def test_a_clock_that_was_a_year_ahead_silences_nothing(two, site):
    two.clock.now += 365 * DAY
    site.pages["/feed"] = rss("Leeks")
    site.pages["/b"] = Page(status=429, headers={"Retry-After": "60"})
    await two.advance(1)
    two.clock.now -= 365 * DAY
    with two.db.transaction():
        upkeep.start(two.context("watch"))
    site.pages["/b"] = rss("Crates")
    await two.advance(HOUR)
    site.pages = dict.fromkeys(site.pages, Page(status=304))
    await two.advance(DAY)
    assert two.notices[0].startswith("🔔 2 new")
