"""Which certificates a system is trusted with."""

import pytest
from werkzeug import Response

from tests.certificates import as_system_authorities, self_signed


@pytest.fixture
def ours(tmp_path):
    return tmp_path / "ours.pem"


@pytest.fixture
def theirs(tmp_path):
    self_signed(tmp_path / "theirs.pem")
    return tmp_path / "theirs.pem"


@pytest.fixture
def trust(tmp_path, monkeypatch):
    def trust(*pems):
        for name, value in as_system_authorities(tmp_path / "authorities", *pems).items():
            monkeypatch.setenv(name, value)
        return tmp_path / "authorities"

    return trust


@pytest.fixture
def look(box, open_desk, listen, ours):
    """The status of a lookup in a server that has our certificate, and the logged cause."""
    url = listen(Response("{}"), self_signed(ours))

    def look(host="127.0.0.1", **options):
        erp = box.system("erp", url=url.replace("127.0.0.1", host), **options)

        @box.read()
        def look() -> str:
            """Look."""
            erp.get("/record")
            return "Found."

        desk = open_desk()
        return desk.ask("look").status, desk.log()[0]["error"]

    return look


def assert_refused(outcome):
    assert outcome[0] == "unavailable" and "certificate" in outcome[1]


def test_an_unknown_certificate_is_refused(look):
    assert_refused(look())


def test_the_folder_of_the_systems_authorities_is_trusted(look, trust, ours, theirs):
    trust(theirs, ours)
    assert look() == ("ok", None)


def test_nothing_outside_it_is(look, trust, theirs):
    trust(theirs)
    assert_refused(look())


def test_a_certificate_holds_only_for_its_own_host(look, trust, ours):
    trust(ours)
    assert_refused(look("localhost"))


def test_a_folder_that_lacks_some_of_the_bundle_is_not_used(look, trust, ours, theirs):
    (trust(ours) / "bundle").write_bytes(ours.read_bytes() + theirs.read_bytes())
    assert_refused(look())


def test_a_private_authority_is_trusted(look, ours):
    assert look(ca_file=str(ours)) == ("ok", None)
