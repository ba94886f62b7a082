"""[customers] from a CSV file."""

import os
import time

import pytest

from tests.business.helpers import ANNA, BRAM, verified
from tools import box

HEADER = "id,name,phone,postcode,birth_date\n"
ANNA_ROW = f"1001,Anna Müller,{ANNA},01067,1985-04-03\n"
BRAM_ROW = f"1002,Bram Bos,{BRAM},3011 CD,1990-01-20\n"
BOTH = '[verification]\nfacts = ["postcode", "birth_date"]\nneed = 2\n'


@pytest.fixture
def save(tmp_path):
    def save(content, age_s=60):
        file = tmp_path / "customers.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        os.utime(file, (time.time() - age_s,) * 2)

    return save


@pytest.fixture
def practice(deploy, tmp_path):
    file = tmp_path / "customers.csv"
    return lambda toml="", **env: deploy(box, f"{BOTH}[customers]\nfile = '{file}'\n{toml}", **env)


def anna(bench, **more):
    call = bench.call(ANNA)
    reply = call.ask("verify_caller", postcode="01067", birth_date="3 April 1985", **more)
    return verified(bench, call).name if reply.status == "ok" else reply.status


def bram(bench):
    return bench.call(BRAM).ask("verify_caller", postcode="3011 CD", birth_date="1990-01-20").status


def doctor(bench):
    connector = bench.deployment.wiring.connectors["customers"]
    try:
        return " ".join([connector.probe(), *(each.text for each in connector.findings())])
    except Exception as error:
        return str(error)


@pytest.mark.parametrize(
    "content",
    [
        HEADER + ANNA_ROW,
        (HEADER + ANNA_ROW).replace(",", "\t").encode("utf-16"),
        (HEADER + ANNA_ROW).replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        "\ufeffsep=;\nPatients, March\n;;;;\n ID ;Name;Phone;Postcode;Birth date;\n;;;;\n"
        "0001001;Anna Müller;205550142;1067;03-04-1985;\n\n",
        HEADER + '1001.0,Anna Müller,"06 12345678 / (020) 555 0142",="01067",3 apr 85',
        HEADER + "1001,Anna\xa0Müller\0,31205550142,'01067,31140\n" + ANNA_ROW.replace("1001", ""),
        HEADER + f"1001,Anna Müller,{ANNA},01067,4/3/1985 0:00\n2,Bram,,,1/20/1990 0:00\n",
        HEADER + ANNA_ROW + HEADER + ANNA_ROW,
    ],
    ids=["plain", "unicode-text", "windows", "titled", "typed", "numbers", "american", "twice"],
)
def test_a_file_works_as_people_save_it(practice, save, content):
    save(content)
    bench = practice()
    assert anna(bench) == anna(bench, customer_number="1001") == "Anna Müller"


def test_columns_can_be_renamed_and_joined(practice, save):
    save(f"Nr;First;Last;Home;Mobile;Zip;DOB\nK-7;Anna;Müller;;{ANNA};01067;3.4.1985\n")
    bench = practice(
        "columns = { id = 'nr', name = ['First', 'Last'], phone = ['Home', 'Mobile'], "
        "postcode = 'Zip', birth_date = 'DOB' }"
    )
    assert anna(bench) == anna(bench, customer_number="k seven") == "Anna Müller"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        ("", "is empty. It needs a header with id, name, phone"),
        (b"PK\x03\x04", "cannot be opened"),
        ("Title\n" + HEADER.replace("birth_date", "DOB") + ANNA_ROW, "'birth_date' in row 2"),
        (HEADER.replace("\n", ",Phone\n") + ANNA_ROW, "two columns named 'phone'"),
        (HEADER + ANNA_ROW.replace(" ", ", "), "row 2: it has more cells"),
        (HEADER + ANNA_ROW + '2,"Bram', "Check its quotes"),
        (HEADER + ANNA_ROW + "2,Bram", "ends in the middle of a row"),
        (HEADER + "1,A,,,20/1/1990\n2,B,,,1/20/1990\n", "row 2 has the day first and row 3"),
    ],
)
def test_an_unusable_file_verifies_nobody_and_the_doctor_says_why(practice, save, content, cause):
    if content is not None:
        save(content)
    bench = practice()
    assert anna(bench) == "unavailable"
    assert cause in doctor(bench)


def test_an_order_of_day_and_month_is_never_guessed(practice, save):
    save(HEADER + "1,A,,,3/4/1985\n")
    assert "Set `region`" in doctor(practice(MIDCALL_TIMEZONE="UTC"))


def test_the_doctor_names_rows_that_cannot_be_used_and_the_rest_still_work(practice, save):
    rows = ",A,,,\n1002,Other,,,\n4,B,3.12056E+10,,\n5,C,12,,\n6,D,,,1985\n7,E,,n/a,\n"
    save(HEADER + ANNA_ROW + BRAM_ROW + rows)
    bench = practice()
    assert (anna(bench), bram(bench)) == ("Anna Müller", "refused")
    for finding in ("row 4: no id", "rows 3, 5: an id", "row 6: a number", "row 7: a phone"):
        assert finding in doctor(bench)
    assert "row 8: a date" in doctor(bench)
    assert "row 9: a postcode" in doctor(bench)


def test_a_changed_file_counts_at_once(practice, save):
    save(HEADER + ANNA_ROW)
    bench = practice()
    assert bram(bench) == "refused"
    save(HEADER + ANNA_ROW + BRAM_ROW, age_s=0)
    assert bram(bench) == "ok"


@pytest.mark.parametrize("cut", [0, 10, len(HEADER + ANNA_ROW), -2])
def test_a_half_written_file_never_answers(practice, save, cut):
    save(whole := HEADER + ANNA_ROW + BRAM_ROW)
    bench = practice()
    assert bram(bench) == "ok"
    save(whole[:cut], age_s=1)
    assert bram(bench) == "ok"


def test_a_customer_who_was_deleted_is_gone_once_the_file_is_left_alone(practice, save):
    save(HEADER + ANNA_ROW + BRAM_ROW)
    bench = practice()
    assert bram(bench) == "ok"
    save(HEADER + ANNA_ROW, age_s=6)
    assert bram(bench) == "refused"


def test_the_last_whole_version_answers_for_a_minute_only(practice, save, clock, tmp_path):
    save(HEADER + BRAM_ROW)
    bench = practice()
    assert bram(bench) == "ok"
    (tmp_path / "customers.csv").unlink()
    assert bram(bench) == "ok"
    clock.advance(61)
    assert bram(bench) == "unavailable"
    save(HEADER + BRAM_ROW)
    assert bram(bench) == "ok"
