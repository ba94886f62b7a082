"""A real deployment in a folder, and real processes that serve it."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from uuid import uuid4

import psutil

from midcall import platforms
from midcall.serving.scaffold import scaffold
from midcall.settings import load_settings
from midcall.toolbox.call import Invocation, Line
from tests.waiting import until

MIDCALL = [sys.executable, "-m", "midcall"]
ENV = {name: value for name, value in os.environ.items() if not name.startswith("MIDCALL_")}

TOOLS = '''
import time
from pathlib import Path

from tools import box


@box.read()
def version() -> str:
    """Say which code this is."""
    return "Version one."


@box.confirmed_write(deadline_s=0.2)
def gated() -> str:
    """Finish only once the test says so."""
    while not Path("gate").exists():
        time.sleep(0.01)
    return "Through the gate."
'''


def new_deployment(home):
    scaffold(home, {})
    (home / "tools/probes.py").write_text(TOOLS)
    return home


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def midcall(home, *arguments, **env):
    return subprocess.run(
        [*MIDCALL, *arguments], cwd=home, env=ENV | env, capture_output=True, text=True, timeout=120
    )


class Server:
    def __init__(self, home, process):
        self.home, self.process = home, process
        self.port = 0
        self.secret = next(iter(load_settings(home, {}).secrets("tools")), "")

    @property
    def log(self):
        return (self.home / "output.log").read_text()

    def wait_for(self, pattern):
        until(lambda: re.search(pattern, self.log) or self.process.poll() is not None)
        found = re.search(pattern, self.log)
        assert found, self.log
        return found

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, word):
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                if word in " ".join(child.cmdline()):
                    return child
        return None

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=60)

    def request(self, tool, **arguments):
        invocation = Invocation(Line("tools", uuid4().hex, "+31655501234"), tool, arguments)
        return platforms.load("tools").compose(invocation, self.secret, time.time())

    def ask(self, tool, connection=None, **arguments):
        if connection is None:
            with closing(self.connect()) as connection:
                return self.ask(tool, connection, **arguments)
        path, headers, body = self.request(tool, **arguments)
        connection.request("POST", path, body, headers)
        response = connection.getresponse()
        assert response.status == 200
        return json.load(response)

    def value(self, sql):
        with closing(sqlite3.connect(self.home / "midcall.db")) as database:
            return next((row[0] for row in database.execute(sql)), None)


@contextmanager
def started(home, command=(*MIDCALL, "serve", "--port=0"), **env):
    with (home / "output.log").open("w") as log:
        process = subprocess.Popen(command, cwd=home, env=ENV | env, stdout=log, stderr=log)
    server = Server(home, process)
    try:
        server.port = int(server.wait_for(r"http://127\.0\.0\.1:(\d+)")[1])
        with closing(server.connect()) as connection:  # gunicorn listens before the app has loaded.
            connection.request("GET", "/healthz")
            connection.getresponse().read()
        yield server
    finally:
        (home / "gate").touch()
        process.terminate()
        process.wait(80)
