"""Outside calendars as their staff use them, each behind a server that can be made to fail."""

from base64 import b64encode
from contextlib import closing
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from uuid import uuid4
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

from icalendar import Calendar

from midcall.connectors.calcom.rehearsal import add_event_types
from midcall.connectors.calcom.stand_in import CalDotCom
from midcall.connectors.google.stand_in import GoogleCalendar
from midcall.connectors.microsoft.stand_in import Microsoft365
from midcall.sandbox.messages import Response
from midcall.sandbox.server import AnySystem

ZONE = ZoneInfo("Europe/Amsterdam")
USER, PASSWORD = "desk", "s3cret é"
CALENDARS = ("main", "smit", "jones")
ALL_EVENTS = """<calendar-query xmlns="urn:ietf:params:xml:ns:caldav" xmlns:D="DAV:">
<D:prop><calendar-data/></D:prop><filter><comp-filter name="VCALENDAR"/></filter>
</calendar-query>"""


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZONE)


def local(moment):
    return f"{moment.astimezone(ZONE):%Y-%m-%dT%H:%M}"


class BuiltIn:
    """Also what the others start from. `removal` tells `StandIn.fail` a cancellation's request."""

    server, env, toml, removal = None, {}, "", {"method": "DELETE"}

    def setting(self, calendar):
        return ""

    def fit(self, wiring):
        """Set the calendar up for a business."""


class CalDav(BuiltIn):
    """A real CalDAV server. midcall reaches it through a relay, which plays the faults."""

    create, change = "PUT", "PUT"

    def __init__(self, port, home):
        self.port, self.prefix = port, f"{home}/{uuid4().hex}-"
        self.server = AnySystem(self.relay)
        self.env = {"MIDCALL_CALENDAR_PASSWORD": PASSWORD}
        self._made = set()

    @property
    def toml(self):
        return f'kind = "caldav"\nurl = "{self.url("main")}"\nuser = "{USER}"\n'

    def url(self, calendar):
        if calendar not in self._made:
            self._made.add(calendar)
            self.send("MKCALENDAR", f"{self.prefix}{calendar}/")
        return f"{self.server.url}{self.prefix}{calendar}/"

    def setting(self, calendar):
        return f'calendar = "{self.url(calendar)}"'

    def events(self, calendar="main"):
        listing = self.send("REPORT", f"{self.prefix}{calendar}/", ALL_EVENTS)
        files = ElementTree.fromstring(listing).iterfind(".//{*}calendar-data")
        events = [event for each in files for event in Calendar.from_ical(each.text).events]
        return sorted((local(e.start), str(e["SUMMARY"]), str(e["UID"])) for e in events)

    def add(self, start, minutes=30, calendar="main", uid=None):
        first = at(start).astimezone(UTC)
        lines = f"DTSTART:{first:%Y%m%dT%H%M%SZ} DURATION:PT{minutes}M"
        self.put(lines, calendar=calendar, uid=uid)

    def put(self, *events, calendar="main", uid=None):
        """Each event is its lines, between spaces."""
        uid = uid or uuid4().hex
        common = f"UID:{uid} DTSTAMP:20270101T000000Z SUMMARY:Staff LOCATION:Upstairs"
        body = " ".join(f"BEGIN:VEVENT {common} {lines} END:VEVENT" for lines in events)
        text = f"BEGIN:VCALENDAR VERSION:2.0 PRODID:test {body} END:VCALENDAR "
        self.url(calendar)
        self.send("PUT", f"{self.prefix}{calendar}/{uid}.ics", text.replace(" ", "\r\n"))

    def delete(self, uid, calendar="main"):
        self.send("DELETE", f"{self.prefix}{calendar}/{uid}.ics")

    def drag(self, uid, start, calendar="main"):
        self.add(start, calendar=calendar, uid=uid)

    def lose(self):
        self.send("DELETE", f"{self.prefix}main/")

    def send(self, method, path, body=None):
        login = b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        kind = "text/calendar" if method == "PUT" else "application/xml"
        headers = {"Content-Type": kind, "Depth": "1"} if body else {}
        response = self._forward(method, path, body, headers | {"Authorization": f"Basic {login}"})
        assert response.status < 300, response
        return response.body

    def relay(self, request):
        return self._forward(request.method, request.path, request.body, dict(request.headers))

    def _forward(self, method, path, body, headers):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=10)) as connection:
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            kept = ("Content-Type", "Content-Encoding", "ETag")
            headers = {name: reply.headers[name] for name in kept if name in reply.headers}
            return Response(reply.status, reply.read(), headers)


