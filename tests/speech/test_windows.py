"""What a search may offer, given the caller's words."""

from datetime import date

import pytest

from midcall.speech import Context, Window, hear_window
from tests.speech.test_when import NOW, rows, when

OFFERED = Context([when("03-04 13:00"), when("03-04 14:00"), when("03-04 15:00")])

# The words, what fits, and what does not.
WINDOWS = """
    en | next week                             | 03-08 09:00, 03-14       | 03-07, 03-15 09:00
    en | early next week                       | 03-08                    | 03-12
    en | in April                              | 04-01, 04-30 16:00       | 03-31, 05-01
    en | the end of the month                  | 03-29                    | 03-10, 04-01
    en | within two weeks                      | 03-02, 03-15             | 03-16
    en | in six months                         | 08-30, 09-06             | 08-01, 10-01
    en | Thursday after 3pm                    | 03-04 15:00, 03-04       | 03-04 14:30, 03-05 16:00
    en | after three on Thursday               | 03-04 16:00              | 03-04 09:00, 03-05 16:00
    en | before noon                           | 03-09 11:30              | 03-02 12:00
    en | not before ten                        | 03-02 10:00              | 03-02 09:30
    en | I work until four                     | 03-02 16:30              | 03-02 15:00
    en | Thursday between 2 and 4              | 03-04 15:00              | 03-04 13:00, 03-04 16:30
    en | Thursday 2-4pm                        | 03-04 15:00              | 03-04 13:00
    en | from ten to twelve                    | 03-02 10:00, 03-02 11:00 | 03-02 09:00, 03-02 13:00
    en | from Tuesday to Thursday              | 03-02, 03-03, 03-04      | 03-01, 03-05
    en | between the 3rd and the 5th of April  | 04-04                    | 03-04, 04-06
    en | after the 15th                        | 03-16, 06-01             | 03-15
    en | before Friday                         | 03-04                    | 03-05
    en | Thursday or Friday                    | 03-04, 03-05 10:00       | 03-03, 03-06
    en | Tuesday or Thursday next week         | 03-09, 03-11             | 03-02, 03-10
    en | Tuesday morning or Friday             | 03-02 09:00, 03-05 15:00 | 03-02 15:00
    en | Tuesday or Friday, in the morning     | 03-02 09:00, 03-05 09:00 | 03-02 15:00, 03-05 15:00
    en | not Monday                            | 03-02                    | 03-01, 03-08 10:00
    en | next week, any day but Wednesday      | 03-09                    | 03-02, 03-10
    en | I can't do Friday afternoons          | 03-05, 03-05 09:00       | 03-05 14:00, 03-12 14:00
    en | any Friday                            | 03-05, 03-26             | 03-04
    en | weekdays after five                   | 03-02 17:00              | 03-02 16:00, 03-06 17:00
    en | not on weekends                       | 03-05                    | 03-06, 03-14
    en | only Mondays                          | 03-22                    | 03-23
    en | I can't do Monday, Tuesday or Friday  | 03-03                    | 03-02, 03-05, 03-08
    en | I can't do Monday, Tuesday or Friday is fine | 03-02, 03-05      | 03-01, 03-03
    en | the week of the 17th                  | 03-15, 03-21             | 03-22
    en | the first week of April               | 04-06                    | 04-14
    en | Thursday at 3 pm or later             | 03-04 16:00              | 03-04 14:00, 03-05
    en | late afternoon                        | 03-02 16:00              | 03-02 13:00
    en | the earliest you have                 | 03-01 10:00              | 02-28
    en | 2027-04                               | 04-30                    | 03-31
    en | 2027-03-08/2027-03-12                 | 03-10                    | 03-13
    fr | en fin d'après-midi                   | 03-02 16:00              | 03-02 13:00
    it | ad aprile, dalle 15 in poi            | 04-02 16:00              | 04-02 13:00, 03-02
    de | unter der Woche nachmittags           | 03-02 14:00              | 03-06 14:00
    es | del 3 al 5 de abril                   | 04-04                    | 04-06
    en | morning                               | 03-02 09:00              | 03-02 13:00
    en | before lunch                          | 03-02 11:30              | 03-02 13:00
    en | anytime                               | 03-01 10:00, 09-01       | 02-28
    en | whenever suits you                    | 03-01 10:00              | 02-28
    en | as soon as possible                   | 03-01 10:00, 09-01       | 02-28
    en | Thursday after 9 am Eastern           | 03-04 15:00              | 03-04 14:00
    en | 2027-03-04T15:00                      | 03-04 09:00              | 03-05
    nl | volgende week, maar niet op woensdag  | 03-09                    | 03-10
    nl | donderdag na 3 uur                    | 03-04 15:30              | 03-04 14:00
    nl | van dinsdag tot donderdag voor elf uur | 03-03 10:00             | 03-03 11:00, 03-05
    nl | eind april                            | 04-28                    | 04-05
    nl | maakt niet uit                        | 03-02                    | 02-28
    de | Donnerstag ab 15 Uhr                  | 03-04 15:00              | 03-04 14:00
    de | nächste Woche außer Montag            | 03-09                    | 03-08
    de | zwischen 10 und 12 Uhr                | 03-02 11:00              | 03-02 13:00
    de | Anfang April vormittags               | 04-02 09:00              | 04-02 14:00, 04-20
    fr | jeudi après 15h                       | 03-04 16:00              | 03-04 14:00
    fr | de 14 à 16h                           | 03-02 15:00              | 03-02 10:00
    fr | la semaine prochaine sauf lundi       | 03-09                    | 03-08
    fr | du mardi au jeudi                     | 03-03                    | 03-05
    fr | avant midi                            | 03-02 11:00              | 03-02 14:00
    it | giovedì dopo le 15                    | 03-04 16:00              | 03-04 14:00
    it | dalle 2 alle 4                        | 03-02 15:00              | 03-02 10:00
    it | prima delle 11                        | 03-02 10:00              | 03-02 11:30
    it | giovedì o venerdì                     | 03-04, 03-05             | 03-03
    es | el jueves después de las tres         | 03-04 16:00              | 03-04 14:00
    es | martes de 2 a 4                       | 03-02 15:00              | 03-02 10:00, 03-03 15:00
    es | entre las diez y las doce             | 03-02 11:00              | 03-02 13:00
    es | cualquier día menos el lunes          | 03-02                    | 03-08
    es | a finales de abril                    | 04-28                    | 04-05
    en | in two to three weeks                 | 03-15, 03-18, 03-22      | 03-01, 03-14, 03-23
    en | in 2-3 weeks, in the morning          | 03-18 09:00              | 03-02, 03-18 14:00
    en | a Thursday in two or three weeks      | 03-18, 03-25             | 03-04, 03-17
    en | in a week or two                      | 03-08, 03-15             | 03-02, 03-16
    en | in the next week or two               | 03-02, 03-15             | 03-16
    en | in three or four months               | 06-01, 06-15, 07-01      | 05-01, 08-01
    en | in a week or so                       | 03-08, 03-09             | 03-02, 03-15
    nl | over twee à drie weken                | 03-15, 03-22             | 03-02, 03-23
    de | in zwei, drei Wochen                  | 03-15, 03-22             | 03-02, 03-23
    fr | dans deux ou trois semaines           | 03-15, 03-22             | 03-02, 03-23
    es | en dos o tres semanas                 | 03-15, 03-22             | 03-02, 03-23
    it | tra due o tre settimane               | 03-15, 03-22             | 03-02, 03-23
    it | tra una decina di giorni              | 03-10, 03-12             | 03-02, 03-20
    en | in the coming weeks                   | 03-02, 03-25             | 05-01
    nl | de komende dagen                      | 03-02, 03-04             | 03-15
    de | in den nächsten Tagen                 | 03-02, 03-04             | 03-15
    fr | dans les prochains jours              | 03-02, 03-04             | 03-15
    es | en los próximos días                  | 03-02, 03-04             | 03-15
    it | nei prossimi giorni                   | 03-02, 03-04             | 03-15
    en | before the end of March               | 03-02, 03-31             | 04-01
    en | before the end of the week            | 03-02, 03-05             | 03-08
    nl | voor het eind van de maand            | 03-02, 03-31             | 04-01
    de | vor Ende des Monats                   | 03-02, 03-31             | 04-01
    fr | d'ici la fin de la semaine            | 03-02, 03-05             | 03-08
    es | antes de fin de mes                   | 03-02, 03-31             | 04-01
    es | antes de que acabe la semana          | 03-02, 03-05             | 03-08
    it | prima della fine del mese             | 03-02, 03-31             | 04-01
    en | the end of March                      | 03-24, 03-31             | 03-19
    en | the second half of March              | 03-16, 03-31             | 03-02, 04-01
    nl | de eerste helft van april             | 04-01, 04-15             | 03-02, 04-20
    de | in der zweiten Hälfte der Woche       | 03-04                    | 03-01, 03-08
    fr | la deuxième quinzaine de mars         | 03-16, 03-31             | 03-02
    es | la segunda quincena de marzo          | 03-16, 03-31             | 03-02
    it | nella seconda metà di marzo           | 03-16, 03-31             | 03-02
    en | the week commencing the 15th          | 03-15, 03-19             | 03-22
    de | Donnerstag in acht Tagen              | 03-11                    | 03-04
    en | after lunch                           | 03-02 13:00              | 03-02 12:00
    es | después de comer                      | 03-02 16:00              | 03-02 13:00
    en | at the end of the day on Friday       | 03-05 16:30              | 03-05 09:00, 03-04
    nl | aan het eind van de dag               | 03-02 16:30              | 03-02 09:00
    it | a fine giornata                       | 03-02 16:30              | 03-02 09:00
    en | the last appointment on Friday        | 03-05 16:30              | 03-04, 03-12
    en | the first appointment on Friday       | 03-05 09:00              | 03-04, 04-01
    nl | de eerste afspraak op vrijdag         | 03-05 09:00              | 03-04, 04-01
    it | il primo appuntamento di venerdì      | 03-05 09:00              | 03-04, 04-01
    en | it's my first appointment, so Friday  | 03-05 09:00              | 03-04, 04-01
    en | the first appointment of the day      | 03-02 09:00              | 02-28
    en | two or three weeks from now           | 03-15, 03-22             | 03-02, 03-23
    nl | over een week of drie                 | 03-22                    | 03-08
    en | no sooner than Friday                 | 03-05, 03-22             | 03-04
    en | at least two weeks from now           | 03-15, 04-01             | 03-12
    en | before 9:30 or after 4                | 03-02 09:00, 03-02 16:30 | 03-02 12:00
    en | 3 pm or later on Thursday             | 03-04 16:00              | 03-04 14:00, 03-05
    es | el 10 o 11 de marzo                   | 03-10, 03-11             | 03-12
    it | il 10 o l'11 marzo                    | 03-10, 03-11             | 03-12
    es | el 10 no puedo                        | 03-11                    | 03-10
    es | el 1.º de abril                       | 04-01                    | 04-02
    it | il 1o aprile                          | 04-01                    | 04-02
    en | not too early on Friday               | 03-05 11:00              | 03-04
    nl | vrijdag, niet te vroeg                | 03-05 11:00              | 03-04
    de | Freitag nicht zu früh                 | 03-05 14:00              | 03-04
    fr | vendredi pas trop tard                | 03-05 11:00              | 03-04
    es | el viernes, no muy temprano           | 03-05 14:00              | 03-04
    it | venerdì non troppo presto             | 03-05 11:00              | 03-04
    nl | voor het weekend                      | 03-02, 03-05             | 03-06
    it | prima del weekend                     | 03-02, 03-05             | 03-06
    de | nächste oder übernächste Woche        | 03-08, 03-19             | 03-05, 03-22
    es | el quince como muy pronto             | 03-15, 03-22             | 03-12
    fr | le quinze au plus tôt                 | 03-15, 03-22             | 03-12
    es | solo puedo por las tardes             | 03-02 16:00              | 03-02 10:00
    es | por las mañanas trabajo               | 03-02 16:00              | 03-02 10:00
    fr | les matins                            | 03-02 10:00              | 03-02 16:00
    en | after 4 or before 10                  | 03-02 09:00, 03-02 16:30 | 03-02 12:00
    fr | avant 10h ou après 16h                | 03-02 09:00, 03-02 16:30 | 03-02 12:00
    it | prima delle 10 o dopo le 16           | 03-02 09:00, 03-02 16:30 | 03-02 12:00
    es | antes de las 10 o después de las 4    | 03-02 09:00, 03-02 16:30 | 03-02 12:00
    de | vor 10 oder nach 16 Uhr               | 03-02 09:00, 03-02 16:30 | 03-02 12:00
    en | before my holiday on the 12th         | 03-02, 03-11             | 03-12
    nl | niet voor de vijftiende               | 03-15, 03-16             | 03-12
    nl | deze of volgende week                 | 03-02, 03-12             | 03-15
    de | zweite Märzhälfte                     | 03-16                    | 03-02
    de | in der ersten Aprilwoche              | 04-06                    | 04-14
    fr | je suis en vacances jusqu'au quinze   | 03-16 09:00              | 03-12, 03-12 16:00
    fr | à partir du quinze                    | 03-15 09:00              | 03-12, 03-12 16:00
    fr | dans les quinze jours                 | 03-02, 03-15             | 03-22
    fr | courant avril                         | 04-15                    | 03-31
    es | a partir del quince                   | 03-15 09:00              | 03-12, 03-12 16:00
    es | sobre el veinte                       | 03-20                    | 03-02
    es | a fin de mes                          | 03-30                    | 03-02
    it | prima di aprile                       | 03-02, 03-31             | 04-01
    it | non prima di aprile                   | 04-01, 04-20             | 03-31
    it | entro il mese                         | 03-02, 03-31             | 04-01
    en | first slot on Friday                  | 03-05 09:00              | 03-04, 03-12
    en | the earliest you have on Friday       | 03-05 09:00              | 03-04, 03-12
    nl | de laatste afspraak op vrijdag        | 03-05 16:30              | 03-04, 03-12
    de | der letzte Termin am Freitag          | 03-05 16:30              | 03-04, 03-12
    fr | vendredi le plus tard possible        | 03-05 16:30              | 03-04, 03-12
    fr | le dernier rendez-vous vendredi       | 03-05 16:30              | 03-04, 03-12
    es | la última cita del viernes            | 03-05 16:30              | 03-04, 03-12
    it | l'ultimo appuntamento di venerdì      | 03-05 16:30              | 03-04, 03-12
"""
AFTER_AN_OFFER = """
    en | anything later?                  | 03-04 15:30, 03-05 09:00 | 03-04 15:00, 03-03
    en | that's too early                 | 03-04 15:30              | 03-04 13:30
    en | do you have anything earlier     | 03-04 12:30              | 03-04 13:00, 03-05
    en | earlier on Friday                | 03-05 09:00              | 03-05 14:00
    en | something else                   | 03-04 13:30, 03-05       | 03-04 14:00
    en | another day                      | 03-05                    | 03-04, 03-04 09:00
    en | Thursday                         | 03-04 09:00              | 03-05
    en | the next day                     | 03-05 09:00              | 03-04
    nl | heeft u iets later?              | 03-04 16:00              | 03-04 15:00
    de | geht es auch früher              | 03-04 09:00              | 03-04 16:00
    fr | un autre jour                    | 03-05                    | 03-04
    it | qualcosa più tardi               | 03-04 16:00              | 03-04 15:00
    it | c'è qualcosa prima?              | 03-04 09:00              | 03-04 16:00
    es | ¿tiene algo antes?               | 03-04 09:00              | 03-04 16:00
    es | otra hora                        | 03-04 16:00              | 03-04 14:00
"""


