"""Names, clocks, restores and takeovers on the bus, with the events carried by hand."""

import asyncio
import json
import shutil

import pytest

from bro.bus import key_record
from bro.clock import DAY, HOUR, MINUTE
from bro.errors import BroError, InputError
from bro.nostr.courier import Priority
from bro.nostr.event import Event
from bro.testing import FakeClock, run_local
from bro_handlers.signals.exchange import sharing
from bro_handlers.signals.rules.model import Signal
from tests.signals.support import exchange, join, listed, mark, receive, send, states, take_events


def rename(machine, name):
    profile = machine.owner.profile
    instance = profile.settings.instance.model_copy(update={"name": name})
    profile.settings = profile.settings.model_copy(update={"instance": instance})


def keys_of(machine):
    return {each.instance: each.key for each in machine.owner.bus.members.all()}


async def is_paused(machine, text):
    return (await machine.call("guard.check", text=text))["status"] == "EN_PAUSE"


async def carry(*machines):
    """As `exchange`, for machines that each have a clock of their own."""
    for _ in range(6):
        events = [event for each in machines for event in take_events(each)]
        for each in machines:
            await receive(each, events)
            await each.advance(3)


async def asking(machine, text, **options):
    machine.owner.network.learn_lists = lambda: asyncio.sleep(0)
    task = asyncio.create_task(machine.call("ask", text=text, **options))
    await machine.owner.commits.until(lambda: machine.db.value("SELECT 1 FROM questions"), 10)
    return task


@pytest.fixture
def restore(cleanup, local, tmp_path):
    """Call it to make a backup of `local`, and await what it returns to restore that."""

    async def put_back():
        restored = await cleanup.enter_async_context(
            run_local(tmp_path / "backup", clock=local.clock, phone=local.phone)
        )
        restored.owner.recovery.after_restore(local.clock())
        restored.owner.start_features()
        return restored

    def back_up():
        shutil.copytree(local.home.folder, tmp_path / "backup")
        return put_back

    return back_up


@pytest.mark.parametrize("name", ["x@desktop", "build@server", "x@DÉSKTOP"])
async def test_a_peer_that_takes_a_name_is_refused_and_both_ends_are_told(
    local, laptop, joined, name
):
    server = await joined("build@server")
    await exchange(local, laptop, server)
    before = keys_of(local), keys_of(server)
    rename(laptop, name)
    laptop.context("bus").notify("the disk has failed")
    await exchange(local, laptop, server)
    [alarm] = local.notices
    assert "a name that is taken" in alarm
    assert (keys_of(local), keys_of(server)) == before
    assert "refuses this machine" in str((await laptop.call("status"))["features"])
    with pytest.raises(InputError, match="belongs to another"):
        await laptop.call("ask", text="May I?")

    rename(laptop, "review@attic")
    await laptop.advance(MINUTE)
    await exchange(local, laptop, server)
    assert local.notices[1:] == ["🔔 [attic] the disk has failed"]


async def test_the_first_send_that_the_home_refuses_promises_nothing(local, laptop):
    await exchange(local, laptop)
    rename(laptop, "x@desktop")
    laptop.owner.network.learn_lists = lambda: asyncio.sleep(0)
    sending = asyncio.create_task(laptop.call("send", text="the disk has failed"))
    await asyncio.sleep(0.01)
    await exchange(local, laptop)
    with pytest.raises(BroError, match="refuses this machine"):
        await sending


async def test_a_signal_in_another_machines_name_is_dropped(local, laptop, joined):
    server = await joined("build@server")
    await exchange(local, laptop, server)
    for number, sender in enumerate(["prod@desktop", "build@server", "review@laptop"]):
        fields = {"sender": sender, "target": "prod@desktop", "type": "INFO", "about": ""}
        signal = Signal(id=f"sig-20270108-00{number}@x", payload="", at=local.clock(), **fields)
        sharing.publish(laptop.context("signals"), signal)
    await exchange(local, laptop, server)
    for machine in (local, server):
        assert [each["from"] for each in await listed(machine, all=True)] == ["review@laptop"]


