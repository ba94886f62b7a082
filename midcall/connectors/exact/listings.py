"""Exact's accounts and contacts, as the phone index needs them."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from phonenumbers import PhoneNumberFormat, PhoneNumberMatcher, format_number

from midcall.connectors.exact.odata import Row, day
from midcall.connectors.exact.phone_index import Account, Listing
from midcall.speech import caller_id

_CONTACT_PHONES = ("Phone", "Mobile", "BusinessPhone", "BusinessMobile")
_CONTACT_FIELDS = f"ID Account Country EndDate {' '.join(_CONTACT_PHONES)}"


class ListingSource(NamedTuple):
    """An endpoint that feeds the phone index, and how to make a `Listing` of each row."""

    endpoint: str
    fields: str
    everyone: str
    """Exact wants a filter even for all of them."""
    listing: Callable[[Row, date, str | None], Listing]


def _account(row: Row, today: date, region: str | None) -> Listing:
    key = row["ID"]
    if row["Status"] != "C" or row["Blocked"] or _has_ended(row, today):
        return Listing(key, key)
    account = Account(key, (row["Code"] or "").strip(), row["Name"] or "", row["Postcode"])
    return Listing(key, key, _phones(row, ("Phone",), region), account)


def _contact(row: Row, today: date, region: str | None) -> Listing:
    if not row["Account"] or _has_ended(row, today):
        return Listing(row["ID"], row["ID"])
    return Listing(row["ID"], row["Account"], _phones(row, _CONTACT_PHONES, region))


def _has_ended(row: Row, today: date) -> bool:
    return (day(row["EndDate"]) or date.max) < today


def _phones(row: Row, fields: tuple[str, ...], home: str | None) -> set[str]:
    """A number without a country code is read as dialled where its holder lives."""
    region = (row["Country"] or "").strip().upper() or home
    typed = {row[field] for field in fields if row[field]}
    return {number for each in typed for number in _numbers(each, region) or _numbers(each, home)}


def _numbers(typed: str, region: str | None) -> list[str]:
    """The field is free text: it can hold a remark, an extension, or two numbers."""
    if number := caller_id(typed, region):
        return [number]
    found = PhoneNumberMatcher(typed, region)
    return [format_number(match.number, PhoneNumberFormat.E164) for match in found]


def after_version(timestamp: int) -> str:
    """The only filter that a sync endpoint takes. A first read starts after 1."""
    return f"Timestamp gt {timestamp}L"


ACCOUNTS = ListingSource(
    "bulk/CRM/Accounts",
    "ID Code Name Phone Postcode Country Status Blocked EndDate",
    "Status eq 'C'",
    _account,
)
CONTACTS = ListingSource(
    "sync/CRM/Contacts", f"Timestamp {_CONTACT_FIELDS}", after_version(1), _contact
)
# It can be filtered by ID and account, but neither by phone number nor by date.
CONTACTS_BY_ID = CONTACTS._replace(endpoint="bulk/CRM/Contacts", fields=_CONTACT_FIELDS)
