"""Which connectors a deployment has."""

from importlib import import_module

from midcall.systems.connector import Wiring

# Modules with a `connect(wiring) -> Connector`. A vendor is used, and imported, only if the
# settings have a table of its name. Where two serve one protocol, the earlier one does.
VENDORS = ("shopify", "woocommerce", "exact", "hubspot")
BUILT_IN = ("identity", "inbox", "calendar")


def connect(wiring: Wiring) -> None:
    configured = [name for name in VENDORS if getattr(wiring.settings, name)]
    for name in [*configured, *BUILT_IN]:
        wiring.connectors[name] = import_module(f"midcall.systems.{name}").connect(wiring)
