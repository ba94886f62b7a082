"""Whatever a calendar's file holds, it gives busy times or an error that names it."""

import pytest

from midcall import RequestFailed
from midcall.connectors.caldav import ical, repair
from tests.calendar.hosts import ZONE
from tests.calendar.test_ical import AT_TEN, NEXT, read
from tests.conftest import MONDAY

OWN_ZONE = (
    "BEGIN:VTIMEZONE|TZID:Own|BEGIN:STANDARD|DTSTART:19701025T030000|TZOFFSETFROM:+0200|"
    "TZOFFSETTO:+0100|RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10|END:STANDARD|END:VTIMEZONE|"
)
STARTS = [
    "DTSTART:20270304T090000Z|DTEND:20270304T100000Z",
    "DTSTART;TZID=Europe/Amsterdam:20260305T100000|DURATION:PT1H30M",
    "DTSTART;TZID=Own:20270204T100000|DTEND;TZID=W. Europe Standard Time:20270204T110000",
    "DTSTART;VALUE=DATE:20270302|DTEND;VALUE=DATE:20270303",
]
MOVED = "RECURRENCE-ID;RANGE=THISANDFUTURE:20270305T090000Z"
MORE = [
    "SUMMARY:Eva Smit\\, check-up|CLASS:PUBLIC|SEQUENCE:2",
    "RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH;UNTIL=20280101T000000Z|EXDATE:20270311T090000Z",
    "RRULE:FREQ=MONTHLY;BYMONTHDAY=2,30;BYMONTH=2,3;COUNT=40",
    "RRULE:FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=1|RDATE;VALUE=PERIOD:20270305T090000Z/PT1H",
    f"RRULE:FREQ=DAILY;BYHOUR=9,14|{NEXT}|{MOVED}|DTSTART:20270305T110000Z",
]
EVENTS = [
    f"{OWN_ZONE * ('Own' in start)}BEGIN:VEVENT|UID:a|{start}|{more}|END:VEVENT|"
    for start in STARTS
    for more in MORE
]


def test_any_event(fuzz):
    start = MONDAY.timestamp()

    def holds(event):
        text = f"BEGIN:VCALENDAR|{event}END:VCALENDAR|".replace("|", "\r\n")
        file = ical.File("a.ics", text.encode())
        try:
            entries, _ = ical.occurrences(file, start, start + ical.WEEK_S, ZONE)
            entries += tuple(filter(None, [ical.single(file, ZONE)]))
        except RequestFailed as error:
            assert "a.ics cannot be read" in str(error)
            return False
        assert all(entry.starts_at <= entry.ends_at for entry in entries)
        return entries

    assert fuzz.check(holds, lambda: fuzz.mangled(EVENTS, longest=20_000), 100) > 0.2


@pytest.mark.parametrize(
    ("times", "rule", "doubts"),
    [
        ("DTSTART:20270204T090000Z|DURATION:PT1H", "HOURLY;BYMONTH=2;BYMONTHDAY=30", set()),
        ("DTSTART:00270204T090000Z|DURATION:PT1H", "DAILY", {repair.NO_SENSE}),
        ("DTSTART:19700204T090000Z|DTEND:20270204T100000Z", "DAILY", {repair.NO_SENSE}),
        ("DTSTART;VALUE=DATE:16040204", "YEARLY", set()),
        (AT_TEN, f"HOURLY|{NEXT}|{MOVED}|DTSTART:00270305T090000Z", {repair.NO_SENSE}),
        (f"DTSTART;TZID={'a/' * 2000}b:20270204T090000", "DAILY", {repair.NO_SENSE}),
    ],
    ids=["never", "ancient", "vast", "birthday", "moved", "zone"],
)
def test_a_series_that_would_take_ages_to_expand(fuzz, times, rule, doubts):
    def holds(event):
        reading = read(event)
        assert len(reading.entries) == 1 and reading.doubts == doubts

    fuzz.check(holds, lambda: f"{times}|RRULE:FREQ={rule}", 1)
