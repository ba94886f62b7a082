"""midcall, with default settings. As a script, its worker."""

import os

from midcall import Call, Toolbox, create_app, run_worker

URL = os.environ["ERP_URL"]

box = Toolbox()
erp = box.system("erp", url=URL)
metered = box.system("metered", url=URL, errors_per_hour=10)
secure = box.system("secure", url=os.environ["ERP_TLS_URL"])
calendar = box.system("calendar", url=URL)


def read(name, system, path, **options):
    def tool(call: Call, number: str = "") -> str:
        """Say whether an invoice has been paid."""
        invoice = system.get(path, params={"number": number}).json()
        return call.say("The invoice is {state}.", state=invoice["state"])

    tool.__name__ = name
    box.read(**options)(tool)


read("invoice_status", erp, "/invoices")
read("metered_status", metered, "/invoices")
read("slow_status", calendar, "/wait/300")
read("secure_status", secure, "/wait/300")
read("hung_status", erp, "/wait/60000")
read("last_invoice", erp, "/wait/2300", prefetch=True)
for fault, url in (("hang", URL), ("drip", URL), ("tls_stall", URL.replace("http:", "https:"))):
    path = "/drip" if fault == "drip" else "/wait/60000"
    read(fault, box.system(fault, url=url), path, deadline_s=0.5)


@box.read(deadline_s=0.5)
def spin(number: str) -> str:
    """Never return."""
    while True:
        pass


@box.queued_write(key=["topic"], say="I'll pass that on.")
def request_callback(call: Call, topic: str, note: str = "") -> None:
    """Ask for a callback."""
    erp.post("/tasks", json={"id": call.write_key, "topic": topic, "note": note})


@box.queued_write(say="I'll pass that on.")
def slow_callback(topic: str) -> None:
    """Ask for a callback through a system that hangs."""
    calendar.post("/wait/60000")


if __name__ == "__main__":
    run_worker(box)
else:
    app = create_app(box)
