"""Asking the caller before a write runs: are the values right, and is it wanted again?"""

from collections.abc import Iterable
from enum import Enum

from pydantic import BaseModel

from midcall.engine.context import InvocationContext
from midcall.speech import AllOf, EmailAddress
from midcall.speech.answers import hear_yes_or_no
from midcall.store.claim import Verdict
from midcall.store.writes import Write
from midcall.toolbox.call import Call
from midcall.toolbox.reply import Reply, Status, one_line

_AGREED = ".addresses"
_AGAIN = {
    Verdict.OVERTAKEN: "write.again_overtaken",
    Verdict.REWORDED: "write.again_reworded",
    Verdict.REDIALLED: "write.again_redialled",
    Verdict.GONE: "write.again_gone",
}


def agreement(context: InvocationContext) -> bool | None:
    """The caller's yes or no as the model passed it on, or None if it passed on neither."""
    given = context.invocation.arguments.get(context.tool.flag)
    if isinstance(given, str):
        return hear_yes_or_no(given, context.call.voice.language)
    return bool(given) if given in (True, False) else None


def ask_again(context: InvocationContext, doubt: Verdict, earlier: Write) -> Reply:
    """Ask whether a possible repeat is wanted.

    Nothing of the earlier write's values or result is said: a number can be shared or forged.
    """
    call, context.error = context.call, f"it may repeat write {earlier.id}"
    is_open = earlier.state == "unknown" or (earlier.kind == "confirmed" and not earlier.settled)
    said = call.say("write.again_unconfirmed" if is_open else _AGAIN[doubt])
    # This yes stands for the read-back's too.
    if context.summary:
        said = f"{context.summary} {said}"
    elif is_read_back(context) and (values := _sayable(call, context.values.items())):
        said = f"{call.say('write.asked_for', values=AllOf(values))} {said}"
    return Reply(one_line(said), Status.READ_BACK)


def is_read_back(context: InvocationContext) -> bool:
    return bool(context.tool.read_back or _addresses(context))


def read_back(context: InvocationContext) -> Reply:
    """The tool's own sentence, all its values, or only the addresses that must be spelled."""
    call, own, addresses = context.call, context.tool.read_back, _addresses(context)
    said = context.summary and f"{context.summary} {call.say('write.go_ahead')}"
    if isinstance(own, str):
        whole = {k: AllOf(v) if isinstance(v, list) else v for k, v in context.values.items()}
        said = one_line(call.say(own, **whole))
    if said and all(call.say("{address}", address=each) in said for each in addresses):
        return Reply(said, Status.READ_BACK)
    values = _sayable(call, context.values.items()) if own else addresses
    return context.say(
        Status.READ_BACK, "write.read_back" if values else "write.go_ahead", values=AllOf(values)
    )


def note_agreement(context: InvocationContext) -> None:
    """The write goes ahead, so its addresses need not be spelled again in this call."""
    if addresses := _addresses(context):
        context.call.remember(_AGREED, [*context.call.recall(_AGREED, []), *addresses])


def _addresses(context: InvocationContext) -> list[object]:
    """Those among the values that the caller has yet to agree to."""
    if not context.tool.spells_back:
        return []
    call = context.call
    parts = _sayable(call, context.values.items())
    addresses = [part for part in parts if isinstance(part, EmailAddress)]
    return [each for each in addresses if each not in call.recall(_AGREED, [])]


def _sayable(call: Call, fields: Iterable[tuple[str, object]]) -> list[object]:
    parts: list[object] = []
    for name, given in fields:
        value = call.voice.by_name(name, given)
        if isinstance(value, BaseModel):
            parts += _sayable(call, value)
        elif isinstance(value, list):
            parts += _sayable(call, ((name, item) for item in value))
        elif isinstance(value, Enum):
            parts.append(value.value)
        elif isinstance(value, int | float):
            # A bare "yes" or "three" means nothing without its name.
            if isinstance(value, bool):
                value = call.say("write.yes" if value else "write.no")
            parts.append(call.say("write.named", name=name.replace("_", " "), value=value).lower())
        elif value not in (None, ""):
            parts.append(value)
    return parts
