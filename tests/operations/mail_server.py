"""A real SMTP server on this host."""

from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.waiting import free_port


class Mailbox:
    def __init__(self):
        self.mails, self.recipients, self.answer = [], [], "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("250"):
            self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
            self.recipients.append(envelope.rcpt_tos)
        return self.answer


@contextmanager
def mail_server(**options):
    port = free_port()
    mailbox = Mailbox()
    mailbox.env = {
        "MIDCALL_ALERTS_EMAIL_TO": "desk@example.com; Owner <owner@example.com>",
        "MIDCALL_ALERTS_SMTP_HOST": "127.0.0.1",
        "MIDCALL_ALERTS_SMTP_PORT": str(port),
    }
    controller = Controller(mailbox, "127.0.0.1", port, server_hostname="localhost", **options)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()


def only_desk(server, session, envelope, mechanism, login):
    return AuthResult(success=(login.login, login.password) == (b"desk", b"open"), handled=False)
