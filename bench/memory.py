"""Peak memory of gunicorn's web process and of the worker: python -m bench.memory [NAME ...]

Each deployment takes calls, and then staff open the console. A NAME is part of a row's name, or the
URL of a database in which the tables bench_parts and bench_leads may be made and dropped.
Exits with 1 if a process reaches 100 MB.
"""

import pickle
import sys
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryDirectory

from bench import articles, customer_table, tables
from bench.deployed import EXAMPLES, deployed, example
from bench.stage import resident_mb
from midcall.business.articles import Article
from midcall.features.sales.stored import StoredArticles
from midcall.rehearsal.script import Script, load_script
from midcall.tables import workbook_cells
from tests.waiting import until

LIMIT_MB = 100
ROWS = 100_000
PAGES = ["", "?q=anna", "attention", "history", "overview", "try"]
AGENDA = ["agenda", "agenda?view=week", "agenda/search?q=anna", "agenda/new", "agenda/hours"]


def peaks(on, *calls):
    server, worker = on.serve(), on.work()
    if sales := on.deployment.wiring.connectors.get("sales"):
        until(lambda: sales.sync.progress().finished_at)
    for each in calls:
        each()
    calls_only, get = resident_mb(server), on.browser()
    for page in PAGES + AGENDA * (b"/console/agenda" in get("")):
        get(page)
    return calls_only, resident_mb(server), resident_mb(worker)


def script(*steps, caller=None):
    """One call. A large list is read during its greeting."""
    greeting = {"event": "call.started", "pause_s": 6}
    call = {"caller": caller, "step": [greeting, *steps]}
    return Script.model_validate({"platform": "retell", "call": [call]})


def rehearsed(name):
    with deployed(example(name)) as on:
        return peaks(on, partial(on.play, load_script(EXAMPLES / name / "rehearsal.toml")))


def customers():
    """An export with twenty columns, 30 MB in all."""

    def fill(home):
        customer_table.write(home / "customers.csv", ROWS, other_columns=15)
        toml = f"{customer_table.SETTINGS}\n[customers]\nfile = 'customers.csv'"
        (home / "midcall.toml").write_text(toml)

    verify = {"tool": "verify_caller", "arguments": {"postcode": "1077 AB"}}
    with deployed(fill, stand_ins=False) as on:
        return peaks(on, partial(on.play, script(verify, caller="+31612000077")))


def catalogue():
    """The webshop. Only a few of the articles are in the stand-in."""
    with deployed(example("webshop")) as on:

        def extend():
            others = [
                Article(f"x{n}", name, f"A{n}") for n, name in enumerate(articles.names(ROWS))
            ]
            StoredArticles(on.deployment.store.database).put(others, 1)

        ask = {"tool": "check_stock", "arguments": {"article": "bolts"}, "status": "question"}
        return peaks(on, extend, partial(on.play, script(ask)))


def table(place):
    """It is read twice, as after a change: the old version answers while the new one is read."""
    rows = list(tables.parts(ROWS))
    number, name, *_ = rows[ROWS // 2]
    call = script(
        {"tool": "by_number", "arguments": {"number": number}},
        {"tool": "by_name", "arguments": {"part": name}},
    )
    with TemporaryDirectory() as folder, place(Path(folder)) as (settings, fill):
        toml = f"[tables.bench_parts]\npublic = true\nrefresh = '5s'\n{settings}\n{tables.TOOLS}"
        fill(rows)
        with deployed(lambda home: (home / "midcall.toml").write_text(toml), stand_ins=False) as on:
            ring = partial(on.play, call)
            return peaks(on, ring, partial(fill, rows[1:]), ring)


def workbook_opener():
    """The process in which a workbook is opened."""
    with TemporaryDirectory() as folder, tables.workbook(Path(folder)) as (_, fill):
        fill(tables.parts(ROWS))
        requests = [Path(folder, "parts.xlsx").read_bytes(), ("Sheet", None)]
        line = [sys.executable, "-P", workbook_cells.__file__]
        with Popen(line, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as process:
            process.stdin.write(b"".join(map(pickle.dumps, requests)))
            process.stdin.flush()
            while pickle.load(process.stdout):
                pass
            return resident_mb(process)


def main(names):
    urls = [name for name in names if "://" in name]
    cases = {
        each.parent.name: partial(rehearsed, each.parent.name)
        for each in sorted(EXAMPLES.glob("*/midcall.toml"))
    }
    cases |= {f"{ROWS:,} customers": customers, f"{ROWS:,} articles": catalogue}
    cases |= {
        f"{ROWS:,} rows, {name}": partial(table, place)
        for name, place in tables.places(urls).items()
    }
    wanted = [name.split(":")[0].lower() for name in names] or [""]
    most = 0
    print(f"{'Peak MB':28} web  with console  worker")
    for name, case in cases.items():
        if any(each in name.lower() for each in wanted):
            calls_only, web, worker = case()
            print(f"{name:27} {calls_only:4.0f} {web:13.0f} {worker:7.0f}", flush=True)
            most = max(most, web, worker)
    if any(each in "workbook" for each in wanted):
        print(f"Opening that workbook takes a process of {workbook_opener():.0f} MB")
    return most >= LIMIT_MB


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
