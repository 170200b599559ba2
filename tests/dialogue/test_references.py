"""Which thing a sentence means, and which it only mentions."""

import pytest

from bro.dialogue.reading.clauses import split_requests
from bro.models.intents.wording import SHIPPED_WORDING
from tests.dialogue.support import notes, reminders, say_all, waiting

GIVEN = [
    "#remind 2027-01-09 08:00 physiotherapist",
    "#remind 2027-01-09 17:00 piano",
    "#remind 2027-01-12 11:00 notary",
]


@pytest.mark.parametrize(
    ("sentence", "left"),
    [
        ("cancel the physio reminder", ["piano", "notary"]),
        ("cancel the 5pm reminder", ["physiotherapist", "notary"]),
        ("cancel everything tomorrow", ["notary"]),
        ("don't touch the piano, but cancel the notary", ["physiotherapist", "piano"]),
    ],
)
async def test_a_thing_is_named_by_its_beginning_its_hour_or_its_day(local, sentence, left):
    await say_all(local, *GIVEN, sentence)
    assert list(await reminders(local)) == left


async def test_a_change_names_its_thing_by_the_hour_that_it_leaves(local):
    await say_all(local, *GIVEN, "move the 5pm one to 7pm")
    assert (await reminders(local))["piano"] == "2027-01-09 19:00"


async def test_an_item_that_is_said_to_be_missing_is_not_ticked(local):
    await say_all(local, "#list shed add nails, twine", "bought the nails, but not the twine")
    assert await waiting(local) == {"shed": ["twine"]}


async def test_naming_an_item_never_clears_its_list(local):
    await say_all(local, "#list shed add nails, twine", "clear the twine off the shed list", "yes")
    assert await waiting(local) == {"shed": ["nails"]}


async def test_a_list_is_emptied_by_its_verb_after_a_yes(local):
    assert "Go ahead?" in await say_all(local, "#list shed add nails", "wipe my shed list")
    assert await say_all(local, "yes") and await waiting(local) == {}


async def test_the_reason_for_taking_something_back_names_no_thing(local):
    await say_all(local, "remind me tomorrow at 9am to book the van", "delete it, my uncle has one")
    assert await reminders(local) == {}


async def test_a_bare_number_gives_a_timer_another_length(local):
    await say_all(local, "timer 10 min eggs", "no 12")
    assert list((await reminders(local)).values()) == ["2027-01-08 10:12"]


async def test_a_copied_chat_is_kept_and_not_obeyed(local):
    chat = "ana: remind me at 7 to stretch\nbo: ha\nana: door code 8841"
    await local.say(chat)
    assert await notes(local) == [chat] and await reminders(local) == {}


async def test_a_list_can_have_a_name_of_single_letters(local):
    reply = await say_all(local, "#list M&S add socks", "#list shed add nails", "show the m&s list")
    assert "socks" in reply and "nails" not in reply


async def test_her_is_the_person_last_asked_about(local):
    given = ["#rec Odile phone 555 0142", "#rec Odile email o@example.org"]
    given.append("#rec Bea email b@example.org")
    reply = await say_all(local, *given, "what is Odile's phone?", "what is her email?")
    assert "o@example.org" in reply and "b@example.org" not in reply


async def test_a_remark_after_a_reminder_is_a_note_and_moves_nothing(local):
    remark = "the last inspection was on Tuesday and cost 80 euros"
    await say_all(local, "remind me tomorrow at 9am to ring the garage", remark)
    assert list((await reminders(local)).values()) == ["2027-01-09 09:00"]
    assert await notes(local) == [remark]


@pytest.mark.parametrize(
    ("lang", "text", "count"),
    [
        ("es", "a partir del lunes y durante 3 días avísame a las 9 de regar", 1),
        ("en", "from Monday and for a week remind me at 9 to water the seedlings", 1),
        ("en", "I must not forget the passports on Friday, ping me at 7am", 1),
        ("en", "remind me tomorrow at 9 to call the bank, Friday 6pm put the bins out", 2),
        ("en", "cancel the notary and move the piano to 4pm", 2),
    ],
)
def test_a_message_is_split_only_between_whole_requests(lang, text, count):
    assert len(split_requests(SHIPPED_WORDING, text, lang)) == count


async def test_again_at_another_hour_adds_a_ring(local):
    await say_all(local, "remind me on Monday at 7am to take the keys", "and again at 5pm")
    rings = [each["rings"] for each in (await local.call("export"))["reminders"]]
    assert sorted(ring for each in rings for ring in each) == [
        "2027-01-11 07:00",
        "2027-01-11 17:00",
    ]


async def test_a_request_that_is_taken_back_at_once_sets_nothing(local):
    await local.say("remind me at 4pm to ring the bank, but never mind")
    assert await reminders(local) == {}


async def test_every_reminder_can_be_cancelled_at_once(local):
    await say_all(local, *GIVEN, "wipe all of my reminders")
    assert await reminders(local) == {}


async def test_a_short_plural_day_makes_a_series(local):
    await local.say("#remind tues and sats at 7pm rowing")
    [reminder] = (await local.call("export"))["reminders"]
    assert reminder["rings"][:3] == ["2027-01-09 19:00", "2027-01-12 19:00", "2027-01-16 19:00"]


async def test_a_note_about_clearing_reminders_clears_none(local):
    reply = await say_all(local, *GIVEN, "note clear all my reminders")
    assert "broke" not in reply and len(await reminders(local)) == 3
