"""Each kind of wording, with its right value. All are said on Tuesday 2027-03-09 at 10:00."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bro.language import dates
from tests.dates.support import TUESDAY, cases, plan, rings

ONCE = {
    # Days in words, holidays, texting forms and slips
    "06-01 18:00": "fr premier juin à 18h | en the first of June at 6pm | es primero de junio a las 18",
    "04-04 18:00": "en the fourth of April at 6pm | fr le quatre avril à 18h | en april 4th, 6 p.m.",
    "06-06 18:00": "es el seis de junio a las 18:00",
    "03-28 18:00": "fr Pâques à 18h | en Easter at 6pm | es domingo de Pascua a las 18:00",
    "11-26 09:00": "en black friday | en the day after Thanksgiving",
    "12-24 20:00": "es nochebuena a las 8 de la noche | fr la veille de Noël à 20h | en xmas eve 8pm",
    "03-10 18:00": "fr 2main 18h | en 2moro 6pm | es mñn a las 18 | fr demian 18h | en tommorrow 6pm"
    "| fr demain soir appeler Ana à 18h | fr demain 9h non 18h | fr demain à 18h avant de partir"
    "| fr demain 18h après le travail | fr demain, 18 h 00 | en tomorrow at 18 hrs",
    # Other spellings
    "12-29 18:00": "en 29.12 at 18:00 | fr 29.12 à 18h | es 29-12 a las 18:00 | en dec/29 6pm",
    "06-13 18:42": "en 2027.06.13 18:42 | fr 13 juin 2027 à 18 h 42 | es 13 de junio de 2027 a las 18:42",
    "03-16 15:00": "fr mardi 16 à 15 heures | en Tuesday the 16th at 3pm | es martes 16 a las 15",
    "03-09 23:30": "en 1130pm | en half eleven tonight | es once y media de la noche",
    "03-09 19:00": "en 7p | fr ce soir | en this evening | es a las 7 de la tarde",
    "03-10 17:30": "en tomorrow 1730 | fr demain 17h30 | es mañana 17.30h",
    "03-10 07:00": "en 7 tomorrow morning | en wake me at 7 | es mañana temprano | fr réveil 7h",
    "03-09 21:00": "en 9 tonight | es esta noche | fr ce soir 9h",
    # Minutes in words, and fractions
    "03-10 08:20": "en twenty past 8 tomorrow | fr demain huit heures vingt | es mañana a las ocho y veinte",
    "03-09 11:40": "fr midi moins vingt | en twenty to noon | es a las doce menos veinte",
    "03-09 20:30": "es 8 de la noche y media | fr huit heures et demie du soir",
    "03-09 11:15": "en in an hour and a quarter | fr dans une heure et quart | es en una hora y cuarto",
    "03-09 11:30": "en in 1 and a half hours | fr dans 1h30 | es en hora y media | fr minuteur pour 1h30",
    "03-09 10:45": "fr dans trois quarts d'heure | en in 3/4 of an hour | es en tres cuartos de hora",
    "03-09 10:30": "en 1/2 h | fr d'ici une demi-heure | es en media hora | en wake me in 30",
    "03-09 10:07": "en 7 min timer | fr minuteur oeufs 7 minutes | es temporizador de 7 min",
    # Relative days
    "03-31 18:00": "fr à la fin du mois à 18h | en end of the month at 6pm | es a fin de mes a las 18:00",
    "03-22 09:00": "en the Monday after next | fr lundi en huit | en a week on Monday",
    "03-13 09:00": "fr ce week-end | en this weekend | es este finde",
    "2028-01-31 09:00": "fr fin janvier | en end of January | es a finales de enero",
    "03-17 09:00": "es el miércoles de la semana que viene | fr mercredi de la semaine prochaine"
    "| en Wednesday of next week | en in 6 business days | en two weeks before 31 March",
    "03-29 09:00": "en the last Monday of March | fr le dernier lundi de mars | es el último lunes de marzo",
    # Zones
    "03-15 09:00": "en Monday 9:00 cet | en Monday 8am London time | fr lundi 4h heure de New York",
    # A word of another language is only a word
    "03-09 17:00": "en call sam at 5pm | en at 5pm dim the lights | fr appeler Sam à 17h | en at 5",
    # Leads
    "03-11 16:20": "fr train jeudi 17h20, préviens moi 1h avant | en an hour before 5:20pm on Thursday"
    "| es el jueves a las 17:20, avísame una hora antes",
    "03-10 20:00": "fr vol jeudi 15h, rappelle-moi la veille à 20h"
    "| en I fly on Friday at 9am, remind me tomorrow at 8pm",
}


@pytest.mark.parametrize(("lang", "text", "meant"), cases(ONCE))
def test_one_ring(lang, text, meant):
    assert rings(plan(text, lang), 1) == [meant, "end"]


SERIES = {
    "03-10 08:00, 03-11 08:00, 03-12 08:00, 03-13 08:00, 03-15 08:00": "en every day except Sunday at 8am"
    "| fr tous les jours sauf le dimanche à 8h | es todos los días menos el domingo a las 8",
    "03-09 17:00, 03-10 09:00, 03-10 17:00": "en every day at 9am and 5pm | en daily at 9 and 5"
    "| fr chaque jour à 9h et 17h | es cada día a las 9 y a las 17",
    "03-09 17:00, 03-10 09:00, end": "en at 9am and 5pm | fr à 9h et à 17h",
    "03-11 09:00, 03-18 09:00, 03-25 09:00, 04-01 09:00, end": "en for the next 4 Thursdays"
    "| fr les 4 prochains jeudis | es los próximos 4 jueves | en every Thursday, 4 times"
    "| fr le jeudi, chaque semaine pendant 4 semaines | en Thursdays until April 1st",
    "03-16 09:00, 03-30 09:00, 04-13 09:00": "fr tous les 15 jours le mardi | fr un mardi sur deux"
    "| en every other Tuesday | es cada 15 días el martes | es un martes sí y otro no",
    "03-09 20:00, 03-10 08:00, 03-10 20:00, 03-11 08:00, 03-11 20:00, end": "fr tous les jours à 8h et 20h"
    " jusqu'au 11 mars | en 8am and 8pm daily until Thursday | es a las 8 y a las 20 hasta el 11",
    "03-10 08:00, 03-11 08:00, end": "fr tous les jours à 8h jusqu'au 11 mars | fr du 10 au 11 mars à 8h"
    "| en at 8am for 2 days from tomorrow | es desde mañana a las 8 durante dos días",
    "04-07 11:00, 05-05 11:00, 06-02 11:00": "en at 11am on the first Wednesday of the month"
    "| fr le premier mercredi du mois à 11h | es el primer miércoles de cada mes a las 11",
    "03-31 09:00, 04-30 09:00, 05-31 09:00, 06-30 09:00, 07-30 09:00": "en the last working day of"
    " each month | fr le dernier jour ouvré du mois",
    "03-15 09:00, 04-01 09:00, 04-15 09:00": "en on the 1st and 15th of every month"
    "| fr le 1er et le 15 de chaque mois | es el 1 y el 15 de cada mes",
    "03-09 12:00, 03-09 16:00, 03-10 08:00": "en every 4 hours from 8am to 6pm"
    "| fr toutes les 4 heures de 8h à 18h | es cada 4 horas entre las 8 y las 18",
    "03-11 14:00, 03-15 09:00, 03-18 14:00": "en every Monday at 9am and Thursday at 2pm",
    "03-10 19:00, 03-12 19:00, 03-15 19:00": "es lunes, miércoles y viernes a las 19 | en Mon Wed Fri 7pm",
    "03-10 09:00, 03-12 09:00": "en every day at 9 except March 11 | fr chaque matin sauf ce jeudi",
}


@pytest.mark.parametrize(("lang", "text", "meant"), cases(SERIES))
def test_a_series(lang, text, meant):
    expected = meant.split(", ")
    count = len(expected) - expected.count("end")
    assert rings(plan(text, lang), count) == expected


@pytest.mark.parametrize(
    ("lang", "text"),
    [("en", "every 2 hours on weekdays"), ("fr", "toutes les 2 heures en semaine")],
)
def test_hours_on_weekdays_leave_out_the_weekend(lang, text):
    friday_evening = TUESDAY.replace(day=12, hour=20)
    assert rings(plan(text, lang), 2, friday_evening) == ["03-12 22:00", "03-15 00:00"]


def test_a_course_of_medicine_ends_on_its_last_day():
    for hours, last in (("8h et 20h", "20:00"), ("8h", "08:00")):
        series = plan(f"tous les jours à {hours} jusqu'au 2 janvier", "fr").series
        assert dates.spell(series.last(TUESDAY)) == f"2028-01-02 {last}"


def test_a_series_is_stored_as_rfc_5545_rules():
    series = plan("the last Friday of every other month at 4pm until June 2028", "en").series
    assert series.to_json()["rules"] == [
        "DTSTART:20270326T160000\nRRULE:FREQ=MONTHLY;INTERVAL=2;BYDAY=FR;BYSETPOS=-1;UNTIL=20280630T235959"
    ]
    assert dates.Series.from_json(series.to_json()) == series


ASKED = {
    "time_missing": "en at once | en next week | fr bientôt | en an hour before",
    "time_unread": "en purim day at 6pm | en Monday 9am IST | en demain at 5pm call the bank"
    "| fr appeler sam à 17h | fr tous les jours à 8h sauf jours fériés | en before 11am"
    "| en every day at 8 until the exams | fr la semaine du 22 à 9h | en week 60 Monday 6pm"
    "| es mañana a las 9 y pico | en tomorrow 9am or 10 | fr samedi par le train de midi",
    "time_invalid": "fr mardi 5 à 15 heures | en 31 April",
    "time_ambiguous": "en twenty past 8 | en tomorrow at 3 | en EOD | es cena el viernes a las 9",
    "hours_missing": "en three times a day | fr 2 fois par jour à 8h",
    "series_empty": "en every Monday except Mondays",
}


@pytest.mark.parametrize(("lang", "text", "key"), cases(ASKED))
def test_what_is_unclear_is_asked(lang, text, key):
    with pytest.raises(dates.UnclearTime) as doubt:
        plan(text, lang)
    assert doubt.value.key == key


def test_a_weekday_that_does_not_fit_its_date_offers_the_days_that_do():
    with pytest.raises(dates.UnclearTime) as doubt:
        plan("mardi 5 à 15 heures", "fr")
    assert doubt.value.choices == ["2027-04-05 15:00", "2027-04-06 15:00", "2027-10-05 15:00"]
    assert (
        rings(plan("mardi 5 à 15 heures", "fr", TUESDAY.replace(month=9, day=20)), 1)[0]
        == "10-05 15:00"
    )


CHANGES = {
    "03-11 09:00": "fr non plutôt à 9h | en make it 9 | es mejor a las 9 | en 9am, not 5pm",
    "03-12 17:00": "fr vendredi | en from Thursday to Friday | es el viernes, no el jueves",
    "03-11 18:00": "fr une heure plus tard | en make it 6 | en push it by an hour | es retrásalo 1h",
    "03-11 16:30": "fr avance-le d'une demi-heure | en 30 min earlier | fr 16h30 au lieu de 17h",
    "03-18 17:00": "en same time next week | fr reporté au 18 | es pásalo al 18",
    "03-09 10:10": "fr dans 10 min | en again in 10",
}


@pytest.mark.parametrize(("lang", "text", "meant"), cases(CHANGES))
def test_a_correction_keeps_what_it_does_not_name(lang, text, meant):
    thursday = dates.Plan(TUESDAY.replace(day=11, hour=17))
    assert rings(dates.revised(thursday, dates.change(text, lang), TUESDAY, lang), 1)[0] == meant


PERIODS = {
    ("03-08 00:00", "03-15 00:00"): "fr j'ai quoi cette semaine | es esta semana",
    ("03-13 00:00", "03-15 00:00"): "fr ce week-end | en anything over the weekend?",
    ("03-10 12:00", "03-10 19:00"): "en tomorrow afternoon | es mañana por la tarde",
    ("04-01 00:00", "05-01 00:00"): "en in April | fr le mois prochain",
}


@pytest.mark.parametrize(("lang", "text", "meant"), cases(PERIODS))
def test_a_period(lang, text, meant):
    period = dates.period(text, TUESDAY, lang)
    assert (dates.spell(period.start)[5:], dates.spell(period.end)[5:]) == meant


def test_spans_point_into_the_text_as_it_was_typed():
    text = "Hier  à 21h, œufs 7 min ; après-demain, puis tous les lundis, ou dans 2 h"
    assert [(text[each.start : each.end], each.kind) for each in dates.spans(text, "fr")] == [
        *(("Hier", "day"), ("à 21h", "hour"), ("7 min", "length"), ("après-demain", "day")),
        *(("tous les lundis", "series"), ("dans 2 h", "delay")),
    ]


@pytest.mark.parametrize(
    "text",
    ["06.12.34.56.78", "https://example.org/2027/03/10", "router.js:88:14", "form A4", "may I"],
)
def test_what_only_looks_like_a_time_is_none(text):
    assert dates.spans(text, "en") == []


@pytest.mark.parametrize("piece", ["9h ", "lundi, ", "1 et ", "8h et "])
def test_a_text_that_is_all_dates_is_read_only_so_far(piece):
    assert len(dates.spans(piece * 1000, "fr")) < 500


def test_a_new_language_is_one_file_of_words(tmp_path):
    package = Path(dates.__file__).parents[2]
    shutil.copytree(package, tmp_path / "bro", ignore=shutil.ignore_patterns("learnt"))
    (tmp_path / "bro/language/locales/de").mkdir()
    (tmp_path / "bro/language/locales/de/dates.toml").write_text(
        'day_first = true\nplural_endings = []\n[words]\nat = "um"\nhours = "uhr"\n[days_ahead]\n1 = "morgen"'
    )
    script = "from bro.language.dates import *; m = extract('morgen um 9 Uhr', 'de'); print(m.days, m.hour)"
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stdout == "1 9\n", run.stderr
