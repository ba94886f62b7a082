"""A logged call as a script in which nobody can be recognised.

Only what is impersonal by its type is kept: dates, choices, yes or no, small counts. Replies are
left out, since they repeat what the caller said and what is known about them.
"""

from collections import ChainMap
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import tomli_w

from midcall.engine.deployment import Deployment
from midcall.extensions import parts
from midcall.rehearsal.replay import values
from midcall.sandbox import samples
from midcall.settings import Section
from midcall.speech import hear_when
from midcall.store.log import Entry
from midcall.toolbox.arguments import Argument
from midcall.toolbox.reply import Status

SMALL = 100

_HEADER = """\
# From a logged call, with the sandbox's sample customer in the caller's place.
# Add `expect = ["words"]` to a step to check its reply.
"""
# By "tool.argument", argument or spoken type. A folder's rehearsal.py adds its own `SAMPLES`.
_SAMPLES = {
    "postcode": samples.POSTCODE,
    "birth_date": samples.BIRTH_DATE,
    "past_date": samples.BIRTH_DATE,
    "name": samples.NAME,
    "phone": samples.PHONE,
    "email": samples.EMAIL,
    "digits": "1234",
}


def as_script(deployment: Deployment, entries: Sequence[Entry]) -> str:
    """The TOML of a script that asks what the entries did, as the sample customer."""
    first = entries[0]
    now = datetime.fromtimestamp(int(first.at), deployment.settings.timezone).replace(tzinfo=None)
    top = {"platform": first.platform, "language": first.language, "now": now, "sandbox": True}
    if not deployment.settings.secrets(first.platform):  # Such as a call made with `try`.
        del top["platform"]
    caller = {"caller": samples.PHONE} if first.caller else {}
    steps = [_step(deployment, entry) for entry in entries if entry.tool in deployment.tools]
    return "\n".join([_HEADER + tomli_w.dumps(top), "[[call]]\n" + tomli_w.dumps(caller), *steps])


def _step(deployment: Deployment, entry: Entry) -> str:
    # A rehearsal should show that a failure is gone, so it does not expect one.
    settled = not Status(entry.status).failed and entry.status != Status.RUNNING
    step = {"tool": entry.tool} | ({"status": entry.status} if settled else {})
    tool, given = deployment.tools[entry.tool], values(entry)
    arguments = {
        name: _replaced(deployment, entry, argument, given[name])
        for name, argument in tool.arguments.by_name.items()
        if name in given
    }
    table = "[call.step.arguments]\n" + tomli_w.dumps(arguments) if arguments else ""
    return "[[call.step]]\n" + tomli_w.dumps(step) + table


def _replaced(deployment: Deployment, entry: Entry, argument: Argument, value: Any) -> Any:
    name, settings = argument.name, deployment.settings
    if argument.dated and not argument.sensitive:
        language = deployment.wording.voice(entry.language).language
        # Words can hold more than a date, so only what they mean is kept.
        text = str(value).partition("/")[0] if argument.kind == "period" else str(value)
        readings = hear_when(text, deployment.now(), language)
        return readings[0].isoformat() if readings else "unclear"
    if entry.arguments is None and (entry.error or "").startswith(f"{name}:"):
        return "unclear"
    if value in _own_words(settings):
        return value
    keys = (f"{entry.tool}.{name}", name, argument.spoken.kind if argument.spoken else "")
    own = (getattr(part, "SAMPLES", {}) for _, part in parts(deployment.extensions, "rehearsal"))
    known = ChainMap(*own, _SAMPLES)
    sample = next((known[key] for key in keys if key in known), None)
    return sample or _impersonal(argument.schema, None if argument.sensitive else value)


def _own_words(table: object) -> list[object]:
    """The names that the business chose in its settings, such as those of services and staff."""
    if isinstance(table, dict):
        return [*table, *(word for inner in table.values() for word in _own_words(inner))]
    inners = [inner for _, inner in table] if isinstance(table, Section) else []
    return [word for inner in inners for word in _own_words(inner)]


def _impersonal(schema: dict[str, Any], value: Any) -> Any:
    kind = schema.get("type")
    if choices := schema.get("enum"):
        return value if value in choices else choices[0]
    if kind == "boolean":
        return value is True
    if kind in ("integer", "number"):
        return value if isinstance(value, int) and abs(value) < SMALL else 1
    if kind == "array":
        items = value if isinstance(value, list) else []
        return [_impersonal(schema["items"], item) for item in items]
    if kind == "object":
        given = value if isinstance(value, dict) else {}
        fields = schema.get("properties", {}).items()
        return {key: _impersonal(inner, given.get(key)) for key, inner in fields}
    return "2000-01-01" if schema.get("format") == "date" else "sample"
