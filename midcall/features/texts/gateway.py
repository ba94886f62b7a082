"""What midcall needs from a service that sends text messages."""

from abc import ABC, abstractmethod
from collections.abc import Container
from typing import NamedTuple

from midcall.systems.connector import Connector
from midcall.toolbox.call import Call, Provided

# Twilio's limit, which is ten segments.
MOST_CHARS = 1600


class Message(NamedTuple):
    """One text as a gateway gets it. `to` is in E.164."""

    key: str
    """The same in every attempt and check, and in no other message."""
    to: str
    body: str
    at: float
    """When its last attempt began."""


class Stopped(Exception):
    """The gateway refuses a number because its owner has asked for no more texts."""


class Gateway(Connector, Provided, ABC):
    """What a connector implements to send texts. Limits, retries and stops are not its job."""

    can_find = True
    """False if `find` can never tell."""

    @abstractmethod
    def send(self, call: Call, message: Message) -> str:
        """Hand it over with one request, and give the gateway's id for it, or "" without one.

        Raises `Stopped`, or `Refused` with the cause for any other certain no.
        """

    @abstractmethod
    def find(self, call: Call, message: Message, others: Container[str | None]) -> str | None:
        """As `send` gives it, if the gateway has the message; None if sending it again is safe.

        `others` are the ids of other messages to that number. Raises if it cannot tell.
        """
