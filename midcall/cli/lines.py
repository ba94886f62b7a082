"""A call and its writes as lines for a terminal."""

from collections.abc import Iterator
from datetime import datetime, tzinfo
from operator import itemgetter

import orjson

from midcall.record import staff_text, views
from midcall.record.timeline import Timeline, WriteHistory
from midcall.record.times import latency
from midcall.store.records import Logged
from midcall.store.store import Store


def clock(at: float, zone: tzinfo) -> str:
    return f"{datetime.fromtimestamp(at, zone):%Y-%m-%d %H:%M:%S}"


def short(text: str, width: int = 80) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def pairs(stored: str | None) -> str:
    return ", ".join(f"{name}={value}" for name, value in views.given(stored).items())


def call_lines(call: Timeline, store: Store, zone: tzinfo) -> Iterator[str]:
    yield f"Call {call.key.call_id} on {call.key.platform}, {clock(call.started_at, zone)}"
    verified = f", verified as {call.customer.name}" if call.customer else ""
    yield f"From {call.caller or 'a withheld number'}{verified}"
    if call.summary:
        yield f"Summary: {call.summary}"
    for at, (title, *details) in sorted(_steps(call, zone), key=itemgetter(0)):
        yield ""
        yield f"{clock(at, zone)[-8:]}  {title}"
        yield from (f"          {line}" for line in details)
    if turns := call.transcript(store):
        yield from ("", "Transcript", *(f"  {turn.role:<7} {turn.text}" for turn in turns))


def change_lines(change: WriteHistory, zone: tzinfo) -> Iterator[str]:
    write = change.write
    person = " Needs a person." if write.attention else ""
    yield _field(f"write {write.id}", f"{write.state}. {staff_text.outcome(write).text}{person}")
    if write.error:
        yield _field("cause", write.error)
    for action in change.actions:
        note = f": {action.note}" if action.note else ""
        yield _field("by hand", f"{clock(action.at, zone)} {action.who}, {action.action}{note}")


def request_lines(stored: str | None) -> Iterator[str]:
    for each in orjson.loads(stored or "[]"):
        ending = each["status"] or each["error"] or "no answer by then"
        took = f" in {latency(each['duration_ms'])}" if each["duration_ms"] is not None else ""
        yield _field("request", f"{each['system']} {each['method']} {each['path']}: {ending}{took}")


def _steps(call: Timeline, zone: tzinfo) -> Iterator[tuple[float, list[str]]]:
    if (started := call.events.get("call.started")) is not None:
        yield started, [staff_text.EVENTS["call.started"]]
    for row, used in call.prefetches:
        use = {True: ", used", False: ", not used", None: ""}[used]
        title = f"{row.tool}  prefetch, {row.status}{use}"
        yield row.at, [title, *request_lines(row.requests)]
    for row in call.invocations:
        yield row.at, list(_invocation_lines(row, call.changes.get(row.write_id or 0), zone))
    yield from (
        (at, [staff_text.EVENTS[t]]) for t, at in call.events.items() if t != "call.started"
    )
    for change in call.afterwards:
        write = change.write
        lines = [write.tool, *request_lines(write.requests), *change_lines(change, zone)]
        yield write.created_at, lines


def _invocation_lines(row: Logged, change: WriteHistory | None, zone: tzinfo) -> Iterator[str]:
    source = "" if row.source == "fresh" else f" ({row.source})"
    yield f"{row.tool}  {row.status}{source}, {latency(row.latency_ms)}"
    heard, understood = pairs(row.heard), pairs(row.arguments)
    if heard:
        yield _field("heard", heard)
    if ignored := views.ignored(row.heard):
        yield _field("ignored", ", ".join(f"{name}={value}" for name, value in ignored.items()))
    if understood and understood != heard:
        yield _field("understood", understood)
    yield from request_lines(row.requests)
    yield _field("said", row.reply)
    if row.error:
        yield _field("cause", row.error)
    if change and row.source != "repeat":
        if change.write.requests != row.requests:
            yield from request_lines(change.write.requests)
        yield from change_lines(change, zone)


def _field(name: str, text: str) -> str:
    return f"{name:<11} {text}"
