"""A folder as `midcall init` made it in 0.1.0 and 0.2.0, whose tools/ were the same."""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from midcall.operations.upgrade import plan_for
from midcall.serving.scaffold import scaffold
from tests.operations.test_formats import FORMATS
from tests.running.processes import midcall

OWN = """
from tools import box

@box.read()
def motto() -> str:
    "Say it."
    return "We care."
"""


@pytest.fixture
def home(tmp_path):
    scaffold(tmp_path, {"timezone": "Europe/Amsterdam"})
    shutil.rmtree(tmp_path / "tools")
    with tarfile.open(Path(__file__).with_name("0.2.0-tools.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def files(folder):
    found = [path for path in folder.rglob("*") if path.suffix in (".py", ".toml")]
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def offered(home):
    return names(midcall(home, "tools", "--json"))


def names(listing):
    return {tool["name"] for tool in json.loads(listing.stdout)}


def test_old_copies_are_reported_and_give_way_to_the_shipped_tools(home):
    before, listed = files(home / "tools"), midcall(home, "tools", "--json")
    assert "Run `midcall upgrade`" in listed.stderr
    assert "old copies" in midcall(home, "doctor").stdout

    assert "Remove tools/hours.py" in midcall(home, "upgrade", "--yes").stdout
    assert files(home / "tools").keys() == {"__init__.py"}
    (saved,) = (home / "backups").iterdir()
    assert files(saved / "tools") == before and len(list(saved.glob("*.db"))) == 1
    after = midcall(home, "tools", "--json")
    assert after.stderr == ""
    assert names(after) >= names(listed)
    assert "nothing to do" in midcall(home, "upgrade").stdout


def test_what_was_edited_added_or_deleted_stays_so(home):
    tools = home / "tools"
    edit(tools / "appointments.py", '"appointment.none_free"', '"Sorry, we are full."')
    edit(tools / "follow_up.py", "create_ticket", "complain")
    edit(tools / "wording/en.toml", "is booked {when:on}.", "is set {when:on}!")
    (tools / "hours.py").unlink()
    (tools / "motto.py").write_text(OWN)
    before = offered(home)

    said = midcall(home, "upgrade", "--yes").stdout
    assert "Keep tools/appointments.py: you have edited it" in said and "It misses: " in said
    after = offered(home)
    assert after >= before >= {"motto", "complain", "free_slots"}
    assert after.isdisjoint({"create_ticket", "opening_hours"})
    assert (tools / "wording/en.toml").read_text().count("\n") == 2
    today = datetime.now(UTC).date()
    tuesday = today + timedelta(days=15 - today.weekday())
    booked = midcall(home, "try", "book_appointment", f"when={tuesday}T10:00", "name=Eva Bos")
    assert "The appointment for Eva Bos is set" in booked.stdout


def test_an_unchanged_copy_stays_while_a_file_imports_it(home):
    (home / "tools/motto.py").write_text(f"from tools.hours import spoken\n{OWN}")
    plan = plan_for(home / "tools")
    assert [copy[:2] for copy in plan.kept] == [(home / "tools/hours.py", "motto.py imports it")]


def test_the_list_of_databases_stays_out_of_version_control(home):
    (home / ".gitignore").write_text(".env\nmidcall.db*")
    for _ in range(2):
        plan_for(home / "tools").carry_out()
    assert (home / ".gitignore").read_text() == ".env\nmidcall.db*\n.midcall-*\n"


def test_windows_line_ends_are_no_edit(home):
    for name, content in files(home / "tools").items():
        (home / "tools" / name).write_bytes(content.replace(b"\n", b"\r\n"))
    plan_for(home / "tools").carry_out()
    assert files(home / "tools").keys() == {"__init__.py"}


def test_a_file_of_one_s_own_is_no_copy_whatever_its_name(tmp_path):
    scaffold(tmp_path, {})
    (tmp_path / "tools/hours.py").write_text(OWN.replace("motto", "opening_hours"))
    plan = plan_for(tmp_path / "tools")
    assert (plan.steps, plan.kept) == ([], [])


def test_tools_that_do_not_load_afterwards_are_put_back(home):
    (home / "tools/motto.py").write_text("import tools\n\nvars(tools)['hours']\n")
    before = files(home / "tools")
    refused = midcall(home, "upgrade", "--yes")
    assert refused.returncode == 1 and "put back" in refused.stderr and "motto.py" in refused.stderr
    assert files(home / "tools") == before


def test_a_database_is_backed_up_before_it_gets_a_new_format(tmp_path):
    scaffold(tmp_path, {"timezone": "Europe/Amsterdam"})
    with closing(sqlite3.connect(tmp_path / "midcall.db")) as old:
        old.executescript(f"BEGIN;\n{(FORMATS / '2.sql').read_text(encoding='utf-8')}; COMMIT")
    assert "brings the database to" in midcall(tmp_path, "upgrade", "--yes").stdout
    assert len(list(tmp_path.glob("backups/*/*.db"))) == 1
