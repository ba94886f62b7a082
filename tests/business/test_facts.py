"""Verifying by postcode, date of birth or both."""

import os

import pytest

from midcall import Customer, Toolbox
from midcall.business.proofs import Proofs
from midcall.matching import postcode_readings
from midcall.settings import SettingsError
from midcall.toolbox.call import Line
from tests.business.helpers import ANNA, BRAM, stranger, verified
from tests.console.visitor import PASSWORD, Visitor
from tools import box

FILE = f"""id,name,phone,postcode,birth_date
1,Anna Smit,{ANNA},1012 AB,1985-05-15
2,Daniel Lee,{BRAM},3011 CD,1990-01-20
3,Daniela Lee,{BRAM},3011 CD,1993-07-04
"""
BORN = 'facts = ["birth_date"]'
EITHER = 'facts = ["postcode", "birth_date"]'
BOTH = f"{EITHER}\nneed = 2"
EXHAUSTED = "I can't confirm your details in this call. Shall I have someone call you back?"


@pytest.fixture
def practice(deploy, tmp_path):
    (file := tmp_path / "customers.csv").write_text(FILE)
    os.utime(file, (0, 0))  # A file that was just written is waited for.

    def practice(verification="", tools=box, **env):
        toml = f"[verification]\n{verification}"
        return deploy(tools, toml, MIDCALL_CUSTOMERS_FILE=str(file), **env)

    return practice


def give(call, **details):
    return call.ask("verify_caller", **details)


@pytest.mark.parametrize(
    ("settings", "shown", "question"),
    [
        ("", ["postcode"], "What is your postcode?"),
        (BORN, ["birth_date"], "What is your date of birth?"),
        (
            'facts = "Birth date, postcode"',
            ["postcode", "birth_date"],
            "What is your date of birth?",
        ),
        (
            BOTH,
            ["postcode", "birth_date"],
            "Could you give me your postcode and your date of birth?",
        ),
    ],
)
def test_the_model_and_the_caller_are_asked_only_for_the_facts_in_use(
    practice, settings, shown, question
):
    own = Toolbox()
    own.include()

    @own.read()
    def greet(customer: Customer) -> str:
        """Greet the customer."""
        return customer.name

    bench = practice(settings, own)
    schema = bench.deployment.schema(bench.deployment.tools["verify_caller"])
    assert list(schema["properties"]) == [*shown, "customer_number"]
    assert give(bench.call(ANNA)).text == question
    assert bench.call(ANNA).ask("greet").text == f"I need to confirm who you are first. {question}"


def test_a_fact_that_is_not_in_use_proves_nothing(practice):
    assert give(practice().call(ANNA), birth_date="1985-05-15").status != "ok"
    assert give(practice(BORN).call(ANNA), postcode="1012 AB").status != "ok"


def test_an_order_is_still_asked_for_its_postcode(with_shopify):
    deployment = with_shopify(f"[verification]\n{BORN}").deployment
    assert "postcode" in deployment.schema(deployment.tools["order_status"])["properties"]


@pytest.mark.parametrize(
    ("settings", "cause"), [("need = 2", "facts lists only 1"), ('facts = ["name"]', "birth_date")]
)
def test_settings_that_cannot_work_stop_the_start(practice, settings, cause):
    with pytest.raises(SettingsError, match=cause):
        practice(settings)


def test_a_system_without_birth_dates_stops_the_start(deploy):
    exact = {"MIDCALL_EXACT_CLIENT_ID": "id", "MIDCALL_EXACT_CLIENT_SECRET": "secret"}
    with pytest.raises(SettingsError, match="has no birth_date"):
        deploy(box, f"[verification]\n{EITHER}", **exact)


def test_hubspot_knows_birth_dates(with_hubspot, hubspot):
    hubspot.add_contact(phone=ANNA, date_of_birth="03/04/1985")
    call = with_hubspot(f"[verification]\n{BORN}").call(ANNA)
    assert give(call, birth_date="4 March 1985").status != "ok"
    assert give(call, birth_date="the third of April eighty-five").status == "ok"


