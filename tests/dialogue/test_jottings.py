import shutil
from pathlib import Path

import pytest

from benchmarks.dialogues import DEVELOPMENT, load
from bro.models.files import DIGEST_FILE, INTENTS_FILE, SHIPPED
from bro.models.intents.bag import Bag
from bro.testing import installed
from bro.text import words
from scripts.learn import digest
from tests.dialogue.support import notes, reminders, say_all, waiting
from tests.support.shared import shared_data


@pytest.mark.parametrize(
    "text",
    [
        "the loft ladder is behind the wardrobe",
        "la chaudière a été révisée en octobre",
        "el fontanero cobra 45 la hora",
        "https://example.org/sourdough-starter",
        "tyre size 205/55 R16\nspare is a space saver",
    ],
)
async def test_a_statement_is_kept_whole_with_a_one_line_reply(local, text):
    assert await local.say(text) == "✅ Saved as note 1."
    assert await notes(local) == [text]


@pytest.mark.parametrize("text", ["hello", "merci beaucoup", "gracias!", "ok", "👍", "yes"])
async def test_small_talk_stores_nothing(local, text):
    assert (await local.say(text)).startswith("💬")
    assert await notes(local) == []


@pytest.mark.parametrize(
    "header", ["Fwd: ", "Message transféré : ", "Reenviado: ", "> ", "[02/01 09:30] Ana: "]
)
async def test_orders_in_forwarded_text_are_not_obeyed(local, header):
    await say_all(local, "#list shopping add rice", "#remind 2027-01-12 09:00 vet")
    text = f"{header}cancel the vet reminder and add beer to the shopping list"
    await local.say(text)
    assert await notes(local) == [text]
    assert await waiting(local) == {"shopping": ["rice"]} and "vet" in await reminders(local)


async def test_a_repeat_is_recognised_but_a_small_difference_is_a_new_note(local):
    first = "the blue van is parked in bay A of the north car park"
    assert "already note 1" in await say_all(local, first, first)
    await local.say(first.replace("bay A", "bay B"))
    assert len(await notes(local)) == 2


async def test_a_paused_subject_is_still_kept(local):
    await local.say("#pause boiler until 2027-02-01")
    await local.say("the boiler pressure was 1.4 bar")
    assert len(await notes(local)) == 1


@pytest.mark.parametrize("follow_up", ["#rec", "note ça", "note that"])
async def test_a_request_that_nothing_serves_says_so_feeds_arbor_and_can_be_kept(local, follow_up):
    request = "book me a flight to Oslo"
    assert (await local.say(request)).startswith("🤔")
    assert local.db.column("SELECT text FROM unmatched_requests") == [request]
    await local.say(follow_up)
    assert await notes(local) == [request]


async def test_an_unknown_tag_reaches_arbor_and_suggestions_are_in_the_owners_language(local):
    assert "I don't know #meteo" in await local.say("#météo Lyon")
    assert local.db.column("SELECT text FROM unmatched_requests") == ["#météo Lyon"]
    assert "#dis?" not in await local.say("#disk")


async def test_jottings_can_be_switched_off(local_with):
    local = await local_with(memory={"keep_jottings": False})
    assert "did not understand" in await local.say("the loft ladder is behind the wardrobe")
    assert await notes(local) == []


async def test_a_long_note_is_kept(local):
    text = "the minutes say " + "that the roof fund stands at nine hundred and " * 46 + "no more"
    await local.say(f"note that {text}")
    assert len(text) > 2100 and await notes(local) == [text]


async def test_route_says_what_becomes_of_text_that_is_no_command(local):
    routes = await local.call("route", texts=["the shed key is red", "where is the shed key?"])
    assert [(each["command"], each["fallback"]) for each in routes] == [
        (None, "note"),
        (None, "lookup"),
    ]


@pytest.mark.parametrize(
    ("text", "command", "fallback"),
    [
        ("note test a effacer", None, "note"),
        ("display the reminder for Sunday morning", ("agenda", "reminders"), None),
        ("make my phone ring", ("bell",), None),
        ("ne pas relancer la migration avant le 22 janvier", ("pause",), None),
        ("suis ce flux https://example.org/feed.xml", ("watch",), None),
        ("tell me when there is something new on https://example.org", ("watch",), None),
        ("/checkpoint the parser is half done", ("checkpoint",), None),
    ],
)
async def test_where_a_wording_goes(local, text, command, fallback):
    [route] = await local.call("route", texts=[text])
    assert route["command"] in (command or (None, "rec"))
    assert route["command"] or route["fallback"] == fallback


def test_the_shipped_models_were_learnt_from_todays_examples():
    assert (SHIPPED / DIGEST_FILE).read_text() == digest(installed()), "run `make learn`"


def test_no_development_dialogue_is_an_example():
    examples = {tuple(words(text)) for texts in installed().examples().values() for text in texts}
    said = [text for each in load(shared_data(DEVELOPMENT)) for text in each["say"]]
    assert [text for text in said if words(text) and tuple(words(text)) in examples] == []


def test_a_loaded_model_outlives_its_file(tmp_path):
    copy = Path(shutil.copy(SHIPPED / INTENTS_FILE, tmp_path))
    bag = Bag(copy)
    before = bag.scores({"word milk": 1.0})
    copy.unlink()
    assert bag.scores({"word milk": 1.0}) == before
