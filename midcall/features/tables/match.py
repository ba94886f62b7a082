"""A tool's `match`, and who may use it on a table that is not public."""

import re
from typing import NamedTuple

from midcall.declared.mistakes import mistake, mistakes_in
from midcall.declared.source import Outline
from midcall.declared.templates import Text
from midcall.features.tables.version import How, SearchKey
from midcall.speech.text import fold

_HOW: dict[str, How] = {
    **dict.fromkeys(("text", "name"), "name"),
    **dict.fromkeys(("day", "date", "past_date"), "day"),
    "phone": "phone",
    "email": "email",
}
_IDENTIFIERS = ("digits", "reference", "integer")
# The types that narrow a table down most come first.
_TELLING = ("owner", *_IDENTIFIERS, "phone", "email", "name", "text", "day", "date", "past_date")
# Headers, in six languages, of columns that say who somebody is or where to find them.
_PERSONAL = re.compile(
    r"name|naam|apellido|phone|telef|mobil|handy|cellul|mail|courriel|correo|ad+res|indirizzo"
    r"|direccion|street|straat|strasse|post(al)? ?code|code postal|codigo postal|postleit|birth"
    r"|geboor|geburt|naissance|nascita|nacimiento|iban|diagnos"
    r"|\b(pre|cog)?nom(e|bre)?\b|\b(tel|zip|plz|cap|dob|bsn|ssn)\b"
    r"|^(customer|cliente?|klant|kunde|pa[tcz]iente?|owner|eigenaar|tenant|huurder|contact)$"
)
# Any other column of text can hold whatever staff noted about somebody.
_STATUS = re.compile(r"\w*(status|statut)|(\w+ )?(status|state|stage|statut|etat|stato|estado)")


class Term(NamedTuple):
    """One column of `match`."""

    key: SearchKey
    template: Text
    type: str
    """Of the value in it: an argument's type, "owner" for the customer's id, or else "fixed"."""
    argument: str
    """The argument that is all of the template, if there is one."""
    optional: bool


def terms(tool: Outline) -> list[Term]:
    """The first is the one that rows are found by, and is never optional."""
    found = [_term(tool, column, template) for column, template in tool.given.match.items()]
    found.sort(key=lambda term: (term.optional, (*_TELLING, term.type).index(term.type)))
    if not found or found[0].optional:
        fix = 'say which row, by a value that is not optional: { Number = "{number}" }'
        raise mistake(f"{tool.key}.match", fix)
    return found


def require_privacy(tool: Outline, match: list[Term]) -> None:
    """Raise SettingsError unless a stranger hears only impersonal cells of a row they can name."""
    given, first = tool.given, match[0]
    if first.type == "owner":
        return
    personal = [
        field.pick
        for field in given.fields.values()
        if field.type in ("phone", "email") or _is_personal(field.pick)
    ]
    free_text = [
        field.pick
        for field in given.fields.values()
        if field.type == "text" and not (field.words or _STATUS.fullmatch(_plain(field.pick)))
    ]
    if given.verified:
        risk = "any verified caller would hear any customer's row"
    elif named := [term.argument for term in match if term.key.how == "name"]:
        risk = f'a search by name reads other rows out (is {named[0]} of type "reference"?)'
    elif first.type not in _IDENTIFIERS or _is_personal(first.key.column):
        risk = f"a stranger could find a row by its {first.key.column!r}"
    elif personal:
        risk = f"a stranger would hear the column {personal[0]!r}"
    elif free_text:
        risk = (
            f"a stranger would hear whatever staff write in the column {free_text[0]!r} "
            "(can its field have `words`, or a type?)"
        )
    else:
        return
    raise mistake(
        f"{tool.key}.match",
        f"{risk}. Keep callers to their own rows, with verified = true and a column that matches "
        f'"{{customer_id}}"; or, if anyone may hear them, set public = true in '
        f"[tables.{given.table}]",
    )


def _term(tool: Outline, column: str, written: str) -> Term:
    with mistakes_in(f"{tool.key}.match.{column}"):
        template = Text(written)
        template.check(tool.types, "body")
        name = min(template.names, default="")
        kind = "owner" if template.names == {"customer_id"} else tool.types.get(name, "fixed")
        if kind == "moment":
            raise ValueError('a row cannot be found by a moment; use type = "day"')
    is_alone = written == f"{{{name}}}"
    key = SearchKey(column, _HOW.get(kind, "code") if is_alone else "code")
    argument = name if is_alone and name in tool.given.arguments else ""
    return Term(key, template, kind, argument, bool(template.names & tool.optional))


def _is_personal(column: str) -> bool:
    return bool(_PERSONAL.search(_plain(column)))


def _plain(column: str) -> str:
    return fold(column).replace("_", " ")
