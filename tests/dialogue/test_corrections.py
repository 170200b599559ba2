"""What follows a change and amends it, however the chat has gone in between."""

import pytest

from tests.dialogue.support import notes, reminders, say_all, waiting

FERNS = "remind me tomorrow at 4pm to water the ferns"


async def hour_of(local, text):
    return (await reminders(local))[text][11:16]


@pytest.mark.parametrize("between", ["#list", "hang on", "add soap to the shopping list"])
async def test_a_new_time_reaches_the_reminder_across_a_digression(local, between):
    await say_all(local, FERNS, between, "make that 6pm")
    assert await hour_of(local, "water the ferns") == "18:00"
    assert await notes(local) == []


async def test_across_a_note_it_asks_first(local):
    question = await say_all(local, FERNS, "the spare key is with Omar", "make that 6pm")
    assert "water the ferns" in question and await hour_of(local, "water the ferns") == "16:00"
    await local.say("yes")
    assert await hour_of(local, "water the ferns") == "18:00"


@pytest.mark.parametrize(
    "between",
    [["#rec the bus leaves at 5pm"], ["#rec one", "#rec blue", "#rec cold"]],
    ids=["has its own time", "is too long"],
)
async def test_but_not_if_the_digression(local, between):
    assert "ferns" not in await say_all(local, FERNS, *between, "make that 6pm")
    assert await hour_of(local, "water the ferns") == "16:00"


async def test_nor_long_after(local):
    await local.say(FERNS)
    local.clock.now += 3600
    await say_all(local, "#list", "make that 6pm")
    assert await hour_of(local, "water the ferns") == "16:00"


async def test_an_answer_keeps_the_intent_of_the_sentence_that_it_completes(local):
    await say_all(local, "remind me to water the ferns", "tomorrow 4pm")
    assert local.owner.context().frame.intent == "remind"


@pytest.mark.parametrize(
    ("lang", "sentences", "items"),
    [
        ("en", ["add plums to the shopping list", "not plums pears"], ["pears"]),
        ("en", ["add plums to the shopping list", "not plums pears sorry"], ["pears"]),
        ("fr", ["ajoute des prunes aux courses", "pas des prunes des poires"], ["poires"]),
        ("es", ["añade ciruelas a la compra", "en vez de ciruelas peras"], ["peras"]),
    ],
)
async def test_the_item_shown_tells_the_wrong_word_from_the_right(
    local_with, lang, sentences, items
):
    local = await local_with(owner={"lang": lang})
    await say_all(local, *sentences)
    assert list((await waiting(local)).values()) == [items]


async def test_a_name_replaces_a_name(local):
    await say_all(local, "remind me tomorrow at 4pm to call Jean", "sorry not Jean Joan")
    assert list(await reminders(local)) == ["call Joan"]


@pytest.mark.parametrize(
    ("lang", "sentence"),
    [
        ("en", "cancel the vet for Rex"),
        ("en", "scrap the vet for Rex, the one for Mimi still stands"),
        ("fr", "annule le vet de Rex, celui de Mimi tient toujours"),
        ("es", "quita el vet de Rex, el de Mimi sigue en pie"),
    ],
)
async def test_the_one_named_goes_and_not_the_one_just_shown(local_with, lang, sentence):
    local = await local_with(owner={"lang": lang})
    await say_all(local, "#remind tomorrow 9am vet Rex", "#remind tomorrow 11am vet Mimi", sentence)
    assert list(await reminders(local)) == ["vet Mimi"]


@pytest.mark.parametrize(
    ("lang", "sentence"),
    [
        ("en", "don't remind me about Omar"),
        ("fr", "ne me rappelle pas Omar"),
        ("es", "no me recuerdes lo de Omar"),
    ],
)
async def test_an_unwanted_reminder_is_cancelled_after_a_yes(local_with, lang, sentence):
    local = await local_with(owner={"lang": lang})
    question = await say_all(local, "#remind tomorrow 9am Omar", sentence)
    assert question.startswith("🤔") and list(await reminders(local)) == ["Omar"]
    await local.say("#yes")
    assert await reminders(local) == {}


@pytest.mark.parametrize("ban", ["don't cancel the Omar reminder", "don't remind me about the tax"])
async def test_any_other_ban_offers_nothing(local, ban):
    assert "changed nothing" in await say_all(local, "#remind tomorrow 9am Omar", ban)


@pytest.mark.parametrize("text", ["never mind", "nope", "laisse tomber"])
async def test_a_refusal_of_nothing_is_no_note(local, text):
    await local.say(text)
    assert await notes(local) == []


