"""Callback requests and tickets that wait for a person, and when two of them are one."""

import sqlite3
from operator import attrgetter
from typing import Literal, NamedTuple, cast

from midcall.business.desk import Filing
from midcall.matching.names import Fit, name_fit
from midcall.speech.rewording import is_reworded, stems
from midcall.store.actions import record_action
from midcall.store.database import Database
from midcall.store.ledger import NotAllowed
from midcall.store.writes import REDIAL_S
from midcall.toolbox.call import Call
from midcall.translation import _

ItemKind = Literal["callback", "ticket"]


class InboxItem(NamedTuple):
    """A row of `inbox`. `key` is its latest write's, and `filed_in` the desk that has it."""

    id: int
    key: str
    at: float
    kind: ItemKind
    platform: str
    call_id: str
    caller: str | None
    phone: str | None
    name: str
    subject: str
    body: str
    urgent: bool
    filed_in: str | None
    handled_at: float | None
    handled_by: str | None
    note: str | None


_particulars = attrgetter("phone", "name", "body", "urgent")

REPLACES = "Replaces the request to ring"

_ACTIONS = "FROM actions WHERE target = 'inbox:' || inbox.id"
_SELECT = f"""SELECT {", ".join(InboxItem._fields[:-2])},
    (SELECT who {_ACTIONS} AND action = 'handled' ORDER BY id DESC),
    (SELECT group_concat(note, ' ') {_ACTIONS} AND note <> '') FROM inbox"""
_INSERT = """INSERT INTO inbox
        (key, at, kind, platform, call_id, caller, phone, name, subject, body, urgent)
    VALUES
        (:key, :at, :kind, :platform, :call_id, :caller, :phone, :name, :subject, :body, :urgent)
    ON CONFLICT (key) DO NOTHING"""
# Among the newest open items only, so that a neglected inbox slows no write.
_CANDIDATES = """id IN (SELECT id FROM inbox WHERE handled_at IS NULL ORDER BY id DESC LIMIT 500)
    AND kind = :kind AND caller IS :caller
    AND (call_id = :call_id OR phone = :phone AND at > :since) ORDER BY id DESC LIMIT 50"""


class InboxItems:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._now = database.clock.time

    def newest(self, *, handled: bool = False, limit: int = -1) -> list[InboxItem]:
        """Open items, and with `handled` the others too."""
        where = "TRUE" if handled else "handled_at IS NULL"
        return self._items(f"{where} ORDER BY id DESC LIMIT ?", limit)

    def urgent(self, limit: int) -> list[InboxItem]:
        """Those that are open, newest first."""
        return self._items("handled_at IS NULL AND urgent ORDER BY id DESC LIMIT ?", limit)

    def waiting(self, limit: int) -> list[InboxItem]:
        """Open items: the urgent ones, and then the others."""
        others = [item for item in self.newest(limit=limit) if not item.urgent]
        return [*self.urgent(limit), *others][:limit]

    def of_call(self, platform: str, call_id: str) -> list[InboxItem]:
        keys = "SELECT key FROM writes_by_call WHERE call_id = ? AND platform = ?"
        return self._items(f"key IN ({keys}) ORDER BY id", call_id, platform)

    def get(self, item_id: int) -> InboxItem | None:
        return next(iter(self._items("id = ?", item_id)), None)

    def count_open(self) -> dict[str, int]:
        sql = "SELECT kind, count(*) FROM inbox INDEXED BY inbox_open WHERE handled_at IS NULL"
        return {row[0]: row[1] for row in self._database.rows(f"{sql} GROUP BY kind")}

    def by_key(self, key: str) -> InboxItem | None:
        return next(iter(self._items("key = ?", key)), None)

    def add(self, call: Call, filing: Filing, urgent: bool) -> InboxItem | None:
        """Store a write's item, or merge it into an open one, which then takes the write's key.

        Returns the item as it now stands, or None if the write adds nothing to it.
        """
        new = InboxItem(
            0, filing.key, self._now(), cast("ItemKind", filing.kind), call.platform,
            call.id or "", call.caller, filing.phone, filing.name, filing.subject, filing.body,
            urgent, None, None, None, None,
        )  # fmt: skip

        def add(db: sqlite3.Connection) -> InboxItem | None:
            given = new._asdict() | {"since": new.at - REDIAL_S}
            for row in db.execute(f"{_SELECT} WHERE {_CANDIDATES}", given).fetchall():
                old = InboxItem(*row)
                # Writes run side by side, so a correction can get here before what it corrects.
                is_newer = _write_id(db, new) > _write_id(db, old)
                older, newer = (old, new) if is_newer else (new, old)
                if both := _merged(older, newer, call.language):
                    return _update(db, old, both, newer)
            db.execute(_INSERT, given)
            return new

        return self._database.commit(add)

    def mark_filed(self, key: str, system: str) -> None:
        self._database.change("UPDATE inbox SET filed_in = ? WHERE key = ?", (system, key))

    def mark_handled(self, item_id: int, who: str, note: str = "") -> None:
        """Raises `NotAllowed` if there is no such item, or a colleague was first."""
        now = self._now()
        if not self._database.commit(lambda db: _handle(db, item_id, now, who, note)):
            found = self.get(item_id)
            raise NotAllowed(
                _("It was already handled by %(who)s.", who=found.handled_by)
                if found
                else _("The inbox has no item %(id)s.", id=item_id)
            )

    def _items(self, where: str, *parameters: object) -> list[InboxItem]:
        return [
            InboxItem(*row) for row in self._database.rows(f"{_SELECT} WHERE {where}", parameters)
        ]


