"""Repeats, mutes, quiet hours and storms."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bro.api import Sentence
from bro.clock import DAY, HOUR, MINUTE
from bro_handlers.alerts import commands, hearing
from bro_handlers.alerts.silence import parse_hours
from tests.alerts.support import alert, send
from tests.signals.support import exchange, take_events
from tests.signals.support import send as signal


async def test_repeats_are_counted_and_the_resolution_is_announced(local):
    states = [(await send(local, f"disk at 9{n}%", key="disk"))["state"] for n in range(3)]
    states += [(await send(local, key="disk", resolve=True))["state"] for _ in range(2)]
    await send(local, "disk at 99%", key="disk")
    assert states == ["sent", "counted", "counted", "sent", "ignored"]
    assert local.notices == [
        "🔔 disk at 90%",
        "✅ Resolved: disk at 92%\nRaised 3 times since 2027-01-08 10:00.",
        "🔔 disk at 99%",
    ]


async def test_a_key_is_news_again_when_it_gets_worse_or_after_a_silent_week(local):
    await alert(local, "warm", key="cpu")
    await alert(local, "hot", key="cpu", priority="high")
    await alert(local, "still hot", key="cpu", priority="high")
    local.clock.now += 8 * DAY
    await alert(local, "warm again", key="cpu")
    assert [each.split("\n")[0] for each in local.notices] == [
        "🔔 [cron] warm",
        "🔔 [cron] ❗ hot",
        "🔔 [cron] warm again",
    ]


async def test_urgent_passes_every_silence_and_repeats_until_acknowledged(local):
    await local.dm("#quiet 09:00-18:00")
    await local.dm("#mute all until tomorrow 7am")
    await alert(local, "on fire", priority="urgent")
    await local.advance(16 * MINUTE)
    assert len(local.notices) == 3 and all("on fire" in each for each in local.notices)
    assert (await local.dm("#ack")).text == "✅ Alert acknowledged."
    await local.advance(DAY)
    assert len(local.notices) == 3


async def test_an_ack_takes_the_alert_that_it_names_or_replies_to(local):
    for name in ("one", "two", "three"):
        await alert(local, name, priority="urgent")
    await local.dm("#ack", reply_to=local.messages[0].event.id)
    await local.dm("#ack 3")
    await alert(local, "four", priority="urgent")
    await local.dm("ok")
    await local.advance(5 * MINUTE)
    assert local.notices[-1] == "🔔 Still not acknowledged:\n2. 🚨 [cron] two\n\n#ack stops this."


async def test_a_mute_covers_every_source_and_ends_in_one_summary(local, laptop):
    reply = await local.dm("mute alerts until tomorrow 7am")
    assert reply.text.startswith("✅ All alerts are muted until 2027-01-09 07:00")
    result = await send(local, "backup failed", key="backup")
    await send(local, key="backup", resolve=True)
    await alert(laptop, "battery low")
    await signal(laptop, "INFO", "prod@desktop", "done")
    laptop.context("watch").notify("a peer's own notice")
    local.context("watch").notify("🔔 a new post")
    await exchange(local, laptop)
    await local.dm("#remind in 2 hours the oven")
    await local.advance(20 * HOUR)
    assert (result["state"], result["until"]) == ("held", "2027-01-09 07:00")
    assert len(local.notices) == 1 and "oven" in local.notices[0]
    await local.advance(HOUR)
    [_, summary] = local.notices
    for part in ("5 alerts", "backup failed (resolved)", "[laptop · cron] battery", "a new post"):
        assert part in summary
    assert "[signals] INFO" in summary and "own notice" in summary


async def test_a_mute_by_words_holds_only_what_has_them(local):
    await alert(local, "Backup of /srv failed")
    assert "“backups” are muted until 2027-01-08 12:00" in await local.say("#mute backups for 2h")
    assert "None of the latest" in await local.say("#mute bakup")
    await alert(local, "Backup of /home failed\n" + "detail " * 50)
    await alert(local, "disk full")
    assert len(local.notices) == 2
    await local.say("#unmute backup")
    await local.advance(1)
    assert local.notices[2].count("detail") == 50  # alone, it comes whole


@pytest.mark.parametrize(
    ("lang", "text", "shown"),
    [
        ("en", "silence the grafana alerts for 30 minutes", "“grafana” are muted until 2027-01-08 10:30"),
        ("fr", "coupe les alertes jusqu'à demain 7h", "Toutes les alertes sont en sourdine jusqu'au 2027-01-09 07:00"),
        ("fr", "#muet nas pendant 2h", "« nas » sont en sourdine jusqu'au 2027-01-08 12:00"),
        ("es", "silencia las alertas durante 3 horas", "Todas las alertas quedan silenciadas hasta el 2027-01-08 13:00"),
        ("en", "no alerts between 10pm and 7am", "22:00-07:00"),
        ("fr", "heures calmes de 22h à 7h30", "22:00-07:30"),
        ("es", "no me molestes entre las 23:00 y las 8:00", "23:00-08:00"),
        ("en", "#quiet 25:00-07:00", "cannot read"),
        ("en", "#mute backup 2h", "“backup” are muted until 2027-01-08 12:00"),
        ("en", "#mute 30 min", "All alerts are muted until 2027-01-08 10:30"),
        ("en", "stop alerting me about the disk until monday", "“disk” are muted until 2027-01-11"),
        ("en", "no me mandes alertas hasta mañana a las 9", "All alerts are muted until 2027-01-09 09:00"),
        ("en", "silencia las alertas durante 30 minutos", "muted until 2027-01-08 10:30"),
        ("en", "plus d'alertes pendant une heure", "muted until 2027-01-08 11:00"),
        ("en", "mute everything for the weekend", "muted until 2027-01-11 00:00"),
        ("en", "#mute for ages", "“ages” as a length"),
        ("en", "mute this for 3 hours", "Which alert?"),
        ("en", "any alerts today?", "No alerts"),
        ("en", "what's muted?", "No alerts"),
        ("en", "désactive les heures calmes", "Quiet hours are off"),
        ("en", "turn off quiet hours", "Quiet hours are off"),
    ],
)  # fmt: skip
async def test_by_sentence(local_with, lang, text, shown):
    local = await local_with(owner={"lang": lang})
    assert shown in (await local.dm(text)).text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("mute this for 3 hours", "“raid degraded” are muted until 2027-01-08 13:00"),
        ("vu", "acknowledged"),
        ("c'est bon, je m'en occupe", "acknowledged"),
    ],
)
async def test_words_in_reply_to_an_alert(local, text, shown):
    await alert(local, "RAID degraded", priority="urgent")
    assert shown in (await local.dm(text, reply_to=local.messages[-1].event.id)).text


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("shut up until tomorrow 7am please", "01-09 07:00"),
        ("no pings for the next 2 hours", "01-08 12:00"),
        ("no pings for the next hour", "01-08 11:00"),
        ("keep quiet tonight", "01-09 06:00"),
        ("lâche-moi jusqu'à lundi", "01-11 00:00"),
        ("stop les notifs 2h", "01-08 12:00"),
        ("nada de avisos durante media hora", "01-08 10:30"),
        ("hush", "01-08 11:00"),
    ],
)
async def test_a_mute_finds_its_time_in_any_wording(local, text, end):
    ctx = local.context("alerts")
    arguments = hearing.mute_in(ctx, Sentence(text, "mute", {"thing": ["the nas"]}))
    assert f"“nas” are muted until 2027-{end}" in commands.mute(ctx, **arguments)


async def test_quiet_hours_are_found_in_any_wording(local):
    texts = ["leave me alone from 11pm to 6:30 at night", "drop the night mode", "night mode"]
    found = [hearing.hours_in(local.context("alerts"), Sentence(text)) for text in texts]
    assert found == [{"hours": "23:00-06:30"}, {"hours": "off"}, {}]


async def test_after_a_restore_a_key_that_seems_open_is_news(local):
    await alert(local, "RAID degraded", key="raid")
    local.owner.recovery.after_restore(local.clock())
    for _ in range(2):
        await alert(local, "RAID degraded", key="raid")
    assert len(local.notices) == 2


async def test_quiet_hours_come_back_each_night_and_outlast_a_mute(local):
    await local.dm("#quiet 22:00-07:00")
    await local.dm("#mute until 23:00")
    assert (await send(local, "one"))["until"] == "2027-01-09 07:00"
    await local.advance(DAY + 13 * HOUR)
    assert (await send(local, "two"))["until"] == "2027-01-10 07:00"
    await local.dm("#quiet off")
    await local.advance(1)
    assert [each.split("\n")[0] for each in local.notices] == ["🔔 one", "🔔 two"]


def test_quiet_hours_follow_the_wall_clock_across_a_change():
    evening = datetime(2027, 3, 27, 23, tzinfo=ZoneInfo("Europe/Paris"))
    assert parse_hours("22-7").end_after(evening).timestamp() - evening.timestamp() == 7 * HOUR


async def test_low_priority_does_not_ring(local):
    await local.say("#bell on")
    await alert(local, "soft", priority="low")
    await alert(local, "loud")
    assert [each.event.pubkey != local.phone.public for each in local.messages[-2:]] == [
        False,
        True,
    ]


async def test_a_storm_becomes_a_few_messages_and_holds_no_other_source(local):
    ctx = local.context("alerts")
    for _ in range(10):
        with local.db.transaction():
            for n in range(100):
                await ctx.call("alerts.raise", source="noisy", text=f"error {n % 50}")
        await local.advance(30)
    await alert(local, "the one that matters", source="smartd")
    assert local.notices[-1] == "🔔 [smartd] the one that matters"
    await local.advance(HOUR)
    summaries = [each for each in local.notices if "were held" in each]
    assert len(local.notices) == 6 + len(summaries) <= 9
    assert sum(int(each.split()[1]) for each in summaries) == 995


async def test_a_storm_of_urgent_alerts_pages_in_one_message(local):
    for n in range(40):
        await alert(local, f"host {n} down", source=f"probe{n}", priority="urgent")
    await local.advance(5 * MINUTE)
    assert len(local.notices) == 12 and local.notices[-1].startswith("🔔 40 urgent alerts")
    assert (await local.dm("#ack")).text == "✅ 40 alerts acknowledged."


async def test_a_peers_storm_shares_events(local, laptop):
    ctx = laptop.context("alerts")
    for n in range(300):
        await ctx.call("alerts.raise", source="noisy", text=f"error {n}")
    await laptop.advance(3)
    assert len(take_events(laptop)) <= 5


async def test_alerts_are_listed_and_opened(local):
    await alert(local, "line one\nline two", title="Backup")
    assert "1. [cron] Backup · 2027-01-08 10:00" in await local.say("#alerts")
    assert "line one\nline two" in await local.say("#alerts 1")
    assert await local.say("#alerts disk") == "📋 No alerts."


async def test_an_alert_costs_the_same_however_many_are_held(local):
    ctx, steps = local.context("alerts"), []

    async def cost_after(count):
        with local.db.transaction():
            for n in range(count):
                await ctx.call("alerts.raise", source="noisy", text=f"error {n}")
        steps.clear()
        local.db._connection.set_progress_handler(lambda: steps.append(1), 1)
        await ctx.call("alerts.raise", source="noisy", text="one more")
        local.db._connection.set_progress_handler(None, 1)
        return len(steps)

    assert await cost_after(20) * 1.2 > await cost_after(300)
