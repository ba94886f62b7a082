"""What only shows on a real server: waiting for a thread, stalls, and chunked bodies."""

import os
import select
import socket
import subprocess
import sys
from contextlib import suppress
from http.client import HTTPResponse

import pytest

from tests.platforms.shop import ROOT

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs TCP_INFO")


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    home = tmp_path_factory.mktemp("crowded")
    env = {"PYTHONPATH": str(ROOT), "MIDCALL_CARTESIA_SECRET": "s3", "PATH": os.environ["PATH"]}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = f"-k gthread --threads 1 --no-control-socket -b fd://{listener.fileno()}"
        command = [
            sys.executable,
            "-m",
            "gunicorn",
            *options.split(),
            "tests.platforms.crowded:app",
        ]
        with subprocess.Popen(command, cwd=home, env=env, pass_fds=[listener.fileno()]) as server:
            port = listener.getsockname()[1]
            try:
                answer(post(port, "mark"))
                yield port
            finally:
                server.terminate()


def post(port, tool, body=b"{}", framing=None):
    connection = socket.create_connection(("127.0.0.1", port), timeout=30)
    framing = framing or f"Content-Length: {len(body)}"
    head = f"POST /cartesia/{tool} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer s3\r\n"
    head += f"X-Webhook-Secret: s3\r\n{framing}\r\n\r\n"
    connection.sendall(head.encode() + body)
    return connection


def answer(connection):
    with connection, HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.read().decode()


def occupy(port):
    """Take the only thread with a body that does not come. "100 Continue" shows that it has."""
    connection = post(port, "mark", b"", "Content-Length: 9999\r\nExpect: 100-continue")
    assert connection.recv(100).startswith(b"HTTP/1.1 100")
    return connection


def chunked(body):
    return b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body), "Transfer-Encoding: chunked"


def test_a_dripping_body_gives_its_thread_back(port):
    connection = occupy(port)
    while not select.select([connection], [], [], 0.02)[0]:
        connection.send(b" ")
    assert answer(connection) == (400, '{"error":"the body stalled or was cut short"}')


def test_so_does_one_that_nobody_reads(port):
    with post(port, "no/such/route", b"", "Content-Length: 9999") as dripping:
        assert dripping.recv(4096).startswith(b"HTTP/1.1 404")
        waiting = post(port, "time_left")
        with suppress(ConnectionError):
            for _ in range(500):
                if select.select([waiting], [], [], 0.02)[0]:
                    break
                dripping.send(b" ")
            else:
                pytest.fail("the thread is still held")
    assert answer(waiting)[0] == 200


@linux_only
def test_time_spent_waiting_for_a_thread_is_charged_to_the_deadline(port):
    stalled, waiting = occupy(port), post(port, "time_left")
    assert answer(stalled)[0] == 400
    assert float(answer(waiting)[1]) < 4 - 0.2


@linux_only
def test_a_request_whose_platform_gave_up_waiting_runs_nothing(port):
    stalled = occupy(port)
    post(port, "mark", b'{"add": "abandoned"}').close()
    answer(stalled)
    assert answer(post(port, "mark", b'{"add": "wanted"}')) == (200, "Marked: wanted")


def test_a_chunked_body_is_read_whole_or_refused_but_never_cut(port):
    padded = b"{}" + b" " * 2**21
    assert answer(post(port, "time_left", *chunked(b"{}")))[0] == 200
    assert answer(post(port, "time_left", *chunked(padded)))[0] == 413
    event = b'{"type": "call_turn", "audio": "%b"}' % (b"A" * 2**22)
    for _ in range(3):  # More than may be in memory at once, so each must give its place back.
        assert answer(post(port, "events", *chunked(event)))[0] == 200


def test_a_declared_size_over_the_limit_is_refused_before_it_is_sent(port):
    response = answer(post(port, "events", b"", f"Content-Length: {101 * 2**20}"))
    assert response == (413, '{"error":"the body is larger than 100 MiB"}')
