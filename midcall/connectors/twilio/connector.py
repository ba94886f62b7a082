"""Twilio's Messages resource. Sending takes no key, so a check looks through what was sent."""

import re
from base64 import b64encode
from collections.abc import Container
from email.utils import parsedate_to_datetime
from hashlib import sha1
from hmac import compare_digest
from typing import TYPE_CHECKING, Any

from itsdangerous import HMACAlgorithm

from midcall.connectors.twilio.settings import SMS, TwilioSettings
from midcall.features.texts.gateway import Gateway, Message, Stopped
from midcall.settings import Settings, SettingsError
from midcall.speech import caller_id
from midcall.systems.connector import Connector, Wiring
from midcall.toolbox.call import Call
from midcall.toolbox.errors import Refused, Unavailable
from midcall.toolbox.system import RequestFailed, System

if TYPE_CHECKING:
    from werkzeug.datastructures import MultiDict

URL = "https://api.twilio.com"
REPORT_PATH, REPLY_PATH = "/sms/twilio/report", "/sms/twilio/reply"
UNSUBSCRIBED = 21610
# Twilio's own queue would hold one for ten hours, into the night or past a cancellation.
VALID_S = 1800
CLOCK_SKEW_S = 600
# An older one with the same words is another text, whose row may have expired since.
SAME_BODY_S = 2 * 86400
# The newest come first, and the caps keep a number far below this.
PAGE = 100


class Twilio(Gateway):
    """Sends each text with an address for its delivery reports, and verifies those."""

    def __init__(self, settings: Settings, sms: TwilioSettings) -> None:
        self._token = sms.token.get_secret_value().strip() if sms.token else ""
        self._address = (settings.agent.url or "").rstrip("/")
        self._account = f"/2010-04-01/Accounts/{sms.account}"
        self._from = _sender(sms.sender, settings.country)
        login = b64encode(f"{sms.account}:{self._token}".encode()).decode()
        self._api = System("twilio", sms.url or URL, headers={"Authorization": f"Basic {login}"})
        self.systems = [self._api]

    def send(self, call: Call, message: Message) -> str:
        form = {"To": message.to, "Body": message.body, "ValidityPeriod": VALID_S, **self._from}
        if self._address:
            form["StatusCallback"] = f"{self._address}{REPORT_PATH}/{message.key}"
        response = self._api.post(f"{self._account}/Messages.json", form=form, allow=[400])
        reply: dict[str, Any] = response.json()
        if response.status_code == 400:
            if reply.get("code") == UNSUBSCRIBED:
                raise Stopped
            cause = f"Twilio error {reply.get('code')}"
            raise Refused(f"{cause}: {reply.get('message')}", cause=cause)
        return str(reply["sid"])

    def find(self, call: Call, message: Message, others: Container[str | None]) -> str | None:
        # Not by DateSent, which a message that is still queued lacks.
        query = {"To": message.to, "PageSize": PAGE}
        response = self._api.get(f"{self._account}/Messages.json", params=query)
        for each in response.json()["messages"]:
            age_s = message.at - parsedate_to_datetime(each["date_created"]).timestamp()
            if each["body"]:  # A trial account puts words in front.
                fits = age_s < SAME_BODY_S and each["body"].endswith(message.body)
            else:  # The account has bodies redacted, which leaves only the time.
                fits = age_s < CLOCK_SKEW_S
            if fits and each["sid"] not in others:
                return str(each["sid"])
        return None

    def probe(self) -> str:
        try:
            account = self._api.get(f"{self._account}.json").json()
        except RequestFailed as error:
            if error.rejected:
                raise Unavailable(f"{error}. Check sms.account and MIDCALL_SMS_TOKEN") from None
            raise
        if account["status"] != "active":
            raise Unavailable(f"the account is {account['status']}; see Twilio's console")
        trial = ", a trial that texts only verified numbers" * (account["type"] == "Trial")
        return f"account {account['friendly_name']}{trial}"

    def has_signed(self, path: str, form: "MultiDict[str, str]", signature: str) -> bool:
        """Whether Twilio sent this form to this path of the deployment's public address."""
        fields = "".join(k + v for k in sorted(form) for v in sorted(set(form.getlist(k))))
        # It signs the address with or without its port.
        bare = re.sub(r"(?<=[^/]):\d+", "", self._address, count=1)
        with_port = re.sub(r"^https://[^/]+", r"\g<0>:443", bare)
        sign = HMACAlgorithm(sha1).get_signature
        return bool(self._address) and any(
            compare_digest(
                b64encode(sign(self._token.encode(), f"{address}{path}{fields}".encode())),
                signature.encode(),
            )
            for address in {self._address, bare, with_port}
        )


def _sender(typed: str, country: str | None) -> dict[str, str]:
    if re.fullmatch(r"MG[0-9a-fA-F]{32}", typed):
        return {"MessagingServiceSid": typed}
    # A name, or a short code.
    if re.fullmatch(r"(?=.*[A-Za-z])[\w &+.-]{1,11}|\d{3,6}", typed, re.ASCII):
        return {"From": typed}
    if number := caller_id(typed, country):
        return {"From": number}
    raise SettingsError(
        "Setting sms.sender: give a Twilio number, a Messaging Service (MG…), "
        "or a name of up to 11 plain letters and digits."
    )


def connect(wiring: Wiring) -> Connector:
    sms = SMS.of(wiring.settings)
    assert sms
    return Twilio(wiring.settings, sms)
