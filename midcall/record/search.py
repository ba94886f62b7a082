"""Finding invocations and calls by number, tool, status, time and words."""

import heapq
import math
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import chain, groupby, islice, takewhile
from operator import attrgetter
from typing import NamedTuple

from midcall.engine.deployment import Deployment
from midcall.record.outcomes import unmet
from midcall.record.terms import Terms, invocation_words, search_terms, words
from midcall.record.times import instant
from midcall.speech import caller_id
from midcall.store.records import ChangedCall, Logged, Records
from midcall.store.search import (
    ANY_CAUSE,
    FAILED,
    LAST_ID,
    WRONG,
    Finder,
    FoundCall,
    Search,
    newest_id,
    unsettled_ids,
)
from midcall.toolbox.reply import Status
from midcall.translation import _

STATUSES = [FAILED, WRONG, *(status.value for status in Status)]
LONGEST = 200
POLL_S = 0.1
# The index is only about in the order of starts. Sorting the same number for each page keeps
# every call on one of them.
CANDIDATES = 501


class BadSearch(Exception):
    """What was typed cannot be searched for. The message says what can."""


class Key(NamedTuple):
    """Names a call. An invocation that came without a call id stands alone, by its row."""

    platform: str
    call_id: str | None
    row_id: int | None = None


def clean(typed: str) -> str:
    """Without what a paste brings along unseen, and with plain dashes, digits and spaces."""
    plain = {"Cf": "", "Pd": "-"}
    letters = unicodedata.normalize("NFKC", typed.replace("−", "-"))
    return " ".join("".join(plain.get(unicodedata.category(c), c) for c in letters).split())


def understand(
    deployment: Deployment,
    *,
    caller: str = "",
    tool: str = "",
    status: str = "",
    since: str = "",
    until: str = "",
    text: str = "",
    cause: str = "",
) -> Search:
    """A search from what a person typed."""
    if max(map(len, (caller, tool, status, since, until, text))) > LONGEST:
        raise BadSearch(_("A search is at most %(most)s characters.", most=LONGEST))
    caller, text = clean(caller), clean(text)
    number = caller_id(caller, deployment.settings.country)
    if caller and not number:
        raise BadSearch(f"{caller!r} is not a phone number. Give all of it, with its country code.")
    if status and status not in STATUSES:
        raise BadSearch(f"{status!r} is not a status. Choose from {', '.join(STATUSES)}.")
    if text.strip() and not words(text):
        raise BadSearch(_("%(typed)s has no letters or digits to search for.", typed=repr(text)))
    try:
        start = instant(since, deployment.now()) if since else None
        end = instant(until, deployment.now(), end=True) if until else None
    except ValueError as error:
        raise BadSearch(str(error)) from None
    if start is not None and end is not None and start >= end:
        raise BadSearch(_("The period ends before it starts."))
    return Search(number or "", tool.strip(), status, start, end, frozenset(words(text)), cause)


