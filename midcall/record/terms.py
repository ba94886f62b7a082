"""What a row can be found by. The index holds keyed digests of these, never the words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from pydantic_core import from_json

from midcall.record.outcomes import went_wrong
from midcall.store.calls import load_customer
from midcall.store.records import CallRow, Logged
from midcall.store.search import FAILED, FAILURES, WRONG, Search
from midcall.store.store import Store

# Forty bits: among a million different words, one search in a million meets another's.
DIGEST_CHARS = 10

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile(r"[\u0300-\u036f]")


def words(text: str) -> set[str]:
    """Whole words, whatever their case and accents."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return set(_WORD.findall(text.casefold()))


def invocation_words(row: Logged) -> set[str]:
    given = [from_json(each) for each in {row.heard, row.arguments} if each]
    return words(" ".join([row.tool, *_values(given), row.reply, row.error or ""]))


def invocation_terms(row: Logged) -> set[str]:
    return invocation_words(row) | _labels(row)


def search_terms(search: Search) -> set[str]:
    """The terms that a row must all have to match."""
    terms = set(search.words)
    if search.caller:
        terms.add(search.caller)
    if search.tool or search.status:
        terms.add(f"{search.tool}/{search.status}")
    return terms


class Terms:
    """Makes a row's terms into digests under the deployment's key."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._digest = lru_cache(4096)(lambda term: store.vault.digest(term)[:DIGEST_CHARS])

    def digests(self, terms: Iterable[str]) -> str:
        """Sorted, so that nothing is left of the order in which they were said."""
        return " ".join(sorted(map(self._digest, terms)))

    def of_call(self, call: CallRow | None, log: Iterable[Logged]) -> set[str]:
        """Those of its invocations, and what else is known of it."""
        own = [invocation_terms(row) for row in log if row.source != "ahead"]
        if call is None:
            return set[str]().union(*own)
        said = [turn.text for turn in self._store.calls.transcript(call.transcript)]
        if call.summary:
            said.append(self._store.vault.unseal(call.summary))
        if customer := load_customer(call.customer):
            said.append(customer.name)
        return words(" ".join(said)).union([call.caller] if call.caller else [], *own)


def _labels(row: Logged) -> set[str]:
    """Each pairing of tool and status is one term: two common ones are slow to intersect."""
    statuses = ["", row.status, *[FAILED] * (row.status in FAILURES), *[WRONG] * went_wrong(row)]
    labels = {f"{tool}/{status}" for tool in ("", row.tool) for status in statuses} - {"/"}
    return labels | {row.caller} if row.caller else labels


def _values(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _values(inner)
    elif value is not None:
        yield str(value)