def test_after_a_miss_the_other_fact_is_asked_and_then_a_better_way(practice):
    call = practice(EITHER).call(ANNA)
    assert "give me your date of birth and" in give(call, postcode="1013 AB").text
    assert "your postcode with a word for each" in give(call, birth_date="1985-05-16").text
    assert give(call, postcode="ten twelve alpha bravo").status == "ok"


@pytest.mark.parametrize(
    ("settings", "region", "how"),
    [("", "GB", "spell"), ("", "DE", "digit by digit"), ("keypad = true", "DE", "keypad")],
)
def test_the_better_way_suits_the_country_and_the_agent(practice, settings, region, how):
    assert how in give(practice(settings, MIDCALL_REGION=region).call(ANNA), postcode="99999").text


@pytest.mark.parametrize("language", ["en", "nl", "de", "fr", "it", "es"])
@pytest.mark.parametrize("settings", [BORN, EITHER, BOTH])
def test_unknown_wrong_and_locked_sound_the_same(practice, settings, language):
    bench = practice(settings)

    def hears(caller, number):
        call = bench.call(caller, language)
        tries = [{"postcode": f"301{n} CD", "birth_date": f"1990-01-2{n - 1}"} for n in (1, 2, 3)]
        return [give(call, customer_number=number, **each).text for each in tries]

    for n in range(5):
        give(
            bench.call(stranger(n)), customer_number=2, postcode="9999 ZZ", birth_date="1950-01-01"
        )
    assert hears(stranger(20), 1) == hears(stranger(21), 2) == hears(stranger(22), 77)


def test_with_two_needed_the_first_is_not_judged_until_the_second_comes(practice):
    bench = practice(BOTH)
    right, wrong = bench.call(ANNA), bench.call(ANNA)
    assert give(right, postcode="1012 AB").text == give(wrong, postcode="1013 AB").text
    assert give(wrong, birth_date="15 May 1985").status != "ok"
    assert give(right, birth_date="15 May 1985").status == "ok"


def test_with_two_needed_a_miss_does_not_say_which_and_each_need_be_right_once(practice):
    bench = practice(BOTH)
    one, other = bench.call(ANNA), bench.call(ANNA)
    first, second = ("1012 AB", "1985-05-16"), ("1013 AB", "1985-05-15")
    misses = [give(c, postcode=p, birth_date=b) for c, (p, b) in ((one, first), (other, second))]
    assert misses[0].text == misses[1].text
    assert give(one, postcode=second[0], birth_date=second[1]).status == "ok"


def test_a_withheld_caller_can_give_the_details_one_at_a_time(practice):
    bench = practice(BOTH)
    call = bench.call()
    assert give(call, postcode="1012 AB").text.endswith("customer number and your date of birth?")
    assert give(call, customer_number="1").text == "What is your date of birth?"
    give(call, birth_date="15051985#")
    assert verified(bench, call).name == "Anna Smit"


def test_in_a_household_the_date_of_birth_says_who_it_is(practice):
    bench = practice(EITHER)
    call = bench.call(BRAM)
    assert give(call, postcode="3011 CD").text == "What is your date of birth?"
    give(call, birth_date="fourth of July 93")
    assert verified(bench, call).name == "Daniela Lee"


def test_a_housemate_without_a_postcode_on_record_is_not_taken_for_another(practice, tmp_path):
    (tmp_path / "customers.csv").write_text(FILE.replace("3011 CD,1993", ",1993"))
    bench = practice(EITHER)
    call = bench.call(BRAM)
    assert give(call, postcode="3011 CD").text == "What is your date of birth?"
    assert give(call, birth_date="1993-07-05").status == "refused"
    give(call, birth_date="1993-07-04")
    assert verified(bench, call).name == "Daniela Lee"


