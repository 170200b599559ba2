import asyncio

import pytest

from bro.api import mood
from bro.nostr.event import Event
from tests.dialogue.support import notes, reminders, say_all, waiting


@pytest.mark.parametrize(
    ("text", "agrees"),
    [
        *[(each, True) for each in ("yes", "Oui stp", "sí, claro", "👍", "ok", "vas-y", "ouiii")],
        *[(each, False) for each in ("no", "non !!", "nope, never mind", "laisse tomber")],
        *[(each, None) for each in ("je quitte facebook", "yes?", "no at nine", "merci", "yes no")],
    ],
)
def test_plain_answers(text, agrees):
    assert mood.agrees(text) is agrees


async def test_erasing_needs_a_plain_yes(local):
    assert "Go ahead?" in await say_all(local, "#rec the hamster is called Pip", "delete it")
    assert "plain yes" in await local.say("ok") and len(await notes(local)) == 1
    await local.say("yes")
    assert await notes(local) == [] and local.home.on_disk("hamster") == []
    assert "cannot be undone" in await local.say("#undo")


async def test_no_answers_the_latest_prompt(local):
    await say_all(local, "#rec precious", "remind me to water the fern", "efface tout", "non !!")
    assert "Nothing is waiting" in await local.say("#yes")
    assert await notes(local) == ["precious"]


async def test_cancel_after_a_prompt_drops_the_prompt(local):
    await say_all(local, "#rec precious", "#remind 2027-01-12 09:00 vet", "#reset", "#cancel")
    assert "Nothing is waiting" in await local.say("#yes")
    assert await notes(local) == ["precious"] and "vet" in await reminders(local)


@pytest.mark.parametrize("answer", ["2", "the second one", "the sour one"])
async def test_two_that_fit_are_asked_about(local, answer):
    question = await say_all(
        local, "#list shopping add ice cream, sour cream", "#help", "tick off the cream"
    )
    assert question.startswith("🤔 Which one?")
    await local.say(answer)
    assert await waiting(local) == {"shopping": ["ice cream"]}


async def test_a_name_that_fits_nothing_never_means_the_last_thing(local):
    reply = await say_all(local, "#remind 2027-01-12 09:00 vet", "cancel the bank reminder")
    assert reply.startswith("🤔") and "vet" in await reminders(local)


async def test_a_quoted_message_says_which(local):
    first = await local.dm("#rec one")
    await local.dm("#rec two")
    await local.dm("undo", reply_to=first.event.id)
    assert await notes(local) == ["two"]


async def test_two_requests_are_both_done_and_undone_together(local_with):
    local = await local_with(owner={"lang": "fr"})
    await local.say("note que le badge est dans le tiroir et rappelle moi samedi 10h de le rendre")
    assert await notes(local) == ["le badge est dans le tiroir"]
    assert list((await reminders(local)).values()) == ["2027-01-09 10:00"]
    await local.say("#undo")
    assert await notes(local) == [] and await reminders(local) == {}


async def test_a_tag_never_overtakes_a_sentence_that_is_being_read(local, monkeypatch):
    embedder, woken = local.owner.services.embedder, asyncio.Event()

    async def cold_worker(method, texts):
        await woken.wait()
        return [{} for _ in texts]

    await local.dm("#remind 2027-01-12 09:00 vet")
    monkeypatch.setattr("bro.dialogue.reading.reader.Reader.needs_meaning", lambda *_: True)
    monkeypatch.setattr(embedder, "call", cold_worker)
    for place, text in enumerate(["give me a nudge tomorrow at 9am to phone Ola", "#cancel"]):
        draft = local.phone.draft(text, at=local.clock() + place)
        await local.owner.network.intake(None).receive([Event.from_json(draft.event)])
    assert local.owner.queue.first().request.text == "#cancel"
    woken.set()
    await local.idle()
    assert "vet" in await reminders(local)


async def test_a_confirmed_reading_is_learnt_listed_and_forgotten(local_with, monkeypatch):
    monkeypatch.setenv("BRO_EMBEDDING__THRESHOLDS", '{"intent": 99}')
    local = await local_with()
    sentence = "could I have a look at my saved notes"
    assert "Did you mean #mem" in await say_all(local, "#rec milk", sentence)
    assert "milk" in await local.say("yes") and "milk" in await local.say(sentence)
    assert f"“{sentence}” → #mem" in await local.say("#learned")
    assert "Did you mean" in await say_all(local, "#unlearn 1", sentence)


async def test_a_corrected_reading_is_learnt_and_never_skips_a_confirmation(local):
    sentence = "the blackboard is ancient history"
    await say_all(local, "#rec precious", sentence, "#undo", "#help")
    assert "no wording" in await local.say("#learned")

    await say_all(local, "play some Fauré", "note that", "play some Fauré!")
    assert "→ a note" in await local.say("#learned")
    local.db.run("UPDATE lessons SET intent = 'reset'")
    assert "Go ahead?" in await local.say("play some Fauré")
    assert "precious" in await notes(local)


async def test_the_zone_changes_by_sentence(local_with):
    local = await local_with(owner={"lang": "fr"})
    assert "05:00" in await local.say("je suis à Montréal, change l'heure")
    assert "10:00" in await local.say("#undo")


async def test_export_writes_plain_files(home, phone, tmp_path):
    home.set_up(phone)
    for text in ("#rec two\nlines", "#list diy add nails", "#remind 2099-01-12 09:00 vet"):
        await home.call("say", text=text)
    records = (await home.bro("export", "--json")).json
    assert [(each["number"], each["text"]) for each in records["notes"]] == [(1, "two\nlines")]
    assert records["lists"] == [{"name": "diy", "items": [{"text": "nails", "done": False}]}]

    assert (await home.bro("export", tmp_path / "out")).code == 0
    assert "- [ ] nails" in (tmp_path / "out/lists.md").read_text()
    assert "SUMMARY:vet" in (tmp_path / "out/reminders.ics").read_text()
    assert (await home.bro("export", tmp_path / "out")).code == 2
