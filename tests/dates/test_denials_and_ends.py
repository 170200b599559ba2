"""Days that are denied, and the rest of a period. It is Tuesday 2027-03-09 at 10:00."""

import pytest

from bro.language import dates
from tests.dates.support import TUESDAY, cases, plan, rings

THURSDAY_AT_SIX = {
    "03-11 18:00": "es a las 18 pero no hoy, pasado mañana | es no hoy, pasado mañana a las 18"
    "| es a las 18 no mañana sino el jueves | es a las 18, mañana no, el jueves"
    "| es ni hoy ni mañana, el jueves a las 18 | es el jueves no a las 17 sino a las 18"
    "| es a las 18, hoy no puedo, el jueves"
    "| en at 6pm not today, the day after tomorrow | en not tomorrow, Thursday at 6pm"
    "| en at 6pm not tomorrow but Thursday | en at 6pm not Wednesday, Thursday"
    "| en not today or tomorrow, Thursday 6pm | en tomorrow at 6pm. Not tomorrow, Thursday"
    "| en at 6pm, not tomorrow, the day after | en not the 10th, the 11th at 6pm"
    "| en at 6pm, today won't work, Thursday"
    "| fr à 18h pas demain, jeudi | fr pas demain mais jeudi à 18h"
    "| fr à 18h, pas le mercredi, le jeudi | fr demain à 18h, non pas demain, jeudi"
    "| fr pas aujourd'hui ni demain, jeudi 18h | fr n'oublie pas jeudi à 18h",
}


@pytest.mark.parametrize(("lang", "text", "meant"), cases(THURSDAY_AT_SIX))
def test_the_day_that_replaces_a_denied_one_rings_once(lang, text, meant):
    assert rings(plan(f"{text} yoga", lang), 1) == [meant, "end"]


OFFERED = {
    "2027-03-10 18:00": "en at 6pm not today | fr à 18h mais pas aujourd'hui"
    "| es a las 18 yoga, hoy no | en at 6pm yoga, I can't today",
    "2027-03-19 18:00": "en Friday 6pm yoga, not this week"
    "| es el viernes a las 18, pero no esta semana",
}


@pytest.mark.parametrize(("lang", "text", "offered"), cases(OFFERED))
def test_a_denied_day_with_no_other_is_asked_about(lang, text, offered):
    with pytest.raises(dates.UnclearTime) as doubt:
        plan(text, lang)
    assert list(doubt.value.choices) == [offered]


ASKED = {
    "denial": "en Friday 6pm, not this one | fr vendredi 18h, pas celui-ci, le suivant"
    "| es el viernes a las 18, pero no este | en tomorrow at 8, not in the morning"
    "| en on the 12th, not March, April, at 6pm | fr à 18h yoga, plus demain mais jeudi"
    "| en every day 8am but not today, tomorrow | en at 6pm yoga, never on Sunday"
    "| fr demain yoga, si tu me le dis pas à 7h15 je le rate",
    "end": "en every Sunday 6pm cook for the rest of the week"
    "| en plan the rest of the week every Monday at 9am"
    "| en every day at 8am for the rest of the summer",
    "included": "en daily 8am until Friday (Friday included)"
    "| fr chaque jour à 8h jusqu'à vendredi, jeudi exclu",
    "weekend": "fr 7h05 du lundi au vendredi, pas la fin de semaine",
    "rhythm": "es a las 20 enviar el informe diario",
}


@pytest.mark.parametrize(("lang", "text", "kind"), cases(ASKED))
def test_what_may_mean_two_things_is_asked_about(lang, text, kind):
    with pytest.raises(dates.UnclearTime):
        plan(text, lang)


def test_an_answer_may_deny_a_day_too():
    when = dates.extract("at 6pm", "en").amended(dates.answer("Thursday, not tomorrow", "en"))
    assert rings(dates.plan(when, TUESDAY, "en"), 1) == ["03-11 18:00", "end"]


