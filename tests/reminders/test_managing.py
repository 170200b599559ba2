"""Series, leads, changes and the agenda. It is Friday 2027-01-08 10:00."""

import json
from datetime import datetime

import pytest
from dateutil.rrule import rrulestr

from bro.clock import DAY, HOUR, MINUTE
from bro.testing import run_local
from bro_handlers.reminders import exporting
from bro_handlers.reminders.asking import setting


def rings(local, count=4):
    """Of each reminder's text, its next rings, as "01-11 09:00"."""
    records = exporting.export(local.context("reminders")).records
    return {each["text"]: ", ".join(ring[5:] for ring in each["rings"][:count]) for each in records}


def rung(local):
    return [notice.splitlines()[0] for notice in local.notices]


WEEKLY = "#remind every Monday 19:00 choir"
CHATS = [
    (["#remind tomorrow dentist", "11"], "01-09 11:00"),
    (["#remind tomorrow evening dentist", "at 7:30"], "01-09 19:30"),
    (["#remind Monday 9am dentist", "#move 1 Tuesday"], "01-12 09:00"),
    (["#remind Monday 9am dentist", "#move 1 1h later", "#move 10 min earlier"], "01-11 09:50"),
    (["#remind Monday 9am dentist", "#move 1 15:00", "#undo"], "01-11 09:00"),
    (["#remind Monday 9am dentist", "#move", "Tuesday at noon"], "01-12 12:00"),
    (
        ["#remind Monday 9am dentist", "#move 1 every week"],
        "01-11 09:00, 01-18 09:00, 01-25 09:00, 02-01 09:00",
    ),
    (["#remind Monday 9am dentist", "remind me an hour before"], "01-11 08:00"),
    (["#remind Monday 9am dentist", "#cancel 1", "#undo"], "01-11 09:00"),
    (["#remind Monday 9am dentist", "#done 1", "#unsuspend 1"], "01-11 09:00"),
    (["#remind Monday 9am dentist", "#suspend 1 until Wednesday"], "01-13 09:00"),
    (["#remind in 20 min tea", "#move 1 35 min"], "01-08 10:35"),
    (["#remind in 20 min tea", "#move 1 5 more minutes"], "01-08 10:25"),
    (["#remind in 20 min tea", "#move 1 no, forty"], "01-08 10:40"),
    (["#remind Monday 9am dentist", "#move 1 half past"], "01-11 09:30"),
    (["#remind Monday 9am dentist", "#move 1 Monday", "Tuesday"], "01-12 09:00"),
    (["#remind Monday 9am dentist", "#remind dentist -> Tuesday"], "01-12 09:00"),
    (["#remind in 20 min tea", "#move 1 5 more"], "01-08 10:25"),
    (["#remind 1h before dentist", "Monday 9am"], "01-11 08:00"),
    (
        ["#remind twice a day pills", "8am and 8pm"],
        "01-08 20:00, 01-09 08:00, 01-09 20:00, 01-10 08:00",
    ),
    (
        ["#remind every 2nd Tuesday 9am club", "2"],
        "01-12 09:00, 01-26 09:00, 02-09 09:00, 02-23 09:00",
    ),
    (["#remind Monday 9am IST call", "yes"], "01-11 09:00"),
    (["#remind Monday 9am pills", "#move 1 at 6pm too"], "01-11 09:00, 01-11 18:00"),
    ([WEEKLY, "#move 1 Saturdays at 11"], "01-09 11:00, 01-16 11:00, 01-23 11:00, 01-30 11:00"),
    (
        [WEEKLY, "pause choir until 25 January"],
        "01-25 19:00, 02-01 19:00, 02-08 19:00, 02-15 19:00",
    ),
    ([WEEKLY, "#skip 1"], "01-18 19:00, 01-25 19:00, 02-01 19:00, 02-08 19:00"),
    ([WEEKLY, "#skip 1 18 January"], "01-11 19:00, 01-25 19:00, 02-01 19:00, 02-08 19:00"),
    ([WEEKLY, "#suspend 1 until 25 January"], "01-25 19:00, 02-01 19:00, 02-08 19:00, 02-15 19:00"),
    ([WEEKLY, "#suspend 1"], ""),
    ([WEEKLY, "#suspend 1", "#unsuspend"], "01-11 19:00, 01-18 19:00, 01-25 19:00, 02-01 19:00"),
    ([WEEKLY, "#skip 1", "#move 1 20:15"], "01-18 20:15, 01-25 20:15, 02-01 20:15, 02-08 20:15"),
    ([WEEKLY, "#move 1 Wednesdays"], "01-13 19:00, 01-20 19:00, 01-27 19:00, 02-03 19:00"),
    ([WEEKLY, "#move 1 Thursdays too"], "01-11 19:00, 01-14 19:00, 01-18 19:00, 01-21 19:00"),
    ([WEEKLY, "#move 1 19 January"], "01-11 19:00, 01-19 19:00, 01-25 19:00, 02-01 19:00"),
    ([WEEKLY, "#move 1 until 20 January"], "01-11 19:00, 01-18 19:00"),
    (
        ["#remind every day 19:00 pills", "#done"],
        "01-09 19:00, 01-10 19:00, 01-11 19:00, 01-12 19:00",
    ),
    (
        ["#remind 19:00 for 2 days pills", "#move 1 one more day"],
        "01-08 19:00, 01-09 19:00, 01-10 19:00",
    ),
]


