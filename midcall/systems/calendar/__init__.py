"""Appointments: always in our own table, and in an outside calendar too if one is set."""

from importlib import import_module

from midcall.systems.calendar.diary import Diary
from midcall.systems.calendar.host import Host
from midcall.systems.connector import Connector, Wiring


def connect(wiring: Wiring) -> Connector:
    kind = wiring.settings.calendar.kind
    # A module for each kind, with an `open_host(wiring)`. Their libraries are slow to import.
    host: Host | None = (
        None if kind == "built-in" else import_module(f"{__name__}.{kind}").open_host(wiring)
    )
    return Diary(wiring, host)