SERIES = {
    "03-10 08:00, 03-11 08:00": "es diario a las 8 | es tomar la pastilla diario a las 8"
    "| es a las 8 diario | es diario tomar la pastilla a las 8",
    "03-10 08:00, 03-12 08:00": "es cada día a las 8, no los jueves | es c/2 días a las 8"
    "| es cada día a las 8 yoga, los jueves no | en at 8am for 5 days but not Thursday"
    "| en at 8am but not on Thursdays | fr tous les jours 8h, pas le jeudi ni le dimanche",
}


@pytest.mark.parametrize(("lang", "text", "meant"), cases(SERIES))
def test_a_series(lang, text, meant):
    assert rings(plan(text, lang), 2) == meant.split(", ")


LAST_RINGS = {
    "03-31 08:00": "es diario a las 8 lo que queda de marzo | es diario a las 8 de aquí a fin de mes"
    "| es cada día a las 8 yoga lo que queda de marzo | en daily 8am for the rest of the quarter"
    "| en for the rest of the month, remind me every day at 8am"
    "| en every day at 8am for the remaining days of March"
    "| fr tous les jours à 8h le reste du mois | fr tous les jours à 8h d'ici la fin du mois",
    "03-14 08:00": "es cada día a las 8 durante lo que queda de semana"
    "| en at 8am for the rest of the week | fr chaque jour à 8h pour le reste de la semaine",
    "12-27 08:00": "fr chaque lundi 8h pour le restant de l'année"
    "| es los lunes a las 8 el resto del año | en Mondays 8am for the remainder of 2027",
    "03-09 23:00": "en every hour for the rest of the day | es cada hora lo que queda del día"
    "| fr toutes les heures le reste de la journée",
}


@pytest.mark.parametrize(("lang", "text", "last"), cases(LAST_RINGS))
def test_the_rest_of_a_period_ends_a_series(lang, text, last):
    assert rings(plan(text, lang), 60)[-2:] == [last, "end"]


SUBJECTS = {
    "plan the rest of the week": "en plan the rest of the week tomorrow at 9am"
    "| en tomorrow at 9am plan the rest of the week",
    "enviar el informe diario": "es enviar el informe diario mañana a las 9",
    "comprar el diario": "es comprar el diario a las 9 de la mañana",
    "tell Bob it is not Friday": "en tomorrow 9am tell Bob it is not Friday",
    "no olvidar el pan": "es mañana no olvidar el pan a las 9",
}


@pytest.mark.parametrize(("lang", "text", "subject"), cases(SUBJECTS))
def test_a_subject_may_hold_the_same_words(lang, text, subject):
    assert rings(plan(text, lang), 1) == ["03-10 09:00", "end"]
    assert dates.extract(text, lang).rest == subject


REPEATED_ENDS = {
    "03-10 08:00, 03-11 08:00, end": "en daily 8am until Thursday, Thursday included"
    "| en daily 8am until March 11, including the 11th"
    "| fr chaque jour à 8h jusqu'à jeudi, jeudi inclus"
    "| es cada día a las 8 hasta el jueves, incluido el jueves",
}


@pytest.mark.parametrize(("lang", "text", "meant"), cases(REPEATED_ENDS))
def test_an_end_that_is_said_again_is_the_same_end(lang, text, meant):
    assert rings(plan(text, lang), 3) == meant.split(", ")


TOLD = {
    "decir que no voy ni hoy ni mañana": "es a las 18 decir que no voy ni hoy ni mañana",
    "dire à Paul que je viens pas demain": "fr à 18h dire à Paul que je viens pas demain",
    "tell Ana I can't do Monday": "en at 6pm tell Ana I can't do Monday",
    "tell Ana sorry, I can't do Monday": "en at 6pm tell Ana sorry, I can't do Monday",
    "decir a Ana que los lunes no": "es a las 18 decir a Ana que los lunes no"
    "| es cada día a las 18 decir a Ana que los lunes no",
    "dire que je viens jamais le lundi": "fr chaque jour à 8h dire que je viens jamais le lundi",
}


@pytest.mark.parametrize(("lang", "text", "subject"), cases(TOLD))
def test_a_denial_that_the_subject_may_say_stays_in_it_and_is_asked_about(lang, text, subject):
    assert dates.extract(text, lang).rest == subject
    with pytest.raises(dates.UnclearTime):
        plan(text, lang)
