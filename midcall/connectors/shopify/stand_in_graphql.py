"""Enough GraphQL for one query: variables, arguments and aliases, but no fragments or mutations."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from midcall.sandbox.messages import Json
from midcall.sandbox.tokens import TokenQueue

# Type name to field name to (the field's type, or None for a scalar; its arguments).
Schema = Mapping[str, Mapping[str, tuple[str | None, tuple[str, ...]]]]

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|#.*|-?\w+|[^\s,]')


class QueryError(Exception):
    """A query is refused. `entry` goes in the reply's `errors`."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.entry = {"message": message, "extensions": {"code": code}}


@dataclass
class Field:
    alias: str
    name: str
    arguments: Json
    fields: list["Field"]


class Query:
    """Parses the text and checks it against the schema; `fields` is the top selection."""

    def __init__(self, text: str, variables: Json, schema: Schema) -> None:
        self._tokens = TokenQueue(token for token in _TOKEN.findall(text) if token[0] != "#")
        self._schema = schema
        self._variables: Json = {}
        self._used: set[str] = set()
        if self._tokens.take("query"):
            if self._tokens and self._tokens[0].isidentifier():
                self._name()
            if self._tokens.take("("):
                while not self._tokens.take(")"):
                    self._declare(variables)
        self.fields = self._selection("QueryRoot")
        if self._tokens:
            raise self._unexpected()
        if unused := sorted(self._variables.keys() - self._used):
            raise QueryError(f"Variable ${unused[0]} is declared but not used", "variableNotUsed")

    def _declare(self, given: Json) -> None:
        self._expect("$")
        name = self._name()
        self._expect(":")
        kind, required = self._name(), self._tokens.take("!")
        value = given.get(name, self._value() if self._tokens.take("=") else None)
        expected = {"Int": int, "Boolean": bool}.get(kind, str)
        if type(value) is not expected and (required or value is not None):
            raise QueryError(f"Variable ${name} of type {kind} is invalid", "INVALID_VARIABLE")
        self._variables[name] = value

    def _selection(self, kind: str) -> list[Field]:
        self._expect("{")
        fields = [self._field(kind)]
        while not self._tokens.take("}"):
            fields.append(self._field(kind))
        return fields

    def _field(self, parent: str) -> Field:
        alias = self._name()
        name = self._name() if self._tokens.take(":") else alias
        if name not in self._schema[parent]:
            raise QueryError(f"Field '{name}' doesn't exist on type '{parent}'", "undefinedField")
        kind, accepted = self._schema[parent][name]
        arguments = {}
        if self._tokens.take("("):
            while not self._tokens.take(")"):
                argument = self._name()
                if argument not in accepted:
                    message = f"Field '{name}' doesn't accept argument '{argument}'"
                    raise QueryError(message, "argumentNotAccepted")
                self._expect(":")
                arguments[argument] = self._value()
        if bool(kind) != (bool(self._tokens) and self._tokens[0] == "{"):
            message = f"Field '{name}' must {'' if kind else 'not '}have a selection"
            raise QueryError(message, "selectionMismatch")
        return Field(alias, name, arguments, self._selection(kind) if kind else [])

    def _value(self) -> Any:
        if self._tokens.take("$"):
            name = self._name()
            if name not in self._variables:
                raise QueryError(f"Variable ${name} is not declared", "variableNotDefined")
            self._used.add(name)
            return self._variables[name]
        try:
            value = json.loads(self._tokens[0])
        except (ValueError, IndexError):
            return self._name()  # a member of an enum
        self._tokens.popleft()
        return value

    def _name(self) -> str:
        if not self._tokens or not self._tokens[0].isidentifier():
            raise self._unexpected()
        return str(self._tokens.popleft())

    def _expect(self, token: str) -> None:
        if not self._tokens.take(token):
            raise self._unexpected()

    def _unexpected(self) -> QueryError:
        found = self._tokens[0] if self._tokens else "end of query"
        return QueryError(f"syntax error, unexpected {found}", "PARSE_ERROR")


def select(value: Any, fields: list[Field]) -> Any:
    """Pick the fields from plain data. A function in the data is called with the arguments."""
    if value is None or not fields:
        return value
    if isinstance(value, list):
        return [select(item, fields) for item in value]
    picked = {}
    for field in fields:
        child = value.get(field.name)
        if callable(child):
            child = child(field.arguments)
        elif isinstance(child, list):
            child = child[: field.arguments.get("first")]
        picked[field.alias] = select(child, field.fields)
    return picked
