from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from midcall.speech import LANGUAGES, caller_id, hear_email, hear_phone, load_language
from midcall.speech.amounts import hear_amount
from midcall.speech.answers import hear_yes_or_no, is_indifferent, is_placeholder
from midcall.speech.choices import hear_choice
from midcall.speech.dictation import hear_reference
from midcall.speech.person_names import hear_name

STAFF = {name: [name] for name in ("Dr. Jones", "Dr. Anna Smit", "Dr. Peter Smit")}
JOBS = {"repair": ["repair", "heating", "kraan"], "service": ["service"]}
SIZES = {"s": ["small", "klein"], "l": ["large"], "xl": ["extra large"], "none": ["no shirt"]}


@pytest.mark.parametrize(
    ("language", "text", "name"),
    [
        ("en", "Chris Null", "Chris Null"),
        ("en", "Son Heung-min", "Son Heung-min"),
        ("en", "J. R. R. Tolkien", "J. R. R. Tolkien"),
        ("en", "Siobhán O'Neill", "Siobhán O'Neill"),
        ("en", "李明", "李明"),
        ("en", "Yes, my name is Ann Lee, thank you.", "Ann Lee"),
        ("en", "for my son Tom Lee", "Tom Lee"),
        ("en", "Tom Lee (my son)", "Tom Lee"),
        ("en", "Ann B. C. D. Lee", "Ann B. C. D. Lee"),
        ("en", "Ann Lea, L double E", "Ann Lee"),
        ("de", "Mann, Thomas", "Mann, Thomas"),
        ("en", "Jon Smyth (S-M-Y-T-H)", "Jon Smyth"),
        ("en", "Jon Smith, spelled S M Y T H", "Jon Smyth"),
        ("en", "John, J-O-N, Smith, S-M-Y-T-H", "Jon Smyth"),
        ("en", "Jon Smith J-O-N-S-M-Y-T-H", "Jon Smyth"),
        ("en", "Ann Lee, L as in Lima, E as in Echo, A as in Apple", "Ann Lea"),
        ("en", "Ann McCoy (M-C-C-O-Y)", "Ann McCoy"),
        ("en", "J-O-H-N D-O-E", "John Doe"),
        ("nl", "Ja, u spreekt met J van Jaarsveld", "J van Jaarsveld"),
        ("de", "Mein Name ist Eva Meier, M-A-Y-E-R", "Eva Mayer"),
        ("fr", "je m'appelle J-P Martin", "J-P Martin"),
        ("it", "Sono Mario Rossi, grazie", "Mario Rossi"),
        ("en", "Hi, it's Sarah Jones here.", "Sarah Jones"),
        ("en", "his name is Tom Baker", "Tom Baker"),
        ("en", "put it under Baker, Tom Baker", "Tom Baker"),
        ("en", "Tom Baker, no sorry, Tim Baker", "Tim Baker"),
        ("de", "guten Tag, Müller am Apparat", "Müller"),
        ("it", "Per Olsen", "Per Olsen"),
        ("it", "signora Anna della Rovere", "signora Anna della Rovere"),
        ("en", "Jia You", "Jia You"),
        ("en", "Siti binti Ahmad", "Siti binti Ahmad"),
        ("nl", "Joost voor den Dag", "Joost voor den Dag"),
        ("en", "jennifer Smith", "jennifer Smith"),
        ("es", "Soy Ana Vale", "Ana Vale"),
        ("es", "Sí, Nada Haddad, gracias", "Nada Haddad"),
    ],
)
def test_a_name_is_taken_as_given_or_as_spelled(language, text, name):
    assert hear_name(text, language) == name


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("en", "unknown|[Name]|my son|John Doe|+31 6 5550 1234|a@b.nl|the caller|Mr.|null|?"),
        ("en", "for my daughter|my son's appointment|Anne with an e|It's me|Customer Name"),
        ("en", "Unknown Unknown|N/A N/A|Name not provided|Test Patient|my mother-in-law|yes"),
        (
            "en",
            "hello|why do you need that|call me Pete|Baker like the job|Tom Baker, no wait, Barker",
        ),
        ("fr", "mon petit garçon"),
        ("nl", "onbekend|mijn zoon|voor mijn dochter|n.v.t."),
        ("de", "unbekannt|Max Mustermann|für meinen Sohn"),
        ("fr", "inconnu|mon fils|pour ma fille"),
        ("it", "sconosciuto|mio figlio|per la mia mamma"),
        ("es", "desconocido|mi hijo|Elena con hache"),
    ],
)
def test_what_names_nobody_is_no_name(language, texts):
    assert [text for text in texts.split("|") if hear_name(text, language)] == []


