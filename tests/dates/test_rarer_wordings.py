"""Rarer wordings, words left beside a time, and corrections. It is Tuesday 2027-03-09 at 10:00."""

import pytest

from bro.language import dates
from tests.dates.support import TUESDAY, cases, plan, rings

READ = {
    # Notations
    "04-08 09:00": "en 2027-W14-4 | en 2027W144 | en Thursday in week 14 | fr semaine 14, jeudi"
    "| es el jueves de la semana 14 | fr 8.IV.2027 | en April 8 '27 | fr J+30 à 9h | en 2027 04 08"
    "| en day 98 of this year",
    "2028-01-11 09:00": "en week 2 Tuesday",
    "04-08 16:45": "en 20270408T1645 | fr 20270408T144500Z | es el 8 de abril a las 16'45",
    "03-09 12:00": "en +2h | fr maintenant + 2h | en 1100Z | es en ciento veinte minutos",
    # Quarters
    "03-31 09:00": "en end of the quarter | fr le dernier jour du trimestre | es el último de mes",
    "04-01 09:00": "en first day of next quarter | fr début du trimestre prochain | en start of Q2",
    # Weeks from a day
    "03-24 09:00": "fr demain en quinze | es mañana en 15 días | en two weeks tomorrow",
    "03-11 10:00": "en this time the day after tomorrow | es pasado mañana a estas horas",
    "04-09 10:00": "en same time next month | fr le mois prochain à la même heure",
    "03-21 09:00": "en the last Sunday before Easter",
    "03-14 09:00": "en two Sundays before Easter",
    # Hours
    "03-09 16:00": "en around 4 | en 4 on the dot | fr sur le coup de 16h | es al filo de las 4"
    "| en after lunch at 4 | es a las 4 del día",
    "03-09 15:50": "en ten til four | es diez pa las cuatro | fr 15 h 50 min 10 s | en fifteen fifty hours",
    "03-10 07:00": "en tomorrow at 7 bins | es mañana a las 7 pastillas | es esta madrugada a las 7",
    "03-14 03:00": "fr la nuit de samedi à dimanche à 3h | es la noche del sábado al domingo a las 3",
    "03-09 11:50": "en in 2 hours minus 10 minutes | fr dans deux heures moins dix | es en hora y 50",
    "03-09 10:15": "fr ds 1/4 d'h | en in 10 minutes, no, 15 | es en 5 min, perdón, 15 min",
    "03-09 10:40": "en pasta, 40 min, buzz me",
    # Corrections inside a message
    "03-12 17:00": "en Friday at 5pm, not today | fr vendredi 17h, pas jeudi",
    "03-10 21:00": "en remind me tomorrow at 8pm no 9 | fr demain 20h, non attends, 21h"
    "| es mañana a las 8 de la noche llamar a Eva, digo, a las 9",
    # The event is context, and the time is beside the verb that asks
    "03-10 18:00": "en essay due Monday so holler at me Wednesday 6pm"
    "| es el examen es el viernes, escríbeme mañana a las 18 | fr train samedi 9h, appelle-moi demain 18h",
    "03-18 18:00": "en the gala is a week on Friday, remind me the day before at 6pm",
    "03-19 19:00": "fr vendredi en huit je dîne dehors, préviens-moi à 7h ce soir-là",
}


@pytest.mark.parametrize(("lang", "text", "meant"), cases(READ))
def test_one_ring(lang, text, meant):
    assert rings(plan(text, lang), 1) == [meant, "end"]


SERIES = {
    "03-09 21:00, 03-10 07:00, 03-10 21:00": "fr chaque jour le matin à 7h et le soir à 9h"
    "| en mornings at 7 and evenings at 9 | es a diario por la mañana a las 7 y por la noche a las 9",
    "03-11 07:00, 03-16 07:00, 03-18 07:00": "en t/th 7am | fr ma/je 7h | es ma/ju a las 7",
    "03-12 07:00, 03-15 07:00, 03-16 07:00": "en mon-fri 7am from Friday | es L-V a las 7 desde el viernes",
    "03-13 08:00, 03-14 08:00, 03-20 08:00": "en at weekends, Saturday and Sunday, 8am",
    "03-20 09:00, 04-20 09:00": "es cada día 20 | es los días 20 de cada mes",
    "03-10 22:00, 03-11 22:00": "es desde mañana y durante 4 días, a las 22h",
    "03-11 07:00, 03-12 07:00": "fr cinq jours d'affilée à partir de jeudi 7h",
    "03-20 10:00, 04-20 10:00": "es el día 20, mes a mes, a las 10",
    "03-26 09:00, 06-25 09:00, 09-24 09:00": "en the last Friday of every quarter",
    "04-01 09:00, 07-01 09:00": "fr chaque début de trimestre | es el primer día de cada trimestre",
}


