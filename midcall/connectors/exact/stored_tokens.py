"""Exact Online's token pair, sealed."""

from typing import NamedTuple

from midcall.store.database import Database
from midcall.store.vault import Vault


class Grant(NamedTuple):
    """The pair and its health, as in `exact_tokens`."""

    access_token: str
    refresh_token: str
    received_at: float
    received_tick: float
    refused: bool = False
    failures: int = 0
    retry_at: float = 0
    trouble: str = ""
    dead_for: str | None = None

    def __repr__(self) -> str:
        return f"<Grant received at {self.received_at}>"


_COLUMNS = ", ".join(Grant._fields)
_KEEP = f"""
    REPLACE INTO exact_tokens (id, division, {_COLUMNS})
    VALUES (1, (SELECT division FROM exact_tokens), {", ".join("?" * len(Grant._fields))})
"""


class StoredTokens:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database = database
        self._vault = vault

    def current(self) -> Grant | None:
        for access, refresh, *rest in self._database.rows(f"SELECT {_COLUMNS} FROM exact_tokens"):
            return Grant(self._vault.unseal(access), self._vault.unseal(refresh), *rest)
        return None

    def keep(self, grant: Grant) -> None:
        """Durably: Exact has already voided the pair that this one replaces."""
        seal = self._vault.seal
        sealed = grant._replace(
            access_token=seal(grant.access_token), refresh_token=seal(grant.refresh_token)
        )
        self._database.change(_KEEP, sealed)

    def division(self) -> int | None:
        division: int | None = self._database.value("SELECT division FROM exact_tokens")
        return division

    def choose(self, division: int) -> None:
        self._database.change("UPDATE exact_tokens SET division = ?", [division])

    def note_refusal(self, grant: Grant) -> None:
        """Of this access token, not of one that has replaced it meanwhile."""
        sql = "UPDATE exact_tokens SET refused = 1 WHERE received_at = ?"
        self._database.change(sql, [grant.received_at])

    def note_failure(
        self, failures: int, retry_at: float, trouble: str, dead_for: str | None = None
    ) -> None:
        sql = "UPDATE exact_tokens SET failures = ?, retry_at = ?, trouble = ?, dead_for = ?"
        self._database.change(sql, [failures, retry_at, trouble, dead_for])
