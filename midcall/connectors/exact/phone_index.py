"""The phone index: Exact Online's customers, found by digest and read by unsealing."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from typing import NamedTuple

from midcall.store.database import Database
from midcall.store.vault import Vault

# Rows in one commit, which callers' writes have to share.
BATCH = 250


class Account(NamedTuple):
    id: str
    number: str
    name: str
    postcode: str | None


class Listing(NamedTuple):
    """What one of Exact's accounts or contacts adds to the index: nothing, once it has ended."""

    holder: str
    account_id: str
    phones: Collection[str] = ()
    account: Account | None = None


class PhoneIndex:
    """Stores listings and finds accounts. No number, name or postcode is on disk in clear."""

    def __init__(self, database: Database, vault: Vault) -> None:
        self._database = database
        self._vault = vault

    def by_phone(self, phone: str, most: int) -> list[Account]:
        where = "id IN (SELECT account FROM exact_phones WHERE phone = ?) LIMIT ?"
        return self._accounts(where, self._vault.digest(phone), most)

    def by_number(self, number: str) -> list[Account]:
        """With any count of leading zeros."""
        return self._accounts("number = ?", self._number(number))

    def by_id(self, account_id: str) -> list[Account]:
        return self._accounts("id = ?", account_id)

    def holders(self, phone: str, most: int) -> list[Listing]:
        sql = "SELECT holder, account FROM exact_phones WHERE phone = ? LIMIT ?"
        return [
            Listing(*row) for row in self._database.rows(sql, [self._vault.digest(phone), most])
        ]

    def size(self) -> int:
        return int(self._database.value("SELECT count(*) FROM exact_accounts"))

    def put(self, listings: Sequence[Listing], sweep: int) -> None:
        for start in range(0, len(listings), BATCH):
            self._put(listings[start : start + BATCH], sweep)

    def drop_unseen(self, sweep: int) -> None:
        """What a whole sweep did not come across has been deleted in Exact."""
        sql = """
            SELECT id FROM exact_accounts WHERE sweep <> ?1
            UNION SELECT holder FROM exact_phones WHERE sweep <> ?1
        """
        self.put([Listing(gone, gone) for (gone,) in self._database.rows(sql, [sweep])], sweep)

    def _put(self, listings: Sequence[Listing], sweep: int) -> None:
        vault = self._vault
        holders = [(each.holder,) for each in listings]
        accounts = [
            (account.id, self._number(account.number), vault.seal(json.dumps(account[1:])), sweep)
            for each in listings
            if (account := each.account)
        ]
        phones = [
            (each.holder, vault.digest(phone), each.account_id, sweep)
            for each in listings
            for phone in each.phones
        ]

        def put(db: sqlite3.Connection) -> None:
            db.executemany("DELETE FROM exact_accounts WHERE id = ?", holders)
            db.executemany("DELETE FROM exact_phones WHERE holder = ?", holders)
            db.executemany("REPLACE INTO exact_accounts VALUES (?, ?, ?, ?)", accounts)
            db.executemany("REPLACE INTO exact_phones VALUES (?, ?, ?, ?)", phones)

        self._database.commit(put, durable=False)

    def _accounts(self, where: str, *values: object) -> list[Account]:
        rows = self._database.rows(f"SELECT id, details FROM exact_accounts WHERE {where}", values)
        return [Account(row[0], *json.loads(self._vault.unseal(row[1]))) for row in rows]

    def _number(self, number: str) -> str:
        return self._vault.digest(number.lstrip("0").upper())
