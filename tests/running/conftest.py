import os

import pytest
from click.testing import CliRunner
from flask.cli import ScriptInfo

from midcall import create_app
from midcall.cli.rehearse import rehearse
from tests.running.processes import new_deployment
from tools import box as shipped


@pytest.fixture
def home(tmp_path):
    return new_deployment(tmp_path)


@pytest.fixture
def rehearsed(tmp_path, monkeypatch):
    """Run `midcall rehearse` in this process, on a script and settings given as text."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("MIDCALL_")]:
        monkeypatch.delenv(name)

    def rehearsed(script, *options, toml='timezone = "Europe/Amsterdam"', box=shipped):
        for name, text in {"app.py": "", "midcall.toml": toml, "script.toml": script}.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        app = ScriptInfo(create_app=lambda: create_app(box))
        result = CliRunner().invoke(
            rehearse, ["script.toml", *options], obj=app, catch_exceptions=False
        )
        return result.exit_code, " ".join(result.output.split())

    return rehearsed
