"""Events that some servers store and others refuse."""

import pytest

from midcall import RequestFailed
from midcall.connectors.caldav import ical, repair
from tests.calendar.hosts import ZONE, at

AT_TEN = "DTSTART:20270204T090000Z|DTEND:20270204T100000Z"
WEEKLY = f"{AT_TEN}|RRULE:FREQ=WEEKLY"
NEXT = "END:VEVENT|BEGIN:VEVENT|UID:a"


def read(event, zone=""):
    text = f"BEGIN:VCALENDAR|{zone}BEGIN:VEVENT|UID:a|{event}|END:VEVENT|END:VCALENDAR|"
    file = ical.File("/main/a.ics", text.replace("|", "\r\n").encode())
    return ical.occurrences(file, at("2027-02-01").timestamp(), at("2027-04-30").timestamp(), ZONE)


def blocks(reading, when):
    start = at(f"2027-{when}").timestamp()
    return any(entry.overlaps(start, start + 1800) for entry in reading.entries)


@pytest.mark.parametrize(
    ("event", "taken", "free", "doubt"),
    [
        (f"{AT_TEN}|RRULE:FREQ=WEEKLY|EXDATE:", "03-04T10:00", "03-05T10:00", None),
        (f"{AT_TEN}|RRULE:FREQ=WEEKLY|EXDATE:x", "03-04T10:00", "03-05T10:00", repair.NO_EXCEPTION),
        (f"{AT_TEN}|RRULE:FREQ=WEEKLY;BYDAY=TH, FR", "03-05T10:00", "03-03T10:00", None),
        (f"{AT_TEN}|RRULE:RSCALE=GREGORIAN;FREQ=MONTHLY", "03-04T10:00", "03-05T10:00", None),
        ("DTSTART;VALUE=DATE:20270131|RRULE:RSCALE=GREGORIAN;FREQ=MONTHLY;SKIP=BACKWARD",
         "02-28T10:00", "03-01T10:00", None),
        (f"{AT_TEN}|RRULE:RSCALE=HEBREW;FREQ=MONTHLY",
         "03-06T10:00", "03-06T11:00", repair.NO_RULE),
        (f"{AT_TEN}|RRULE:FREQ=OFTEN;UNTIL=20270305", "03-03T10:00", "03-08T10:00", repair.NO_RULE),
        (f"{AT_TEN}|RRULE:FREQ=DAILY;INTERVAL=0", "03-03T10:00", "03-03T11:00", repair.NO_RULE),
        (f"{AT_TEN}|RRULE FREQ=WEEKLY", "03-04T10:00", "02-03T10:00", repair.NO_RULE),
        (f"{AT_TEN}|RDATE:soon", "03-04T10:00", "03-04T11:00", repair.NO_RULE),
        (f"{AT_TEN}|DTSTART:20270204T080000Z", "02-04T09:00", "02-04T11:00", repair.TWO_TIMES),
        ("DTSTART:20270304T090000Z|DTEND:soon", "03-04T16:00", "03-05T09:00", repair.NO_TIME),
        ("DTSTART:20270304T10|DTEND:20270305T10", "03-05T16:00", "03-06T09:00", repair.NO_TIME),
        ("DTSTART;TZID=Nowhere:20270304T100000|DURATION:PT1H",
         "03-04T16:00", "03-05T09:00", repair.NO_ZONE),
        (f"{WEEKLY};COUNT=-1|SEQUENCE:x", "03-04T10:00", "03-05T10:00", None),
        (f"{WEEKLY};UNTIL=20271399", "03-04T10:00", "03-04T11:00", repair.NO_RULE),
        (f"{WEEKLY}|{NEXT}|RECURRENCE-ID:20270311T090000Z|STATUS:CANCELLED",
         "03-04T10:00", "03-11T10:00", None),
        (f"{WEEKLY}|{NEXT}|RECURRENCE-ID:x|DTSTART:20270305T090000Z|DURATION:PT1H",
         "03-05T10:00", "03-12T10:00", repair.NO_EXCEPTION),
        (f"{AT_TEN}|RDATE;VALUE=DATE:20270304", "03-04T10:00", "03-04T11:00", None),
        ("DTSTART:20270304T090000Z|DTEND", "03-04T16:00", "03-05T09:00", repair.NO_TIME),
        ("DTSTART;TZID=Europe:20270304T100000", "03-04T16:00", "03-05T09:00", repair.NO_SENSE),
        (f"{AT_TEN}|RRULE:FREQ=SECONDLY", "03-04T16:00", "02-03T16:00", repair.NO_SENSE),
    ],
)  # fmt: skip
def test_an_odd_event_blocks_what_it_may_mean(event, taken, free, doubt):
    reading = read(event)
    assert (blocks(reading, taken), blocks(reading, free)) == (True, False)
    assert reading.doubts == {doubt} - {None}