async def test_an_invitation_passes_a_name_on_once_and_every_machine_follows(
    local, laptop, joined, cleanup, tmp_path
):
    server = await joined("build@server")
    await exchange(local, laptop, server)
    invitation, call = await local.call("peer.invite"), local.call
    local.call = lambda operation: asyncio.sleep(0, invitation)
    again = await join(cleanup, tmp_path / "again", local, "review@laptop")
    await exchange(local, again, server)
    copycat = await join(cleanup, tmp_path / "copycat", local, "build@server")
    local.call = call
    sent = await send(again, "INFO", "build@server", "second life")
    await exchange(local, again, server, copycat)

    for machine in (local, server):
        assert keys_of(machine)["review@laptop"] == again.owner.bus.own_keys.public
    assert keys_of(local)["build@server"] == server.owner.bus.own_keys.public
    assert await listed(server) == [sent]
    assert ["set up again" in each for each in local.notices] == [True, False]


async def test_a_clock_that_was_once_ahead_does_not_keep_the_old_key(
    local, laptop, cleanup, tmp_path
):
    laptop.owner.profile.clock = FakeClock(local.clock() + 2 * DAY)
    laptop.context("bus").notify("from the future")
    await receive(local, take_events(laptop))
    again = await join(cleanup, tmp_path / "again", local, "review@laptop")
    await exchange(local, again)
    assert keys_of(local) == {"review@laptop": again.owner.bus.own_keys.public}


@pytest.mark.parametrize("skew", [-2 * HOUR, -50 * MINUTE, 2 * DAY])
async def test_a_question_from_a_wrong_clock_is_open_for_as_long_as_it_is_waited_for(
    local, cleanup, tmp_path, skew
):
    shared, local.clock = local.clock, FakeClock(local.clock() + skew)
    laptop = await join(cleanup, tmp_path / "laptop", local, "review@laptop")
    local.clock = shared
    await carry(local, laptop)
    answer = await asking(laptop, "Deploy?", timeout=HOUR)
    await carry(local, laptop)
    assert sum("Deploy?" in each for each in local.notices) == 1
    left = local.db.value("SELECT expires_at FROM prompts") - local.clock()
    assert left == pytest.approx(HOUR, abs=30)
    await local.dm("#answer go")
    await carry(local, laptop)
    assert await answer == {"answer": "go"}


async def test_a_question_that_has_really_lapsed_is_not_shown(local, laptop):
    answer = await asking(laptop, "Deploy?", timeout=HOUR)
    local.clock.now += 2 * HOUR
    await exchange(local, laptop)
    assert not any("Deploy?" in each and "#answer" in each for each in local.notices)
    answer.cancel()


async def test_a_burst_of_signals_shares_events_and_messages_and_a_question_goes_first(
    local, laptop
):
    for number in range(200):
        await send(laptop, "INFO", "prod@desktop", f"n{number}")
    answer = await asking(laptop, "Deploy?")
    first = laptop.owner.outbox.next_parcel("relay", ["bus"], priority=Priority.URGENT, after=0)
    await receive(local, [first.event])
    assert "Deploy?" in local.notices[0]
    await laptop.advance(5)
    events = take_events(laptop)
    assert len(events) < 15
    await receive(local, events)
    assert len(await listed(local)) == 200
    answer.cancel()


async def test_a_burst_of_signals_at_home_is_a_few_messages_behind_replies_and_reminders(local):
    await local.say("#remind in 1 minute tea")
    for number in range(200):
        await send(local, "INFO", "prod@desktop", f"n{number}", sender="test@desktop")
    await local.advance(MINUTE)
    await local.dm("#pauses")
    priorities = local.db.column("SELECT urgent FROM outbox ORDER BY number")
    assert priorities == [Priority.NOTICE] * 11 + [Priority.URGENT] * 2
    assert "190" in local.notices[10] and "tea" in local.notices[11]


async def test_a_stream_of_signals_is_gathered_also_when_the_relays_keep_up(local):
    local.owner.outbox.is_congested = lambda priority: False
    for number in range(60):
        await send(local, "INFO", "prod@desktop", f"n{number}", sender="test@desktop")
        await local.advance(0.5)
    await local.advance(MINUTE)
    assert len(local.notices) == 13 and "n59" in local.notices[-1]


