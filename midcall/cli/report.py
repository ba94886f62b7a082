"""`report`: a month in figures."""

import re
from calendar import month_name
from datetime import datetime, timedelta

import click

from midcall.cli.context import with_engine
from midcall.cli.output import echo_json, echo_table, json_option
from midcall.cli.status import headline
from midcall.engine.engine import Engine
from midcall.record import totals, views
from midcall.record.times import counted, latency
from midcall.record.totals import Summary, Tally

COLUMNS = ("tool", "invocations", "failed", "median", "p95", "p99", "prefetch_hits", "wasted")


@click.command()
@click.argument("month", required=False)
@json_option
@with_engine
def report(engine: Engine, month: str | None, as_json: bool) -> None:
    """Sum up a month: this one, `last`, a name, or such as 2027-03. It names no caller."""
    summary = totals.month(engine.deployment, *_month(month, engine.deployment.now()))
    if not as_json:
        _print(summary)
        return
    whole = summary.everything.whole
    days = zip(summary.starts, summary.everything.steps, strict=True)
    echo_json(
        {"month": f"{summary.starts[0]:%Y-%m}", "calls": whole.calls}
        | views.of_tally(whole)
        | {
            "tools": [{"tool": n} | views.of_tally(s.whole) for n, s in summary.tools.items()],
            "days": [{"day": d.date(), "calls": t.calls} | views.of_tally(t) for d, t in days],
        }
    )


def _print(summary: Summary) -> None:
    whole = summary.everything.whole
    click.echo(f"{summary.starts[0]:%B %Y}: {headline(whole)}")
    if not whole.invocations:
        return
    days = zip(summary.starts, summary.everything.steps, strict=True)
    day, busiest = max(days, key=lambda each: each[1].calls)
    click.echo(f"Busiest day: {day:%A} {day.day}, with {counted(busiest.calls, 'call')}")
    statuses = ", ".join(f"{number:,} {status}" for status, number in whole.statuses.most_common())
    click.echo(f"Replies: {statuses}\n")
    echo_table([_row(name, series.whole) for name, series in summary.tools.items()], COLUMNS, "")


def _row(name: str, tally: Tally) -> dict[str, object]:
    times = [latency(tally.percentile_ms(percent)) for percent in (50, 95, 99)]
    ahead = (tally.prefetch_hits, tally.prefetch_waste) if tally.prefetches else ("", "")
    return dict(
        zip(COLUMNS, (name, tally.invocations, tally.failures, *times, *ahead), strict=True)
    )


def _month(typed: str | None, now: datetime) -> tuple[int, int]:
    text = (typed or "this").strip().lower()
    if text in ("this", "last"):
        day = now if text == "this" else now.replace(day=1) - timedelta(1)
        return day.year, day.month
    if given := re.fullmatch(r"(2\d{3})[-/.](0?[1-9]|1[0-2])", text):
        return int(given[1]), int(given[2])
    for number, name in enumerate(month_name):
        if len(text) >= 3 and name.lower().startswith(text):
            return now.year - (number > now.month), number
    raise click.UsageError(f"{typed!r} is not a month. Try last, {now:%B} or {now:%Y-%m}.")


COMMANDS = [report]