@pytest.mark.parametrize("mark", ["TRANSP:TRANSPARENT", "STATUS:CANCELLED"])
def test_a_free_event_need_not_be_readable(mark):
    assert read(f"DTSTART:soon|RRULE:RSCALE=CHINESE;FREQ=YEARLY|{mark}") == ((), set())


def test_a_broken_definition_is_an_unknown_zone():
    zone = "BEGIN:VTIMEZONE|TZID:Odd|BEGIN:STANDARD|DTSTART:x|END:STANDARD|END:VTIMEZONE|"
    reading = read("DTSTART;TZID=Odd:20270204T100000|RRULE:FREQ=WEEKLY", zone)
    assert (blocks(reading, "03-04T10:00"), blocks(reading, "03-06T10:00")) == (True, False)


def test_an_event_without_a_day_names_itself():
    with pytest.raises(RequestFailed, match=r"/main/a\.ics cannot be read"):
        read("DTSTART:soon")


@pytest.mark.parametrize(
    ("winter", "summer", "hour"), [("+0100", "+0200", "10"), ("-0500", "-0400", "16")]
)
def test_each_file_has_its_own_definition_of_a_zone(winter, summer, hour):
    parts = [("STANDARD", summer, winter, 10), ("DAYLIGHT", winter, summer, 3)]
    rules = "".join(
        f"BEGIN:{kind}|DTSTART:16010101T030000|TZOFFSETFROM:{old}|TZOFFSETTO:{new}|"
        f"RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH={month}|END:{kind}|"
        for kind, old, new, month in parts
    )
    here = "TZID=Customized Time Zone"
    reading = read(
        f"DTSTART;{here}:20220106T100000|DURATION:PT30M|RRULE:FREQ=WEEKLY"
        f"|EXDATE;{here}:20270311T100000",
        f"BEGIN:VTIMEZONE|TZID:Customized Time Zone|{rules}END:VTIMEZONE|",
    )
    days = ("03-04", "03-11", "04-01")
    assert [blocks(reading, f"{day}T{hour}:00") for day in days] == [True, False, True]


def test_a_series_is_not_expanded_again_for_a_part_of_its_period(monkeypatch):
    text = f"BEGIN:VCALENDAR|BEGIN:VEVENT|UID:kept|{WEEKLY}|END:VEVENT|END:VCALENDAR|"
    file = ical.File("/main/kept.ics", text.replace("|", "\r\n").encode())

    def during(first, last):
        return ical.occurrences(file, at(first).timestamp(), at(last).timestamp(), ZONE)

    during("2027-03-01", "2027-04-30")
    monkeypatch.delattr(ical, "_expanded")
    week = during("2027-03-11T08:00", "2027-03-12")
    assert blocks(week, "03-11T10:00") and len(week.entries) == 1


def test_an_end_before_the_start_gives_the_time_between_them():
    event = "BEGIN:VEVENT|UID:a|DTSTART:20270204T090000Z|DTEND;TZID=UTC:20270204|END:VEVENT"
    text = f"BEGIN:VCALENDAR|{event}|END:VCALENDAR|".replace("|", "\r\n")
    entry = ical.single(ical.File("a.ics", text.encode()), ZONE)
    assert entry.starts_at < entry.ends_at == at("2027-02-04T10:00").timestamp()
