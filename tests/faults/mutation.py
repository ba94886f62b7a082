"""Importing a file with a switch at each of its guards, so that any one can be broken at will.

A condition is forced true and false, each part of an `and` or `or` in it is left out, and so is
each `AND` clause of the file's SQL. The file on disk stays as it is, and so do other programs.
"""

import ast
import re
import sqlite3
import sys
from collections import Counter
from importlib.machinery import PathFinder, SourceFileLoader
from typing import NamedTuple

SWITCH = "__switch__"
_VALUE = r"(?:[:?]\w*+(?: [-+] [:?]?\w+)?|'\w*'|\([^()]*\)|NULL|\d+)(?! [-+])"
SQL_CLAUSE = re.compile(rf"(?<=\sAND )\+?[\w.]+ (?:=|<>|[<>]=?|IS(?: NOT)?|(?:NOT )?IN) {_VALUE}")
_OPERATOR = re.compile(r" (?:[=<>]|IS )")


class Mutant(NamedTuple):
    name: str
    """Without a line number, so that it outlasts an edit elsewhere in the file."""
    path: str
    line: int
    forced: bool


class Switches:
    """Those of some files, from their next import on."""

    def __init__(self, root, paths):
        self.mutants = []
        self.broken = None
        """The name of the mutant that is in force."""
        self.reached = set()
        """The mutants that would have changed a value so far."""
        self._code = {}
        for path in paths:
            tree = _Wiring(path, self.mutants).visit(ast.parse((root / path).read_text()))
            file = str(root / path)
            self._code[file] = compile(ast.fix_missing_locations(tree), file, "exec")
        sys.meta_path.insert(0, self)
        self._connect, sqlite3.connect = sqlite3.connect, self._connect_with_switch

    def find_spec(self, name, path, target=None):
        spec = PathFinder.find_spec(name, path, target)
        if not (spec and spec.origin in self._code):
            return None
        spec.loader = _Loader(name, spec.origin, self._code[spec.origin], self._switch)
        return spec

    def _connect_with_switch(self, *arguments, **options):
        connection = self._connect(*arguments, **options)
        connection.create_function(SWITCH, 2, self._switch)
        return connection

    def _switch(self, number, value):
        mutant = self.mutants[number]
        if bool(value) != mutant.forced:
            self.reached.add(mutant.name)
            if mutant.name == self.broken:
                return mutant.forced
        return value


class _Loader(SourceFileLoader):
    def __init__(self, name, path, code, switch):
        super().__init__(name, path)
        self._code, self._switch = code, switch

    def exec_module(self, module):
        setattr(module, SWITCH, self._switch)
        exec(self._code, vars(module))


class _Wiring(ast.NodeTransformer):
    def __init__(self, path, mutants):
        self._path, self._mutants = path, mutants
        self._function, self._seen = "", Counter()

    def visit_FunctionDef(self, node):
        outer, self._function = self._function, self._function or f" {node.name}"
        self.generic_visit(node)
        self._function = outer
        return node

    def visit_If(self, node):
        test, node.test = node.test, None
        self.generic_visit(node)
        node.test = self._forced(test, (True, False))
        return node

    visit_IfExp = visit_If

    def visit_comprehension(self, node):
        tests, node.ifs = node.ifs, []
        self.generic_visit(node)
        node.ifs = [self._forced(test, (True,)) for test in tests]
        return node

    def visit_Constant(self, node):
        def switched(clause):
            number = self._add(f"without AND {' '.join(clause[0].split())}", node.lineno, True)
            return f"{SWITCH}({number}, {clause[0]})"

        if isinstance(node.value, str):
            node.value = SQL_CLAUSE.sub(switched, node.value)
        return node

    def visit_JoinedStr(self, node):
        """A clause that has a name: `AND {_STANDS}`."""
        self.generic_visit(node)
        parts = [*node.values, ast.Constant("")]
        for before, part, after in zip(parts, parts[1:], parts[2:], strict=False):
            name = getattr(getattr(part, "value", None), "id", "")
            if not (name.isupper() and re.search(r"\sAND $", str(before.value))):
                continue
            if isinstance(after, ast.Constant) and not _OPERATOR.match(after.value):
                number = self._add(f"without AND {name}", node.lineno, True)
                before.value += f"{SWITCH}({number}, "
                after.value = f"){after.value}"
        node.values = parts
        return node

    def _forced(self, test, values):
        text, line = ast.unparse(test), test.lineno
        if isinstance(test, ast.BoolOp):
            # Leaving out each part is a finer break than forcing them all.
            idle = isinstance(test.op, ast.And)
            if idle in values:
                test.values = [self._forced(part, (idle,)) for part in test.values]
            values = [value for value in values if value != idle]
        else:
            test = self.visit(test)
        for value in values:
            number = ast.Constant(self._add(f"{text} -> {value}", line, value))
            test = ast.Call(ast.Name(SWITCH, ast.Load()), [number, test], [])
        return test

    def _add(self, change, line, forced):
        name = f"{self._path.removeprefix('midcall/')}{self._function}: {change}"
        self._seen[name] += 1
        name += f" ({self._seen[name]})" if self._seen[name] > 1 else ""
        self._mutants.append(Mutant(name, self._path, line, forced))
        return len(self._mutants) - 1