def test_repeating_one_wrong_guess_ends_in_the_offer_of_a_callback(practice):
    call = practice().call(ANNA)
    replies = [give(call, postcode="1013 AB").text for _ in range(4)]
    assert [reply == EXHAUSTED for reply in replies] == [False, False, False, True]
    assert give(call, postcode="1012 AB").status == "ok"


def test_a_household_s_postcode_buys_no_guesses_at_a_date(practice):
    call = practice(EITHER).call(BRAM)
    replies = [give(call, postcode="3011 CD", birth_date=f"1970-01-0{n}") for n in (1, 2, 3)]
    assert replies[-1].text == EXHAUSTED


def test_someone_who_is_locked_is_not_taken_for_their_housemate(practice):
    bench = practice()
    for n in range(5):
        give(bench.call(stranger(n)), customer_number=2, postcode=f"999{n} ZZ")
    call = bench.call(BRAM)
    give(call, postcode="3011 CD")
    assert verified(bench, call) is None


def test_words_that_are_no_fact_cost_no_attempt_and_do_not_block_the_other(practice):
    call = practice(f"{EITHER}\nattempts_per_call = 1").call(ANNA)
    for words in ("unknown", "N/A", "I don't know", "[date of birth]", "0000-00-00", "00000"):
        assert give(call, postcode=words, birth_date=words).text != EXHAUSTED
    assert give(call, postcode="no idea", birth_date="15 5 85").status == "ok"


def test_a_withheld_caller_cannot_try_one_postcode_everywhere_in_other_words(practice):
    bench = practice("attempts_per_caller = 2")
    for number, town in ((2, "Delft"), (3, "Gouda"), (1, "Breda")):
        reply = give(bench.call(), customer_number=number, postcode=f"1012 AB in {town}")
    assert reply.status != "ok"


def test_what_was_given_stays_out_of_the_record_and_of_notes(practice):
    bench = practice(BOTH)
    call = bench.call(ANNA)
    give(call, postcode="it's ten twelve a b in Amsterdam")
    assert give(call, birth_date="fifteenth of May 1985").status == "ok"
    bench.wait()
    connection = bench.deployment.store.database.connect()
    dump = "\n".join(connection.iterdump())
    connection.close()
    assert not [text for text in ("ten twelve", "1012AB", "of May", "1985-05") if text in dump]
    note = "Born 05/15/1985 (May 15th, 1985) and lives in the 1012 AB area. Wants 15 May 2027."
    concealed = bench.deployment.wiring.find(Proofs).conceal(bench.deployment.call(call.line), note)
    assert concealed == "Born ••• (•••) and lives in the ••• area. Wants 15 May 2027."


def test_what_staff_try_in_a_terminal_counts_against_nobody(practice):
    bench = practice("attempts_per_target = 1\nattempts_per_caller = 1")
    command = ["try", "verify_caller", "postcode=9999 ZZ", "--caller", ANNA]
    assert "confirm your details" in bench.app.test_cli_runner().invoke(args=command).output
    assert give(bench.call(ANNA), postcode="1012 AB").status == "ok"


def test_what_staff_try_in_the_console_counts_against_nobody(with_shopify, shopify):
    shopify.add_order("#1042", postcode="1012 AB")
    bench = with_shopify(MIDCALL_CONSOLE_PASSWORD=PASSWORD)
    visitor = Visitor(bench)
    visitor.sign_in()
    for n in range(11):
        form = {"caller": ANNA, "argument.number": "1042", "argument.postcode": f"{2000 + n} ZZ"}
        page = visitor.submit("/try?tool=order_status", **form)
        assert "find an order" in page.text
    assert bench.call(ANNA).ask("order_status", number="1042", postcode="1012 AB").status == "ok"


def test_a_name_opens_its_appointment_over_two_tries_and_never_the_customer(practice):
    bench = practice()
    bench.call(ANNA).ask("book_appointment", when="2027-03-04T10:00", name="Anna Smit")
    assert bench.call(ANNA).ask("list_appointments", name="a n n a").status != "ok"
    call = bench.call(ANNA)
    assert call.ask("list_appointments", name="Hannah Smit").status != "ok"
    assert call.ask("list_appointments", name="a n n a").status == "ok"
    assert verified(bench, call) is None


