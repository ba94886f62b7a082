"""The connector of texts: what it provides, and what the doctor says of it."""

from collections.abc import Iterator

from midcall.engine.schedule import StoredSchedule
from midcall.features.appointments.connector import AppointmentBook
from midcall.features.texts.cards import TextCards
from midcall.features.texts.gateway import Gateway
from midcall.features.texts.jobs import send_text
from midcall.features.texts.limits import DAY_CAP, DAY_S, Limits
from midcall.features.texts.notices import Notices
from midcall.features.texts.outbox import Outbox
from midcall.features.texts.sender import Sender
from midcall.features.texts.settings import SMS
from midcall.features.texts.stored import StoredTexts
from midcall.features.texts.writing import GSM, signed
from midcall.settings import SettingsError
from midcall.systems.connector import Chore, Connector, Finding, Wiring
from midcall.toolbox.call import Provided

REMIND_EVERY_S = 20


class Texting(Connector, Provided):
    """Provides `Texts`, their cards, and with an agenda its confirmations and reminders.

    Raises `SettingsError` if no gateway serves `sms.kind`, or no country may be texted.
    """

    def __init__(self, wiring: Wiring) -> None:
        sms, schedule = SMS.of(wiring.settings), wiring.find(StoredSchedule)
        gateway, book = wiring.find(Gateway), wiring.find(AppointmentBook)
        if not (sms and schedule and gateway):
            raise SettingsError("Setting sms.kind: no connector serves it.")
        self._wiring = wiring
        self.texts = StoredTexts(wiring.store)
        self.limits = Limits(sms, wiring.settings.country, self.texts)
        if not self.limits.countries:
            raise SettingsError(
                "Setting sms: texts go only to the business's own country, which is not known. "
                'Set timezone, or region = "NL", at the top of midcall.toml.'
            )
        outbox = Outbox(wiring, schedule, self.limits, send_text)
        notices = Notices(wiring, sms, book, outbox) if book else None
        sender = Sender(wiring, gateway, notices)
        self.provides = [outbox, sender, TextCards(self.texts), *filter(None, [notices])]
        if notices and sms.remind:
            self.chores = [Chore("reminders", REMIND_EVERY_S, notices.remind)]

    def probe(self) -> str:
        return f"to mobile numbers in {', '.join(self.limits.countries)}"

    def findings(self) -> Iterator[Finding]:
        return (Finding("warning", "texts", text) for text in self._warnings())

    def _warnings(self) -> Iterator[str]:
        settings = self._wiring.settings
        if not settings.agent.url:
            yield "Texts have no link, and no delivery is reported. Set url under [agent]."
        if not settings.name:
            yield "Texts do not say whom they are from. Set name at the top of midcall.toml."
        elif odd := set(signed(settings.name, "-")) - GSM:
            yield f"The {min(odd)} in name is not in GSM-7, which makes each text two or three."
        sql = "SELECT count(*) FROM texts WHERE cause = ? AND at > ?"
        since = self._wiring.clock.time() - 7 * DAY_S
        if count := self._wiring.store.database.value(sql, [DAY_CAP, since]):
            yield f"sms.per_day held back {count} in the last week. Raise it if they were wanted."


def connect(wiring: Wiring) -> Connector:
    return Texting(wiring)
