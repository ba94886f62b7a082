"""What the connection to Exact Online holds about people."""

from midcall.connectors.exact.sync import PROGRESS
from midcall.store.privacy import Impersonal, Personal

# The copy is lost with the key, and its sync must then start over.
FACTS_OF_THE_KEY = [PROGRESS]

# A refresh token works once, so the backup's is spent.
AFTER_RESTORE = [
    """REPLACE INTO exact_tokens SELECT * FROM replaced.exact_tokens
    WHERE received_at > (SELECT coalesce(max(received_at), 0) FROM main.exact_tokens)"""
]

# An account that only has them as a contact is someone else's.
_THEIR_RECORDS = "SELECT holder FROM exact_phones WHERE phone = :digest"

# Each full sync replaces the copy, so it does not age.
TABLES = [
    Personal(
        "exact_accounts",
        "a copy of Exact's customers",
        expired="FALSE",
        theirs=f"id IN ({_THEIR_RECORDS})",
    ),
    Personal(
        "exact_phones",
        "digests of their phone numbers",
        expired="FALSE",
        theirs=f"holder IN ({_THEIR_RECORDS})",
    ),
    Impersonal("exact_pauses", "what is not to be asked for a while"),
    Impersonal("exact_quota", "counts of requests"),
    Impersonal("exact_tokens", "the connection's sealed tokens"),
]
