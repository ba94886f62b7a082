"""`midcall serve` behind the real nginx, with the shipped file."""

import json
import shutil
import signal
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from urllib.parse import urlencode
from uuid import uuid4

import psutil
import pytest
from twilio.request_validator import RequestValidator

from midcall.connectors.twilio.stand_in import TwilioMessages
from tests.running.processes import TOOLS, alive, midcall, new_deployment, started
from tests.texts.practice import ADDRESS
from tests.waiting import free_port, is_listening, until

SITE = Path(__file__).parents[2] / "deploy/nginx.conf"
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")

pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    sms = {"KIND": "twilio", "ACCOUNT": "AC1", "SENDER": "Shop", "TOKEN": "token"}
    env = {f"MIDCALL_SMS_{name}": value for name, value in sms.items()}
    env |= {"MIDCALL_AGENT_URL": ADDRESS, "MIDCALL_REGION": "NL"}
    home = new_deployment(tmp_path_factory.mktemp("deployment"))
    with TwilioMessages() as twilio, started(home, MIDCALL_SMS_URL=twilio.url, **env) as server:
        yield server


@pytest.fixture(scope="module")
def https(server, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = "-keyout privkey.pem -out fullchain.pem -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{certify} {files}".split(), cwd=folder, check=True, capture_output=True)
    site = SITE.read_text()
    for shipped, ours in {
        "127.0.0.1:8000": f"127.0.0.1:{server.port}",
        "listen 80;": f"listen 127.0.0.1:{free_port()};",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/letsencrypt/live/voice.example.com": str(folder),
    }.items():
        assert shipped in site
        site = site.replace(shipped, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    top = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{top} http {{ {paths}\n{site} }}")
    trust = ssl.create_default_context(cafile=folder / "fullchain.pem")
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", folder / "nginx.conf"]) as nginx:
        try:
            until(lambda: is_listening(port))
            yield lambda: closing(HTTPSConnection("127.0.0.1", port, timeout=60, context=trust))
        finally:
            nginx.terminate()


def test_a_request_reaches_gunicorn_only_when_it_is_whole(server, https):
    path, headers, body = server.request("version")
    with https() as slow, https() as quick:
        slow.request("POST", path, body[:5], headers | {"Content-Length": str(len(body))})
        assert server.ask("version", quick)["status"] == "ok"
        sockets = server.child("gunicorn").children()[0].net_connections()
        assert sum(each.status == psutil.CONN_ESTABLISHED for each in sockets) == 1

        slow.send(body[5:])
        assert json.load(slow.getresponse())["status"] == "ok"


def test_a_texts_page_and_twilios_reports_get_through(https):
    path, form = "/sms/twilio/report/abc", {"MessageSid": "SM1", "MessageStatus": "sent"}
    headers = {
        "Content-Type": "application/x-www-form-urlencoded",
        "X-Twilio-Signature": RequestValidator("token").compute_signature(ADDRESS + path, form),
    }
    with https() as report, https() as page:
        report.request("POST", path, urlencode(form), headers)
        assert report.getresponse().status == 204
        page.request("GET", "/a/lapsed")
        assert b"no longer valid" in page.getresponse().read()


def test_a_header_that_a_proxy_passes_on_cannot_move_a_path(server):
    with closing(HTTPConnection("127.0.0.1", server.port)) as proxy:
        proxy.request("GET", "/a/healthz", headers={"SCRIPT_NAME": "/a"})
        assert b"no longer valid" in proxy.getresponse().read()


def test_reloads_lose_no_request_and_broken_code_is_not_served(server, https):
    done, heard = threading.Event(), set()

    def keep_calling():
        accepted = 0
        with https() as connection:
            while not done.wait(0.02):
                heard.add(server.ask("version", connection)["say"])
                reply = server.ask("request_callback", connection, topic=uuid4().hex)
                accepted += reply["status"] == "queued"
        return accepted

    with ThreadPoolExecutor() as pool:
        callers = [pool.submit(keep_calling) for _ in range(3)]
        try:
            old = [server.child("gunicorn"), server.child("queue_worker.py")]
            (server.home / "app.py").write_text((app := (server.home / "app.py").read_text()) + "?")
            server.process.send_signal(signal.SIGHUP)
            server.wait_for("The old one keeps serving")
            assert heard == {"Version one."} and all(map(alive, old))

            (server.home / "app.py").write_text(app)
            (server.home / "tools/probes.py").write_text(TOOLS.replace("one.", "number two."))
            server.process.send_signal(signal.SIGHUP)
            until(lambda: "Version number two." in heard and not any(map(alive, old)))
        finally:
            done.set()
    accepted = sum(caller.result() for caller in callers)
    assert accepted and until(lambda: server.value("SELECT count(*) FROM inbox") == accepted)


def test_a_rehearsal_against_the_deployment_writes_only_when_told_to(server):
    (server.home / "script.toml").write_text(
        """[[call]]
        caller = "+31655501234"
        step = [
            { tool = "version", expect = "version" },
            { tool = "book_appointment", arguments = { when = "${monday}T16:00", name = "Anna" } },
            { tool = "only_in_the_deployed_version", status = "error" },
            { event = "call.ended" },
        ]"""
    )
    command = ["rehearse", "script.toml", f"--url=http://127.0.0.1:{server.port}"]
    changes = "SELECT (SELECT count(*) FROM appointments) + EXISTS (SELECT * FROM events)"

    assert "1 step played, 3 skipped." in midcall(server.home, *command).stdout
    assert server.value(changes) == 0
    written = midcall(server.home, *command, "--write", "--platform=vapi")
    assert written.returncode == 0, written.stdout
    assert server.value(changes) == 2
