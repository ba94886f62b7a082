"""The part of OData 2 that Exact speaks.

Filters have `eq ne gt ge lt le`, `and`, `or`, `not`, brackets, and a few text functions; `contains`
and `like` do not exist. Literals are typed: `guid'…'`, `datetime'…'` without a zone, 32-bit
integers, and text with its quotes doubled. Text compares without regard to case. Dates go out as
`/Date(milliseconds)/`.
"""

import operator
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import UUID

from midcall.sandbox.messages import Refusal, Response
from midcall.sandbox.tokens import TokenQueue

Row = dict[str, Any]

GUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_DATETIME = r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d{1,7})?)?)?"
_TOKEN = re.compile(r"\w*'(?:[^']|'')*'|-?[\w.]+|\S")
_CONSTANTS = {"true": True, "false": False, "null": None}
_COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "gt", "ge", "lt", "le")}
# Name: number of text arguments, type of the result, function.
_FUNCTIONS: dict[str, tuple[int, type, Callable[..., Any]]] = {
    "substringof": (2, bool, lambda part, whole: part in whole),
    "startswith": (2, bool, str.startswith),
    "endswith": (2, bool, str.endswith),
    "trim": (1, str, str.strip),
    "tolower": (1, str, str.lower),
}


def error(status: int, message: str, **headers: str) -> Refusal:
    body = {"error": {"code": "", "message": {"lang": "", "value": message}}}
    return Refusal(Response.json(body, status, headers))


def encode(value: object) -> object:
    if isinstance(value, datetime):
        return f"/Date({round(value.timestamp() * 1000)})/"
    return value


def require_field(name: str, fields: Mapping[str, type]) -> str:
    if name not in fields:
        raise error(400, f"No property '{name}' exists in this type.")
    return name


def literal(token: str) -> tuple[type, Any] | None:
    """The type and value of a literal, or None if the token is something else."""
    if token in _CONSTANTS:
        return type(_CONSTANTS[token]), _CONSTANTS[token]
    if re.fullmatch(r"'.*'", token, re.DOTALL):
        return str, token[1:-1].replace("''", "'").lower()
    if match := re.fullmatch(f"guid'({GUID})'", token):
        return UUID, match[1].lower()
    if match := re.fullmatch(f"datetime'({_DATETIME})'", token):
        try:
            return datetime, datetime.fromisoformat(match[1]).replace(tzinfo=UTC)
        except ValueError:
            raise error(400, f"Unrecognized 'Edm.DateTime' literal {token}.") from None
    if match := re.fullmatch(r"(-?[0-9]{1,30})(L?)", token):
        if not match[2] and not -(2**31) <= int(match[1]) < 2**31:
            raise error(400, f"Unrecognized 'Edm.Int32' literal '{token}'.")
        return int, int(match[1])
    if re.fullmatch(r"-?[0-9]+\.[0-9]+", token):
        return float, float(token)
    return None


class _Term(NamedTuple):
    kind: type
    of: Callable[[Row], Any]


class Filter:
    """A parsed `$filter`: `matches(row)`, and the fields that it `names`."""

    def __init__(self, text: str, fields: Mapping[str, type]) -> None:
        self.names: set[str] = set()
        self._fields = fields
        self._tokens = TokenQueue(_TOKEN.findall(text))
        whole = self._either()
        self._expect("")
        self.matches = self._condition(whole)

    def _either(self) -> _Term:
        return self._joined("or", any, lambda: self._joined("and", all, self._comparison))

    def _joined(self, word: str, combine: Callable[..., bool], part: Callable[[], _Term]) -> _Term:
        terms = [part()]
        while self._tokens.take(word):
            terms.append(part())
        if len(terms) == 1:
            return terms[0]
        tests = [self._condition(term) for term in terms]
        return _Term(bool, lambda row: combine(test(row) for test in tests))

    def _comparison(self) -> _Term:
        left = self._operand()
        if not self._tokens or self._tokens[0] not in _COMPARISONS:
            return left
        name = self._tokens.popleft()
        right = self._operand()
        kinds = {left.kind, right.kind} - {type(None)}
        if len(kinds) > 1 and kinds != {int, float}:
            types = f"'{left.kind.__name__}' and '{right.kind.__name__}'"
            raise error(400, f"Operator '{name}' incompatible with operand types {types}.")

        def compare(row: Row) -> bool:
            pair = left.of(row), right.of(row)
            return (name in ("eq", "ne") or None not in pair) and _COMPARISONS[name](*pair)

        return _Term(bool, compare)

    def _operand(self) -> _Term:
        if self._tokens.take("("):
            inner = self._either()
            self._expect(")")
            return inner
        if self._tokens.take("not"):
            test = self._condition(self._operand())
            return _Term(bool, lambda row: not test(row))
        token = self._tokens.popleft() if self._tokens else ""
        if constant := literal(token):
            return _Term(constant[0], lambda row: constant[1])
        if not token.isidentifier():
            raise error(400, f"Syntax error in $filter at '{token}'.")
        if self._tokens.take("("):
            return self._call(token)
        self.names.add(require_field(token, self._fields))
        if self._fields[token] is str:
            return _Term(str, lambda row: row.get(token) and row[token].lower())
        return _Term(self._fields[token], lambda row: row.get(token))

    def _call(self, name: str) -> _Term:
        if name not in _FUNCTIONS:
            raise error(400, f"Unknown function '{name}'.")
        count, kind, function = _FUNCTIONS[name]
        terms = [self._operand()]
        while self._tokens.take(","):
            terms.append(self._operand())
        self._expect(")")
        if [term.kind for term in terms] != [str] * count:
            raise error(400, f"No applicable function found for '{name}' with these arguments.")
        return _Term(kind, lambda row: function(*(term.of(row) or "" for term in terms)))

    def _condition(self, term: _Term) -> Callable[[Row], Any]:
        if term.kind is not bool:
            raise error(400, "Expression of type 'System.Boolean' expected.")
        return term.of

    def _expect(self, token: str) -> None:
        found = self._tokens.popleft() if self._tokens else ""
        if found != token:
            raise error(400, f"Syntax error in $filter at '{found}'.")


def ordered(rows: list[Row], orderby: str, fields: Mapping[str, type]) -> list[Row]:
    for clause in reversed(orderby.split(",")):
        match = re.fullmatch(r"\s*(\w+)(?: +(asc|desc))?\s*", clause)
        if not match:
            raise error(400, f"Syntax error in $orderby at '{clause}'.")
        key = _nulls_first(require_field(match[1], fields))
        rows = sorted(rows, key=key, reverse=match[2] == "desc")
    return rows


def _nulls_first(name: str) -> Callable[[Row], tuple[bool, Any]]:
    return lambda row: (row.get(name) is not None, row.get(name))
