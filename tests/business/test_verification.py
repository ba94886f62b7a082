import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from midcall import Customer, platforms
from midcall.business.proofs import Proofs
from midcall.features.verification.failed_proofs import FailedProofs
from midcall.testing import Conversation
from midcall.toolbox.call import Invocation, Line
from midcall.toolbox.lookup import MAX_AGE_S
from tests.business.helpers import ANNA, BRAM, stranger, verified
from tools import box

EXHAUSTED = "I can't confirm your details in this call. Shall I have someone call you back?"
TRUSTING = "[verification]\ntrust_caller_id = true"


@pytest.fixture
def anna(hubspot):
    return hubspot.add_contact(firstname="Anna", phone=ANNA, zip="1012 AB", customer_number="1001")


@pytest.fixture
def bench(with_hubspot, anna):
    return with_hubspot()


def guess(call, postcode, number=None):
    return call.ask("verify_caller", postcode=postcode, customer_number=number)


def lock(bench, number="1001"):
    for n in range(5):
        guess(bench.call(stranger(n)), f"999{n} ZZ", number)


def test_it_is_offered_only_with_a_directory(deploy, bench):
    assert "verify_caller" in bench.deployment.tools
    assert "verify_caller" not in deploy(box).deployment.tools


def test_caller_id_and_postcode_verify_that_call_only(bench, anna):
    call = bench.call(ANNA)
    assert guess(call, "1012 AB").text == "Thank you, I've confirmed your details."
    assert verified(bench, call).id == anna
    assert verified(bench, bench.call(ANNA)) is None


def test_a_withheld_caller_is_asked_for_a_customer_number(bench, anna):
    call = bench.call("anonymous")
    assert guess(call, "1012 AB").text.startswith("I can't see your phone number.")
    guess(call, "1012 AB", "customer number one double oh one")
    assert verified(bench, call).id == anna


@pytest.mark.parametrize(
    ("stored", "said", "language"),
    [
        ("1012 AB", "ten twelve a b", "en"),
        ("1012ab", "one o one two, A as in apple, B as in boy", "en"),
        ("1012 AB", "my postcode is 1012 AC, no sorry, 1012 AB", "en"),
        ("NL-1012 AB", "tien twaalf anton bernard", "nl"),
        ("D-10115", "eins null eins eins fünf", "de"),
        ("00184", "zero zero uno otto quattro", "it"),
        ("F 75001", "soixante-quinze zéro zéro un", "fr"),
        ("28013", "veintiocho cero trece", "es"),
        ("94107-1234", "nine four one oh seven", "en"),
        ("94107", "94107-1234", "en"),
        ("2134", "02134", "en"),
        ("SW1A 1AA", "s w one a, one a a", "en"),
        ("K1A 0B1", "k1a0b1", "en"),
    ],
)
def test_postcodes_match_as_people_store_and_say_them(bench, hubspot, stored, said, language):
    hubspot.add_contact(phone=BRAM, zip=stored)
    assert guess(bench.call(BRAM, language), said).status == "ok"


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ("1012 AB", "1012"),
        ("1012 AB", "1012 AC"),
        ("1012 AB", "1012 AB or 1013 AB"),
        ("E1 1AA", "N1 1AA"),
        ("94107-1234", "1234"),
        ("", "1012 AB"),
        ("", " "),
        ("-", "-"),
        ("n/a", "n/a"),
        ("0000", "0000"),
        ("0000 AA", "0000 AA"),
        ("1012 AB", "१०१२ ẞ\N{ZERO WIDTH SPACE}"),
    ],
)
def test_near_misses_and_placeholders_never_match(bench, hubspot, stored, said):
    hubspot.add_contact(phone=BRAM, zip=stored)
    call = bench.call(BRAM)
    assert guess(call, said).status in ("refused", "question")
    assert verified(bench, call) is None


def test_unknown_wrong_and_locked_all_sound_the_same(bench, hubspot):
    hubspot.add_contact(zip="3011 CD", customer_number="1002")
    lock(bench, "1002")

    def hears(caller, number):
        call = bench.call(caller)
        return [guess(call, code, number) for code in ("3011 CD", "2000 AA", "3000 AA", "4000 AA")]

    assert hears(stranger(20), "1001") == hears(stranger(21), "7777") == hears(stranger(22), "1002")
    assert hears(ANNA, None) == hears(stranger(23), None)


