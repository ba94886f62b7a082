import json
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest


class Clock:
    now = 1803891600.0  # Monday 2027-03-01 10:00 in Amsterdam

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def send():
    """One request from a plain client that neither retries nor follows redirects."""

    def send(system, path, query=None, *, method=None, body=None, form=None, headers=()):
        data, headers = None, dict(headers)
        if body is not None:
            data, headers["Content-Type"] = json.dumps(body), "application/json"
        if form is not None:
            data, headers["Content-Type"] = urlencode(form), "application/x-www-form-urlencoded"
        target = path.removeprefix(system.url) + (f"?{urlencode(query)}" if query else "")
        with closing(HTTPConnection(system.url.removeprefix("http://"), timeout=5)) as connection:
            connection.request(method or ("POST" if data else "GET"), target, data, headers)
            reply = connection.getresponse()
            text = reply.read().decode()
        value = json.loads(text) if "json" in reply.headers.get_content_type() else None
        return SimpleNamespace(status=reply.status, headers=reply.headers, text=text, json=value)

    return send
