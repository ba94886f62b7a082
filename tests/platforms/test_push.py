from copy import deepcopy

import pytest

from tests.platforms.shop import SECRETS, run
from tests.platforms.vendors import ELSEWHERE, KEY, NUMBER, PROMPT, VENDORS

every_vendor = pytest.mark.parametrize("name", VENDORS)
TOOLS = ["crm", "order_status", "specials", "stuck", "book", "cancel"]


def settings(name):
    return f'[agent]\nurl = "https://tools.example"\nids.{name} = "a-1"'


@pytest.fixture
def account(account):
    """Its settings name the agent that the vendor already has."""
    return lambda name, **env: account(name, settings(name), **env)


@every_vendor
def test_it_shows_asks_adds_and_keeps_what_is_not_ours(account, name):
    mine = account(name)
    vendor, push = mine.vendor, mine.push
    theirs = deepcopy(vendor.tools()["crm"])
    declined = push(input="n\n")
    assert (declined.exit_code, "+ tool book" in declined.stdout) == (1, True)
    assert (push("--check").exit_code, vendor.writes) == (1, [])

    done = push(input="y\n")
    assert done.exit_code == 0, done.output
    assert (list(vendor.tools()), vendor.tools()["crm"]) == (TOOLS, theirs)
    assert dict.get(*vendor.prompt()) == PROMPT
    assert SECRETS[name].ours not in done.output and KEY not in done.output

    written = len(vendor.writes)
    assert push("--check").exit_code == 0
    assert push("--yes").stdout.endswith("Up to date.\n")
    assert len(vendor.writes) == written


@every_vendor
def test_a_tool_made_asynchronous_is_flagged_and_put_right(account, name):
    mine = account(name)
    vendor, push = mine.vendor, mine.push
    push("--yes")
    field, value = vendor.asynchronous
    vendor.tools()["specials"] |= {field: value, "their_option": 3}
    checked = push("--check")
    assert (checked.exit_code, "~ tool specials" in checked.stdout) == (1, True)
    assert f"{field}: " in checked.stdout
    assert push("--yes").exit_code == 0
    assert vendor.tools()["specials"][field] != value
    assert vendor.tools()["specials"]["their_option"] == 3


@every_vendor
def test_it_follows_removed_tools_and_arguments_and_a_move(account, shop, name):
    mine = account(name)
    vendor, push = mine.vendor, mine.push
    push("--yes")
    del shop.box.tools["stuck"], shop.box.tools["book"]

    @shop.box.read()
    def book(day: str) -> str:
        """Look at a day."""

    mine.redeploy(settings(name))
    assert "guests" in push("--yes").stdout
    assert "stuck" not in vendor.tools()
    assert "guests" not in str(vendor.tools()["book"])
    assert push("--yes", "--url", "https://new.example").exit_code == 0
    assert "tools.example" not in str(vendor.tools())
    assert len(vendor.tools()) == len(TOOLS) - 1


@every_vendor
def test_their_own_tool_of_the_same_name_is_never_replaced(account, shop, name):
    @shop.box.read()
    def crm() -> str:
        """Look in the CRM."""

    mine = account(name)
    vendor, push = mine.vendor, mine.push
    assert "a tool crm of its own" in push("--yes").stderr
    assert vendor.writes == []


def test_a_push_that_was_cut_short_makes_no_duplicates(account):
    mine = account("vapi")
    vendor, push = mine.vendor, mine.push
    vendor.fail(500, method="PATCH")
    assert "safe to run this again" in push("--yes").stderr
    assert push("--yes").exit_code == 0
    assert list(vendor.tools()) == TOOLS
    assert len(vendor.library) == len(TOOLS)


def test_a_new_secret_is_sent_and_neither_is_shown(account):
    mine = account("vapi")
    vendor, push = mine.vendor, mine.push
    push("--yes")
    own = {"type": "request-response-delayed", "content": "Nearly there."}
    vendor.tools()["book"]["messages"].append(own)
    old = SECRETS["vapi"].ours
    mine.redeploy(settings("vapi"), MIDCALL_VAPI_SECRET="brand-new")
    output = push("--yes").output
    assert "another secret -> our secret" in output
    assert old not in output and "brand-new" not in output
    assert old not in str([vendor.agent, vendor.library])
    assert own in vendor.tools()["book"]["messages"]


def test_retries_on_a_tool_are_turned_off(account):
    mine = account("vapi")
    vendor, push = mine.vendor, mine.push
    push("--yes")
    vendor.tools()["book"]["server"]["backoffPlan"] = {"type": "fixed", "maxRetries": 3}
    assert "server.backoffPlan.maxRetries: 3 -> 0" in push("--yes").stdout
    assert push("--check").exit_code == 0


