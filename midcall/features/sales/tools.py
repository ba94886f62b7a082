"""Stock and price, ordering, and returns and changes of address."""

from decimal import Decimal
from typing import Annotated, Literal

from midcall import Call, Customer, Prepared, Toolbox
from midcall.business.articles import OrderLine, OrderRejected
from midcall.business.codes import Code
from midcall.business.desk import write_key
from midcall.business.facts import SaidPostcode
from midcall.business.inbox import Inbox
from midcall.business.orders import Orders
from midcall.business.proofs import Proofs
from midcall.features.orders.proof import last_proven, proven_order
from midcall.features.sales.catalogue import Catalogue, OrderDesk
from midcall.features.sales.ordering import PLACED, Item, Quantity, prepared_order, refusal
from midcall.features.sales.sentences import confirmation, price_sentence, stock_sentence
from midcall.speech.text import MAX_HEARD_CHARS
from midcall.translation import N_

box = Toolbox()

Change = Literal["return", "address"]

_OVER = ("cancelled", "refunded")
_SENT = ("shipped", "completed")


@box.read(filler="stock.filler")
def check_stock(
    call: Call,
    catalogue: Catalogue,
    customer: Customer | None,
    article: Annotated[str, "Its name or code, or which of those offered, in the caller's words."],
    quantity: Annotated[Quantity | None, "How many, only if the caller said so."] = None,
) -> str:
    """Say whether an article is in stock, and what it costs."""
    found, system, wanted = catalogue.meant(call, article), catalogue.system, quantity or None
    quote = catalogue.quote(found, wanted or Decimal(1), customer)
    if quote is None:
        raise refusal(call, "stock.gone", N_("The article is no longer for sale"), name=found.name)
    if quote.price:
        price = price_sentence(call, quote.price, wanted, is_own=system.has_own_prices)
    elif system.has_own_prices and customer is None:
        price = call.say("price.unverified")
    else:
        call.explain(N_("The system gave no price for the article"))
        price = call.say("price.unknown")
    if quote.stock is None:
        call.explain(N_("The system gave no stock for the article"))
    return f"{stock_sentence(call, found, quote.stock, wanted)} {price}"


@box.confirmed_write(read_back=True, filler="ordering.filler")
def place_order(
    call: Call,
    desk: OrderDesk,
    customer: Customer,
    items: Annotated[tuple[Item, ...], "Everything that the caller wants, each time in full."] = (),
    same_as_last_time: Annotated[
        bool, "To repeat their last order. Then give only the items that differ, 0 for none."
    ] = False,
) -> str:
    """Order articles for a verified customer."""
    lines = [OrderLine(item.id, item.article, item.quantity or Decimal()) for item in items]
    try:
        order = desk.system.place(write_key(call), customer, lines, call.say("ordering.title"))
    except OrderRejected as rejection:
        raise refusal(call, "ordering.rejected", str(rejection)) from None
    call.remember(PLACED, order.number)
    return confirmation(call, order)


@place_order.prepare
def find_articles(
    call: Call,
    catalogue: Catalogue,
    desk: OrderDesk,
    customer: Customer,
    items: tuple[Item, ...],
    same_as_last_time: bool,
) -> Prepared:
    return prepared_order(call, catalogue, desk.system, customer, items, same_as_last_time)


@place_order.check
def was_placed(call: Call, desk: OrderDesk, customer: Customer) -> str | None:
    order = desk.system.placed(write_key(call), customer)
    return order and confirmation(call, order)


@place_order.still_holds
def stands(call: Call, desk: OrderDesk, customer: Customer) -> bool:
    # One that is not found may not show yet, and a second order is worse than a stale word.
    order = desk.system.placed(write_key(call), customer)
    return not (order and order.is_cancelled)


# The inbox makes one item of a request and its corrections.
@box.queued_write(
    subject="{change}:{number}",
    say="change.accepted",
    filler="order.filler",
    read_back=True,
    knows_repeats=True,
)
def request_order_change(
    call: Call,
    inbox: Inbox,
    customer: Customer | None,
    change: Annotated[Change, "To send something back, or to have it delivered elsewhere."],
    details: Annotated[str, "What goes back and why, or the whole new address."] = "",
    number: Code | None = None,
    postcode: SaidPostcode | None = None,
) -> None:
    """Ask a colleague to arrange a return or change an order's delivery address. Pass the order
    number and the postcode that is on the order now, unless the caller has given them before."""
    subject = f"{call.say(f'change.{change}_subject')} {number}"
    # Of two addresses in one item, staff must see which is the later.
    body = f"{call.now:%H:%M} {details}" if change == "address" else details
    inbox.file(call, "ticket", subject, body, customer=customer, phone=call.caller)


@request_order_change.prepare
def prove_order(
    call: Call,
    orders: Orders,
    proofs: Proofs,
    customer: Customer | None,
    change: Change,
    details: str,
    number: Code | None,
    postcode: SaidPostcode | None,
) -> Prepared:
    if not (number := number or last_proven(call)):
        raise call.ask("ask.request_order_change.number")
    order = proven_order(call, orders, proofs, customer, number, postcode)
    if order.state in _OVER:
        cause = N_("The order was cancelled or refunded")
        raise refusal(call, f"order.{order.state}", cause, number=order.number)
    if change == "address" and order.state in _SENT:
        raise refusal(call, "change.too_late", N_("The order has left"), number=order.number)
    if not (details := " ".join(details.split()).rstrip(".")):
        raise call.ask(f"change.{change}_details")
    summary = call.say(f"change.{change}", number=order.number, details=details[:MAX_HEARD_CHARS])
    return Prepared(summary, {"details": details, "number": order.number, "postcode": None})


@request_order_change.check
def filed(call: Call, inbox: Inbox, customer: Customer | None) -> bool:
    return inbox.has(call, customer)


# The names and arguments above as the console shows them, for its translations.
TITLES = (
    N_("Check stock"), N_("Place order"), N_("Request order change"), N_("Same as last time"),
    N_("Article"), N_("Quantity"), N_("Items"), N_("Change"), N_("Details"), N_("Return"),
    N_("Address"),
)  # fmt: skip
