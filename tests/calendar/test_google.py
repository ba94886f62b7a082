"""Google's particulars, against the stand-in."""

from datetime import date

import pytest

from midcall import Unavailable
from midcall.settings import SettingsError
from tests.calendar.desk import ELEVEN, TEN, TWO, book
from tests.calendar.hosts import at


def tokens(google):
    return sum(request.path == "/token" for request in google.server.requests)


def test_only_busy_events_block(business, google):
    add = google.server.add_event
    add(at(TEN), at(ELEVEN), transparency="transparent")
    google.server.delegation = True
    add(at(ELEVEN), at(TWO), attendees=[{"self": True, "responseStatus": "declined"}])
    add(date(2027, 3, 5), date(2027, 3, 6))
    bench = business(google)
    heard = [book(bench.call(), when).status for when in (TEN, ELEVEN, "2027-03-05T16:30")]
    assert heard == ["ok", "ok", "refused"]


def test_one_token_serves_until_it_expires_or_is_revoked(business, google, clock):
    bench = business(google)
    bench.call().event("call.started")
    bench.wait()
    assert (bench.call().ask("free_slots").status, tokens(google)) == ("ok", 1)
    clock.advance(3590)
    assert (bench.call().ask("free_slots").status, tokens(google)) == ("ok", 2)
    google.server.tokens.clear()
    assert [bench.call().ask("free_slots").status for _ in range(2)] == ["unavailable", "ok"]


def test_a_failed_token_request_is_a_certain_failure(business, google):
    google.server.fail("reset", path="/token")
    assert "nothing has changed" in book(business(google).call()).text


def test_the_probe_names_the_account_to_share_with(business, google):
    deployment = business(google).deployment
    probe = deployment.wiring.connectors["calendar"].probe
    assert deployment.run_task(probe) == "1 google calendar can be read"
    google.server.share(google.id("main"), "reader")
    with pytest.raises(Unavailable, match="cannot be written to: share it with midcall@sandbox"):
        deployment.run_task(probe)
    google.lose()
    with pytest.raises(Unavailable, match="check its id, and share it with midcall@sandbox"):
        deployment.run_task(probe)


def test_a_wrong_key_file_stops_the_start(business, google, tmp_path):
    (tmp_path / "client.json").write_text('{"installed": {"client_secret": "hush"}}')
    for name, cause in [("client.json", "not a service account's key"), ("no.json", "No such")]:
        with pytest.raises(SettingsError, match=cause) as error:
            business(google, MIDCALL_CALENDAR_KEY_FILE=str(tmp_path / name))
        assert "hush" not in str(error.value)


@pytest.mark.parametrize("lists_nothing", [True, False])
def test_a_calendar_shared_as_free_busy_only_is_never_free(business, google, lists_nothing):
    google.server.free_busy_lists_nothing = lists_nothing
    google.server.share(google.id("main"), "freeBusyReader")
    bench = business(google)
    assert bench.call().ask("free_slots").status == "unavailable"
    with pytest.raises(Unavailable, match="Workspace admin"):
        bench.deployment.run_task(bench.deployment.wiring.connectors["google"].probe)


def test_a_day_without_length_blocks_that_day(business, google):
    google.server.add_event(date(2027, 3, 4), date(2027, 3, 4))
    assert book(business(google).call()).status == "refused"
