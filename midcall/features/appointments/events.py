"""Telling handlers of each change to an appointment."""

import sqlite3
from datetime import datetime
from operator import attrgetter

import orjson

from midcall.business.agenda import AppointmentEvent
from midcall.engine.schedule import StoredSchedule
from midcall.features.appointments.bookings import Booking, Who
from midcall.features.appointments.settings import CALENDAR
from midcall.systems.connector import Wiring
from midcall.toolbox.call import Line

_DETAILS = attrgetter("id", "ends_at", "resource", "name", "caller")


class Announcer:
    """Turns a change to a booking into an `AppointmentEvent` for its handlers."""

    def __init__(self, wiring: Wiring) -> None:
        self._schedule = wiring.find(StoredSchedule)
        self._staff = CALENDAR.of(wiring.settings).staff
        self._zone = wiring.settings.timezone

    def announce(
        self, db: sqlite3.Connection, before: Booking | None, row: Booking, by: Who
    ) -> None:
        """Queue the handlers for what has become of an appointment, if that is anything new."""
        if before and before.state != "booked":
            before = None
        type = self._type(before, row)
        if not (type and self._schedule and self._schedule.handlers.get(type)):
            return
        has_staff = row.resource in self._staff
        event = AppointmentEvent(
            type=type,
            by=by,
            id=row.id,
            first_id=row.lasting_id,
            start=self._local(row.starts_at),
            end=self._local(row.ends_at),
            is_window=row.is_window,
            previous_start=before and self._local(before.starts_at),
            name=row.name,
            phone=row.caller,
            customer_id=row.customer_id,
            service=row.service,
            staff=row.resource if has_staff else "",
            room=row.room if has_staff else row.resource,
            party_size=row.party_size,
            note=row.note,
            fields=orjson.loads(row.fields),
        )
        line = Line(row.platform, row.call_id, row.caller, row.language)
        self._schedule.announce(db, event, f"appointment {event.first_id}", line)

    def _type(self, before: Booking | None, row: Booking) -> str | None:
        if row.state != "booked":
            return "appointment.cancelled" if before else None
        if before is None:
            return "appointment.booked"
        has_other_staff = before.resource != row.resource and row.resource in self._staff
        if before.starts_at != row.starts_at or has_other_staff:
            return "appointment.moved"
        is_same = _DETAILS(before) == _DETAILS(row)
        return None if is_same else "appointment.changed"

    def _local(self, instant: float) -> datetime:
        return datetime.fromtimestamp(instant, self._zone)
