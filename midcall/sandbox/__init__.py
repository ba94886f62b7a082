"""Stand-ins for business systems: real servers on 127.0.0.1 that refuse what the vendors refuse."""

from midcall.sandbox.exact import ExactOnline, Quirks
from midcall.sandbox.google import GoogleCalendar
from midcall.sandbox.hubspot import HubSpot
from midcall.sandbox.messages import Refusal, Request, Response
from midcall.sandbox.server import AnySystem, StandIn
from midcall.sandbox.shopify import Shopify
from midcall.sandbox.woocommerce import WooCommerce

__all__ = [
    "AnySystem",
    "ExactOnline",
    "GoogleCalendar",
    "HubSpot",
    "Quirks",
    "Refusal",
    "Request",
    "Response",
    "Shopify",
    "StandIn",
    "WooCommerce",
]
