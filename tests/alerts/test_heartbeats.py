"""Heartbeats, and `bro exec`."""

import sys

import pytest

from bro.clock import DAY, HOUR, MINUTE
from bro.errors import InputError
from bro_handlers.heartbeats import durations, wrapping
from tests.signals.support import exchange


def ping(machine, name="backup", **more):
    return machine.call("heartbeat.record", name=name, **more)


async def test_a_job_that_does_not_run_raises_one_alarm_and_one_notice_when_back(local):
    await ping(local)
    await local.advance(DAY + 59 * MINUTE)
    assert local.notices == []
    await local.advance(4 * DAY)
    assert "✗ backup: silent since 2027-01-08 10:00" in await local.say("#heartbeats")
    assert "Jobs failed or silent: backup" in await local.say("#status")
    await ping(local)
    await ping(local)
    alarm, notice = local.notices
    assert alarm.startswith("🔔 [heartbeat] ❗ backup has not run\nIt is expected every 1d")
    assert notice.startswith("✅") and "backup is back." in notice


async def test_failures_are_one_alert_until_a_success(local):
    for _ in range(3):
        await ping(local, kind="start", every="1h")
        await ping(local, kind="fail", code=3, output="no space\nPASSWORD=hunter2")
    await ping(local, kind="log")
    assert local.notices == [
        "🔔 [heartbeat] ❗ backup failed with exit code 3\nno space\nPASSWORD=[•••]"
    ]
    await ping(local)
    assert "Raised 3 times" in local.notices[1]


async def test_a_job_that_starts_must_end_within_its_grace(local):
    await ping(local, kind="start", grace="10m")
    await local.advance(11 * MINUTE)
    assert "backup has not finished" in local.notices[0]


async def test_a_one_off_command_is_never_missed_and_a_period_is_remembered(local):
    await ping(local, "once", recurs=False)
    await ping(local, "hourly", every="1h", grace="5m")
    view = await ping(local, "HOURLY", recurs=False)
    await local.advance(3 * DAY)
    assert (view["every"], view["grace"], len(local.notices)) == (HOUR, 5 * MINUTE, 1)


async def test_the_home_misses_the_job_of_a_peer_that_has_died(local, laptop):
    await ping(laptop, every="1h")
    await exchange(local, laptop)
    await local.advance(3 * HOUR)
    assert "backup@laptop has not run" in local.notices[0]
    await local.dm("#heartbeats remove backup")
    await exchange(local, laptop)
    assert await laptop.call("heartbeat.list") == await local.call("heartbeat.list") == []


async def test_a_home_that_was_off_reads_the_peers_pings_before_it_misses_them(local, laptop):
    await ping(laptop, every="1h")
    await exchange(local, laptop)
    local.clock.now += 5 * HOUR
    await ping(laptop)
    local.owner.start_features()
    await local.advance(10)
    await exchange(local, laptop)
    await local.advance(HOUR)
    assert local.notices == []


@pytest.mark.parametrize("text", ["", "5", "1 week", "-1h", "1h please", "999d"])
def test_a_bad_duration_is_named(text):
    with pytest.raises(InputError, match="is not a duration"):
        durations.parse(text)


def test_durations():
    assert [durations.parse(each) for each in ("90s", "1,5H", "1h30m")] == [90, 5400, 5400]


@pytest.mark.parametrize(
    ("script", "code", "out", "err"),
    [
        ("echo one; echo two >&2; exit 3", 3, "one\n", "two\n"),
        ("echo cut; kill -TERM $$", 143, "cut\n", ""),
        ("sleep 2 & echo left", 0, "left\n", ""),
    ],
)
def test_a_wrapped_job_keeps_its_streams_and_its_code(capfd, script, code, out, err):
    result, tail = wrapping.run(["sh", "-c", script])
    assert (result, *capfd.readouterr()) == (code, out, err)
    assert sorted(tail.split()) == sorted((out + err).split())


def test_a_long_output_passes_whole_and_its_end_is_kept(capfd):
    code, tail = wrapping.run([sys.executable, "-S", "-c", "for n in range(50000): print(n)"])
    assert (code, len(capfd.readouterr().out.split()), tail.split()[-1]) == (0, 50000, "49999")
    assert wrapping.run(["no-such-program"])[0] == 127


async def test_a_job_is_asked_about_and_dropped_by_its_name(local):
    for name in ("backup", "sync"):
        await local.call("heartbeat.ping", name=name)
    for text in ("did the backup run last night?", "est-ce que le backup a tourné ?"):
        reply = await local.say(text)
        assert "backup: ran at" in reply and "sync" not in reply
    assert "Heartbeats" not in await local.say("did my son run today?")
    assert "sync is no longer watched" in await local.say("stop watching the sync job")
    assert "backup is no longer watched" in await local.say("#heartbeats remove backup")
