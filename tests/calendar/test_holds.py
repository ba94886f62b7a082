"""A hold is taken and confirmed once, and keeps out all that could be in its way."""

from dataclasses import replace

from midcall.features.appointments.connector import AppointmentBook
from midcall.features.appointments.stored import Obstacle
from tests.calendar.desk import ELEVEN, EVA, OTHER, TEN, TWO, book, booked, cancel, move
from tests.calendar.front_desk import CONSOLE, Receptionist
from tests.calendar.test_events import heard, listening, told  # noqa: F401
from tests.calendar.test_stranded import restart  # noqa: F401


def rows_of(bench):
    return bench.deployment.wiring.find(AppointmentBook).rows


def test_a_room_that_left_the_settings_may_be_any_room_but_no_member_of_staff(restart):  # noqa: F811
    staff = 'staff = ["Ann", "Bob"]\nservices = { filling = 30, advice = 30 }\n'
    bench = restart(toml=f'{staff}rooms.chair.services = "filling"')
    book(bench.call(EVA), service="filling", staff="Ann")
    bench = restart(toml=f'{staff}rooms.seat.services = "filling"', works=False)
    assert book(bench.call(OTHER), service="filling", staff="Bob").status == "refused"
    assert book(bench.call(OTHER), service="advice", staff="Bob").status == "ok"


def test_a_member_of_staff_who_left_the_settings_may_be_any_of_them(restart):  # noqa: F811
    book(restart(toml='staff = ["Ann", "Bob"]').call(EVA), staff="Ann")
    bench = restart(toml='staff = ["Anna", "Bob"]', works=False)
    assert book(bench.call(OTHER), staff="Anna").status == "refused"


def test_an_appointment_is_moved_by_one_write_at_a_time(business, google):
    bench = business(google)
    book(call := bench.call(EVA))
    google.server.fail("reset", method=google.change)
    assert move(call).status == "unconfirmed"
    assert move(bench.call(EVA), to=ELEVEN, name="Eva Smit").status == "unavailable"
    assert book(bench.call(OTHER), ELEVEN).status == "ok"


def test_what_was_cancelled_meanwhile_is_neither_moved_nor_confirmed(listening, built_in, heard):  # noqa: F811
    bench = listening(built_in)
    book(call := bench.call(EVA))
    seen = rows_of(bench).get(1)
    cancel(call), told(bench, heard)
    moved = replace(seen, id=None, key="another", replaces=seen.id)
    assert rows_of(bench).take(moved, (0, 0), lambda uses: moved, 9) is Obstacle.CHANGING
    rows_of(bench).confirm(seen)
    assert booked(bench) == told(bench, heard) == []


def test_a_retry_that_finds_no_place_keeps_what_its_write_has_booked(business):
    book((bench := business()).call(EVA))
    rows = rows_of(bench)
    assert rows.take(rows.get(1), (0, 0), lambda uses: None, 9) is Obstacle.TAKEN
    assert booked(bench) == [TEN]


def test_a_booking_at_the_desk_is_announced_as_staff_s(listening, built_in, heard):  # noqa: F811
    built_in.env = CONSOLE
    Receptionist(bench := listening(built_in)).book("14:00")
    assert told(bench, heard) == [("booked", "staff", TWO)]