def test_a_miss_on_two_facts_gets_one_question(practice):
    reply = give(practice(BOTH).call(ANNA), postcode="9999 ZZ", birth_date="1985-05-15")
    assert reply.text == (
        "I couldn't confirm your details. Could you give me your postcode with a word for each "
        "letter, your date of birth with the name of the month and your customer number if you "
        "have one?"
    )


def test_with_one_needed_a_wrong_one_beside_it_costs_nothing(practice):
    bench = practice(EITHER)
    for n in range(6):
        reply = give(bench.call(ANNA), postcode="1012 AB", birth_date=f"196{n}-01-01")
        assert reply.status == "ok"


@pytest.mark.parametrize(("settings", "more"), [(EITHER, 0), (BOTH, 9)])
def test_right_halves_of_two_tries_do_not_add_up(practice, tmp_path, settings, more):
    """On a shared number with one fact needed, and on a switchboard."""
    colleagues = "".join(f"1{n},Colleague,{BRAM},3011 CD,196{n}-02-02\n" for n in range(more))
    (file := tmp_path / "customers.csv").write_text(FILE + colleagues)
    os.utime(file, (0, 0))
    call = practice(settings).call(BRAM)
    give(call, postcode="3011 CD", birth_date="1950-01-01")
    assert give(call, postcode="9999 ZZ", birth_date="1990-01-20").status != "ok"


def test_the_fact_that_was_tried_longest_ago_is_asked_next(practice):
    call = practice(f"{EITHER}\nattempts_per_call = 4").call(ANNA)
    give(call, postcode="1013 AB"), give(call, birth_date="1985-05-16")
    assert "give me your date of birth" in give(call, postcode="1014 AB").text


def test_a_withheld_caller_s_customer_number_outlasts_a_miss(practice):
    call = practice().call()
    give(call, customer_number=1, postcode="1013 AB")
    assert give(call, postcode="1012 AB").status == "ok"


def test_a_second_verification_starts_afresh(practice):
    bench = practice(EITHER)
    call = bench.call(BRAM)
    give(call, customer_number=1), give(call, postcode="1012 AB")
    give(call, birth_date="1990-01-20")
    assert verified(bench, call).name == "Daniel Lee"


def test_a_proof_of_one_s_own_costs_an_attempt_only_if_it_is_wrong(practice):
    bench = practice()
    proofs, call = bench.deployment.wiring.find(Proofs), bench.deployment.call(bench.call().line)

    def prove(member, pin):
        return bool(proofs.prove(call, f"member {member}", pin, {member: ["0412", "", None]}))

    assert [prove(member, "0412") for member in "1234"] == [True] * 4
    assert [prove("1", pin) for pin in ("", "1111", "2222", "0412")] == [False] * 4


def test_a_tool_of_one_s_own_judges_nothing_without_a_call_id_or_a_target(practice):
    deployment, said = practice().deployment, {"postcode": "1012 AB"}
    judge = deployment.wiring.find(Proofs).judge
    assert not judge(
        deployment.call(Line("test", None)), "7", said, {"7": {"postcode": ["1012AB"]}}
    )
    assert not judge(call := deployment.call(Line("test", "c1")), "7", said, {})
    assert call.memory.notes.cause == "The postcode did not match"


def test_the_system_is_not_asked_before_there_is_a_fact_to_check(with_hubspot, hubspot):
    hubspot.fail(500, times=None)
    assert give(with_hubspot().call(ANNA)).text == "What is your postcode?"


def test_words_that_count_as_no_guess_prove_nothing(practice):
    deployment, said = practice().deployment, "on to it oct that"
    assert "1280CT" in postcode_readings(said, "1012 AB", "en")
    call, known = deployment.call(Line("test", "c1")), {"7": {"postcode": ["1280 CT"]}}
    assert not deployment.wiring.find(Proofs).judge(call, "7", {"postcode": said}, known)
