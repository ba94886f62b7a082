"""The calls that `businesses` plays. It is Monday 1 March 2027, at nine."""

from typing import NamedTuple

from bench.ordinary_calls import STRANGE_PHONE, Step, ask
from midcall.sandbox.samples import INVOICE, NAME, ORDER, PHONE, POSTCODE


class Call(NamedTuple):
    business: str
    platform: str
    steps: list[Step]
    phone: str | None = PHONE


def free(words, when, **more):
    return ask("free_slots", words, when=when, **more)


def book(when, **more):
    return ask("book_appointment", "booked", when=when, name=NAME, **more)


def move(to, words):
    return ask("move_appointment", words, when=BOOKED, to=to, name=NAME)


def stock(article, words, **more):
    return ask("check_stock", words, article=article, **more)


BOOKED = "2027-03-10T10:00"
"""The caller's appointment, where the business has a calendar."""
LIST = ask("list_appointments", "ten", name=NAME)
CANCEL = ask("cancel_appointment", "cancelled", when=BOOKED, name=NAME)
VERIFY = ask("verify_caller", "Thank", postcode=POSTCODE)
WHICH_ORDER = ask("order_status", "postcode", number=ORDER)
WHERE = ask("order_status", "shipped", number=ORDER, postcode=POSTCODE)
JOB = ask("repair_status", "waiting for parts", number=412)
BILL = ask("my_bill", "clutch")

VARIED = [
    Call("google", "vapi", [free("Thursday", "Thursday"), book("2027-03-04T14:00")]),
    Call(
        "google", "retell", [LIST, free("April", "2027-04-20"), move("2027-04-20T14:00", "April")]
    ),
    Call("microsoft", "elevenlabs", [LIST, CANCEL, free("at", "next week")]),
    Call("microsoft", "cartesia", [free("at", "tomorrow"), free("Friday", "Friday afternoon")]),
    Call("caldav", "telnyx", [LIST, free("Friday", "Friday"), move("2027-03-05T14:00", "Friday")]),
    Call("caldav", "tools", [free("May", "2027-05-11"), book("2027-05-11T15:00")]),
    Call(
        "cal.com", "vapi", [free("at", "tomorrow"), free("at", "Friday"), book("2027-03-05T14:00")]
    ),
    Call("cal.com", "retell", [LIST, CANCEL]),
    Call("shopify", "retell", [WHICH_ORDER, WHERE, VERIFY, WHERE]),
    Call("shopify", "vapi", [stock("linen shirt", "White M"), stock("the white one", "in stock")]),
    Call("woocommerce", "elevenlabs", [WHICH_ORDER, WHERE, stock("tea towel", "in stock")]),
    Call("exact", "vapi", [VERIFY, ask("balance", "ninety"), stock("gist", "in stock")]),
    Call("sheets", "retell", [JOB, VERIFY, BILL]),
    Call("url", "ultravox", [VERIFY, BILL, ask("price", "eighty-nine", item="oil change")]),
    Call("sql", "vapi", [JOB, ask("price", "thirty-four", item="wiper blades")]),
    Call("google", "telnyx", [LIST, CANCEL, free("March", "2027-03-24"), book("2027-03-24T11:00")]),
    Call("google", "ultravox", [LIST, free("at", "next Tuesday morning")]),
    Call("microsoft", "vapi", [free("April", "in April"), free("September", "2027-09-01")]),
    Call(
        "microsoft",
        "retell",
        [
            free("at", "Wednesday"),
            move("2027-03-03T15:00", "Wednesday"),
            LIST._replace(words="three"),
        ],
    ),
    Call("caldav", "elevenlabs", [LIST, CANCEL]),
    Call(
        "caldav",
        "retell",
        [free("at", "this week"), free("at", "next week"), book("2027-03-09T15:00")],
        STRANGE_PHONE,
    ),
    Call(
        "cal.com",
        "elevenlabs",
        [LIST, free("at", "Thursday"), move("2027-03-04T11:00", "Thursday")],
    ),
    Call(
        "cal.com",
        "tools",
        [free("at", "tomorrow afternoon", staff="Noor"), free("March", "2027-03-30")],
        None,
    ),
    Call(
        "shopify",
        "elevenlabs",
        [VERIFY, WHERE, stock("tea towel", "in stock"), stock("tea towel", "in stock")],
    ),
    Call(
        "shopify",
        "cartesia",
        [WHICH_ORDER, ask("order_status", "", number=ORDER, postcode="1012 AD"), WHERE],
        STRANGE_PHONE,
    ),
    Call(
        "woocommerce",
        "vapi",
        [stock("shirt", "Blue"), stock("the first one", "in stock"), WHICH_ORDER, WHERE],
    ),
    Call(
        "exact",
        "retell",
        [
            VERIFY,
            ask("invoice_status", "paid", number=INVOICE),
            ask("order_status", "shipped"),
            ask("last_invoice", "paid"),
        ],
    ),
    Call("exact", "telnyx", [WHICH_ORDER, WHERE], None),
    Call(
        "sheets",
        "cartesia",
        [
            ask("price", "front", item="brake pads"),
            ask("price", "twenty-nine", item="the rear ones"),
            JOB,
        ],
    ),
    Call("url", "vapi", [JOB, VERIFY, BILL]),
    # A new client looks for a time after work, and settles for Friday.
    Call(
        "google",
        "elevenlabs",
        [free("at", "Wednesday afternoon"), free("at", "Friday"), book("2027-03-05T15:00")],
        STRANGE_PHONE,
    ),
    # She has forgotten when it is, and would rather come a week later.
    Call(
        "google",
        "cartesia",
        [LIST, free("March", "2027-03-17"), move("2027-03-17T10:00", "March")],
    ),
    # The half-yearly check-up.
    Call(
        "microsoft",
        "telnyx",
        [LIST, free("August", "2027-08-24"), free("August", "2027-08-26")],
    ),
    Call(
        "microsoft",
        "tools",
        [free("at", "today"), free("at", "tomorrow morning", staff="Tim")],
        None,
    ),
    Call("caldav", "vapi", [LIST, CANCEL, free("April", "2027-04-06"), book("2027-04-06T10:00")]),
    Call(
        "cal.com",
        "telnyx",
        [free("at", "next week"), free("April", "2027-04-15"), book("2027-04-15T14:00")],
        STRANGE_PHONE,
    ),
    # The agent asks for number and postcode in one breath.
    Call("shopify", "vapi", [WHERE, stock("tea towel", "in stock", quantity=6)]),
    Call(
        "shopify",
        "telnyx",
        [stock("white linen shirt", "in stock"), stock("blue linen shirt in small", "in stock")],
        STRANGE_PHONE,
    ),
    Call("woocommerce", "retell", [ask("order_status", "number"), WHICH_ORDER, WHERE]),
    Call(
        "woocommerce",
        "ultravox",
        [stock("blue shirt", "M"), stock("medium", "stock"), stock("white shirt", "in stock")],
        None,
    ),
    # A baker before his weekly order.
    Call(
        "exact",
        "elevenlabs",
        [
            VERIFY,
            ask("order_status", "shipped"),
            stock("tarwebloem 25 kg", "stock", quantity=20),
            ask("balance", "ninety"),
        ],
    ),
    Call(
        "exact",
        "vapi",
        [VERIFY, ask("last_invoice", "paid"), ask("invoice_status", "paid", number=INVOICE)],
    ),
    Call(
        "sheets",
        "vapi",
        [
            ask("price", "two hundred", item="annual service"),
            ask("price", "", item="air conditioning"),
        ],
        STRANGE_PHONE,
    ),
    Call("url", "retell", [JOB, ask("price", "thirty-four", item="wiper blades")]),
    Call("sql", "elevenlabs", [VERIFY, BILL, JOB]),
]

