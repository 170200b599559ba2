"""Offsets from UTC, and abbreviations with their dots. It is Tuesday 2027-03-09 10:00 in Paris."""

import pytest

from bro.language import dates
from tests.dates.support import TUESDAY, cases, plan, rings

READ = {
    # Offsets
    "03-10 04:30": "en tomorrow 9:00 UTC+5:30 | en tomorrow 9am UTC +0530 | en tomorrow 9am UTC+5.5"
    "| en tomorrow 9 a.m. (GMT+05:30) | fr demain 9h UTC+5h30 | es mañana a las 9 UTC+530"
    "| en 2027-03-10 09:00+05:30 | en 9am UTC+5:30 on Mar. 10",
    "03-10 13:00": "en tomorrow 9am GMT-3 | en tomorrow 9am -0300 | en tomorrow 9:00 -03:00"
    "| fr demain 9h (UTC moins 3) | es mañana a las 9 hs. (UTC-3) | en 2027-03-10 09:00:00 -0300",
    "03-10 08:00": "en tomorrow 9:00 +02:00 | fr demain 9h UTC+2h | en tomorrow 9am G.M.T.+2"
    "| es mañana a las 9 UTC más dos",
    "03-10 10:00": "fr demain 9h h. de Londres",
    "03-10 09:00": "en tomorrow 9:00-10:00 | en 2027-03-10 09:00-10:00",
    # Lengths
    "03-26 10:00": "fr dans 2 sem. et 3 j | fr dans 2 sem. + 3 j. | en in 2 wks. & 3 d."
    "| es en 2 sem. y 3 d.",
    "03-09 11:30": "fr dans 1 h. 30 min. | en in 1 hr. and 30 mins. | es en 1 h. y 30 min."
    "| en in 1 hr. and a half | en in approx. 90 mins.",
    "05-12 10:00": "en in 2 mos. and 3 days",
    # Dates
    "2028-03-10 09:00": "en Fri. Mar. 10, 2028 | en 10 Mar. 2028 9am | en Mar. 10th., 2028, 9am"
    "| fr ven. 10 mars 2028 à 9 h. | es vie., 10 de mzo. de 2028 a las 9",
    "2028-03-10 17:00": "en Fri., Mar. 10, 2028 at 5 p.m.",
    "03-11 09:00": "fr apr.-demain à 9h | es pdo. mañana a las 9",
    "03-15 09:00": "fr lun. proch. à 9h | es el próx. lun. a las 9",
    "03-10 15:00": "fr demain apr.-midi à 3h",
}


@pytest.mark.parametrize(("lang", "text", "meant"), cases(READ))
def test_it_is_read_whole(lang, text, meant):
    assert rings(plan(f"{text} yoga", lang), 1) == [meant, "end"]
    assert dates.extract(f"{text} yoga", lang).rest == "yoga"


ASKED = {
    "zone": "en tomorrow 9am UTC+5:75 | en tomorrow 9am CET+1 | en tomorrow 9am E.S.T."
    "| en tomorrow 22:00-03:00 | en tomorrow 9am +5:30 | en tomorrow 9am yoga UTC+2"
    "| es mañana a las 9 yoga, hora de México | en tomorrow 9am yoga, London time",
    "length": "en in 3 days and 2 weeks | en in 1 yr. 2 mo. 3 wks. 4 d. | fr dans 1 an, 2 m.",
    "year": "en Fri Mar 10 17:00:00 2028 | en 3 May - 2028, 5pm",
    "abbreviation": "en tomorrow aft. at 7 | en Wedn. 5pm | es el 4 de sbre. a las 9"
    "| fr demain a.-m. à 3h | es el 4 de set. a las 9",
}


@pytest.mark.parametrize(("lang", "text", "kind"), cases(ASKED))
def test_what_is_not_sure_is_asked_about(lang, text, kind):
    with pytest.raises(dates.UnclearTime) as doubt:
        plan(f"{text} yoga", lang)
    assert doubt.value.key == "time_unread"


SUBJECTS = {
    "fix the UTC bug": "en tomorrow 9am fix the UTC bug",
    "move the server to UTC": "en tomorrow 9am move the server to UTC",
    "call +33 6 12 34 56 78": "en tomorrow 9am call +33 6 12 34 56 78",
    "comprar 1 set de toallas": "es a las 18 comprar 1 set de toallas",
    "ir a c/ 2 de Mayo": "es mañana a las 9 ir a c/ 2 de Mayo",
    "20 pushups": "en in 5 min. 20 pushups",
}


@pytest.mark.parametrize(("lang", "text", "subject"), cases(SUBJECTS))
def test_a_subject_stays_whole(lang, text, subject):
    mention = dates.extract(text, lang)
    assert (mention.unread, mention.rest) == ("", subject)


def test_tomorrow_is_asked_about_where_it_has_already_begun():
    with pytest.raises(dates.UnclearTime) as doubt:
        plan("tomorrow 9am UTC+5:30", "en", TUESDAY.replace(hour=22))
    assert list(doubt.value.choices) == ["2027-03-10 04:30", "2027-03-11 04:30"]
