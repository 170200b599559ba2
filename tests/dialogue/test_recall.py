import pytest

from bro_handlers.memory.editing import corrected
from tests.dialogue.support import notes, say_all

FACTS = [
    "Nour is allergic to sesame",
    "Elias plays the oboe",
    "Louise's shoe size is 34",
    "the boiler warranty is in the green folder",
    "œufs frais chez Madame Keller",
]


@pytest.fixture
async def local(local):
    await say_all(local, *(f"#rec {fact}" for fact in FACTS))
    return local


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("what is Nour allergic to?", "sesame"),
        ("where is the boiler warranty", "green folder"),
        ("where did i put the warrenty for the bolier", "green folder"),
        ("où sont les oeufs ?", "Keller"),
        ("Louise shoe size?", "34"),
    ],
)
async def test_a_question_finds_its_note_and_is_not_kept(local, question, answer):
    assert answer in await local.say(question)
    assert await notes(local) == FACTS


@pytest.mark.parametrize(
    ("question", "another_s"),
    [
        ("what is Elias allergic to?", "sesame"),
        ("what is Pavel allergic to?", "sesame"),
        ("what is Louis's shoe size?", "34"),
        ("where is the dishwasher warranty?", "green folder"),
    ],
)
async def test_a_fact_about_someone_else_is_no_answer(local, question, another_s):
    reply = await local.say(question)
    assert another_s not in reply and "Nothing" in reply


async def test_the_newer_fact_wins(local):
    reply = await say_all(local, "Louise's shoe size is now 35", "what is Louise's shoe size?")
    assert "35" in reply and "34" not in reply


async def test_lists_and_reminders_answer_too(local):
    await say_all(local, "#list diy add wall plugs", "#remind 2027-01-12 09:00 optician")
    assert "diy" in await local.say("did I put wall plugs on a list?")
    assert "2027-01-12 09:00" in await local.say("when is the optician?")


async def test_a_follow_up_asks_the_same_of_someone_else(local):
    await local.say("#rec Pavel's shoe size is 41")
    assert "41" in await say_all(local, "what is Louise's shoe size?", "what about Pavel?")


async def test_a_note_is_opened_corrected_and_extended(local):
    await say_all(local, "#rec soup\n  2 leeks\n  1 potato", "#append 6 salt")
    assert (await local.say("#open 6")).endswith("soup\n  2 leeks\n  1 potato\nsalt")
    await local.say("#edit 6 stew")
    assert "stew" in await local.say("#mem stew") and "No note" in await local.say("#mem leeks")
    await local.say("#undo")
    assert "2 leeks" in await local.say("#mem leeks")


@pytest.mark.parametrize(
    ("text", "old", "new", "result"),
    [
        ("locker 41 at the pool", "", "14", "locker 14 at the pool"),
        ("Café à 9 €", "cafe", "Thé", "Thé à 9 €"),
        ("ask Jonathon, room 2 or 3", "", "Jonathan", "ask Jonathan, room 2 or 3"),
        ("paint it blue", "", "dark green", "paint it blue → dark green"),
        ("parking level 3", "3", "level 4", "parking level 4"),
    ],
)
def test_a_correction_replaces_its_likeness_or_is_added(text, old, new, result):
    assert corrected(text, old, new) == result


async def test_long_results_come_in_pages(local):
    await say_all(local, *(f"#rec seedling {number}" for number in range(22)))
    pages = [await local.say(text) for text in ("#mem seedling", "#more", "#more")]
    found = [line for page in pages for line in page.splitlines() if "seedling" in line]
    assert len(set(found)) == 22 and "#more" in pages[1] and "#more" not in pages[2]


@pytest.mark.parametrize("query", ['"', "a OR", "NEAR(", "*", "slot: 0", "東京"])
async def test_a_query_is_only_text(local, query):
    assert (await local.say(f"#mem {query}")).startswith("📋")


async def test_the_word_index_stays_whole_while_new_notes_wait_for_it(local):
    for number in range(len(FACTS) + 1, 41):
        await local.say(f"#rec parcel{number} arrived" if number < 40 else "#rec quokka")
    await say_all(local, "#edit 39 crate arrived", "#unrec 40", "#edit 2 barrel", "#unrec 3")
    assert "crate" in await local.say("#mem crate") and "barrel" in await local.say("#mem barrel")
    assert "parcel38" in await local.say("#mem parcel38")
    assert local.home.on_disk("quokka") == []
    local.db.run("INSERT INTO note_words (note_words, rank) VALUES ('integrity-check', 1)")
