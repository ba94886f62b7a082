"""What the tables of texts hold about people."""

from midcall.store.privacy import Impersonal, Personal

TABLES = [
    Personal(
        "texts",
        "what was texted to whom",
        # Until its appointment, the row is what keeps a reminder from being sent again.
        expired="at < :cutoff AND coalesce(starts_at, 0) < :now",
        sealed=("body",),
        target="text",
    ),
    Impersonal("text_stops", "keyed digests of numbers that want no texts"),
]

AFTER_RESTORE = ["INSERT OR IGNORE INTO text_stops SELECT * FROM replaced.text_stops"]
