"""Texts as they are read: dates in figures, and where possible only in the GSM-7 alphabet.

One character outside it cuts a message's segments from 160 characters to 70.
"""

import unicodedata
from datetime import datetime

from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.choices import Choices
from midcall.features.appointments.settings import CALENDAR
from midcall.features.texts.settings import SmsSettings
from midcall.settings import Settings
from midcall.toolbox.wording import Voice
from midcall.translation import locale_of

# GSM 03.38, with its extension table.
GSM = frozenset(
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?¡ÄÖÑÜ§¿äöñüà^{}\\[~]|€"
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)
_TYPOGRAPHY = str.maketrans("‘’“”„–—\u00a0\u202f\u2009\t", '\'\'"""--    ')


def signed(business: str, text: str) -> str:
    """A whole message, which says whom it is from."""
    text = text.strip()
    return (text if business in text else f"{business}: {text}").translate(_TYPOGRAPHY)


class AppointmentWords:
    """Words an appointment for a text or its page, never with a name, a note or a field."""

    def __init__(self, settings: Settings, sms: SmsSettings) -> None:
        self._settings = settings
        self._sms = sms
        self._calendar = CALENDAR.of(settings)

    def sentence(self, voice: Voice, phrase: str, booking: Booking) -> str:
        """A phrase about an appointment. Its date does without accents that GSM-7 lacks."""
        when = "".join(map(_in_gsm, self.when(voice, booking).translate(_TYPOGRAPHY)))
        details = self.details(voice, booking)
        return fill(voice, phrase, when=f"{when} ({details})" if details else when)

    def when(self, voice: Voice, booking: Booking) -> str:
        """Such as "Thursday 4 March at 10:00", in the business's zone."""
        locale = locale_of(voice.language.code, self._settings.country or "")
        start, end = (
            datetime.fromtimestamp(each, self._settings.timezone)
            for each in (booking.starts_at, booking.ends_at)
        )
        clock, days = locale.time_formats["short"], locale.datetime_skeletons
        day = (
            f"{locale.days['format']['wide'][start.weekday()]} {days['MMMMd'].apply(start, locale)}"
        )
        phrase = "sms.between" if booking.is_window else "sms.at"
        times = {"time": clock.apply(start, locale), "end": clock.apply(end, locale)}
        return fill(voice, phrase, day=day, **times)

    def details(self, voice: Voice, booking: Booking) -> str:
        """The service and member of staff, if they may be shown and the settings name them."""
        if not self._sms.show_service:
            return ""
        calendar, named = self._calendar, []
        if booking.service in calendar.services:
            named.append(Choices(calendar).name(booking.service, voice.language.code))
        if booking.resource in calendar.staff:
            named.append(booking.resource)
        return ", ".join(named)


def fill(voice: Voice, phrase: str, /, **values: str) -> str:
    """A phrase with its values as they are, where `Call.say` would spell figures out."""
    return voice.template(phrase).format_map(values)


def _in_gsm(character: str) -> str:
    plain = unicodedata.normalize("NFD", character)[0]
    return plain if character not in GSM and plain in GSM else character
