import pytest

from midcall import Toolbox
from midcall.console.links import sign_in_path
from midcall.toolbox.errors import DeclarationError


def box_of(*included, without=()):
    box = Toolbox()
    box.include(*included)
    box.leave_out(*without)
    return box


def test_features_and_single_tools_are_included_and_left_out_by_name(deploy):
    box = box_of("follow_up", "opening_hours", without=["create_ticket"])
    assert deploy(box).deployment.tools.keys() == {"request_callback", "opening_hours"}
    assert deploy(Toolbox()).deployment.tools == {}


def test_a_business_without_appointments_has_neither_their_tools_nor_their_page(deploy):
    bench = deploy(box_of(without=["appointments"]), MIDCALL_CONSOLE_PASSWORD="open sesame")
    assert not [name for name in bench.deployment.tools if "appointment" in name or "slot" in name]
    assert "nine" in bench.call().ask("opening_hours").text
    page = bench.app.test_client().get(sign_in_path(bench.deployment), follow_redirects=True).text
    assert "Overview" in page and "Agenda" not in page


def test_a_tool_of_one_s_own_replaces_the_shipped_one(deploy):
    box = box_of()

    @box.read()
    def opening_hours() -> str:
        """Say them."""
        return "Always."

    assert deploy(box).call().ask("opening_hours").text == "Always."


def test_so_does_a_declared_one(deploy):
    toml = """
    systems.desk.url = "https://desk.example"
    tools.create_ticket = { description = "Ours.", kind = "queued", path = "/tickets" }
    """
    assert deploy(box_of(), toml).deployment.tools["create_ticket"].description == "Ours."


def test_a_misspelt_name_stops_the_start(deploy):
    with pytest.raises(DeclarationError, match=r"Did you mean appointments\?"):
        deploy(box_of(without=["apointments"]))


def test_the_folders_say_what_a_tool_that_is_not_offered_lacks(deploy):
    listing = deploy(box_of("orders")).app.test_cli_runner().invoke(args=["tools"]).stdout
    assert "nothing provides Orders; set up [exact] or [shopify] or [woocommerce]" in listing
