"""Break each guard on purpose, and see a test fail: `python -m tests.faults.mutants GROUP`.

A first pass notes which tests reach each mutant. Only those are run against it, and it is caught
by one that fails with it, passes without it, and fails with it again.
"""

import argparse
import gc
import json
import math
import re
import sys
import tempfile
import time
import tomllib
from collections import Counter, deque
from contextlib import closing
from multiprocessing.connection import wait
from pathlib import Path

import hypothesis
import pytest

from tests.faults.mutation import Switches
from tests.faults.trials import start, trial

ROOT = Path(__file__).parents[2]
PLAN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
HARMLESS = PLAN.pop("harmless")
# A mutant that outlives so many tests goes to the back of the queue.
TURN = 15
# The exit status when the time ran out.
UNSETTLED = 3


class Campaign:
    """A pytest plugin. All that it finds goes into `record`, from which a later run can go on."""

    def __init__(self, switches, mutants, record, jobs, until):
        self._switches, self._jobs, self._until = switches, jobs, until
        self.mutants = mutants
        self.caught = record.setdefault("caught", {})
        self.missed = record.setdefault("missed", {})
        self._survey = record.setdefault("survey", {})
        names = [mutant.name for mutant in mutants]
        if not set(names) <= set(record.get("surveyed", ())):
            record["surveyed"] = names
            self._survey.clear()
        self.is_complete = False

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            pytest.exit("The tests cannot be collected.")
        session.config.option.tbstyle = "native"  # The quickest, and nobody reads it.
        self._items = {item.nodeid: item for item in session.items}
        on_import = set(self._switches.reached)
        _warm()
        self._take_survey()
        # What runs only on import has run before any switch can be thrown.
        on_import -= {name for _, reached in self._survey.values() for name in reached}
        self.mutants = [each for each in self.mutants if each.name not in on_import]
        if self._has_time():
            self._hunt_all()
        self.is_complete = self._has_time()
        return True

    def _take_survey(self):
        while self._has_time() and (tests := [t for t in self._items if t not in self._survey]):
            for test, passed, seconds, reached in self._run(tests):
                if not (passed or self._passes(test)):
                    print(f"fails as it is: {test}", flush=True)
                    reached = set()
                self._survey[test] = seconds, sorted(reached)

    def _hunt_all(self):
        """Several at once, since most tests wait more than they compute."""
        names = (mutant.name for mutant in self.mutants if mutant.name not in HARMLESS)
        waiting = deque(name for name in names if self.caught.get(name) not in self._items)
        hunts = {}
        while hunts or (waiting and self._has_time()):
            if waiting and len(hunts) < self._jobs and self._has_time():
                name = waiting.popleft()
                self.caught.pop(name, None)
                if tests := self._likeliest(name):
                    hunts[start(self._hunt, name, tests[:TURN])] = name
                continue
            for pipe in wait(hunts):
                name, (catcher, missed) = hunts.pop(pipe), pipe.recv()
                self.missed[name] += missed
                if catcher:
                    self.caught[name] = catcher
                else:
                    waiting.append(name)

    def _hunt(self, name, tests):
        """The test that catches it, if any, and those that did not."""
        missed = []
        while self._has_time() and tests[len(missed) :]:
            for test, passed, *_ in self._run(tests[len(missed) :], name):
                if not passed and self._passes(test) and not self._passes(test, name):
                    return test, missed
                missed.append(test)
        return None, missed

    def _likeliest(self, name):
        """Quick tests go first, and those that have caught others in the same function."""
        place, missed = name.partition(":")[0], self.missed.setdefault(name, [])
        near = Counter(test for other, test in self.caught.items() if other.startswith(place))
        tests = [t for t in self._items if name in self._survey[t][1] and t not in missed]
        return sorted(tests, key=lambda test: self._survey[test][0] / (1 + 10 * near[test]))

    def _passes(self, test, broken=None):
        (outcome,) = self._run([test], broken)
        return outcome.passed

    def _run(self, tests, broken=None):
        items = [self._items[test] for test in tests]
        with closing(trial(items, self._switches, broken, self._patience_s)) as outcomes:
            for outcome in outcomes:
                yield outcome
                if not self._has_time():
                    return

    def _patience_s(self, test):
        return 3 + 3 * self._survey[test][0] if test in self._survey else 60

    def _has_time(self):
        return time.monotonic() < self._until


def _warm():
    """Load once what every fork would load for itself."""
    from midcall.speech import LANGUAGES, load_language
    from midcall.testing import Bench
    from tools import box

    with Bench(box, "[calendar]", {"MIDCALL_TIMEZONE": "Europe/Amsterdam"}) as bench:
        for code in LANGUAGES:
            bench.call(language=code).ask("free_slots", when="1 March")
            assert load_language(code).grammar
        bench.work()
    gc.collect()
    gc.freeze()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", choices=PLAN)
    parser.add_argument("--record", type=Path, help="a file to go on from, and to save in")
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop after about so long")
    parser.add_argument("--jobs", type=int, default=3, help="mutants at a time")
    options = parser.parse_args()
    until, group, path = time.monotonic() + options.seconds, PLAN[options.group], options.record
    record = json.loads(path.read_text()) if path and path.exists() else {}
    # A failure need not be made small.
    hypothesis.settings.register_profile("mutants", phases=[hypothesis.Phase.generate])
    hypothesis.settings.load_profile("mutants")
    paths = [f"midcall/{name}" for name in group["files"]]
    switches = Switches(ROOT, paths)
    mutants = [each for each in switches.mutants if re.search(group.get("only", ""), each.name)]
    if bare := set(paths) - {mutant.path for mutant in mutants}:
        sys.exit(f"{min(bare)} has no guard. If its code has moved, say where in mutants.toml.")
    campaign = Campaign(switches, mutants, record, options.jobs, until)
    with tempfile.TemporaryDirectory() as tempfile.tempdir:  # Killed tests leave their files.
        quiet = ["-pno:terminal", "-pno:cacheprovider", "-pno:faulthandler", "-o", "addopts="]
        tests = [str(ROOT / "tests" / name) for name in group["tests"]]
        pytest.main([*quiet, "--import-mode=importlib", *tests], [campaign])
    if path:
        path.write_text(json.dumps(record))
    left = [mutant for mutant in campaign.mutants if mutant.name not in campaign.caught]
    survivors = [mutant for mutant in left if mutant.name not in HARMLESS]
    for mutant in survivors if campaign.is_complete else ():
        print(f"line {mutant.line}, {len(campaign.missed[mutant.name])} tests: {mutant.name}")
    print(
        f"{options.group}: {len(campaign.mutants) - len(left)} caught,",
        f"{len(left) - len(survivors)} harmless, {len(survivors)}",
        "survived" if campaign.is_complete else "unsettled",
    )
    return bool(survivors) if campaign.is_complete else UNSETTLED


if __name__ == "__main__":
    sys.exit(main())