@pytest.mark.parametrize(
    ("lang", "reminder", "sentence"),
    [
        ("en", FERNS, "forget it we are going away"),
        ("fr", "rappelle-moi demain 16h d'arroser", "laisse tomber il va pleuvoir"),
        ("es", "recuérdame mañana a las 16:00 regar", "nada déjalo"),
    ],
)
async def test_giving_up_needs_no_question(local_with, lang, reminder, sentence):
    local = await local_with(owner={"lang": lang})
    await say_all(local, reminder, sentence)
    assert await reminders(local) == {} and await notes(local) == []


@pytest.mark.parametrize(
    ("lang", "sentence"),
    [
        ("en", "never mind, that's fine, thanks"),
        ("en", "never mind, keep it"),
        ("fr", "laisse tomber le coiffeur"),
        ("fr", "oublie le pain"),
        ("es", "da igual, está bien así"),
        ("es", "déjalo así"),
    ],
)
async def test_what_only_opens_as_giving_up_takes_nothing_back(local_with, lang, sentence):
    local = await local_with(owner={"lang": lang})
    await say_all(local, FERNS, sentence)
    assert "water the ferns" in await reminders(local)


@pytest.mark.parametrize(
    ("lang", "goes", "stays", "sentence"),
    [
        ("fr", "garde de Léo", "piscine", "annule la garde de Léo, la piscine reste"),
        ("fr", "garde de Léo", "dentiste", "annule la garde de Léo, j'ai le dentiste"),
        ("en", "hotel stay", "plumber", "cancel the hotel stay, the plumber is coming"),
        ("en", "still life class", "gym", "cancel the still life class, the gym stays"),
    ],
)
async def test_a_name_that_seems_to_say_it_stays_goes(local_with, lang, goes, stays, sentence):
    local = await local_with(owner={"lang": lang})
    await say_all(local, f"#remind 2027-02-01 09:00 {goes}", f"#remind 2027-02-02 09:00 {stays}")
    await local.say(sentence)
    assert list(await reminders(local)) == [stays]


@pytest.mark.parametrize("sentence", ["Joan not Jean obviously", "not call Jean yet"])
async def test_a_trailing_word_replaces_nothing(local, sentence):
    await say_all(local, "remind me tomorrow at 4pm to call Jean", sentence)
    assert set(await reminders(local)) <= {"call Jean", "call Joan", "call Jean (Joan)"}


async def test_giving_up_on_another_thing_spares_the_last(local):
    await say_all(local, "#remind tomorrow 9am vet", FERNS, "never mind the vet")
    assert "water the ferns" in await reminders(local)


async def test_a_code_with_letters_is_corrected_as_a_number_is(local):
    await say_all(local, "the car is in bay C14", "sorry, C41")
    assert await notes(local) == ["the car is in bay C41"]


@pytest.mark.parametrize(
    ("lang", "sentence"), [("en", "move the first to 5pm"), ("fr", "décale le premier à 17h")]
)
async def test_an_ordinal_that_looks_like_a_day_picks_a_reminder(local_with, lang, sentence):
    local = await local_with(owner={"lang": lang})
    await say_all(local, "#remind tomorrow 9am vet", "#remind tomorrow 11am rent", sentence)
    assert [await hour_of(local, each) for each in ("vet", "rent")] == ["17:00", "11:00"]


@pytest.mark.parametrize(
    ("lang", "again"), [("fr", "et encore à 20h"), ("es", "y otra vez a las 20")]
)
async def test_again_is_not_what_to_be_reminded_of(local_with, lang, again):
    local = await local_with(owner={"lang": lang})
    reply = await say_all(local, FERNS, again)
    assert "20:00" in reply and "water the ferns" in reply


@pytest.mark.parametrize(
    ("lang", "sentence"),
    [
        ("en", "remind me at 6pm instead, I have a meeting"),
        ("fr", "rappelle-moi plutôt à 18h, j'ai encore une réunion"),
        ("es", "recuérdame mejor a las 18, tengo una reunión"),
    ],
)
async def test_the_reason_for_a_new_time_is_no_new_reminder(local_with, lang, sentence):
    local = await local_with(owner={"lang": lang})
    await say_all(local, FERNS, sentence)
    assert list(await reminders(local)) == ["water the ferns"]
    assert await hour_of(local, "water the ferns") == "18:00"


@pytest.mark.parametrize(
    "sentence",
    ["remind me at 6pm, I have a meeting", "remind me at 6pm to walk instead, I have a meeting"],
)
async def test_any_other_request_with_a_reason_is_one(local, sentence):
    await say_all(local, FERNS, sentence)
    assert len(await reminders(local)) == 2 and await hour_of(local, "water the ferns") == "16:00"
