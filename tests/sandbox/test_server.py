from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, RemoteDisconnected

import pytest

from midcall.sandbox import AnySystem


@pytest.fixture
def system():
    with AnySystem(lambda request: {"path": request.path}) as system:
        yield system


@pytest.fixture
def connection(system):
    with closing(HTTPConnection(system.url.removeprefix("http://"), timeout=5)) as connection:
        yield connection


def test_it_records_requests_on_a_kept_connection(system, connection):
    for _ in range(2):
        connection.request("POST", "/a?b=c+d", b"body", {"X-Key": "k"})
        assert connection.getresponse().read() == b'{"path": "/a"}'
    seen = system.requests[1]
    assert (seen.query, seen.headers["x-key"], seen.body) == ({"b": "c d"}, "k", b"body")
    assert (seen.status, system.connections) == (200, 1)


def test_a_fault_spoils_only_so_many_matching_requests(system, send):
    system.fail(503, 2, method="GET", path="/orders")
    assert send(system, "/orders", body={}).status == 200
    statuses = [send(system, path).status for path in ("/x", "/orders", "/orders/1", "/orders")]
    assert statuses == [200, 503, 503, 200]


@pytest.mark.parametrize(("fault", "status"), [("hang", None), ("act_then_hang", 200)])
def test_a_hang_lasts_until_released(system, send, fault, status):
    system.fail(fault)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(send, system, "/slow")
        system.wait_for(lambda: system.requests and system.requests[0].status == status)
        assert send(system, "/other").status == 200
        assert (reply.done(), system.requests[0].status) == (False, status)
        system.release()
        assert reply.result().json == {"path": "/slow"}


@pytest.mark.parametrize(
    ("fault", "error", "status"),
    [("reset", ConnectionResetError, None), ("act_then_drop", RemoteDisconnected, 200)],
)
def test_a_connection_breaks_before_or_after_acting(system, send, fault, error, status):
    system.fail(fault)
    with pytest.raises(error) as raised:
        send(system, "/", body={})
    assert (raised.type, system.requests[0].status) == (error, status)


@pytest.mark.parametrize(("fault", "size"), [("drip", 3), ("endless", 1_000_000)])
def test_a_body_keeps_coming(system, connection, fault, size):
    system.fail(fault)
    connection.request("GET", "/")
    assert connection.getresponse().read(size) == b" " * size


def test_closing_ends_a_hang_without_acting(system, connection):
    system.fail("hang")
    connection.request("GET", "/")
    system.wait_for(1)
    system.close()
    with pytest.raises(ConnectionError):
        connection.getresponse()
    assert system.requests[0].status is None


def test_a_broken_handler_fails_the_test(send):
    with pytest.raises(ZeroDivisionError), AnySystem(lambda request: 1 / 0) as system:
        send(system, "/")
