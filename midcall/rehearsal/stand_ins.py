"""Putting stand-ins in the place of a deployment's vendors. All know the sample customer."""

import json
import os
from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import TypeVar

from midcall.clock import Clock
from midcall.engine.deployment import Deployment
from midcall.rehearsal import samples
from midcall.sandbox import ExactOnline, GoogleCalendar, HubSpot, Shopify, StandIn, WooCommerce
from midcall.settings import Settings
from midcall.settings.load import read_toml, variables_of
from midcall.systems.exact import Exact

S = TypeVar("S", bound=StandIn)

DAY = timedelta(days=1)


class Sandbox:
    def __init__(self, stack: ExitStack, scratch: Path, clock: Clock) -> None:
        self._stack = stack
        self._scratch = scratch
        self._clock = clock
        self._own_calendar = False
        self.stand_ins: dict[str, StandIn] = {}
        self.variables: dict[str, str] = {}
        """The settings that point a deployment at the stand-ins."""

    def stand_in_for(self, home: Path, *, everything: bool) -> None:
        """The settings cannot be loaded yet, since the real credentials may be missing."""
        tables = read_toml(home / "midcall.toml") if (home / "midcall.toml").exists() else {}
        variables = variables_of(home, os.environ)
        # Exact always: its tokens are in the real database, and using a copy would void them.
        starters: dict[str, Callable[[], object]] = {"exact": self.start_exact}
        if everything:
            starters |= {"shopify": self._start_shopify, "woocommerce": self._start_woocommerce}
            starters["hubspot"] = self._start_hubspot
        for name, start in starters.items():
            if name in tables or any(v.startswith(f"MIDCALL_{name.upper()}_") for v in variables):
                start()
        calendar = tables.get("calendar")
        kind = calendar.get("kind") if isinstance(calendar, dict) else None
        kind = str(variables.get("MIDCALL_CALENDAR_KIND", kind)).lower()
        if everything and "google" in kind:
            self._start_google()
        elif everything and "dav" in kind:
            self._own_calendar = True
            self._set("calendar", password="unused")

    def adapt(self, settings: Settings) -> Settings:
        """There is no stand-in for CalDAV, so the built-in calendar takes its place."""
        if not self._own_calendar:
            return settings
        calendar = settings.calendar.model_copy(update={"kind": "built-in"})
        return settings.model_copy(update={"calendar": calendar})

    def furnish(self, deployment: Deployment) -> None:
        """Fill the stand-ins, and do what an operator does once: connect, share calendars."""
        for stand_in in self.stand_ins.values():
            match stand_in:
                case ExactOnline():
                    _connect(stand_in.sample(), deployment)
                case GoogleCalendar():
                    for resource in deployment.settings.calendar.resources.values():
                        stand_in.share(resource.calendar or "")
                case HubSpot():
                    _add_contact(stand_in, deployment.settings)
                case Shopify() | WooCommerce():
                    _add_order(stand_in, deployment)

    def start_exact(self) -> ExactOnline:
        exact = self._start("exact", ExactOnline(clock=self._clock.time))
        self._set("exact", url=exact.url, division=str(exact.division))
        self._set("exact", client_id=exact.client_id, client_secret=exact.client_secret)
        return exact

    def _start_shopify(self) -> None:
        shop = self._start("shopify", Shopify(clock=self._clock.time))
        self._set("shopify", shop=shop.url, token=shop.token)
        self._set("shopify", client_id=shop.client_id, client_secret=shop.client_secret)

    def _start_woocommerce(self) -> None:
        shop = self._start("woocommerce", WooCommerce(clock=self._clock.time))
        self._set("woocommerce", url=shop.url, key=shop.key, secret=shop.secret)

    def _start_hubspot(self) -> None:
        hubspot = self._start("hubspot", HubSpot(clock=self._clock.time))
        self._set("hubspot", url=hubspot.url, token=hubspot.token)

    def _start_google(self) -> None:
        google = self._start("calendar", GoogleCalendar(clock=self._clock.time))
        key_file = self._scratch / "google.json"
        key_file.write_text(json.dumps(google.key_file()))
        self._set("calendar", url=google.url, key_file=str(key_file))

    def _start(self, name: str, stand_in: S) -> S:
        self.stand_ins[name] = self._stack.enter_context(stand_in)
        return stand_in

    def _set(self, table: str, **values: str) -> None:
        self.variables |= {f"MIDCALL_{table}_{key}".upper(): each for key, each in values.items()}


def _connect(exact: ExactOnline, deployment: Deployment) -> None:
    connector, tokens = deployment.wiring.connectors["exact"], exact.issue_tokens()
    assert isinstance(connector, Exact)
    connector.adopt(tokens.access_token, tokens.refresh_token, exact.division)
    for chore in connector.chores:  # The phone index, which a real deployment has long had.
        deployment.errand(chore.run)


def _add_contact(hubspot: HubSpot, settings: Settings) -> None:
    assert settings.hubspot
    hubspot.pipelines[settings.hubspot.pipeline] = [settings.hubspot.stage]
    first, last = samples.NAME.split()
    facts = {"phone": samples.PHONE, settings.hubspot.postcode_property: samples.POSTCODE}
    if number := settings.hubspot.customer_number_property:
        facts[number] = samples.CUSTOMER
    hubspot.add_contact(indexed=True, firstname=first, lastname=last, email=samples.EMAIL, **facts)


def _add_order(shop: Shopify | WooCommerce, deployment: Deployment) -> None:
    now, postcode = deployment.now(), samples.POSTCODE
    placed, shipped = now - 4 * DAY, now - 2 * DAY
    if isinstance(shop, Shopify):
        order = shop.add_order(f"#{samples.ORDER}", postcode=postcode, created=placed)
        shop.add_fulfillment(order, shipped=shipped, expected=now + DAY, company="PostNL")
    else:
        number = int(samples.ORDER)
        order = shop.add_order(number, postcode=postcode, created=placed, completed=shipped)
        shop.add_tracking(order, shipped.date())
