"""What a process imports. Its memory and start-up time follow from that; bench/ measures them."""

import subprocess
import sys
from pathlib import Path

LARGE = {"babel", "flask", "jinja2", "pycurl", "rapidfuzz", "werkzeug"}


def imported_by(code, home):
    root = Path(__file__).parents[2]
    env = {"PYTHONPATH": str(root), "MIDCALL_CONSOLE_PASSWORD": "open sesame"}
    line = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"]
    return LARGE & set(subprocess.check_output(line, cwd=home, env=env, text=True).split())


def test_a_worker_starts_without_what_only_callers_and_staff_need(tmp_path):
    code = (
        "import tools, midcall.engine.worker, midcall.factory as f; f.deploy(tools.box, None, None)"
    )
    assert not imported_by(code, tmp_path)


def test_gunicorn_has_what_a_caller_needs_before_it_listens(tmp_path):
    assert imported_by("import midcall.serving.gunicorn_settings", tmp_path) == LARGE - {"babel"}
