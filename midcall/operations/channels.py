"""The ways in which an alert leaves. Each raises `Refused` if trying again would not help."""

import html
import re
import textwrap
from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

from midcall.settings import Settings, SettingsError
from midcall.systems.alert_channel import AlertChannel, Message
from midcall.systems.connector import Wiring
from midcall.toolbox.run import running
from midcall.toolbox.system import System

# It takes Slack's format only at an address that goes on with /slack.
_DISCORD = re.compile(r"/api(/v\d+)?/webhooks/\d+/[\w-]+/?")
_DISCORD_CHARS = 2000
_SUPPRESS_EMBEDS = 4

Channel = Callable[[Message], None]


def channels(wiring: Wiring) -> dict[str, Channel]:
    """Those that are set up, by name. Raises `SettingsError` for an unknown `email_via`."""
    settings = wiring.settings
    found: dict[str, Channel] = {each.name: each.send for each in wiring.find_all(AlertChannel)}
    if settings.alerts.email_via != "smtp":
        if "email" not in found:
            raise SettingsError(
                f"Setting alerts.email_via: no connector sends e-mail as "
                f"{settings.alerts.email_via!r}. docs/alerts.md lists those that do."
            )
    elif settings.alerts.email_to:
        found["email"] = partial(_mail, settings)
    # It is not among the deployment's systems, so its own outage raises no alert.
    if url := settings.alerts.webhook_url:
        webhook = System("the alert webhook", url.get_secret_value())
        is_discord = _DISCORD.fullmatch(urlsplit(webhook.url).path)
        found["webhook"] = partial(_post_to_discord if is_discord else _post, webhook)
    return found


def _mail(settings: Settings, message: Message) -> None:
    # smtplib and ssl are slow to import, and most processes send no mail.
    from midcall.operations.mail import send_mail

    running().outside.admit("smtp", f"smtp://{settings.alerts.smtp_host}")
    send_mail(settings, message.id, message.subject, "\n\n".join(message.lines))


def _post(webhook: System, message: Message) -> None:
    text = html.escape("\n".join([message.subject, *message.lines]), quote=False)
    # Slack needs <…> for a mention, but Mattermost and Discord act on a bare @channel.
    text = re.sub(r"(?<![^\W_])@", "@\u200b", text)
    body = {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    # An alert is better sent twice than never, so a failure counts as a certain one.
    webhook.post(json=body, changes=False)


def _post_to_discord(webhook: System, message: Message) -> None:
    text = "\n".join([message.subject, *message.lines])
    # Escaping its Markdown, or counting in UTF-16, can double the length.
    for part in textwrap.wrap(text, _DISCORD_CHARS // 2, replace_whitespace=False):
        content = re.sub(r"[\\*_~`|<\[]", r"\\\g<0>", part)
        body = {"content": content, "allowed_mentions": {"parse": []}, "flags": _SUPPRESS_EMBEDS}
        webhook.post(json=body, changes=False)
