"""The ways in which an alert leaves. Each raises `Refused` if trying again would not help."""

import html
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from midcall.settings import Settings
from midcall.toolbox.system import System


class Message(NamedTuple):
    id: str
    """The same on every attempt."""
    subject: str
    lines: list[str]


Channel = Callable[[Message], None]


def channels(settings: Settings) -> dict[str, Channel]:
    found: dict[str, Channel] = {}
    if settings.alerts.email_to:
        found["email"] = partial(_mail, settings)
    if url := settings.alerts.webhook_url:
        # Not among the deployment's systems, so its own outage raises no alert.
        found["webhook"] = partial(_post, System("the alert webhook", url.get_secret_value()))
    return found


def _mail(settings: Settings, message: Message) -> None:
    # smtplib and ssl are slow to import, and most processes send no mail.
    from midcall.operations.mail import send_mail

    send_mail(settings, message.id, message.subject, "\n\n".join(message.lines))


def _post(webhook: System, message: Message) -> None:
    text = html.escape("\n".join([message.subject, *message.lines]), quote=False)
    # Slack needs <…> for a mention, but Mattermost and Discord act on a bare @channel.
    text = re.sub(r"(?<![^\W_])@", "@\u200b", text)
    body = {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    # An alert is better sent twice than never, so a failure counts as a certain one.
    webhook.post(json=body, changes=False)
