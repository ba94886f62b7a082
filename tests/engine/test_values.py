"""Placeholders, stray words and local formats, in Python tools and in declared ones."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel

from midcall import Day, Digits, Email, Name, OrCaller, Phone, Toolbox
from tests.engine.desk import CALLER

DECLARED = """
[systems.api]
url = "{url}"
[tools.take]
description = "Take."
kind = "confirmed"
read_back = false
[tools.take.arguments]
{arguments}
[tools.take.body]
{body}
"""
TYPES = {
    "staff": "text",
    "count": "integer",
    "price": "number",
    "wrapped": "boolean",
    "born": "date",
    "day": "day",
    "name": "name",
    "phone": "phone",
    "email": "email",
    "order_number": "digits",
}


@pytest.fixture(params=["python", "declared"])
def take(request, box, server, deploy):
    """Send one optional value, and return what the system got for it, or else the status."""
    toml = ""
    if request.param == "declared":
        toml = DECLARED.format(
            url=server.url,
            arguments="\n".join(
                f'{n} = {{type = "{t}", optional = true}}' for n, t in TYPES.items()
            ),
            body="\n".join(f'{name} = "{{{name}}}"' for name in TYPES),
        )
    else:
        api = box.system("api", url=server.url)

        @box.confirmed_write(read_back=False)
        def take(
            staff: str | None = None,
            count: int | None = None,
            price: float | None = None,
            wrapped: bool | None = None,
            born: date | None = None,
            day: Day | None = None,
            name: Name | None = None,
            phone: Phone | None = None,
            email: Email | None = None,
            order_number: Digits | None = None,
        ) -> None:
            """Take."""
            api.post("/", json={key: value for key, value in locals().items() if key in TYPES})

    bench = deploy(box, toml)

    def send(language, name, value):
        status = bench.call(None, language).ask("take", **{name: value}).status
        return server.requests[-1].json().get(name) if status == "ok" else status

    return send


def test_values_are_understood(take):
    for *sent, understood in [
        ("nl", "count", "2.000", 2000),
        ("es", "count", "somos tres", 3),
        ("de", "price", "23,80", 23.8),
        ("fr", "price", "12,5 euros", 12.5),
        ("fr", "wrapped", "oui", True),
        ("it", "wrapped", "no, grazie", False),
        ("en", "wrapped", "no", False),
        ("de", "born", "15.05.1985", "1985-05-15"),
        ("en", "name", "Jon Smith (S-M-Y-T-H)", "Jon Smyth"),
        ("en", "name", "Chris Null", "Chris Null"),
        ("en", "email", "Yes, john@example.com", "john@example.com"),
        ("nl", "phone", "ja hoor, 06 55 50 12 99, dank u", "+31655501299"),
        ("en", "order_number", "it's order number 0412, I think", "0412"),
        ("nl", "order_number", "factuurnummer 0412, nee, 0413", "0413"),
        ("en", "staff", "anyone but Dr. Jones", "anyone but Dr. Jones"),
        ("en", "staff", "nothing", "nothing"),
    ]:
        assert take(*sent) == understood, sent


def test_what_gives_no_value_is_absent(take):
    nothing = [("en", name, text) for name in TYPES for text in ("N/A", "[Value]", "None")]
    for sent in [
        *nothing,
        ("en", "staff", "any doctor"),
        ("de", "staff", "egal"),
        ("fr", "day", "peu importe"),
        ("it", "email", "non ce l'ho"),
        ("es", "count", "no lo sé"),
        ("en", "phone", "same number"),
        ("de", "phone", "unter dieser Nummer"),
        ("nl", "phone", "hetzelfde nummer"),
        ("en", "phone", "123-456-7890"),
    ]:
        assert take(*sent) is None, sent


def test_what_could_be_misread_is_asked_about(take):
    for sent in [
        ("en", "count", "2.000"),
        ("en", "count", "2 boxes"),
        ("en", "wrapped", "maybe"),
        ("en", "born", "0085-05-15"),
        ("en", "born", "0"),
        ("en", "born", 0),
        ("en", "name", "my son"),
        ("en", "name", "John Doe"),
        ("en", "email", "anne with an e at example dot com"),
    ]:
        assert take(*sent) == "question", sent


class Item(BaseModel):
    price: Decimal
    size: Literal["small", "large"] = "small"


@pytest.fixture
def echo(deploy):
    """Send a value to a tool that requires one of this type."""

    def echo(annotation, value, language="en", caller=CALLER):
        def look(it: annotation) -> str:
            """Look."""
            return repr(it)

        box = Toolbox()
        box.read()(look)
        reply = deploy(box).call(caller, language).ask("look", it=value)
        return reply.text if reply.status == "ok" else reply.status

    return echo


@pytest.mark.parametrize(
    ("annotation", "value", "got"),
    [
        (str, "unknown", "question"),
        (str, "none", "'none'"),
        (Literal["unknown", "known"], "Unknown", "'unknown'"),
        (Literal["small", "large"], "yes, the large one please", "'large'"),
        (Literal["small", "large"], "not large", "'small'"),
        (Literal["small", "large"], "extra small", "question"),
        (Phone, "this number", repr(CALLER)),
        (Annotated[Phone, OrCaller], "N/A", repr(CALLER)),
        (datetime, "0", "question"),
        (list[int], ["1,200", "N/A", "two"], "[1200, 2]"),
        (list[int], "[1, 2]", "[1, 2]"),
        (list[int], "[1, 2", "question"),
        (list[Item], {"price": 2}, repr([Item(price=2)])),
        (Item, {"price": "$1,200.50", "size": "n/a"}, repr(Item(price="1200.50"))),
    ],
)
def test_a_required_value(echo, annotation, value, got):
    assert echo(annotation, value) == got


def test_a_withheld_caller_has_no_same_number(echo):
    assert echo(Phone, "same number", caller=None) == "question"


class Guest(BaseModel):
    email: Email


SPELLED = "J O, at, example, dot, com"


@pytest.mark.parametrize(
    ("read_back", "said"),
    [
        (None, f"Let me read that back: {SPELLED}. Is that right?"),
        (True, f"Let me read that back: Menu and {SPELLED}. Is that right?"),
        ("Shall I send {what}?", f"Let me read that back: Menu and {SPELLED}. Is that right?"),
        ("To {email}?", f"To {SPELLED}?"),
    ],
)
def test_an_address_is_spelled_back_before_it_is_used(box, open_desk, read_back, said):
    @box.queued_write(read_back=read_back)
    def send(what: str, email: Email) -> None:
        """Send."""

    desk, sent = open_desk(), {"what": "Menu", "email": "jo at example dot com"}
    assert desk.ask("send", **sent) == (said, "read_back")
    assert desk.writes() == []
    assert desk.ask("send", **sent, confirmed=True).status == "queued"


def test_only_an_address_that_was_given_is_spelled_back(box, open_desk):
    @box.queued_write()
    def invite(guests: list[Guest] | None = None) -> None:
        """Invite."""

    desk = open_desk()
    assert desk.ask("invite").status == "queued"
    assert SPELLED in desk.ask("invite", call="c2", guests=[{"email": "jo@example.com"}]).say


def test_a_declared_write_spells_an_address_back(deploy, server):
    toml = DECLARED.format(url=server.url, arguments='to = "email"', body='to = "{to}"')
    call = deploy(Toolbox(), toml.replace("read_back = false", "")).call()
    assert SPELLED in call.ask("take", to="jo@example.com").text
    assert not server.requests
    assert call.ask("take", to="jo@example.com", confirmed=True).status == "ok"
