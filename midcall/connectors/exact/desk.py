"""Callbacks and tickets as tasks, call notes as communication notes.

Exact's API can neither change nor delete these, and may ignore the ID that we choose. So each
also carries a mark in its title, and either one finds it again.
"""

import re
from datetime import datetime
from typing import NamedTuple
from uuid import NAMESPACE_URL, UUID, uuid5

from midcall.business.desk import Desk, Filing
from midcall.connectors.exact import odata
from midcall.connectors.exact.api import NAME, Api
from midcall.connectors.exact.odata import Row
from midcall.systems.connector import Wiring
from midcall.toolbox.system import RequestFailed

TITLE_CHARS = 60
# A record that Exact objects to is a 500. A repeated ID may be either.
REJECTED = (400, 500)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Form(NamedTuple):
    """Where a kind of filing goes: its endpoint, the names of two fields, and fixed values."""

    endpoint: str
    title: str
    day: str
    fixed: Row


FORMS = {
    "callback": Form("activities/Tasks", "Description", "ActionDate", {"TaskType": 1}),
    "ticket": Form("activities/Tasks", "Description", "ActionDate", {"TaskType": 0}),
    "note": Form("activities/CommunicationNotes", "Subject", "Date", {}),
}


class FilingRejected(Exception):
    """Exact's reason for not filing. It may quote the caller, so it goes into no process log."""


class ExactDesk(Desk):
    """The `Desk` part of `Exact`. Only its own customers' filings are linked to an account."""

    api: Api
    wiring: Wiring

    def file(self, filing: Filing) -> None:
        customer = filing.customer
        account = customer.id if customer and customer.source == NAME else None
        try:
            self._file(filing, account)
        except FilingRejected:
            if not account or self.api.first("crm/Accounts", "ID", f"ID eq {odata.guid(account)}"):
                raise
            self._file(filing, None)  # The account was deleted or merged after the call.

    def has(self, filing: Filing) -> bool:
        form, (chosen, mark) = FORMS[filing.kind], identity(filing.kind, filing.key)
        ways = f"ID eq {odata.guid(str(chosen))}", odata.contains(form.title, mark)
        return self.api.first(form.endpoint, "ID", odata.any_of(ways)) is not None

    def _file(self, filing: Filing, account: str | None) -> None:
        form, (chosen, mark) = FORMS[filing.kind], identity(filing.kind, filing.key)
        now = datetime.fromtimestamp(self.wiring.clock.time(), self.wiring.settings.timezone)
        record = form.fixed | {
            "ID": chosen,
            form.title: _title(filing, mark),
            form.day: f"{now:%Y-%m-%d}T00:00:00",
            "Notes": _notes(filing),
        }
        if account:
            record["Account"] = account
        response = self.api.create(form.endpoint, record, allow=REJECTED, outdates=False)
        if response.status_code not in REJECTED:
            odata.page(response)  # The maintenance page has status 200 too.
            return
        complaint = odata.complaint(response)
        if complaint and self.has(filing):
            return
        if complaint and response.status_code == 500:
            raise FilingRejected(complaint)
        raise RequestFailed(f"exact answered {response.status_code}", response)


def identity(kind: str, key: str) -> tuple[UUID, str]:
    """The ID that we choose for a write's record, and the mark for its title."""
    chosen = uuid5(NAMESPACE_URL, f"midcall:{kind}:{key}")
    return chosen, f"ref-{chosen.hex[:12]}"


def _title(filing: Filing, mark: str) -> str:
    subject = " ".join(_CONTROLS.sub(" ", filing.subject).split())
    # Exact counts in UTF-16, where an emoji is two.
    room = 2 * (TITLE_CHARS - len(mark) - 1)
    return f"{subject.encode('utf-16-le')[:room].decode('utf-16-le', 'ignore')} {mark}".strip()


def _notes(filing: Filing) -> str:
    """The whole subject, and whom to ring: the title is cut short and there may be no account."""
    company = filing.customer.name if filing.customer else ""
    who = dict.fromkeys([filing.name, company, filing.phone])
    parts = filing.subject, filing.body, ", ".join(filter(None, who))
    return _CONTROLS.sub(" ", "\n\n".join(filter(None, parts)))
