"""Finding invocations and calls by number, tool, status, time and words."""

import heapq
import time
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import NamedTuple

from midcall.engine.deployment import Deployment
from midcall.record.terms import Terms, invocation_words, search_terms, words
from midcall.record.times import instant
from midcall.speech import caller_id
from midcall.store.records import CallRow, Logged, Records
from midcall.store.search import FAILED, Finder, Search, newest_id, unsettled_ids
from midcall.toolbox.reply import Status

STATUSES = [FAILED, *(status.value for status in Status)]
LONGEST = 200
POLL_S = 0.1


class BadSearch(Exception):
    """What was typed cannot be searched for. The message says what can."""


class Key(NamedTuple):
    """Names a call. An invocation that came without a call id stands alone, by its row."""

    platform: str
    call_id: str | None
    row_id: int | None = None


def understand(
    deployment: Deployment,
    *,
    caller: str = "",
    tool: str = "",
    status: str = "",
    since: str = "",
    until: str = "",
    text: str = "",
) -> Search:
    """A search from what a person typed."""
    if max(map(len, (caller, tool, status, since, until, text))) > LONGEST:
        raise BadSearch(f"A search is at most {LONGEST} characters.")
    number = caller_id(caller.strip(), deployment.settings.country)
    if caller and not number:
        raise BadSearch(f"{caller!r} is not a phone number. Give all of it, with its country code.")
    if status and status not in STATUSES:
        raise BadSearch(f"{status!r} is not a status. Choose from {', '.join(STATUSES)}.")
    if text.strip() and not words(text):
        raise BadSearch(f"{text!r} has no letters or digits to search for.")
    try:
        start = instant(since, deployment.now()) if since else None
        end = instant(until, deployment.now(), end=True) if until else None
    except ValueError as error:
        raise BadSearch(str(error)) from None
    if start is not None and end is not None and start >= end:
        raise BadSearch("The period ends before it starts.")
    return Search(number or "", tool.strip(), status, start, end, frozenset(words(text)))


class Results:
    """A row matches by itself, or through what is known of its call: the caller's number,
    the customer's name, the transcript and the summary."""

    def __init__(self, deployment: Deployment, search: Search) -> None:
        self._search = search
        self._terms = Terms(deployment.store)
        self._wanted = search_terms(search)
        self._records = Records(deployment.store.database)
        self._finder = Finder(deployment.store.database, search, self._terms.digests(self._wanted))

    def newest(self, most: int) -> list[Logged]:
        rows = {*islice(self._own(), most)}
        for call in islice(self._calls(invoked=True), most):
            rows.update(self._through(call))
        return heapq.nlargest(most, rows, key=attrgetter("at", "id"))

    def in_order(self) -> Iterator[Logged]:
        """Every match, in the order of the log."""
        ids = sorted(row.id for call in self._calls(invoked=True) for row in self._through(call))
        through_calls = filter(None, map(self._records.invocation, ids))
        rows = heapq.merge(self._own(newest_first=False), through_calls, key=attrgetter("id"))
        return (next(same) for _, same in groupby(rows, attrgetter("id")))

    def after(self, row_id: int) -> Iterator[Logged]:
        """What was logged since that row, oldest first."""
        return self._own(row_id, newest_first=False)

    def calls(self, most: int) -> list[Key]:
        """The calls with the newest matches, also those in which no tool was used."""
        search, latest = self._search, dict[Key, float]()
        for row in self._own():
            key = Key(row.platform, row.call_id, None if row.call_id else row.id)
            latest.setdefault(key, row.at)
            if len(latest) >= most:
                break
        only_time = not (search.words or search.caller or search.tool or search.status)
        calls = self._finder.latest_calls(most) if only_time else self._calls(invoked=False)
        for call in islice(calls, most):
            latest.setdefault(Key(call.platform, call.call_id), call.started_at)
        return heapq.nlargest(most, latest, key=latest.__getitem__)

    def _own(self, after_id: int = 0, newest_first: bool = True) -> Iterator[Logged]:
        indexed = self._finder.indexed(after_id, newest_first)
        rest = filter(self._has_words, self._finder.unindexed(after_id, newest_first))
        return chain(rest, indexed) if newest_first else chain(indexed, rest)

    def _calls(self, invoked: bool) -> Iterable[CallRow]:
        if self._search.words:
            rest = filter(self._has_terms, self._finder.unindexed_calls(invoked))
            indexed = self._finder.indexed_calls(invoked)
            return heapq.merge(rest, indexed, key=attrgetter("id"), reverse=True)
        return self._finder.calls_from_caller(invoked) if self._search.caller else ()

    def _through(self, call: CallRow) -> list[Logged]:
        """The agent repeats replies aloud, so a call's own matches stand for it if it has any."""
        rows = self._finder.of_call(call)
        return list(filter(self._has_words, rows)) or rows

    def _has_words(self, row: Logged) -> bool:
        return not self._search.words or self._search.words <= invocation_words(row)

    def _has_terms(self, call: CallRow) -> bool:
        log = self._records.invocations(call.platform, call.call_id)
        return self._wanted <= self._terms.of_call(call, log)


def follow(deployment: Deployment, search: Search, most: int) -> Iterator[Logged]:
    """The latest matches, and then each new one as soon as it has its reply. Never ends."""
    database = deployment.store.database
    seen, waiting = newest_id(database), set[int]()
    yield from (row for row in Results(deployment, search).newest(most)[::-1] if row.id <= seen)
    while True:
        after, newest = min(waiting, default=seen + 1) - 1, newest_id(database)
        unsettled = unsettled_ids(database, after)
        due = (waiting | set(range(seen + 1, newest + 1))) - unsettled
        yield from (row for row in Results(deployment, search).after(after) if row.id in due)
        seen, waiting = newest, {row_id for row_id in unsettled if row_id <= newest}
        time.sleep(POLL_S)
