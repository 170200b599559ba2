"""BRAIN-INDEX.md under copy and paste, and under git; and signals that nobody marks."""

import pytest

from bro.clock import DAY, HOUR
from bro_handlers.signals.store import records
from tests.signals.support import exchange, join, listed, send, states
from tests.signals.test_index import CLAIMS, HEAD, TAIL, local, path, save  # noqa: F401

# ruff: noqa: F811


@pytest.mark.parametrize("is_above", [False, True])
async def test_a_copied_row_that_keeps_its_id_is_sent_under_a_new_one(local, path, is_above):
    first = await send(local, "INFO", "review@laptop", "first")
    await local.idle()
    row = next(line for line in path.read_text().splitlines(True) if first["id"] in line)
    rows = [row, row.replace("first", "second")]
    typed = path.read_text().replace(row, "".join(reversed(rows) if is_above else rows))
    for _ in range(2):  # an editor saves its own version again
        await save(local, path, typed)
    [one, two] = await listed(local)
    assert (one, two["payload"]) == (first, "second")
    assert [path.read_text().count(each["id"]) for each in (one, two)] == [1, 1]


async def test_an_older_version_ends_no_wait_and_removing_the_row_still_does(local, path):
    row = "| sess-20270108-0900-build | prod@desktop | src/ | | 2027-01-08 13h | actif |\n"
    older = CLAIMS + "\n" + HEAD
    await save(local, path, CLAIMS + row + "\n" + HEAD)
    wait = await send(local, "BLOCKED_ON", "sess-20270108-0900-build@desktop")
    await local.idle()
    newer = path.read_text()
    for version in (older, None, newer):
        await save(local, path, version or path.read_text())
        assert await states(local) == {wait["id"]: "pending"}
        assert len(await local.call("claim.list")) == 1
    assert "older version" in local.notices[0]
    await save(local, path, newer.replace(row, ""))
    assert await states(local) == {wait["id"]: "released"}


@pytest.mark.parametrize("id", ["sig-20270108-001", ""])
@pytest.mark.parametrize(
    ("peer", "typed", "sender"),
    [
        ("review@laptop", "prod", "prod@desktop"),
        ("review@laptop", "review", "review@laptop"),
        ("prod@laptop", "prod", "prod@desktop"),
    ],
)
async def test_a_synced_row_from_a_bare_name_is_sent_once(
    local, path, cleanup, tmp_path, id, peer, typed, sender
):
    (copy := tmp_path / "copy.md").write_text(HEAD + TAIL)
    laptop = await join(
        cleanup, tmp_path / "laptop", local, peer, signals={"index_file": str(copy)}
    )
    await exchange(local, laptop)
    row = f"| {id} | {typed} | review@laptop | INFO | | hello | pending |\n"
    await save(local, path, HEAD + row + TAIL)
    await save(laptop, copy, HEAD + row + TAIL)
    await exchange(local, laptop)
    for machine in (local, laptop):
        assert [each["from"] for each in await listed(machine, all=True)] == [sender]


async def test_unmarked_signals_are_paged_and_bounded_but_a_wait_stays(local, monkeypatch):
    monkeypatch.setattr(records, "MOST_UNMARKED", 3)
    wait = await send(local, "BLOCKED_ON", "review@laptop")
    for number in range(5):
        local.clock.now += 1
        await send(local, "INFO", "review@laptop", str(number))
    page = await listed(local, limit=2, offset=2)
    assert [each["payload"] for each in page] == ["1", "2"]
    await local.advance(HOUR)
    assert [each["payload"] for each in await listed(local)] == ["", "2", "3", "4"]
    local.clock.now += 91 * DAY
    await local.advance(1)
    assert await listed(local) == [wait]


async def test_a_long_list_of_signals_is_counted_whole_and_keeps_its_order(local, monkeypatch):
    monkeypatch.setattr(records, "_READ_AT_ONCE", 4)
    for number in range(17):
        await send(local, "INFO", "review@laptop", str(number))
    assert [each["payload"] for each in await listed(local)] == list(map(str, range(17)))
    shown = await local.say("#signals")
    assert "17" in shown.splitlines()[0] and "2 more" in shown
