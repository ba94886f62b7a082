"""Microsoft 365: the calendar, alerts by e-mail, or both, as the settings ask."""

from midcall.connectors.microsoft.graph import Graph
from midcall.connectors.microsoft.outlook import Outlook
from midcall.connectors.microsoft.settings import MICROSOFT, has_calendar, sends_mail
from midcall.settings import SettingsError
from midcall.settings.alerts import AlertSettings
from midcall.systems.alert_channel import AlertChannel, Message
from midcall.systems.connector import Connector, Wiring
from midcall.systems.hints import hinting
from midcall.toolbox.system import RequestFailed

_HINTS = {
    403: "give the app the application permission Mail.Send, with an admin's consent",
    404: "alerts.email_from must be a mailbox of this tenant, not a group or an alias",
}


class Mail(AlertChannel):
    """Sends an alert from `alerts.sender` to all of `alerts.email_to`, and keeps no copy."""

    name = "email"

    def __init__(self, graph: Graph, alerts: AlertSettings) -> None:
        self._graph = graph
        self._alerts = alerts

    def send(self, message: Message) -> None:
        mail = {
            "subject": message.subject,
            "body": {"contentType": "text", "content": "\n\n".join(message.lines)},
            "toRecipients": [{"emailAddress": {"address": each}} for each in self._alerts.email_to],
        }
        with hinting(_HINTS):
            response = self._graph.request(
                "POST",
                self._alerts.sender,
                "sendMail",
                json={"message": mail, "saveToSentItems": False},
                changes=False,
            )
        if response.status_code != 202:
            raise RequestFailed("a web page answered in Microsoft's place", response)


def connect(wiring: Wiring) -> Connector:
    settings = wiring.settings
    if not (app := MICROSOFT.of(settings)):
        key = "calendar.kind" if has_calendar(settings) else "alerts.email_via"
        raise SettingsError(
            f'Setting {key}: "microsoft" needs a [microsoft] table with tenant and client_id, '
            "and MIDCALL_MICROSOFT_CLIENT_SECRET."
        )
    connector = Outlook(wiring, app) if has_calendar(settings) else Connector()
    if sends_mail(settings):
        connector.provides = [Mail(Graph("microsoft-mail", app, wiring), settings.alerts)]
    return connector
