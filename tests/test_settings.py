from datetime import UTC, date, datetime, timedelta
from operator import attrgetter

import pytest
from pydantic import TypeAdapter

from midcall import Call, Toolbox, env
from midcall.settings import Duration, SettingsError, load_settings
from midcall.settings.hours import Shifts


@pytest.fixture
def load(tmp_path):
    def load(toml="", dotenv="", **environ):
        (tmp_path / "midcall.toml").write_bytes(toml.encode() if isinstance(toml, str) else toml)
        (tmp_path / ".env").write_text(dotenv)
        return load_settings(tmp_path, environ)

    return load


def test_the_environment_beats_the_env_file_which_beats_the_settings(load):
    toml, dotenv = 'name = "A"\nlanguage = "de"', "MIDCALL_NAME=B\nMIDCALL_LANGUAGE=nl-BE"
    settings = load(toml, dotenv, MIDCALL_NAME="C")
    assert (settings.name, settings.language) == ("C", "nl")


def test_secrets_are_taken_as_typed(load, tmp_path, monkeypatch):
    settings = load(dotenv="MIDCALL_VAPI_SECRET=new${x}, old ,\nERP_TOKEN='a#b'")
    monkeypatch.chdir(tmp_path)
    assert settings.secrets("vapi") == ["new${x}", "old"]
    assert env("ERP_TOKEN") == "a#b"
    with pytest.raises(SettingsError, match="CRM_TOKEN is not set"):
        env("CRM_TOKEN")


@pytest.mark.parametrize(
    ("toml", "country"),
    [
        ('timezone = "europe/rome"', "IT"),
        ('\ufeffregion = "uk"\r\n', "GB"),
        ("", None),
        ('timezone = "US/Eastern"', "US"),
        ('timezone = "Asia/Calcutta"', "IN"),
        ('timezone = "Iceland"', "IS"),
        ('timezone = "CET"', None),
    ],
)
def test_the_country_follows_the_zone_unless_it_is_set(load, toml, country):
    assert load(toml).country == country


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('timezone = "Amsterdam"', r"timezone \(MIDCALL_TIMEZONE\).*Europe/Amsterdam"),
        pytest.param(f'timezone = "{"a/" * 1000}b"', "is not a time zone", id="deep zone"),
        ('timezone = "PST"', "America/Los_Angeles"),
        ('timezone = "EST"', "summer time.*America/New_York"),
        ('timezone = "Etc/GMT+1"', "no summer time"),
        ('hours.closed = ["02-08 to 06-08"]', '"8 February to 8 June".* or .*"2 August to 6 Aug'),
        ('hours.closed = ["05-01"]', r'write closed = \["1 May"\] or closed = \["5 January"\]'),
        ('hours.closed = ["12-24", "02-08 to 06-08"]', r'= \["12-24", "2 August to 6 August"\]'),
        ('hours.closed = ["2/8/2027 - 6/8/2027"]', "2027-08-02 to 2027-08-06"),
        ('hours.closed = ["08-20 to 08-02"]', "earlier day first"),
        *[
            (f'hours.weekdays = "{typed}"', "two ways")
            for typed in ("5:00-11:00", "4-12", "6-midnight", "5-1", "18:00-7:00", "11-2am")
        ],
        *[
            (f'hours.weekdays = "{typed}"', "run forward")
            for typed in ("09:00-05:00", "17:00-09:00")
        ],
        ("retention_days = true", "must be a number"),
        ('retention_days = "6m"', "whole days"),
        ('retention_days = "1.000"', "as days"),
        ('hold_minutes = "2 working days"', "as minutes"),
        ("name = 1.10", "in quotes"),
        *[(f"[calendar.staff.{name}]", "needs quotes") for name in ("Dr. Smit", "Zoë", "Jo Ann")],
        ("[calendar.services]\ncut & dry = 30", "needs quotes"),
        ("[calendar.services]\nSt.Tropez = 30", "needs .?quotes"),
        ("[hours]\nweekdays = 9-17\n", 'in "quotes"'),
        ("transfer = True", "true or false"),
        ('database = "C:\\data"', "single quotes"),
        ('langauge = "nl"', "Did you mean language"),
        ('[calendar]\ntimezone = "UTC"', "above the first"),
        ('region = "Holland"', "two letters"),
        ('redis_url = "hunter2@localhost"', "must start with redis://"),
        ("name = Clinic", "line 1"),
        ("name = “Clinic”", "straight quotes"),
        ("[[tools]]", "single brackets"),
        ('[tools.check]\ndescripton = "A"', "Did you mean description"),
        ('name = "é"'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_mistake_names_the_key_and_the_fix(load, toml, message):
    with pytest.raises(SettingsError, match=message) as raised:
        load(toml)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("line", ["TOKEN: hunter2", "TOKEN='hunter2", "TOKEN=“hunter2”", "hunter2"])
def test_no_line_of_the_env_file_is_skipped_or_misread(load, line):
    with pytest.raises(SettingsError, match="line 2") as raised:
        load(dotenv=f"A=1\n{line}\n")
    assert "hunter2" not in str(raised.value)


def test_any_sentence_can_be_reworded_without_python(deploy):
    box = Toolbox()

    @box.read()
    def greet(call: Call, name: str) -> str:
        """Greet."""
        return call.say("greeting.hello", name=name)

    toml = '[wording.en]\nask.name = "Who is this?"\ngreeting.hello = "Hello {name}."'
    call = deploy(box, toml).call()
    assert call.ask("greet").text == "Who is this?"
    assert call.ask("greet", name="Eva").text == "Hello Eva."


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('[wording.en]\nwhen.past = "It is {date}."', "there is no {date} here"),
        ('[wording.en]\nwhen.past = "It is {today"', "wording.en.when.past"),
        ('[wording.en]\nwhen.pats = "Too late."', "Did you mean when.past"),
        ('language = "Dutch"', "not one of de, en"),
    ],
)
def test_a_rewording_that_cannot_be_said_stops_start_up(deploy, toml, message):
    with pytest.raises(SettingsError, match=message):
        deploy(Toolbox(), toml)


