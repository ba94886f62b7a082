"""The short signed link to an appointment."""

from functools import partial
from hashlib import blake2s

from itsdangerous import Signer

from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.stored import StoredBookings
from midcall.systems.connector import Wiring

PREFIX = "/a"
# 96 bits, in sixteen characters. The id comes last: phones drop a closing - or _ from a link.
_SIGNATURE_BYTES, _SIGNATURE_CHARS, _ID_DIGITS = 12, 16, 15


class Links:
    """A link follows its appointment's moves, and lapses at its end or when its number changes."""

    def __init__(self, wiring: Wiring, rows: StoredBookings) -> None:
        self._address = (wiring.settings.agent.url or "").rstrip("/")
        self._now = wiring.clock.time
        self._rows = rows
        digest = partial(blake2s, digest_size=_SIGNATURE_BYTES)
        self._signer = Signer(wiring.store.vault.key("text links"), digest_method=digest)

    def to(self, booking: Booking) -> str:
        """Empty if the deployment has no public address."""
        signature = self._signer.get_signature(_signed(booking)).decode()
        return self._address and f"{self._address}{PREFIX}/{signature}{booking.lasting_id}"

    def read(self, token: str) -> Booking | None:
        """The appointment as it is now. None if the token is forged or has lapsed."""
        signature, number = token[:_SIGNATURE_CHARS], token[_SIGNATURE_CHARS:]
        if not (token.isascii() and number.isdecimal() and len(number) <= _ID_DIGITS):
            return None
        booking = self._rows.latest(int(number))
        if booking is None or not booking.caller or booking.ends_at <= self._now():
            return None
        return booking if self._signer.verify_signature(_signed(booking), signature) else None


def _signed(booking: Booking) -> str:
    return f"{booking.lasting_id} {booking.caller}"
