"""CPU time of the agenda's pages, small and large: python -m bench.agenda"""

from datetime import date, datetime, time, timedelta
from itertools import count, islice, product
from statistics import median
from time import process_time
from timeit import repeat

from tabulate import tabulate

from midcall.console.links import sign_in_path
from midcall.engine.deployment import Deployment
from midcall.features.appointments.stranded import Stranded
from midcall.settings.dated_hours import BUSINESS, HourChange
from midcall.testing import Bench
from tools import box

INSERT = """INSERT INTO appointments (key, changed_by, state, resource, service, starts_at, ends_at,
    name, platform, call_id, caller, created_at, note)
    VALUES (?1, ?1, 'booked', ?2, 'check-up', ?3, ?3 + 1800, ?4, 'vapi', ?1, ?5, ?3, 'Nervous')"""


def fill(deployment: Deployment, staff: list[str], appointments: int) -> date:
    """Fourteen of everyone's sixteen times on each weekday, and four absences each."""
    now, store = deployment.now(), deployment.store
    days = (now.date() + timedelta(n) for n in count(1))
    slots = (
        (who, datetime.combine(day, time(9), now.tzinfo).timestamp() + 1800 * n)
        for day in days
        if day.weekday() < 5
        for who, n in product(staff, range(14))
    )
    rows = [
        (f"key-{n}", who, start, f"Zoë Bos {n}", f"+31612{n:06}")
        for n, (who, start) in enumerate(islice(slots, appointments))
    ]
    store.database.commit(lambda db: db.executemany(INSERT, rows).rowcount)
    for who, weeks in product(staff, (20, 25, 30, 35)):
        day = now.date() + timedelta(weeks=weeks)
        store.hours.add(HourChange(who, day, day, is_away=True))
    return datetime.fromtimestamp(rows[len(rows) // 2][2], now.tzinfo).date()


def measure(people: int, appointments: int) -> dict[str, float]:
    staff = [f"Dr. Number {n}" for n in range(people)]
    settings = f"[calendar]\nstaff = {staff}\nservices = {{ check-up = 30 }}"
    with Bench(box, settings, {"MIDCALL_CONSOLE_PASSWORD": "open sesame"}) as bench:
        day, client = fill(bench.deployment, staff, appointments), bench.app.test_client()
        client.get(sign_in_path(bench.deployment))
        pages = {
            "Day, everyone": f"?day={day}",
            "Week, everyone": f"?day={day}&view=week",
            "Week, one person": f"?day={day}&view=week&who={staff[0]}",
            "Search, a name that all have": "/search?q=zoe+bos",
            "Search, a number": "/search?q=06+12000007",
            "An appointment": "/7",
            "Absences and hours": "/hours",
        }

        def took_ms(path: str) -> float:
            def get() -> None:
                assert client.get(f"/console/agenda{path}").status_code == 200

            return median(repeat(get, timer=process_time, number=1, repeat=9)) * 1000

        results = {name: took_ms(path) for name, path in pages.items()}
        bench.deployment.store.hours.add(HourChange(BUSINESS, day, day, is_away=True))
        bench.deployment.wiring.find(Stranded).review()
        closed = ("Day, everyone", "Absences and hours")
        return results | {f"{name}; that day closed": took_ms(pages[name]) for name in closed}


if __name__ == "__main__":
    small, large = measure(2, 100), measure(50, 20_000)
    headers = ["Page, ms", "2 staff, 100 appointments", "50 staff, 20,000"]
    print(tabulate([(n, small[n], large[n]) for n in small], headers, "github", floatfmt=".0f"))
