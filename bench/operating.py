"""Start-up, commands and the console, small and large: python -m bench.operating [PART ...]

The parts are start, commands and pages. The small deployment is the plumber's example after its
rehearsal. The large one has a long record and a full agenda as well, and takes a minute to fill;
with `--keep FILE` its database is used again. Times are medians on the wall clock.
"""

import argparse
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

from bench import agenda, record
from bench.deployed import EXAMPLES, deployed, example, stop
from midcall.rehearsal.script import load_script

INVOCATIONS, STAFF, APPOINTMENTS = 200_000, 50, 20_000
KEY = "MIDCALL_SECRET_KEY=the same in each run, for a kept database\n"
COMMANDS = [
    "midcall --help",
    "midcall --version",
    "midcall init new-{fresh}",
    "flask calls list",
    "midcall calls list",
    "midcall calls list -q warranty",
    "midcall calls show {call}",
    "midcall calls export --since 1d",
    "midcall writes list",
    "midcall status",
    "midcall report last",
    "midcall inbox",
    "midcall appointments",
    "midcall tools",
    "midcall try opening_hours",
    "midcall export vapi --url https://voice.example.com",
    "midcall prompt",
    "midcall doctor",
    "midcall backup {fresh}.db",
    "midcall prune --yes",
    "midcall forget +31620000007 --yes",
]
PAGES = [
    "",
    "?q=warranty",
    "call?platform=vapi&id={call}",
    "attention",
    "history",
    "overview",
    "overview?period=month",
    "try",
    "transfers",
    "agenda?day=2027-03-09",
    "agenda?day=2027-03-09&view=week",
    "agenda/search?q=zoe+bos",
    "agenda/search?q=06+12000007",
    "agenda/1",
    "agenda/new",
    "agenda/hours",
]


def took_ms(work):
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def start(on, runs):
    for name, begin in {"gunicorn, until ready": on.serve, "The worker": on.work}.items():
        times = []
        for _ in range(runs):
            started = time.perf_counter()
            process = begin()
            times.append((time.perf_counter() - started) * 1000)
            stop(process)
        yield name, times


def commands(on, runs):
    def run(line):
        words = line.format(call=a_call(on), fresh=uuid4().hex).split()
        options = {"cwd": on.home, "env": on.env, "capture_output": True, "text": True}
        done = subprocess.run([sys.executable, "-m", *words], **options)
        # These two say by their exit code that no worker runs.
        if done.returncode > (words[1] in ("doctor", "status")):
            raise RuntimeError(f"{line}: {done.stderr}")

    for line in COMMANDS:
        yield line.partition(" --url")[0], [took_ms(lambda: run(line)) for _ in range(runs)]


def pages(on, runs):
    server, get = on.serve(), on.browser()
    for page in PAGES:
        path = page.format(call=a_call(on))
        yield f"/console/{page}", [took_ms(lambda: get(path)) for _ in range(runs + 2)]
    stop(server)


def a_call(on):
    return on.deployment.store.database.value("SELECT call_id FROM invocations ORDER BY id LIMIT 1")


def small(parts, runs):
    with deployed(example("plumber")) as on:
        processes = on.serve(), on.work()
        on.play(load_script(EXAMPLES / "plumber" / "rehearsal.toml"))
        for process in processes:
            stop(process)
        for part in parts:
            yield from part(on, runs)


def large(parts, runs, kept):
    staff = [f"Dr. Number {n}" for n in range(STAFF)]

    def fill(home):
        toml = (EXAMPLES / "plumber" / "midcall.toml").read_text().partition("[calendar]")[0]
        toml += f"[calendar]\nstaff = {staff}\nservices = {{ check-up = 30 }}\n"
        (home / "midcall.toml").write_text(f"{toml}[transfers.reception]\nphone = '07400 555123'")
        with (home / ".env").open("a") as secrets:
            secrets.write(KEY)
        if kept.exists():
            shutil.copy(kept, home / "midcall.db")

    with deployed(fill) as on:
        if not kept.exists():
            record.build(on.deployment, INVOCATIONS)
            agenda.fill(on.deployment, staff, APPOINTMENTS)
            with closing(on.deployment.store.database.connect()) as db:
                db.execute("VACUUM INTO ?", [str(kept)])
        for part in parts:
            yield from part(on, runs)


def main():
    known = {part.__name__: part for part in (start, commands, pages)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", default=list(known))
    parser.add_argument("--only", choices=["small", "large"])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    parts = [known[name] for name in options.parts]
    with TemporaryDirectory() as folder:
        kept = options.keep or Path(folder, "large.db")
        sizes = {"small": small(parts, options.runs), "large": large(parts, options.runs, kept)}
        for size in [options.only] if options.only else sizes:
            print(f"{size + ', ms':46} median   first")
            for name, times in sizes[size]:
                print(f"{name:46} {median(times):6.0f} {times[0]:7.0f}", flush=True)


if __name__ == "__main__":
    main()
