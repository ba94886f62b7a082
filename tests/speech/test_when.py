from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from midcall.speech import contradicts, hear_when

ZONE = ZoneInfo("Europe/Amsterdam")
NOW = datetime(2027, 3, 1, 9, tzinfo=ZONE)  # a Monday


def when(short):
    """ "03-04" or "03-04 10:00", in 2027 unless the year is given."""
    iso = short if short[4] == "-" else f"2027-{short}"
    if " " in iso:
        return datetime.fromisoformat(iso).replace(tzinfo=ZONE)
    return date.fromisoformat(iso)


def rows(table):
    return [[cell.strip() for cell in row.split("|")] for row in table.strip().splitlines()]


READINGS = """
    en | Thursday at ten                          | 03-04 10:00, 03-04 22:00
    en | um, let's say THURSDAY at 2 p.m. please  | 03-04 14:00
    en | next Thursday                            | 03-04, 03-11
    en | Monday                                   | 03-01, 03-08
    en | Monday at 8 am                           | 03-08 08:00
    en | Thursday morning                         | 03-04
    en | half ten tomorrow morning                | 03-02 10:30
    en | quarter to twelve tonight                | 03-01 23:45
    en | tonight at one                           | 03-02 01:00
    en | Thursday at midnight                     | 03-04 00:00, 03-05 00:00
    en | tomorrow at oh nine hundred              | 03-02 09:00
    en | tomorrow 03:00 pm                        | 03-02 15:00
    en | at eight                                 | 03-01 20:00, 03-02 08:00
    en | 03/04                                    | 03-04, 04-03
    en | 13/04/27                                 | 04-13
    en | Apr-04-2028                              | 2028-04-04
    en | March twentieth, twenty twenty-eight     | 2028-03-20
    en | the 29th of February                     | 2028-02-29
    en | Thursday the 5th                         | 03-05, 08-05
    en | a week on Friday                         | 03-12
    en | the day after tomorrow                   | 03-03
    en | the last Friday of April                 | 04-30
    en | this weekend                             | 03-06, 03-07
    en | in an hour and a half                    | 03-01 10:30
    en | this time tomorrow                       | 03-02 09:00
    en | yesterday                                | 02-28
    en | three days ago                           | 02-26
    en | 2024-03-04                               | 2024-03-04
    en | 2027-03-29T07:00Z                        | 03-29 07:00, 03-29 09:00
    en | 2027-03-29T09:00+02:00                   | 03-29 09:00
    en | 2027-03-28T02:30                         | 03-28 02:30
    nl | donderdag om tien voor half elf          | 03-04 10:20, 03-04 22:20
    nl | morgenochtend half tien                  | 03-02 09:30
    nl | donderdagmorgen om 9                     | 03-04 09:00
    nl | doe maar overmorgen 14u30                | 03-03 14:30
    nl | donderdag over een week                  | 03-11
    nl | dinsdag in week 12                       | 03-23
    nl | zo 7 mrt                                 | 03-07
    nl | morgen zo rond 15 uur                    | 03-02 15:00
    nl | 03/04                                    | 04-03
    nl | 4-3-'28                                  | 2028-03-04
    de | morgen früh um halb elf                  | 03-02 10:30
    de | Freitagnachmittag dreiviertel drei       | 03-05 14:45
    de | ähm, am 4.3. um 14.30 Uhr bitte          | 03-04 14:30
    de | uebermorgen                              | 03-03
    de | übernächsten Dienstag                    | 03-09, 03-16
    it | giovedi sera alle nove meno un quarto    | 03-04 20:45
    it | venerdì 5 alle 15                        | 03-05 15:00
    it | domani a mezzogiorno e mezza             | 03-02 12:30
    it | l'8 aprile                               | 04-08
    fr | demain matin onze heures moins le quart  | 03-02 10:45
    fr | jeudi en huit à 14h30                    | 03-11 14:30
    fr | dans quinze jours                        | 03-15, 03-16
    fr | le vingt et un mars                      | 03-21
    es | mañana a las diez y media de la mañana   | 03-02 10:30
    es | a las diez de la mañana                  | 03-01 10:00
    es | pasado manana al mediodia                | 03-03 12:00
    es | el viernes de la semana que viene        | 03-12
"""
REFUSED = """
    en | Thursday 5 March
    en | February 30
    en | 2027-02-30
    en | 2027-W32-4
    en | 0001-01-01T00:00+14:00
    en | next week
    en | next week at ten
    en | not Thursday
    en | Thursday 2-4pm
    en | two to four
    en | after 3
    de | so
    en | tomorrow at 25:00
    en | two days after
    en | tomorrow in two hours
    en | please
    en |
    nl | na 3 uur
    nl | volgende week
    it | dalle 2 alle 4
    fr | de 14 à 16h
    es | lunes de 2 a 4
"""
CHECKS = """
    03-04 10:00      | Thursday at ten      | fits
    03-04 11:00      | Thursday at ten      | contradicts
    03-05 10:00      | Thursday at ten      | contradicts
    03-11 10:00      | Thursday at ten      | contradicts
    03-04            | Thursday at ten      | fits
    06-09 14:00      | 2 pm                 | fits
    06-09 02:00      | 2 pm                 | contradicts
    06-09            | 2 pm                 | fits
    03-02 16:45      | tomorrow             | fits
    03-03 16:45      | tomorrow             | contradicts
    03-04 09:30      | Thursday morning     | fits
    03-04 15:00      | Thursday morning     | contradicts
    03-02 01:00      | tonight at one       | fits
    03-02 00:30      | tonight              | fits
    03-10            | next week            | fits
    03-17            | next week            | contradicts
    04-14            | in April             | fits
    05-14            | in April             | contradicts
    02-25            | Thursday             | fits
    03-05            | Thursday 5 March     | contradicts
    03-04            | Thursday 5 March     | contradicts
    03-05            | Thursday the 5th     | contradicts
    2028-08-04       | the fourth of August | contradicts
    03-01 10:05      | in an hour           | fits
    03-01 12:00      | in an hour           | contradicts
    03-04 10:00      | 2027-03-04T09:00Z    | fits
    03-04 10:00      | 2027-03-05           | contradicts
    03-04 10:00      | whenever suits you   | fits
"""


@pytest.mark.parametrize(("code", "text", "readings"), rows(READINGS))
def test_every_reading_is_returned(code, text, readings):
    assert hear_when(text, NOW, code) == [when(each) for each in readings.split(", ")]


@pytest.mark.parametrize(("code", "text"), rows(REFUSED))
def test_what_names_no_single_day_or_time_has_no_reading(code, text):
    assert hear_when(text, NOW, code) == []


@pytest.mark.parametrize(("value", "text", "verdict"), rows(CHECKS))
def test_a_value_is_checked_against_what_the_words_state(value, text, verdict):
    assert contradicts(when(value), text, NOW, "en") is (verdict == "contradicts")


def test_an_hour_is_sixty_minutes_when_the_clocks_change():
    [heard] = hear_when("in one hour", when("03-28 01:30"), "en")
    assert heard.isoformat() == "2027-03-28T03:30:00+02:00"


def test_a_value_in_another_zone_is_checked_in_ours():
    assert not contradicts(datetime(2027, 3, 4, 9, tzinfo=UTC), "Thursday at 10 am", NOW, "en")


def test_long_text_is_refused():
    assert hear_when("tomorrow" + " please" * 100_000, NOW, "en") == []
