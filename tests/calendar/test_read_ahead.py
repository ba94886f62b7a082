import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from midcall.connectors.calcom import connector
from midcall.connectors.calcom.connector import AHEAD_A_MINUTE, FULL_S
from midcall.features.appointments import calendar_reads
from tests.calendar.desk import ELEVEN, EVA, OTHER, TEN, TWO, book, cancel, clinic, move
from tests.calendar.hosts import at


@pytest.fixture
def ring(clock):
    def ring(bench, caller=EVA):
        clock.advance(1)
        call = bench.call(caller)
        call.event("call.started")
        bench.wait()
        clock.advance(1)
        return call

    return ring


def is_free(call, when):
    return call.ask("free_slots", when=when).text.startswith("I have an opening")


def test_own_appointments_and_any_day_need_no_request(business, outside, ring):
    bench = business(outside)
    book(bench.call(EVA))
    call = ring(bench)
    assert call.ask("list_appointments", name="Eva Smit")[1:] == ("ok", "prefetched")
    for day in ("2027-03-04", "2027-04-01"):
        reply = call.ask("free_slots", when=day)
        assert reply.text == bench.call().ask("free_slots", when=day).text
        assert reply.source == "prefetched"


def test_another_callers_write_shows_at_once(business, google, ring):
    bench = business(google)
    other = bench.call(OTHER)
    book(other)
    call = ring(bench)
    assert not is_free(call, TEN)
    cancel(other)
    assert is_free(call, TEN)


def test_what_staff_entered_since_is_not_booked_over_or_offered_again(business, google, ring):
    bench = business(google)
    call = ring(bench)
    google.add(ELEVEN)
    assert is_free(call, ELEVEN)
    assert book(call, ELEVEN).status == "refused"
    assert not is_free(call, ELEVEN)


def test_a_move_reads_once_and_sees_what_staff_did_since(business, google, ring):
    bench = business(google)
    book(bench.call(EVA))
    call = ring(bench)
    google.add(ELEVEN)
    assert move(call, TEN, ELEVEN, name="Eva Smit").status == "refused"
    google.server.requests.clear()
    assert move(call, TEN, TWO, name="Eva Smit").status == "ok"
    assert [request.method for request in google.server.requests] == ["GET", "PATCH"]


def test_the_later_weeks_need_no_request_either(business, google, ring):
    bench = business(google)
    for day in ("04-06", "04-07", "05-20"):
        google.add(f"2027-{day}T09:00", minutes=480)
    book(bench.call(EVA), "2027-05-21T10:00")
    call = ring(bench)
    assert call.ask("list_appointments", name="Eva Smit")[1:] == ("ok", "prefetched")
    for day, first in (("04-06", "eighth"), ("05-20", "twenty-first")):
        reply = call.ask("free_slots", when=f"2027-{day}")
        assert first in reply.text and reply.source == "prefetched"
    assert call.ask("free_slots", when="2027-10-01")[1:] == ("ok", "fresh")


@pytest.mark.parametrize(("events", "source"), [(2, "prefetched"), (3, "fresh")])
def test_half_a_year_is_read_unless_the_calendars_are_full(
    business, google, ring, monkeypatch, events, source
):
    monkeypatch.setattr(calendar_reads, "FEW_EVENTS", 2)
    for day in range(events):
        google.add(f"2027-03-1{day}T09:00")
    google.add("2027-09-01T09:00", minutes=480)
    call = ring(business(google))
    assert call.ask("free_slots", when="2027-06-01").source == "prefetched"
    reply = call.ask("free_slots", when="2027-09-01")
    assert "second of September" in reply.text and reply.source == source


def test_what_cal_com_has_given_away_since_is_not_booked_or_offered_again(business, calcom, ring):
    call = ring(business(calcom))
    calcom.server.elsewhere.append((at(ELEVEN), at(TWO)))
    assert is_free(call, ELEVEN)
    assert book(call, ELEVEN).status == "refused"
    assert not is_free(call, ELEVEN)