async def test_a_stepped_down_home_is_quiet_and_both_sides_catch_up_at_the_takeover(local, laptop):
    await local.say("#remind in 1 minute tea")
    local.db.set_fact("stepped_down", True)
    timers = asyncio.create_task(local.owner.timers.run())
    local.context("bus").notify("the backup is done")
    ours = await send(local, "INFO", "review@laptop", "from the home")
    theirs = await send(laptop, "INFO", "review@laptop", "from the laptop")
    take_events(laptop)
    local.clock.now += HOUR
    await local.say("#remind in 5 hours wake the timers")
    timers.cancel()
    outbox, routes = local.owner.outbox, ["bus", "main/general"]
    assert not any(outbox.next_parcel("relay", routes, priority=p, after=0) for p in Priority)
    assert [each["unconfirmed"] for each in await local.call("peer.list")] == [1]

    assert await local.call("peer.takeover") == {"resumed": True, "held": 1}
    assert outbox.next_parcel("relay", routes, priority=Priority.NOTICE, after=0)
    await exchange(local, laptop)
    for machine in (local, laptop):
        assert set(await states(machine, all=True)) == {ours["id"], theirs["id"]}
    assert local.notices == ["🔔 the backup is done"]
    await local.say("#resume")
    await local.advance(1)
    assert "tea" in local.notices[1]


async def test_after_a_restore_the_pauses_converge_and_the_phone_can_lift_them(
    local, laptop, restore
):
    await local.say("#pause roof repairs until tomorrow 9am")
    await exchange(local, laptop)
    put_back = restore()
    await local.say("#unpause 1")
    await local.say("#pause kitchen tiles until tomorrow 9am")
    await exchange(local, laptop)
    restored = await put_back()
    await exchange(restored, laptop)
    for machine in (restored, laptop):
        assert not await is_paused(machine, "roof repairs")
        assert await is_paused(machine, "kitchen tiles")
    await restored.say("#unpause")
    await exchange(restored, laptop)
    assert not await is_paused(laptop, "kitchen tiles")

    [peer] = restored.owner.bus.members.all()
    restored.clock.now += 2 * DAY
    assert not restored.owner.bus.believes(peer)


@pytest.mark.parametrize("source", ["relay", "file"])
async def test_a_restore_does_not_undo_a_rekey(local, laptop, joined, restore, source):
    put_back = restore()
    await local.call("peer.rekey")
    server = await joined("build@server")
    await exchange(local, server)
    restored = await put_back()
    record, [relay] = restored.owner.key_record, restored.owner.profile.settings.relays.urls
    restored.owner.network.listen()
    assert restored.owner.bus.keys not in {each.keys for each in restored.owner.network.pool.links}

    if source == "relay":
        stored = local.db.column("SELECT event FROM outbox WHERE route = 'main/configured'")
        await record.receive([Event.from_json(json.loads(each)) for each in stored])
    else:
        shutil.copy(local.owner.folder / key_record.FILE, restored.owner.folder)
    record.caught_up(relay, local.clock(), [])
    assert local.owner.bus.keys in {each.keys for each in restored.owner.network.pool.links}
    laptop.context("bus").notify("let me back in")
    await exchange(restored, laptop, server)
    assert list(keys_of(restored)) == ["build@server"]
    [notice] = restored.notices
    assert "stay out" in notice


@pytest.mark.parametrize("holder", ["home", "laptop"])
async def test_a_laptop_off_for_forty_days_brings_back_nothing_that_has_ended(
    local, laptop, holder
):
    claim = await (local if holder == "home" else laptop).call("claim.open", scope="src/")
    sent = await send(laptop, "INFO", "prod@desktop")
    await exchange(local, laptop)
    await local.say(f"#unclaim {claim['session']}")
    await mark(local, "ack", sent["id"])
    local.clock.now += 40 * DAY
    await local.advance(HOUR)
    take_events(local)
    told = len(local.notices)
    laptop.owner.start_features()
    await exchange(local, laptop)
    for machine in (local, laptop):
        assert await machine.call("claim.list") == await listed(machine) == []
    assert len(local.notices) == told


async def test_what_was_sent_by_a_clock_a_year_ahead_is_sent_again_once_it_is_set(local, laptop):
    local.clock.now += 365 * DAY
    laptop.context("bus").notify("hello")
    take_events(laptop)  # relays refuse that date
    local.clock.now -= 365 * DAY
    laptop.owner.start_features()
    await exchange(local, laptop)
    assert local.notices == ["🔔 [laptop] hello"]


async def test_a_refused_machine_that_joins_with_a_new_invitation_is_no_longer_refused(
    local, laptop, joined
):
    other = await joined("build@server")
    await exchange(local, laptop, other)
    rename(other, "review@laptop")
    other.context("bus").notify("hello")
    await receive(local, take_events(other))
    late_refusal = take_events(local)
    await other.call("peer.join", invitation=await local.call("peer.invite"))
    await receive(other, late_refusal)
    await exchange(local, other)
    await other.advance(MINUTE)
    await exchange(local, other)
    assert not other.owner.bus.is_refused and local.notices[-1] == "🔔 [laptop] hello"
