"""A rehearsal as it is printed, and its score."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import click
import orjson

from midcall.record.times import counted
from midcall.store.log import Entry
from midcall.store.rehearsals import LaterWrite
from midcall.toolbox.reply import one_line

_MARGIN = 10
_SOURCES = {"repeat": "a repeat, so nothing ran", "fresh": ""}


class TimedReply(NamedTuple):
    """One reply in a rehearsal, with what it took."""

    tool: str
    text: str
    status: str | None
    ms: float
    size: int
    entry: Entry | None
    attempts: int
    """The most times that a stand-in got one and the same request."""


class Printout:
    """Prints each step as it is played, and counts the played, missed and skipped ones."""

    def __init__(self, echo: Callable[[str], None] = click.echo) -> None:
        self._echo = echo
        self._width = max(40, min(shutil.get_terminal_size((100, 24)).columns, 100))
        self.heard: list[TimedReply] = []
        self.played = 0
        self.missed = 0
        self.skipped = 0

    @property
    def passed(self) -> bool:
        return self.played > 0 and not self.missed

    @property
    def score(self) -> str:
        counts = {"missed": self.missed, "skipped": self.skipped}
        rest = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
        return f"{counted(self.played, 'step')} played, {rest or 'all as scripted'}."

    def begin(self, number: int, title: str) -> None:
        heading = " · ".join(filter(None, [f"Call {number}", one_line(title)]))
        self._echo("\n" + click.style(heading, bold=True))

    def cue(self, note: str, says: str) -> None:
        self._echo("")
        if note:
            self._line("", f"({note})", fg="yellow")
        if says:
            self._line("caller", says)

    def filler(self, sentence: str) -> None:
        self._line("filler", sentence, dim=True)

    def reply(self, heard: TimedReply, misses: Sequence[str]) -> None:
        facts = [heard.tool, heard.status, _ms(heard.ms), f"{heard.size} bytes"]
        self._line("tool", " · ".join(filter(None, [*facts, *_origin(heard)])), fg="cyan")
        self._line("agent", heard.text, bold=True)
        self.heard.append(heard)
        self._judge(misses)

    def event(self, type: str, ms: float, misses: Sequence[str]) -> None:
        self._line("event", f"{type} · {_ms(ms)}", fg="cyan")
        self._judge(misses)

    def skip(self, what: str, why: str) -> None:
        self.skipped += 1
        self._line("skipped", f"{what}: {why}", fg="yellow")

    def afterwards(self, write: LaterWrite) -> None:
        """Print a write that ran after its reply. It is a miss unless done, held or scheduled."""
        self._echo("")
        state = "held until the call ends" if write.state == "held" else write.state
        self._line("worker", f"{write.tool} · {state}", fg="cyan")
        if write.state not in ("done", "held", "scheduled"):
            self._miss([f"it was accepted but is not done: {write.error or 'it takes too long'}"])

    def _judge(self, misses: Sequence[str]) -> None:
        self.played += 1
        self._miss(misses)

    def _miss(self, misses: Sequence[str]) -> None:
        self.missed += bool(misses)
        for miss in misses:
            self._line("MISS", miss, fg="red", bold=True)

    def _line(self, label: str, text: str, **style: Any) -> None:
        lines = textwrap.wrap(one_line(text), self._width - _MARGIN, break_on_hyphens=False)
        for line in lines:
            margin = click.style(f"  {label}".ljust(_MARGIN), dim=True)
            self._echo(margin + click.style(line, **style))
            label = ""


def _origin(heard: TimedReply) -> list[str]:
    """What it took to get the reply, where the record can be seen."""
    if heard.entry is None:
        return []
    systems = Counter(each["system"] for each in orjson.loads(heard.entry.requests))
    asked = [f"{counted(count, 'request')} to {system}" for system, count in systems.items()]
    if asked and heard.attempts:
        asked[-1] += f", {counted(heard.attempts, 'attempt')}{' each' * (systems.total() > 1)}"
    return [_SOURCES.get(heard.entry.source, heard.entry.source), *asked]


def _ms(ms: float) -> str:
    return f"{ms:,.0f} ms"
