"""What is particular to each platform's messages, written out as its documentation shows them."""

import json
import logging
import subprocess
import sys
import tracemalloc
from urllib.parse import urlencode

import pytest

from midcall.settings import SettingsError
from tests.platforms.shop import CALLER, ENV, ROOT, SECRETS, exported, rows

OURS = "+31205550100"
AGENT = 'name = "Bloom"\n[agent]\nids.vapi = "a-1"\nvariables = { customer_name = "", vip = false }'


def vapi(*items, **fields):
    call = {"call": {"id": "c-1"}, "customer": {"number": CALLER}}
    return {"message": {"type": "tool-calls", **call, "toolCallList": list(items), **fields}}


def test_vapi_takes_all_four_layouts_in_one_request(serve):
    name = {"name": "order_status"}
    response = serve("vapi").post(
        vapi(
            {"id": "A", "function": {**name, "arguments": '{"order_id": "A"}'}},
            {"id": "B", "function": {**name, "arguments": {"order_id": "B"}}},
            {"id": "C", **name, "arguments": {"order_id": "C"}},
            {"id": "D", **name, "parameters": {"order_id": "D"}},
        )
    )
    assert response.json["results"] == [
        {**name, "toolCallId": id, "result": f"Order {id} ships on Friday."} for id in "ABCD"
    ]


def test_unreadable_arguments_get_a_question_each_and_run_nothing(serve, shop):
    agent = serve("vapi")
    agent.ask("book", when="2027-03-04T14:00")
    response = agent.post(
        vapi(
            {"id": "1", "name": "cancel", "arguments": '{"which": "Thurs'},
            {"id": "2", "name": "cancel", "arguments": ["Thursday"]},
            {"id": "3", "name": "book", "arguments": {"when": {"day": 4}}},
        )
    )
    assert response.status_code == 200
    assert [(r["toolCallId"], r["result"][-1]) for r in response.json["results"]] == [
        (id, "?") for id in "123"
    ]
    assert len(shop.bookings) == 1


def test_too_many_invocations_are_refused_whole(serve, shop):
    items = [{"id": str(n), "name": "specials"} for n in range(33)]
    response = serve("vapi").post(vapi(*items))
    assert (response.status_code, shop.calls) == (400, [])
    assert "more than 32" in response.text


@pytest.mark.parametrize("header", ["Authorization: Bearer ", "X-Vapi-Secret: "])
def test_vapi_may_send_the_secret_itself(serve, header):
    client, (name, prefix) = serve("vapi").client, header.split(": ")
    body = vapi({"id": "1", "name": "specials"})
    for secret, status in [(SECRETS["vapi"].ours, 200), ("wröng", 401)]:
        assert (
            client.post("/vapi", json=body, headers={name: prefix + secret}).status_code == status
        )


def test_a_platform_variable_sets_the_language_and_the_url_overrules_it(serve, shop):
    agent = serve("retell")
    call = {"call_id": "c", "retell_llm_dynamic_variables": {"language": "de"}}
    for order, query in [("A", ""), ("B", "?language=fr")]:
        agent.post({"name": "order_status", "args": {"order_id": order}, "call": call}, query=query)
    assert [call.language for call in shop.calls] == ["de", "fr"]


@pytest.mark.parametrize("name", ["retell", "cartesia", "elevenlabs"])
def test_on_an_outbound_call_the_customer_is_the_one_called(serve, shop, name):
    call = {"call_id": "c", "direction": "outbound"}
    flat = {**call, "caller": OURS, "called_number": CALLER}
    nested = {"name": "specials", "call": {**call, "from_number": OURS, "to_number": CALLER}}
    serve(name).post(nested if name == "retell" else flat, tool="specials")
    assert [call.caller for call in shop.calls] == [CALLER]


def test_retell_is_told_when_it_sends_arguments_only(serve):
    response = serve("retell").post({"order_id": "A", "name": "Mira"})
    assert (response.status_code, "args only" in response.text) == (400, True)


def test_telnyx_takes_the_call_id_from_its_own_header(serve, shop):
    headers = {"x-telnyx-call-control-id": "v3:real"}
    telnyx = serve("telnyx")
    for body in ({}, {"call_id": "other", "caller": "+31655501234"}, {"call_id": "other"}):
        telnyx.post(body, tool="specials", headers=headers)
    assert [call.id for call in shop.calls] == ["v3:real", "v3:real", None]