@pytest.mark.parametrize(("messages", "expected"), CHATS, ids=lambda each: str(each)[-50:])
async def test_a_chat_leaves_the_right_rings(local, messages, expected):
    replies = [await local.say(message) for message in messages]
    assert list(rings(local).values()) == [expected], replies


async def test_a_series_is_confirmed_in_words_with_its_first_and_last_ring(local):
    for lang, request, reply in [
        (
            "fr",
            "tous les jours à 8h et 20h jusqu'au 12 janvier sirop",
            "tous les jours à 08:00 et 20:00, pour la dernière fois mardi 2027-01-12 20:00",
        ),
        (
            "es",
            "el último lunes de cada mes a las 12:00 caja",
            "el último lunes de cada mes a las 12:00",
        ),
        (
            "en",
            "every hour from 9 to 5 on weekdays water",
            "from Monday to Friday from 09:00 to 17:00, every hour",
        ),
        (
            "en",
            "every day 8am except Sundays and in August run",
            "every day but Sunday at 08:00, except in August",
        ),
    ]:
        await local.say(f"#lang {lang}")
        assert reply in await local.say(f"#remind {request}")


async def test_a_bounded_series_rings_each_time_and_then_stops(local):
    await local.say("#remind 8am and 8pm for 2 days from tomorrow pills")
    await local.advance(5 * DAY)
    assert rung(local) == ["🔔 pills"] * 4 and "the last of its series" in local.notices[-1]


async def test_a_vague_hour_comes_from_the_settings_and_is_stated(local_with):
    local = await local_with(reminders={"evening": "18:30"})
    assert "2027-01-08 18:30: bins\nYou gave no hour, so I took 18:30" in await local.say(
        "#remind this evening bins"
    )


async def test_alarms_timers_and_appointments_need_no_subject_or_verb(local_with):
    local = await local_with(owner={"lang": "fr"})
    for sentence in (
        "réveille moi à 6h30",
        "minuteur 7 min",
        "rdv dentiste mardi 14h30",
        "préviens moi 1h avant",
    ):
        await local.say(sentence)
    assert rings(local) == {
        "Réveil": "01-09 06:30",
        "Minuteur": "01-08 10:07",
        "rdv dentiste": "01-12 13:30",
    }


