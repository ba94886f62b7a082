"""A declared tool starts or names its mistake, and says no more of a reply than it understands."""

import json
import re
import tomllib
from contextlib import suppress

import tomli_w

from midcall import Toolbox
from midcall.settings import SettingsError
from midcall.testing import Bench
from tests.calendar.desk import EVA
from tests.declared.conftest import api, declare  # noqa: F401
from tests.fuzz.fuzzer import places

TOOL = """
path = "/repairs/{number}"
public = true
query = { filter = "Name eq {name:odata}", day = "{day:%d-%m-%Y}", from = "{caller}" }
arguments = { number = "digits", name = "name", day = { type = "day", optional = true } }
say = "It is {state}, ready {ready:on} at {at} for {price}. You can have {bikes}."
not_found = "I can't find repair {number:digits}."
fields.ready = { pick = "planning.ready_on", type = "day" }
fields.at = { pick = "planning.at", type = "moment" }
fields.price = { pick = "cents", type = "money", currency_pick = "unit", cents = true }
fields.state = { pick = "status", words = { waiting = "waiting for parts" } }
fields.bikes = { pick = "items[].[id, name]", offer = true }
cases = [{ when = "length(items) > `5`", say = "Plenty, {name}." }]
"""
REPLY = {
    "status": "waiting",
    "planning": {"ready_on": "2027-03-04", "at": "2027-03-04T10:00:00Z"},
    "cents": "12050",
    "unit": "EUR",
    "items": [{"id": 1, "name": "the red one"}, {"id": "b", "name": "a tandem"}],
}
ASKED = {"number": "412", "name": "Eva Smit", "day": "tomorrow"}


def test_any_text_in_its_declaration(fuzz, api, clock):  # noqa: F811
    api.handler = lambda request: REPLY

    def make():
        tool = tomllib.loads(TOOL)
        texts = [spot for spot in places(tool) if isinstance(spot[0][spot[1]], str)]
        table, key = fuzz.choice(texts)
        table[key] = fuzz.mangled([table[key]])
        return table[key], tool

    def holds(given):
        tables = {"systems": {"api": {"url": f"{api.url}/v1"}}}
        tables["tools"] = {"it": {"description": "Do it.", **given[1]}}
        toml = tomli_w.dumps(tables)
        with suppress(SettingsError), Bench(Toolbox(), toml, clock=clock) as bench:
            assert not re.search(r"\d", bench.call(EVA).ask("it", **ASKED).text)
            return True

    assert holds(("", tomllib.loads(TOOL)))
    fuzz.check(holds, make, 10)


def test_any_reply(fuzz, declare, api):  # noqa: F811
    bench = declare(TOOL)

    def holds(reply):
        api.handler = lambda request: reply
        bench.deployment.clock.advance(60)
        said = bench.call(EVA).ask("it", **ASKED)
        assert not re.search(r"\d|\b(None|True|nan|inf)\b", said.text.split("You can")[0])
        return said.status == "ok"

    assert fuzz.check(holds, lambda: fuzz.spoiled(json.dumps(REPLY)), 80) > 0.03
