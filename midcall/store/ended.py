"""Whether a call is over."""

from midcall.store.database import Database
from midcall.toolbox.call import Line


def has_ended(database: Database, line: Line) -> bool:
    ended_at = database.value(
        "SELECT ended_at FROM calls WHERE call_id = ? AND platform = ?",
        (line.call_id, line.platform),
    )
    return ended_at is not None
