"""Numbers to words, by the CLDR rules that a language's table names."""

import re
from decimal import Decimal
from functools import lru_cache

from unicode_rbnf import RbnfEngine

from midcall.speech.template import parse
from midcall.speech.text import Respelling, Table

# Past this a number is an identifier, not an amount, and is said digit by digit.
LARGEST = 10**12 - 1

_COUNT_MARK = re.compile(r"#(f\b)?")


def sayable(number: Decimal) -> Decimal:
    if not number.is_finite() or abs(number.adjusted()) > 100:
        raise ValueError(f"{number} is not a number that can be said")
    return number


class Numerals:
    """Says numbers, and fills the table's own patterns, whose values are words and numbers."""

    def __init__(self, table: Table) -> None:
        self._table = table["numbers"]
        self._engine = RbnfEngine.for_language(self._table["locale"])
        self.respell = Respelling(table.get("respell", ()))
        self.whole = lru_cache(maxsize=4096)(self._whole)

    def _whole(self, number: int, form: str = "") -> str:
        if number < 0:
            return self.put(self._table["minus"], number=self.whole(-number, form))
        if number > LARGEST:
            return self.digits(f"{Decimal(number):f}")
        rules = self._table["rules"]
        rule = rules.get(form, rules["plain"])
        words = self._engine.format_number(number, ruleset_names=[rule]).text
        return str(self._table.get("instead", {}).get(words, words))

    def digits(self, digits: str) -> str:
        return " ".join(self.whole(int(digit)) for digit in digits)

    def number(self, number: int | Decimal, form: str = "") -> str:
        if isinstance(number, int):
            return self.whole(number, form)
        if sayable(number) < 0:
            return self.put(self._table["minus"], number=self.number(number.copy_abs(), form))
        fraction = f"{number:f}".partition(".")[2].rstrip("0")
        if not fraction:
            return self.whole(int(number), form)
        return self.put(self._table["decimal"], whole=int(number), digits=self.digits(fraction))

    def count(self, number: int | Decimal, plural: str) -> str:
        """Choose from `one|many` or `none|one|many`; `#` is the number, `#f` its feminine."""
        *none, one, many = plural.split("|")
        wording = one if abs(number) in self._table["singular"] else many
        if none and number == 0:
            wording = none[0]

        def words(mark: re.Match[str]) -> str:
            said = self.number(number, "feminine" if mark[1] else "masculine")
            millions = 0 < abs(int(number)) <= LARGEST and number % 10**6 == 0
            return self.put(self._table["millions"], number=said) if millions else said

        return self.respell(_COUNT_MARK.sub(words, wording))

    def put(self, pattern: str, /, **values: str | int) -> str:
        said = []
        for literal, name, form in parse(pattern):
            value = values[name] if name else ""
            said += [literal, value if isinstance(value, str) else self.whole(value, form)]
        return "".join(said)
