import random
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import icu
import pytest

from midcall.speech import (
    LANGUAGES,
    AllOf,
    AnyOf,
    EmailAddress,
    InZone,
    Money,
    PhoneNumber,
    Reference,
    Span,
    load_language,
    placeholders,
)

ZONE = ZoneInfo("Europe/Amsterdam")
NOW = datetime(2027, 3, 1, 9, tzinfo=ZONE)  # a Monday
THURSDAY = datetime(2027, 3, 4, 10, tzinfo=ZONE)
AUGUST = date(2027, 8, 4)
HOUR = timedelta(hours=1)
EN = load_language("en")


def money(amount, currency="EUR"):
    return Money(Decimal(amount), currency)


@pytest.mark.parametrize(
    ("code", "value", "form", "words"),
    [
        ("en", THURSDAY, "", "this Thursday, the fourth of March, at ten in the morning"),
        ("en", NOW + 29 * HOUR, "on", "tomorrow at two in the afternoon"),
        ("en", AUGUST, "on", "on the fourth of August"),
        ("en", date(2026, 12, 30), "", "the thirtieth of December, twenty twenty-six"),
        ("en", NOW.date(), "full", "Monday, the first of March, twenty twenty-seven"),
        ("en", datetime(2027, 3, 29, 7, tzinfo=UTC), "time", "nine in the morning"),
        ("en", time(21, 5), "at", "at nine oh five in the evening"),
        ("en", Span(NOW, NOW + 3 * HOUR), "", "today from nine in the morning until noon"),
        ("en", Span(2, 3), "# day|# days", "from two to three days"),
        ("en", AnyOf([NOW, NOW + HOUR]), "", "today at nine or at ten in the morning"),
        ("en", ["a", "b", "c"], "", "a, b and c"),
        ("en", ["a", "b"], "# item|# items", "two items"),
        ("en", 0, "no parcels|# parcel|# parcels", "no parcels"),
        ("en", "1", "# parcel|# parcels", "one parcel"),
        ("en", -0.05, "", "minus zero point zero five"),
        ("en", timedelta(minutes=61), "", "one hour and one minute"),
        ("en", timedelta(minutes=170), "about", "about three hours"),
        ("en", money("249.50"), "", "two hundred and forty-nine euros and fifty cents"),
        ("en", money("1249.50"), "about", "about one thousand two hundred euros"),
        ("en", money("1200"), "about", "one thousand two hundred euros"),
        ("en", money("0.01", "GBP"), "", "one penny"),
        ("en", money("1.005"), "", "one point zero zero five euros"),
        ("en", money("-3", "czk"), "", "minus three C Z K"),
        ("en", Reference("XK-0412"), "", "X K, zero four one two"),
        ("en", Reference("B7"), "spelled", "B as in Bravo, seven"),
        ("en", EmailAddress("j.dv@gmail.com"), "", "J, dot, D V, at, gmail, dot, com"),
        (
            "en",
            PhoneNumber("+442079460123,17"),
            "national",
            "zero two zero, seven nine four six, zero one two three, extension one seven",
        ),
        ("nl", time(10, 20), "at", "om tien voor half elf 's ochtends"),
        ("nl", time(12, 30), "", "half één 's middags"),
        ("nl", AUGUST, "on", "op vier augustus"),
        ("nl", money("1.05"), "", "één euro en vijf cent"),
        ("de", AUGUST, "", "der vierte August"),
        ("de", AUGUST, "on", "am vierten August"),
        ("de", time(1), "at", "um ein Uhr"),
        ("de", 1, "#f Sendung|#f Sendungen", "eine Sendung"),
        ("de", 1, "# Paket|# Pakete", "ein Paket"),
        ("it", date(2027, 8, 8), "of", "dell'otto agosto"),
        ("it", date(2027, 8, 1), "", "il primo agosto"),
        ("it", date(2027, 3, 7), "on", "questa domenica sette marzo"),
        ("it", time(13, 15), "at", "all'una e un quarto del pomeriggio"),
        ("it", time(12), "at", "a mezzogiorno"),
        ("it", money("1000000"), "", "un milione di euro"),
        ("fr", time(21), "at", "à vingt-et-une heures"),
        ("fr", Span(time(1), time(12)), "", "d'une heure jusqu'à midi"),
        ("fr", money("2000000"), "", "deux millions d'euros"),
        ("fr", 0, "# jour|# jours", "zéro jour"),
        ("es", time(12, 45), "at", "a la una menos cuarto de la tarde"),
        ("es", AUGUST, "of", "del cuatro de agosto"),
        ("es", money("21"), "", "veintiún euros"),
        ("es", money("200", "GBP"), "", "doscientas libras"),
        ("es", AnyOf([7, 8]), "", "siete u ocho"),
        ("es", ["Ana", "Inés"], "", "Ana e Inés"),
        ("en", list(range(1, 41)), "", "one, two, three, four, five and thirty-five more"),
        ("fr", AnyOf("abcdefghi"), "", "a, b, c, d, e ou quatre autres"),
        ("en", AllOf("abcdefghi"), "", "a, b, c, d, e, f, g, h and i"),
        ("de", [money("1.01")], "object", "einen Euro und einen Cent"),
        ("de", money("1", "GBP"), "object", "ein Pfund"),
        ("de", money("1", "CAD"), "object", "einen kanadischen Dollar"),
        ("es", date(2027, 3, 6), "weekdays", "sábados"),
        ("es", time(0, 30), "at", "a las doce y media de la noche"),
        ("it", money("1001"), "", "mille e un euro"),
        ("it", time(13, 1), "at", "all'una e un minuto del pomeriggio"),
        ("it", time(0, 30), "at", "a mezzanotte e mezza"),
        ("it", time(11, 45), "at", "a mezzogiorno meno un quarto"),
        (
            "fr",
            PhoneNumber("+33612340078"),
            "national",
            "zéro six, douze, trente-quatre, zéro zéro, soixante-dix-huit",
        ),
        (
            "en",
            InZone(THURSDAY + 10 * HOUR, ZoneInfo("America/Los_Angeles")),
            "at",
            "at eight in the evening, so at eleven in the morning Pacific time",
        ),
        (
            "de",
            InZone(THURSDAY + 10 * HOUR, ZoneInfo("Asia/Tokyo")),
            "at",
            "um zwanzig Uhr, also Freitag um vier Uhr Ortszeit Tokyo",
        ),
        ("en", InZone(THURSDAY, ZoneInfo("Europe/Paris")), "at", "at ten in the morning"),
        ("es", ["agua", "hielo"], "", "agua y hielo"),
    ],
)
def test_a_value_is_said_as_a_person_says_it(code, value, form, words):
    assert load_language(code).say(value, NOW, form) == words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Open at 9:00.", "Open at nine in the morning."),
        ("at 2:30", "at two thirty"),
        ("at 8:00 in the evening", "at eight in the evening"),
        ("at 2:30pm", "at two thirty in the afternoon"),
        ("Room 12b, 3rd floor", "Room twelve b, third floor"),
        ("INV-2026 €12.50", "INV-two zero two six twelve euros and fifty cents"),
        ("1,200 at 15%", "one thousand two hundred at fifteen percent"),
        ("due 2027-08-04", "due the fourth of August"),
        ("code 007", "code zero zero seven"),
        (
            "Ring 111 or 0117 496 0123; in an emergency 999",
            "Ring one one one or zero one one seven, four nine six, zero one two three; "
            "in an emergency nine nine nine",
        ),
        ("(212) 555-0123", "two one two, five five five, zero one two three"),
        (
            "+44 (0)20 7946 0123",
            "plus four four, two zero, seven nine four six, zero one two three",
        ),
        ("We have 112 rooms", "We have one hundred and twelve rooms"),
        ("1428 Elm St", "fourteen twenty-eight Elm St"),
        ("at 205 West 5th Avenue", "at two oh five West fifth Avenue"),
        ("since 1985", "since nineteen eighty-five"),
        ("PT1H30M", "an hour and a half"),
        ("takes P1Y2M3DT4H", "takes one year, two months, three days and four hours"),
        ("part P12", "part P twelve"),
        ("3-5 days, £10-£20", "three to five days, ten pounds to twenty pounds"),
        ("9.30-17.00", "nine thirty in the morning to five in the afternoon"),
        ("until 5.30pm", "until five thirty in the afternoon"),
        ("part 10-15", "part ten-fifteen"),
        ("3x2.5 mm", "three x two point five mm"),
    ],
)
def test_figures_in_text_become_words(text, words):
    assert EN.say(text, NOW) == words