class Results:
    """A row matches by itself, or through what is known of its call: the caller's number,
    the customer's name, the transcript, the summary and the call's other invocations."""

    def __init__(self, deployment: Deployment, search: Search) -> None:
        self._search = search
        self._terms = Terms(deployment.store)
        self._wanted = search_terms(search)
        # A row that is not indexed yet is met twice: by itself, and in its call.
        self._lacking = lru_cache(2048)(lambda row: search.words - invocation_words(row))
        self._records = Records(deployment.store.database)
        self._finder = Finder(deployment.store.database, search, self._terms.digests(self._wanted))

    def newest(self, most: int) -> list[Logged]:
        rows = {*islice(self._own(), most)}
        for call in self._with_rows(most):
            rows.update(self._through(call))
        return heapq.nlargest(most, rows, key=attrgetter("at", "id"))

    def in_order(self) -> Iterator[Logged]:
        """Every match, in the order of the log."""
        ids = sorted(row.id for call in self._with_rows(LAST_ID) for row in self._through(call))
        through_calls = filter(None, map(self._records.invocation, ids))
        rows = heapq.merge(self._own(newest_first=False), through_calls, key=attrgetter("id"))
        return (next(same) for _id, same in groupby(rows, attrgetter("id")))

    def after(self, row_id: int) -> Iterator[Logged]:
        """What was logged since that row, oldest first."""
        return self._own(row_id, newest_first=False)

    def calls(self, most: int) -> list[Key]:
        """The matching calls that started last, also those in which no tool was used."""
        return newest_first(self.starts(max(most, CANDIDATES)))[:most]

    def starts(self, most: int = CANDIDATES) -> dict[Key, float]:
        """At least so many of the newest matching calls, if there are, each with its start."""
        indexed = (
            list(islice(self._finder.indexed_calls(invoked=False), most))
            if self._wanted
            else self._finder.latest_calls(most)
        )
        changed = {call[:2] for call in self._pending_calls}
        indexed = [call for call in indexed if call[:2] not in changed]
        pending = islice(self._pending(invoked=False), most)
        found = {
            Key(call.platform, call.call_id): call.started_at for call in chain(indexed, pending)
        }
        if self._search.cause or not self._finder.any_without_id():
            return found
        oldest = min(found.values()) if len(found) >= most else -math.inf
        recent = takewhile(lambda row: row.at >= oldest, self._own())
        alone = islice((row for row in recent if row.call_id is None), most)
        return found | {Key(row.platform, None, row.id): row.at for row in alone}

    def among(self, keys: Iterable[Key]) -> dict[Key, float]:
        """Those of these calls that have the time, tool, status and cause, each with its start."""
        found = {}
        for key in keys:
            call = key.platform, key.call_id or ""
            row, log = self._records.call(*call), self._records.invocations(*call)
            times = [*([row.started_at] if row else []), *(each.at for each in log)]
            if times and self._fits(FoundCall(*call, min(times)), invoked=False):
                found[key] = min(times)
        return found

    def _own(self, after_id: int = 0, newest_first: bool = True) -> Iterator[Logged]:
        indexed = self._finder.indexed(after_id, newest_first)
        rest = filter(self._has_words, self._finder.unindexed(after_id, newest_first))
        return chain(rest, indexed) if newest_first else chain(indexed, rest)

    def _with_rows(self, most: int) -> Iterator[FoundCall]:
        """The calls through which an invocation can match that does not by itself."""
        if self._search.words or self._search.caller or self._search.status == WRONG:
            yield from islice(self._pending(invoked=True), most)
            yield from islice(self._finder.indexed_calls(invoked=True), most)

    @cached_property
    def _pending_calls(self) -> list[ChangedCall]:
        return self._records.pending_calls()

    def _pending(self, invoked: bool) -> Iterator[FoundCall]:
        """The matching calls that the index does not have as they are now, newest first."""
        for call in self._pending_calls:
            found = FoundCall(call.platform, call.call_id, call.started_at)
            is_theirs = self._search.caller in ("", call.caller)
            if is_theirs and self._call_has_words(found) and self._fits(found, invoked):
                yield found

    def _call_has_words(self, call: FoundCall) -> bool:
        log = self._records.invocations(*call[:2]) if self._search.words else []
        lacking = self._search.words.intersection(
            *(self._lacking(row) for row in log if row.source != "ahead")
        )
        return not lacking or lacking <= self._terms.of_call(self._records.call(*call[:2]), [])

    def _fits(self, call: FoundCall, invoked: bool) -> bool:
        """As `Finder` asks of an indexed call, apart from words and caller."""
        search = self._search
        in_time = (search.since or -math.inf) <= call.started_at < (search.until or math.inf)
        by_row = invoked or search.tool or search.status or (self._wanted and not in_time)
        if not (self._finder.of_call(*call[:2]) if by_row else in_time):
            return False
        if not search.cause:
            return True
        cause = unmet(self._records.invocations(*call[:2]))
        return cause is not None and search.cause in (ANY_CAUSE, cause)

    def _through(self, call: FoundCall) -> list[Logged]:
        """The agent repeats replies aloud, so a call's own matches stand for it if it has any."""
        rows = self._finder.of_call(*call[:2])
        return list(filter(self._has_words, rows)) or rows

    def _has_words(self, row: Logged) -> bool:
        return not (self._search.words and self._lacking(row))


def newest_first(starts: Mapping[Key, float]) -> list[Key]:
    """In an order that is the same each time, also for calls that started together."""
    return sorted(starts, key=lambda k: (starts[k], k.call_id or "", k.row_id or 0, k.platform))[
        ::-1
    ]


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
