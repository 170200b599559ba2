"""Reactions, quotes, deletions and edits."""

import asyncio

import nostr_sdk as sdk
import pytest

from bro.dialogue import gestures
from bro.store.queue import Origin, Request


@pytest.fixture(autouse=True)
def short_wait(monkeypatch):
    monkeypatch.setattr(gestures, "_OTHER_HALF_WAIT", 0.5)


async def write(local, text, form="nip17", **options):
    local.clock.now += 10
    return await local.dm(text, form=form, **options)


async def react(local, emoji, message):
    return await write(local, emoji, kind=7, reply_to=message.event.id, tags=[["k", "14"]])


async def delete(local, reply):
    return await write(local, "", kind=5, p=[], reply_to=reply.reply_to)


async def notes(local):
    return [note["text"] for note in await local.call("memory.list")]


@pytest.mark.parametrize(
    ("emoji", "left"),
    [("👍", []), ("👍🏿", []), ("+", []), ("✔️", []), ("👎", ["milk"]), ("-", ["milk"])],
)
async def test_a_thumb_answers_an_approval(local, emoji, left):
    await write(local, "#rec milk")
    assert (await react(local, emoji, await write(local, "#reset"))).text.startswith("✅")
    assert await notes(local) == left
    assert "Nothing is waiting" in (await write(local, "#yes")).text


async def test_a_thumb_binds_to_its_own_prompt_alone(local):
    await write(local, "#rec #1 milk")
    await write(local, "#rec #2 eggs")
    first, second = await write(local, "#reset #1"), await write(local, "#reset #2")
    await react(local, "👎", second)
    assert "no longer" in (await react(local, "👍", second)).text
    assert await notes(local) == ["milk", "eggs"]
    await write(local, "#reset #2")
    await react(local, "👍", first)
    assert await notes(local) == ["eggs"]


async def test_other_reactions_get_no_reply(local):
    saved = await write(local, "#rec milk")
    prompt = await write(local, "#reset")
    assert [await react(local, "👍", saved), await react(local, "😂", prompt)] == [None, None]
    assert await notes(local) == ["milk"] and local.notices == []


async def test_a_tick_ends_a_reminder_only_once_it_has_rung(local):
    confirmation = await write(local, "#remind in 5 minutes tea")
    assert await react(local, "✅", confirmation) is None
    await local.advance(300)
    ring = local.messages[-1]
    assert ring.text.startswith("🔔")
    assert (await react(local, "✅", ring)).text.startswith("✅")
    assert await react(local, "✅", ring) is None


def nevent(id):
    return "nostr:" + sdk.Nip19Event(sdk.EventId.parse(id)).to_bech32()


@pytest.mark.parametrize("own", [False, True], ids=["BRO's", "the owner's"])
@pytest.mark.parametrize(
    "quote",
    [
        lambda id: {"text": "#unrec", "tags": [["e", id]]},
        lambda id: {
            "text": "#unrec",
            "tags": [["e", id, "", "reply"], ["e", "0" * 64, "", "root"]],
        },
        lambda id: {"text": f"{nevent(id)}\n\n#unrec", "tags": [["q", id]]},
        lambda id: {"text": f"#unrec {nevent(id)}"},
        lambda id: {"text": f"nostr:{sdk.EventId.parse(id).to_bech32()} #unrec", "form": "nip04"},
    ],
    ids=["e", "marked e", "Flotilla", "nevent alone", "note"],
)
async def test_a_quote_binds_to_the_message_quoted(local, quote, own):
    saved = await write(local, "#rec milk")
    await write(local, "#rec eggs")
    await write(local, **quote(saved.reply_to if own else saved.event.id))
    assert await notes(local) == ["eggs"]


async def test_a_shared_public_note_keeps_its_address(local):
    await write(local, f"#rec {nevent('a' * 64)}", tags=[["q", "a" * 64]])
    assert await notes(local) == [nevent("a" * 64)]


