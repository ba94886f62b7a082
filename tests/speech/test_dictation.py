import random
import string
from datetime import UTC, datetime

import pytest

from midcall.speech import (
    LANGUAGES,
    EmailAddress,
    PhoneNumber,
    Reference,
    caller_id,
    hear_code,
    hear_digits,
    hear_email,
    hear_number,
    hear_phone,
    load_language,
    name_key,
)

NOW = datetime(2027, 3, 1, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("code", "text", "digits"),
    [
        ("en", "um, oh four double five", "0455"),
        ("en", "twenty twenty-six dash oh four one two", "20260412"),
        ("en", "eight hundred five five five", "800555"),
        ("en", "04 12#", "0412"),
        ("en", "four one apple", None),
        ("en", "four one double", None),
        ("en", "", None),
        ("nl", "nul zes tien vier en dertig", "061034"),
        ("de", "null eins sieben zwo fuenf", "01725"),
        ("it", "tre tre nove doppio zero ventitre", "3390023"),
        ("it", "sei sicuro", None),
        ("fr", "zéro six quatre-vingt-dix-sept soixante et onze", "069771"),
        ("fr", "septante-deux nonante et un", "7291"),
        ("es", "seis cero treinta y cinco", "6035"),
    ],
)
def test_digits(code, text, digits):
    assert hear_digits(text, code) == digits


@pytest.mark.parametrize(
    ("code", "text", "number"),
    [
        ("en", "a hundred and five, please", 105),
        ("en", "twelve hundred", 1200),
        ("en", "1,200", 1200),
        ("en", "minus 3", -3),
        ("en", "two three", None),
        ("en", "twenty, one", None),
        ("en", "2.5", None),
        ("en", ".5", None),
        ("en", "1,20", None),
        ("nl", "1.200", 1200),
        ("es", "veintidos", 22),
    ],
)
def test_numbers(code, text, number):
    assert hear_number(text, code) == number


@pytest.mark.parametrize(
    ("code", "text", "heard"),
    [
        ("en", "ten twelve a b", "1012AB"),
        ("en", "1012 ab", "1012AB"),
        ("en", "S W one A, one alpha alpha", "SW1A1AA"),
        ("en", "x-ray kay dash oh four one two", "XK0412"),
        ("en", "b as in boy, double 7", "B77"),
        ("en", "SEA 123", "SEA123"),
        ("en", "?!", None),
        ("nl", "tien twaalf Anton Bernard", "1012AB"),
        ("nl", "1012 en", "1012EN"),
        ("nl", "1012 EH", "1012EH"),
        ("nl", "tien een en twintig a van appel bee", "1021AB"),
        ("de", "B wie Berta zwölf", "B12"),
        ("it", "emme come Milano zero due", "M02"),
    ],
)
def test_codes(code, text, heard):
    assert hear_code(text, code) == heard


@pytest.mark.parametrize(
    ("code", "text", "address"),
    [
        ("en", "j dot devries at example dot com", "j.devries@example.com"),
        ("en", " <J.DeVries@Example.com>", "j.devries@example.com"),
        ("en", "my email is mike underscore eighty five at example.com.", "mike_85@example.com"),
        ("en", "one.two at example.com", "one.two@example.com"),
        ("en", "a-n-n at example dot co dot uk", "ann@example.co.uk"),
        ("en", "ann at example", None),
        ("en", "ann at at example dot com", None),
        ("en", "a@example.com\nbcc: b@example.com", None),
        ("nl", "jan punt de vries apenstaartje example punt nl", "jan.devries@example.nl"),
        ("it", "anna trattino basso b chiocciola example punto it", "anna_b@example.it"),
        ("fr", "zoé tiret du six b arobase example point fr", "zoe-b@example.fr"),
        ("es", "ana guion bajo b arroba example punto es", "ana_b@example.es"),
    ],
)
def test_email_addresses(code, text, address):
    assert hear_email(text, code) == address


