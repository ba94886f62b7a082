"""A stand-in that does its work, and then gives an odd answer."""

import json
import re
from contextlib import contextmanager

from midcall.sandbox import Response
from midcall.sandbox.messages import Refusal
from tests.fuzz.fuzzer import VALUES

RAW = re.compile(r"[\d{}\[\]]|\b(None|True|null|nan|inf)\b")


def is_grant(request):
    return "token" in request.path


@contextmanager
def spoiling(fuzz, server, is_wanted, kept=()):
    """Spoil the answer to the first request that is wanted. A failure in the block shows it."""
    handle, spoilt = server.handle, []

    def spoil_one(request):
        del request.headers["Accept-Encoding"]
        try:
            response = handle(request)
        except Refusal as refusal:
            response = refusal.response
        if spoilt or not (response.body and is_wanted(request)):
            return response
        spoilt.append(body := _spoil(fuzz, response, kept))
        return Response(response.status, body, response.headers)

    server.handle = spoil_one
    try:
        yield spoilt
    except Exception as error:
        error.add_note(f"The spoilt answer: {spoilt!r:.1500}")
        raise
    finally:
        server.handle = handle


def _spoil(fuzz, response, kept):
    body = response.body if isinstance(response.body, str) else response.body.decode()
    if "json" in response.headers.get("Content-Type", ""):
        odd = json.dumps(fuzz.spoiled(body, kept))
        cut = body[: fuzz.randrange(len(body))]
        return fuzz.choices([odd, cut, json.dumps(fuzz.choice(VALUES))], [8, 1, 1])[0]
    parts = re.split(r"(href>[^<]*</)", body)  # An address stays as it is.
    at = fuzz.randrange(0, len(parts), 2)
    return "".join([*parts[:at], fuzz.mangled([parts[at]]), *parts[at + 1 :]])
