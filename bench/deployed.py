"""A folder as `midcall init` makes it, served by gunicorn and the worker, against stand-ins."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from datetime import datetime
from http.cookiejar import CookieJar
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener
from zoneinfo import ZoneInfo

from midcall.console.links import sign_in_path
from midcall.factory import deploy
from midcall.rehearsal.local import ShiftedClock
from midcall.rehearsal.player import play
from midcall.rehearsal.printout import Printout
from midcall.rehearsal.stand_ins import Sandbox
from midcall.rehearsal.target import ScriptTarget, dialect, over_http
from midcall.serving.children import READY_FILE
from midcall.serving.scaffold import scaffold
from midcall.settings import load_settings
from tests.waiting import free_port, until
from tools import box

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
# The examples' rehearsals start on this Monday morning.
NOW = datetime(2027, 3, 1, 10, tzinfo=ZoneInfo("Europe/Amsterdam"))
CLOCK = """import time
from midcall.clock import Clock

class Shifted(Clock):
    def time(self):
        return time.time() + {shift_s}

"""


class Deployed:
    def __init__(self, home, stack, stand_ins):
        self.home, self._stack, self.port = home, stack, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        clock = ShiftedClock()
        if stand_ins:
            clock.start_at(NOW)
        for file in (home / "app.py", home / "queue_worker.py"):
            shifted = CLOCK.format(shift_s=clock.time() - time.time())
            file.write_text(shifted + file.read_text().replace("(box)", "(box, None, Shifted())"))
        self.sandbox = Sandbox(stack, home, clock, everything=stand_ins)
        self.sandbox.stand_in_for(home)
        self.env = self.sandbox.variables | {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(ROOT),
            "MIDCALL_SERVER_PORT": str(self.port),
            "MIDCALL_REDIS_URL": f"unix://{home}/redis.sock",
            READY_FILE: str(home / "ready"),
        }
        self.deployment = deploy(box, load_settings(home, self.env), clock)
        """The same deployment in this process, to fill and read its database."""
        stack.callback(self.deployment.close, 0)
        self.sandbox.furnish(self.deployment)
        self._start("redis-server", "--port", "0", "--unixsocket", "redis.sock", "--save", "")
        until((home / "redis.sock").exists)

    def serve(self):
        """Start gunicorn, and wait until a caller would be answered at once."""
        (ready := self.home / "ready").unlink(missing_ok=True)
        server = self._start(sys.executable, "-m", "gunicorn", "app:app")
        until(ready.exists)
        return server

    def work(self):
        """Start the worker, and wait until it says that it runs."""
        worker = self._start(sys.executable, "queue_worker.py")
        until(lambda: "The worker is running" in (self.home / f"{worker.pid}.log").read_text())
        return worker

    def play(self, script):
        """Raises RuntimeError unless every reply is as scripted."""
        platform, lines = dialect(script.platform or "tools"), []
        secret = self.deployment.settings.secrets(platform.name)[0]
        send, printout = over_http(self.url), Printout(lines.append)
        stand_ins = self.sandbox.stand_ins
        target = ScriptTarget(self.deployment, platform, secret, send, True, True, stand_ins)
        play(script, target, printout)
        if not printout.passed:
            raise RuntimeError("\n".join(lines))

    def browser(self):
        """A function that gets a page of the console, signed in."""
        opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        opener.open(self.url + sign_in_path(self.deployment)).close()

        def get(path):
            with opener.open(f"{self.url}/console/{path}") as response:
                return response.read()

        return get

    def _start(self, *command):
        with (log := self.home / "new.log").open("w") as out:
            process = subprocess.Popen(
                command, cwd=self.home, env=self.env, stdout=out, stderr=out, start_new_session=True
            )
        log.rename(self.home / f"{process.pid}.log")
        self._stack.callback(stop, process)
        return process


def stop(process):
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def deployed(fill, *, stand_ins=True):
    """`fill(home)` writes midcall.toml and whatever else the business has.

    With `stand_ins` it is as in a rehearsal: its vendors are replaced, and the time is `NOW`.
    """
    with TemporaryDirectory() as folder, ExitStack() as stack:
        scaffold(home := Path(folder), {})
        with (home / ".env").open("a") as secrets:
            secrets.write("MIDCALL_RETELL_SECRET=key_only_for_the_bench\n")
        fill(home)
        yield Deployed(home, stack, stand_ins)


def example(name):
    return lambda home: shutil.copytree(EXAMPLES / name, home, dirs_exist_ok=True)
