"""Someone at the console, without a browser."""

import re
from html import unescape

from midcall.console.links import SignedValues

PASSWORD = "open sesame"


class Visitor:
    def __init__(self, bench, base_url="http://127.0.0.1", **options):
        self.client = bench.app.test_client()
        self.options = {"base_url": base_url, **options}

    def get(self, path):
        return self.client.get(f"/console{path}", **self.options)

    def fields(self, path):
        """The first value of each named input on a page."""
        pairs = re.findall(r'<input[^>]* name="(\w+)" value="([^"]*)"', self.get(path).text)
        return {name: unescape(value) for name, value in reversed(pairs)}

    def post(self, path, **form):
        return self.client.post(f"/console{path}", data=form, **self.options)

    def submit(self, path, **form):
        """Post with this session's token, and give the page that it leads to."""
        data = {"csrf": self.fields("/")["csrf"], **form}
        return self.client.post(f"/console{path}", data=data, follow_redirects=True, **self.options)

    def sign_in(self, password=PASSWORD, name="Sanne", path="/login"):
        return self.post(path, **self.fields("/login") | {"name": name, "password": password})

    @property
    def is_in(self):
        return self.get("/").status_code == 200


def feed_path(deployment):
    return f"/console/agenda.ics?token={SignedValues(deployment, 'feed').sign('agenda')}"
