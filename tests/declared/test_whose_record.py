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
