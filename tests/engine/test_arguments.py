from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Annotated, Literal

import pytest
from pydantic import AfterValidator, BaseModel, Field, SecretStr

from midcall import Call, Day, Digits, Email, Moment, OrCaller, Phone, Sensitive, limits
from midcall.toolbox.errors import DeclarationError


class Line(BaseModel):
    item: str
    count: int = 1


class Size(Enum):
    SMALL = "small"
    EXTRA_LARGE = "extra_large"


@pytest.fixture
def got():
    return {}


@pytest.fixture
def desk(box, open_desk, got):
    @box.read()
    def take(
        when: Moment | None = None,
        day: Day | None = None,
        phone: Phone | None = None,
        email: Email | None = None,
        digits: Digits | None = None,
        count: Annotated[int, Field(ge=1, le=9)] = 1,
        size: Size | None = None,
        lines: list[Line] | None = None,
        json: str = "",
    ) -> str:
        """Take."""
        got.update(locals())
        return "Taken."

    @box.read()
    def find(order_number: str) -> str:
        """Find."""
        got.update(locals())
        return "Found."

    return open_desk()


@pytest.mark.parametrize(
    ("sent", "name", "understood"),
    [
        ({"when": "2027-03-04T10:00"}, "when", "2027-03-04 10:00:00+01:00"),
        ({"when": "2027-03-29T09:00+02:00"}, "when", "2027-03-29 09:00:00+02:00"),
        ({"when": "Thursday at three"}, "when", "2027-03-04 15:00:00+01:00"),
        ({"when_said": "tomorrow at ten"}, "when", "2027-03-02 10:00:00+01:00"),
        (
            {"when": "2027-03-04T10:00", "when_said": "as we said"},
            "when",
            "2027-03-04 10:00:00+01:00",
        ),
        ({"day": "2027-03-04T10:00"}, "day", "2027-03-04"),
        ({"day": "today"}, "day", "2027-03-01"),
        ({"phone": "oh six double five five oh one two three four"}, "phone", "+31655501234"),
        ({"email": "j dot devries at example dot com"}, "email", "j.devries@example.com"),
        ({"digits": "oh four one two"}, "digits", "0412"),
        ({"digits": 412}, "digits", "412"),
        ({"count": "three"}, "count", "3"),
        ({"count": None, "unheard_of": 1}, "count", "1"),
        ({"size": "Extra Large"}, "size", "Size.EXTRA_LARGE"),
        ({"json": 12}, "json", "12"),
        ({"lines": [{"item": "lamp"}]}, "lines", "[Line(item='lamp', count=1)]"),
    ],
)
def test_it_understands_what_models_pass(desk, got, sent, name, understood):
    assert desk.ask("take", **sent).status == "ok"
    assert str(got[name]) == understood


@pytest.mark.parametrize(
    ("sent", "asked"),
    [
        ({"when": "2024-03-04T10:00"}, "Today is Monday, the first of March"),
        ({"when": "2027-03-01T09:00"}, "already passed"),
        ({"when": "2037-03-04T10:00"}, "too far ahead"),
        ({"when": "2027-03-05T10:00", "when_said": "Thursday at ten"}, "or this Friday"),
        ({"when": "2027-03-04T11:00", "when_said": "Thursday at ten"}, "ten or at eleven"),
        ({"when": "2027-03-28T02:30"}, "The clocks change"),
        ({"when": "2027-10-31T02:30"}, "The clocks change"),
        ({"when": "2027-03-04"}, "What time"),
        ({"when": "next Thursday at ten"}, "Do you mean"),
        ({"when": "Friday the 6th at ten"}, "this Saturday"),
        ({"when": "Thursday 5 March at ten"}, "Today is Monday"),
        ({"when": "purple"}, "Which day and time"),
        ({"when": "9999-12-31T23:59"}, "?"),
        ({"day": "2024-03-04"}, "already passed"),
        ({"phone": "06 1234"}, "phone number"),
        ({"email": ["a"]}, "e-mail address"),
        ({"count": 10}, "count"),
        ({"size": "huge"}, "small or extra large"),
        ({"json": "x" * (limits.ARGUMENT_CHARS + 1)}, "json"),
        ({"lines": [{"item": "x"}] * limits.ARGUMENT_CHARS}, "lines"),
    ],
)
def test_a_bad_value_gets_one_question_and_nothing_runs(desk, got, sent, asked):
    reply = desk.ask("take", **sent)
    assert reply.status == "question"
    assert asked in reply.say
    assert reply.say.count("?") == 1
    assert not any(map(str.isdigit, reply.say))
    assert not got


