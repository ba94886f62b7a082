"""How long the record takes to read when it is large.

    python -m bench.record --size 1000000 [--database /tmp/record.db]

It fills a database with ninety days of made-up calls, lets the worker's indexer catch up, logs a
further thousand invocations that stay unindexed, and times each listing and page in this process.
With `--database` the file is kept, and a second run only measures. Exits with 1 if any median is
over 100 ms.
"""

import argparse
import random
import statistics
import time
from contextlib import closing
from functools import partial
from itertools import islice
from uuid import NAMESPACE_OID, UUID, uuid5

import orjson

from bench.load import CALLERS, phone_number
from midcall import Toolbox
from midcall.console.links import sign_in_path
from midcall.record.indexer import Indexer
from midcall.record.search import Results, understand
from midcall.store import log, writes
from midcall.store.log import Entry
from midcall.store.search import newest_id
from midcall.store.writes import Write
from midcall.testing import Bench

LIMIT_MS = 100
DAYS = 90
UNINDEXED = 1000
RUNS = 7
REPLIES = {
    "verify_caller": "Thank you, I have found your details.",
    "last_invoice": "Your last invoice, for two hundred euros, was paid on the fourth of August.",
    "invoice_status": "That invoice is still open, and is due on the ninth of March.",
    "balance": "You owe ninety euros and seventy-five cents.",
    "order_status": "Your order was shipped on Monday and should arrive tomorrow.",
    "free_slots": "I have Thursday at ten, Thursday at two or Friday at nine.",
    "book_appointment": "You are booked for Thursday at ten in the morning.",
    "request_callback": "I will ask a colleague to call you back.",
}
WRITES = {"book_appointment": "confirmed", "request_callback": "queued"}
STATUSES = {"ok": 900, "question": 45, "refused": 30, "timeout": 15, "unavailable": 9, "error": 1}
TOPICS = ("delivery", "refund", "warranty", "repair", "address", "discount", "complaint", "quote")
SEARCHES = {
    "newest": {},
    "number": {"caller": "06 20000007"},
    "tool": {"tool": "balance"},
    "status": {"status": "error"},
    "any failure": {"status": "failed"},
    "tool and status, no match": {"tool": "balance", "status": "queued"},
    "a day long ago": {"since": "61d", "until": "60d"},
    "a day long ago, failures": {"since": "61d", "until": "60d", "status": "failed"},
    "common word": {"text": "invoice"},
    "rare word": {"text": "100007"},
    "absent word": {"text": "zebra"},
    "word in transcripts": {"text": "warranty"},
    "word in transcripts, long ago": {"text": "warranty", "since": "61d", "until": "60d"},
    "word in transcripts, status": {"text": "warranty", "status": "error"},
    "word and number": {"text": "invoice", "caller": "06 20000007"},
    "common words, never together": {"text": "paid shipped"},
    "common word, wrong tool": {"text": "paid", "tool": "balance"},
}
PAGES = (
    "/console/",
    "/console/?q=warranty",
    "/console/?q=0620000007",
    "/console/?page=20",
    "/console/call?platform=vapi&id={call_id}",
    "/console/attention",
    "/console/overview",
    "/console/overview?period=month",
    "/metrics",
)


def made_up_calls(vault, first, start, step_s):
    """Endless calls of four invocations, each with a transcript, as rows of the two tables."""
    chance, tools = random.Random(first), list(REPLIES)
    for number in range(first, 2**63):
        at, call_id = start + (number - first) * step_s, str(uuid5(NAMESPACE_OID, str(number)))
        caller, topic = phone_number(chance.randrange(CALLERS)), chance.choice(TOPICS)
        statuses = chance.choices(list(STATUSES), list(STATUSES.values()), k=4)
        entries = []
        for tool, status in zip(chance.sample(tools, 4), statuses, strict=True):
            given, took = f'{{"number":"{100_000 + number}"}}', chance.lognormvariate(6, 1.2)
            trace = {"system": "erp", "method": "GET", "path": f"/{tool}", "start_ms": 0.4}
            requests = orjson.dumps([trace | {"duration_ms": took, "status": 200, "error": None}])
            reply = REPLIES[tool] if status == "ok" else "I could not look that up just now."
            said = (status, "fresh", reply, round(took, 1), requests.decode(), None)
            entries.append(
                Entry(at, "vapi", call_id, None, caller, "en", tool, given, given, *said)
            )
        turns = [("agent", "Good morning, how can I help?"), ("caller", f"It is about a {topic}.")]
        yield entries, (call_id, caller, at, at, vault.seal(orjson.dumps(turns).decode()))