# First played after the last tuning. Once something is tuned to them, they join those above.
UNSEEN = [
    # Toothache: today if at all possible, or else tomorrow.
    Call(
        "google",
        "vapi",
        [free("at", "this afternoon"), free("at", "tomorrow morning"), book("2027-03-02T09:30")],
    ),
    # He only wants to know when it was, and what there is in the week after.
    Call("google", "voicedock", [LIST, free("March", "the week of March 15th")]),
    # She will be abroad until the summer.
    Call(
        "microsoft",
        "ultravox",
        [LIST, free("June", "in June"), move("2027-06-01T10:00", "June")],
    ),
    # A parent plans around the autumn holidays.
    Call(
        "microsoft",
        "elevenlabs",
        [free("October", "2027-10-19"), free("October", "2027-10-21"), book("2027-10-21T11:00")],
        STRANGE_PHONE,
    ),
    Call(
        "caldav",
        "cartesia",
        [free("at", "Thursday", staff="Noor"), free("at", "next Thursday", staff="Noor")],
        None,
    ),
    # A haircut every eight weeks.
    Call(
        "cal.com",
        "retell",
        [LIST, free("May", "2027-05-05"), book("2027-05-05T10:00")],
    ),
    # He is ill, and asks what there is later on.
    Call("cal.com", "cartesia", [LIST, CANCEL, free("March", "2027-03-19")]),
    # She has the confirmation in front of her, and reads it all out.
    Call("shopify", "elevenlabs", [WHERE]),
    Call(
        "shopify",
        "ultravox",
        [stock("linen shirt", "White M"), stock("blue, small", "stock"), WHICH_ORDER, WHERE],
    ),
    # A present, if it can be had.
    Call(
        "woocommerce",
        "telnyx",
        [stock("tea towels", "in stock", quantity=4), stock("white shirt", "in stock")],
        STRANGE_PHONE,
    ),
    # A bookkeeper who got a reminder.
    Call(
        "exact",
        "retell",
        [VERIFY, ask("balance", "ninety"), ask("invoice_status", "paid", number=INVOICE)],
    ),
    # The delivery has not come, and the yeast is running out.
    Call(
        "exact",
        "telnyx",
        [VERIFY, ask("order_status", "shipped"), stock("gist", "stock", quantity=5)],
    ),
    # Is the car ready, and what will it come to?
    Call("sheets", "voicedock", [JOB, VERIFY, BILL]),
    Call(
        "url",
        "cartesia",
        [
            ask("price", "eighty-nine", item="oil change"),
            ask("price", "two hundred", item="annual service"),
        ],
        None,
    ),
    Call("sql", "vapi", [JOB, VERIFY, BILL]),
]
