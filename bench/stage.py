"""The server has the first core to itself. Callers, the ERP and Redis share the others."""

import os
import re
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.load import SECRET
from tests.certificates import as_system_authorities, self_signed
from tests.waiting import free_port, is_listening, until

ROOT = Path(__file__).parent.parent
SERVER_CORE, *OTHER_CORES = sorted(os.sched_getaffinity(0))

GUNICORN = "gunicorn --log-level=warning --bind=127.0.0.1:{port}"
FLASK = f"{GUNICORN} --worker-class=gthread --threads=16 --no-control-socket bench.apps."
UVICORN = "uvicorn --port={port} --log-level=warning --no-access-log bench.apps."
OURS = f"{GUNICORN} --config=python:midcall.serving.gunicorn_settings bench.apps.ours:app"


class Stage:
    def __init__(self, home, stack, env, tls):
        self.home, self._stack = home, stack
        self.port, erp_port, tls_port = free_port(), free_port(), free_port()
        pem = home / "erp.pem"
        self_signed(pem)
        tls_url = f"https://127.0.0.1:{tls_port}"
        self.env = {**env, **as_system_authorities(home / "authorities", pem)} | {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(ROOT),
            "ERP_URL": tls_url if tls else f"http://127.0.0.1:{erp_port}",
            "ERP_TLS_URL": tls_url,
            "MIDCALL_VAPI_SECRET": SECRET,
            "MIDCALL_REDIS_URL": f"unix://{home}/redis.sock",
        }
        self.start(["redis-server", "--port", "0", "--unixsocket", "redis.sock", "--save", ""])
        self.start([sys.executable, "-m", "bench.erp", str(erp_port), str(tls_port), pem])
        until(lambda: is_listening(erp_port))

    def python(self, module):
        """Start `python -m` on the server's core."""
        command = [sys.executable, "-m", *module.format(port=self.port).split()]
        return self.start(command, [SERVER_CORE])

    def start(self, command, cores=OTHER_CORES):
        process = subprocess.Popen(
            command,
            cwd=self.home,
            env=self.env,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )
        self._stack.callback(process.wait)
        self._stack.callback(os.killpg, process.pid, signal.SIGKILL)
        return process

    def rows(self, sql):
        path = self.home / self.env.get("MIDCALL_DATABASE", "midcall.db")
        with closing(sqlite3.connect(path)) as db:
            return db.execute(sql).fetchall()


@contextmanager
def stage(server=OURS, tls=False, **env):
    os.sched_setaffinity(0, OTHER_CORES)
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (8192, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    )
    with TemporaryDirectory() as home, ExitStack() as stack:
        stage = Stage(Path(home), stack, env, tls)
        stage.server = stage.python(server)
        until(lambda: is_listening(stage.port))
        time.sleep(2)  # gunicorn listens before its worker has loaded the app.
        yield stage


def resident_mb(process):
    """The most so far, of gunicorn's child or else of the process itself."""
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    status = Path(f"/proc/{children[0] if children else process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
