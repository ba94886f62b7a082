"""Seeded odd input, and a loop that tries a property on it."""

import json
import random
import re
import signal
import traceback
from itertools import islice

import pytest

SIGNS = [*"0123456789 +-.,:;/@#*()<>{}[]%_=&?'\"\\TZx\t\r\n\x00\u202e\u0301\xa0٣²½ßİﬁ१😀€"]
FIGURES = ["00", "-1", "13", "24", "31", "60", "99", "1e999", "nan", "inf", "9" * 19, "9" * 40]
STAMPS = ["0001-01-01", "9999-12-31", "2027-02-29", "2027-03-28", "T00:00", "T23:59:60", "+23:59"]
ODD = [*SIGNS, *FIGURES, *STAMPS, "sip:", "tel:"]
VALUES = [None, True, 0, -1, 1.5, 1e308, 2**63, "", " ", [], [None], [{}], {}, {"a": []}]
# Far above what any input needs. It is processor time, which a busy machine does not stretch.
HANG_S = 3

_PIECE = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)


class Hang(BaseException):
    """No `except Exception` in the product swallows it."""


class Fuzzer(random.Random):
    def __init__(self, seed, times):
        super().__init__(seed)
        self._times = times

    def check(self, holds, make, count):
        """Try `holds` on `count` inputs from `make`, or on `--times` as many.

        Gives the share of them for which it returned something, to show that not all were refused.
        """
        failures, taken, count = {}, 0, count * self._times
        previous = signal.signal(signal.SIGPROF, _hang)
        for given in islice(iter(make, Hang), count):
            signal.setitimer(signal.ITIMER_PROF, HANG_S)
            try:
                taken += bool(holds(given))
            except (Exception, Hang) as error:
                frames = traceback.extract_tb(error.__traceback__)
                place = [frame for frame in frames if "site-packages" not in frame.filename][-1]
                report = f"{given!r:.600}\n{''.join(traceback.format_exception(error, limit=-6))}"
                failures.setdefault((type(error), place.filename, place.lineno), report[:4000])
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
        if failures:
            pytest.fail("\n".join(failures.values()), pytrace=False)
        return taken / count

    def salad(self, *kinds):
        """A mixture of words of these kinds."""
        chosen = self.choices(kinds, k=self.choice([1, 1, 2, 2, 3, 4, 6, 30]))
        return self.choice(["", " ", " ", " "]).join(map(self.choice, chosen))

    def mangled(self, samples, longest=4000):
        """One of the samples with a few pieces dropped, replaced, added or repeated at length."""
        pieces = _PIECE.findall(self.choice(samples))
        for _ in range(self.choice([1, 1, 1, 2, 2, 4])):
            at, others = self.randint(0, len(pieces)), _PIECE.findall(self.choice(samples))
            start = self.randint(0, len(others))
            new = [[], [self.choice(ODD)], others[start : start + self.choice([1, 1, 3, 9])]]
            pieces[at : at + self.choice([0, 1, 1, 3])] = self.choice(new)
        if self.random() < 0.03:
            at = self.randint(0, len(pieces))
            run = "".join(pieces[at : at + self.choice([1, 1, 2, 4])]) or self.choice(ODD)
            pieces.insert(at, run * ((longest - len("".join(pieces))) // len(run)))
        return "".join(pieces)

    def spoiled(self, document, kept=()):
        """JSON with a few fields dropped, retyped or mangled.

        An address stays as it is. A field in `kept` is not mangled, since that would be a lie.
        """
        payload = json.loads(document)
        spots = [spot for spot in places(payload) if not _is_address(spot[0][spot[1]])]
        if not spots:
            return self.choice(VALUES)
        for container, key in self.sample(spots, min(len(spots), self.randint(1, 3))):
            if isinstance(container[key], str) and key not in kept and self.random() < 0.5:
                container[key] = self.mangled([container[key]])
            elif isinstance(container, dict) and self.random() < 0.3:
                del container[key]
            else:
                container[key] = self.choice(VALUES)
        return payload


def places(value):
    """Every (container, key) inside a payload."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


def _is_address(value):
    return isinstance(value, str) and "://" in value


def _hang(*_):
    raise Hang
