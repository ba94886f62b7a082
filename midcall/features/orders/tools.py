"""Where an order is, for its owner or for whoever knows its number and postcode."""

from midcall import Call, Customer, Toolbox
from midcall.business.codes import Code
from midcall.business.facts import SaidPostcode
from midcall.business.labels import carrier_name
from midcall.business.orders import Order, Orders, Parcel
from midcall.business.proofs import Proofs
from midcall.features.orders.proof import proven_order
from midcall.translation import N_

box = Toolbox()

# More than a listener can keep apart.
MOST_PARCELS = 3


@box.read(filler="order.filler")
def order_status(
    call: Call,
    orders: Orders,
    proofs: Proofs,
    customer: Customer | None,
    number: Code | None = None,
    postcode: SaidPostcode | None = None,
) -> str:
    """Say whether an order has shipped and when it arrives. Pass the order number and the
    postcode if the caller gave them. A verified caller needs neither for their latest order."""
    if number is None:
        if latest := customer and orders.latest_order(customer):
            return _describe(call, latest)
        raise call.ask("ask.order_status.number")
    return _describe(call, proven_order(call, orders, proofs, customer, number, postcode))


def _describe(call: Call, order: Order) -> str:
    number, parcels = order.number, order.parcels
    if order.state not in ("shipped", "partly_shipped", "shipping") or not parcels:
        said = [call.say(f"order.{order.state}", number=number)]
    elif order.state == "shipped" and len(parcels) == 1:
        said = [_whereabouts(call, call.say("order.whole", number=number), parcels[0])]
    else:
        said = [call.say(f"order.{order.state}_in", number=number, parcels=len(parcels))]
        # What is still to come matters most.
        parcels = sorted(parcels, key=_is_delivered)
        for index, parcel in enumerate(parcels[:MOST_PARCELS]):
            what = call.say("order.another_parcel" if index else "order.one_parcel")
            said.append(_whereabouts(call, what, parcel))
    planned = order.planned_on if order.state in ("open", "partly_shipped") else None
    if planned and planned >= call.now.date():
        said.append(call.say(f"order.{order.state}_planned", day=planned))
    return " ".join(said)


def _whereabouts(call: Call, what: str, parcel: Parcel) -> str:
    if parcel.delivered_on:
        return call.say("parcel.delivered_on", what=what, day=parcel.delivered_on)
    if parcel.stage != "sent":
        return call.say(f"parcel.{parcel.stage}", what=what)
    carrier = carrier_name(parcel.carrier)
    phrase = "parcel.sent" + ("_on" if parcel.shipped_on else "") + ("_by" if carrier else "")
    sent = call.say(phrase, what=what, day=parcel.shipped_on, carrier=carrier)
    if parcel.arrives_on is None:
        return sent
    expected = "parcel.overdue" if parcel.arrives_on < call.now.date() else "parcel.expected"
    return f"{sent} {call.say(expected, day=parcel.arrives_on)}"


def _is_delivered(parcel: Parcel) -> bool:
    return parcel.stage == "delivered" or parcel.delivered_on is not None


# The names and arguments above as the console shows them, for its translations.
TITLES = (N_("Order status"),)
