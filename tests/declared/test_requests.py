from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

ANYWHERE = """
kind = "read"
path = "/things/{name}/state"
query = { name = "{name}", filter = "Name eq {name:odata}", fixed = true }
body = { thing = { name = "{name}", note = "About {name}." } }
arguments.name = "text"
say = "Fine."
"""


def test_any_text_stays_in_its_place(declare, api):
    bench = declare(ANYWHERE)
    pieces = [*"/\\.?#&=%'\"{}@:; \né", "..", "%2F", "{name}", "a", "//"]

    @settings(max_examples=150)
    @given(st.lists(st.sampled_from(pieces), min_size=1, max_size=5).map("".join))
    def check(text):
        api.requests.clear()
        reply, name = bench.call().ask("it", name=text), text.strip()
        if reply.status == "question":
            assert api.requests == []
            return
        (request,) = api.requests
        assert unquote(request.path).split("/") == ["", "v1", "things", name, "state"]
        quoted = name.replace("'", "''")
        assert request.query == {"name": name, "filter": f"Name eq '{quoted}'", "fixed": "true"}
        assert request.json() == {"thing": {"name": name, "note": f"About {name}."}}

    check()
    assert bench.call().ask("it", name="O'Neil & Co?").status == "ok"


def test_values_keep_their_types_and_absent_ones_are_left_out(declare, api):
    bench = declare("""
        kind = "confirmed"
        method = "patch"
        headers = { Idempotency-Key = "{write_key}" }
        query = { day = "{when:%d-%m-%Y}", note = "{note}" }
        body = { n = "{n}", ok = "{ok}", at = "{when:utc}", note = "{note}", by = "{caller}", c = "{code}" }
        arguments = { n = "integer", ok = "boolean", when = "moment", code = "reference", note.optional = true }
    """)  # noqa: E501
    reply = bench.call().ask("it", n="two", ok=False, when="tomorrow 14:00", code="xk-0412")
    (request,) = api.requests
    assert reply.text == "That's done."
    assert (request.method, request.query) == ("PATCH", {"day": "02-03-2027"})
    assert request.json() == {"n": 2, "ok": False, "at": "2027-03-02T13:00:00Z", "c": "XK-0412"}
    assert request.headers["Idempotency-Key"] == bench.deployment.store.ledger.get(1).key


def test_a_form_is_sent_with_basic_authentication(declare, api):
    bench = declare(
        'kind = "confirmed"\nform = { note = "{note}" }\narguments.note = "text"',
        'auth = "Basic"\nuser = "ann"\nsecret_env = "PASSWORD"',
        PASSWORD="sésame",
    )
    bench.call().ask("it", note="a&b=c")
    assert api.requests[0].form() == {"note": "a&b=c"}
    assert api.requests[0].headers["Authorization"] == "Basic YW5uOnPDqXNhbWU="


def test_a_withheld_number_never_widens_a_lookup_to_everyone(declare, api):
    bench = declare('query = { phone = "{caller}" }\nsay = "Found."\npublic = true')
    assert "can't see the number" in bench.call().ask("it").text
    assert api.requests == []
    assert bench.call("+31612345678").ask("it").text == "Found."
    assert api.requests[0].query == {"phone": "+31612345678"}


def test_a_sensitive_argument_is_sent_but_not_stored(declare, api):
    bench = declare("""
        kind = "queued"
        path = "/cards/{pin}"
        arguments.pin = { type = "digits", sensitive = true }
    """)
    bench.call().ask("it", pin="90817263")
    bench.work()
    assert api.requests[0].path == "/v1/cards/90817263"
    assert not any(b"90817263" in file.read_bytes() for file in bench.home.glob("midcall.db*"))


@pytest.mark.parametrize(
    ("language", "said"), [("en", "Noted."), ("nl", "Genoteerd."), ("de", "Noted.")]
)
def test_an_acknowledgement_is_in_the_language_of_the_call(declare, language, said):
    bench = declare('kind = "queued"\nsay = { en = "Noted.", NL = "Genoteerd." }')
    assert bench.call(language=language).ask("it").text == said


def test_the_deadline_and_the_error_budget_hold(declare, api):
    bench = declare('say = "Fine."\ndeadline_s = 0.2', "errors_per_hour = 3")
    api.fail("hang")
    assert bench.call().ask("it").status == "timeout"
    api.heal()
    bench.wait()
    api.fail(400, times=None)
    for n in range(5):
        assert bench.call(f"+3165550990{n}").ask("it").status == "unavailable"
    assert [request.status for request in api.requests].count(400) == 2


def test_a_prefetched_read_is_asked_once(declare, api):
    bench = declare('say = "Fine."\nprefetch = true')
    call = bench.call()
    call.event("call.started")
    bench.wait()
    assert (call.ask("it").source, len(api.requests)) == ("prefetched", 1)


@pytest.mark.parametrize(("option", "sent"), [("", 1), ("uncounted_statuses = 404", 3)])
def test_a_status_that_the_system_does_not_count_costs_nothing(declare, api, option, sent):
    tool = 'path = "/{n}"\narguments.n = "integer"\nsay = "Fine."\nnot_found = "None."'
    bench = declare(tool, f"errors_per_hour = 4\n{option}")
    api.fail(404, times=None)
    call = bench.call()
    for n in range(3):
        call.ask("it", n=n)
    doctor = bench.app.test_cli_runner().invoke(args=["doctor"]).output
    assert (len(api.requests), "cause a 404" in doctor) == (sent, not option)
