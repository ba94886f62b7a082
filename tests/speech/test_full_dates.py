from datetime import date

import pytest

from midcall.speech import hear_date, hear_past_date
from tests.speech.test_when import rows

TODAY = date(2027, 3, 1)
BORN = """
    en | GB | 15.05.1985                                 | 1985-05-15
    en | GB | 1985-05-15                                 | 1985-05-15
    en | GB | 1985-05-15T00:00:00Z                       | 1985-05-15
    en | GB | 19850515                                   | 1985-05-15
    en | GB | 15051985#                                  | 1985-05-15
    en | GB | fifteenth of May eighty-five               | 1985-05-15
    en | GB | fifteen five eighty-five                   | 1985-05-15
    en | GB | the 15th of the 5th 1985                   | 1985-05-15
    en | US | I was born on May 15th, nineteen eighty-five | 1985-05-15
    en | GB | the first of June thirty-five              | 1935-06-01
    en | GB | 3 June oh four                             | 2004-06-03
    en | GB | 7/5/1985                                   | 1985-05-07
    en | US | 7/5/1985                                   | 1985-07-05
    en | CA | 7/5/1985                                   | 1985-05-07, 1985-07-05
    nl | NL | vijftien mei negentien vijfentachtig       | 1985-05-15
    de | DE | am fünfzehnten Mai neunzehnhundertfünfundachtzig | 1985-05-15
    de | DE | fünfzehnter fünfter fünfundachtzig         | 1985-05-15
    fr | FR | le quinze mai quatre-vingt-cinq            | 1985-05-15
    it | IT | il quindici maggio dell'ottantacinque      | 1985-05-15
    es | ES | el quince de mayo del ochenta y cinco      | 1985-05-15
"""


@pytest.mark.parametrize(("code", "country", "text", "readings"), rows(BORN))
def test_a_date_of_birth_is_heard(code, country, text, readings):
    expected = [date.fromisoformat(each) for each in readings.split(", ")]
    assert hear_past_date(text, TODAY, code, country) == expected


@pytest.mark.parametrize(
    "text", ["0085-05-15", "0", "", "15 May", "1985", "30.02.1985", "00000000", "2028-01-01"]
)
def test_what_is_no_whole_past_date_is_not_understood(text):
    assert hear_past_date(text, TODAY, "en") == []


def test_a_date_that_was_taken_back_is_not_heard():
    assert hear_past_date("15 May 1985, no sorry, 1986", TODAY, "en") == []


def test_a_date_that_may_lie_ahead_keeps_its_century():
    assert hear_date("1 June 35", TODAY, "en") == [date(2035, 6, 1)]
