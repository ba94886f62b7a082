import pytest

from midcall import Toolbox
from midcall.settings import SettingsError

SAY = 'say = "Fine."\n'
NAME = SAY + 'arguments.name = "text"\n'
SENT = SAY + 'query.n = "{n}"\n'


@pytest.mark.parametrize(
    ("tool", "key", "fix"),
    [
        ("", "say", "add the sentence"),
        (SAY + 'method = "POST"', "kind", "whether it is a read"),
        (SAY + 'kind = "read"\nmethod = "DELETE"', "method", "so it is a write"),
        (SAY + 'system = "apl"', "system", "Did you mean api?"),
        (SAY + "after_call = true", "after_call", 'kind = "queued"'),
        (SAY + "sya = 1", "sya", "Did you mean say?"),
        (SAY + 'path = "https://other.example/x"', "path", "what follows the system's URL"),
        (NAME + 'path = "/x?name={name}"', "path", "move parameters to query"),
        (NAME + 'path = "/x/{nmae}"', "path", "Did you mean name?"),
        (NAME + 'path = "/x/{name.__class__}"', "path", "there is no"),
        (NAME + "query.filter = \"Name eq '{name}'\"", "query", "{name:odata}"),
        (NAME + 'headers.X-Name = "{name}"', "headers", "cannot hold {name}"),
        (NAME, "arguments.name", "never sent"),
        (SAY + 'path = "/{n}"\narguments.n.optional = true', "path", "give it a default"),
        (SAY + 'query.key = "{write_key}"', "query", "there is no {write_key}"),
        (SAY + 'query.id = "{customer_id}"', "verified", "set it to true"),
        (SAY + "verified = true\npublic = true", "verified", "list of customers"),
        (SAY + 'owner = "customer"', "owner", "a read with verified = true"),
        (SAY + 'owner = "customer"\nverified = true', "not_found", "somebody else's record"),
        (SENT + 'arguments.n = "string"', "arguments.n.type", "'text'"),
        (
            SENT + 'arguments.n = { type = "integer", default = "x" }',
            "arguments.n.default",
            "integer",
        ),
        ('say = "{n}"\nquery.n = "{n}"\narguments.n.optional = true', "say", "no certain value"),
        ('say = "{x:loud}"\nfields.x = "x"', "say", "unknown form"),
        ('say.nl = "Goed."', "say", "add en"),
        ('say = { en = "Fine.", xx = "?" }', "say", "'xx' is not one of"),
        ('kind = "queued"\nsay = "{x}"\nfields.x = "x"', "say", "no certain value"),
        (SAY + 'fields.x = "$.a["', "fields.x", "not JMESPath"),
        (SAY + 'fields.x = "lenght(a)"', "fields.x", "no function lenght"),
        (SAY + 'fields.x = { pick = "x", type = "money" }', "fields.x", "currency"),
        (SAY + 'refused = "No."\nrefused_when = "ok == false"', "refused_when", "`true`"),
        (SAY + 'not_found = "No."', "not_found", "not_found_when or not_found_statuses"),
        ('kind = "queued"\ncheck = { path = "/all", found = "items" }', "check", "{write_key}"),
    ],
)
def test_a_mistake_in_a_tool_names_its_key_and_the_fix(declare, tool, key, fix):
    with pytest.raises(SettingsError) as raised:
        declare(tool)
    assert str(raised.value).startswith(f"Setting tools.it.{key}:")
    assert fix in str(raised.value)


@pytest.mark.parametrize(
    ("system", "key", "fix"),
    [
        ('auth = "bearer"\nsecret_env = "ABSENT"', "secret_env", "ABSENT is not set"),
        ('auth = "bearer"\nsecret_env = "hunter2"', "secret_env", "put its value in .env"),
        ('secret_env = "TOKEN"', "auth", "bearer, basic or header"),
        ('auth = "basic"\nsecret_env = "TOKEN"', "user", 'auth = "basic"'),
        ('auth = "bearer"\nsecret_env = "TOKEN"', "headers", "one line"),
        ('signing_secret_env = "TOKEN"', "signing_secret_env", "openssl rand"),
        ('url_env = "TOKEN"', "url", "either"),
    ],
)
def test_a_mistake_in_a_system_is_named_without_its_secret(declare, system, key, fix):
    with pytest.raises(SettingsError) as raised:
        declare(SAY, system, TOKEN="hunter2\nX: y")
    assert str(raised.value).startswith(f"Setting systems.api.{key}:")
    assert fix in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_a_key_must_be_an_argument(declare):
    with pytest.raises(SettingsError, match=r"tools\.it: .*'day' is not one of its arguments"):
        declare('kind = "queued"\nkey = "day"')


def test_a_python_tool_is_not_silently_replaced(deploy):
    box = Toolbox()

    @box.read()
    def it() -> str:
        """Do it."""

    with pytest.raises(SettingsError, match="rename or remove one"):
        deploy(box, '[tools.it]\ndescription = "Do it."')


@pytest.mark.parametrize("code", ["en", "nl"])
def test_a_rewording_of_its_sentence_is_checked_at_start_up(declare, code):
    with pytest.raises(SettingsError, match=rf"wording\.{code}\.tools\.it\.say.*{{absent}}"):
        declare(f'say = "Done."\n[wording.{code}]\ntools.it.say = "It is {{absent}}."')
