import re
import sqlite3
import sys
import threading
from contextlib import closing
from typing import Annotated

import pytest

import tools
from midcall import Customer, Digits, Sensitive, create_app
from midcall.connectors.exact.phone_index import Account, Listing, PhoneIndex
from midcall.features.follow_up.items import InboxItems
from midcall.operations.files import own_files
from midcall.operations.spellings import spellings
from midcall.store.privacy import retention, tables
from midcall.toolbox.arguments import MASK
from midcall.toolbox.call import Turn
from tests.operations.shop import rows, run

ANNA, BERT = "+31612345678", "+31687654321"
DAY = 86400
OF_A_CALL = ("writes", "events", "invocations", "calls", "read_backs", "answers", "memories")
PERSONAL = (*OF_A_CALL, "inbox", "appointments", "actions")


def live_a_little(bench, caller, name):
    """A finished call with a row in every personal table."""
    call, store = bench.call(caller), bench.deployment.store
    call.event("call.started")
    call.verify(Customer(f"c-{name}", name, "test"))
    call.ask("look", text=name)
    assert call.ask("callback").status == "question"
    call.ask("change", text=name)
    call.ask("callback", topic=f"For {name}", name=name)
    hour = 11 + len(rows(bench, "SELECT 1 FROM appointments"))
    when = f"{bench.deployment.now():%Y-%m-%d}T{hour}:00"
    assert call.ask("book_appointment", when=when, name=name).status == "ok"
    call.event("call.ended", transcript=[Turn("caller", f"I am {name}")], raw={"who": name})
    bench.work()
    for item in InboxItems(store.database).newest():
        InboxItems(store.database).mark_handled(item.id, "desk", f"Rang {name}")
    return call


def counts(bench):
    return {table: rows(bench, f"SELECT count(*) FROM {table}")[0][0] for table in PERSONAL}


def forget(bench, number):
    result = run(bench, "forget", number, "--yes")
    assert result.exit_code == 0, result.output
    return result.output


def file_bytes(bench):
    # Another descriptor on the database would drop this process's locks; the test has no rival.
    return b"".join(file.read_bytes() for file in bench.home.glob("midcall.db*"))


def test_every_table_is_declared(bench):
    assert tables.undeclared(bench.deployment.store.database) == []


def test_a_users_own_table_is_pruned_and_forgotten_when_its_folder_is_out_of_use(
    deploy, box, clock, tmp_path, monkeypatch
):
    folder = tmp_path / "features" / "loyalty"
    folder.mkdir(parents=True)
    (folder / "settings.py").write_text("def in_use(settings): return False")
    (folder / "privacy.py").write_text(
        "from midcall.store.privacy import Personal\n"
        "TABLES = [Personal('stamps', 'who got one', expired='at < :cutoff')]"
    )
    monkeypatch.syspath_prepend(tmp_path)
    bench = deploy(box)
    bench.work()  # A declared table that this database never had.
    database = bench.deployment.store.database
    database.change(
        "CREATE TABLE stamps (caller, at, note, PRIMARY KEY (caller, at)) WITHOUT ROWID"
    )
    database.change("CREATE TABLE strays (x)")
    for row in [(ANNA, clock.time(), ""), (BERT, clock.time(), "Or 0612345678"), (BERT, 0, "")]:
        database.change("INSERT INTO stamps VALUES (?, ?, ?)", row)
    assert "Not searched, as no privacy.py declares it: strays" in forget(bench, ANNA)
    clock.advance(DAY)
    bench.work()
    assert rows(bench, "SELECT caller, note FROM stamps") == [(BERT, "Or (erased)")]
    for name in [name for name in sys.modules if name.split(".")[0] == "features"]:
        del sys.modules[name]


def test_the_files_are_their_owners_alone_even_if_copied_in(bench, box):
    forget(bench, ANNA)
    bench.call().ask("note", text="x")
    files = own_files(bench.deployment.settings)
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}
    for file in files:
        file.chmod(0o644)
    create_app(box, bench.deployment.settings)
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}


