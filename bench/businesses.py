"""What callers wait at ten kinds of business: 2.3 s for Exact Online, 0.8 s for any other system.

Each call has a deployment of its own in this process, and comes as its platform signs it. So does
its start, which every platform reports for an agent that `midcall launch` made.
"""

import gc
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from bench.business_calls import BOOKED, UNSEEN, VARIED, book
from bench.ordinary_calls import ZONE
from bench.silence import CALENDAR_S, ERP_S, INSTANT_MS, TALK_S
from bench.stage import ROOT
from midcall import create_app, platforms
from midcall.rehearsal.local import ShiftedClock
from midcall.rehearsal.stand_ins import Sandbox
from midcall.sandbox.messages import Response
from midcall.sandbox.server import AnySystem
from midcall.settings import load_settings
from midcall.toolbox.call import Event, Invocation, Line
from tests.calendar import hosts
from tests.calendar.conftest import radicale
from tools import box

NOW = datetime(2027, 3, 1, 9, tzinfo=ZONE)
CALLS_AT_ONCE, CALLS_APART_S = 15, 0.5
NO_LOOKUPS = ("verify_caller", "book_appointment", "move_appointment", "cancel_appointment")
ZONED = f'timezone = "{ZONE}"\n'
SHOPS = {
    "exact": "[exact]\nredirect_uri = 'https://voice.example.com/exact'",
    "shopify": "[shopify]\n[hubspot]",
    "woocommerce": "[woocommerce]",
}
TABLES = {
    "sheets": 'sheet = "https://docs.google.com/spreadsheets/d/the-{name}-of-our-garage/edit"',
    "sql": 'sql = "sqlite://"',
}


class Business:
    def __init__(self, stack, call, caldav_port):
        self.call, self.platform = call, platforms.load(call.platform)
        self.secret, clock = self.platform.new_secret(), ShiftedClock()
        clock.start_at(NOW)
        home = Path(stack.enter_context(TemporaryDirectory()))
        shutil.copytree(ROOT / "examples/garage", home, dirs_exist_ok=True)
        sandbox, host = Sandbox(stack, home, clock, everything=True), None
        if call.business in SHOPS:
            toml = f"{ZONED}[sales]\n{SHOPS[call.business]}"
        elif call.business in (*TABLES, "url"):
            toml = garage(call.business, home, sandbox)
        else:
            host = calendar(call.business, clock, home, caldav_port)
            sandbox.start("calendar", host.server)
            sandbox.variables |= host.env
            staff = f"Noor = {{ {host.setting('smit')} }}\nTim = {{ {host.setting('jones')} }}"
            toml = f"{ZONED}[calendar]\n{host.toml}[calendar.staff]\n{staff}"
        (home / "midcall.toml").write_text(toml)
        if not host:
            sandbox.stand_in_for(home)
        env = sandbox.variables | {self.platform.secret_variable: self.secret.ours}
        self.app = create_app(box, sandbox.adapt(load_settings(home, env)), clock)
        self.deployment = deployment = self.app.extensions["midcall"].deployment
        stack.callback(deployment.close)
        sandbox.furnish(deployment)
        if host:
            host.fit(deployment.wiring)
            for days in range(0, 98, 2):
                host.add(f"{NOW + timedelta(days):%F}T12:00", 60, "smit")
            self.ask(Line(call.platform, uuid4().hex, call.phone or "+31655500000"), book(BOOKED))
        for chore in deployment.chores * 2:  # WooCommerce's articles take two pages.
            deployment.run_task(chore.run)
        deployment.rest(10)
        self.stand_ins = sandbox.stand_ins.values()
        for name, each in sandbox.stand_ins.items():
            each.latency_s = ERP_S if name == "exact" else CALENDAR_S
            each.requests.clear()

    def play(self, after_s):
        """Each step's tool and milliseconds, and if it is a lookup. A question back is none."""
        time.sleep(after_s)
        line, waits = Line(self.call.platform, uuid4().hex, self.call.phone), []
        start = Event("call.started", line.platform, line.call_id, line.caller)
        if (status := self.send(self.platform.compose_event, start)[0].status_code) >= 300:
            raise RuntimeError(f"{line.platform}: the start got {status}")
        for step in self.call.steps:
            time.sleep(TALK_S)
            status, ms = self.ask(line, step)
            is_lookup = step.tool not in NO_LOOKUPS and status != "question"
            waits.append((step.tool + " (timeout)" * (status == "timeout"), ms, is_lookup))
        return waits

    def ask(self, line, step):
        response, ms = self.send(self.platform.compose, Invocation(line, step.tool, step.arguments))
        status, said = response.headers["Midcall-Status"], self.platform.sentence(response.data)
        if status != "timeout" and (step.words not in said or "call you back?" in said):
            raise RuntimeError(f"{self.call.business}, {step.tool}: {said}")
        return status, ms

    def send(self, compose, message):
        sent = compose(message, self.secret.theirs, self.deployment.clock.time())
        started = time.perf_counter()
        response = self.app.test_client().post(sent.path, headers=sent.headers, data=sent.body)
        return response, (time.perf_counter() - started) * 1000


def calendar(kind, clock, home, caldav_port):
    if kind == "caldav":
        return hosts.CalDav(caldav_port, f"/{hosts.USER}")
    if kind == "google":
        host = hosts.Google(clock, home)
    else:
        host = {"microsoft": hosts.Microsoft, "cal.com": hosts.CalCom}[kind](clock)
    for each in (host.server, *getattr(host, "calendars", {}).values()):
        each.page_size = 250
    return host


def garage(kind, home, sandbox):
    """The example, with its repairs and prices in another place."""
    if kind == "url":
        files = AnySystem(lambda request: Response(200, (home / request.path[1:]).read_bytes()))
        place = f'url = "{sandbox.start("files", files).url}/{{name}}.csv"'
    else:
        place = TABLES[kind] + '\nsample = "{name}.csv"'
    toml = (home / "midcall.toml").read_text()
    return re.sub(r'file = "(repairs|prices).csv"', lambda m: place.format(name=m[1]), toml)


def measure():
    for name, calls in (("varied", VARIED), ("unseen", UNSEEN)):
        groups = (calls[n : n + CALLS_AT_ONCE] for n in range(0, len(calls), CALLS_AT_ONCE))
        yield from report(name, [each for group in groups for each in play(group)])


def play(calls):
    """Each call, with its waits and the number of its requests."""
    with ExitStack() as stack:
        port = stack.enter_context(radicale(Path(stack.enter_context(TemporaryDirectory()))))
        businesses = [Business(stack, call, port) for call in calls]
        gc.freeze()  # As the server does.
        starts = [n * CALLS_APART_S for n in range(len(calls))]
        with ThreadPoolExecutor(len(calls)) as pool:
            played = list(pool.map(Business.play, businesses, starts))
    requests = [sum(len(each.requests) for each in one.stand_ins) for one in businesses]
    return zip(calls, played, requests, strict=True)


def report(name, played):
    steps = [step for _, waits, _ in played for step in waits]
    lookups = [ms for _, ms, is_lookup in steps if is_lookup]
    yield (
        f"{len(played)} {name} calls: {sum(ms < INSTANT_MS for ms in lookups)} of {len(lookups)} "
        f"lookups under {INSTANT_MS} ms, {sum(ms for _, ms, _ in steps) / 1000:.1f} s of waiting "
        f"in {len(steps)} steps"
    )
    for call, waits, requests in played:
        times = ", ".join(f"{tool} {ms:.0f}" for tool, ms, _ in waits)
        yield "  {} on {}, ".format(*call) + f"{requests} requests: {times}"
