"""Microsoft 365 and Cal.com through Retell's route, small and large: python -m bench.calendars

The stand-in runs in another process, so the times are midcall's own CPU time. They are medians.
After each comes the number of requests to the calendar. What is read ahead between the steps of a
call is counted apart.
"""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from multiprocessing import get_context
from statistics import median
from time import process_time, time
from uuid import uuid4

from tabulate import tabulate

from midcall import platforms
from midcall.connectors.calcom.stand_in import CalDotCom, EventType
from midcall.connectors.microsoft.stand_in import Microsoft365
from midcall.testing import Bench
from midcall.toolbox.call import Invocation, Line
from tests.waiting import until_idle
from tools import box

TOMORROW = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)
CALLS = 7
HOURS = '[hours]\ndaily = "8-20"\n'


def taken(days):
    """Twenty half hours of each day, which leaves from six in the evening."""
    for day in range(days):
        yield from (TOMORROW + timedelta(days=day, hours=8 + n / 2) for n in range(20))


def microsoft(server, staff, days):
    for who in range(staff):
        calendar = server.add_mailbox(f"staff{who}@example.com")
        for start in taken(days):
            edges = {"start": start, "end": start + timedelta(minutes=30)}
            calendar.add(
                {k: {"dateTime": f"{t:%FT%T}", "timeZone": "UTC"} for k, t in edges.items()}
            )
    app = "".join(f"{key} = '{value}'\n" for key, value in server.settings().items())
    people = "".join(
        f"staff.{chr(65 + n)}.calendar = 'staff{n}@example.com'\n" for n in range(staff)
    )
    return f"[microsoft]\n{app}[calendar]\nkind = 'microsoft'\n{people}"


def calcom(server, staff, days):
    for who in range(staff):
        server.event_types[who + 1] = EventType(str(who))
        for start in taken(days):
            server.add_booking(who + 1, start)
    people = "".join(f"staff.{chr(65 + n)}.calendar = {n + 1}\n" for n in range(staff))
    account = (
        f"url = '{server.url}'\napi_key = '{server.api_key}'\nattendee_email = 'a@example.com'"
    )
    return f"[calendar]\nkind = 'cal.com'\n{account}\n{people}"


def serve(kind, fill, size, pipe):
    with kind() as server:
        pipe.send(fill(server, *size))
        while pipe.recv():
            pipe.send(len(server.requests))


@contextmanager
def stand_in(*arguments):
    """Gives its settings, and a function that counts its requests."""
    context = get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=serve, args=(*arguments, theirs))
    process.start()
    try:
        yield ours.recv(), lambda: ours.send(True) or ours.recv()
    finally:
        ours.send(False)
        process.join()


def measure(settings, count_requests):
    retell = platforms.load("retell")
    secret = retell.new_secret()
    variables = {retell.secret_variable: secret.ours, "MIDCALL_TIMEZONE": "UTC"}
    with Bench(box, HOURS + settings, variables) as bench:
        client = bench.app.test_client()

        def cost(call_id, tool, **arguments):
            invocation = Invocation(Line("retell", call_id), tool, arguments)
            path, headers, body = retell.compose(invocation, secret.theirs, time())
            before, started = count_requests(), process_time()
            response = client.post(path, headers=headers, data=body)
            spent_ms = (process_time() - started) * 1000
            assert response.headers["Midcall-Status"] == "ok", response.text
            requests = count_requests() - before
            until_idle(bench.deployment)
            return spent_ms, requests

        def call(number):
            call_id, day = uuid4().hex, (TOMORROW + timedelta(days=number)).date()
            six, seven = f"{day}T18:00", f"{day}T19:00"
            before, started = count_requests(), process_time()
            steps = [
                cost(call_id, "free_slots", when=str(day)),
                cost(call_id, "book_appointment", when=six, name="Eva Smit"),
                cost(call_id, "move_appointment", when=six, to=seven),
                cost(call_id, "cancel_appointment", when=seven),
            ]
            spent_ms, requests = map(sum, zip(*steps, strict=True))
            ahead_ms = (process_time() - started) * 1000 - spent_ms
            return [*steps, (ahead_ms, count_requests() - before - requests)]

        by_tool = zip(*map(call, range(CALLS)), strict=True)
        medians = (map(median, zip(*costs, strict=True)) for costs in by_tool)
        return [f"{ms:.1f} ms, {requests:.0f}" for ms, requests in medians]


if __name__ == "__main__":
    results = []
    # Cal.com's stand-in is too slow for more.
    for kind, fill, most_days in ((Microsoft365, microsoft, 180), (CalDotCom, calcom, 30)):
        for staff, days in ((1, 0), (8, most_days)):
            with stand_in(kind, fill, (staff, days)) as (settings, count_requests):
                figures = measure(settings, count_requests)
            results.append([fill.__name__, staff, staff * days * 20, *figures])
    headers = ["Calendar", "Staff", "Events", "free_slots", "book", "move", "cancel", "read ahead"]
    print(tabulate(results, headers, "github"))