@pytest.mark.parametrize("value", [None, "", "  ", "{{order_number}}"])
def test_a_blank_value_is_a_missing_one(desk, value):
    assert desk.ask("find", order_number=value) == (
        "Could you tell me the order number?",
        "question",
    )


def test_an_unknown_tool_is_spoken_and_logged(desk):
    assert desk.ask("launch", code="1234").status == "error"
    assert (desk.log()[0]["tool"], desk.log()[0]["heard"]) == (
        "launch",
        '{"(ignored)":{"code":"•••"}}',
    )


def test_a_stored_write_gets_the_types_it_was_declared_with(box, open_desk, got):
    @box.queued_write()
    def keep(when: Moment, born: date, price: Decimal, phone: Phone, size: Size) -> None:
        """Keep."""
        got.update(locals())

    desk = open_desk()
    sent = {"born": "1980-01-02", "price": "12.10", "phone": "+442079460123,17", "size": "small"}
    desk.ask("keep", when="Thursday at ten", **sent)
    desk.work()
    assert got["when"].tzinfo.key == "Europe/Amsterdam"
    assert (got["born"], got["price"], got["size"]) == (
        date(1980, 1, 2),
        Decimal("12.1"),
        Size.SMALL,
    )
    assert (got["phone"].number, got["phone"].extension) == ("+442079460123", "17")


def test_defaults_and_fields_work_as_people_write_them(box, open_desk, got):
    @box.queued_write()
    def keep(
        topic: str = Field(description="What about."),
        stars: int = Field(3, le=5),
        urgency: Literal["low", "high"] = "",
    ) -> None:
        """Keep."""
        got.update(locals())

    desk = open_desk()
    assert keep.schema()["properties"]["topic"]["description"] == "What about."
    sent = [{}, {"topic": "rent", "stars": 9}, {"topic": "rent"}]
    assert [desk.ask("keep", **each).status for each in sent] == ["question", "question", "queued"]
    desk.work()
    assert (got["stars"], got["urgency"]) == (3, "")


def test_a_validator_that_would_convert_twice_stores_nothing(box, open_desk):
    @box.queued_write()
    def pay(cents: Annotated[int, AfterValidator(lambda euros: euros * 100)]) -> None:
        """Pay."""

    desk = open_desk()
    assert desk.ask("pay", cents=12).status == "error"
    assert "convert inside the tool" in desk.log()[0]["error"]
    assert not desk.writes()


def test_a_sensitive_field_masks_its_whole_model(box, open_desk):
    class Card(BaseModel):
        number: Annotated[str, Sensitive]

    @box.queued_write()
    def pay(cards: list[Card]) -> None:
        """Pay."""

    desk = open_desk()
    desk.ask("pay", cards=[{"number": "4111"}])
    assert desk.writes()[0].arguments == desk.log()[0]["heard"] == '{"cards":"•••"}'


def test_a_withheld_caller_is_asked_for_a_number(box, open_desk):
    @box.queued_write()
    def ring(phone: Annotated[Phone | None, OrCaller] = None) -> None:
        """Ring."""

    desk = open_desk()
    assert desk.ask("ring", caller="anonymous").status == "question"
    assert desk.ask("ring").status == "queued"
    assert desk.writes()[0].arguments == '{"phone":"+31655501234"}'


def test_a_sensitive_value_is_used_but_never_stored_in_clear(box, erp, server, open_desk, caplog):
    @box.confirmed_write(read_back=True)
    def unlock(call: Call, pin: Annotated[Digits, Sensitive]) -> str:
        """Unlock."""
        erp.post(f"/pins/{pin}")
        return call.say("Your code is {pin}.", pin=pin)

    @box.queued_write()
    def store(pin: Annotated[Digits, Sensitive]) -> None:
        """Store."""
        erp.post("/pins", json=pin)
        raise ValueError(pin)

    desk = open_desk()
    desk.ask("unlock", pin="9 1 8 2 7 3 6 4")
    confirmed = desk.ask("unlock", pin="91827364", confirmed=True)
    assert "nine one" in confirmed.say
    assert desk.ask("unlock", pin="91827364") == confirmed
    desk.ask("store", pin="91827364")
    desk.work()
    assert server.requests[-1].json() == "91827364"
    assert desk.writes()[1].error == "ValueError: •••"
    stored = b"".join(path.read_bytes() for path in desk.bench.home.glob("midcall.db*"))
    for form in (b"91827364", b"9 1 8 2", b"nine one"):
        assert form not in stored + caplog.text.encode()


