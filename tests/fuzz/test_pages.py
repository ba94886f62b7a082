"""Whatever is typed in the console, texted back or done to a link, the answer is never a 5xx."""

from urllib.parse import quote

import pytest

from tests.calendar.desk import EVA, clinic
from tests.calendar.front_desk import CONSOLE, DAY, Receptionist
from tests.calendar.hosts import BuiltIn
from tests.fuzz.words import anything
from tests.texts.conftest import practice, twilio  # noqa: F401
from tests.texts.practice import ADDRESS, link

SEARCH = {"q": "Eva 06 1234 5678"}
PAGES = {
    "/": SEARCH
    | {
        "since": DAY,
        "until": "2d",
        "cause": "x",
        "tool": "free_slots",
        "status": "ok",
        "newest": "1",
        "page": "1",
    },
    "/call": {"platform": "test", "id": "a", "row": "1"},
    "/overview": {"period": "week"},
    "/history": SEARCH,
    "/attention": {"did": "done"},
    "/agenda": {"day": DAY, "view": "week", "who": "Dr. Smit"},
    "/agenda/search": SEARCH,
    "/agenda/new": {"day": DAY, "minute": "600", "who": "Dr. Smit", "kept": "a"},
    "/agenda/hours": {"who": "*", "first": DAY},
    "/agenda.ics": {"token": "a.b"},
    "/enter": {"token": "a.b"},
    "/language": {"to": "nl", "next": "/console/"},
}
BOOKING = {"name": "Eva Smit", "phone": "06 1234 5678", "day": DAY, "time": "11:00", "note": "Hi"}
HOURS = {"last": "2027-04-02", "kind": "hours", "start": "09:00", "end": "12:00", "note": "Away"}
FORMS = {
    "/agenda/new": BOOKING | {"service": "check-up", "party_size": "2", "anyway": ""},
    "/agenda/1": BOOKING | {"service": "check-up"},
    "/agenda/hours": {"who": "*", "first": "2027-04-01", **HOURS},
    "/facts": {"new_topic": "parking", "text": "It costs €2.50 an hour."},
    "/try?tool=free_slots": {"caller": EVA, "argument.when": "Thursday"},
}


@pytest.fixture
def molar(practice):  # noqa: F811
    molar = practice(calendar=clinic(BuiltIn()), **CONSOLE)
    molar.bench.app.testing = True  # So that a crash shows its place.
    molar.link = link(molar.booked(service="check-up")[0])
    return molar


def changed(fuzz, usual):
    names = fuzz.sample(sorted(usual), min(len(usual), fuzz.randint(1, 2)))
    return usual | {
        name: fuzz.mangled([usual[name]]) if fuzz.random() < 0.8 else anything(fuzz, "en")
        for name in names
    }


def test_any_query_in_the_console(fuzz, molar):
    staff = Receptionist(molar.bench)

    def holds(given):
        path, query = given
        page = staff.client.get(f"/console{path}", query_string=query, **staff.options)
        assert page.status_code < 500 and page.headers.get("Location", "/").startswith("/")
        return page.status_code == 200

    def make():
        path = fuzz.choice(list(PAGES))
        return path, changed(fuzz, PAGES[path])

    assert fuzz.check(holds, make, 40) > 0.3


def test_any_form_in_the_console(fuzz, molar):
    staff = Receptionist(molar.bench)
    forms = {path: staff.fields(path) | more for path, more in FORMS.items()}
    token = {"csrf": staff.fields("/")["csrf"], "request": ""}  # Each is a new request.

    def holds(given):
        staff.send(given[0], given[1] | token)
        assert staff.last.status_code < 500
        return staff.last.status_code == 200

    def make():
        path = fuzz.choice(list(forms))
        return path, changed(fuzz, forms[path])

    assert fuzz.check(holds, make, 25) > 0.1
    assert all(staff.get(path).status_code == 200 for path in ("/agenda", "/attention", "/history"))


def test_a_changed_link_opens_nothing(fuzz, molar):
    prefix, token = molar.link.rsplit("/", 1)

    def holds(other):
        status = molar.browser.get(f"{prefix}/{quote(other)}", follow_redirects=True).status_code
        # Base64 has two signs for this figure, and the number at the end may get zeros.
        assert status == 404 or (status == 200 and token[:16] in other.replace("+", "-"))

    fuzz.check(holds, lambda: fuzz.mangled([token]), 60)


def test_anything_that_twilio_signs(fuzz, molar, twilio):  # noqa: F811
    ((sid, report),) = twilio.callbacks.items()
    forms = {
        report: {"MessageSid": sid, "MessageStatus": "failed", "ErrorCode": "21610"},
        f"{ADDRESS}/sms/twilio/reply": {"MessageSid": "SM1", "From": EVA, "Body": "Stop, I'm late"},
    }

    def holds(given):
        molar.clock.advance(3 * 3600)  # Only a few replies a day are kept.
        assert molar.from_twilio(given[0], **given[1]).status_code in (200, 204)

    def make():
        url = fuzz.choice(list(forms))
        return url, changed(fuzz, forms[url])

    fuzz.check(holds, make, 60)
    assert Receptionist(molar.bench).get("/attention").status_code == 200
