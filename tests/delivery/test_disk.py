"""Lost and damaged databases, snapshots, backups that are cut short, and work that kills."""

import asyncio
import os
import shutil
import signal
import sqlite3
import subprocess
import tarfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from bro.admin import backup, doctor
from bro.api import Feature
from bro.clock import DAY
from bro.errors import InputError, StorageError
from bro.runtime import jobs
from bro.store import commits, snapshots
from bro.store.snapshots import snapshots_in
from bro.testing import FakeClock, Phone, run_local
from tests.support.home import BRO, Home
from tests.support.relays import eventually


def database(home):
    return home.paths.owner_folder("main") / "bro.db"


def damage_table(file, table):
    with closing(sqlite3.connect(file)) as db:
        [page] = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table]).fetchone()
        [size] = db.execute("PRAGMA page_size").fetchone()
    with file.open("r+b") as opened:
        opened.seek((page - 1) * size)
        opened.write(b"\xa5" * size)


@pytest.mark.parametrize("loss", ["emptied", "deleted"])
async def test_a_lost_database_is_refused_and_its_snapshot_brings_it_back(
    home, phone, scripted, host, loss
):
    await phone.connect(scripted)
    home.set_up(phone, [scripted])
    bro = await host()
    await phone.ask("#rec kept")
    await bro.call("snapshot")
    await phone.ask("#rec answered since")
    await bro.stop()
    database(home).write_bytes(b"") if loss == "emptied" else database(home).unlink()
    for _ in range(2):  # systemd starts it again
        with pytest.raises(StorageError, match="empty or missing; run `bro restore --latest`"):
            await host()
    with pytest.raises(StorageError, match="empty or missing"):
        backup.back_up(home.paths, home.folder.with_name("backup"), ["main"])
    found = {
        each.check: each for each in await asyncio.to_thread(doctor.examine, home.paths, "main")
    }
    assert "--latest" in found["database"].remedy
    assert ["damaged or missing" in each.text for each in phone.notices] == [True]

    if loss == "emptied":
        assert (await home.bro("restore", "--latest")).code == 0
    else:
        [snapshot] = snapshots_in(database(home).parent, time.time())
        backup.restore_snapshot(home.paths, "main", snapshot)
    bro = await host()
    assert "kept" in (await phone.ask("#mem", at=int(bro.owner.profile.clock()) + 1)).text
    assert len(await bro.call("memory.list")) == 1


