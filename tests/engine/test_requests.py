"""What a caller says stays text on its way to a system."""

import pytest


@pytest.fixture
def send(box, erp, open_desk):
    def send(request):
        @box.read()
        def look() -> str:
            """Look."""
            request(erp)
            return "Found."

        return open_desk().ask("look").status

    return send


def test_values_keep_their_place_in_path_and_query(send, server):
    text = "/a b?c=d&e#f/é"
    send(
        lambda erp: erp.get("/orders/{id}", path_args={"id": text}, params={"q": text, "no": None})
    )
    (request,) = server.requests
    assert (request.path.count("/"), request.query) == (2, {"q": text})


@pytest.mark.parametrize(
    "request_",
    [
        lambda erp: erp.get("/orders/../admin"),
        lambda erp: erp.get("/orders/%2e%2e/admin"),
        lambda erp: erp.get("/orders/{id}", path_args={"id": ".."}),
        lambda erp: erp.get("/orders/{id}", path_args={"id": "../admin"}),
        lambda erp: erp.get("/", headers={"X-Name": "a\r\nX-Admin: 1"}),
        lambda erp: erp.get(erp.url.replace("127.0.0.1", "localhost") + "/next"),
    ],
)
def test_a_request_that_would_escape_is_not_sent(send, server, request_):
    assert send(request_) == "error"
    assert not server.requests


def test_one_connection_carries_every_method_without_leftovers(send, server):
    def requests(erp):
        erp.post("/a", json={"n": 1})
        erp.get(f"{erp.url}/next?page=2")
        erp.put("/a", form={"n": "é"})
        erp.delete("/a")
        erp.post("/a")

    assert send(requests) == "ok"
    seen = [(request.method, request.body) for request in server.requests]
    assert seen == [
        ("POST", b'{"n":1}'),
        ("GET", b""),
        ("PUT", b"n=%C3%A9"),
        ("DELETE", b""),
        ("POST", b""),
    ]
    assert server.connections == 1


def test_the_log_has_each_request_but_no_query(box, erp, open_desk, server):
    @box.read()
    def look() -> str:
        """Look."""
        return str(erp.get("/orders", params={"key": "hunter2"}, allow=[404]).status_code)

    server.fail(404)
    desk = open_desk()
    assert desk.ask("look") == ("404", "ok")
    assert '"path":"/orders"' in desk.log()[0]["requests"]
    assert "hunter2" not in desk.log()[0]["requests"]
