"""HubSpot: contacts as customers, and tickets and notes as the desk."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple, Unpack

import phonenumbers

from midcall.business.customers import Customers, customer_target
from midcall.business.desk import Desk, Filing
from midcall.connectors.hubspot.settings import HUBSPOT, HubSpotSettings
from midcall.features.verification.settings import VERIFICATION
from midcall.systems.connector import Connector, Wiring
from midcall.systems.hints import hinting
from midcall.tables import past_date
from midcall.toolbox.call import Customer
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.lookup import CallerId, Lookup
from midcall.toolbox.system import Options, RequestFailed, System

Json = dict[str, Any]

SOURCE = "hubspot"
VERSION = "2026-09"
BATCH = 100
# A check reads no more pages than this, to leave the account's rate limit to callers.
MOST_PAGES = 10
# A property holds 65,536 characters, and the marker must still fit.
TEXT_CHARS = 65_000
# A fifth of the searches that an account may make.
AHEAD_A_MINUTE = 60

_PHONES = {
    "phone": "hs_searchable_calculated_phone_number",
    "mobilephone": "hs_searchable_calculated_mobile_number",
}
_HINTS = {
    400: "check hubspot.pipeline, hubspot.stage and the names of properties",
    401: "check MIDCALL_HUBSPOT_TOKEN",
    403: "the key needs to read and write contacts and tickets",
}


class ObjectType(NamedTuple):
    """Notes or tickets: their path in the API, and the property that holds their text."""

    path: str
    text_property: str
    to_contact: int
    """The id of the association type."""


NOTES = ObjectType("notes", "hs_note_body", 202)
TICKETS = ObjectType("tickets", "content", 16)


class HubSpot(Connector, Customers, Desk):
    """Serves `Customers` and `Desk`. A filing is found again by a marker in its text."""

    def __init__(self, wiring: Wiring, settings: HubSpotSettings) -> None:
        self._settings = settings
        self._wiring = wiring
        self.system = System(
            SOURCE,
            f"{settings.url}/crm",
            headers={"Authorization": f"Bearer {settings.token.get_secret_value()}"},
        )
        """HubSpot's API, logged in. Paths are below `/crm`."""
        self.systems = [self.system]
        properties = {
            "postcode": settings.postcode_property,
            "birth_date": settings.birth_date_property,
        }
        self._fact_properties = [
            properties[fact] for fact in VERIFICATION.of(wiring.settings).facts
        ]
        self._holders = Lookup(self._with_phone, SOURCE, "caller", most_a_minute=AHEAD_A_MINUTE)
        self._numbered = Lookup(self._with_number, SOURCE, "customer number")

    def lookups(self, asked_as: type) -> Sequence[Lookup]:
        return [self._holders, self._numbered] if asked_as is Customers else []

    def by_phone(self, number: str) -> list[Customer]:
        return list(map(self._customer, self._holders(number)))

    def by_number(self, number: str) -> Customer | None:
        found = self._numbered(number) if self._settings.customer_number_property else []
        return self._customer(found[0]) if len(found) == 1 else None

    def expect_number(self, number: str) -> None:
        if self._settings.customer_number_property:
            self._numbered.expect(number)

    def _with_phone(self, number: CallerId) -> list[Json]:
        try:
            parsed = phonenumbers.parse(number)
        except phonenumbers.NumberParseException:
            return []
        # The index has no country codes, and may have kept a trunk zero.
        national = phonenumbers.national_significant_number(parsed)
        tests = [(name, zero + national) for name in _PHONES.values() for zero in ("", "0")]
        region = self._wiring.settings.country or phonenumbers.region_code_for_number(parsed)
        return [
            contact
            for contact in self._contacts(tests)
            if number in [_e164(contact["properties"].get(name), region) for name in _PHONES]
        ]

    def _with_number(self, number: str) -> list[Json]:
        name = str(self._settings.customer_number_property)
        dashed = re.sub(r"(?<=[A-Z])(?=\d)", "-", number)  # Callers do not say the dash of K-1001.
        return self._contacts([(name, each) for each in dict.fromkeys([number, dashed])])

    def file(self, filing: Filing) -> None:
        kind = _kind(filing)
        body: Json = {"properties": self._note(filing) if kind is NOTES else self._ticket(filing)}
        body["associations"] = []
        if contact := self._contact_for(filing):
            link = {"associationCategory": "HUBSPOT_DEFINED", "associationTypeId": kind.to_contact}
            body["associations"] = [{"to": {"id": contact}, "types": [link]}]
        self._ask("POST", kind.path, json=body, changes=True, outdates=False)

    def has(self, filing: Filing) -> bool:
        """Search lags behind writes, so only its yes counts. A no comes from reading records."""
        kind, marker = _kind(filing), _marker(filing)
        if filing.customer and filing.customer.source == SOURCE:
            records = self._associated(filing.customer.id, kind)
        elif self._search(kind.path, "CONTAINS_TOKEN", [(kind.text_property, marker)], []):
            return True
        else:
            records = _paged(partial(self._records, kind))
        return any(marker in (each["properties"].get(kind.text_property) or "") for each in records)

    def probe(self) -> str:
        settings = self._settings
        names = list(filter(None, [*self._fact_properties, settings.customer_number_property]))
        params = {"limit": 1, "properties": ",".join(names)}
        for contact in self._ask("GET", "contacts", params=params)["results"]:
            if unknown := set(names) - contact["properties"].keys():
                raise RequestFailed(
                    f"hubspot's contacts have no property {min(unknown)!r}: use its internal name"
                )
            for kind in (NOTES, TICKETS):
                next(self._associated(contact["id"], kind), None)
        self.by_phone("+31200000000")
        self.by_number("0")
        self._search(TICKETS.path, "CONTAINS_TOKEN", [(TICKETS.text_property, "midcall")], [])
        self._check_stage()
        for kind in (NOTES, TICKETS):
            # Scopes are checked first, and an empty batch creates nothing, accepted or not.
            self._ask("POST", f"{kind.path}/batch/create", json={"inputs": []}, allow=[400])
        return "contacts can be searched, and tickets and notes created"

    def _check_stage(self) -> None:
        pipeline, stage = self._settings.pipeline, self._settings.stage
        listed = self._ask("GET", TICKETS.path, api="pipelines", allow=[403]).get("results", [])
        known = {(each["id"], s["id"]): s["label"] for each in listed for s in each["stages"]}
        if known and (pipeline, stage) not in known:
            pairs = ", ".join(f"{ids[0]}/{ids[1]} ({label})" for ids, label in known.items())
            raise RequestFailed(f"hubspot.pipeline and hubspot.stage must be a pair of: {pairs}")

    def _contacts(self, tests: list[tuple[str, str]]) -> list[Json]:
        wanted = ["firstname", "lastname", "company", *_PHONES, *self._fact_properties]
        return self._search("contacts", "EQ", tests, wanted)

    def _customer(self, contact: Json) -> Customer:
        values = contact["properties"]
        person = " ".join(filter(None, [values.get("firstname"), values.get("lastname")]))
        name = person or values.get("company") or ""
        born = past_date(
            values.get(self._settings.birth_date_property) or "",
            datetime.fromtimestamp(self._wiring.clock.time(), UTC).date(),
            self._wiring.settings.country,
        )
        postcode = values.get(self._settings.postcode_property)
        return Customer(contact["id"], name, SOURCE, postcode, born)

    def _contact_for(self, filing: Filing) -> str | None:
        """Nothing from a stranger goes on a contact's record, whatever number they ring from."""
        if filing.customer is None:
            return None
        if filing.customer.source == SOURCE:
            return filing.customer.id
        # A customer of another directory can name or forge any number, so it must be theirs alone.
        directory = self._wiring.find(Customers)
        if not (directory and filing.phone):
            return None
        holders = list(map(customer_target, directory.by_phone(filing.phone)))
        found = self.by_phone(filing.phone) if holders == [customer_target(filing.customer)] else []
        return found[0].id if len(found) == 1 else None

    def _note(self, filing: Filing) -> Json:
        escaped = html.escape(f"{filing.subject}\n{filing.body}").replace("\n", "<br>")
        whole = re.sub(r"[&<][^;>]*$", "", escaped[:TEXT_CHARS])
        now = datetime.fromtimestamp(self._wiring.clock.time(), UTC)
        return {
            "hs_timestamp": f"{now:%FT%TZ}",
            NOTES.text_property: f"{whole}<br><br>{_marker(filing)}",
        }

    def _ticket(self, filing: Filing) -> Json:
        who = ", ".join(filter(None, [filing.name, filing.phone]))
        text = "\n\n".join(filter(None, [who, filing.body]))[:TEXT_CHARS]
        return {
            "subject": ("Callback: " if filing.kind == "callback" else "") + filing.subject,
            TICKETS.text_property: f"{text}\n\n{_marker(filing)}",
            "hs_pipeline": self._settings.pipeline,
            "hs_pipeline_stage": self._settings.stage,
            "source_type": "PHONE",
        }

    def _associated(self, contact: str, kind: ObjectType) -> Iterator[Json]:
        """A contact's notes or tickets, the likeliest first."""
        links = _paged(partial(self._links, contact, kind))
        ids = sorted((int(link["toObjectId"]) for link in links), reverse=True)
        for start in range(0, len(ids), BATCH):
            inputs = [{"id": str(each)} for each in ids[start : start + BATCH]]
            body = {
                "inputs": inputs,
                "properties": [kind.text_property],
                "propertiesWithHistory": [],
            }
            yield from self._ask("POST", f"{kind.path}/batch/read", json=body)["results"]

    def _links(self, contact: str, kind: ObjectType, after: str | None) -> tuple[list[Json], Json]:
        body = {"inputs": [{"id": contact} | ({"after": after} if after else {})]}
        reply = self._ask("POST", f"contacts/{kind.path}/batch/read", "associations", json=body)
        # Having none is an error too. Any other must not pass for that.
        if any("NO_ASSOCIATIONS_FOUND" not in str(each) for each in reply.get("errors", [])):
            raise RequestFailed("hubspot could not list a contact's records")
        return next(((each["to"], each) for each in reply["results"]), ([], {}))

    def _records(self, kind: ObjectType, after: str | None) -> tuple[list[Json], Json]:
        params = {"limit": BATCH, "properties": kind.text_property, "after": after}
        page = self._ask("GET", kind.path, params=params)
        return page["results"], page

    def _search(
        self, path: str, operator: str, tests: list[tuple[str, str]], wanted: list[str]
    ) -> list[Json]:
        """The records that pass any of the tests, each a property and a value."""
        groups = [
            {"filters": [{"propertyName": name, "operator": operator, "value": value}]}
            for name, value in tests
        ]
        body = {"filterGroups": groups, "properties": wanted, "limit": BATCH}
        body |= {"after": "0", "sorts": []}
        results: list[Json] = self._ask("POST", f"{path}/search", json=body)["results"]
        return results

    def _ask(
        self, method: str, path: str, api: str = "objects", **options: Unpack[Options]
    ) -> Json:
        options.setdefault("changes", False)
        with hinting(_HINTS):
            reply: Json = self.system.request(method, f"{api}/{VERSION}/{path}", **options).json()
        return reply


def _paged(read: Callable[[str | None], tuple[list[Json], Json]]) -> Iterator[Json]:
    """`read` takes a cursor, and gives a page's items and whatever holds its `paging`."""
    after = None
    for _ in range(MOST_PAGES):
        items, page = read(after)
        yield from items
        if not (after := page.get("paging", {}).get("next", {}).get("after")):
            return
    raise Unavailable("hubspot has too many records to be sure that this one is not there")


def _kind(filing: Filing) -> ObjectType:
    return NOTES if filing.kind == "note" else TICKETS


def _marker(filing: Filing) -> str:
    """One word, so that search takes it as one token."""
    return "midcall" + filing.key.replace("-", "")


def _e164(typed: str | None, region: str | None) -> str | None:
    try:
        number = phonenumbers.parse(typed or "", region)
    except phonenumbers.NumberParseException:
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def connect(wiring: Wiring) -> Connector:
    settings = HUBSPOT.of(wiring.settings)
    assert settings
    return HubSpot(wiring, settings)
