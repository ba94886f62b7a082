"""Texts about appointments: which are called for, and what each says when its moment comes."""

from collections.abc import Collection, Sequence
from functools import partial

from midcall.business.agenda import AppointmentEvent
from midcall.features.appointments.bookings import CONSOLE, Booking
from midcall.features.appointments.connector import AppointmentBook
from midcall.features.appointments.stored import OVERLAPS
from midcall.features.texts.links import Links
from midcall.features.texts.outbox import Outbox
from midcall.features.texts.reminders import ReminderTimes
from midcall.features.texts.settings import SmsSettings
from midcall.features.texts.stored import StoredTexts, Text, TextKind
from midcall.features.texts.writing import AppointmentWords, fill, signed
from midcall.systems.connector import Wiring
from midcall.toolbox.call import Provided
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.wording import Voice

# More would not fit in a message.
MOST_LISTED = 6
# Reminders in one look, so that a crowd of them takes turns with the worker's other work.
AT_ONCE = 500

_BOOKED = "SELECT id FROM appointments WHERE state = 'booked' AND +caller IS NOT NULL AND"
# Nobody will be there for it.
_UNATTENDED = """stranded IS NOT NULL
    AND (stranded LIKE '%away%' OR stranded LIKE '%hours%' OR stranded LIKE '%resource%')"""
# And no person has seen to that.
_STRANDED = f"{_UNATTENDED} AND stranded IS NOT dealt_with"
_IN_DOUBT = """SELECT 1 FROM writes WHERE state = 'running' AND key = ?1
    UNION ALL SELECT 1 FROM writes WHERE state = 'unknown' AND key = ?1"""