@pytest.mark.parametrize(("answer", "left"), [("yes", ["eggs"]), ("no", ["milk", "eggs"])])
async def test_deleting_a_message_offers_to_take_back_what_it_did(local, answer, left):
    saved = await write(local, "#rec milk")
    await write(local, "#rec eggs")
    offer = (await delete(local, saved)).text
    assert offer.startswith("🤔") and "milk" in offer and await notes(local) == ["milk", "eggs"]
    await write(local, answer)
    assert await notes(local) == left


async def test_deleting_what_changed_nothing_gets_no_reply(local):
    assert await delete(local, await write(local, "#mem")) is None


@pytest.mark.parametrize("order", ["deletion first", "together", "new text first"])
async def test_an_edit_replaces_and_never_doubles(local, order):
    saved = await write(local, "#rec gate 4512")
    date = local.clock()
    for old, new in [("4512", "4513"), ("4513", "4514")]:
        local.clock.now += 30
        deletion = local.phone.draft(
            "", "nip17", kind=5, reply_to=saved.reply_to, at=local.clock()
        ).event
        edit = local.phone.draft(f"#rec gate {new}", "nip17", at=date)
        if order == "new text first":
            await asyncio.gather(local.deliver(edit.event), local.deliver(deletion))
        for events in {
            "together": [[edit.event, deletion]],
            "deletion first": [[deletion], [edit.event]],
        }.get(order, []):
            await local.deliver(*events)
        assert await notes(local) == [f"gate {old}"]
        [saved] = [message for message in local.messages if message.reply_to == edit.id]
        assert old in saved.text and new in saved.text
        await write(local, "#yes")
        assert await notes(local) == [f"gate {new}"]


async def test_an_edit_whose_deletion_comes_just_before_makes_one_offer(local):
    saved = await write(local, "#rec gate 4512")
    edit = local.phone.draft("#rec gate 4513", "nip17", at=local.clock())
    local.clock.now += 30
    deletion = local.phone.draft("", "nip17", kind=5, reply_to=saved.reply_to, at=local.clock())
    await asyncio.gather(local.deliver(deletion.event), local.deliver(edit.event))
    [_, offer] = local.messages
    assert offer.reply_to == edit.id


@pytest.mark.parametrize(("form", "waits"), [("nip17", True), ("nip04", False)])
async def test_a_late_message_awaits_a_deletion_only_if_it_could_be_an_edit(local, form, waits):
    await write(local, "#rec gate 4512")
    date = int(local.clock())
    late = Request("late", Origin.PHONE, "#rec milk", date, date + 30, form=form)
    local.owner.gestures.suspect_edit(late)
    assert local.owner.gestures.awaits_other_half() is waits


async def test_an_edit_of_a_message_that_did_nothing_just_runs(local):
    mistyped = await write(local, "#rce milk")
    date = local.clock()
    await delete(local, mistyped)
    await write(local, "#rec milk", at=date)
    assert await notes(local) == ["milk"]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
async def test_a_message_edited_while_bro_was_away_runs_once_as_edited(local, order):
    now = local.clock()
    original = local.phone.draft("#rec gate 4512", "nip17", at=now - 1)
    edit = local.phone.draft("#rec gate 4513", "nip17", at=now - 1)
    deletion = local.phone.draft("", "nip17", kind=5, reply_to=original.id, at=now)
    events = [[original, edit, deletion][each].event for each in order]
    if order[0] == 2:
        await local.deliver(events.pop(0))
    await local.deliver(*events)
    assert await notes(local) == ["gate 4513"] and len(local.messages) == 1


async def test_a_thumb_stops_an_urgent_alert(local):
    await local.call("alerts.raise", source="disk", text="md0 is degraded", priority="urgent")
    assert (await react(local, "👍", local.messages[-1])).text.startswith("✅")
    await local.advance(3600)
    assert len(local.notices) == 1
