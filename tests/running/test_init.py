import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from midcall import create_app
from midcall.cli.init import init
from midcall.settings import load_settings
from tests.docs.test_manual import blocks
from tests.running.processes import ENV, midcall
from tools import box

CHECKOUT = Path(__file__).parents[2]


def run(*arguments):
    return CliRunner().invoke(init, list(map(str, arguments)), catch_exceptions=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_writes_settings_as_typed_and_private_secrets(tmp_path):
    name = 'Café "De \\1 Hoek"'
    run(tmp_path / "a", "--name", name, "--language", "nl-BE", "--timezone", "europe/brussels")
    run(tmp_path / "b")

    first, second = (load_settings(tmp_path / each, {}) for each in "ab")
    assert (first.name, first.language, first.timezone.key) == (name, "nl", "Europe/Brussels")
    assert first.secret_key and first.console.password and first.metrics_token
    assert first.secrets("vapi") and not first.secrets("retell")
    assert not {*first.environment.values()} & {*second.environment.values()}
    assert (tmp_path / "a/.env").stat().st_mode & 0o777 == 0o600
    assert ".env" in (tmp_path / "a/.gitignore").read_text().split()
    assert not any(path.is_symlink() or path.suffix == ".pyc" for path in tmp_path.rglob("*"))


def test_the_commented_settings_work_once_uncommented(tmp_path):
    run(tmp_path, "--name", "Bloom", "--timezone", "Europe/Amsterdam")
    file = tmp_path / "midcall.toml"
    file.write_text(re.sub(r"^# (?=\[|\w+ = )", "", file.read_text(), flags=re.MULTILINE))
    secrets = {"MIDCALL_SMS_TOKEN": "token", "MIDCALL_ALERTS_SMTP_PASSWORD": "password"}

    deployment = create_app(box, load_settings(tmp_path, secrets)).extensions["midcall"].deployment
    deployment.close()
    assert {"service_price", "text_business_info", "find_colleague"} <= {*deployment.tools}


def test_an_example_keeps_its_settings_except_those_that_are_typed(tmp_path):
    run(tmp_path, "--example", "wholesaler", "--name", "Zout")

    settings = load_settings(tmp_path, {"MIDCALL_EXACT_CLIENT_SECRET": "secret"})
    assert (settings.name, settings.language, settings.country) == ("Zout", "nl", "NL")
    assert {"__init__.py", "without_appointments.py"} <= {f.name for f in tmp_path.glob("tools/*")}
    assert not (tmp_path / "examples").exists()


def test_a_second_run_changes_nothing(tmp_path):
    run(tmp_path)
    (tmp_path / "app.py").write_text("# mine")
    (tmp_path / "tools/example.py").unlink()
    before = contents(tmp_path)

    assert "Kept the existing" in run(tmp_path, "--name", "Other").output
    assert contents(tmp_path) == before


def test_a_database_that_has_a_key_file_stays_readable(tmp_path):
    create_app(box, load_settings(tmp_path, {})).extensions["midcall"].deployment.close()
    run(tmp_path)

    app = create_app(box, load_settings(tmp_path, {}))
    assert app.test_client().post("/tools").status_code == 401


@pytest.mark.parametrize(
    ("option", "value", "fix"),
    [("--timezone", "Amsterdam", "Europe/Amsterdam"), ("--language", "Dutch", "nl")],
)
def test_a_bad_option_names_the_fix_and_writes_nothing(tmp_path, option, value, fix):
    result = run(tmp_path / "new", option, value)

    assert result.exit_code == 2 and fix in result.output
    assert not (tmp_path / "new").exists()


def test_the_manuals_tools_pass_the_manuals_test_under_plain_pytest(tmp_path):
    *tools, test, conftest = blocks(CHECKOUT / "docs/tools.md", "python")
    tools += blocks(CHECKOUT / "docs/writes.md", "python")
    run(tmp_path)
    (tmp_path / "tools/parts.py").write_text("".join(tools))
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/test_parts.py").write_text(test)
    (tmp_path / "conftest.py").write_text((tmp_path / "conftest.py").read_text() + conftest)

    # -P keeps the folder off the path, as the `pytest` command does.
    command = [sys.executable, "-P", "-m", "pytest"]
    env = ENV | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert "1 passed" in result.stdout, result.stdout + result.stderr


def test_the_wheel_carries_all_that_a_deployment_needs(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    installed = {"PYTHONPATH": str(tmp_path / "site")}

    assert midcall(tmp_path, "init", "new", "--example=plumber", **installed).returncode == 0
    script = tmp_path / "site/midcall/connectors/exact/demo/calls.toml"
    assert tomllib.loads(script.read_text(encoding="utf-8"))["call"]
    tried = midcall(tmp_path / "new", "try", "opening_hours", **installed)
    assert "Monday to Friday" in tried.stdout, tried.stderr
