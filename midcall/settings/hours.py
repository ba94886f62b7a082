"""When the business is open."""

from datetime import date, datetime, time

from midcall.settings.section import Section


class Hours(Section):
    def on(self, day: date) -> list[tuple[time, time]]:
        """The spans during which the business is open on a day; none if it is closed."""
        return [(time(9), time(17))] if day.weekday() < 5 else []

    def is_open(self, moment: datetime) -> bool:
        """Whether the business is open at a moment given in its own zone."""
        return any(start <= moment.time() < end for start, end in self.on(moment.date()))
