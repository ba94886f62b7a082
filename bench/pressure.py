"""Many callers, a hung system, too many callers, and the deadline."""

from functools import partial

from bench import load
from bench.load import percentile
from bench.stage import resident_mb, stage

SLOW = ("slow_status", *load.READ[1:])
SECURE = ("secure_status", *load.READ[1:])
FAILURES = ("very busy", "taking too long", "can't reach")
HUNG = ("hung_status", {}, FAILURES[0])
PAID = load.READ[2]


def measure():
    yield "200 callers on a 300 ms system"
    yield steady("plain", SLOW)
    yield steady("over TLS", SECURE)
    yield steady("with 200 KB transcripts", SLOW, compose=partial(load.tool_message, turns=2000))
    yield from isolation()
    yield from overload("plain", SLOW)
    yield from overload("over TLS", SECURE)
    yield from deadlines()


def steady(name, job, **options):
    with stage() as on:
        (result,) = load.run(load.crowd(on.port, job, 200, 9, warm_s=3, **options))
        rate, added = result.rate / (200 / 0.3), percentile(result.ms[PAID], 0.99) - 300
        memory = f"{resident_mb(on.server):.0f} MB"
        return f"  {name}: {rate:.1%} of the ideal rate, {added:.1f} ms added at p99, {memory}"


def isolation():
    with stage() as on:
        (calm,) = load.run(load.crowd(on.port, SLOW, 50, 9))
        storm, _ = load.run(
            load.crowd(on.port, SLOW, 50, 9),
            load.crowd(on.port, HUNG, 400, 4, also=FAILURES, warm_s=6, pause_s=1),
        )
        before, after = (percentile(each.ms[PAID], 0.99) for each in (calm, storm))
        yield f"p99 beside 400 callers on a hung system: {before:.1f} to {after:.1f} ms"


def overload(name, job):
    with stage() as on:
        crowd = load.crowd(on.port, job, 1000, 6, also=FAILURES, warm_s=3, pause_s=0.3)
        (result,) = load.run(crowd)
        yield f"1,000 callers on a system capped at 200, {name}: {resident_mb(on.server):.0f} MB"
        for words, ms in result.ms.items():
            yield f"  {words!r}: {len(ms) / 6:.0f} a second, p99 {percentile(ms, 0.99):.0f} ms"
        (after,) = load.run(load.crowd(on.port, job, 16, 1, warm_s=0))
        yield f"  the second after: all answered, slowest {max(after.ms[PAID]):.0f} ms"


def deadlines():
    for fault in ("hang", "drip", "tls_stall", "spin"):
        with stage() as on:
            job = (fault, {"number": "1"}, FAILURES[1])
            (result,) = load.run(load.crowd(on.port, job, 1 if fault == "spin" else 4, 4, warm_s=0))
            ms = result.ms[FAILURES[1]]
            yield f"{fault}: at most {max(ms) - 500:.1f} ms past the deadline ({len(ms)} replies)"
