"""The calls that `silence` plays, and the books and calendar that they ask about."""

from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("Europe/Amsterdam")
TODAY = datetime.now(ZONE).date()
MONDAY = TODAY + timedelta(days=7 - TODAY.weekday())
POSTCODE = "1012 AB"
CUSTOMERS = range(1, 10)
STRANGE_PHONE = "+31655509999"


class Step(NamedTuple):
    tool: str
    arguments: dict
    words: str
    """What the reply must say."""


class Call(NamedTuple):
    title: str
    phone: str
    is_announced: bool
    steps: list[Step]


def phone(customer):
    return f"+3165550{1200 + customer}"


def at(days, hour):
    """So many days after next Monday."""
    return datetime.combine(MONDAY + timedelta(days=days), time(hour), ZONE)


def ask(tool, words="", **arguments):
    sent = {k: v.isoformat() if isinstance(v, date) else str(v) for k, v in arguments.items()}
    return Step(tool, sent, words)


def fill(exact, google):
    """Each customer has two years of invoices and eight orders. The last two of each are open."""
    for customer in CUSTOMERS:
        account = exact.add_customer(1000 + customer, phone=phone(customer), postcode=POSTCODE)
        for n in range(24):
            day = TODAY - timedelta(days=30 * (23 - n) + 5)
            paid_on = day + timedelta(days=9) if n < 22 else None
            exact.add_invoice(account, 26000 + 100 * customer + n, 121, on=day, paid_on=paid_on)
        for n in range(8):
            day = TODAY - timedelta(days=10 * (7 - n))
            shipped_on = day + timedelta(days=2) if n < 6 else ()
            exact.add_order(account, 5000 + 10 * customer + n, on=day, shipped_on=shipped_on)
    for days in range(60):
        for hour in (9, 12, 13):
            google.add_event(at(days, hour), at(days, hour + 1))


# Booked in earlier calls.
EARLIER = [
    Call("", phone(4), False, [ask("book_appointment", "booked", when=at(1, 10), name="Eva Bos")]),
    Call("", phone(8), False, [ask("book_appointment", "booked", when=at(8, 15), name="Tim Vos")]),
]

_VERIFY = ask("verify_caller", "Thank", postcode=POSTCODE)
_BALANCE = ask("balance", "two hundred")

ORDINARY = [
    Call(
        "a known number",
        phone(1),
        True,
        [
            _VERIFY,
            ask("last_invoice", "due"),
            ask("invoice_status", "paid on", number=26110),
            _BALANCE,
            ask("order_status", "shipped", number=5015),
            _BALANCE,
        ],
    ),
    Call(
        "another phone",
        STRANGE_PHONE,
        True,
        [
            ask("verify_caller", "Thank", customer_number=1002, postcode=POSTCODE),
            ask("invoice_status", "paid on", number=26220),
            ask("order_status", "shipped", number=5024),
        ],
    ),
    Call(
        "no call-start event",
        phone(3),
        False,
        [
            _VERIFY,
            _BALANCE,
            ask("free_slots", "Thursday", when=at(3, 0).date()),
            ask("book_appointment", "booked", when=at(3, 10), name="Anna Smit"),
        ],
    ),
    Call(
        "a move",
        phone(4),
        True,
        [
            ask("list_appointments", "ten", name="Eva Bos"),
            ask("free_slots", "Friday", when=at(4, 0).date()),
            ask("move_appointment", "Friday", when=at(1, 10), to=at(4, 14), name="Eva Bos"),
        ],
    ),
]

# These include what cannot be read ahead.
OTHERS = [
    Call(
        "the customer number first, then a misheard invoice",
        "anonymous",
        False,
        [
            ask("verify_caller", "postcode", customer_number=1005),
            _VERIFY,
            ask("invoice_status", "find", number=26599),
            ask("invoice_status", "paid on", number=26501),
            ask("order_status", "order"),
        ],
    ),
    Call(
        "an order without verification",
        phone(6),
        True,
        [
            ask("order_status", "postcode", number=5063),
            ask("order_status", "shipped", number=5063, postcode=POSTCODE),
        ],
    ),
    Call(
        "straight to the calendar, and far ahead",
        phone(7),
        False,
        [
            ask("free_slots", "at"),
            ask("free_slots", "Wednesday", when=at(16, 0).date()),
            ask("free_slots", "Tuesday", when=at(43, 0).date()),
        ],
    ),
    Call(
        "questions between writes",
        phone(8),
        True,
        [
            _VERIFY,
            ask("cancel_appointment", "cancelled", when=at(8, 15), name="Tim Vos"),
            ask("free_slots", "Tuesday", when=at(8, 0).date()),
            ask("request_callback", topic="A quote"),
            _BALANCE,
            ask("order_status", "shipped", number=5080),
        ],
    ),
]
