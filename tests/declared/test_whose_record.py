import pytest

from midcall import Customer
from midcall.sandbox import Response
from midcall.settings import SettingsError

INVOICE = """
    path = "/invoices/{number}"
    arguments.number = "digits"
    verified = true
    say = "That is in order."
"""
SEARCH = 'say = "Found."\nquery.who = "{who}"\narguments.who = '


@pytest.mark.parametrize(
    ("tool", "risk"),
    [
        (INVOICE, "any verified caller"),
        (INVOICE + 'query.name = "{customer_name:text}"', "any verified caller"),
        (INVOICE + 'kind = "confirmed"\nmethod = "DELETE"', "any verified caller"),
        ('say = "Found."\nquery.phone = "{caller}"', "look anybody up by {caller}"),
        (SEARCH + '"email"', "look anybody up by {who}"),
        (SEARCH + '"name"', "look anybody up by {who}"),
    ],
)
def test_a_tool_that_reaches_anybodys_record_starts_only_as_public(declare, directory, tool, risk):
    with pytest.raises(SettingsError, match=r"put \{customer_id\} in .*public = true") as raised:
        declare(tool)
    assert risk in str(raised.value)
    assert "it" in declare(f"{tool}\npublic = true").deployment.tools


def test_somebody_elses_record_sounds_like_none_and_one_without_an_owner_is_not_said(
    declare, directory, api
):
    invoices = {"1": {"customer": {"id": 7}}, "2": {"customer": {"id": 8}}, "3": {}}
    api.handler = lambda request: invoices.get(request.path[-1], Response(404))
    bench = declare(INVOICE + 'owner = "customer.id"\nnot_found = "I see no such invoice."')
    call = bench.call().verify(Customer("7", "Eva", "list"))
    own, others, ownerless, absent = (call.ask("it", number=number) for number in "1234")
    assert own.text == "That is in order."
    assert others == absent
    assert others.text == "I see no such invoice."
    assert ownerless.status == "error"


@pytest.mark.parametrize("status", [200, 409])
def test_a_no_repeats_nothing_of_a_record_that_is_not_known_to_be_theirs(
    declare, directory, api, status
):
    guests = Response.json({"void": True, "name": "Bert"}, status)
    invoices = {"1": {"customer": 7, "void": True, "name": "Eva"}, "2": guests}
    api.handler = lambda request: invoices[request.path[-1]]
    noes = """
        owner = "customer"
        fields.name = "name"
        not_found = "I see no such invoice."
        refused = "The invoice to {name} is void."
        refused_when = "void"
        refused_statuses = [409]
    """
    call = declare(INVOICE + noes).call().verify(Customer("7", "Eva", "list"))
    assert call.ask("it", number="1").text == "The invoice to Eva is void."
    reply = call.ask("it", number="2")
    assert reply.status == "refused" and "Bert" not in reply.text


def test_no_record_sounds_the_same_whatever_its_reply_has(declare, directory, api):
    absent = Response.json({"hint": "try 2027"}, 404)
    api.handler = lambda request: absent if request.path[-1] == "1" else {"customer": 8}
    noes = """
        owner = "customer"
        fields.hint = "hint"
        not_found = "I see no such invoice: {hint}."
    """
    call = declare(INVOICE + noes).call().verify(Customer("7", "Eva", "list"))
    assert call.ask("it", number="1") == call.ask("it", number="2")


def test_an_owner_that_picks_no_id_is_an_error_that_says_so(declare, directory, api):
    api.handler = lambda request: {"customer": {"id": 7}}
    bench = declare(INVOICE + 'owner = "customer"\nnot_found = "I see no such invoice."')
    assert bench.call().verify(Customer("7", "Eva", "list")).ask("it", number="1").status == "error"
    bench.wait()
    cause = bench.deployment.store.database.value("SELECT error FROM invocations")
    assert "no customer's id for tools.it.owner" in cause