class Google(BuiltIn):
    create, change, env = "POST", "PATCH", {}

    def __init__(self, clock, folder):
        self.server = GoogleCalendar(clock=clock.time, calendar_id=self.id("main"), page_size=3)
        self.key_file = folder / "key.json"
        for calendar in CALENDARS:
            self.server.share(self.id(calendar))

    @staticmethod
    def id(calendar):
        return f"{calendar}#desk@example.com"

    @property
    def toml(self):
        self.server.save_key(self.key_file)
        where = f'url = "{self.server.url}"\nid = "{self.id("main")}"'
        return f'kind = "google"\n{where}\nkey_file = "{self.key_file}"\n'

    def setting(self, calendar):
        return f'calendar = "{self.id(calendar)}"'

    def events(self, calendar="main"):
        return sorted(
            (local(datetime.fromisoformat(e["start"]["dateTime"])), e["summary"], e["id"])
            for e in self.server.events(self.id(calendar))
        )

    def add(self, start, minutes=30, calendar="main", uid=None):
        end = at(start) + timedelta(minutes=minutes)
        self.server.add_event(at(start), end, self.id(calendar), summary="Staff", id=uid)

    def delete(self, uid, calendar="main"):
        self.server.calendars[self.id(calendar)][uid]["status"] = "cancelled"

    def drag(self, uid, start, calendar="main"):
        self.server.calendars[self.id(calendar)].pop(uid, None)
        self.add(start, calendar=calendar, uid=uid)

    def lose(self):
        self.server.unshare()


class Microsoft(BuiltIn):
    create, change = "POST", "PATCH"
    toml = 'kind = "microsoft"\nid = "main@example.com"\n'

    def __init__(self, clock):
        self.server = Microsoft365(clock=clock.time, page_size=3)
        self.calendars = {
            name: self.server.add_mailbox(f"{name}@example.com") for name in CALENDARS
        }

    @property
    def env(self):
        return {f"MIDCALL_MICROSOFT_{k.upper()}": v for k, v in self.server.settings().items()}

    def setting(self, calendar):
        return f'calendar = "{calendar}@example.com"'

    def events(self, calendar="main"):
        return sorted(
            (local(datetime.fromisoformat(f"{e['start']['dateTime']}Z")), e["subject"], e["id"])
            for e in self.calendars[calendar].events.values()
        )

    @staticmethod
    def times(start, minutes=30):
        edges = {"start": at(start), "end": at(start) + timedelta(minutes=minutes)}
        return {
            side: {"dateTime": f"{moment.astimezone(UTC):%FT%T}", "timeZone": "UTC"}
            for side, moment in edges.items()
        }

    def add(self, start, minutes=30, calendar="main", **fields):
        return self.calendars[calendar].add(
            {"subject": "Staff"} | self.times(start, minutes) | fields
        )

    def delete(self, uid, calendar="main"):
        self.calendars[calendar].delete(uid)

    def drag(self, uid, start, calendar="main"):
        """An id holds within its mailbox, among the deleted items too."""
        own = self.calendars[calendar]
        if event := own.deleted.pop(uid, None) or own.events.get(uid):
            own.store(event | self.times(start))
        else:
            self.add(start, calendar=calendar)

    def lose(self):
        del self.server.mailboxes["main@example.com"]


class CalCom(BuiltIn):
    create, change, removal = "POST", "POST", {"path": "/cancel"}

    def __init__(self, clock):
        self.server = CalDotCom(clock=clock.time, page_size=3)
        self.env = {"MIDCALL_CALENDAR_API_KEY": CalDotCom.api_key}
        self.ids = {name: number for number, name in enumerate(CALENDARS, 101)}

    @property
    def toml(self):
        where = f'url = "{self.server.url}"\nid = {self.ids["main"]}'
        return f'kind = "cal.com"\n{where}\nattendee_email = "phone@example.com"\n'

    def setting(self, calendar):
        return f"calendar = {self.ids[calendar]}"

    def fit(self, wiring):
        add_event_types(self.server, wiring)

    def events(self, calendar="main"):
        """The title is the name as staff were last told it."""
        return sorted(
            (local(datetime.fromisoformat(b["start"])), name.splitlines()[0], uid)
            for uid, b in self.server.bookings.items()
            if b["eventTypeId"] == self.ids[calendar] and b["status"] in ("accepted", "pending")
            for name in [b.get("reschedulingReason") or b["attendees"][0]["name"]]
        )

    def add(self, start, minutes=30, calendar="main", **attendee):
        attendees = [{"name": "Staff"} | attendee]
        return self.server.add_booking(self.ids[calendar], at(start), minutes, attendees=attendees)

    def delete(self, uid, calendar="main"):
        self.server.bookings[uid]["status"] = "cancelled"

    def drag(self, uid, start, calendar="main"):
        self.server.reschedule(uid, at(start))

    def lose(self):
        self.server.event_types.clear()
        self.server.bookings.clear()
