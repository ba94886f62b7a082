"""Playing the demo, and saying what to try next."""

import signal
import sys
from pathlib import Path
from urllib.parse import urlencode

import click

from midcall.connectors.exact.demo.deployment import Demo, running
from midcall.console.links import password, sign_in_path
from midcall.rehearsal.player import play
from midcall.rehearsal.printout import Printout
from midcall.rehearsal.script import CannotRehearse, load_script
from midcall.rehearsal.target import ScriptTarget, dialect, over_http
from midcall.sandbox import samples

SCRIPT = Path(__file__).with_name("calls.toml")


def show(language: str, *, once: bool) -> bool:
    """True if every reply was as scripted."""
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda got, _: sys.exit(128 + got if once else 0))
    script, printout = load_script(SCRIPT, language), Printout()
    platform = dialect(script.platform or "tools")
    click.secho("Starting a new deployment in a temporary folder…", dim=True)
    with running(language) as demo:
        on_redis = demo.deployment.store.facts.get("worker.queue") == "rq"
        click.echo(
            f"gunicorn and {'an RQ worker on Redis' if on_redis else 'a worker'} are running. "
            f"Requests are signed as {platform.title}'s.\n"
            f"The ERP is a stand-in for Exact Online that takes {script.latency_s['exact']} s "
            "to answer."
        )
        secret, send = demo.deployment.settings.secrets(platform.name)[0], over_http(demo.url)
        target = ScriptTarget(
            demo.deployment, platform, secret, send, True, True, {"exact": demo.exact}
        )
        play(script, target, printout)
        _sum_up(demo, printout)
        if printout.passed and not once:
            _stay(demo)
    return printout.passed


def _sum_up(demo: Demo, printout: Printout) -> None:
    cold, warm = (heard.ms for heard in printout.heard if heard.tool == "last_invoice")
    click.secho(f"\n{printout.score}", fg="green" if printout.passed else "red", bold=True)
    refused = [each for each in demo.exact.requests if (each.status or 0) >= 400]
    tasks = [each for each in demo.exact.requests if each.status == 201 and "Tasks" in each.path]
    click.echo(
        f"The invoice question took {cold:,.0f} ms at first, and {warm:,.0f} ms read ahead.\n"
        f"Exact got {len(demo.exact.requests)} requests and refused {len(refused)}; "
        f"tasks filed there: {len(tasks)}."
    )


def _stay(demo: Demo) -> None:
    demo.exact.latency_s = 0
    # A bearer token, since a signature would expire before it is pasted.
    token = demo.deployment.settings.secrets("cartesia")[0]
    query = urlencode({"call_id": "mine", "number": samples.ORDER, "postcode": samples.POSTCODE})
    click.echo(
        f"\nIt is still running. Ask it where an order is, as Cartesia would:\n\n"
        f"  curl -w '\\n' -H 'Authorization: Bearer {token}' \\\n"
        f"    '{demo.url}/cartesia/order_status?{query}'\n\n"
        f"See these calls in the console (password {password(demo.deployment)}):\n\n"
        f"  {demo.url}{sign_in_path(demo.deployment)}\n\n"
        f"The deployment is in {demo.home}. Ctrl-C stops and removes it;\n"
        "`midcall init` makes one to keep."
    )
    demo.server.process.wait()
    raise CannotRehearse(f"The server stopped:\n{(demo.home / 'serve.log').read_text()}")
