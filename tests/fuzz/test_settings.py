"""Whatever is typed in the settings, it gives a value or an error that says what to write."""

import re
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pytest
import tomli_w

from midcall.features.appointments.area import read_area
from midcall.rehearsal.script import CannotRehearse, load_script
from midcall.settings import SettingsError, load_settings
from midcall.settings.address import secure_address
from midcall.settings.closures import read_closures
from midcall.settings.durations import read_duration
from midcall.settings.load import read_toml
from midcall.settings.spans import DAY_MINUTES, from_minutes, read_spans, to_minutes
from midcall.settings.zones import read_zone
from tests.conftest import MONDAY
from tests.fuzz.fuzzer import VALUES, places

EXAMPLES = sorted(Path(__file__).parents[2].glob("examples/*/midcall.toml"))
SCRIPTS = sorted(set(Path(__file__).parents[2].glob("examples/**/*.toml")) - set(EXAMPLES))
SAMPLES = {
    read_spans: ["9-17", "9:00-12:30, 13:30-17:00", "9am to 5pm", "19:00-1:00", "closed"],
    read_closures: ["2027-08-02 to 2027-08-20", "31 Dec, 12-25; 05-01", "August 2-6, 2027"],
    read_duration: ["24h", "1h30", "90 min", "2 weeks and 1,5 days", "PT1H", "half an hour"],
    read_area: ["1011-1109, 1181", "SW1A; E1 to E18", "10*"],
    read_zone: ["Europe/Amsterdam", "america/new york", "UTC+1", "EST"],
    secure_address: ["shop.example/api/", "https://a.example:8443?x=1", "http://[::1]:80"],
}


@pytest.mark.parametrize("read", SAMPLES)
def test_any_text_for_a_value(fuzz, read):
    def holds(text):
        try:
            read(text)
        except ValueError as error:
            assert re.search("write|use a|must|give|put the", str(error))
            return False
        return True

    count = 10 if read is read_zone else 300  # It looks through all zones for the one meant.
    fuzz.check(holds, lambda: fuzz.mangled(SAMPLES[read], longest=2000), count)


def test_hours_that_are_written_out_are_read_back(fuzz):
    def holds(spans):
        edges = [[f"{at // 60:02}:{at % 60:02}" for at in span] for span in spans]
        assert to_minutes(read_spans(", ".join(map("-".join, edges)))) == spans
        assert to_minutes(from_minutes(spans)) == spans

    def make():
        edges = sorted(fuzz.sample(range(0, DAY_MINUTES + 1, 5), 2 * fuzz.randint(1, 3)))
        return list(zip(edges[::2], edges[1::2], strict=True))

    fuzz.check(holds, make, 100)


def test_any_change_to_an_example(fuzz, tmp_path):
    texts = [path.read_text(encoding="utf-8") for path in EXAMPLES]

    def make():
        if fuzz.random() < 0.2:
            return fuzz.mangled([fuzz.choice(texts)])
        tables = read_toml(fuzz.choice(EXAMPLES))
        table, key = fuzz.choice(list(places(tables)))
        odd = fuzz.choice([*VALUES[1:-4], [{}], {"a": []}, MONDAY, MONDAY.date()])
        table[key] = fuzz.choice([odd, fuzz.mangled([str(table[key])], longest=2000)])
        return f"# {key} = {table[key]!r:.200}\n{tomli_w.dumps(tables)}"

    def holds(text):
        (tmp_path / "midcall.toml").write_text(text, encoding="utf-8")
        with suppress(SettingsError):
            hours = load_settings(tmp_path, {}).hours
            week = [MONDAY + timedelta(days) for days in range(7)]
            assert all(hours.on(each.date()) for each in week if hours.is_open(each))
            return True

    assert fuzz.check(holds, make, 60) > 0.05


def test_any_change_to_a_script(fuzz, tmp_path):
    def make():
        script = read_toml(fuzz.choice(SCRIPTS))
        table, key = fuzz.choice(list(places(script)))
        odd = fuzz.choice([*VALUES[1:-4], [{}], {"a": []}, {"nl": 1}, MONDAY, MONDAY.date()])
        table[key] = fuzz.choice([odd, fuzz.mangled([str(table[key])], longest=2000)])
        return f"# {key} = {table[key]!r:.200}\n{tomli_w.dumps(script)}"

    def holds(text):
        (tmp_path / "it.toml").write_text(text, encoding="utf-8")
        with suppress(CannotRehearse, SettingsError):
            calls = load_script(tmp_path / "it.toml").call
            return [step.values(MONDAY.date()) for call in calls for step in call.step]

    assert fuzz.check(holds, make, 30) > 0.05
