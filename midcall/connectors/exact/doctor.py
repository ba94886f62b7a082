"""What `midcall doctor` asks of Exact: first the rights, then each query that callers cause.

A missing right is learnt without a counted error. What Exact refuses all the same is not asked
again for an hour, however often the doctor runs.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple
from uuid import UUID

from midcall.business.desk import Desk, Filing
from midcall.business.orders import Orders
from midcall.connectors.exact import scopes
from midcall.connectors.exact.api import FORBIDDEN_S, NAME, RIGHTS
from midcall.connectors.exact.desk import FORMS
from midcall.connectors.exact.invoices import INVOICES, RECEIVABLES
from midcall.connectors.exact.listings import ACCOUNTS, CONTACTS
from midcall.connectors.exact.orders import DELIVERIES, ORDERS, ExactOrders
from midcall.connectors.exact.quota import Forbidden
from midcall.toolbox.call import Customer
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.system import RequestFailed

if TYPE_CHECKING:
    from midcall.connectors.exact.connector import Exact

# The name under which the doctor's own queries are paused.
DOCTOR = "doctor"
NOBODY = Customer(str(UUID(int=0)), "", NAME)


class Requirement(NamedTuple):
    """A right that midcall uses, and the queries that show whether it works."""

    method: str
    endpoint: str
    queries: Sequence[Callable[[], object]] = ()
    without: str = ""
    """What callers miss without it. Empty if they cannot do without."""


def examine(exact: "Exact") -> list[str]:
    """Warnings of what callers will miss. Raises `Unavailable`, with the fix, for worse."""
    if refusal := _refusals(exact).get(DOCTOR):
        raise Unavailable(refusal)
    needs = list(_needs(exact))
    lacking = [need for need in needs if _lacks_right(exact, need)]
    if essential := [need for need in lacking if not need.without]:
        raise Unavailable(" ".join(map(_denial, essential)))
    # Queries read what they can do without as well, and would earn its 403.
    for need in lacking:
        exact.api.quota.pause(need.endpoint, FORBIDDEN_S, _denial(need))
    for need in needs:
        if need not in lacking:
            _send(exact, need)
    refusals = _refusals(exact)
    missed = {need.endpoint: need.without for need in needs if need.without}
    missed[RIGHTS] = "Rights, and so the right to file, were not checked."
    return [f"{text} {refusals[each]}" for each, text in missed.items() if each in refusals]


def _needs(exact: "Exact") -> Iterator[Requirement]:
    lookups = [partial(exact.search_phone, "+31200000000"), partial(exact.search_number, "1")]
    yield Requirement("GET", ACCOUNTS.endpoint, [partial(_any_customer, exact), *lookups])
    contacts = [partial(_any_contact, exact)]
    yield Requirement(
        "GET", CONTACTS.endpoint, contacts, "Contacts' phone numbers are not recognised."
    )
    yield Requirement("GET", INVOICES, without="Invoices are known only by their receivables.")
    invoice, balance = partial(exact.latest_invoice, NOBODY), partial(exact.balance, NOBODY)
    yield Requirement("GET", RECEIVABLES, [exact.check_receivables, invoice, balance])
    if isinstance(exact, ExactOrders) and exact.wiring.find(Orders) is exact:
        yield Requirement(
            "GET", DELIVERIES, without="Callers do not hear when their order shipped."
        )
        orders = partial(exact.latest_order, NOBODY), partial(exact.order, "0")
        yield Requirement("GET", ORDERS, [*orders, partial(exact.deliveries_of, [0, 1])])
    if exact.wiring.find(Desk) is exact:
        for filing in (Filing(DOCTOR, "ticket", "", ""), Filing(DOCTOR, "note", "", "")):
            yield Requirement("POST", FORMS[filing.kind].endpoint, [partial(exact.has, filing)])


def _lacks_right(exact: "Exact", need: Requirement) -> bool:
    try:
        return not exact.api.permits(need.method, need.endpoint)
    except Forbidden:  # Then the queries will tell.
        return False


def _denial(need: Requirement) -> str:
    verb = "read" if need.method == "GET" else "create"
    advice = scopes.advice(need.endpoint)
    if need.endpoint == ORDERS:
        advice += " If the subscription has no orders, set exact.orders = false."
    return f"Exact Online does not let us {verb} {scopes.plain(need.endpoint)}. {advice}"


def _send(exact: "Exact", need: Requirement) -> None:
    try:
        for query in need.queries:
            query()
    except Forbidden:
        if not need.without:
            raise
    except RequestFailed as error:
        if not (error.response and error.response.status_code in (400, 404)):
            raise
        cause = (
            f"Exact Online does not take midcall's query on {need.endpoint} ({error}). "
            "It is tried again in an hour, or after `midcall connect exact`."
        )
        raise exact.api.quota.pause(DOCTOR, FORBIDDEN_S, cause) from None


def _any_customer(exact: "Exact") -> None:
    if not exact.api.first(ACCOUNTS.endpoint, ACCOUNTS.fields, ACCOUNTS.everyone):
        raise Unavailable(
            f"Division {exact.api.division} in Exact Online shows no customers. Check that it "
            "is the right one, and that the connected user may view accounts."
        )


def _any_contact(exact: "Exact") -> None:
    with exact.api.expendable(CONTACTS.endpoint):
        exact.api.first(CONTACTS.endpoint, CONTACTS.fields, CONTACTS.everyone)


def _refusals(exact: "Exact") -> dict[str, str]:
    return {pause.endpoint: pause.cause for pause in exact.api.quota.counts.pauses()}