@pytest.mark.parametrize(
    ("code", "text", "words"),
    [
        ("nl", "vanaf € 65,-", "vanaf vijfenzestig euro"),
        ("de", "1 Stunde am 1. Mai", "eine Stunde am ersten Mai"),
        ("fr", "de 9h à 17h30", "de neuf heures à dix-sept heures trente"),
        ("it", "1° piano, alle 17.30", "primo piano, alle cinque e mezza del pomeriggio"),
        ("es", "21 días", "veintiún días"),
    ],
)
def test_figures_are_read_as_they_are_written_locally(code, text, words):
    assert load_language(code).say(text, NOW) == words


@pytest.mark.parametrize("code", LANGUAGES)
def test_no_text_keeps_a_digit(code):
    rng = random.Random(1)
    pieces = [*"0123456789 :.,-+€%aT٣", "2027-02-30", "9999-12-31T23:59-12:00", "9" * 30]
    for _ in range(500):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 14)))
        assert not re.search(r"\d", load_language(code).say(text, NOW)), text


@pytest.mark.parametrize("code", LANGUAGES)
def test_numbers_agree_with_icu(code):
    language, rng = load_language(code), random.Random(2)
    numbers = language.table["numbers"]
    oracle = icu.RuleBasedNumberFormat(icu.URBNFRuleSetTag.SPELLOUT, icu.Locale(code))
    for form in numbers["rules"].keys() & {"plain", "masculine", "feminine", "ordinal"}:
        oracle.setDefaultRuleSet("%" + numbers["rules"][form])
        large = [] if form == "ordinal" else rng.sample(range(3_000_000), 150)
        for number in [*range(1, 130), *large]:
            words = oracle.format(number).replace("\u00ad", "")
            expected = numbers.get("instead", {}).get(words, words)
            assert language.say(number, NOW, form.replace("plain", "")) == expected


