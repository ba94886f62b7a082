"""The record of what people did by hand."""

import sqlite3


def record_action(
    db: sqlite3.Connection, at: float, who: str, action: str, target: str, note: str = ""
) -> None:
    """Note it in the transaction that does it."""
    db.execute(
        "INSERT INTO actions (at, who, action, target, note) VALUES (?, ?, ?, ?, ?)",
        (at, who, action, target, note),
    )
