"""Queueing a text: its row and the write that will send it, in one transaction."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from uuid import uuid4

from midcall.business.texts import Texts
from midcall.engine.schedule import StoredSchedule
from midcall.features.texts import limits, stored
from midcall.features.texts.gateway import MOST_CHARS
from midcall.features.texts.limits import Limits
from midcall.features.texts.stored import Text
from midcall.features.texts.writing import signed
from midcall.store import schedule
from midcall.store.writes import Write
from midcall.systems.connector import Wiring
from midcall.toolbox.call import Call
from midcall.toolbox.errors import Refused
from midcall.toolbox.run import note_change
from midcall.toolbox.tool import Tool

# Texts in one commit, which callers' writes have to share.
STEP = 25

_SENTENCES = {
    limits.NO_NUMBER: "sms.no_number",
    limits.NOT_MOBILE: "sms.not_mobile",
    limits.STOPPED: "sms.stopped",
    limits.ABROAD: "sms.abroad",
}


class Outbox(Texts):
    """The built-in `Texts`. It stores texts within the `Limits`, and the worker sends them."""

    def __init__(self, wiring: Wiring, schedule: StoredSchedule, rules: Limits, job: Tool) -> None:
        self._settings = wiring.settings
        self._store = wiring.store
        self._now = wiring.clock.time
        self._schedule = schedule
        self._limits = rules
        self._job = job

    def send(self, call: Call, text: str, *, to: str | None = None) -> None:
        body, to = signed(self._settings.name, text), str(to or call.caller or "")
        if not text.strip() or len(body) > MOST_CHARS:
            raise ValueError(f"A text takes 1 to {MOST_CHARS} characters, not {len(text.strip())}.")
        vault, call_id = self._store.vault, call.id or uuid4().hex
        key = vault.digest(f"message {call.platform} {call_id} {to} {body}")
        row = Text(key, "message", to, self._now(), call.platform, call_id, vault.seal(body))
        write = self._write(row, call.language, call.caller)
        cause = self._limits.against_number(to) or self._store.database.commit(
            lambda db: self._admit(db, row, write)
        )
        if cause:
            raise Refused(call.say(_SENTENCES.get(cause, "sms.too_many")), cause=cause)
        note_change(once_per_key=True)

    def add_after_call(self, text: Text, change: Write) -> None:
        """Hold it until the call of `change` ends, or has changed nothing for `hold_minutes`."""
        write = self._write(text, change.language, change.caller)
        write.held, write.due_at = True, self._now() + self._settings.hold_minutes * 60
        self._add([(text, write)])

    def add(self, texts: Sequence[tuple[Text, str]]) -> None:
        """Send each in its language, unless its key has had one."""
        self._add([(text, self._write(text, language, text.caller)) for text, language in texts])

    def _add(self, entries: Sequence[tuple[Text, Write]]) -> None:
        """One that may not be sent is stored as skipped, with the cause."""
        against = self._limits.against_number
        judged = [(text, write, against(text.caller)) for text, write in entries]
        for first in range(0, len(judged), STEP):
            self._store.database.commit(partial(self._store_all, step=judged[first : first + STEP]))

    def _store_all(self, db: sqlite3.Connection, step: Sequence[tuple[Text, Write, str]]) -> None:
        for text, write, against_number in step:
            if cause := against_number or self._admit(db, text, write):
                # Only this cause is the business's to mend.
                for_staff = cause == limits.DAY_CAP
                stored.insert(db, replace(text, state="skipped", cause=cause, for_staff=for_staff))

    def _admit(self, db: sqlite3.Connection, text: Text, write: Write) -> str:
        """Gives the cause if a cap keeps it out."""
        if known := stored.by_key(db, text.key):
            if write.held and known.state == "waiting":
                schedule.add(db, write)  # The hold starts afresh.
            return ""
        if cause := self._limits.against_another(db, text):
            return cause
        stored.insert(db, text)
        schedule.add(db, write)
        return ""

    def _write(self, text: Text, language: str, caller: str | None) -> Write:
        """One without a call keeps no call on record, and is forgotten with its number."""
        # A reminder that was dropped can be queued again, and is then another write.
        key = text.key if text.call_id else uuid4().hex
        values = {"kind": text.kind, "text_key": text.key}
        write = self._schedule.prepare(None, self._job, key, None, values)
        if text.call_id:
            write.platform, write.call_id = text.platform, text.call_id
        write.caller, write.language = caller, language or write.language
        return write
