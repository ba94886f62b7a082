from contextlib import ExitStack
from copy import deepcopy

import pytest

from tests.platforms.shop import SECRETS, run
from tests.platforms.vendors import ELSEWHERE, KEY, PROMPT, VENDORS

every_vendor = pytest.mark.parametrize("name", VENDORS)
TOOLS = ["crm", "order_status", "specials", "stuck", "book", "cancel"]


@pytest.fixture
def account(serve):
    """A vendor's API, and `push` aimed at it."""
    with ExitStack() as stack:

        def account(name, vendor=None, **env):
            vendor = vendor or stack.enter_context(VENDORS[name]())
            toml = f'[agent]\nurl = "https://tools.example"\nids.{name} = "a-1"'
            bench = serve(name, toml, **{f"MIDCALL_{name.upper()}_API_KEY": KEY} | env).bench

            def push(*options, **more):
                return run(bench, "push", name, "--api-url", vendor.url, *options, **more)

            return vendor, push

        yield account


@every_vendor
def test_it_shows_asks_adds_and_keeps_what_is_not_ours(account, name):
    vendor, push = account(name)
    theirs = deepcopy(vendor.tools()["crm"])
    declined = push(input="n\n")
    assert (declined.exit_code, "+ tool book" in declined.stdout) == (1, True)
    assert (push("--check").exit_code, vendor.writes) == (1, [])

    done = push(input="y\n")
    assert done.exit_code == 0, done.output
    assert (list(vendor.tools()), vendor.tools()["crm"]) == (TOOLS, theirs)
    assert PROMPT in str(vendor.documents())
    assert SECRETS[name].ours not in done.output and KEY not in done.output

    written = len(vendor.writes)
    assert push("--check").exit_code == 0
    assert push("--yes").stdout.endswith("Up to date.\n")
    assert len(vendor.writes) == written


@every_vendor
def test_a_tool_made_asynchronous_is_flagged_and_put_right(account, name):
    vendor, push = account(name)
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
    vendor, push = account(name)
    push("--yes")
    del shop.box.tools["stuck"], shop.box.tools["book"]

    @shop.box.read()
    def book(day: str) -> str:
        """Look at a day."""

    _, push = account(name, vendor)
    assert "properties.guests" in push("--yes").stdout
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

    vendor, push = account(name)
    assert "a tool crm of its own" in push("--yes").stderr
    assert vendor.writes == []


def test_a_push_that_was_cut_short_makes_no_duplicates(account):
    vendor, push = account("vapi")
    vendor.fail(500, method="PATCH")
    assert "safe to push again" in push("--yes").stderr
    assert push("--yes").exit_code == 0
    assert list(vendor.tools()) == TOOLS
    assert len(vendor.library) == len(TOOLS)


def test_a_new_secret_is_sent_and_neither_is_shown(account):
    vendor, push = account("vapi")
    push("--yes")
    own = {"type": "request-response-delayed", "content": "Nearly there."}
    vendor.tools()["book"]["messages"].append(own)
    old = SECRETS["vapi"].ours
    output = account("vapi", vendor, MIDCALL_VAPI_SECRET="brand-new")[1]("--yes").output
    assert "another secret -> our secret" in output
    assert old not in output and "brand-new" not in output
    assert old not in str([vendor.agent, vendor.library])
    assert own in vendor.tools()["book"]["messages"]


def test_retries_on_a_tool_are_turned_off(account):
    vendor, push = account("vapi")
    push("--yes")
    vendor.tools()["book"]["server"]["backoffPlan"] = {"type": "fixed", "maxRetries": 3}
    assert "server.backoffPlan.maxRetries: 3 -> 0" in push("--yes").stdout
    assert push("--check").exit_code == 0


def test_force_sends_a_secret_that_cannot_be_compared(account):
    vendor, push = account("cartesia")
    push("--yes")
    account("cartesia", vendor, MIDCALL_CARTESIA_SECRET="brand-new")[1]("--yes", "--force")
    assert "brand-new" in str(vendor.tools()["book"])


def test_events_that_go_elsewhere_stay_there(account):
    vendor, push = account("voicedock")
    vendor.agent |= {"webhook_url": ELSEWHERE, "webhook_secret": "theirs"}
    assert "Events go to crm.example" in push("--yes").stdout
    assert (vendor.agent["webhook_url"], vendor.agent["webhook_secret"]) == (ELSEWHERE, "theirs")
    assert vendor.tools()["book"]["server"]["secret"] == SECRETS["voicedock"].ours


def test_a_prompt_edited_while_we_wait_for_a_yes_survives(account, monkeypatch):
    vendor, push = account("voicedock")
    edit = {"messages": ["Edited meanwhile."]}
    monkeypatch.setattr("click.confirm", lambda *_, **__: vendor.agent["llm_config"].update(edit))
    assert push().exit_code == 0
    assert vendor.agent["llm_config"]["messages"] == edit["messages"]
    assert list(vendor.tools()) == TOOLS


def test_mistakes_name_their_fix(account, serve):
    assert "Check MIDCALL_VAPI_API_KEY" in account("vapi", MIDCALL_VAPI_API_KEY="x")[1]().stderr
    assert "Set MIDCALL_VAPI_API_KEY" in account("vapi", MIDCALL_VAPI_API_KEY="")[1]().stderr
    assert "Not found" in account("vapi")[1]("--agent", "a-2").stderr
    bench = serve("telnyx").bench
    assert "midcall export telnyx" in run(bench, "push", "telnyx").stderr
    assert "agent.ids.vapi" in run(bench, "push", "vapi").stderr