def test_reads_answer_get_in_plain_text_and_writes_never_do(serve, shop):
    client = serve("cartesia").client
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {SECRETS['cartesia'].ours}"
    by_path = client.get("/cartesia/orders/Ä17?call_id=c&order_id=other")
    assert (by_path.text, by_path.mimetype) == ("Order Ä17 ships on Friday.", "text/plain")
    assert client.get("/cartesia/order_status?order_id=%C3%84+2").text.startswith("Order Ä 2 ")
    assert client.post("/cartesia/specials/").text == "Tulips are on offer."
    assert client.post("/cartesia/nothing").text.startswith("That's not something I can do.")
    for method in ("GET", "HEAD", "PUT"):
        response = client.open("/cartesia/book?call_id=c&when=2027-03-04T14:00", method=method)
        assert (response.status_code, "POST" in response.allow) == (405, True)
    assert shop.bookings == []
    assert (
        client.get("/cartesia/orders/A", headers={"Authorization": "Bearer x"}).status_code == 401
    )


HOOKS = [
    (
        "vapi",
        "tool",
        {"message": {"type": "assistant-request"}},
        "assistantOverrides.variableValues",
    ),
    ("retell", "tool", {"event": "call_inbound"}, "call_inbound.dynamic_variables"),
    ("elevenlabs", "start", {"caller_id": CALLER, "call_sid": "CA1"}, "dynamic_variables"),
    ("telnyx", "start", {"data": {"event_type": "assistant.initialization"}}, "dynamic_variables"),
    ("tools", "start", {"call_id": "c", "caller": CALLER}, "variables"),
]


@pytest.mark.parametrize(("name", "route_kind", "payload", "where"), HOOKS)
def test_a_call_starts_with_the_date_and_every_declared_variable(
    serve, name, route_kind, payload, where
):
    answer = serve(name, AGENT).post(payload, route_kind).json
    assert answer.get("assistantId") == ("a-1" if name == "vapi" else None)
    for key in where.split("."):
        answer = answer[key]
    assert answer.pop("today_spoken").startswith("Monday, the first of March")
    assert answer == {
        "business_name": "Bloom",
        "customer_name": "",
        "vip": "false",
        "today": "2027-03-01",
        "time": "10:00",
        "open": "true",
        "language": "en",
    }


def test_with_the_database_locked_a_call_still_starts_and_an_event_must_come_again(
    serve, clock, monkeypatch
):
    monkeypatch.setattr("midcall.engine.engine.EVENT_WAIT_S", 0.05)
    agent = serve("tools")
    clock.advance(12 * 3600)
    other = agent.bench.deployment.store.database.connect()
    other.execute("BEGIN IMMEDIATE")
    assert agent.post({"call_id": "c"}, "start").json["variables"]["open"] == "false"
    assert agent.report("call.ended").status_code == 503
    other.close()
    assert agent.report("call.ended").status_code == 200


@pytest.mark.parametrize(
    ("name", "route_kind", "payload"),
    [
        ("vapi", "tool", {"message": {"type": "speech-update", "call": {"id": "c"}}}),
        ("voicedock", "tool", {"message": {"type": "arena.finished", "id": "m"}}),
        ("retell", "tool", {"event": "transcript_updated", "call": {"call_id": "c"}}),
        ("cartesia", "events", {"type": "call_turn", "call_id": "c", "turn": {"text": "Hi"}}),
        ("elevenlabs", "events", {"type": "post_call_audio", "data": {"conversation_id": "c"}}),
    ],
)
def test_chatty_events_are_acknowledged_and_cost_no_disk(serve, name, route_kind, payload):
    agent = serve(name)
    assert agent.post(payload, route_kind).status_code == 200
    assert [rows(agent.bench, table) for table in ("events", "calls", "rejections")] == [[], [], []]