def test_cal_coms_twelve_weeks_take_two_requests_and_answer_as_it_does(business, calcom, ring):
    bench, chance = business(calcom), random.Random(1)
    calcom.add("2027-05-24T09:00", minutes=120)["status"] = "pending"
    day = at("2027-05-21T09:00")
    times = [day + timedelta(minutes=30 * n) for n in range(16)]
    calcom.server.elsewhere += [(t, t + timedelta(minutes=30)) for t in chance.sample(times, 8)]
    call = ring(bench)
    asked = [each.path for each in calcom.server.requests if "event-types" not in each.path]
    assert sorted(asked) == ["/v2/bookings", "/v2/slots"]
    for when in [*(f"{each:%FT%R}" for each in times), "2027-05-24"]:
        reply = call.ask("free_slots", when=when)
        assert reply.source == "prefetched"
        assert is_free(bench.call(), when) == reply.text.startswith("I have an opening")
    assert "at eleven" in reply.text
    assert call.ask("free_slots", when="2027-05-27")[1:] == ("ok", "fresh")


def test_only_one_call_an_hour_pays_for_more_pages_at_cal_com(
    business, calcom, ring, monkeypatch, clock
):
    monkeypatch.setattr(connector, "PAGE", calcom.server.page_size)
    bench, pages = business(calcom), []
    for day in range(calcom.server.page_size + 1):
        calcom.add(f"2027-05-1{day}T09:00")
    for pause_s in (0, 0, FULL_S):
        clock.advance(pause_s)
        calcom.server.requests.clear()
        call = ring(bench)
        pages.append(sum("bookings" in each.path for each in calcom.server.requests))
        assert call.ask("free_slots", when="2027-04-01").source == "prefetched"
        assert not is_free(call, "2027-05-10T09:00")
    assert pages == [2, 1, 2]


def test_a_rush_of_calls_leaves_most_of_cal_coms_limit_to_callers(business, calcom, clock):
    bench = business(calcom, clinic(calcom))
    for _ in range(AHEAD_A_MINUTE // 2 + 2):
        bench.call().event("call.started")
        bench.wait()
    for asked in ("slots", "bookings"):
        assert sum(asked in each.path for each in calcom.server.requests) == AHEAD_A_MINUTE
    clock.advance(61)
    bench.call().event("call.started")
    bench.wait()
    assert sum("slots" in each.path for each in calcom.server.requests) == AHEAD_A_MINUTE + 2


@pytest.mark.parametrize(
    ("name", "to", "reads"),
    [("google", TWO, 2), ("google", "2027-06-03T14:00", 3), ("calcom", TWO, 3)],
)
def test_a_move_reads_everything_side_by_side(request, business, name, to, reads):
    host = request.getfixturevalue(name)
    server, call = host.server, business(host, clinic(host)).call(EVA)
    assert book(call, service="check-up", staff="Smit").status == "ok"
    server.requests.clear()
    server.fail("hang", method="GET", times=reads)
    with ThreadPoolExecutor() as pool:
        moving = pool.submit(move, call, to=to)
        server.wait_for(lambda: server.in_flight == reads)
        server.heal()
    assert moving.result().status == "ok"
    assert [each.method for each in server.requests] == ["GET"] * reads + [host.change]


def test_cal_com_cancels_after_one_read(business, calcom):
    call = business(calcom).call(EVA)
    book(call)
    calcom.server.requests.clear()
    assert cancel(call).status == "ok" and calcom.events() == []
    assert [each.method for each in calcom.server.requests] == ["GET", "POST"]


@pytest.mark.parametrize("is_edited", [False, True])
def test_caldav_moves_the_file_that_it_has_just_listed(business, either_caldav, is_edited):
    caldav, call = either_caldav, business(either_caldav).call(EVA)
    book(call)
    ((_, _, uid),), methods = caldav.events(), []

    def relay(request):
        if is_edited and request.method == "PUT" and "PUT" not in methods:
            caldav.add(TEN, uid=uid)
        methods.append(request.method)
        return caldav.relay(request)

    caldav.server.handler = relay
    assert move(call).status == "ok"
    assert caldav.events() == [(TWO, "Staff" if is_edited else "Eva Smit", uid)]
    assert ("GET" in methods) == is_edited
