"""`status`: how the deployment is doing right now."""

from dataclasses import asdict

import click

from midcall.cli.context import with_engine
from midcall.cli.output import echo_json, echo_table, json_option, printable
from midcall.engine.engine import Engine
from midcall.record import staff_text, totals, views
from midcall.record.status import Snapshot, SystemStatus, snapshot
from midcall.record.times import counted, duration
from midcall.record.totals import Summary, Tally


@click.command()
@click.option("--check", is_flag=True, help="Exit with 1 if there is a problem.")
@json_option
@with_engine
def status(engine: Engine, check: bool, as_json: bool) -> None:
    """Show the worker, the queue, each system, and what needs a person."""
    now = snapshot(engine.deployment)
    hours = totals.last_hours(engine.deployment, 24)
    day, zone = hours.everything.whole, engine.deployment.settings.timezone
    problems = [problem.text for problem in staff_text.problems(now)]
    if as_json:
        echo_json(
            asdict(now)
            | {
                "at": views.stamp(now.at, zone),
                "rejections": [each._asdict() for each in now.rejections],
                "last_24_hours": {"since": views.stamp(hours.since, zone), "calls": day.calls}
                | views.of_tally(day),
                "problems": problems,
            }
        )
    else:
        _print(now, hours, problems)
    if check and problems:
        raise click.exceptions.Exit(1)


def _print(now: Snapshot, hours: Summary, problems: list[str]) -> None:
    waiting = f", the oldest due for {duration(now.queue_age_s)}" if now.queue_age_s else ""
    lines = [
        ("Worker", _worker(now)),
        ("Queue", f"{counted(now.queued, 'write')}{waiting}"),
        ("Needs a person", now.waiting or "nothing"),
        ("Last 24 hours", f"{headline(hours.everything.whole)} (from {hours.starts[0]:%H:%M})"),
        *(("Rejected", f"{r.requests} from {r.platform}: {r.reason}") for r in now.rejections),
        *(("Problem", problem) for problem in problems),
    ]
    click.echo("\n".join(printable(f"{name:<15} {text}") for name, text in lines))
    if now.systems:
        click.echo()
        echo_table(map(_system, now.systems), ("system", "breaker", "errors_this_hour"), "")


def headline(tally: Tally) -> str:
    text = f"{counted(tally.invocations, 'invocation')} in {counted(tally.calls, 'call')}"
    if not tally.invocations:
        return text
    half, most = tally.within(50), tally.within(95)
    return f"{text}, {tally.failures:,} failed; half within {half}, 95% within {most}"


def _worker(now: Snapshot) -> str:
    if now.heartbeat_age_s is None:
        return "has never run"
    if now.worker_silent:
        return f"silent for {duration(now.heartbeat_age_s)}"
    how = "on RQ" if now.queue == "rq" else "without Redis"
    return f"running {how}, last heard {duration(now.heartbeat_age_s)} ago"


def _system(system: SystemStatus) -> dict[str, object]:
    allowed = system.errors_allowed
    return {
        "system": system.name,
        "breaker": "closed" if system.down_since is None else "open",
        "errors_this_hour": f"{system.errors} of {allowed}" if allowed else "no budget set",
    }


COMMANDS = [status]
