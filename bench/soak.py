"""Memory over a million invocations of reads and writes, with the worker running, over TLS."""

from bench import load
from bench.stage import resident_mb, stage

TOTAL = 1_000_000


def measure():
    with stage(tls=True) as on:
        worker, done, reported = on.python("bench.apps.ours"), 0, 0
        while done < TOTAL:
            jobs = (load.crowd(on.port, job, 8, 10, warm_s=0) for job in (load.READ, load.WRITE))
            done += round(sum(result.rate for result in load.run(*jobs)) * 10)
            if done >= reported:
                reported += TOTAL // 5
                web_mb, worker_mb = resident_mb(on.server), resident_mb(worker)
                yield f"{done:9,} invocations: web {web_mb:.1f} MB, worker {worker_mb:.1f} MB"
