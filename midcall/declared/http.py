"""The `[systems.NAME]`, as the source of every declared tool that has no other."""

from collections.abc import Mapping, Set
from contextlib import suppress

from midcall.declared.answer import ResponseWording, distrust_web_page
from midcall.declared.fields import Pick
from midcall.declared.mistakes import mistake
from midcall.declared.request import RequestTemplate, choose_endpoint
from midcall.declared.source import Exchange, Outline, ToolSource, Work
from midcall.declared.systems import Endpoint
from midcall.declared.templates import Values, context_of
from midcall.settings.declared import DeclaredCheck
from midcall.toolbox.call import Call, Customer
from midcall.toolbox.error_replies import error_in
from midcall.toolbox.errors import Refused, Unavailable
from midcall.toolbox.lookup import Lookup
from midcall.toolbox.system import RequestFailed, Response

# The types of value by which anybody can be looked up. The caller ID is one, and can be forged.
_PERSONAL = ("name", "phone", "email")


class HttpSystems(ToolSource):
    """Serves a declared tool with a request to one of `endpoints`."""

    def __init__(self, endpoints: Mapping[str, Endpoint]) -> None:
        self._endpoints = endpoints

    def exchange(self, tool: Outline) -> Exchange:
        given = tool.given
        if given.table or given.match or given.row or given.latest:
            raise mistake(f"{tool.key}.table", "name a [tables.NAME] that says where its rows are")
        endpoint = choose_endpoint(tool.key, given.system, self._endpoints)
        request = RequestTemplate(tool.key, given, endpoint, changes=tool.changes)
        request.check(tool.types, tool.optional)
        _require_privacy(tool, request.names)
        answer = tool.answer(request.not_found)
        word = answer.to_write if tool.changes else answer.to_read
        if given.read_ahead:
            return _from_lookup(tool, request, answer, endpoint.system.name)

        def run(call: Call, values: Values) -> str | None:
            return word(request.send(call, values, answer.statuses), call, values)

        check = self._checker(tool, given.check, answer) if given.check else None
        return Exchange(run, request.names, check, request.path_names)

    def _checker(self, tool: Outline, given: DeclaredCheck, answer: ResponseWording) -> Work:
        key = f"{tool.key}.check"
        endpoint = choose_endpoint(key, given.system or tool.given.system, self._endpoints)
        request = RequestTemplate(key, given, endpoint, changes=False)
        found = Pick(f"{key}.found", given.found)
        request.check(tool.types, tool.optional)
        if not tool.given.verified and request.names & {"customer_id", "customer_name"}:
            raise mistake(f"{tool.key}.verified", "set it to true: the check uses the customer")
        if not request.names - {"language"}:
            raise mistake(key, "it must ask about this one write; use {write_key} in it")

        def check(call: Call, values: Values) -> str | bool:
            if not (record := look_up(request, found, call, values)):
                return False
            record = record[0] if isinstance(record, list) else record
            reply = record if isinstance(record, dict) else None
            return answer.confirmation(reply, call, values) or True

        return check


def _require_privacy(tool: Outline, sent: Set[str]) -> None:
    """Raise SettingsError if a caller could choose whose record the request is about."""
    given = tool.given
    if given.owner and (tool.changes or not given.verified):
        raise mistake(f"{tool.key}.owner", "it is for a read with verified = true")
    if given.public or given.owner or "customer_id" in sent:
        return
    if given.verified:
        risk = "any verified caller could reach any customer's record"
    elif not tool.changes and (by := [name for name in sent if tool.types[name] in _PERSONAL]):
        risk = f"without verified = true, a stranger could look anybody up by {{{min(by)}}}"
    else:
        return
    by_reply = "" if tool.changes else ', or say where the reply has it: owner = "customer.id"'
    raise mistake(
        tool.key,
        f"{risk}. Keep callers to their own: put {{customer_id}} in the request{by_reply}. "
        "Or, if the records are not private, set public = true",
    )


def look_up(request: RequestTemplate, found: Pick, call: Call, values: Values) -> object:
    """What a check finds, which is false if the write did not happen. Raises if it cannot tell."""
    response = request.send(call, values, request.not_found)
    distrust_web_page(response)
    if response.status_code >= 400:
        return False
    if error_in(response.content) not in (None, "@", found.expression):
        raise RequestFailed("the reply reports an error", response)
    record = found(response.json())
    if record is None:  # Taking that for a no could repeat the write.
        raise Unavailable(f"the reply has nothing for {found.key}")
    return record


def _from_lookup(
    tool: Outline, request: RequestTemplate, answer: ResponseWording, system: str
) -> Exchange:
    """A read whose request is sent ahead. Its reply is kept, and worded for each question."""

    def fetch(call: Call, customer: Customer | None) -> tuple[int, str]:
        values = context_of(call, customer)
        response = request.send(call, values, answer.statuses)
        with suppress(Refused):  # A maintenance page or an error raises here, and is not kept.
            answer.to_read(response, call, values)
        return response.status_code, response.content.decode("latin-1")

    def for_customer(call: Call, customer: Customer) -> tuple[int, str]:
        return fetch(call, customer)

    def for_anyone(call: Call) -> tuple[int, str]:
        return fetch(call, None)

    is_personal = tool.given.verified
    lookup = Lookup(for_customer if is_personal else for_anyone, system, tool.name)

    def run(call: Call, values: Values) -> str | None:
        customer = Customer(str(values["customer_id"]), str(values["customer_name"]), system)
        status, body = lookup(call, customer) if is_personal else lookup(call)
        return answer.to_read(Response(status, body.encode("latin-1")), call, values)

    return Exchange(run, request.names, lookup=lookup)
