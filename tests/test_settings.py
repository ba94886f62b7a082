import pytest

from midcall import Call, Toolbox, env
from midcall.settings import SettingsError, load_settings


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
    [('timezone = "europe/rome"', "IT"), ('\ufeffregion = "uk"\r\n', "GB"), ("", None)],
)
def test_the_country_follows_the_zone_unless_it_is_set(load, toml, country):
    assert load(toml).country == country


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('timezone = "Amsterdam"', r"timezone \(MIDCALL_TIMEZONE\).*Europe/Amsterdam"),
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


@pytest.mark.parametrize("line", ["TOKEN: hunter2", "TOKEN='hunter2", "TOKEN=“hunter2”"])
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