def test_a_call_gets_three_attempts_and_then_spares_the_system(bench, hubspot, clock):
    call = bench.call(ANNA)
    replies = [guess(call, f"200{n} AA").text for n in range(3)]
    assert [reply == EXHAUSTED for reply in replies] == [False, False, True]
    clock.advance(MAX_AGE_S + 1)
    assert guess(call, "1012 AB").text == EXHAUSTED
    assert len(hubspot.requests) == 1


def test_redialling_by_phone_or_by_number_shares_one_cap_for_a_day(bench, clock):
    for n in range(3):
        guess(bench.call(ANNA), f"200{n} AA")
    for n in range(2):
        guess(bench.call(stranger(n)), f"300{n} AA", "1001")
    clock.advance(23 * 3600)
    lock(bench)  # Knocking at a locked door does not keep it locked.
    assert guess(bench.call(ANNA), "1012 AB").status == "refused"
    assert guess(bench.call(), "1012 AB", "1001").status == "refused"
    clock.advance(3601)
    assert guess(bench.call(ANNA), "1012 AB").status == "ok"


@pytest.mark.parametrize("caller", [BRAM, None])
def test_one_postcode_cannot_be_tried_on_every_customer_number(bench, caller):
    for number in range(2000, 2010):
        guess(bench.call(caller), "1012 AB", number)
    assert guess(bench.call(caller), "1012 AB", "1001").status == "refused"
    assert guess(bench.call(ANNA), "1012 AB").status == "ok"


def test_withheld_callers_do_not_lock_each_other_out(bench):
    for number in range(2000, 2012):
        guess(bench.call(), f"{number} AA", number)
    assert guess(bench.call(), "1012 AB", "1001").status == "ok"


def test_a_success_buys_no_more_guesses(bench, hubspot):
    hubspot.add_contact(phone=BRAM, zip="3011 CD")
    call = bench.call(BRAM)
    for n in range(2):
        guess(call, f"200{n} AA", "1001")
        assert guess(call, "3011 CD").status == "ok"
    assert guess(call, "2002 AA", "1001").text == EXHAUSTED


def test_a_redelivered_guess_and_an_outage_cost_nothing(bench, hubspot, clock):
    call = bench.call(ANNA)
    for said in ("2000 AA", "2000aa", "2000 AA", "two thousand a a", "I don't know"):
        guess(call, said)
    clock.advance(MAX_AGE_S + 1)
    hubspot.fail(500, times=2)
    assert [guess(call, f"300{n} AA").status for n in range(2)] == ["unavailable"] * 2
    guess(call, "4000 AA")
    assert guess(call, "1012 AB").status == "ok"


def test_the_question_after_a_miss_asks_for_what_was_given(bench):
    assert "if you have one" in guess(bench.call(ANNA), "2000 AA").text
    assert "your customer number and postcode" in guess(bench.call(ANNA), "2000 AA", "1001").text


def test_an_attempt_does_not_count_against_itself(bench):
    """The last attempt that a target allows, delivered again after a crash before its refund."""
    guesses = FailedProofs(bench.deployment.store.database, window_s=60)
    tries = [guesses.spend(attempt, {"call": 9}, {"anna": 1}) for attempt in "aab"]
    assert tries == [{"anna"}, {"anna"}, set()]


def test_a_tool_of_one_s_own_cannot_prove_or_verify_without_a_call_id(bench):
    proofs, call = bench.deployment.wiring.find(Proofs), bench.deployment.call(Line("test", None))
    assert proofs.prove(call, "member 7", "0412", {"7": ["0412"]}) == []
    with pytest.raises(ValueError, match="without an id"):
        proofs.verify(call, Customer("7", "Anna", "members"))


def test_repeating_a_guess_does_not_slip_past_a_lock(bench):
    lock(bench)
    call = bench.call(ANNA)
    assert {guess(call, "1012 AB").status for _ in range(3)} == {"refused"}


def test_guesses_at_the_same_moment_in_two_deployments_cannot_beat_the_cap(deploy, tmp_path):
    benches = [deploy(box, MIDCALL_DATABASE=str(tmp_path / "shared.db")) for _ in range(2)]
    all_counted = threading.Barrier(16)

    def right_once_all_are_counted():
        all_counted.wait(10)
        yield "1012AB"

    def attempt(n):
        deployment = benches[n % 2].deployment
        call = deployment.call(Line("test", f"call-{n}", stranger(n)))
        facts = {"anna": right_once_all_are_counted()}
        return bool(deployment.wiring.find(Proofs).prove(call, "anna", "1012AB", facts))

    with ThreadPoolExecutor(16) as pool:
        assert sum(pool.map(attempt, range(16))) == 5


