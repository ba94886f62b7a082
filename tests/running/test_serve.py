import json
import signal
import socket
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psutil
import pytest

from midcall.serving.supervisor import redis_server
from midcall.serving.thread_worker import ACCEPTED_AT_ONCE
from tests.operations.make_fixture import FORMATS, KEY
from tests.running.processes import MIDCALL, TOOLS, alive, midcall, started
from tests.waiting import until

QUEUE = "SELECT value FROM facts WHERE name = 'worker.queue'"
GUNICORN = [sys.executable, "-m", "gunicorn", "app:app"]
BURST = ACCEPTED_AT_ONCE + 44
MEETING = '''
import threading

everyone = threading.Barrier(50)


@box.read(deadline_s=30)
def meet() -> str:
    """Answer only once fifty callers ask at the same time."""
    everyone.wait(30)
    return "All here."
'''
OWN_TABLE = """
from midcall.settings import Section, Table


class Own(Section):
    {key}: str


OWN = Table.optional("{name}", Own)
"""
THREAD_LIMIT = '''
import threading

start = threading.Thread.start


def start_unless_limited(thread):
    if Path("limited").exists():
        Path("refused").touch()
        raise RuntimeError("can't start new thread")
    start(thread)


threading.Thread.start = start_unless_limited


@box.read()
def slowly() -> str:
    """Keep a thread for a while."""
    time.sleep(0.1)
    return "Done."
'''


def callback_is_filed(server, count):
    assert server.ask("request_callback", topic=f"Invoice {count}")["status"] == "queued"
    return until(lambda: server.value("SELECT count(*) FROM inbox") == count)


@pytest.mark.skipif(not redis_server(), reason="redis-server is not installed")
def test_dead_processes_are_replaced_and_none_outlives_the_supervisor(home):
    with started(home, TMPDIR=str(home.parent)) as server:
        assert until(lambda: server.value(QUEUE)) == "rq"
        assert callback_is_filed(server, 1)
        assert not server.child("redis.sock").net_connections("inet")

        for name in ("redis.sock", "queue_worker.py", "gunicorn"):
            (dead := server.child(name)).kill()
            until(lambda: server.child(name) not in (None, dead))  # noqa: B023
        assert callback_is_filed(server, 2)

        until(lambda: server.child("gunicorn").children())
        family = server.family()
        server.process.kill()
        if sys.platform == "linux":
            until(lambda: not any(map(alive, family)))
        for process in filter(alive, family):
            process.terminate()


def test_without_redis_it_works_and_a_stop_lets_a_running_write_finish(home):
    with started(home, PATH=str(home)) as server:
        assert "running jobs itself" in server.log
        assert callback_is_filed(server, 1)
        assert server.ask("gated")["status"] == "unconfirmed"
        family, worker = server.family(), server.child("queue_worker.py")

        server.process.send_signal(signal.SIGINT)
        until(lambda: not alive(worker))
        assert server.process.poll() is None
        (home / "gate").touch()

        assert server.process.wait(60) == 0
        assert server.value("SELECT state FROM writes WHERE tool = 'gated'") == "done"
        assert not any(map(alive, family))
        assert {path.stat().st_mode & 0o777 for path in home.glob("midcall.db*")} == {0o600}


def test_bare_gunicorn_survives_a_reload_into_broken_code(home):
    with started(home, GUNICORN, MIDCALL_SERVER_PORT="0") as server:
        assert server.ask("version")["say"] == "Version one."
        (home / "tools/broken.py").write_text("def")
        server.process.send_signal(signal.SIGHUP)
        server.wait_for("The old one keeps serving")

        assert server.ask("version")["say"] == "Version one."
        assert "SyntaxError" in server.log
        assert len(psutil.Process(server.process.pid).children()) == 1


def test_bare_gunicorn_reloads_the_settings_of_your_own_connectors(home):
    def declare(name, key):
        (folder := home / "connectors" / name).mkdir(parents=True, exist_ok=True)
        (folder / "settings.py").write_text(OWN_TABLE.format(name=name, key=key))
        return f"[{name}]\n{key} = 'set'\n"

    declare("courier", "url")
    with started(home, GUNICORN, MIDCALL_SERVER_PORT="0") as server:
        assert server.ask("version")["say"] == "Version one."
        (home / "midcall.toml").write_text(declare("courier", "address") + declare("depot", "url"))
        (home / "tools/probes.py").write_text(TOOLS.replace("one.", "two, reloaded."))
        server.process.send_signal(signal.SIGHUP)

        assert until(lambda: server.ask("version")["say"] == "Version two, reloaded.")


