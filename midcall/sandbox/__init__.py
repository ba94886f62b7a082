"""Stand-ins for business systems: real servers on 127.0.0.1 that refuse what the vendors refuse."""

from midcall.sandbox.exact import ExactOnline, Quirks
from midcall.sandbox.messages import Refusal, Request, Response
from midcall.sandbox.server import AnySystem, StandIn

__all__ = ["AnySystem", "ExactOnline", "Quirks", "Refusal", "Request", "Response", "StandIn"]
