"""Whatever arrives, the answer is never a 5xx."""

import json
import re

import pytest

from midcall import platforms
from midcall.toolbox.call import Turn
from tests.fuzz.fuzzer import places
from tests.platforms.conftest import shop  # noqa: F401
from tests.platforms.shop import ENV, Agent

EVENTS = ("call.started", "call.ended", "call.analysed")


@pytest.fixture
def samples(deploy, shop):  # noqa: F811
    """Every kind of request of every platform, each with its agent and its kind of route."""
    bench, found = deploy(shop.box, **ENV), []
    for name in platforms.NAMES:
        agent = Agent(bench, name)
        found.append((agent, "tool", agent.compose("order_status", order_id="A")))
        for type in EVENTS:
            if request := agent.compose_event(
                type, transcript=[Turn("agent", "Hi")], summary="Hi."
            ):
                route_kind = request.path.removeprefix(f"/{name}").strip("/") or "tool"
                found.append((agent, route_kind, request))
    return found


def test_every_field_may_be_of_any_type(samples):
    for agent, route_kind, request in samples:
        payload = json.loads(request.body)
        for container, key in list(places(payload)):
            original = container[key]
            for container[key] in (None, [{}], {"a": []}, 1.5):
                assert agent.post(payload, route_kind).status_code < 500, payload
            container[key] = original


def test_any_values_in_a_signed_body(samples, fuzz):
    def make():
        agent, route_kind, request = fuzz.choice(samples)
        return fuzz.spoiled(request.body), route_kind, agent

    def holds(given):
        payload, route_kind, agent = given
        status = agent.post(payload, route_kind).status_code
        assert status < 500
        return status < 300

    assert fuzz.check(holds, make, 300) > 0.3


def test_any_text_as_a_signed_body(samples, fuzz):
    def make():
        agent, route_kind, request = fuzz.choice(samples)
        text = fuzz.mangled([request.body.decode()], longest=100_000)
        return text.encode(fuzz.choice(["utf-8"] * 9 + ["cp1252"]), "replace"), route_kind, agent

    def holds(given):
        body, route_kind, agent = given
        assert agent.post(body, route_kind).status_code < 500

    fuzz.check(holds, make, 100)


def test_any_text_in_the_headers_that_prove_the_sender(samples, fuzz):
    def make():
        agent, _, request = fuzz.choice(samples)
        name = fuzz.choice(sorted(request.headers.keys() - {"Content-Type"}))
        text = fuzz.mangled([request.headers[name]]).encode().decode("latin-1")
        headers = request.headers | {name: re.sub("[\r\n]", "", text)}
        return request._replace(headers=headers), agent

    def holds(given):
        request, agent = given
        assert agent.send(request).status_code in (200, 400, 401)

    fuzz.check(holds, make, 400)
