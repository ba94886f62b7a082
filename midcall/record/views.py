"""Rows as programs get them: in `--json`, and in exports."""

from datetime import datetime, tzinfo
from typing import Any

from pydantic_core import from_json, to_json

from midcall.record.outcomes import unmet
from midcall.record.staff_text import cause, outcome
from midcall.record.timeline import Timeline, WriteHistory
from midcall.record.totals import Tally
from midcall.store.calls import load_customer
from midcall.store.records import Logged
from midcall.store.store import Store
from midcall.store.writes import Write
from midcall.toolbox.arguments import IGNORED

View = dict[str, Any]


def stamp(at: float | None, zone: tzinfo) -> str | None:
    if at is None:
        return None
    return datetime.fromtimestamp(at, zone).isoformat(timespec="milliseconds")


def of_invocation(row: Logged, zone: tzinfo) -> View:
    return row._asdict() | {
        "at": stamp(row.at, zone),
        "heard": from_json(row.heard),
        "arguments": from_json(row.arguments or "null"),
        "requests": from_json(row.requests),
    }


def of_write(write: Write, zone: tzinfo) -> View:
    """A write, without a result that could repeat a sensitive argument."""
    return {
        "id": write.id,
        "created_at": stamp(write.created_at, zone),
        "platform": write.platform,
        "call_id": write.call_id,
        "caller": write.caller,
        "customer": _customer(write.customer),
        "tool": write.tool,
        "kind": write.kind,
        "arguments": from_json(write.arguments),
        "state": write.state,
        "told": write.told,
        "attention": write.attention,
        "outcome": outcome(write).text,
        # The sentence of a write with sensitive arguments may repeat them.
        "result": None if write.secret else write.result,
        "error": write.error,
        "attempts": write.attempt,
        "requests": from_json(write.requests or "[]"),
        "key": write.key,
        "due_at": stamp(write.due_at, zone),
        "updated_at": stamp(write.updated_at, zone),
        "handled_at": stamp(write.handled_at, zone),
    }


def of_change(change: WriteHistory, zone: tzinfo) -> View:
    actions = [each._asdict() | {"at": stamp(each.at, zone)} for each in change.actions]
    return of_write(change.write, zone) | {"actions": actions}


def of_call(call: Timeline, zone: tzinfo) -> View:
    """A call in brief, as a list of calls has it."""
    return {
        "platform": call.key.platform,
        "call_id": call.key.call_id,
        "caller": call.caller,
        "customer": _customer(call.row.customer if call.row else None),
        "started_at": stamp(call.started_at, zone),
        "ended_at": stamp(call.row.ended_at if call.row else None, zone),
        "summary": call.summary,
        "tools": [each.tool for each in call.invocations],
        "failures": call.failures,
        "unmet": (why := unmet(call.invocations)) and cause(why),
        "needs_a_person": call.needs_a_person,
    }


def of_timeline(call: Timeline, store: Store, zone: tzinfo) -> View:
    """A call in full, with its transcript unsealed."""
    return of_call(call, zone) | {
        "invocations": [of_invocation(each, zone) for each in call.invocations],
        "prefetches": [of_invocation(row, zone) | {"used": used} for row, used in call.prefetches],
        "writes": [of_change(each, zone) for each in call.changes.values()],
        "events": [{"type": type, "at": stamp(at, zone)} for type, at in call.events.items()],
        "transcript": [turn._asdict() for turn in call.transcript(store)],
    }


def of_tally(tally: Tally) -> View:
    return {
        "invocations": tally.invocations,
        "failures": tally.failures,
        "statuses": dict(tally.statuses.most_common()),
        **{f"p{percent}_ms": tally.percentile_ms(percent) for percent in (50, 95, 99)},
        "prefetches": tally.prefetches,
        "prefetch_hits": tally.prefetch_hits,
        "prefetch_waste": tally.prefetch_waste,
    }


def given(stored: str | None) -> dict[str, str]:
    """Stored arguments as text, without those that were left empty."""
    return {
        name: value if isinstance(value, str) else to_json(value).decode()
        for name, value in from_json(stored or "{}").items()
        if value not in (None, "") and name != IGNORED
    }


def ignored(heard: str) -> dict[str, str]:
    """What the model sent that the tool does not have."""
    found: dict[str, str] = from_json(heard).get(IGNORED, {})
    return found


def _customer(stored: str | None) -> View | None:
    customer = load_customer(stored)
    return {"id": customer.id, "name": customer.name} if customer else None