def store(db, entry):
    """Log an invocation, with the finished write that it made, if it made one."""
    if entry.tool not in WRITES or entry.status != "ok":
        return log.link(db, entry, None, None)
    line = (entry.platform, entry.call_id, entry.caller, entry.language)
    write = Write(*line, entry.tool, WRITES[entry.tool], entry.at, entry.at, None)
    write.state, write.told, write.arguments = "done", "outcome", entry.arguments
    write.intent = write.details = write.subjects = UUID(write.key).hex
    return log.link(db, entry, writes.insert(db, write).id, write.details)


def fill(deployment, size, start, end):
    database, calls = deployment.store.database, size // 4
    first = newest_id(database) // 4
    rows = islice(made_up_calls(deployment.store.vault, first, start, (end - start) / calls), calls)
    with closing(database.connect()) as db:
        db.execute("PRAGMA cache_size = -2000000")
        while batch := list(islice(rows, 100_000)):
            db.execute("BEGIN")
            for entries, _ in batch:
                for entry in entries:
                    store(db, entry)
            db.executemany(
                "INSERT INTO calls (platform, call_id, caller, started_at, ended_at, transcript)"
                " VALUES ('vapi', ?, ?, ?, ?, ?)",
                [call for _, call in batch],
            )
            db.execute("COMMIT")


def build(deployment, size):
    now = deployment.clock.time()
    fill(deployment, size, now - DAYS * 86400, now - 60)
    with closing(deployment.store.database.connect()) as db:
        # In one pass, since ninety days of the worker's small steps would take hours.
        db.executescript("PRAGMA cache_size = -2000000; UPDATE invocations SET filed = 1")
    started = time.perf_counter()
    Indexer(deployment).catch_up()
    print(f"Indexed {size / (time.perf_counter() - started):,.0f} invocations a second")


def timed(name, work):
    took_ms = []
    for _ in range(RUNS):
        started = time.perf_counter()
        found = work()
        took_ms.append((time.perf_counter() - started) * 1000)
    median = statistics.median(took_ms)
    print(f"{name:<52} {median:7.1f} {took_ms[0]:7.1f} {len(found):7}", flush=True)
    return median


def measure(bench):
    deployment, browser = bench.deployment, bench.app.test_client()
    browser.get(sign_in_path(deployment))

    def listing(typed, method, most):
        return method(Results(deployment, understand(deployment, **typed)), most)

    def page(path):
        response = browser.get(path, headers={"Authorization": "Bearer bench"})
        assert response.status_code == 200, response.status
        return response.data

    print(f"{'Milliseconds':<52}  median   first  rows or bytes")
    for name, typed in SEARCHES.items():
        yield timed(f"invocations: {name}", partial(listing, typed, Results.newest, 50))
        yield timed(f"calls: {name}", partial(listing, typed, Results.calls, 25))
    oldest = deployment.store.database.value("SELECT call_id FROM invocations ORDER BY id LIMIT 1")
    for path in PAGES:
        yield timed(path, partial(page, path.format(call_id=oldest)))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--size", type=int, default=1_000_000, help="logged invocations")
    parser.add_argument("--database", help="an absolute path at which to keep the file")
    options = parser.parse_args()
    env = {
        "MIDCALL_TIMEZONE": "Europe/Amsterdam",
        "MIDCALL_CONSOLE_PASSWORD": "only for the bench",
        "MIDCALL_METRICS_TOKEN": "bench",
        "MIDCALL_DATABASE": options.database or "",
    }
    with Bench(Toolbox(), env=env) as bench:
        database = bench.deployment.store.database
        if not newest_id(database):
            build(bench.deployment, options.size)
        Indexer(bench.deployment).catch_up()  # Another measurement may have added to a kept file.
        fill(bench.deployment, UNINDEXED, time.time() - 60, time.time())
        print(f"{newest_id(database):,} invocations, {database.path.stat().st_size / 1e6:,.0f} MB")
        slowest = max(measure(bench))
    print(f"The slowest median is {slowest:.0f} ms")
    raise SystemExit(slowest > LIMIT_MS)


if __name__ == "__main__":
    main()
