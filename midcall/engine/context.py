"""One invocation on its way to a reply."""

import re
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import orjson
from msgspec import Struct, field

from midcall.engine.ignored import ignored
from midcall.store.log import Entry
from midcall.toolbox.arguments import MASK
from midcall.toolbox.call import Call, Customer, Invocation
from midcall.toolbox.reply import Reply, Status, one_line
from midcall.toolbox.run import Run
from midcall.toolbox.tool import Tool


class InvocationContext(Struct, eq=False):
    """All that the engine knows of one invocation. Times are `time.monotonic()`."""

    invocation: Invocation
    call: Call
    tool: Tool
    arrived: float
    deadline: float
    offer: Callable[[Call], str]
    """Gives the phrase that follows a failure: a callback, or also a transfer."""
    values: dict[str, Any] = field(default_factory=dict)
    understood: bool = False
    customer: Customer | None = None
    sensitive: Collection[str] = ()
    """The names of the sensitive arguments of all tools."""
    run: Run | None = None
    error: str | None = None
    asked_about: str | None = None
    """The argument that was missing or bad."""
    summary: str | None = None
    """What a prepared write reads back."""
    log_id: int | None = None
    logged: Reply | None = None
    """A write's invocation is logged with its claim, under the reply foreseen then."""
    _records: tuple[str, str | None] | None = None

    @property
    def remaining_s(self) -> float:
        return self.deadline - time.monotonic()

    def wait_s(self, most_s: float) -> float:
        """How long to wait for a commit. One behind a slow write still fits the reply's slack."""
        return min(max(self.remaining_s, 0.025), most_s)

    def say(self, status: Status, phrase: str, /, **values: object) -> Reply:
        return Reply(one_line(self.call.say(phrase, **values)), status)

    def fail(self, status: Status, phrase: str, error: str | None = None) -> Reply:
        """Say what failed, and what the caller can do instead."""
        self.error = error or self.error
        return Reply(f"{self.call.say(phrase)} {self.call.say(self.offer(self.call))}", status)

    def records(self) -> tuple[str, str | None]:
        """The arguments as sent and as understood, fit for the log."""
        if self._records is None:
            arguments = self.tool.arguments
            understood = arguments.masked(self.values) if self.understood else None
            sent = self.invocation.arguments
            is_usual = sent.keys() <= arguments.by_name.keys()
            others = {} if is_usual else ignored(self.tool, sent, self.sensitive)
            self._records = arguments.as_sent(sent, others), understood
        return self._records

    def entry(self, reply: Reply) -> Entry:
        """The log's row for this invocation with `reply`, without sensitive values."""
        call, text = self.call, reply.text
        error = self.error or call.memory.notes.cause
        if self.tool.arguments.sensitive:
            values = {**self.invocation.arguments, **self.values}
            text = redact(text, self.tool, call, values)
            error = error and redact(error, self.tool, call, values)
        return Entry(
            call.now.timestamp(),
            call.platform,
            call.id,
            self.invocation.id,
            call.caller,
            call.language,
            self.invocation.tool[:64],
            *self.records(),
            str(reply.status),
            str(reply.source),
            text,
            round((time.monotonic() - self.arrived) * 10_000) / 10,
            requests_of(self.run, self.tool),
            error,
        )


def redact(text: str, tool: Tool, call: Call, values: dict[str, Any]) -> str:
    """Text without the tool's sensitive values, be they written or spoken."""
    for name in tool.arguments.sensitive:
        if value := values.get(name):
            forms = [str(value), *_spoken(call, value)]
            text = re.sub("|".join(map(re.escape, forms)), MASK, text, flags=re.IGNORECASE)
    return text


def _spoken(call: Call, value: object) -> list[str]:
    try:
        return list(filter(None, [call.say("{value}", value=value)]))
    except (TypeError, ValueError):
        return []  # What cannot be said is in no reply.


def requests_of(run: Run | None, tool: Tool | None) -> str:
    """A run's outside requests as JSON. A path can hold an argument, sensitive ones too."""
    if not run or not run.traces:
        return "[]"
    if tool and tool.arguments.sensitive:
        return orjson.dumps([replace(trace, path=MASK) for trace in run.traces]).decode()
    return orjson.dumps(run.traces).decode()


def sentence(result: object) -> str:
    """What a tool returned, as one line. Raises `TypeError` for anything but a sentence."""
    if not isinstance(result, str) or not (text := one_line(result)):
        raise TypeError(f"a tool must return a sentence, not {type(result).__name__} or nothing")
    return text
