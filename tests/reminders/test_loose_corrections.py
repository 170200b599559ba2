"""Corrections whose words look like another time. It is Friday 2027-01-08 at 10:00."""

import pytest

from bro.clock import HOUR
from bro.language import dates
from tests.dates.support import TUESDAY, cases

POINTERS = {
    "": "en drop the third one | en the 2nd one | fr le premier, décale-le | es el primero ponlo"
}


@pytest.mark.parametrize(("lang", "text", "_"), cases(POINTERS))
def test_an_ordinal_that_points_at_a_thing_is_no_time(lang, text, _):
    assert dates.spans(text, lang) == []
    assert dates.change(text, lang) is None


async def test_the_first_one_is_the_first_reminder(local):
    await local.say("#lang en")
    await local.say("#remind Monday 9am bins")
    await local.say("#remind Tuesday 3pm vet")
    assert "2027-01-11 11:00: bins" in await local.say("move the first one to 11am")


MOVED = {
    "2027-01-09 14:20": "en another 20 | en 20 more | fr encore 20 | es otros 20",
    "2027-01-11 14:00": "en not tomorrow, Monday | en but not tomorrow, Monday"
    "| fr pas demain, lundi | es mañana no, el lunes | es pero no mañana, el lunes",
    "2027-01-10 14:00": "en not tomorrow, the day after",
    "2027-02-01 14:00": "en to the first | fr plutôt le premier",
    "2027-01-16 14:00": "en I am away all week so push it back a week"
    "| fr je bosse tous les jours donc repousse d'une semaine"
    "| es trabajo todos los días así que retrásalo una semana",
}


@pytest.mark.parametrize(("lang", "text", "meant"), cases(MOVED))
def test_one_ring_is_moved_and_stays_one(lang, text, meant):
    now = TUESDAY.replace(month=1, day=8)
    current = dates.Plan(now.replace(day=9, hour=14))
    plan = dates.revised(current, dates.change(text, lang), now, lang, dates.UsualHours())
    assert (dates.spell(plan.first), plan.series) == (meant, None)


AGAIN = {"20:00": "en and again at 8pm | fr et encore à 20h | es y otra vez a las 20"}


@pytest.mark.parametrize(("lang", "text", "second"), cases(AGAIN))
async def test_and_again_keeps_the_first_ring(local, lang, text, second):
    await local.say(f"#lang {lang}")
    await local.say("#remind 14:00 bins")
    reply = await local.say(f"#move {text}")
    assert "2027-01-08 14:00" in reply
    assert f"2027-01-08 {second}" in reply


async def test_and_again_after_the_ring_rings_once_more(local):
    await local.say("#lang en")
    await local.say("#remind 11:00 bins")
    await local.advance(HOUR + 60)
    assert "will ring on Friday 2027-01-08 20:00" in await local.say("#snooze and again at 8pm")
    await local.advance(12 * HOUR)
    assert sum("bins" in each for each in local.notices) == 2


TAKEN_BACK = {
    "": "en at 4, nah 5 this afternoon | en tomorrow at 9, nope 10 | fr demain 9h, nan 10"
    "| es a las 4, nel 5 esta tarde"
}


@pytest.mark.parametrize(("lang", "text", "_"), cases(TAKEN_BACK))
def test_a_number_after_a_correcting_word_is_asked_about(lang, text, _):
    assert dates.extract(f"{text} yoga", lang).unread
