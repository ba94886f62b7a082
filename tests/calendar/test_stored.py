"""Which rows of appointments a look or a change is about, also if they have changed meanwhile."""

import re
from dataclasses import replace
from unittest.mock import patch

import pytest

from midcall.features.appointments.figures import figures
from midcall.record import todos
from midcall.testing import Conversation
from tests.calendar.desk import ELEVEN, EVA, OTHER, TEN, TWO, book, booked, cancel, move, run
from tests.calendar.front_desk import CONSOLE, DAY, Receptionist
from tests.calendar.hosts import ZONE, at
from tests.calendar.test_events import heard, listening, told  # noqa: F401
from tests.calendar.test_holds import rows_of
from tests.calendar.test_stranded import causes, restart, sync  # noqa: F401


def namesake(call):
    """A call on another platform, which happens to have the same id."""
    return Conversation(call._engine, call.line._replace(platform="other"))


@pytest.fixture
def moving(business, google):
    """An appointment at ten, whose move to two has reached the calendar unconfirmed."""
    bench = business(google, **CONSOLE)
    book(call := bench.call(EVA))
    google.server.fail("act_then_drop", method=google.change)
    assert move(call).status == "unconfirmed"
    return bench


def test_a_move_in_doubt_is_no_version_and_no_search_result_yet(moving):
    assert rows_of(moving).latest(1).starts_at == at(TEN).timestamp()
    sanne = Receptionist(moving)
    assert "14:00" not in sanne.read("/agenda/1").partition("History")[2]
    assert sanne.read("/agenda/search?q=Eva").count("Eva Smit") == 1


def test_a_move_in_doubt_is_not_taken_for_one_by_staff(moving):
    moving.call().ask("free_slots", when=DAY)
    assert rows_of(moving).get(1).starts_at == at(TEN).timestamp()


def test_what_a_write_in_doubt_has_touched_outlasts_the_retention(moving, clock):
    clock.advance(1000 * 86400)
    run(moving, "prune", "--yes")
    assert rows_of(moving).get(1) and rows_of(moving).get(2)


@pytest.mark.parametrize("meanwhile", ["a write", "the terminal"])
def test_a_correction_gives_way_to_what_happened_since(listening, built_in, heard, meanwhile):  # noqa: F811
    bench = listening(built_in)
    book(bench.call(EVA))
    seen = (rows := rows_of(bench)).get(1)
    if meanwhile == "a write":
        rows.mark(seen, "another")
    else:
        rows.cancel(seen, "Sanne")
    now, _ = rows.get(1), told(bench, heard)
    rows.correct(seen, replace(seen, starts_at=seen.starts_at - 3600))
    assert (rows.get(1), told(bench, heard)) == (now, [])


def test_a_name_or_a_calendar_that_was_put_right_since_the_look_stays(business, google):
    book((bench := business(google)).call(EVA))
    seen = (rows := rows_of(bench)).get(1)
    rows.correct(seen, truth := replace(seen, name="Jan Bos"))
    rows.narrow_name(seen, "Eva")
    rows.note_calendars([("another", 1)])
    assert rows.get(1) == truth


def test_a_row_that_was_erased_meanwhile_is_cancelled_without_a_word(listening, built_in, heard):  # noqa: F811
    book((bench := listening(built_in)).call(EVA))
    seen, _ = rows_of(bench).get(1), told(bench, heard)
    bench.deployment.store.database.change("DELETE FROM appointments")
    rows_of(bench).cancel(seen)
    assert told(bench, heard) == []


def test_a_row_of_an_older_format_learns_its_calendar_and_so_outlasts_another(restart, google):  # noqa: F811
    book((bench := restart(google)).call(EVA))
    bench.deployment.store.database.change("UPDATE appointments SET calendar = NULL")
    restart(google)
    with patch.object(google, "id", lambda _: type(google).id("smit")):
        assert booked(restart(google)) == [TEN]


def test_a_corrected_time_zone_moves_only_what_stands_and_has_not_moved_since(restart):  # noqa: F811
    call = restart(MIDCALL_TIMEZONE="UTC").call(EVA)
    book(call), cancel(call), book(call, TWO)
    bench = restart(works=False)
    rows, database = rows_of(bench), bench.deployment.store.database
    cancelled, commit = rows.get(1), database.commit

    def after_another_change(work):
        commit(lambda db: db.execute("UPDATE appointments SET starts_at = 1 WHERE id = 2").rowcount)
        return commit(work)

    with patch.object(database, "commit", after_another_change):
        rows.keep_agreed_times(ZONE)
    assert (rows.get(1), rows.get(2).starts_at) == (cancelled, 1)


def test_a_period_has_nothing_that_starts_at_its_end(business):
    bench = business(toml="services = { check-up = 30, crown = 60 }")
    book(bench.call(EVA), service="check-up"), book(bench.call(OTHER), TWO, service="crown")
    ten = at(TEN).timestamp()
    assert rows_of(bench).standing(ten - 3600, ten) == []


def test_a_caller_s_limit_counts_neither_the_cancelled_nor_another_platform_s_call(business):
    call = business(toml="max_per_caller = 1").call()
    book(namesake(call), TWO, "Jan Bos")
    book(call), cancel(call)
    assert book(call, ELEVEN).status == "ok"


def test_a_card_belongs_to_its_own_call_and_names_who_dealt_with_it(business):
    bench = business(**CONSOLE)
    book(call := bench.call(EVA))
    sanne = Receptionist(bench)
    sanne.mark(), sanne.submit("/agenda/1/handled"), Receptionist(bench, "Daan").cancel(1)
    (card,) = todos.of_call(bench.deployment, "test", call.line.call_id)
    assert card.handled_by == "Sanne"
    assert todos.of_call(bench.deployment, "other", call.line.call_id) == []


def test_a_single_change_in_the_calendar_has_its_own_card_beside_others(business, google, clock):
    bench = business(google, **CONSOLE)
    book(bench.call(EVA)), book(bench.call(OTHER), TWO, "Jan Bos")
    google.delete(google.events()[0][2])
    Receptionist(bench).mark(start="14:00", end="15:00")
    sync(bench, clock)
    assert len(causes(bench)) == 2


def test_the_week_counts_an_appointment_on_the_day_that_it_starts(business):
    sanne = Receptionist(business(toml='staff = ["Ann", "Bob"]', **CONSOLE))
    sanne.book(staff="Ann"), sanne.book("23:45", staff="Ann"), sanne.overrule()
    week = sanne.get(f"/agenda?day={DAY}&view=week").text
    assert re.findall(r"class=some href=.*?day=([\d-]+).*?>(\d+)<", week) == [(DAY, "2")]


def test_net_bookings_are_those_of_the_period_whose_call_is_on_record(business, clock):
    bench, since = business(), clock.time() + 60
    for number, when in enumerate([TEN, ELEVEN, TWO, f"{DAY}T15:00"]):
        book(bench.call(f"+3161234560{number}"), when, "Eva Smit")
        clock.advance(60)
    run(bench, "forget", "+31612345602", "--yes")
    (figure,) = figures(bench.deployment.wiring, since, since + 120)
    assert figure.parts == {"booked": 1, "cancelled": 0}
