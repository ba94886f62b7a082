"""A caller's right to an order."""

from midcall.business.orders import Order, Orders, digits_of
from midcall.business.proofs import Known, Proofs
from midcall.speech import Reference
from midcall.toolbox.call import Call, Customer
from midcall.toolbox.lookup import note_proof
from midcall.translation import N_

_PROVEN = "orders.proven"


def proven_order(
    call: Call,
    orders: Orders,
    proofs: Proofs,
    customer: Customer | None,
    number: str,
    postcode: str | None,
) -> Order:
    """The order, for its verified owner or for whoever has given its postcode in this call.

    Anyone else gets a `Refused` that asks for the proof.
    """
    proven: list[str] = call.recall(_PROVEN, [])
    can_try = bool(postcode) and not proofs.exhausted(call)
    may_be_proven = any(digits_of(each) == digits_of(number) for each in proven)
    order = orders.order(number) if customer or can_try or may_be_proven else None
    if order and customer and order.belongs_to(customer):
        return order
    if order and order.number in proven:
        return _noted(call, order, proven)
    # From here on, another's order must sound exactly like one that does not exist.
    if postcode and can_try:
        if order is None:
            call.explain(N_("There is no order with that number"))
        known: Known = {order.target: {"postcode": order.postcodes}} if order else {}
        if proofs.judge(call, f"order {number}", {"postcode": postcode}, known) and order:
            note_proof()
            return _noted(call, order, proven)
    if postcode or proofs.exhausted(call):
        raise proofs.retry(call, call.say("order.unproven"), ["postcode"])
    orders.expect(number)
    raise call.ask("ask.order_status.postcode")


def last_proven(call: Call) -> Reference | None:
    """The number of the order that was last opened by its postcode."""
    proven = call.recall(_PROVEN)
    return Reference(proven[-1]) if proven else None


def _noted(call: Call, order: Order, proven: list[str]) -> Order:
    if proven[-1:] != [order.number]:
        call.remember(_PROVEN, [*(each for each in proven if each != order.number), order.number])
    return order
