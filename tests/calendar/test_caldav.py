"""iCalendar's corners, against a real Radicale and Xandikos. A relay plays other servers' ways."""

import re
from hashlib import md5

import pytest
from werkzeug.datastructures import Authorization

from midcall import Unavailable
from midcall.sandbox.messages import Response
from midcall.settings import SettingsError
from tests.calendar.desk import EVA, TEN, book, booked, cancel, move
from tests.calendar.hosts import PASSWORD, USER

HERE = "TZID=Europe/Amsterdam"
WEEKLY = f"DTSTART;{HERE}:20270204T100000 DURATION:PT1H RRULE:FREQ=WEEKLY"
INSTEAD = f"RECURRENCE-ID;{HERE}:20270304T100000 DURATION:PT1H"
IN_JANUARY = f"DTSTART;{HERE}:20270107T100000 DURATION:PT1H"
AT_TEN = "DTSTART:20270304T090000Z DTEND:20270304T093000Z"


def probe(bench):
    """The doctor's warnings."""
    connector = bench.deployment.wiring.connectors["caldav"]
    bench.deployment.run_task(connector.probe)
    return [finding.text for finding in connector.findings()]


def with_property(caldav, element):
    """From now on the server also reports this of every folder."""

    def relay(request):
        if request.method == "PROPFIND":
            request.headers.replace_header("Accept-Encoding", "identity")
        reply = caldav.relay(request)
        if request.method == "PROPFIND":
            reply.body = reply.body.replace(b"<prop>", f"<prop>{element}".encode(), 1)
        return reply

    caldav.server.handler = relay


@pytest.mark.parametrize(
    ("events", "taken", "free"),
    [
        ([WEEKLY], [TEN, "2027-04-01T10:30"], ["2027-04-01T11:00"]),
        ([f"{WEEKLY} EXDATE;{HERE}:20270304T100000"], ["2027-03-11T10:00"], [TEN]),
        ([WEEKLY, f"{INSTEAD} DTSTART;{HERE}:20270305T140000"], ["2027-03-05T14:00"], [TEN]),
        ([WEEKLY, f"{INSTEAD} DTSTART;{HERE}:20270304T100000 STATUS:CANCELLED"], [], [TEN]),
        (["DTSTART;VALUE=DATE:20270304"], [TEN], ["2027-03-05T09:00"]),
        (["DTSTART;VALUE=DATE:20270302 DTEND;VALUE=DATE:20270304"], ["2027-03-03T16:30"], [TEN]),
        (["DTSTART:20270304T100000 DTEND:20270304T110000"], [TEN], ["2027-03-04T11:00"]),
        (["DTSTART;TZID=America/New_York:20270318T050000 DURATION:PT1H"], ["2027-03-18T10:00"], []),
        ([f"{AT_TEN} TRANSP:TRANSPARENT"], [], [TEN]),
        ([f"{AT_TEN} STATUS:TENTATIVE"], [TEN], []),
        ([f"{IN_JANUARY} RDATE;{HERE}:20270304T100000"], [TEN], ["2027-03-04T11:00"]),
        (["DTSTART;VALUE=DATE:20270304 DTEND;VALUE=DATE:20270304"], [TEN], ["2027-03-05T09:00"]),
    ],
    ids=[
        "weekly over the clock change", "excepted", "moved occurrence", "cancelled occurrence",
        "all day", "several days", "floating", "another zone", "transparent", "tentative",
        "an extra date", "a day without length",
    ],
)  # fmt: skip
def test_events_block_what_they_should(business, either_caldav, events, taken, free):
    either_caldav.put(*events)
    bench = business(either_caldav)
    heard = {when: book(bench.call(), when).status for when in taken + free}
    assert heard == dict.fromkeys(taken, "refused") | dict.fromkeys(free, "ok")


def test_a_move_keeps_what_staff_added(business, caldav):
    call = business(caldav).call(EVA)
    book(call)
    uid = caldav.events()[0][2]
    caldav.drag(uid, TEN)
    assert move(call).status == "ok"
    assert b"LOCATION:Upstairs" in caldav.send("GET", f"{caldav.prefix}main/{uid}.ics")


@pytest.mark.parametrize(
    "item",
    [
        "<href>/a.ics</href><status>HTTP/1.1 403 Forbidden</status>",
        "<href>/main/</href><status>HTTP/1.1 507 Insufficient Storage</status>",
        "<C:calendar-data>nonsense</C:calendar-data>",
        "<C:calendar-data>BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nDTSTART:soon\nEND:VEVENT\n"
        "END:VCALENDAR</C:calendar-data>",
    ],
    ids=["withheld", "cut short", "no iCalendar", "no time"],
)
def test_a_partial_reply_is_never_free(business, caldav, item):
    names = 'xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"'
    reply = Response(207, f"<multistatus {names}><response>{item}</response></multistatus>")
    caldav.server.fail(reply, None, method="REPORT")
    assert business(caldav).call().ask("free_slots").status == "unavailable"