def test_callers_who_wait_for_each_other_all_get_a_thread(home):
    (home / "tools/probes.py").write_text(TOOLS + MEETING)
    with started(home) as server, ThreadPoolExecutor(50) as callers:
        replies = [callers.submit(server.ask, "meet") for _ in range(50)]
        assert {reply.result()["say"] for reply in replies} == {"All here."}


def test_without_more_threads_every_caller_is_answered_and_nothing_stays_broken(home):
    (home / "tools/probes.py").write_text(TOOLS + THREAD_LIMIT)
    with started(home) as server, ThreadPoolExecutor(50) as callers:
        (home / "limited").touch()
        replies = list(callers.map(server.ask, ["slowly"] * 50))
        (home / "limited").unlink()

        assert (home / "refused").exists()
        assert {reply["status"] for reply in replies} <= {"ok", "busy"}
        assert server.ask("slowly")["say"] == "Done."
        assert until(lambda: server.value("SELECT count(*) FROM invocations") == 51)
        with closing(server.connect()) as stalled:
            path, headers, body = server.request("version")
            stalled.request("POST", path, body[:1], headers | {"Content-Length": len(body)})
            assert stalled.getresponse().status == 400


def test_more_connections_than_are_accepted_at_once_are_all_answered(home):
    with started(home) as server, ExitStack() as stack:
        (web,) = server.child("gunicorn").children()
        lines = [stack.enter_context(closing(server.connect())) for _ in range(BURST)]
        web.suspend()
        try:
            for line in lines:
                path, headers, body = server.request("version")
                line.request("POST", path, body, headers)
        finally:
            web.resume()

        assert {json.load(line.getresponse())["say"] for line in lines} == {"Version one."}


@pytest.mark.parametrize("command", [[*MIDCALL, "serve"], GUNICORN], ids=["serve", "gunicorn"])
def test_an_old_database_is_upgraded_before_any_child_is_waited_for(home, command):
    with closing(sqlite3.connect(home / "midcall.db")) as db:
        db.executescript((FORMATS / "1.sql").read_text(encoding="utf-8"))
    key = {"MIDCALL_SECRET_KEY": KEY, "MIDCALL_SERVER_PORT": "0"}
    with started(home, command, **key) as server:
        assert server.ask("version")["say"] == "Version one."
        line = json.loads(server.wait_for(".*Bringing the database to format 2.*")[0])
        assert line["process"] == server.process.pid


def test_a_taken_port_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = midcall(home, "serve", f"--port={port}")

    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: Port {port} is in use.")


def test_a_mistake_that_only_the_app_finds_is_named_without_a_traceback(home):
    result = midcall(home, "serve", "--port=0", MIDCALL_LANGUAGE="xx")

    assert result.returncode == 1
    assert "Language 'xx' is not one of" in result.stderr
    assert "Traceback" not in result.stderr and not result.stdout


def test_a_broken_tool_file_is_shown_without_the_libraries_frames(home):
    (home / "tools/broken.py").write_text("\nimport requets\n")
    result = midcall(home, "serve", "--port=0")

    assert result.returncode == 1
    assert "tools/broken.py, line 2" in result.stderr
    assert "site-packages" not in result.stderr


def test_under_flask_a_reload_reads_your_own_variables_anew(home):
    (home / "tools/probes.py").write_text(
        TOOLS.replace('"Version one."', 'env("WORD")') + "from midcall import env"
    )
    secrets = (home / ".env").read_text()
    (home / ".env").write_text(secrets + "WORD=Old.")
    with started(home, [sys.executable, "-m", "flask", "serve", "--port=0"]) as server:
        assert server.ask("version")["say"] == "Old."
        (home / ".env").write_text(secrets + "WORD=New.")
        server.process.send_signal(signal.SIGHUP)
        server.wait_for("Reloaded")

        assert until(lambda: server.ask("version")["say"] == "New.")