@pytest.mark.parametrize("name", ["cartesia", "ultravox"])
def test_a_new_secret_is_sent_also_where_the_old_one_cannot_be_read(account, name):
    mine = account(name)
    vendor, push = mine.vendor, mine.push
    push("--yes")
    mine.redeploy(settings(name), **{f"MIDCALL_{name.upper()}_SECRET": "brand-new"})
    push("--yes")
    assert SECRETS[name].ours not in str([vendor.agent, vendor.library, vendor.hooks])
    assert push("--check").exit_code == 0


def test_events_that_go_elsewhere_stay_there(account):
    mine = account("voicedock")
    vendor, push = mine.vendor, mine.push
    vendor.agent.update(webhook_url=ELSEWHERE, webhook_secret="theirs")
    assert "Events go to crm.example" in push("--yes").stdout
    assert (vendor.agent["webhook_url"], vendor.agent["webhook_secret"]) == (ELSEWHERE, "theirs")
    assert vendor.tools()["book"]["server"]["secret"] == SECRETS["voicedock"].ours
    assert "url" not in vendor.tools()["book"], "it would outrank the server and its secret"
    assert push("--check").exit_code == 0


def test_a_prompt_edited_while_we_wait_for_a_yes_survives(account, monkeypatch):
    mine = account("voicedock")
    vendor, push = mine.vendor, mine.push
    edit = {"messages": ["Edited meanwhile."]}
    monkeypatch.setattr("click.confirm", lambda *_, **__: vendor.agent["llm_config"].update(edit))
    assert push().exit_code == 0
    assert vendor.agent["llm_config"]["messages"] == edit["messages"]
    assert list(vendor.tools()) == TOOLS


def test_mistakes_name_their_fix(account, serve):
    assert "Check MIDCALL_VAPI_API_KEY" in account("vapi", MIDCALL_VAPI_API_KEY="x").push().stderr
    assert "Set MIDCALL_VAPI_API_KEY" in account("vapi", MIDCALL_VAPI_API_KEY="").push().stderr
    assert "Not found" in account("vapi").push("--agent", "a-2").stderr
    bench = serve("mcp").bench
    assert "midcall export mcp" in run(bench, "push", "mcp").stderr
    assert "agent.ids.vapi" in run(bench, "push", "vapi").stderr


def test_an_outbound_agent_never_shares_its_tools_with_an_inbound_one(account):
    mine = account("elevenlabs")
    vendor = mine.vendor
    mine.push("--yes")
    inbound = deepcopy(vendor.tools("a-1"))
    # A copy made in the dashboard has the same tools.
    vendor.agents["a-9"] = deepcopy(vendor.agents["a-1"])
    assert mine.push("--yes", "--agent", "a-9", "--outbound").exit_code == 0
    assert vendor.tools("a-1") == inbound
    assert list(vendor.tools("a-9")) == TOOLS
    assert vendor.tools("a-9")["book"]["api_schema"]["url"].endswith("/book?direction=outbound")
    assert mine.push("--check").exit_code == 0


def test_tools_that_another_deployment_gave_a_copied_agent_are_not_moved(account):
    production, staging = account("vapi"), account("vapi")
    production.push("--yes")
    staging.vendor = vendor = production.vendor
    before = deepcopy(vendor.library)
    vendor.agents["a-9"] = deepcopy(vendor.agent)
    staging.push("--yes", "--agent", "a-9", "--url", "https://staging.example")
    assert {id: vendor.library[id] for id in before} == before
    assert "tools.example" not in str([vendor.agent, vendor.tools()])


def test_a_published_retell_agent_gets_a_new_version_and_so_does_its_number(account):
    mine = account("retell")
    vendor = mine.vendor
    vendor.publish("a-1", {"version": 0})
    vendor.give_number()
    done = mine.push("--yes")
    assert done.stdout.endswith("Done.\n"), done.output
    assert (vendor.agent["version"], vendor.agent["is_published"]) == (1, True)
    assert list(vendor.tools()) == TOOLS
    assert vendor.numbers[0]["inbound_agents"][0]["agent_version"] == 1
    assert mine.push("--check").exit_code == 0

    vendor.numbers[0]["inbound_agents"][0]["agent_version"] = 0
    checked = mine.push("--check")
    assert (checked.exit_code, f"Give {NUMBER} a newer one" in checked.stdout) == (1, True)


def test_a_retell_version_that_is_no_number_changes_nothing(account):
    mine = account("retell")
    mine.vendor.agent["response_engine"]["version"] = ""
    assert ("no number" in mine.push("--yes").stderr, mine.vendor.writes) == (True, [])


