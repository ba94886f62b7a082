import json
import logging

import pytest

from midcall.operations import configure_logging

log = logging.getLogger("midcall.test")


@pytest.fixture
def lines(capsys, monkeypatch):
    """Configure logging twice, run `emit`, and give what reached stderr."""

    def lines(emit):
        monkeypatch.setattr(logging.getLogger(), "handlers", [])
        configure_logging()
        configure_logging()
        emit()
        return [json.loads(line) for line in capsys.readouterr().err.splitlines()]

    return lines


def test_a_record_is_one_json_line_however_often_logging_is_configured(lines):
    (line,) = lines(lambda: log.info("two\nlines \x1b[31m on 2027-03-01 09:00:00"))
    assert (line["level"], line["logger"]) == ("info", "midcall.test")
    assert line["message"] == "two\nlines \x1b[31m on 2027-03-01 09:00:00"


def test_an_exception_is_logged_without_its_text(lines):
    name = "Anna de Vries"

    def emit():
        try:
            raise KeyError(name)
        except KeyError:
            log.exception("It failed")

    (line,) = lines(emit)
    assert line["error"] == "KeyError"
    assert "in emit" in line["stack"]
    assert name not in str(line)


@pytest.mark.parametrize(
    ("message", "private"),
    [
        ("no answer for +31612345678", "12345678"),
        ("no answer for 06-1234 5678", "5678"),
        ("mail to anna@example.com bounced", "anna"),
        ("cannot reach redis://:hunter2@localhost:6379", "hunter2"),
        ("GET /find?q=Vries failed", "Vries"),
        ("sent Bearer abcdef123456", "abcdef"),
    ],
)
def test_numbers_addresses_and_credentials_are_hidden(lines, message, private):
    (line,) = lines(lambda: log.warning("%s", message))
    assert private not in line["message"]
    assert "[hidden]" in line["message"]
