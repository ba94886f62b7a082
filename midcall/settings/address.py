"""The address of a system that we send a secret to."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def secure_address(typed: str) -> str:
    """With its scheme, and without a query or a closing slash."""
    try:
        parts = urlsplit(typed if "://" in typed else f"https://{typed}")
        if not parts.hostname or " " in parts.netloc or parts.port == 0:
            raise ValueError
    except ValueError:  # The library's message quotes a part, which may be a pasted secret.
        raise ValueError("write it as an address, such as https://shop.example") from None
    if parts.username:
        raise ValueError("must not hold a login; secrets have settings of their own")
    if parts.scheme != "https" and not (parts.scheme == "http" and parts.hostname in _THIS_MACHINE):
        raise ValueError("must start with https://, or the secret would travel in clear")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path}".rstrip("/")


SecureAddress = Annotated[str, AfterValidator(secure_address)]
