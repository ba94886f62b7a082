"""The call in headers, where a body is all the model's."""

from midcall.toolbox.call import Line

CALL_ID = "X-Call-Id"
CALLER = "X-Caller"
LANGUAGE = "X-Language"


def headers_of(line: Line) -> dict[str, str]:
    stated = {CALL_ID: line.call_id, CALLER: line.caller}
    return {name: value for name, value in stated.items() if value}
