"""What the core promises to a feature's author: parts, typed payloads, uses, and transactions."""

import asyncio
from dataclasses import dataclass

import pytest

from bro.api import Effect, Feature, Part, Use
from bro.store.custody import AwaitInTransaction


@dataclass(frozen=True)
class Parcel:
    label: str
    weight: int = 1


@dataclass(frozen=True)
class Note:
    text: str


NOTES = Use("memory.list", list[Note])


async def test_a_parts_work_is_stored_under_its_features_name_with_a_typed_payload(
    local_with, package
):
    part, fired = Part(), []

    @part.timer()
    def deliver(ctx, parcel: Parcel):
        fired.append(parcel)

    local = await local_with(features=[Feature("post", package, parts=[part])])
    local.context("post").schedule(deliver, local.clock() + 1, Parcel("new", 3))
    stored = local.db.value("SELECT payload FROM timers WHERE name = 'post.deliver'")
    older = ("post.deliver", "old", local.clock() + 2, '{"label":"old"}')
    local.db.run("INSERT INTO timers VALUES (?, ?, ?, ?, 0)", *older)
    await local.advance(2)

    assert stored == '{"label":"new","weight":3}'
    assert fired == [Parcel("new", 3), Parcel("old", 1)]


async def test_the_work_of_an_absent_feature_waits_for_it(local):
    local.db.run("INSERT INTO timers VALUES ('gone.ring', '', ?, 'null', 0)", local.clock())
    local.db.insert("jobs", name="gone.fetch", lane="gone.fetch", payload="null")
    await local.say("#status")

    assert not local.owner.timers.fire_next() and local.notices == []
    assert local.db.value("SELECT count(*) FROM timers WHERE name = 'gone.ring'") == 1
    assert local.db.column("SELECT name FROM jobs") == ["gone.fetch"]


async def test_another_features_operation_is_typed_and_must_be_declared(local_with, package):
    features = [Feature("polite", package, uses=[NOTES]), Feature("rude", package)]
    local = await local_with(features=features)
    await local.say("#rec milk")

    assert await local.context("polite").call(NOTES) == [Note("milk")]
    with pytest.raises(TypeError, match=r"does not list memory\.list"):
        await local.context("rude").call(NOTES)


async def test_awaiting_in_a_transaction_undoes_that_one_alone(local_with, package):
    feature = Feature("probe", package, migrations=["CREATE TABLE effects (text TEXT)"])
    inside, gate = asyncio.Event(), asyncio.Event()

    @feature.job()
    async def dawdle(ctx, _):
        with ctx.db.transaction():
            ctx.db.insert("effects", text="before")
            inside.set()
            await gate.wait()
            ctx.db.insert("effects", text="after")

    @feature.command("dawdle", effect=Effect.WRITES)
    def start(ctx):
        return ctx.job(dawdle)

    @feature.command("eager")
    async def eager(ctx):
        return "✅ never"

    local = await local_with(features=[feature])
    slow = asyncio.create_task(local.say("#dawdle"))
    await inside.wait()
    assert await local.say("#rec precious") == "✅ Saved as note 1."
    gate.set()

    assert "probe awaited inside a transaction" in await slow
    assert "probe awaited inside a transaction" in await local.say("#eager")
    assert local.db.column("SELECT text FROM effects") == []
    assert local.db.column("SELECT text FROM notes") == ["precious"]


async def test_the_error_comes_even_if_no_other_task_wanted_the_database(local):
    with pytest.raises(AwaitInTransaction), local.db.transaction():
        local.db.set_fact("half", True)
        await asyncio.sleep(0)
    assert local.db.fact("half") is None