@pytest.mark.parametrize(
    ("language", "text", "whole", "amount"),
    [
        ("nl", "2.000", True, "2000"),
        ("nl", "1.234,50", False, "1234.5"),
        ("nl", "23.80", False, "23.8"),
        ("nl", "we zijn met vier personen", True, "4"),
        ("de", "23,80 Euro", False, "23.8"),
        ("de", "zwei Komma fünf", False, "2.5"),
        ("fr", "1\u202f200,5 €", False, "1200.5"),
        ("it", "0,125", False, "0.125"),
        ("es", "somos tres, gracias", True, "3"),
        ("en", "$1,200.50", False, "1200.5"),
        ("en", "four of us", True, "4"),
        ("en", "minus two point five", False, "-2.5"),
        ("en", "3.0", True, "3"),
        ("en", "2.000", True, None),
        ("es", "2,000", False, None),
        ("de", "ungefähr 20", True, "20"),
        ("en", "2.5", True, None),
        ("en", "2 dozen", True, "24"),
        ("es", "media docena", True, "6"),
        ("nl", "drie dozen", True, None),
        ("de", "wir sind zu viert", True, "4"),
        ("fr", "une table pour deux", True, "2"),
        ("de", "zweieinhalb", False, "2.5"),
        ("en", "two and a half", True, None),
        ("en", "five, no, six", True, "6"),
        ("en", "twenty-five, no, six", True, None),
        ("en", "not 3", True, None),
        ("en", "3 or 4", True, None),
        ("en", "1,2,3", False, None),
    ],
)
def test_a_number_is_read_as_it_is_written_locally(language, text, whole, amount):
    assert hear_amount(text, language, whole=whole) == (amount and Decimal(amount))


@pytest.mark.parametrize(
    ("language", "text", "heard"),
    [
        ("fr", "oui", True),
        ("fr", "non merci", False),
        ("en", "Yes, please.", True),
        ("en", "of course not", False),
        ("nl", "ja hoor, graag", True),
        ("de", "lieber nicht", False),
        ("it", "sì, certo", True),
        ("es", "claro que no", False),
        ("en", "yes, no", None),
        ("en", "not sure", None),
        ("en", "thanks", None),
    ],
)
def test_yes_and_no(language, text, heard):
    assert hear_yes_or_no(text, language) is heard


@pytest.mark.parametrize(
    ("language", "text", "names", "meant"),
    [
        ("en", "with Jones, please", STAFF, ["Dr. Jones"]),
        ("en", "Smith", STAFF, ["Dr. Anna Smit", "Dr. Peter Smit"]),
        ("en", "anyone but Dr. Jones", STAFF, ["Dr. Anna Smit", "Dr. Peter Smit"]),
        ("en", "not doctor Anna", STAFF, ["Dr. Jones", "Dr. Peter Smit"]),
        ("de", "egal, nur nicht Smit", STAFF, ["Dr. Jones"]),
        ("fr", "n'importe qui sauf Smit", STAFF, ["Dr. Jones"]),
        ("en", "Jones, not Anna", STAFF, ["Dr. Jones"]),
        ("en", "no, Jones", STAFF, ["Dr. Jones"]),
        ("en", "not Jones, Anna", STAFF, ["Dr. Anna Smit"]),
        ("en", "not Anna but Jones", STAFF, ["Dr. Jones"]),
        ("nl", "niet bij Jones maar bij Anna", STAFF, ["Dr. Anna Smit"]),
        ("es", "no con Jones sino con Anna", STAFF, ["Dr. Anna Smit"]),
        ("de", "Jones bitte nicht", STAFF, ["Dr. Anna Smit", "Dr. Peter Smit"]),
        ("en", "nobody but Jones", STAFF, ["Dr. Jones"]),
        ("en", "why not Jones", STAFF, ["Dr. Jones"]),
        ("en", "Anna no wait Jones", STAFF, ["Dr. Jones"]),
        ("en", "Jones, no Anna", STAFF, ["Dr. Jones"]),
        ("en", "a repair but also a service", JOBS, ["repair", "service"]),
        ("en", "I won't see Dr. Jones", STAFF, []),
        ("nl", "een ander dan Smit", STAFF, ["Dr. Jones"]),
        ("it", "non voglio Smit", STAFF, ["Dr. Jones"]),
        ("es", "no quiero a Smit", STAFF, ["Dr. Jones"]),
        ("en", "I'd prefer to avoid Smit", STAFF, ["Dr. Jones"]),
        ("en", "no heating", JOBS, []),
        ("nl", "de kraan werkt niet", JOBS, ["repair"]),
        ("en", "not Dr. Brown", STAFF, []),
        ("en", "the large one", SIZES, ["l"]),
        ("en", "an extra large for me", SIZES, ["xl"]),
        ("en", "no shirt, thanks", SIZES, ["none"]),
        ("nl", "doe maar klein", SIZES, ["s"]),
        ("en", "a-", {"A+": ["A+"], "A-": ["A-"]}, ["A-"]),
        ("en", "15", {"1.5": ["1.5"]}, []),
        ("en", "incomplete", {"complete": ["complete"]}, []),
    ],
)
def test_a_choice_is_heard_by_its_names(language, text, names, meant):
    assert hear_choice(text, names, language) == meant


def test_a_strict_choice_takes_no_word_that_could_change_it():
    assert hear_choice("extra small", SIZES, "en", partly=False) == []
    assert hear_choice("yes, the small one", SIZES, "en", partly=False) == ["s"]


