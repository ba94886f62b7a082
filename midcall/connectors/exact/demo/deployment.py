"""What the demo runs on: `init`, `serve` and a stand-in for Exact Online."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from midcall.clock import Clock
from midcall.engine.deployment import Deployment
from midcall.rehearsal.script import CannotRehearse
from midcall.rehearsal.stand_ins import Sandbox
from midcall.sandbox import StandIn
from midcall.serving.children import START_S, STOP_S, Child
from midcall.serving.scaffold import scaffold
from midcall.settings import load_settings
from midcall.toolbox.box import Toolbox


class Demo(NamedTuple):
    home: Path
    url: str
    deployment: Deployment
    """This process's view of the deployment that `server` runs."""
    exact: StandIn
    server: Child


@contextmanager
def running(language: str) -> Iterator[Demo]:
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory(prefix="midcall-demo-")))
        business = {"name": "Sample Trading", "language": language, "timezone": "Europe/Amsterdam"}
        scaffold(home, business)
        sandbox = Sandbox(stack, home, Clock(), everything=True)
        sandbox.stand_in_for_tables({"exact": {}}, {})
        exact = sandbox.stand_ins["exact"]
        with (home / ".env").open("a") as secrets:
            secrets.writelines(f"{name}={value}\n" for name, value in sandbox.variables.items())
        deployment = Deployment(_toolbox(home), load_settings(home, {}), Clock())
        stack.callback(deployment.close)
        sandbox.furnish(deployment)
        deployment.close()  # Hands back its share of the error budget.
        server = stack.enter_context(_serving(home))
        yield Demo(home, _address(home, server, deployment), deployment, exact, server)


def _toolbox(home: Path) -> Toolbox:
    # Under `flask demo`, the current folder's own tools have been imported by that name.
    for name in [name for name in sys.modules if name.partition(".")[0] == "tools"]:
        del sys.modules[name]
    sys.path.insert(0, str(home))
    box: Toolbox = import_module("tools").box
    return box


@contextmanager
def _serving(home: Path) -> Iterator[Child]:
    # The shell's variables may point at a real deployment.
    foreign = ("MIDCALL_", "GUNICORN_", "FLASK_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    with (home / "serve.log").open("w") as log:
        command = [sys.executable, "-m", "midcall", "serve", "--port=0"]
        server = Child(command, env, cwd=home, stdout=log, stderr=subprocess.STDOUT)
    try:
        yield server
    finally:
        server.ask_to_stop()
        server.process.wait(STOP_S + 5)


def _address(home: Path, server: Child, deployment: Deployment) -> str:
    """Wait until the web process and the worker are both at work."""
    log = home / "serve.log"
    while server.running and server.age_s < 2 * START_S:
        found = re.search(r"Serving at (http://[\d.:]+)", log.read_text())
        if found and deployment.store.facts.get("worker.queue"):
            return found[1]
        time.sleep(0.02)
    raise CannotRehearse(f"The demo's server did not start:\n{log.read_text()}")