def test_a_write_with_a_sensitive_value_needs_no_sentence(box, open_desk):
    @box.confirmed_write()
    def unlock(pin: Annotated[Digits, Sensitive]) -> None:
        """Unlock."""

    desk = open_desk()
    assert desk.ask("unlock", pin="9182").status == "ok"
    desk.bench.wait()
    assert desk.ask("unlock", pin="9182").status == "ok"


def test_the_schema_is_the_subset_that_every_platform_takes(box):
    @box.read()
    def order(
        call: Call,
        when: Day,
        lines: Annotated[list[Line], "What to order."],
        size: Literal["s"] | None = None,
    ) -> str:
        """Order."""

    schema = order.schema()
    assert list(schema["properties"]) == ["when", "when_said", "lines", "size"]
    assert schema["required"] == ["when", "lines"]
    assert schema["properties"]["size"]["enum"] == ["s"]
    assert schema["properties"]["lines"]["items"]["properties"]["count"]["type"] == "integer"
    assert schema["properties"]["lines"]["description"] == "What to order."


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        ("@box.read(deadline_s=31)\ndef f() -> str: 'Doc.'", "at most 30"),
        ("@box.queued_write(key=['x'])\ndef f(y: str): 'Doc.'", "'x' is not one of its arguments"),
        ("@box.confirmed_write(subject='a:{x}')\ndef f(): 'Doc.'", "'x' is not one"),
        ("@box.read()\ndef f(x: dict): 'Doc.'", "must name its fields"),
        ("@box.read()\ndef f(x: int | str): 'Doc.'", "one JSON type"),
        ("@box.read()\ndef f(x: type(box)): 'Doc.'", "cannot be given to platforms"),
        ("@box.read()\ndef f(x): 'Doc.'", "type annotation"),
        ("@box.read()\ndef f(**x: str): 'Doc.'", "by name"),
        ("@box.read()\ndef f(caller: str): 'Doc.'", "reserved"),
        ("@box.read()\ndef f(): ...", "docstring"),
        ("@box.read()\nasync def f(): 'Doc.'", "plain function"),
        ("@box.read(prefetch=True)\ndef f(x: str): 'Doc.'", "need defaults"),
        ("@box.read()\n@box.read()\ndef f(): 'Doc.'", "one decorator"),
        ("for _ in 'ab':\n @box.read()\n def f(): 'Doc.'", "two tools named f"),
        ("@box.read(filler='no.such')\ndef f(): 'Doc.'", "no phrase 'no.such'"),
        ("@box.queued_write(say='For {x}.')\ndef f(): 'Doc.'", "no argument 'x'"),
        ("@box.event('call.over')\ndef f(event): ...", "call.ended"),
        ("@box.confirmed_write()\ndef f(): 'Doc.'\n@f.check\ndef g(x: str): ...", "f has no 'x'"),
        ("@box.confirmed_write(subject='{x:%d}')\ndef f(x: str): 'Doc.'", "'x:%d' is not one"),
        ("@box.queued_write(say='{x}')\ndef f(x: str | None = None): 'Doc.'", "can be None"),
        ("@box.queued_write()\ndef f(x: SecretStr): 'Doc.'", "asterisks"),
        (
            "from midcall import Period\n@box.queued_write()\ndef f(x: Period): 'Doc.'",
            "only a read",
        ),
        ("box.system('erp', url='https://a', errors_per_hour='10')", "is an int"),
        ("box.system('erp', url='erp.example')", "https://"),
    ],
)
def test_a_declaration_that_cannot_work_stops_start_up(box, open_desk, declaration, cause):
    def start():
        exec(declaration, {"box": box, "SecretStr": SecretStr})
        open_desk()

    with pytest.raises(DeclarationError, match=cause):
        start()