def test_retention_removes_an_old_call_in_steps_and_keeps_a_newer_one(bench, clock, monkeypatch):
    monkeypatch.setattr(retention, "STEP", 1)
    live_a_little(bench, ANNA, "Anna")
    one_call = counts(bench)
    assert all(count for table, count in one_call.items() if table != "answers")
    clock.advance(7 * DAY)
    live_a_little(bench, BERT, "Bert")
    clock.advance(84 * DAY)
    bench.work()
    assert counts(bench) == one_call | {"answers": 0, "memories": 0}
    assert rows(bench, "SELECT DISTINCT caller FROM invocations") == [(BERT,)]
    clock.advance(7 * DAY)
    bench.work()
    assert not any(counts(bench).values())
    assert not any(rows(bench, f"SELECT 1 FROM {index}") for index in tables.SEARCH_INDEXES)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("note", {"text": "crash"}),
        ("note", {"text": "refuse"}),
        ("callback", {"topic": "Invoice"}),
        ("book_appointment", {"when": "2027-03-11T10:00", "name": "Anna"}),
    ],
)
def test_what_is_still_open_outlives_retention_without_the_rest_of_its_call(
    deploy, box, clock, tool, arguments
):
    bench = deploy(box, "retention_days = 1")
    call = bench.call(ANNA)
    call.ask("look")
    call.ask(tool, **arguments)
    call.event("call.ended", transcript=[Turn("caller", "Something private")])
    bench.work()
    before = counts(bench)
    clock.advance(5 * DAY)
    bench.work()
    assert counts(bench) == before | {"invocations": 1, "events": 0, "calls": 0, "memories": 0}
    assert tool in run(bench, "calls", "show", call.line.call_id).output


def test_a_handler_that_waited_past_retention_still_has_its_event(bench, clock, sent):
    bench.call(ANNA).event("call.analysed", summary="All well")
    clock.advance(100 * DAY)
    bench.work()
    assert sent == ["All well"]


@pytest.mark.parametrize("summary", ["refuse", "crash"])
def test_a_handler_that_waits_for_a_person_keeps_no_call_past_retention(bench, clock, summary):
    call = bench.call(ANNA)
    call.ask("look")
    call.event("call.analysed", summary=summary, transcript=[Turn("caller", "Something private")])
    bench.work()
    clock.advance(100 * DAY)
    bench.work()
    assert {table for table, count in counts(bench).items() if count} == {"writes"}
    assert run(bench, "writes", "retry", 1).exit_code == 0
    bench.work()
    ((attention, error),) = rows(bench, "SELECT attention, error FROM writes")
    assert attention == "failed" and "retention_days" in error


def test_forget_erases_one_person_from_every_table_and_byte(bench, clock):
    store = bench.deployment.store
    index = PhoneIndex(store.database, store.vault)
    index.put([Listing("a", "a", [ANNA], Account("a", "1", "Annabel", None))], 1)
    index.put([Listing("b", "b", [BERT], Account("b", "2", "Bert", None))], 1)
    live_a_little(bench, BERT, "Bert")
    berts = counts(bench)
    live_a_little(bench, ANNA, "Annabel")
    clock.advance(DAY)
    bench.work()
    traces = [b"Annabel", b"612345678", store.vault.digest(ANNA).encode()]
    terms = [set(text.split()) for (text,) in rows(bench, "SELECT digests FROM call_terms")]
    traces += [term.encode() for term in terms[1] - terms[0]]
    assert all(trace in file_bytes(bench) for trace in traces)

    result = run(bench, "forget", "06", "1234", "5678", "--yes")

    assert result.exit_code == 0, result.output
    assert "Out of reach: backups" in result.output
    assert [trace for trace in traces if trace in file_bytes(bench)] == []
    expired = {"answers": 0, "memories": 0}
    assert counts(bench) == berts | expired | {"actions": berts["actions"] + 1}
    assert (index.size(), len(index.by_phone(BERT, 1))) == (1, 1)
    assert rows(bench, "SELECT DISTINCT caller FROM invocations") == [(BERT,)]


@pytest.mark.parametrize(
    "written",
    [
        "06-12 34 56 78",
        "+31 (0)6 12345678",
        "06, 1234, 5678",
        "06\u20131234\u20135678",
        "06\n12345678",
        "Zero six one two three four five six seven eight",
    ],
)
def test_other_peoples_calls_lose_the_number_and_nothing_else(bench, written):
    els = bench.call(BERT)
    els.ask("callback", topic=f"Ring my sister on {written}", name="Els")
    els.ask("book_appointment", when="2027-03-04T10:00", name="Els")
    els.ask("look", text="order 10612345678")
    els.event("call.ended", transcript=[Turn("caller", f"Use {written}")], raw={"n": 31612345678})
    bench.work()
    before = counts(bench)
    assert f"They rang from {BERT}" in forget(bench, ANNA)
    assert counts(bench) == before | {"actions": 1}
    assert rows(bench, "SELECT name, subject FROM inbox") == [("Els", "Ring my sister on (erased)")]
    assert rows(bench, "SELECT name, caller FROM appointments") == [("Els", BERT)]
    shown = run(bench, "calls", "show", els.line.call_id).output
    assert "Use (erased)" in shown and "10612345678" in shown
    assert bench.deployment.store.calls.event(1)[0].raw == {"n": "(erased)"}
    bench.work()
    found = [
        run(bench, "calls", "list", "--json", "-q", word).output for word in ("sister", "5678")
    ]
    assert [BERT in each for each in found] == [True, False]
    assert "Nothing is on record" in forget(bench, ANNA)