def test_a_stored_event_keeps_neither_audio_nor_secrets(serve, shop):
    agent = serve("vapi")
    call = {"id": "c", "monitor": {"controlUrl": "https://vapi.example/join-me"}}
    assistant = {
        "server": {"url": f"https://x.example/?k={SECRETS['vapi'].ours}", "secret": "older"},
        "tools": [{"headers": {"X-Key": "theirs"}, "apiKey": "sk-1", "maxTokens": 250}],
    }
    message = {"type": "status-update", "status": "ended", "call": call, "assistant": assistant}
    agent.post({"message": message | {"clip": "SUQz" * 500}})
    agent.bench.work()
    kept = json.dumps(shop.events[0].raw)
    assert '"maxTokens": 250' in kept
    private = ["join-me", SECRETS["vapi"].ours, "older", "theirs", "sk-1", "SUQz"]
    assert [each for each in private if each in kept] == []


def test_an_event_that_nests_too_deeply_is_refused(serve):
    body = b'{"type": "call.ended", "call_id": "c", "x": %b}' % (b"[" * 500 + b"]" * 500)
    response = serve("tools").post(body, "events")
    assert (response.status_code, "nests deeper" in response.text) == (400, True)


def test_a_flood_of_refusals_is_one_row_and_a_line_a_minute(serve, clock, caplog):
    agent = serve("voicedock", secret="not-the-secret")
    with caplog.at_level(logging.WARNING, "midcall.web"):
        for seconds in [0] * 30 + [60]:
            clock.advance(seconds)
            agent.send(agent.compose("specials"))
    reason = "the signature does not match; check the secret"
    assert caplog.messages == [f"Refused a request to /voicedock: {reason}."] * 2
    assert [(row["reason"], row["count"]) for row in rows(agent.bench, "rejections")] == [
        (reason, 31)
    ]


