"""Invoices and balances. Every query names the customer, so another's invoice is never read."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import cached_property, partial

from midcall.business.customers import Customers
from midcall.business.invoices import Invoice, Invoices
from midcall.connectors.exact import odata, receivables
from midcall.connectors.exact.api import NAME, Api, if_permitted, together
from midcall.connectors.exact.odata import Row
from midcall.speech import Money, Reference
from midcall.systems.connector import Wiring
from midcall.toolbox.call import Customer
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.lookup import Lookup

INVOICES = "salesinvoice/SalesInvoices"
# Only the bulk twin can be filtered by account.
RECEIVABLES = "bulk/Cashflow/Receivables"
FINAL = "Status eq 50"
BILLS, CREDIT_NOTES = (8020, 8023), (8021, 8024)
# How many of a customer's invoices are read at once: one page.
RECENT = 60
RECENT_S = 90 * 86400
# How long having seen receivables vouches for an empty list.
SEEN, SEEN_S = "exact.receivables_seen_at", 2 * 3600

_FIELDS = "InvoiceNumber InvoiceDate DueDate AmountFC Currency Type"

ByNumber = dict[int, list[Row]]
"""A customer's receivables by invoice number."""
Found = tuple[Invoice | None, ByNumber]
"""An invoice if it was made in Exact, and receivables that include all of its own."""


class ExactInvoices(Invoices):
    """The `Invoices` part of `Exact`. It raises `Unavailable` for another system's customer."""

    api: Api
    wiring: Wiring

    def lookups(self, asked_as: type) -> Sequence[Lookup]:
        if asked_as is Invoices and isinstance(self.wiring.find(Customers), ExactInvoices):
            return [self._recent, self._history]
        return super().lookups(asked_as)

    def latest_invoice(self, customer: Customer) -> Invoice | None:
        account = _account(customer)
        recent, (rows, since) = together(
            partial(self._recent, customer), partial(self._history, customer)
        )
        bills = [row for row in recent if row["Type"] in BILLS]
        if not bills and len(recent) == RECENT:
            bills = self._raised(account, odata.any_of(f"Type eq {kind}" for kind in BILLS))
        raised, numbered = _first(bills), _by_number(rows)
        invoice = _newest(raised, numbered)
        if since and not (invoice and int(invoice.number) in numbered):
            quiet_since = invoice.issued if invoice else date(1900, 1, 1)
            numbered = _by_number(
                self._narrowly(account, f"InvoiceDate ge datetime'{quiet_since}'")
            )
            invoice = _newest(raised, numbered)
        if invoice is None:
            return None
        return receivables.with_payments(invoice, numbered.get(int(invoice.number), []))

    def invoice(self, customer: Customer, number: str) -> Invoice | None:
        # A number that Exact cannot hold can still be one that other software printed.
        wanted = odata.integer(number) or 0
        raised, numbered = self._covered(customer, wanted) or self._by_itself(customer, wanted)
        rows = numbered.get(wanted, [])
        if wanted and (invoice := raised or receivables.booked(rows)):
            return receivables.with_payments(invoice, rows)
        return _by_reference(numbered, number)

    def balance(self, customer: Customer) -> list[Money]:
        rows, since = self._history.kept(customer) or ([], True)
        by_currency = defaultdict(list)
        for row in self._open_items(customer) if since else rows:
            if row["Status"] < receivables.MATCHED:
                by_currency[row["Currency"].strip()].append(row)
        seen_at = self.wiring.store.facts.get(SEEN) or 0
        if not by_currency and self.wiring.clock.time() - seen_at > SEEN_S:
            self.check_receivables()
        sums = [Money(receivables.owed(rows), code) for code, rows in sorted(by_currency.items())]
        return [each for each in sums if each.amount]

    def check_receivables(self) -> None:
        """Missing rights can look like an empty list, which would pass for "nothing to pay"."""
        any_invoice = partial(self.api.first, INVOICES, "InvoiceID", FINAL)
        has_none = self.api.first("cashflow/Receivables", "ID") is None
        if has_none and if_permitted(any_invoice) is not None:
            self.wiring.store.facts.note(SEEN, 0)
            raise Unavailable(
                "Exact Online shows invoices but no receivables. Give the connected user the "
                "right to view receivables."
            )
        self.wiring.store.facts.note(SEEN, self.wiring.clock.time())

    @cached_property
    def _recent(self) -> Lookup:
        def read(customer: Customer) -> list[Row]:
            return self._raised(_account(customer), top=RECENT)

        return Lookup(read, NAME, "invoices")

    @cached_property
    def _history(self) -> Lookup:
        """All the customer's receivables, as we do not know yet which invoice we will need them
        for. Where they do not fit a page, the recent ones, with the day since when."""

        def read(customer: Customer) -> tuple[list[Row], date | None]:
            account = _account(customer)
            if not self._has_long_history(customer):
                where = f"Account eq {account}"
                rows, more = self.api.page(RECEIVABLES, receivables.FIELDS, where)
                if not more:
                    return odata.bare(rows), None
                self.wiring.store.facts.note(self._long_history(customer), 1)
            since = datetime.fromtimestamp(self.wiring.clock.time() - RECENT_S, UTC).date()
            return odata.bare(self._narrowly(account, f"InvoiceDate ge datetime'{since}'")), since

        return Lookup(read, NAME, "receivables")

    @cached_property
    def _open_items(self) -> Lookup:
        def read(customer: Customer) -> list[Row]:
            # Not ReceivablesList: its sign is disputed, and its pages hold only sixty rows.
            where = f"Account eq {_account(customer)} and Status lt {receivables.MATCHED}"
            return odata.bare(self.api.rows(RECEIVABLES, "AmountFC Currency Status", where))

        return Lookup(read, NAME, "open items")

    def _covered(self, customer: Customer, number: int) -> Found | None:
        """An invoice by the lookups. None if they cannot tell."""
        lookups = self._recent, self._history
        if self._has_long_history(customer):  # They seldom help enough to wait for them.
            found = [each.kept(customer, wait=False) for each in lookups]
        else:
            found = together(*(partial(each, customer) for each in lookups))
        if None in found:
            return None
        newest, (rows, since) = found
        raised = _first([row for row in newest if row["InvoiceNumber"] == number])
        if since and not (raised and str(raised.issued) >= since):
            return None
        return raised, _by_number(rows)  # An older invoice is known by its receivables.

    def _by_itself(self, customer: Customer, number: int) -> Found:
        account, condition = _account(customer), f"InvoiceNumber eq {number}"
        raised, rows = together(
            partial(self._raised, account, condition), partial(self._narrowly, account, condition)
        )
        return _first(raised), _by_number(rows)

    def _raised(self, account: str, *conditions: str, top: int = 1) -> list[Row]:
        """The newest such invoices that were made in Exact itself. Not every subscription can."""
        where = " and ".join([f"InvoiceTo eq {account}", FINAL, *conditions])
        newest = "InvoiceDate desc,InvoiceNumber desc"
        read = partial(self.api.page, INVOICES, _FIELDS, where, top=top, order=newest)
        return odata.bare(if_permitted(lambda: read().rows) or [])

    def _narrowly(self, account: str, condition: str) -> list[Row]:
        where = f"Account eq {account} and {condition}"
        return self.api.rows(RECEIVABLES, receivables.FIELDS, where)

    def _has_long_history(self, customer: Customer) -> bool:
        return bool(self.wiring.store.facts.get(self._long_history(customer)))

    def _long_history(self, customer: Customer) -> str:
        return f"exact.long_history.{self.wiring.store.vault.digest(_account(customer))}"