@pytest.mark.parametrize(
    ("key", "typed", "meant"),
    [
        *[
            ("hold_minutes", typed, 90)
            for typed in (90, "90", "1h30", "1,5 uur", "1:30", "PT1H30M")
        ],
        ("hold_minutes", "1 hour and 30 minutes", 90),
        ("hold_minutes", "1 month", 30 * 24 * 60),
        ("retention_days", "2 weeks", 14),
        ("retention_days", "1 Year", 365),
        ("console.session_hours", "30 min", 0.5),
        ("verification.window_hours", "2d", 48),
        ("calendar.notice_minutes", "1 month", 30 * 24 * 60),
        ("calendar.horizon_days", "6 months", 180),
    ],
)
def test_a_length_of_time_takes_any_unit(load, key, typed, meant):
    assert attrgetter(key)(load(f"{key} = {typed!r}")) == meant


def test_a_duration_without_a_unit_in_its_name_needs_one_in_its_value():
    read = TypeAdapter(Duration).validate_python
    assert (read("24h"), read(0)) == (timedelta(days=1), timedelta())
    with pytest.raises(ValueError, match="give 24 a unit"):
        read(24)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("19:00-1:00", "19:00-01:00"),
        ("11-14, 10pm-2am", "11:00-14:00 22:00-02:00"),
        ("10:00-02:00", "10:00-02:00"),
        ("6pm-12", "18:00-23:59"),
        ("5-23", "05:00-23:00"),
        ("5-11am", "05:00-11:00"),
        ("5pm-11", "17:00-23:00"),
        ("2:30-6", "14:30-18:00"),
        ("9 bis 12 Uhr / 13 bis 17 Uhr", "09:00-12:00 13:00-17:00"),
        ("9-12 13-17", "09:00-12:00 13:00-17:00"),
        ("24 hours", "00:00-23:59"),
        ("gesloten", ""),
    ],
)
def test_hours_are_read_as_meant(load, typed, meant):
    spans = load(f'hours.weekdays = "{typed}"').hours.usual(0)
    assert " ".join(f"{start:%H:%M}-{end:%H:%M}" for start, end in spans) == meant


def test_a_night_belongs_to_the_day_on_which_it_begins(load):
    hours = load('[hours]\nweekdays = "closed"\nfriday = "19:00-1:00"\nclosed = 2027-03-06').hours
    moments = [
        datetime(2027, 3, day, hour, 30, tzinfo=UTC)
        for day, hour in [(5, 0), (5, 23), (6, 0), (6, 1)]
    ]
    assert list(map(hours.is_open, moments)) == [False, True, True, False]
    assert Shifts().minutes_on(hours, date(2027, 3, 5)) == [(19 * 60, 25 * 60)]
    assert Shifts().minutes_on(hours, date(2027, 3, 6)) == []


def test_weekdays_outrank_daily(load):
    hours = load('[hours]\ndaily = "10-16"\nweekdays = "9-17"\n"Tues, Thurs" = "8-12"').hours
    assert [hours.usual(day)[0][0].hour for day in range(7)] == [9, 8, 9, 8, 9, 10, 10]


@pytest.mark.parametrize(
    "typed",
    [
        '"2-6 August"',
        '"Aug 2nd – Aug 6th, 2027"',
        '"2027-8-2 to 08-06"',
        '["02-08 to 06-08", "25-12"]',
        '"08-02..08-06, 12-25"',
        '["02.08.2027 to 06.08.2027", "25.12.2027"]',
    ],
)
def test_days_off_are_read_as_meant(load, typed):
    hours = load(f"hours.closed = {typed}").hours
    days = [date(2027, 1, 1) + timedelta(days=n) for n in range(350)]
    assert list(filter(hours.is_day_off, days)) == [date(2027, 8, day) for day in range(2, 7)]