@pytest.mark.parametrize("language", ["en", "nl", "de", "fr", "it", "es"])
def test_the_number_goes_from_replies_that_said_it_to_someone_else(deploy, language):
    bench = deploy(tools.box)
    call = bench.call(BERT, language)
    said = call.ask("request_callback", topic="Roof", phone=ANNA).text
    call.event("call.ended", transcript=[Turn("agent", said)])
    bench.work()
    forget(bench, ANNA)
    ((reply,),) = rows(bench, "SELECT reply FROM invocations")
    assert "(erased)" in reply and len(reply) < len(said) - 25
    assert bench.deployment.store.calls.event(1)[0].transcript[0].text == reply


def test_a_withheld_caller_who_gave_the_number_as_theirs_goes_whole(bench):
    bench.call().ask("hidden", phone="zero six one two three four five six seven eight")
    nameless = bench.call(ANNA)
    nameless.line = nameless.line._replace(call_id=None)
    nameless.ask("look")
    bench.call().ask("look", text="my neighbour, 06 12345678")
    bench.work()
    assert "is in 1 call" in forget(bench, ANNA)
    assert rows(bench, "SELECT arguments FROM invocations") == [
        ('{"text":"my neighbour, (erased)"}',)
    ]
    assert rows(bench, "SELECT 1 FROM writes") == []


def test_another_callers_waiting_write_with_the_number_goes_to_a_person(bench, sent):
    bench.call(BERT).ask("note", text="Text 0612345678")
    assert "Still open in writes: 1" in forget(bench, ANNA)
    bench.work()
    assert (sent, rows(bench, "SELECT attention FROM writes")) == ([], [("failed",)])


def test_forget_shows_what_is_still_open_and_asks_first(bench, sent):
    call = bench.call(ANNA)
    call.ask("note", text="crash")
    call.ask("held_note", text="later")
    call.ask("book_appointment", when="2027-03-04T10:00", name="Annabel")
    bench.work()
    before = counts(bench)
    declined = run(bench, "forget", ANNA, input="n\n")
    assert (declined.exit_code, counts(bench)) == (1, before)
    assert "Write 1 (note) may have happened" in declined.output
    assert "Write 2 (held_note) will never be carried out" in declined.output
    assert "(Annabel, 2027-03-04 10:00) keeps its slot" in declined.output

    assert run(bench, "forget", ANNA, input="y\n").exit_code == 0
    assert not re.search(b"Annabel|612345678", file_bytes(bench))
    taken = bench.call(BERT).ask("book_appointment", when="2027-03-04T10:00", name="Bert")
    assert taken.status == "refused"
    assert run(bench, "appointments", "cancel", 1).exit_code == 0
    call.event("call.ended")
    bench.work()
    assert sent == ["crash"]


def test_forget_waits_for_a_running_write(bench):
    bench.call(ANNA).ask("note", text="x")
    bench.deployment.store.ledger.start([1], lease_s=35)
    result = run(bench, "forget", ANNA, "--yes")
    assert result.exit_code == 1
    assert "Write 1 is running" in result.output
    assert counts(bench)["invocations"] == 1


def test_forget_loses_no_write_of_other_callers(bench):
    bench.call(ANNA).ask("look")
    statuses, stop = [], threading.Event()

    def ring():
        while not stop.wait(0.002):
            statuses.append(bench.call(BERT).ask("note", text=f"x {len(statuses)}").status)

    caller = threading.Thread(target=ring)
    caller.start()
    results = [run(bench, "forget", ANNA, "--yes").exit_code for _ in range(3)]
    stop.set()
    caller.join()
    assert (results, set(statuses)) == ([0, 0, 0], {"queued"})
    assert counts(bench)["writes"] == len(statuses)
    assert b"612345678" not in file_bytes(bench)


