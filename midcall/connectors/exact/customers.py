"""Finding customers: in the index while it is fresh, and otherwise in Exact itself."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from midcall.business.customers import Customers
from midcall.connectors.exact import odata
from midcall.connectors.exact.api import NAME, Api, together
from midcall.connectors.exact.listings import ACCOUNTS, CONTACTS_BY_ID
from midcall.connectors.exact.phone_index import Account, Listing
from midcall.connectors.exact.quota import Forbidden
from midcall.connectors.exact.sync import IndexSync
from midcall.toolbox.call import Customer

# A number that more accounts list is a placeholder, and would let one guess try many postcodes.
MOST_SHARING = 20
CODE_CHARS = 18
_CODE = re.compile(rf"[0-9A-Za-z][0-9A-Za-z._-]{{0,{CODE_CHARS - 1}}}")


class ExactCustomers(Customers):
    """The `Customers` part of `Exact`, which sets its attributes."""

    facts = frozenset({"postcode"})
    api: Api
    sync: IndexSync
    max_age_s: float

    def by_phone(self, number: str) -> list[Customer]:
        if self._index_is_fresh():
            accounts = self.sync.index.by_phone(number, MOST_SHARING + 1)
        else:
            accounts = self.search_phone(number)
        return [] if len(accounts) > MOST_SHARING else list(map(_customer, accounts))

    def by_number(self, number: str) -> Customer | None:
        """Callers leave out leading zeros, which is fine where only one account then fits."""
        number = number.strip().upper()
        if not _CODE.fullmatch(number):
            return None
        if self._index_is_fresh():
            accounts = self.sync.index.by_number(number)
        else:
            accounts = self.search_number(number)
        accounts = [each for each in accounts if each.number.upper() == number] or accounts
        return _customer(accounts[0]) if len(accounts) == 1 else None

    def by_id(self, account_id: str) -> Customer | None:
        accounts = self.sync.index.by_id(account_id) if self._index_is_fresh() else []
        return next(map(_customer, accounts or self._accounts(_among([account_id]))), None)

    def _index_is_fresh(self) -> bool:
        age_s = self.sync.age_s()
        return age_s is not None and age_s <= self.max_age_s

    def search_number(self, number: str) -> list[Account]:
        """The accounts in Exact itself that have this code, with any count of leading zeros."""
        bare = number.lstrip("0")
        codes = [bare.zfill(n).rjust(CODE_CHARS) for n in range(len(bare), CODE_CHARS + 1)]
        return self._accounts(f"Code eq {odata.text(code)}" for code in codes)

    def search_phone(self, number: str) -> list[Account]:
        """Exact cannot compare phone numbers, so we fetch look-alikes and compare them here.
        What an old index remembers is fetched too, and counts only if it is still true.
        Contacts are found in no other way: Exact cannot filter them by phone."""
        known = self.sync.index.holders(number, 2 * MOST_SHARING)
        accounts = [*_ending(number), *_among(each.account_id for each in known)]
        contacts = _among(each.holder for each in known if each.holder != each.account_id)
        companies, people = together(
            partial(self._companies, accounts), partial(self._people, contacts)
        )
        wanted = {each.account_id for each in (*companies, *people) if number in each.phones}
        found = [each.account for each in companies if each.account and each.holder in wanted]
        missing = sorted(wanted - {each.holder for each in companies})[: MOST_SHARING + 1]
        return found + (self._accounts(_among(missing)) if missing else [])

    def _accounts(self, conditions: Iterable[str]) -> list[Account]:
        return [each.account for each in self._companies(conditions) if each.account]

    def _companies(self, conditions: Iterable[str]) -> list[Listing]:
        rows = self.api.rows(ACCOUNTS.endpoint, ACCOUNTS.fields, odata.any_of(conditions))
        return self.sync.listings(ACCOUNTS, rows)

    def _people(self, conditions: list[str]) -> list[Listing]:
        source = CONTACTS_BY_ID
        if conditions:
            with suppress(Forbidden), self.api.expendable(source.endpoint):
                rows = self.api.rows(source.endpoint, source.fields, odata.any_of(conditions))
                return self.sync.listings(source, rows)
        return []


def _among(ids: Iterable[str]) -> list[str]:
    return [f"ID eq {odata.guid(each)}" for each in sorted(set(ids))]


def _ending(number: str) -> list[str]:
    """The last four digits, in the ways that people group them."""
    tail = re.sub("[^0-9]", "", number)[-4:].zfill(4)
    ways = [tail, f"{tail[0]} {tail[1:]}", *(f"{tail[:2]}{gap}{tail[2:]}" for gap in " .-")]
    return [odata.contains("Phone", way) for way in ways]


def _customer(account: Account) -> Customer:
    return Customer(account.id, account.name, NAME, account.postcode)
