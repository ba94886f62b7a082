"""`tools` and `try`: what the agent is offered, and asking it yourself."""

import time
from difflib import get_close_matches
from uuid import uuid4

import click
import orjson

from midcall.cli.context import with_engine
from midcall.cli.output import echo_json, echo_table, json_option, printable
from midcall.engine.deployment import Deployment
from midcall.engine.engine import Engine
from midcall.extensions import discover, parts
from midcall.record.search import Key
from midcall.record.status import snapshot
from midcall.record.timeline import timeline
from midcall.record.times import latency
from midcall.record.views import View
from midcall.speech import caller_id
from midcall.toolbox.call import Invocation, Line
from midcall.toolbox.reply import Status
from midcall.toolbox.tool import Kind, Tool

PLATFORM = "terminal"
# A write that outlives its deadline is seen to its end, or its outcome would be unknown.
LINGER_S = 40


@click.command()
@json_option
@with_engine
def tools(engine: Engine, as_json: bool) -> None:
    """List the tools, and why any is not offered."""
    deployment = engine.deployment
    offered = [_describe(deployment, tool) for tool in deployment.tools.values()]
    others: list[View] = [
        {"name": name, "offered": False, "reason": _lack(deployment, name)}
        for name in deployment.unserved
    ]
    if as_json:
        echo_json([*offered, *others])
        return
    rows = [
        {
            "tool": tool.name,
            "kind": tool.kind if tool.kind is Kind.READ else f"{tool.kind} write",
            "for": "verified" if tool.requires_customer else "anyone",
            "deadline": f"{tool.deadline_s:g} s",
            "arguments": " ".join(
                name if each.required else f"[{name}]"
                for name, each in tool.arguments.by_name.items()
                if name in view["parameters"]["properties"]
            ),
        }
        for tool, view in zip(deployment.tools.values(), offered, strict=True)
    ]
    echo_table(rows, ("tool", "kind", "for", "deadline", "arguments"), "No tool is offered.")
    if others:
        click.echo()
        rows = [{"not_offered": each["name"], "why": each["reason"]} for each in others]
        echo_table(rows, ("not_offered", "why"), "")


@click.command("try")
@click.argument("name", metavar="TOOL")
@click.argument("pairs", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--caller", help="The number that the call comes from.")
@click.option("--call-id", help="Use the same id to go on with a call, as after verify_caller.")
@click.option("--language", help="The language of the reply, such as nl.")
@json_option
@with_engine
def try_(
    engine: Engine,
    name: str,
    pairs: tuple[str, ...],
    caller: str | None,
    call_id: str | None,
    language: str | None,
    as_json: bool,
) -> None:
    """Ask a tool as the agent would. It is logged, and a write is real."""
    deployment = engine.deployment
    tool = _find(deployment, name)
    arguments = dict(_argument(tool, pair) for pair in pairs)
    if caller and not caller_id(caller, deployment.settings.country):
        raise click.UsageError(f"{caller!r} is not a phone number. Give its country code too.")
    key = Key(PLATFORM, call_id or f"try-{uuid4().hex[:8]}")
    earlier = timeline(deployment, key)
    line = Line(PLATFORM, key.call_id, caller or (earlier.caller if earlier else None), language)
    if tool.kind is not Kind.READ:
        click.echo(f"{name} is a write, and this is no rehearsal: it is real.", err=True)
    started = time.monotonic()
    (reply,) = engine.answer([Invocation(line, name, arguments, uuid4().hex)], started)
    took_ms = round((time.monotonic() - started) * 1000, 1)
    if as_json:
        about = {"call_id": key.call_id, "tool": name, "status": reply.status}
        echo_json(about | {"reply": reply.text, "latency_ms": took_ms})
    else:
        click.echo(printable(reply.text))
        click.echo(printable(f"{reply.status}, {latency(took_ms)}, call {key.call_id}"), err=True)
    deployment.pool.drain(0 if tool.kind is Kind.READ else LINGER_S)
    deployment.store.database.flush()
    _explain(deployment, key, reply.status)


def _explain(deployment: Deployment, key: Key, status: Status) -> None:
    """What the operator may know and the caller may not."""
    call = timeline(deployment, key)
    if call and call.invocations and (error := call.invocations[-1].error):
        click.echo(f"Cause: {printable(error)}", err=True)
    if status is Status.QUEUED and snapshot(deployment).worker_silent:
        click.echo("No worker is running. It will be done once `midcall serve` is.", err=True)
    if status is Status.UNVERIFIED:
        click.echo("Verify the caller first, and give both commands one --call-id.", err=True)
    if status.failed:
        raise click.exceptions.Exit(1)


def _find(deployment: Deployment, name: str) -> Tool:
    if name in deployment.unserved:
        raise click.ClickException(f"{name} is not offered: {_lack(deployment, name)}.")
    if name not in deployment.tools:
        near = get_close_matches(name, deployment.tools, n=1)
        hint = f"Did you mean {near[0]}?" if near else "`midcall tools` lists them."
        raise click.ClickException(f"There is no tool {name!r}. {hint}")
    return deployment.tools[name]


def _argument(tool: Tool, pair: str) -> tuple[str, object]:
    name, equals, value = pair.partition("=")
    properties = tool.schema()["properties"]
    if not equals:
        raise click.UsageError(
            f"{pair!r} is not NAME=VALUE. Put quotes around a value with spaces."
        )
    if name not in properties:
        takes = ", ".join(properties) or "none"
        raise click.UsageError(f"{tool.name} has no argument {name!r}. It takes {takes}.")
    if properties[name].get("type") not in ("array", "object"):
        return name, value
    try:
        return name, orjson.loads(value)
    except orjson.JSONDecodeError:
        raise click.UsageError(f"{name} takes a JSON {properties[name]['type']}.") from None


def _describe(deployment: Deployment, tool: Tool) -> View:
    return {
        "name": tool.name,
        "offered": True,
        "kind": tool.kind,
        "description": tool.description,
        "needs_verification": tool.requires_customer,
        "deadline_s": tool.deadline_s,
        "prefetch": tool.prefetch,
        "parameters": deployment.schema(tool),
    }


def _lack(deployment: Deployment, name: str) -> str:
    need = deployment.unserved[name]
    serves = (getattr(part, "SERVES", {}) for _, part in parts(discover(), "settings"))
    ways = [each[need] for each in serves if need in each]
    fix = f"; set up {' or '.join(ways)}" if ways else ""
    return f"nothing provides {need}{fix}"


COMMANDS = [tools, try_]