def test_a_large_database_is_rebuilt_only_when_nobody_is_on_the_line(bench, clock, monkeypatch):
    monkeypatch.setattr("midcall.store.privacy.scrubbing.SMALL_BYTES", 0)

    def is_due():
        return "forgotten" in run(bench, "doctor").output

    bench.call(ANNA).ask("look")
    bench.call(BERT).ask("look")
    bench.call(BERT).event("call.started")
    assert "once nobody is on the line" in run(bench, "forget", ANNA, "--yes").output
    assert rows(bench, "SELECT DISTINCT caller FROM invocations") == [(BERT,)]
    clock.advance(20 * 60)
    bench.work()
    assert is_due() and b"612345678" in file_bytes(bench)
    clock.advance(20 * 60)
    bench.work()
    assert not is_due() and b"612345678" not in file_bytes(bench)

    bench.call(BERT).ask("look")
    assert "The files are clean" in run(bench, "forget", ANNA, "--yes", "--now").output


def test_a_server_that_is_never_quiet_is_rebuilt_within_a_day(bench, clock, monkeypatch):
    monkeypatch.setattr("midcall.store.privacy.scrubbing.SMALL_BYTES", 0)
    bench.call(ANNA).ask("look")
    bench.call(BERT).ask("look")
    assert "within a day" in forget(bench, ANNA)
    clock.advance(DAY)
    bench.call(BERT).ask("look")
    bench.work()
    assert b"612345678" not in file_bytes(bench)


def test_such_a_server_is_rebuilt_in_its_quietest_hour(bench, clock, monkeypatch):
    monkeypatch.setattr("midcall.store.privacy.scrubbing.SMALL_BYTES", 0)
    for hour in range(1, 25):
        bench.deployment.store.database.change(
            "INSERT INTO totals VALUES ('hour', ?, 'look', 'ok', 'live', 0, ?, 0, 0)",
            (int(clock.time()) - DAY + hour * 3600, 1 if hour == 2 else 50),
        )
    bench.call(ANNA).ask("look")
    bench.call(BERT).ask("look")
    forget(bench, ANNA)
    traces = []
    for _ in range(2):
        clock.advance(3600)
        bench.call(BERT).ask("look")
        bench.work()
        traces.append(b"612345678" in file_bytes(bench))
    assert traces == [True, False]


def test_forget_admits_it_when_a_reader_keeps_the_bytes_alive(bench, monkeypatch):
    monkeypatch.setattr("midcall.store.privacy.scrubbing.BUSY_S", 0.1)
    bench.call(ANNA).ask("look")
    bench.wait()
    with closing(sqlite3.connect(bench.home / "midcall.db")) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM invocations;")
        result = run(bench, "forget", ANNA, "--yes")
    assert result.exit_code == 1
    assert "may still hold their bytes" in result.output
    assert run(bench, "forget", ANNA, "--yes").exit_code == 0
    assert b"612345678" not in file_bytes(bench)


@pytest.mark.parametrize("typed", ["", "Anna", "%", "1234", "06123456789012"])
def test_forget_refuses_what_is_no_number(bench, typed):
    result = run(bench, "forget", typed, "--yes")
    assert result.exit_code == 1
    assert "not one phone number" in result.output


def test_a_foreign_number_is_not_matched_by_the_same_digits_at_home():
    french = spellings("+33612345678", "NL").pattern
    assert french.search("0033 6 12 34 56 78")
    assert french.search("phone=%2B33612345678")
    assert not french.search("06 12345678")


@pytest.mark.parametrize(
    "said",
    ["4421", "4 4 2 1", "44-21", "four, four, two, one", "double four two one", "forty-four 21"],
)
def test_a_sensitive_value_is_masked_wherever_the_call_repeats_it(deploy, box, said):
    @box.read()
    def balance(pin: Annotated[Digits, Sensitive]) -> str:
        """Tell the balance."""
        return "Ten euros."

    bench, text = deploy(box), "My PIN is {}. I have two cards, order 144210."
    call = bench.call(ANNA)
    call.ask("balance", pin="4421")
    spoken = text.format(said)
    raw = {"text": spoken, "calls": [{"pin": 4421}]}
    call.event("call.analysed", transcript=[Turn("caller", spoken)], summary=spoken, raw=raw)
    event, _ = bench.deployment.store.calls.event(1)
    assert {event.transcript[0].text, event.summary, event.raw["text"]} == {text.format(MASK)}
    assert event.raw["calls"] == [{"pin": MASK}]