def _merged(older: InboxItem, newer: InboxItem, language: str) -> InboxItem | None:
    """The older item with what the newer one corrects or adds. None if they are two requests.

    A later call can only add: its number may be shared or forged.
    """
    is_one_call = (older.platform, older.call_id) == (newer.platform, newer.call_id)
    is_one_number = older.phone == newer.phone
    if not (is_one_call or (is_one_number and older.phone)):
        return None
    if not is_reworded(older.subject, newer.subject, language):
        return None
    if older.name and newer.name:
        fit = max(name_fit(a.name, b.name, language) for a, b in ((older, newer), (newer, older)))
        if fit is Fit.NONE and older.name != newer.name:
            return None
        is_corrected = is_one_call and (fit > Fit.PART or len(newer.name) > len(older.name))
    elif newer.name and not is_one_number:  # Another number with a name may be another person.
        return None
    else:
        is_corrected = bool(newer.name)
    lines = [*older.body.splitlines(), *newer.body.splitlines()]
    if not stems(newer.subject, language) <= stems(older.subject, language):
        lines.append(newer.subject)
    if older.phone and newer.phone and not is_one_number:
        # A desk cannot take back the first request, so the second says what it replaces.
        lines = [f"{REPLACES} {older.phone}.", *(x for x in lines if not x.startswith(REPLACES))]
    return older._replace(
        phone=newer.phone or older.phone,
        name=newer.name if is_corrected else older.name,
        urgent=older.urgent or newer.urgent,
        body="\n".join(dict.fromkeys(lines)),
    )


def _write_id(db: sqlite3.Connection, item: InboxItem) -> int:
    sql = "SELECT coalesce(max(id), 0) FROM writes_by_call WHERE call_id = ? AND key = ?"
    return int(db.execute(sql, (item.call_id, item.key)).fetchone()[0])


def _update(
    db: sqlite3.Connection, old: InboxItem, both: InboxItem, newest: InboxItem
) -> InboxItem | None:
    if _particulars(both) == _particulars(old):
        return None
    item = both._replace(
        id=old.id, key=newest.key, platform=newest.platform, call_id=newest.call_id
    )
    db.execute(
        "UPDATE inbox SET key = :key, platform = :platform, call_id = :call_id, phone = :phone,"
        " name = :name, subject = :subject, body = :body, urgent = :urgent, filed_in = NULL"
        " WHERE id = :id",
        item._asdict(),
    )
    return item


def _handle(db: sqlite3.Connection, item_id: int, now: float, who: str, note: str) -> bool:
    sql = "UPDATE inbox SET handled_at = ? WHERE id = ? AND handled_at IS NULL"
    changed = db.execute(sql, (now, item_id)).rowcount == 1
    if changed:
        record_action(db, now, who, "handled", f"inbox:{item_id}", note)
    return changed