async def test_a_damaged_snapshot_is_passed_over(tmp_path):
    async with run_local(tmp_path / "home", clock=FakeClock(time.time() - DAY)) as local:
        for text in ("older", "newer"):
            await local.say(f"#rec {text}")
            newest = Path(await local.call("snapshot"))
            local.clock.now += DAY
    os.truncate(newest, newest.stat().st_size // 2)
    database(local.home).write_bytes(b"")
    with pytest.raises(InputError, match=f"{newest.name} is damaged"):
        backup.restore_snapshot(local.home.paths, "main", newest)
    restored = await Home(local.home.folder).bro("restore", "--latest")
    assert restored.code == 0 and newest.name in restored.err and "delete it" in restored.out
    assert b"older" in database(local.home).read_bytes()


async def test_a_damaged_page_is_told_to_the_phone_once(home, phone, scripted, host):
    await phone.connect(scripted)
    home.set_up(phone, [scripted])
    bro = await host()
    await phone.ask("#rec kept", "nip17")
    await bro.stop()
    damage_table(database(home), "notes")
    await phone.send("#mem", "nip17")
    for _ in range(2):
        bro = await host()
        await eventually(bro.relay_troubles)
        await eventually(lambda: database(home).with_name("bro.db.told").exists())
        await bro.stop()
    assert [(each.form, "bro restore" in each.text) for each in phone.notices] == [("nip17", True)]


async def test_snapshots_are_daily_and_rotate(local, monkeypatch):
    for name in ("_AFTER_START", "_AFTER_ERASURE", "_LOOKED_AT_EVERY"):
        monkeypatch.setattr(snapshots, name, 0.005)
    folder, task = local.owner.folder, asyncio.create_task(local.owner.snapshots.run())
    for day in range(8, 17):
        await eventually((folder / f"snapshots/2027-01-{day:02d}.db").exists)
        local.clock.now += DAY if day < 16 else 0
    task.cancel()
    kept = snapshots_in(folder, local.clock())
    assert [each.stem[-2:] for each in kept] == [str(day) for day in range(16, 9, -1)]
    assert {each.stat().st_mode & 0o777 for each in kept} == {0o600}


async def test_an_erasure_reaches_the_snapshots_and_a_new_one_follows(tmp_path):
    async with run_local(tmp_path / "home") as local:
        for text in ("xylophone", "marmalade"):
            await local.say(f"#rec {text}")
            await local.call("snapshot")
            local.clock.now += DAY
        await local.say("#unrec 1")
        assert local.home.on_disk("xylophone") == []
    [snapshot] = snapshots_in(local.owner.folder, local.clock())
    assert b"marmalade" in snapshot.read_bytes() and local.home.on_disk("xylophone") == []
    with pytest.raises(InputError, match="intact; --replace"):
        backup.restore_snapshot(local.home.paths, "main", snapshot)


async def test_an_erasure_in_a_damaged_database_does_not_cost_the_last_snapshot(tmp_path):
    async with run_local(tmp_path / "home") as local:
        await local.say("#rec one")
        await local.call("snapshot")
    damage_table(database(local.home), "ignored")
    async with run_local(tmp_path / "home", phone=local.phone, clock=local.clock) as local:
        await local.say("#unrec 1")
    assert len(snapshots_in(local.owner.folder, local.clock())) == 1


def feature_that_records(images, folder):
    """Each piece of its work copies the home as a SIGKILL at that moment would leave it."""
    feature = Feature("killer", "bro_handlers.signals")

    def die():
        images.append(folder[0].with_name(f"image-{len(images)}"))
        shutil.copytree(folder[0], images[-1])

    @feature.job()
    async def job(ctx, _: None):
        die()

    @feature.timer()
    def timer(ctx, _: None):
        die()

    @feature.command("die")
    def command(ctx):
        die()

    return feature, job, timer


@pytest.mark.parametrize("kind", ["job", "timer", "command"])
async def test_work_that_kills_the_daemon_is_set_aside_at_the_fourth_start(tmp_path, kind):
    images, folder, phone, clock = [], [tmp_path / "home"], Phone(), FakeClock()
    feature, job, timer = feature_that_records(images, folder)
    message = phone.draft("#die", at=clock()).event
    for start in range(4):
        async with run_local(folder[0], phone=phone, clock=clock, features=[feature]) as local:
            ctx = local.context("killer")
            if kind == "command":
                await local.deliver(message)
            elif not start:
                ctx.job(job) if kind == "job" else ctx.schedule(timer, clock())
            await local.advance(1)
            await local.idle()
            said = [each.text for each in local.messages]
        folder[0] = images[-1]
    assert len(images) == 3
    assert ["3 times, so I have set it aside" in text for text in said] == [True]


async def test_orderly_stops_do_not_count_against_a_job(tmp_path):
    feature, starts = Feature("slow", "bro_handlers.signals"), []

    @feature.job()
    async def job(ctx, _: None):
        starts.append(1)
        await asyncio.Event().wait()

    for count in range(1, 5):
        async with run_local(tmp_path / "home", features=[feature]) as local:
            if count == 1:
                local.context("slow").job(job)
            await eventually(lambda count=count: len(starts) == count)


@pytest.mark.parametrize("repeatable", [False, True])
async def test_a_job_that_meets_a_locked_database_is_tried_again(
    local_with, monkeypatch, repeatable
):
    monkeypatch.setattr(commits, "_STORAGE_RETRY", 0.01)
    monkeypatch.setattr(jobs, "_STORAGE_RETRY", 0.01)
    feature, runs = Feature("once", "bro_handlers.signals"), []

    @feature.job(repeatable=repeatable)
    async def job(ctx, _: None):
        if repeatable and not runs:
            other.execute("BEGIN IMMEDIATE")
            asyncio.get_running_loop().call_soon(other.rollback)
        runs.append(1)
        ctx.db.set_fact("ran", True)

    local = await local_with(features=[feature])
    local.db.run("PRAGMA busy_timeout = 0")
    with closing(sqlite3.connect(database(local.home), isolation_level=None)) as other:
        local.context("once").job(job)
        other.execute("BEGIN IMMEDIATE")
        await eventually(lambda: "locked" in local.owner.commits.trouble)
        other.rollback()
        await local.idle()
    assert (len(runs), local.db.fact("ran"), local.notices) == (1 + repeatable, True, [])


async def test_a_backup_that_is_stopped_leaves_nothing(home, phone, tmp_path):
    home.set_up(phone)
    with (database(home).parent / "large").open("wb") as file:
        file.truncate(2**33)  # sparse, and long to pack
    (out := tmp_path / "out").mkdir()
    process = await asyncio.create_subprocess_exec(BRO, "backup", out / "b.tgz", env=home.env)
    await eventually(lambda: list(out.glob("*/archive")), 60)
    process.terminate()
    assert await process.wait() == 128 + signal.SIGTERM
    assert list(out.iterdir()) == []


async def test_a_backup_goes_through_a_pipe_and_never_to_a_terminal(local, home, tmp_path):
    await local.say("#rec kept")
    await local.call("snapshot")
    options = {"env": home.env | {"BRO_HOME": str(local.home.folder)}, "cwd": tmp_path}
    archive = subprocess.check_output([BRO, "backup", "-"], **options)
    (tmp_path / "archive").write_bytes(archive)
    with tarfile.open(tmp_path / "archive") as tar:
        assert not any("snapshots" in name for name in tar.getnames())
    assert (await home.bro("restore", "-", stdin=archive)).code == 0
    assert home.on_disk("kept") and not (tmp_path / "-").exists()

    screen, terminal = os.openpty()
    refused = subprocess.run(
        [BRO, "backup", "-"], stdout=terminal, stderr=subprocess.PIPE, **options
    )
    os.close(screen), os.close(terminal)
    assert refused.returncode == 2 and b"pipe" in refused.stderr