@pytest.mark.parametrize(
    ("code", "text", "inside", "outside", "context"),
    [(*row, Context()) for row in rows(WINDOWS)] + [(*r, OFFERED) for r in rows(AFTER_AN_OFFER)],
)
def test_a_window_holds_what_was_asked_for(code, text, inside, outside, context):
    window = hear_window(text, NOW, code, context)
    assert [each for each in inside.split(", ") if not window.fits(when(each))] == []
    assert [each for each in outside.split(", ") if window.fits(when(each))] == []


def test_a_window_says_where_to_search():
    week, open_ended = hear_window("next week", NOW, "en"), hear_window("mornings", NOW, "en")
    assert (week.first, week.last) == (date(2027, 3, 8), date(2027, 3, 14))
    assert (open_ended.first, open_ended.last) == (NOW.date(), None)
    assert hear_window("Thursday at 3 pm", NOW, "en").near == (when("03-04 15:00"),)
    assert hear_window("yesterday", NOW, "en").last < NOW.date()


def test_windows_intersect():
    both = hear_window("next week", NOW, "en") & hear_window("afternoon", NOW, "en") & Window()
    assert both.fits(when("03-09 14:00"))
    assert not both.fits(when("03-09 09:00"))
    assert not both.fits(when("03-02 14:00"))


@pytest.mark.parametrize(
    "text", ["", "a cleaning", "in the Easter holidays", "February 30", "2027-02-30"]
)
def test_what_is_not_understood_is_no_window(text):
    assert hear_window(text, NOW, "en") is None
