"""What callers wait in whole calls, with a 2.3 s Exact Online and a 0.8 s Google Calendar.

The shipped tools run in two gunicorn processes, and each step comes on a new connection. The
calls overlap. Verifying is no lookup here: it needs no request.
"""

import asyncio
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import load, ordinary_calls
from bench.ordinary_calls import EARLIER, ORDINARY, OTHERS
from bench.stage import OURS, stage
from midcall.clock import Clock
from midcall.connectors.exact.stand_in import ExactOnline
from midcall.connectors.google.stand_in import GoogleCalendar
from midcall.engine.deployment import Deployment
from midcall.settings import load_settings
from tests.exact.helpers import authorise, environment
from tools import box

ERP_S, CALENDAR_S, TALK_S = 2.3, 0.8, 3
CALLS_APART_S = 7
INSTANT_MS = 100
LOOKUPS = {"last_invoice", "invoice_status", "balance", "order_status"}
LOOKUPS |= {"free_slots", "list_appointments"}
STARTED = load.message("status-update", status="in-progress")


@contextmanager
def business():
    with ExitStack() as stack:
        exact, google = stack.enter_context(ExactOnline()), stack.enter_context(GoogleCalendar())
        ordinary_calls.fill(exact, google)
        key_file = google.save_key(Path(stack.enter_context(TemporaryDirectory()), "google.json"))
        settings = environment(exact) | {
            "MIDCALL_TIMEZONE": str(ordinary_calls.ZONE),
            "MIDCALL_SERVER_WORKERS": "2",
            "MIDCALL_CALENDAR_KIND": "google",
            "MIDCALL_CALENDAR_URL": google.url,
            "MIDCALL_CALENDAR_KEY_FILE": str(key_file),
            "MIDCALL_CALENDAR_ID": google.calendar_id,
        }
        on = stack.enter_context(stage(OURS.replace("bench.apps.ours", "app"), **settings))
        deployment = Deployment(box, load_settings(on.home, on.env), Clock())
        for chore in authorise(deployment, exact).chores:
            deployment.run_task(chore.run)
        deployment.close()
        load.run(*(play(on.port, call, talk_s=0) for call in EARLIER))
        time.sleep(1)  # What those calls had read ahead is not to be counted.
        exact.requests.clear()
        google.requests.clear()
        exact.latency_s, google.latency_s = ERP_S, CALENDAR_S
        yield on.port, exact, google


async def play(port, call, after_s=0, talk_s=TALK_S):
    """Each step's tool, and the milliseconds that it took."""
    call_id, waits = load.new_call_id(), []

    async def send(body):
        line = await load.Line.open(port)
        try:
            return await line.send(body.replace(b"PHONE", call.phone.encode()), call_id)
        finally:
            line.writer.close()

    await asyncio.sleep(after_s)
    if call.is_announced:
        await send(STARTED)
    for number, (tool, arguments, words) in enumerate(call.steps):
        await asyncio.sleep(talk_s)
        body = load.tool_message(tool, arguments).replace(b"t-CALL", b"%d-CALL" % number)
        reply, ms = await send(body)
        if words not in reply or "call you back?" in reply:
            raise RuntimeError(f"{call.title}, {tool}: {reply}")
        waits.append((tool, ms))
    return waits


async def play_all(calls, port, after_s):
    starts = (after_s + n * CALLS_APART_S for n in range(len(calls)))
    return await asyncio.gather(*map(partial(play, port), calls, starts))


def measure():
    # Each has its own server: together they would pass what may be read ahead in one minute.
    with business() as first, business() as second:
        sets = {"ordinary": (ORDINARY, *first), "other": (OTHERS, *second)}
        playing = [play_all(ORDINARY, first[0], 0), play_all(OTHERS, second[0], TALK_S / 2)]
        for name, played in zip(sets, load.run(*playing), strict=True):
            calls, _, exact, google = sets[name]
            steps = [step for waits in played for step in waits]
            lookups = [ms for tool, ms in steps if tool in LOOKUPS]
            yield (
                f"{len(calls)} {name} calls: {sum(ms < INSTANT_MS for ms in lookups)} of "
                f"{len(lookups)} lookups under {INSTANT_MS} ms, "
                f"{sum(ms for _, ms in steps) / 1000:.1f} s of waiting in {len(steps)} steps; "
                f"{len(exact.requests)} requests to Exact, "
                f"{len(google.requests)} to the calendar"
            )
            for call, waits in zip(calls, played, strict=True):
                yield f"  {call.title}: {', '.join(f'{tool} {ms:.0f}' for tool, ms in waits)}"