def test_someones_retell_draft_is_updated_but_not_published(account):
    mine = account("retell")
    vendor = mine.vendor
    vendor.publish("a-1", {"version": 0})
    vendor.draft("a-1", {"base_version": 0})
    done = mine.push("--yes").stdout
    assert "Not live yet" in done and not done.endswith("Done.\n")
    assert (list(vendor.tools()), vendor.agent["is_published"]) == (TOOLS, False)
    assert mine.push("--check").exit_code == 1
    vendor.publish("a-1", {"version": 1})
    assert mine.push("--check").exit_code == 0


@pytest.mark.parametrize("name", ["retell", "vapi", "voicedock"])
def test_an_accounts_webhook_is_overridden_only_on_request(account, name):
    mine = account(name)
    assert "midcall push --events" in mine.push("--yes").stdout
    assert not mine.vendor.agent.keys() & {"server", "webhook_url"}
    assert mine.push("--check").exit_code == 0
    mine.push("--yes", "--events")
    mine.push("--yes", "--url", "https://new.example")
    assert f"https://new.example/{name}" in str(mine.vendor.agent)


def test_an_elevenlabs_workspaces_hooks_are_overridden_only_on_request(account):
    mine = account("elevenlabs")
    mine.push("--yes")
    assert ("platform_settings" in mine.vendor.agent, mine.vendor.hooks) == (False, {})
    mine.push("--yes", "--events")
    assert "/elevenlabs/start" in str(mine.vendor.agent) and len(mine.vendor.hooks) == 1
    assert mine.push("--check").exit_code == 0


@pytest.mark.parametrize(
    "lean_on_it",
    [
        lambda vapi: vapi.tools()["crm"].pop("server"),
        lambda vapi: vapi.agent["model"].update(tools=[{"type": "transferCall"}]),
        lambda vapi: vapi.numbers.append({"assistantId": "a-1", "server": {"url": ELSEWHERE}}),
        lambda vapi: vapi.agent.update(server={"url": "https://n8n.example/webhook/vapi"}),
    ],
)
def test_a_vapi_server_that_something_relies_on_is_left_alone(account, lean_on_it):
    mine = account("vapi")
    lean_on_it(mine.vendor)
    assert "Events" in mine.push("--yes", "--events").stdout
    assert "tools.example" not in str(mine.vendor.agent)
    assert list(mine.vendor.tools()) == TOOLS


def test_a_voicedock_tool_without_an_address_keeps_the_accounts(account):
    mine = account("voicedock")
    del mine.vendor.tools()["crm"]["url"]
    assert "meant for the tool crm" in mine.push("--yes").stdout
    assert "webhook_url" not in mine.vendor.agent


def test_vapis_default_messages_stay_on(account):
    mine = account("vapi")
    mine.push("--yes", "--events")
    assert {"transfer-destination-request", "hang"} < set(mine.vendor.agent["serverMessages"])


def test_on_vapi_our_pinned_and_pasted_tools_follow_and_theirs_stay(account):
    mine = account("vapi")
    vendor = mine.vendor
    mine.push("--yes")
    model, ours = vendor.agent["model"], vendor.tools()
    pins = [{"toolId": ours[name]["id"], "version": "v1"} for name in ("crm", "book")]
    pasted = [ours["cancel"], {"type": "endCall"}]
    vendor.patch("a-1", {"model": model | {"toolRefs": pins, "tools": pasted}})
    assert "unpin book" in mine.push("--yes").stdout
    model = vendor.agent["model"]
    assert (model["toolRefs"], model["tools"]) == (pins[:1], pasted[1:])
    assert list(vendor.tools()) == TOOLS[1:]
    assert mine.push("--check").exit_code == 0

    model["tools"].append({"function": {"name": "book"}, "server": {"url": ELSEWHERE}})
    assert "a tool book of its own" in mine.push("--yes").stderr


def test_a_cartesia_webhook_that_we_could_not_verify_is_replaced(account):
    mine = account("cartesia")
    vendor = mine.vendor
    signed = {"url": "https://tools.example/cartesia/events", "legacy": False}
    vendor.agent["config"]["event_webhook_id"] = vendor.add(vendor.hooks, signed)["id"]
    mine.push("--yes")
    assert vendor.hooks[vendor.agent["config"]["event_webhook_id"]]["legacy"]


def test_a_telnyx_assistants_shared_tools_are_not_sent_back(account):
    mine = account("telnyx")
    mine.vendor.library["t"] = {"type": "hangup", "hangup": {}}
    assert mine.push("--yes").exit_code == 0
    assert [tool["type"] for tool in mine.vendor.agent["tools"]] == ["webhook"] * len(TOOLS)


def test_an_ultravox_tool_whose_token_is_hidden_is_not_saved_without_it(account):
    mine = account("ultravox")
    mine.vendor.tools()["crm"]["requirements"] = {"httpSecurityOptions": {}}
    assert "would lose it" in mine.push("--yes").stderr
    assert mine.vendor.writes == []
