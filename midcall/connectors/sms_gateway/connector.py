"""A gateway that is declared in the settings, as a tool's request is."""

from collections.abc import Container, Iterator
from contextlib import suppress
from uuid import NAMESPACE_OID, uuid5

from midcall.connectors.sms_gateway.settings import SMS, DeclaredSend, GatewaySettings
from midcall.declared.answer import distrust_web_page
from midcall.declared.fields import Pick
from midcall.declared.http import look_up
from midcall.declared.mistakes import mistake
from midcall.declared.request import RequestTemplate
from midcall.declared.systems import Endpoint, declare_endpoint
from midcall.features.texts.gateway import Gateway, Message, Stopped
from midcall.settings import Settings
from midcall.settings.declared import DeclaredSystem
from midcall.systems.connector import Connector, Finding, Wiring
from midcall.toolbox.box import Toolbox
from midcall.toolbox.call import Call
from midcall.toolbox.error_replies import error_in
from midcall.toolbox.errors import Refused, Unavailable
from midcall.toolbox.system import RequestFailed, Response

# What a request can hold, each with its type for a template.
_VALUES = {"to": "phone", "digits": "digits", "text": "text"}
_VALUES |= dict.fromkeys(("key", "write_key", "sender", "token"), "reference")


class DeclaredGateway(Gateway):
    """Sends by `[sms.send]` and checks by `[sms.check]`. Raises SettingsError for a mistake."""

    name = "sms"

    def __init__(self, settings: Settings, sms: GatewaySettings, send: DeclaredSend) -> None:
        self._sms = sms
        self._given = send
        self.can_find = bool(sms.check or send.repeat_when)
        endpoint = _endpoint(settings, sms, send)
        self.systems = [endpoint.system]
        self._send = RequestTemplate("sms.send", send, endpoint, changes=True)
        self._send.check(_VALUES, ())
        if "text" not in self._send.names or not self._send.names & {"to", "digits"}:
            raise mistake("sms.send", "it must hold {text}, and {to} or {digits} for the number")
        for name in self._send.names & {"sender", "token"}:
            if not getattr(sms, name):
                raise mistake(f"sms.{name}", f"sms.send has {{{name}}}, so it is required")
        if any("{token" in each.path for each in (send, sms.check) if each):
            raise mistake("sms.send.path", "paths are logged; put a secret one in MIDCALL_SMS_URL")
        has_key = self._send.names & {"key", "write_key"}
        if send.repeat_when and not has_key:
            raise mistake("sms.send", "with repeat_when, it must hold {key}")
        self._conditions = {
            name: Pick(f"sms.send.{name}", expression)
            for name in ("repeat_when", "stopped_when", "refused_when")
            if (expression := getattr(send, name))
        }
        self._check: tuple[RequestTemplate, Pick] | None = None
        if sms.check:
            request = RequestTemplate("sms.check", sms.check, endpoint, changes=False)
            request.check(_VALUES, ())
            if not has_key & request.names:
                raise mistake("sms.check", "it must ask about one text: use {key} here and in send")
            self._check = request, Pick("sms.check.found", sms.check.found)

    def send(self, call: Call, message: Message) -> str:
        response = self._send.send(call, self._values(message), self._given.refused_statuses)
        is_refused = response.status_code >= 400
        if not is_refused:
            distrust_web_page(response)
        holds = self._holding(response)
        if "repeat_when" in holds:
            return ""
        if "stopped_when" in holds:
            raise Stopped
        if is_refused or "refused_when" in holds:
            cause = f"The gateway refused it, with status {response.status_code}"
            raise Refused(cause, cause=cause)
        if field := error_in(response.content):
            raise RequestFailed(f"the reply reports an error in {field[:40]!r}", response)
        return ""

    def find(self, call: Call, message: Message, others: Container[str | None]) -> str | None:
        if self._check:
            return "" if look_up(*self._check, call, self._values(message)) else None
        if self._given.repeat_when:
            return None
        raise Unavailable("without [sms.check], only a person can tell whether it was sent")

    def findings(self) -> Iterator[Finding]:
        if not self.can_find:
            text = "A text in doubt waits for a person. Add [sms.check], or repeat_when."
            yield Finding("warning", "sms", text)

    def _holding(self, response: Response) -> set[str]:
        with suppress(RequestFailed):  # Many gateways answer in plain text.
            reply = response.json()
            return {name for name, holds in self._conditions.items() if holds(reply)}
        return set()

    def _values(self, message: Message) -> dict[str, object]:
        token = self._sms.token
        return {
            "to": message.to,
            "digits": message.to.removeprefix("+"),
            "text": message.body,
            "key": message.key,
            # Not the write's own: after a restore, the same text has another write.
            "write_key": str(uuid5(NAMESPACE_OID, message.key)),
            "sender": self._sms.sender,
            "token": token and token.get_secret_value().strip(),
        }


def _endpoint(settings: Settings, sms: GatewaySettings, send: DeclaredSend) -> Endpoint:
    if send.system or (sms.check and sms.check.system):
        raise mistake("sms.send.system", "leave it out: the gateway's address is sms.url")
    is_bearer = sms.token and "{token}" not in send.model_dump_json()
    auth = sms.auth or ("bearer" if is_bearer else None)
    if auth and "MIDCALL_SMS_TOKEN" not in settings.environment:
        raise mistake("sms.token", "put it in .env, as MIDCALL_SMS_TOKEN")
    given = sms.model_dump(include={"url", "user", "header", "warm"})
    given |= {"auth": auth, "secret_env": auth and "MIDCALL_SMS_TOKEN"}
    return declare_endpoint(Toolbox(), "sms", "sms", DeclaredSystem(**given), settings)


def connect(wiring: Wiring) -> Connector:
    sms = SMS.of(wiring.settings)
    assert sms
    assert sms.send
    return DeclaredGateway(wiring.settings, sms, sms.send)
