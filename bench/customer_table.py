"""CPU time of [customers], small and large: python -m bench.customer_table"""

import os
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time
from timeit import repeat

from tabulate import tabulate

from midcall.business.customers import Customers
from midcall.testing import Bench
from tools import box

SETTINGS = 'region = "NL"\n[verification]\nfacts = ["postcode", "birth_date"]'


def write(file: Path, rows: int, other_columns: int = 0) -> None:
    born = date(1940, 1, 13)
    lines = (
        f"{n};Zoë Bos {n};06 12{n:06};{1000 + n % 9000} AB;{born + timedelta(n % 25000):%d-%m-%Y}"
        for n in range(rows)
    )
    end = "".join(f";something else {n}" for n in range(other_columns)) + "\n"
    file.write_text(end.join(["id;name;phone;postcode;birth_date", *lines, ""]), encoding="utf-8")
    os.utime(file, (0, 0))


def measure(file: Path) -> list[float]:
    with Bench(box, SETTINGS, {"MIDCALL_CUSTOMERS_FILE": str(file)}) as bench:
        customers = bench.deployment.wiring.find(Customers)

        def look_up() -> None:
            assert customers.by_phone("+31612000077")

        def verify() -> None:
            reply = bench.call("+31612000077").ask("verify_caller", postcode="1 0 7 7 a b")
            assert reply.status == "ok"

        return [
            median(repeat(work, timer=process_time, number=1, repeat=times)) * 1000
            for work, times in ((look_up, 1), (look_up, 200), (verify, 50))
        ]


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        results = []
        for size in (100, 100, 100_000):  # The first pays for the imports.
            write(file := Path(folder) / "customers.csv", size)
            results.append([size, *measure(file)])
    headers = ["Rows", "Reading, ms", "Lookup, ms", "verify_caller, ms"]
    print(tabulate(results[1:], headers, "github", floatfmt=".2f"))