def test_only_a_whole_answer_gives_no_value():
    assert all(map(is_placeholder, ["N/A", "<phone>", "Not provided.", "keine Angabe", "..."]))
    assert not any(map(is_placeholder, ["unknown noise", "[1, 2]", "<a@b.nl>", "0"]))
    assert all(is_indifferent(text, "de") for text in ["any doctor", "Egal", "ist mir egal, danke"])
    assert not is_indifferent("any time after three", "en")


@pytest.mark.parametrize(
    ("language", "text", "address"),
    [
        ("en", "Yes, john@example.com", "john@example.com"),
        ("en", "sure it's john at example dot com thank you", "john@example.com"),
        ("en", "hello at example dot com", "hello@example.com"),
        ("en", "i m a n at example dot com", "iman@example.com"),
        ("nl", "ja hoor, jan apenstaartje example punt nl dank u wel", "jan@example.nl"),
        ("es", "sí, ana arroba example punto es, gracias", "ana@example.es"),
        ("en", "yeah so my email is john at example dot com", "john@example.com"),
        ("nl", "de vries apenstaartje example punt nl", "devries@example.nl"),
        ("de", "die Adresse ist mail at example punkt de", None),
        ("de", "mail at example punkt de", "mail@example.de"),
        ("fr", "mon email c'est jean arobase example point fr", "jean@example.fr"),
        ("it", "sì, è mario@example.it", "mario@example.it"),
        ("it", "e rossi chiocciola example punto it", "erossi@example.it"),
        ("es", "es ana@example.es", "ana@example.es"),
        ("en", "anne with an e at example dot com", None),
        ("de", "maier mit ai at example punkt de", None),
        ("en", "john at example dot com see you", None),
        ("en", "john@example.com cheers mate", None),
        ("en", "my work email is john double oh seven at example dot com", "john007@example.com"),
        ("en", "john at example dot com, no sorry, example dot org", None),
        ("en", "just use john at example dot com", None),
        ("en", "Lovely, john@example.com", None),
        ("en", "send the bill to john@example.com", None),
    ],
)
def test_stray_words_never_join_an_address(language, text, address):
    assert hear_email(text, language) == address


@pytest.mark.parametrize(
    ("language", "region", "text", "number"),
    [
        ("en", "US", "area code 212 867 5:30 9", "+12128675309"),
        ("en", "US", "you can reach me at 212 867 5309, I think", "+12128675309"),
        ("en", "US", "my cell is 212 867 5309", "+12128675309"),
        ("en", "US", "ring my wife on 212 867 5309", "+12128675309"),
        ("en", "US", "212 867 5308, sorry, 212 867 5309", "+12128675309"),
        ("en", "US", "not 212 867 5309", None),
        ("it", "IT", "è il 347 123 4567", "+393471234567"),
        ("de", "DE", "Vorwahl 030 1234567", "+49301234567"),
        ("de", "DE", "491712345678", "+491712345678"),
        ("de", "DE", "15123456789", "+4915123456789"),
        ("de", "AT", "436641234567", "+436641234567"),
        ("it", "IT", "3931234567", "+393931234567"),
    ],
)
def test_a_phone_number_is_found_among_its_labels(language, region, text, number):
    assert hear_phone(text, language, region) == number


@pytest.mark.parametrize(
    ("language", "text", "code"),
    [
        ("en", "I think my order number is 1042", "1042"),
        ("nl", "klantnummer duizend één", "1001"),
        ("de", "die Bestellnummer lautet 1042", "1042"),
        ("fr", "la commande n° 1042", "1042"),
        ("it", "il numero d'ordine è 1042", "1042"),
        ("es", "es el 1042", "1042"),
        ("en", "order NO 1042", "NO1042"),
        ("en", "Smith 001", "SMITH001"),
        ("en", "B as in Bravo twelve", "B12"),
        ("en", "1042, no sorry, 1043", "1043"),
        ("en", "1042, no, 43", None),
        ("en", "1042 or 1043", None),
        ("en", "it ends in 42", None),
        ("en", "my account number's 1042", "1042"),
        ("en", "it was 1042", None),
        ("nl", "relatienummer 1042", None),
        ("nl", "gx 512 kl", "GX512KL"),
    ],
)
def test_words_never_join_a_reference(language, text, code):
    assert hear_reference(text, load_language(language)) == code


@pytest.mark.parametrize("raw", ["491712345678", "4930123456789", "31655501234"])
def test_a_caller_id_without_its_plus_keeps_its_country(raw):
    assert caller_id(raw, "DE") == f"+{raw}"


@given(
    st.lists(st.sampled_from([*"-.,()' aS2ß½İ", "yes", "not", "my", "son", " ", "please"])),
    st.sampled_from(LANGUAGES),
)
def test_no_text_raises(pieces, language):
    text = "".join(pieces)
    for hear in (hear_name, hear_amount, hear_yes_or_no, hear_email):
        hear(text, language)
    assert set(hear_choice(text, SIZES, language)) <= SIZES.keys()