def test_a_platform_without_a_secret_has_no_route_and_is_not_imported():
    script = """
import sys
from midcall import Toolbox
from midcall.testing import Bench
with Bench(Toolbox(), env={"MIDCALL_VAPI_SECRET": "s"}) as bench:
    print([bench.app.test_client().post(path).status_code for path in ("/vapi", "/retell")])
print([name for name in ("vapi", "retell") if f"midcall.platforms.{name}" in sys.modules])
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert output.splitlines() == ["[401, 404]", "['vapi']"]


@pytest.mark.parametrize(
    ("variable", "value", "fix"),
    [
        ("MIDCALL_TELNYX_SECRET", "KEY0123456789_abc", "public key"),
        ("MIDCALL_TOOLS_SECRET", "my secret!", "openssl rand"),
        ("MIDCALL_AGENT_IDS", "vappy=a-1", "not one of cartesia"),
        ("MIDCALL_AGENT_IDS", "a-1", "name=value"),
    ],
)
def test_a_setting_that_cannot_work_stops_the_start(deploy, shop, variable, value, fix):
    with pytest.raises(SettingsError, match=fix) as raised:
        deploy(shop.box, **ENV | {variable: value})
    assert value not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "header", "change", "cause"),
    [
        ("cartesia", "Authorization", lambda _: "", "header is missing"),
        ("cartesia", "Authorization", lambda sent: f"Digest {sent[7:]}", "start with Bearer"),
        ("voicedock", "X-Webhook-Timestamp", lambda sent: f"+{sent}", "timestamp is malformed"),
        ("voicedock", "X-Webhook-Signature", lambda _: "sha256=zz", "signature is malformed"),
    ],
)
def test_a_refusal_says_which_check_failed(serve, name, header, change, cause):
    agent = serve(name)
    request = agent.compose("order_status", order_id="A")
    request.headers[header] = change(request.headers[header])
    response = agent.send(request)
    assert (response.status_code, cause in response.text) == (401, True)


@pytest.mark.parametrize(("name", "holder"), [("vapi", "message"), ("retell", "call")])
def test_a_long_transcript_is_not_kept_while_the_tool_runs(serve, shop, name, holder):
    @shop.box.read()
    def memory() -> str:
        """Say how much has been allocated since the request was sent."""
        return str(tracemalloc.get_traced_memory()[0])

    agent = serve(name)
    agent.ask("memory")
    payload = json.loads(agent.compose("memory").body)
    payload[holder]["transcript"] = ["A line of what was said so far."] * 50_000
    body = json.dumps(payload).encode()
    tracemalloc.start()
    try:
        response = agent.post(body)
    finally:
        tracemalloc.stop()
    assert int(agent.platform.sentence(response.data)) < len(body) / 2


def test_voicedocks_call_start_leaves_the_saved_assistant_in_charge(serve, shop):
    agent = serve("voicedock")
    message = {"type": "assistant-request", "call": {"id": "c"}, "customer": {"number": CALLER}}
    assert agent.post({"message": message}).json == {}
    agent.bench.wait()
    assert [call.id for call in shop.calls] == ["c"], "it still starts the prefetch"


def test_telnyx_reports_an_end_as_a_form_and_an_insight_without_a_wrapper(serve, shop):
    agent = serve("telnyx")
    said = json.dumps([{"role": "assistant", "content": "Hé"}, {"role": "user", "content": "a&b"}])
    form = {"CallStatus": "conversation_ended", "CallSid": "v3:c", "Messages": said}
    assert agent.post(urlencode(form).encode(), "events").status_code == 200
    insight = {"results": [{"result": "Booked."}], "metadata": {"call_control_id": "v3:c"}}
    agent.post({"event_type": "conversation_insight_result", "payload": insight}, "events")
    agent.bench.work()
    assert sorted((event.type, event.call_id) for event in shop.events) == [
        ("call.analysed", "v3:c"),
        ("call.ended", "v3:c"),
    ]
    assert {event.summary for event in shop.events} == {"Booked."}
    assert shop.events[0].transcript == [("agent", "Hé"), ("caller", "a&b")]
    assert agent.post(b"CallSid=c&CallStatus=completed&Messages=%5B", "events").status_code == 200


def test_a_sip_caller_is_known(serve, shop):
    sip = {"sipUri": f"sip:{CALLER}@sip.example"}
    serve("vapi").post(vapi({"id": "1", "name": "specials"}, customer=sip))
    ultravox = serve("ultravox")
    (field,) = exported(ultravox.bench, "ultravox")["selectedTools"][0]["parameterOverrides"]
    for id, filled in [("a", CALLER), ("b", "{{ultravox.sip.caller_id}}")]:
        ultravox.post({"call_id": id, "caller": "", field: filled}, tool="specials")
    assert [call.caller for call in shop.calls] == [CALLER, CALLER, None]


def test_what_is_read_at_the_start_of_an_ultravox_sip_call_answers_it(serve, shop):
    @shop.box.read(prefetch=True)
    def news() -> str:
        """News."""
        return "None."

    agent = serve("ultravox")
    call = {"callId": "a", "metadata": {"ultravox.sip.caller_id": CALLER}}
    agent.post({"event": "call.started", "call": call}, "events")
    agent.bench.wait()
    agent.post({"call_id": "a", "caller": "", "ultravox_sip_caller_id": CALLER}, tool="news")
    assert rows(agent.bench, "invocations")[-1]["source"] == "prefetched"


@pytest.mark.parametrize(
    "output",
    [
        {"name": "Call Summary", "result": "Booked."},
        {"name": "x", "result": {"summary": "Booked."}},
    ],
)
def test_vapis_summary_can_be_a_structured_output(serve, shop, output):
    agent = serve("vapi")
    outputs = {"1": {"name": "Mood", "result": "Happy."}, "2": output}
    report = {"type": "end-of-call-report", "artifact": {"structuredOutputs": outputs}}
    agent.post({"message": report | {"call": {"id": "c"}}})
    agent.bench.work()
    assert {event.summary for event in shop.events} == {"Booked."}


def test_vapi_is_told_that_there_is_no_destination(serve):
    assert "error" in serve("vapi").post({"message": {"type": "transfer-destination-request"}}).json


def test_elevenlabs_events_may_bring_our_token_beside_a_signature_that_we_cannot_check(serve):
    agent = serve("elevenlabs", secret="wsec_theirs")
    event = agent.compose_event("call.ended")
    statuses = [
        agent.send(event._replace(headers=event.headers | {"X-Tool-Secret": token})).status_code
        for token in ("", "wrong", SECRETS["elevenlabs"].ours)
    ]
    assert statuses == [401, 401, 200]
