import json
import socket
import subprocess
import sys

import pytest

from midcall.sandbox import AnySystem
from tests.operations.shop import run

SECRET = {"MIDCALL_RETELL_SECRET": "Zq3vT8mK1xW9pL4nB7cY"}
APP = "from midcall import Toolbox, create_app\napp = create_app(Toolbox())\n"


def examine(bench):
    """The exit code, and each finding as a line."""
    result = run(bench, "doctor", "--json")
    return result.exit_code, "\n".join(
        " ".join(each.values()) for each in json.loads(result.stdout)
    )


@pytest.fixture
def refusing_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_a_sound_deployment_passes_after_one_read_of_each_system(deploy, box):
    with AnySystem() as api:
        box.system("python", api.url, warm="/a")
        box.system("cold", api.url)
        toml = f'[systems.declared]\nurl = "{api.url}"\nwarm = "/b"'
        bench = deploy(box, toml, MIDCALL_VAPI_API_KEY="for push", **SECRET)
        bench.work()
        code, said = examine(bench)
    assert (code, sorted(request.path for request in api.requests)) == (0, ["/a", "/b"])
    for line in ("ok worker", "ok database", "ok calendar", "ok declared", "ok cold not asked"):
        assert line in said
    assert "ignored" not in said


def test_mistakes_in_settings_and_secrets_come_with_their_fix(deploy, box):
    bench = deploy(box, MIDCALL_TIMEZONE="", MIDCALL_TIME_ZONE="x", MIDCALL_METRICS_TOKEN="hunter2")
    (bench.home / ".env").touch()
    (bench.home / ".env").chmod(0o644)
    code, said = examine(bench)
    assert code == 1
    for fix in ("Did you mean MIDCALL_TIMEZONE?", "said in UTC", "No platform has a secret"):
        assert fix in said
    assert "MIDCALL_METRICS_TOKEN is easy to guess" in said
    assert f"chmod 600 {bench.home.resolve()}/.env" in said
    assert "hunter2" not in said


def test_a_silent_worker_is_a_problem(deploy, box, clock):
    bench = deploy(box, **SECRET)
    bench.work()
    clock.advance(300)
    code, said = examine(bench)
    assert code == 1
    assert "problem worker It is silent" in said


def test_each_failing_system_is_named_with_what_to_check(deploy, box, refusing_port):
    with AnySystem() as api:
        api.fail(401)
        box.system("locked", api.url, warm="/")
        box.system("gone", f"http://127.0.0.1:{refusing_port}", warm="/")
        redis = f"redis://:hunter2@127.0.0.1:{refusing_port}"
        code, said = examine(deploy(box, MIDCALL_REDIS_URL=redis, **SECRET))
    assert code == 1
    assert "problem locked locked answered 401. Check its secret" in said
    assert "that this host can reach it" in said
    assert "problem redis" in said
    assert "hunter2" not in said


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "midcall init"),
        ({"app.py": "\nimport absent_module"}, "app.py, line 2: ModuleNotFoundError"),
        ({"app.py": APP, "midcall.toml": 'langauge = "nl"'}, "Did you mean language?"),
        ({"app.py": APP, "midcall.db": "damaged" * 200}, "cannot be opened"),
    ],
)
def test_it_works_when_the_app_does_not_load(tmp_path, files, cause):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    command = [sys.executable, "-m", "midcall", "doctor"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (1, "")
    assert cause in result.stdout
