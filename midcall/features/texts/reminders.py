"""When an appointment's reminder is due.

A reminder that waits is only its appointment's row. It so follows every move, cancellation and
change of the settings, and keeps nothing else on record. It becomes a text when it is due.
"""

from datetime import datetime, time, timedelta, tzinfo

from midcall.features.appointments.bookings import CONSOLE, OUTSIDE, Booking
from midcall.features.texts.settings import SmsSettings
from midcall.store.rehearsals import REHEARSED

# A reminder this soon after a caller's own booking, or before the start, is of no use.
USELESS_S = 3600
# The most by which the night brings one forward.
EARLIEST_S = 86400


class ReminderTimes:
    """Applies `sms.remind` and `sms.remind_between` to appointments. Times are Unix seconds."""

    def __init__(self, sms: SmsSettings, zone: tzinfo) -> None:
        self._sms = sms
        self._zone = zone
        self._ahead_s = sms.remind.total_seconds()
        self._useless_s = min(USELESS_S, self._ahead_s / 4)
        self.horizon_s = self._ahead_s + EARLIEST_S
        """No appointment that is further off can be due."""

    def is_due(self, booking: Booking, now: float) -> bool:
        if not self._ahead_s or not self.is_daytime(now):
            return False
        if booking.platform == OUTSIDE and not self._sms.remind_typed_in:
            return False
        if booking.call_id.startswith(REHEARSED):
            return False
        due = self.due_at(booking.starts_at)
        is_in_time = due <= now < booking.starts_at - self._useless_s
        return is_in_time and not (
            booking.created_at > due - self._useless_s and self._is_as_agreed_by_phone(booking)
        )

    def due_at(self, starts_at: float) -> float:
        """One that falls at night goes in the morning if that leaves half of its lead.

        Otherwise it goes in the last hour of the evening before.
        """
        due = starts_at - self._ahead_s
        morning, evening = self._day_around(due)
        if due >= evening:
            morning = self._day_around(due, 1)[0]
        elif due < morning:
            evening = self._day_around(due, -1)[1]
        else:  # The day's last minute could pass before the worker looks.
            return min(due, evening - 120)
        return morning if starts_at - morning >= self._ahead_s / 2 else evening - 3600

    def is_daytime(self, now: float) -> bool:
        morning, evening = self._day_around(now)
        return morning <= now < evening

    def _day_around(self, instant: float, days_on: int = 0) -> tuple[float, float]:
        day = datetime.fromtimestamp(instant, self._zone).date() + timedelta(days_on)
        midnight = datetime.combine(day, time(), self._zone)
        first, last = (midnight + timedelta(minutes=each) for each in self._sms.remind_between)
        return first.timestamp(), last.timestamp()

    def _is_as_agreed_by_phone(self, booking: Booking) -> bool:
        return booking.is_as_agreed(self._zone) and booking.platform not in (CONSOLE, OUTSIDE)