def test_the_probe_names_the_fix(business, caldav):
    with pytest.raises(Unavailable, match="MIDCALL_CALENDAR_PASSWORD"):
        probe(business(caldav, MIDCALL_CALENDAR_PASSWORD="wrong"))
    home = business(caldav, MIDCALL_CALENDAR_URL=f"{caldav.server.url}/desk")
    with pytest.raises(Unavailable, match="address of the calendar itself"):
        probe(home)
    assert home.call().ask("free_slots").status == "unavailable"


def test_the_password_goes_to_one_host_only(business, caldav):
    with pytest.raises(SettingsError, match=r"Anna must be on the host of calendar\.url"):
        business(caldav, '[calendar.staff.Anna]\ncalendar = "https://elsewhere.example/anna/"')


def test_the_doctor_finds_nothing_wrong_and_changes_nothing(business, either_caldav):
    assert probe(business(either_caldav)) == []
    assert {request.method for request in either_caldav.server.requests} == {"PROPFIND", "REPORT"}


def test_the_doctor_finds_a_read_only_calendar(business, caldav):
    rights = (
        "<current-user-privilege-set><privilege><read/></privilege></current-user-privilege-set>"
    )
    reply = Response(207, f'<multistatus xmlns="DAV:"><response>{rights}</response></multistatus>')
    caldav.server.handler = lambda r: reply if b"privilege" in r.body else caldav.relay(r)
    with pytest.raises(Unavailable, match="read-only"):
        probe(business(caldav))


def test_an_odd_event_names_itself_once(business, caldav, caplog):
    caldav.put("DTSTART;TZID=Nowhere:20270304T100000 DURATION:PT1H", uid="odd")
    bench = business(caldav)
    assert [book(bench.call(), when).status for when in (TEN, "2027-03-05T10:00")] == [
        "refused",
        "ok",
    ]
    (warning,) = probe(bench)
    assert "odd.ics names a time zone" in warning and caplog.messages.count(warning) == 1


@pytest.mark.parametrize("capable", [True, False])
def test_a_series_that_the_search_by_period_misses_still_blocks(business, either_caldav, capable):
    caldav = either_caldav

    def relay(request):
        if re.search(b"prop-filter|sync-collection", request.body) and not capable:
            return Response(403)
        request.body = re.sub(rb'(start|end)="2027', rb'\1="1999', request.body)
        return caldav.relay(request)

    caldav.server.handler = relay
    bench = business(caldav)
    caldav.put(f"{INSTEAD} DTSTART;{HERE}:20270305T140000", WEEKLY, uid="series")
    assert book(bench.call(), "2027-03-11T10:00").status == "refused"
    caldav.server.requests.clear()
    assert book(bench.call(), "2027-03-05T14:00").status == "refused"
    assert not any(b"<D:getetag/></D:prop>" in each.body for each in caldav.server.requests)
    caldav.put(f"{IN_JANUARY} RDATE;{HERE}:20270304T100000", uid="series")
    heard = [book(bench.call(), when).status for when in (TEN, "2027-03-11T10:00")]
    assert heard == ["refused", "ok"]
    caldav.delete("series")
    assert book(bench.call()).status == "ok"
    # Only a server that cannot tell what changed has to read all its events again.
    assert any(b"prop-filter" in request.body for request in caldav.server.requests) != capable


def test_a_calendar_that_hides_private_events_is_never_free(business, caldav):
    owner = '<owner-principal xmlns="http://owncloud.org/ns">{}</owner-principal>'
    with_property(caldav, owner.format(USER))
    bench = business(caldav)
    call = bench.call(EVA)
    assert book(call).status == "ok"
    with_property(caldav, owner.format("principals/users/anna"))
    caldav.delete(caldav.events()[0][2])  # How it looks once Anna marks it as private.
    assert [cancel(call).status, call.ask("free_slots").status] == ["unavailable"] * 2
    assert booked(bench) == [TEN]
    with pytest.raises(Unavailable, match="private events"):
        probe(bench)
    assert book(business(caldav, "no_private_events = true").call()).status == "ok"


def test_a_server_that_wants_digest_gets_it(business, xandikos):
    def hashed(*parts):
        return md5(":".join(parts).encode()).hexdigest()

    def relay(request):
        login = Authorization.from_header(request.headers["Authorization"])
        if login.type == "digest":
            secret, what = hashed(USER, "dav", PASSWORD), hashed(request.method, request.path)
            if login.response == hashed(secret, nonce, login.nc, login.cnonce, "auth", what):
                return xandikos.relay(request)
        challenge = f'Digest realm="dav",qop="auth",nonce="{nonce}",opaque="x"'
        return Response(401, headers={"WWW-Authenticate": challenge})

    xandikos.server.handler, nonce = relay, "first"
    call = business(xandikos).call(EVA)
    assert book(call).status == "ok"
    nonce = "second"
    assert (move(call).status, len(xandikos.events())) == ("ok", 1)
    with pytest.raises(Unavailable, match="MIDCALL_CALENDAR_PASSWORD"):
        probe(business(xandikos, MIDCALL_CALENDAR_PASSWORD="wrong"))