@pytest.mark.parametrize(("lang", "text", "meant"), cases(SERIES))
def test_a_series(lang, text, meant):
    expected = meant.split(", ")
    assert rings(plan(text, lang), len(expected)) == expected


LEFT_BESIDE = {
    "zone": "en Friday 9am WAT | en 2pm Asia/Dhaka | fr lundi 9h HAR | es el lunes 10 am hora Caribe"
    "| en 9am Sao Paulo time | es mañana 10 am (Chile)",
    "number": "fr lundi en douze à 18h | en in 10 minutes no 25 tea | en Monday three weeks",
    "negation": "es a las 18, el viernes, no hoy,",
    "spelling": "en this evng at 11 | es esta nxe a las 11",
    "rhythm": "en always remind me on Friday at 9am | fr lundi 9h piqûre trois semaines de suite",
    "length": "en 9am plus 2 hours | en Friday noon less 2 hours",
    "day": "fr le mardi du Salon à 18h | en the Monday of Fair week | es el otro lunes"
    "| es el jueves no, el siguiente | es requetepasado mañana | fr le 3e trimestre",
}


@pytest.mark.parametrize(("lang", "text", "kind"), cases(LEFT_BESIDE))
def test_a_word_left_beside_the_time_is_asked_about(lang, text, kind):
    with pytest.raises(dates.UnclearTime) as doubt:
        plan(f"{text} yoga", lang)
    assert doubt.value.key == "time_unread"


SUBJECTS = {
    "MOT": "en tomorrow 9am MOT",
    "no 5 bus": "en tomorrow at 9am no 5 bus",
    "look at 3 houses": "en look at 3 houses tomorrow",
    "size s/m/l": "en size s/m/l tomorrow",
    "de regar": "es el sábado de regar",
}


@pytest.mark.parametrize(("lang", "text", "subject"), cases(SUBJECTS))
def test_a_subject_that_looks_like_such_a_word_is_not(lang, text, subject):
    mention = dates.extract(text, lang)
    assert (mention.unread, mention.rest) == ("", subject)


CORRECTED = {
    "03-11 20:00": "fr non, du soir | es de la noche, perdón | en sorry, in the evening | en pm"
    "| en the 8am one, put it at 8pm | en 8am -> 8pm | fr pas 8h, 20h",
    "03-11 19:00": "fr le soir plutôt",
    "03-11 08:15": "es y cuarto | fr et quart plutôt | en make it quarter past | en +15 min",
    "03-11 07:45": "es no, menos cuarto | en quarter to | fr 15 min + tôt | en -15min",
    "03-11 09:00": "en no nine | en 9 not 8 | fr je finis à 8h donc 9h | fr même jour, 9h"
    "| es pásalo a las 9 que a las 8 tengo médico | en move it to 9 because I finish at 8",
    "03-15 08:00": "en not Thursday, Monday, same time | fr lundi plutôt, jeudi j'ai piscine"
    "| es al lunes, misma hora, porque el jueves viajo | en thu → mon | es no el jueves sino el lunes",
}


@pytest.mark.parametrize(("lang", "text", "meant"), cases(CORRECTED))
def test_a_correction(lang, text, meant):
    thursday = dates.Plan(TUESDAY.replace(day=11, hour=8))
    change = dates.change(text, lang)
    assert rings(dates.revised(thursday, change, TUESDAY, lang, dates.UsualHours()), 1)[0] == meant


def test_a_bare_number_is_a_change_and_no_span():
    change = dates.change("sorry, forty five", "en")
    assert (change.number, change.is_bare) == (45, True)
    assert not dates.change("the code is 45", "en").is_bare
    assert dates.spans("sorry, 45", "en") == []


def test_minutes_alone_are_a_span_only_as_a_whole_message():
    assert [each.kind for each in dates.spans("mejor y cuarto", "es")] == ["hour"]
    assert dates.spans("compra kilo y cuarto", "es") == []


OLD_HOURS = {
    5: "en shift the 5pm one to 7pm | en the 5 o'clock one, make it 7 | es la de las 5 pásala a las 7",
    17: "fr celui de 17h, passe-le à 19h",
}


@pytest.mark.parametrize(("lang", "text", "hour"), cases(OLD_HOURS))
def test_a_correction_may_name_the_old_hour_first(lang, text, hour):
    change = dates.change(text, lang)
    assert (change.old.hour, change.to.hour % 12) == (hour, 7)
