"""Cal.com's API, version 2."""

from typing import Any, Unpack

from midcall.connectors.calcom.settings import CalComSettings
from midcall.toolbox.system import Options, RequestFailed, Response, System

Json = dict[str, Any]

URL = "https://api.cal.com"
PAGE = 250
# Each part has its own. The hosted service has newer ones for bookings, but a self-hosted server
# that does not know a version answers as its oldest.
VERSIONS = {"bookings": "2024-08-13", "slots": "2024-09-04", "event-types": "2024-06-14"}
_BAD_KEY = "MIDCALL_CALENDAR_API_KEY is wrong or has expired"


class Api:
    """Sends requests with the key, and with the version that each part of the API needs."""

    def __init__(self, settings: CalComSettings) -> None:
        url = (settings.url or URL).rstrip("/").removesuffix("/v2")
        key = settings.api_key.get_secret_value() if settings.api_key else ""
        self.system = System("cal.com", f"{url}/v2", headers={"Authorization": f"Bearer {key}"})

    def send(self, method: str, path: str, **options: Unpack[Options]) -> Any:
        """The reply's `data`; None for a status in `allow`. Errors carry Cal.com's own reason."""
        return self._reply(method, path, **options).get("data")

    def bookings(self, query: Json) -> list[Json]:
        """Those that stand or await confirmation."""
        query = query | {"status": "upcoming,past,unconfirmed", "take": PAGE}
        found: list[Json] = []
        while True:
            page = self._reply("GET", "bookings", params=query | {"skip": len(found)})
            found += page["data"]
            if not (page["data"] and page["pagination"]["hasNextPage"]):
                return [each for each in found if is_live(each)]

    def _reply(self, method: str, path: str, **options: Unpack[Options]) -> Json:
        options["headers"] = {"cal-api-version": VERSIONS[path.partition("/")[0]]}
        try:
            response = self.system.request(method, path, **options)
        except RequestFailed as error:
            if not (error.response and error.rejected):
                raise
            raise RequestFailed(f"{error}: {_reason(error.response)}", error.response) from None
        if response.status_code >= 300:
            return {}
        reply: Json = response.json()
        if reply.get("status") != "success" or reply.get("data") is None:
            raise RequestFailed("Cal.com's reply is not a success", response)
        return reply


def is_live(booking: Json) -> bool:
    return booking["status"] not in ("cancelled", "rejected")


def _reason(response: Response) -> str:
    if response.status_code == 401:
        return _BAD_KEY
    try:
        return str(response.json()["error"]["message"])[:200]
    except (RequestFailed, KeyError, TypeError):
        return "it gave no reason"