@pytest.mark.parametrize(
    ("answer", "time"),
    [("yes", "01-21 14:30"), ("the day before at 6pm", "01-20 18:00"), ("no", None)],
)
async def test_a_pasted_text_with_a_date_is_kept_and_a_reminder_is_offered(local, answer, time):
    pasted = "Fwd: Dear patient,\nYour scan is on 21 January at 2:30pm. Please bring this letter."
    assert "Shall I remind you on Thursday 2027-01-21 14:30?" in await local.say(pasted)
    assert rings(local) == {} and len(await local.call("memory.list")) == 1
    await local.say(answer)
    assert list(rings(local).values()) == [time] * (time is not None)


async def test_on_request_it_rings_until_it_is_done(local):
    assert "every 15 minutes" in await local.say("#remind 11:00 pills, every 15 min until done")
    await local.advance(HOUR + 31 * MINUTE)
    assert rung(local) == ["🔔 pills"] * 3
    await local.say("#done")
    await local.advance(DAY)
    assert len(rung(local)) == 3


async def test_insisting_has_an_end_and_starts_afresh_at_the_next_ring(local_with):
    local = await local_with(reminders={"insist_times": 2})
    await local.say("#remind every day 11:00 pills until done")
    await local.advance(2 * DAY)
    assert rung(local) == ["🔔 pills"] * 6


async def test_a_reply_to_a_ring_puts_it_off_and_done_spares_the_next(local):
    await local.dm("#remind every day 11:00 pills")
    await local.advance(HOUR)
    await local.dm("in 10 min", reply_to=local.messages[-1].event.id)
    assert rings(local, 2) == {"pills": "01-08 11:10, 01-09 11:00"}
    await local.dm("#done")
    assert rings(local, 1) == {"pills": "01-09 11:00"}


async def test_the_agenda_shows_each_ring_of_a_day_or_a_week(local):
    for request in ("every day 8am and 8pm pills", "Monday 3pm dentist", "1 February 9am rent"):
        await local.say(f"#remind {request}")
    assert (
        await local.say("#agenda Monday")
        == "📋 Monday 2027-01-11:\n08:00 pills (#1)\n15:00 dentist (#2)\n20:00 pills (#1)"
    )
    week = await local.say("#agenda next week")
    assert (week.count("pills"), week.count("dentist"), week.count("rent")) == (14, 1, 0)
    assert "cannot read" in await local.say("#agenda whenever")
    assert "2027-01-11 15:00" in await local.say("when is the dentist?")


async def test_the_calendar_file_has_the_same_rings(local):
    await local.say("#remind every other Monday 9am choir; bring 2,5 m of " + "é" * 60)
    await local.say("#skip 1 25 January")
    export = exporting.export(local.context("reminders"))
    calendar = export.files["reminders.ics"]
    assert all(len(line.encode()) <= 75 for line in calendar.split("\r\n"))
    lines = calendar.replace("\r\n ", "").split("\r\n")
    assert "SUMMARY:choir\\; bring 2\\,5 m of " + "é" * 60 in lines
    rule = rrulestr(
        "\n".join(each for each in lines if each.startswith(("DTSTART", "RRULE", "EXDATE")))
    )
    assert [f"{each:%Y-%m-%d %H:%M}" for each in rule[:10]] == export.records[0]["rings"]


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (("second", 5400, "2027-01-01T09:00:00+01:00", [], 0), "01-08 11:00, 01-08 12:30"),
        (("day", 3, "2027-01-01T09:00:00", [], 0), "01-10 09:00, 01-13 09:00"),
        (("week", 2, "2026-12-28T19:00:00", [0, 4], 0), "01-11 19:00, 01-15 19:00"),
        (("month", 1, "2026-12-31T09:00:00", [], 31), "01-31 09:00, 02-28 09:00"),
        (("month", 12, "2024-02-29T09:00:00", [], 29), "02-28 09:00, 02-29 09:00"),
    ],
)
async def test_a_series_stored_by_the_first_release_rings_as_before(local, stored, expected):
    rule = dict(zip(("unit", "interval", "start", "weekdays", "day"), stored, strict=True))
    local.db.insert("reminders", text="old", recurrence=json.dumps(rule), due=local.clock() - 1)
    local.owner.start_features()
    assert rings(local, 2) == {"old": expected}


