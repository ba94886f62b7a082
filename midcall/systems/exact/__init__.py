"""Exact Online: customers, invoices, orders, and a desk made of tasks and notes."""

from midcall.systems.exact.connector import Exact, connect

__all__ = ["Exact", "connect"]