def _first(raised: list[Row]) -> Invoice | None:
    for row in raised:
        total = odata.amount(row["AmountFC"])
        return receivables.billed(row, -abs(total) if row["Type"] in CREDIT_NOTES else total)
    return None


def _account(customer: Customer) -> str:
    if customer.source != NAME:
        raise Unavailable(f"a customer from {customer.source} has no account in exact")
    return odata.guid(customer.id)


def _by_number(rows: list[Row]) -> ByNumber:
    numbered: ByNumber = {}
    for row in rows:
        if row["InvoiceNumber"]:
            numbered.setdefault(row["InvoiceNumber"], []).append(row)
    return numbered


def _newest(raised: Invoice | None, numbered: ByNumber) -> Invoice | None:
    found = [raised, *map(receivables.booked, numbered.values())]
    bills = [each for each in found if each and each.state != "credit_note"]
    return max(bills, key=lambda each: (each.issued, int(each.number)), default=None)


def _by_reference(numbered: ByNumber, number: str) -> Invoice | None:
    """Other software tends to put the number that it printed in YourRef, as in "INV-0412"."""
    digits = number.lstrip("0")
    matches = [
        rows
        for rows in numbered.values()
        if any(re.sub(r"\D", "", row["YourRef"] or "").lstrip("0") == digits for row in rows)
    ]
    if digits and len(matches) == 1 and (invoice := receivables.booked(matches[0])):
        return replace(receivables.with_payments(invoice, matches[0]), number=Reference(number))
    return None