def test_on_a_shared_number_the_postcode_chooses_or_the_customer_number_does(bench, hubspot):
    bram = hubspot.add_contact(phone=ANNA, zip="3011 CD")
    cees = hubspot.add_contact(phone=ANNA, zip="1012 AB", customer_number="K-1003")
    first, second = bench.call(ANNA), bench.call(ANNA)
    guess(first, "3011 CD")
    assert verified(bench, first).id == bram
    assert guess(second, "1012 AB").text.endswith("What is your customer number?")
    assert verified(bench, second) is None
    guess(second, "1012 AB", "k one double oh three")
    assert verified(bench, second).id == cees


def test_a_locked_customer_does_not_lock_others_on_the_switchboard(bench, hubspot):
    hubspot.add_contact(phone=ANNA, zip="3011 CD")
    lock(bench)
    assert guess(bench.call(ANNA), "3011 CD").status == "ok"


def test_a_forged_caller_id_alone_proves_nothing(bench):
    call = bench.call(ANNA)
    assert call.ask("verify_caller").text == "What is your postcode?"
    assert verified(bench, call) is None


def test_caller_id_can_be_trusted_but_not_when_shared_or_for_another(with_hubspot, hubspot, anna):
    bench = with_hubspot(TRUSTING)
    for postcode in ("3011 CD", "3012 CD"):
        hubspot.add_contact(phone=BRAM, zip=postcode, customer_number=postcode[:4])
    assert bench.call(ANNA).ask("verify_caller").status == "ok"
    for caller, number in [(BRAM, None), (stranger(1), None), (ANNA, "3011")]:
        reply = bench.call(caller).ask("verify_caller", customer_number=number)
        assert reply.text == "What is your postcode?"


@pytest.mark.parametrize("toml", ["", TRUSTING])
def test_a_call_without_an_id_is_never_verified(with_hubspot, anna, toml):
    call = Conversation(with_hubspot(toml).engine, Line("test", None, ANNA))
    assert guess(call, "1012 AB").text == EXHAUSTED


def test_a_call_id_is_worth_nothing_on_another_platform_or_number(with_hubspot, anna, clock):
    secrets = {name: platforms.load(name).new_secret() for name in ("voicedock", "vapi")}
    bench = with_hubspot(**{f"MIDCALL_{n.upper()}_SECRET": s.ours for n, s in secrets.items()})

    def send(name, caller, tool, **arguments):
        platform = platforms.load(name)
        invocation = Invocation(Line(name, "same-id", caller), tool, arguments, f"{tool}{caller}")
        request = platform.compose(invocation, secrets[name].theirs, clock.time())
        response = bench.app.test_client().post(
            request.path, headers=request.headers, data=request.body
        )
        assert response.status_code == 200

    send("voicedock", ANNA, "verify_caller", postcode="1012 AB")
    for name, caller in [("voicedock", ANNA), ("vapi", ANNA), ("voicedock", BRAM)]:
        send(name, caller, "create_ticket", subject=f"{name} {caller}")
    rows = bench.deployment.store.database.rows(
        "SELECT customer IS NOT NULL FROM writes ORDER BY id"
    )
    assert [for_anna for (for_anna,) in rows] == [1, 0, 0]


def test_no_postcode_reaches_the_database(bench):
    call = bench.call(ANNA)
    guess(call, "2077 XQ")
    guess(call, "1012 AB")
    bench.wait()
    connection = bench.deployment.store.database.connect()
    dump = "\n".join(connection.iterdump())
    connection.close()
    assert "verify_caller" in dump
    assert not [code for code in ("1012 AB", "1012AB", "2077 XQ", "2077XQ") if code in dump]


def test_old_attempts_are_forgotten(bench, clock):
    guess(bench.call(ANNA), "2000 AA")
    count = "SELECT (SELECT count(*) FROM guesses) + (SELECT count(*) FROM given_proofs)"
    bench.work()
    assert bench.deployment.store.database.value(count) == 4
    clock.advance(91 * 86400)
    bench.work()
    assert bench.deployment.store.database.value(count) == 0