@pytest.mark.parametrize(
    ("code", "region", "text", "number"),
    [
        ("nl", "NL", "nul zes twaalf vierendertig zesenvijftig achtenzeventig", "+31612345678"),
        ("en", "nl", "06 1234 5678", "+31612345678"),
        ("en", None, "+44 (0)20 7946 0123 ext. 17", "+442079460123,17"),
        ("en", None, "double oh four four 20 7946 0123", "+442079460123"),
        ("en", "US", "(415) 555-2671 x9", "+14155552671,9"),
        ("en", "NL", "06 1234 five", None),
        ("en", "NL", "06 1234 flower", None),
        ("en", None, "0612345678", None),
    ],
)
def test_phone_numbers(code, region, text, number):
    assert hear_phone(text, code, region) == number


def test_an_extension_stays_apart_from_its_number():
    phone = hear_phone("+442079460123,17", "en", None)
    assert (phone.number, phone.extension) == ("+442079460123", "17")


@pytest.mark.parametrize(
    "raw",
    [
        "+31612345678",
        "0612345678",
        "31612345678",
        "0031 6 1234 5678",
        "tel:+31-6-12345678;verstat=No-TN-Validation",
        '"Ann" <sip:%2B31612345678@example.com;user=phone>',
    ],
)
def test_a_caller_id_becomes_e164(raw):
    assert caller_id(raw, "NL") == "+31612345678"


@pytest.mark.parametrize("raw", ["+15550100123", "+447700900123", "+31611111111"])
def test_a_caller_id_in_an_unknown_range_is_kept(raw):
    assert caller_id(raw, None) == raw


@pytest.mark.parametrize(
    "raw",
    [
        *(None, "", "anonymous", "Restricted", "null", "client:ann", "{{customer.number}}"),
        *("+266696687", "266696687", "+86282452253", "+17378742833", "+2562533", "+8656696"),
        *("0000000000", "+10000000000", "+31000000000", "+19999999999", "+1111111111", "1001"),
        *("sip:anonymous@anonymous.invalid", "sip:+266696687@example.com", "+1 266 696 687"),
    ],
)
def test_a_withheld_caller_id_is_no_identity(raw):
    assert caller_id(raw, "NL") is None
    assert caller_id(raw, "US") is None


def test_names_compare_without_accents_case_or_spacing():
    assert name_key("Søren O’Neill-Müßig") == name_key("soren oneill mussig") == "sorenoneillmussig"
    assert name_key("Meyer") != name_key("Meijer")


@pytest.mark.parametrize("code", LANGUAGES)
def test_what_we_say_we_hear_back(code):
    language, rng = load_language(code), random.Random(5)

    def some(signs, most):
        return "".join(rng.choices(signs, k=rng.randint(1, most)))

    for _ in range(150):
        number = rng.randrange(-10, 10 ** rng.randint(1, 11))
        assert hear_number(language.say(number, NOW), language) == number
        digits = some(string.digits, 12)
        assert hear_digits(language.say(digits, NOW, "digits"), language) == digits
        reference, form = (
            some(string.ascii_uppercase + string.digits, 9),
            rng.choice(["", "spelled"]),
        )
        assert hear_code(language.say(Reference(reference), NOW, form), language) == reference
        assert hear_code(reference, language) == reference or reference.isalpha()
        phone = PhoneNumber(f"+44207946{rng.randrange(10_000):04}{rng.choice(['', ',17'])}")
        assert hear_phone(language.say(phone, NOW), language, None) == phone
        local = some(string.ascii_lowercase, 7) + rng.choice("._-+") + some("abo0123", 4)
        address = EmailAddress(f"{local}@{some(string.ascii_lowercase, 6)}.com")
        assert hear_email(language.say(address, NOW, form), language) == address


def test_long_text_is_refused():
    text = "1" * 100_000
    for hear in (hear_digits, hear_number, hear_code, hear_email):
        assert hear(text, "en") is None
    assert hear_phone(text, "en", "NL") is None
