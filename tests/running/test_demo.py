import re
import signal
import tomllib
from http.cookiejar import CookieJar
from itertools import cycle
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest
import tomli_w
from click.testing import CliRunner

from midcall.connectors.exact.demo.command import demo
from midcall.connectors.exact.demo.show import SCRIPT
from midcall.speech import LANGUAGES
from tests.running.processes import MIDCALL, alive, started

MOMENTS = [
    *(f"2027-03-0{day}T10:00" for day in range(1, 8)),
    "2027-03-03T23:59",
    "2027-03-04T08:00",
    "2027-03-27T02:30",
    *(f"2027-08-0{day}T12:00" for day in (4, 5, 6, 7)),
    "2027-12-31T23:59",
    "2028-02-29T00:00",
]


def test_the_demo_plays_stays_up_and_cleans_up(tmp_path):
    real = tmp_path / "real.db"
    # As a script's background job, which starts with SIGINT ignored.
    command = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", *MIDCALL, "demo", "--stay"]
    with started(tmp_path, command, MIDCALL_DATABASE=str(real)) as demo:
        home = Path(demo.wait_for(r"The deployment is in (\S+)\.")[1])
        assert "10 steps played, all as scripted." in demo.log
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

        token, url = re.search(r"Authorization: (.*)' \\\s+'(.*)'", demo.log).groups()
        with browser.open(Request(url, headers={"Authorization": token})) as response:
            assert b"shipped" in response.read()
        with browser.open(re.search(r"http\S+/console/\S+", demo.log)[0]) as page:
            assert b'type="password"' not in page.read()

        family = demo.family()
        demo.process.send_signal(signal.SIGINT)
        assert demo.process.wait(60) == 0
    assert not any(map(alive, family)) and not home.exists() and not real.exists()


@pytest.mark.parametrize(("options", "once"), [([], True), (["--stay"], False)])
def test_without_a_terminal_it_exits_by_itself(monkeypatch, options, once):
    asked = []
    monkeypatch.setattr(
        "midcall.connectors.exact.demo.show.show", lambda _, once: asked.append(once) or True
    )
    assert (CliRunner().invoke(demo, options).exit_code, asked) == (0, [once])


@pytest.mark.parametrize(("now", "language"), list(zip(MOMENTS, cycle(LANGUAGES))))
def test_its_script_holds_on_any_day_in_any_language(rehearsed, now, language):
    script = tomllib.loads(SCRIPT.read_text(encoding="utf-8")) | {"now": now, "latency_s": {}}
    _, *asked, _ = script["call"][1]["step"]  # Without the two steps that wait.
    script["call"] = [script["call"][0], script["call"][1] | {"step": asked}]
    del asked[1]["source"]

    toml = 'timezone = "Europe/Amsterdam"\n[exact]'
    code, output = rehearsed(tomli_w.dumps(script), "--language", language, toml=toml)

    assert code == 0, output