def test_a_value_that_starts_a_sentence_gets_a_capital():
    values = {"day": AUGUST, "n": 2}
    said = EN.fill("{day:on} we ship. {n:# box|# boxes}, {day}.", NOW, values)
    assert said == "On the fourth of August we ship. Two boxes, the fourth of August."


def test_text_in_a_value_is_never_expanded():
    assert EN.fill("Hi {name}", NOW, {"name": "{secret}", "secret": "x"}) == "Hi {secret}"


def test_placeholders_lists_the_names():
    assert placeholders("{{x}} {day:on} {n:# a|# b}") == {"day", "n"}


@pytest.mark.parametrize(
    "template", ["{a.b}", "{a[0]}", "{a!r}", "{}", "{0}", "{a", "a}", "{a:>9}", "{a:{b}|c}"]
)
def test_a_malformed_template_is_refused(template):
    with pytest.raises(ValueError, match=r"placeholder|brace|unknown form"):
        placeholders(template)


def test_what_cannot_be_said_is_an_error_not_a_sentence():
    with pytest.raises(ValueError, match=r"needs a value for \{day\}"):
        EN.fill("{day}", NOW, {})
    with pytest.raises(TypeError, match="NoneType"):
        EN.say(None, NOW)
    with pytest.raises(TypeError, match="needs a number"):
        EN.say("some", NOW, "# box|# boxes")
    with pytest.raises(ValueError, match="NaN"):
        EN.say(money("NaN"), NOW)


def test_threads_share_a_language_from_its_first_use():
    fresh = load_language("de", {})
    with ThreadPoolExecutor(8) as pool:
        said = list(pool.map(lambda n: fresh.say(n, NOW), range(400)))
    assert said == [load_language("de").say(n, NOW) for n in range(400)]
