"""One attempt at a text, and finding out what became of one."""

from midcall.features.texts import limits
from midcall.features.texts.gateway import Gateway, Message, Stopped
from midcall.features.texts.notices import Notices
from midcall.features.texts.stored import StoredTexts, Text
from midcall.store.copies import RESUMED_AT
from midcall.store.rehearsals import REHEARSED
from midcall.systems.connector import Wiring
from midcall.toolbox.call import Call, Provided
from midcall.toolbox.errors import Refused, Unavailable
from midcall.toolbox.system import RequestFailed
from midcall.translation import N_

OUT_OF_DATE = N_("There was nothing left to tell")
REHEARSAL = N_("The call was a rehearsal")
MAYBE_SENT = N_("It may have been sent before the backup was restored")


class Sender(Provided):
    """Hands stored texts to the gateway for `send_text`, and records what became of each."""

    def __init__(self, wiring: Wiring, gateway: Gateway, notices: Notices | None) -> None:
        self.gateway = gateway
        self.reaches_phones = True
        """False in a local rehearsal, whose gateway is a stand-in."""
        self._now = wiring.clock.time
        self._texts = StoredTexts(wiring.store)
        self._notices = notices
        self._facts = wiring.store.facts

    def send(self, call: Call, key: str) -> str | None:
        """Send it, unless it has gone, was forgotten or is no longer wanted. Gives why not."""
        text = self._texts.get(key)
        if text is None or text.gateway_id is not None:
            return None
        if self._texts.is_stopped(text.caller):
            return self._skip(text, limits.STOPPED)
        if self.reaches_phones and text.call_id.startswith(REHEARSED):
            return self._skip(text, REHEARSAL)
        if body := self._body(call, text):
            return self._send_once(call, text, body)
        if text.kind == "confirmation":
            return self._skip(text, OUT_OF_DATE)
        self._texts.drop(text)  # The appointment may yet come back to this time.
        return OUT_OF_DATE

    def was_sent(self, call: Call, key: str) -> bool:
        text = self._texts.get(key)
        if text is None or text.gateway_id is not None or text.state == "skipped":
            return True
        if text.state != "sending":
            return False
        message = Message(key, text.caller, self._texts.body(text), text.at)
        if (gateway_id := self._find(call, message)) is not None:
            self._texts.accepted(key, gateway_id)
        return gateway_id is not None

    def _find(self, call: Call, message: Message) -> str | None:
        others = {each.gateway_id for each in self._texts.of_number(message.to)}
        return self.gateway.find(call, message, others)

    def _send_once(self, call: Call, text: Text, body: str) -> str | None:
        """One that was due before a backup was restored may have gone, and left no trace here."""
        due = self._notices.first_due(text) if self._notices else text.at
        if due < (self._facts.get(RESUMED_AT) or 0):
            if not self.gateway.can_find:
                self._texts.leave_to_staff(text, body, MAYBE_SENT)
                return MAYBE_SENT
            gateway_id = self._find(call, Message(text.key, text.caller, body, due))
            if gateway_id is not None:
                self._texts.begin(text, body)
                self._texts.accepted(text.key, gateway_id)
                return None
        return self._hand_over(call, text, body)

    def _body(self, call: Call, text: Text) -> str:
        if text.kind == "message":
            return self._texts.body(text)
        return self._notices.write(text, call.voice) if self._notices else ""

    def _hand_over(self, call: Call, text: Text, body: str) -> str | None:
        if not self._texts.begin(text, body):
            return None
        try:
            gateway_id = self.gateway.send(call, Message(text.key, text.caller, body, self._now()))
        except Stopped:
            self._texts.stop(text.caller)
            return self._skip(text, limits.STOPPED)
        except (Refused, RequestFailed) as error:
            if isinstance(error, Refused) or error.rejected:
                self._texts.not_sent(text, "failed", str(error))
            raise
        except Unavailable:
            self._texts.not_sent(text, "waiting")
            raise
        self._texts.accepted(text.key, gateway_id)
        return None

    def _skip(self, text: Text, cause: str) -> str:
        self._texts.not_sent(text, "skipped", cause)
        return cause
