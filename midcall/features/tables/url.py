"""A CSV file or workbook at an address."""

import time
from collections.abc import Collection
from functools import partial
from io import BytesIO
from urllib.parse import urljoin, urlsplit

from midcall.declared.mistakes import mistakes_in
from midcall.features.tables.place import Place
from midcall.features.tables.settings import address
from midcall.systems.connector import Wiring
from midcall.tables import Source, Table, TableError
from midcall.tables.files import Content
from midcall.toolbox.error_replies import is_web_page
from midcall.toolbox.run import running
from midcall.toolbox.system import System

# A file that looks cut short is believed if it is still the same after this long.
QUIET_S = 1.0

_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 4


class UrlPlace(Place):
    """A file that is downloaded again after `refresh`. Raises SettingsError for a bad address."""

    def __init__(self, name: str, wiring: Wiring) -> None:
        super().__init__(name, wiring)
        key = f"tables.{name}.url"
        url = address(wiring.settings, key, self.settings.url, self.settings.url_env)
        with mistakes_in(key):
            if "docs.google.com/spreadsheets/" in url and "/edit" in url:
                raise ValueError("that is a Google Sheet; give its address as `sheet`")
            self.system = System(f"table-{name}", url.replace(" ", "%20"))
        self._hosts: dict[str, System] = {}

    def source(self) -> Source:
        return self._fetching(partial(self._table, Content(self.name, self.settings.tab)))

    def _table(self, content: Content, required: Collection[str]) -> Table | None:
        file = BytesIO(data := self._download())
        if content.looks_cut(file) and not content.is_last(file):
            time.sleep(QUIET_S)
            if self._download() != data:
                return None
        return content.table(file, required)

    def _download(self) -> bytes:
        """Links to shared files redirect, often to another host."""
        url, response = self.system.url, self.system.get(allow=_REDIRECTS)
        for _ in range(_MOST_REDIRECTS):
            if response.status_code not in _REDIRECTS:
                break
            url = urljoin(url, response.headers.get("location", ""))
            try:
                response = self._host(url).get(url, allow=_REDIRECTS)
            finally:
                running().traces[-1].path = "/"  # Whoever has such a link has the file.
        if response.status_code != 200 or is_web_page(response.content):
            raise TableError(
                f"the address of {self.name} gives a web page, not a file. "
                "Use a direct link that needs no sign-in"
            )
        return response.content

    def _host(self, url: str) -> System:
        scheme, host = urlsplit(url)[:2]
        if not host or (scheme != "https" and (scheme, host) != urlsplit(self.system.url)[:2]):
            raise TableError(f"the address of {self.name} redirects to one without HTTPS")
        origin = f"{scheme}://{host}"
        return self._hosts.setdefault(origin, System(self.system.name, origin))