async def test_a_question_left_open_by_the_first_release_can_be_answered(local):
    question = setting.Question([("tomorrow dentist", local.clock())], [], wants_subject=False)
    with local.db.transaction():
        local.context("reminders").notify(
            local.context("reminders").ask("When?", setting.complete, question)
        )
    await local.dm("3pm")
    assert rings(local) == {"dentist": "01-09 15:00"}


@pytest.mark.parametrize("restarts", [True, False])
async def test_after_a_start_a_year_ahead_every_reminder_is_back_at_its_time(tmp_path, restarts):
    async with run_local(tmp_path / "home") as local:
        await local.say("#remind every day 19:00 pills")
        await local.say("#remind Monday 9am dentist")
        right, local.clock.now = local.clock(), local.clock() + 365 * DAY
        await local.advance(1)
        assert len(local.notices) == 2
        local.clock.now = right
        if not restarts:
            await local.advance(1)
            assert rings(local, 1) == {"pills": "01-08 19:00", "dentist": "01-11 09:00"}
    async with run_local(tmp_path / "home", phone=local.phone, clock=local.clock) as local:
        await local.advance(3 * DAY)
        assert rung(local)[2:] == ["🔔 pills"] * 3 + ["🔔 dentist"]


@pytest.mark.parametrize("wrong", [datetime.fromisoformat("1970-01-02T00:00Z").timestamp(), None])
async def test_a_clock_that_starts_behind_rings_nothing_twice(local, wrong):
    await local.say("#remind every day 11:00 pills")
    await local.say("#remind 11:00 tea")
    await local.advance(HOUR + 20 * MINUTE)
    right, local.clock.now = local.clock(), wrong or local.clock() - HOUR
    await local.advance(1)
    local.clock.now = right
    await local.advance(DAY)
    assert rung(local) == ["🔔 pills", "🔔 tea", "🔔 pills"]


async def test_a_move_that_changes_nothing_is_asked_about(local):
    await local.say(WEEKLY)
    assert (await local.say("#move 1 19:00")).startswith("🤔 “choir” already rings on Monday")


@pytest.mark.parametrize(
    ("again", "ring"),
    [
        ("and remind me at 4pm to dry the kit", "2027-01-09 16:00"),
        ("remind me the same on Thursday too", "2027-01-14 14:00"),
        ("remind me the same thing next week too", "2027-01-16 14:00"),
        ("remind me Thursday at the same time to dry the kit", "2027-01-14 14:00"),
    ],
)
async def test_a_second_reminder_takes_from_the_first_what_it_leaves_out(local, again, ring):
    await local.say("#remind tomorrow 2pm wash the kit")
    reply = (await local.say(again)).splitlines()[0]
    assert reply.startswith("✅ Reminder 2")
    assert ring in reply
    assert reply.endswith("the kit")


@pytest.mark.parametrize(
    ("lang", "sentence", "subject"),
    [
        ("fr", "Ayez l'obligeance de me rappeler lundi à 9h de poster le colis", "poster le colis"),
        ("es", "hágame acordar el lunes a las 9 de pagar la luz, muchas gracias", "pagar la luz"),
        (
            "en",
            "give me a buzz on Monday at 9am to post the parcel, many thanks",
            "post the parcel",
        ),
    ],
)
async def test_the_words_that_ask_are_no_part_of_the_text(local, lang, sentence, subject):
    await local.say(f"#lang {lang}")
    setting.remind(local.context("reminders"), sentence, tagged="")
    assert rings(local) == {subject: "01-11 09:00"}