class Notices(Provided):
    """Queues confirmations, reminders and word of an absence, each once for its occasion.

    A text is queued without a body. `write` gives that just before it is sent.
    """

    def __init__(
        self, wiring: Wiring, sms: SmsSettings, book: AppointmentBook, outbox: Outbox
    ) -> None:
        self._settings = wiring.settings
        self._store = wiring.store
        self._database = wiring.store.database
        self._now = wiring.clock.time
        self._sms = sms
        self._book = book
        self._outbox = outbox
        self._texts = StoredTexts(wiring.store)
        self._times = ReminderTimes(sms, wiring.settings.timezone)
        self.links = Links(wiring, book.rows)
        self.words = AppointmentWords(wiring.settings, sms)

    def confirm(self, event: AppointmentEvent) -> None:
        """Line up the confirmation of the call that brought this about, if a call did."""
        row = self._book.rows.get(event.id)
        if not (self._sms.confirm and event.by == "caller" and row and row.caller):
            return
        # The event runs in the record of the call that booked, which need not be this one.
        key = row.changed_by if event.type == "appointment.cancelled" else row.key
        newest_first = "SELECT id FROM writes WHERE key = ? ORDER BY id DESC LIMIT 1"
        change = self._store.ledger.get(self._database.value(newest_first, [key]))
        if change is None or change.platform == CONSOLE:
            return
        line = change.platform, change.call_id
        # A call that outlasts its hold has a change to confirm that its last text did not cover.
        earlier = sum(
            (text.kind, text.caller) == ("confirmation", row.caller)
            and text.state != "waiting"
            and text.at < change.created_at
            for text in self._texts.of_call(*line)
        )
        occasion = self._store.vault.digest(f"confirmation {line} {row.caller} {earlier}")
        text = Text(occasion, "confirmation", row.caller, self._now(), *line)
        self._outbox.add_after_call(text, change)

    def remind(self) -> None:
        """Queue the reminders that are due."""
        now = self._now()
        if not self._times.is_daytime(now):
            return
        soon = self._database.rows(
            f"""SELECT id, coalesce(first_id, id), starts_at FROM appointments
            WHERE {OVERLAPS} AND state = 'booked' AND +caller IS NOT NULL""",
            {"start": now, "end": now + self._times.horizon_s},
        )
        due: list[Booking] = []
        for row_id, appointment, starts_at in soon:
            is_new = self._times.due_at(starts_at) <= now and not self._texts.has(
                self._key("reminder", appointment, starts_at)
            )
            if is_new and (row := self._book.rows.get(row_id)) and self._needs_reminder(row):
                due.append(row)
            if len(due) == AT_ONCE:
                break
        self._add("reminder", due)

    def stranded(self) -> list[Booking]:
        """The coming appointments that nobody will be there for, and that have a number."""
        sql = f"{_BOOKED} {_STRANDED} AND +starts_at > ? ORDER BY +starts_at"
        rows = (self._book.rows.get(each) for (each,) in self._database.rows(sql, [self._now()]))
        return list(filter(None, rows))

    def absence_text(self, booking: Booking) -> Text | None:
        """The text that tells of this appointment's being stranded, if staff have asked for one."""
        return self._texts.get(self._key("absence", booking.lasting_id, booking.starts_at))

    def tell_stranded(self, row_ids: Collection[int]) -> None:
        """Text those of these that are still stranded, each once."""
        self._add("absence", [row for row in self.stranded() if row.id in row_ids])

    def write(self, text: Text, voice: Voice) -> str:
        """What it says as things stand, also in the outside calendar; empty if it is out of date.

        Raises `Unavailable` while a change to one of its appointments is in doubt.
        """
        if text.kind == "confirmation":
            lines = self._outcome(text, voice)
        else:
            is_apt = (
                self._needs_reminder if text.kind == "reminder" else partial(self._is, _UNATTENDED)
            )
            lines = [
                self.line(voice, f"sms.{text.kind}", row)
                for row in self._current([text.appointment or 0], text.caller)
                if (row.state, row.starts_at) == ("booked", text.starts_at) and is_apt(row)
            ]
        return signed(self._settings.name, "\n".join(lines)) if lines else ""

    def first_due(self, text: Text) -> float:
        """When a confirmation or reminder was first called for, which can be before its row."""
        if text.kind == "confirmation":
            sql = "SELECT min(created_at) FROM writes_by_call WHERE call_id = ? AND platform = ?"
            return self._database.value(sql, [text.call_id, text.platform]) or text.at
        row = self._book.rows.latest(text.appointment or 0) if text.kind == "reminder" else None
        return max(self._times.due_at(row.starts_at), row.created_at) if row else text.at

    def line(self, voice: Voice, phrase: str, booking: Booking) -> str:
        """A sentence about an appointment, with its link while it goes ahead."""
        sentence = self.words.sentence(voice, phrase, booking)
        link = phrase not in ("sms.cancelled", "sms.absence") and self.links.to(booking)
        return f"{sentence} {fill(voice, 'sms.link', link=link)}" if link else sentence

    def _outcome(self, text: Text, voice: Voice) -> list[str]:
        changes = self._database.rows(
            "SELECT key FROM writes_by_call WHERE call_id = ? AND platform = ?",
            [text.call_id, text.platform],
        )
        keys = {key for (key,) in changes}
        theirs = self._database.rows(
            "SELECT id, coalesce(first_id, id), key, changed_by FROM appointments WHERE caller = ?",
            [text.caller],
        )
        touched = [row for row in theirs if not keys.isdisjoint(row[2:])]
        self._require_settled([key for row in touched for key in row[2:]])
        new = {row_id for row_id, first, key, _ in touched if row_id == first and key in keys}
        lines = []
        for row in self._current({row[1] for row in touched}, text.caller):
            is_new = row.lasting_id in new
            if row.state == "booked":
                lines.append(self.line(voice, "sms.booked" if is_new else "sms.changed", row))
            elif row.changed_by in keys and row.changed_by != row.key and not is_new:
                lines.append(self.line(voice, "sms.cancelled", row))
        return lines[:MOST_LISTED]

    def _current(self, first_ids: Collection[int], number: str) -> list[Booking]:
        """Those that are still to come and still that number's, soonest first."""

        def latest() -> list[Booking]:
            return list(filter(None, map(self._book.rows.latest, first_ids)))

        self._book.sync.refresh(latest())
        rows = latest()
        self._require_settled([row.changed_by for row in rows])
        coming = [row for row in rows if row.caller == number and row.ends_at > self._now()]
        return sorted(coming, key=lambda row: row.starts_at)

    def _require_settled(self, write_keys: Sequence[str]) -> None:
        if any(self._database.value(_IN_DOUBT, [key]) for key in write_keys):
            raise Unavailable("a change to the appointment is not confirmed yet")

    def _needs_reminder(self, booking: Booking) -> bool:
        if not self._times.is_due(booking, self._now()):
            return False
        told = self.absence_text(booking)
        return not self._is(_STRANDED, booking) and (told is None or told.state == "skipped")

    def _is(self, condition: str, booking: Booking) -> bool:
        return bool(self._database.value(f"{_BOOKED} {condition} AND id = ?", [booking.id]))

    def _add(self, kind: TextKind, bookings: Sequence[Booking]) -> None:
        def text(row: Booking) -> Text:
            first, start, number = row.lasting_id, row.starts_at, row.caller or ""
            key = self._key(kind, first, start)
            return Text(key, kind, number, self._now(), appointment=first, starts_at=start)

        self._outbox.add([(text(row), row.language) for row in bookings])

    def _key(self, kind: TextKind, appointment: int, starts_at: float) -> str:
        return self._store.vault.digest(f"{kind} {appointment} {starts_at:.0f}")
