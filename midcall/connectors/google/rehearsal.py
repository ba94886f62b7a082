"""Google Calendar in a rehearsal."""

from midcall.connectors.google.settings import CALENDAR
from midcall.connectors.google.stand_in import GoogleCalendar
from midcall.engine.deployment import Deployment
from midcall.rehearsal.stand_ins import Furnish, Sandbox


def stand_in(sandbox: Sandbox) -> Furnish | None:
    if not (sandbox.everything and "google" in sandbox.typed("calendar", "kind")):
        return None
    google = sandbox.start("calendar", GoogleCalendar(clock=sandbox.clock.time))
    key_file = google.save_key(sandbox.scratch / "google.json")
    sandbox.set("calendar", url=google.url, key_file=str(key_file))

    def share_calendars(deployment: Deployment) -> None:
        for resource in CALENDAR.of(deployment.settings).resources.values():
            google.share(resource.calendar or "")

    return share_calendars
