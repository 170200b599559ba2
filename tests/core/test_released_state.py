"""What users stored with a release opens, whole, in every later one."""

import shutil

import pytest

from bro.guard import History
from bro.testing import run_local
from tests.support.make_fixture import FIXTURES, SECRET, fixture_phone

DAY = 86400


@pytest.mark.parametrize("release", sorted(FIXTURES.iterdir()), ids=lambda folder: folder.name)
async def test_a_released_state_folder_opens_whole(release, tmp_path):
    home = shutil.copytree(release, tmp_path / "home")
    (home / "state/owners/main/key").write_text(SECRET)
    async with run_local(home, phone=fixture_phone()) as local:
        await local.deliver(local.db.fact("fixture.replay"))
        notes = [(note["slot"], note["text"]) for note in await local.call("memory.list")]
        assert notes == [(0, "le code du portail est 4512"), (3, "oat milk"), (0, "once only")]
        assert "Erased 1 note" in (await local.dm("#yes")).text

        assert local.owner.guard.check("roadworks ahead", History.WATCH).status == "EN_PAUSE"
        assert (await local.call("guard.check", text="Migrate the billing database!"))[
            "status"
        ] == "DOUBLON"
        assert (await local.call("guard.check", text="other", id="task-1"))["status"] == "DOUBLON"
        assert "compost" in await local.say("#watch")
        assert "paint the shed" in await local.say("#signals")
        assert "refund_charge" in await local.say("#saw 2")
        assert "charges = 1 | 2" in await local.say("#failed")
        assert local.context("core").rings and local.owner.bus.keys is not None

        await local.advance(3 * DAY)
        assert sum("bins" in notice for notice in set(local.notices)) == 1


@pytest.mark.parametrize("release", sorted(FIXTURES.iterdir())[1:], ids=lambda folder: folder.name)
async def test_so_do_lists_series_and_what_can_be_undone(release, tmp_path):
    home = shutil.copytree(release, tmp_path / "home")
    (home / "state/owners/main/key").write_text(SECRET)
    async with run_local(home, phone=fixture_phone()) as local:
        assert await local.say("#list diy") == "📋 List diy:\n• rope\n(ticked: 1)"
        assert "note 3" in (await local.dm("#undo")).text.lower()
        assert "• glue\n• rope" in (await local.dm("#undo")).text

        for _ in range(8):
            await local.advance(DAY / 2)
        assert sum("drops" in notice for notice in local.notices) == 4
