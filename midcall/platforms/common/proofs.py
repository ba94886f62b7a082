"""How a request proves which platform sent it: a token, or a signature with a time."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from hmac import compare_digest
from secrets import token_urlsafe
from typing import ClassVar, NamedTuple

from itsdangerous import HMACAlgorithm
from msgspec import Struct

from midcall.platforms.common.wire import Header, Rejected

WINDOW_S = 300
# A rotation needs two. Each one offered could cost a pass over the body.
_SIGNATURES = 8
_DIGITS = re.compile(r"[0-9]{1,16}")

SHA256 = HMACAlgorithm(hashlib.sha256)

BodyCheck = Callable[[bytes], bool]


class Secret(NamedTuple):
    """The two are the same, unless the platform signs with a private key."""

    ours: str
    """What `MIDCALL_<PLATFORM>_SECRET` holds."""
    theirs: str
    """What the platform signs with."""


class Proof(ABC):
    """One way to authenticate a request. A check that fails raises `Rejected` with a 401."""

    def new_secret(self) -> Secret:
        secret = token_urlsafe(32)
        return Secret(secret, secret)

    def key(self, secret: str) -> bytes:
        """A secret made ready at start-up. Raises ValueError with what it should look like."""
        return secret.encode()

    @abstractmethod
    def admit(self, header: Header, keys: Sequence[bytes], now: float) -> BodyCheck:
        """Check all that can be checked before the body is read, and return the rest."""

    @abstractmethod
    def sign(self, body: bytes, secret: str, now: float, id: str) -> dict[str, str]:
        """The headers that the platform would send."""


class Token(Proof):
    """The secret itself, in a header."""

    def __init__(self, name: str = "Authorization") -> None:
        self.name = name
        self._scheme = "Bearer " if name == "Authorization" else ""

    def admit(self, header: Header, keys: Sequence[bytes], now: float) -> BodyCheck:
        value, length = required(header, self.name), len(self._scheme)
        if value[:length].title() != self._scheme:
            raise Rejected(401, f"the {self.name} header does not start with Bearer")
        # WSGI decodes headers as Latin-1; this restores the bytes that were sent.
        offered = value[length:].strip().encode("latin-1", "replace")
        for key in keys:
            if compare_digest(offered, key):
                return _any_body
        raise Rejected(401, f"the token in {self.name} is wrong")

    def sign(self, body: bytes, secret: str, now: float, id: str) -> dict[str, str]:
        return {self.name: self._scheme + secret}


class Stamp(Struct, frozen=True):
    """What a signature covers besides the body, exactly as it was sent."""

    time: str
    id: str = ""


class Signature(Proof):
    """By default, a hex HMAC-SHA256 of `seconds.body`. A platform says which headers hold it."""

    window_s: ClassVar[int] = WINDOW_S
    algorithms: ClassVar[Mapping[int, HMACAlgorithm]] = {32: SHA256}
    """By the length of their digests."""

    @abstractmethod
    def read(self, header: Header) -> tuple[Stamp, list[str]]:
        """The stamp, and the signatures on offer."""

    @abstractmethod
    def write(self, stamp: Stamp, signature: bytes) -> dict[str, str]: ...

    def message(self, stamp: Stamp, body: bytes) -> bytes:
        return b"%b.%b" % (stamp.time.encode(), body)

    def decode(self, signature: str) -> bytes:
        return bytes.fromhex(signature)

    def seconds(self, time: str) -> float:
        if not _DIGITS.fullmatch(time):
            raise ValueError(time)
        return int(time)

    def time(self, now: float) -> str:
        return str(int(now))

    def matches(self, key: bytes, message: bytes, signature: bytes) -> bool:
        algorithm = self.algorithms.get(len(signature))
        return algorithm is not None and algorithm.verify_signature(key, message, signature)

    def make(self, secret: str, message: bytes) -> bytes:
        return SHA256.get_signature(self.key(secret), message)

    def admit(self, header: Header, keys: Sequence[bytes], now: float) -> BodyCheck:
        stamp, offered = self.read(header)
        self._check_time(stamp.time, now)
        try:
            signatures = [self.decode(each.strip()) for each in offered[:_SIGNATURES]]
        except ValueError:
            signatures = []
        if not any(signatures):
            raise Rejected(401, "the signature is malformed")

        def check(body: bytes) -> bool:
            message = self.message(stamp, body)
            for key in keys:
                for signature in signatures:
                    if self.matches(key, message, signature):
                        return True
            return False

        return check

    def sign(self, body: bytes, secret: str, now: float, id: str) -> dict[str, str]:
        stamp = Stamp(self.time(now), id)
        return self.write(stamp, self.make(secret, self.message(stamp, body)))

    def _check_time(self, time: str, now: float) -> None:
        try:
            age_s = now - self.seconds(time)
        except ValueError:
            raise Rejected(401, "the timestamp is malformed") from None
        if age_s > self.window_s:
            raise Rejected(401, f"the timestamp is over {self.window_s} s old; check the clock")
        if -age_s > WINDOW_S:
            raise Rejected(401, f"the timestamp is over {WINDOW_S} s ahead; check the clock")


def required(header: Header, name: str) -> str:
    if value := header(name):
        return value
    raise Rejected(401, f"the {name} header is missing")


def listed(value: str, label: str, separator: str = ",") -> list[str]:
    """From `t=1,v0=a,v0=b` and the label `v0=`: a and b."""
    parts = map(str.strip, value.split(separator))
    return [part.removeprefix(label) for part in parts if part.startswith(label)]


def _any_body(body: bytes) -> bool:
    return True
