"""The built-in `Inbox`."""

from typing import Literal

from midcall.business.desk import Desk, Filing, write_key
from midcall.business.inbox import Inbox
from midcall.store.inbox import InboxItems
from midcall.systems.connector import Connector, Wiring
from midcall.toolbox.call import Call, Customer


class BuiltInInbox(Connector, Inbox):
    def __init__(self, wiring: Wiring) -> None:
        self._items = InboxItems(wiring.store.database)
        self._desk = wiring.find(Desk)
        connectors: dict[str, object] = {**wiring.connectors}
        self._desk_name = next((n for n, each in connectors.items() if each is self._desk), "")

    def file(
        self,
        call: Call,
        kind: Literal["callback", "ticket"],
        subject: str,
        body: str = "",
        *,
        customer: Customer | None = None,
        phone: str | None = None,
        name: str = "",
    ) -> None:
        name = name or (customer.name if customer else "")
        filing = Filing(write_key(call), kind, subject, body, customer, phone, name)
        # Here first, so that a person sees it even while the desk is down.
        added = self._items.add(call, filing)
        if self._desk:
            # After a restore, an earlier attempt may have reached the desk and left no row here.
            if not (added and call.attempt > 1 and self._desk.has(filing)):
                self._desk.file(filing)
            self._items.mark_filed(filing.key, self._desk_name)

    def has(self, call: Call, customer: Customer | None) -> bool:
        item = self._items.by_key(write_key(call))
        if item is None or item.filed_in or self._desk is None:
            return item is not None
        filing = Filing(
            item.key, item.kind, item.subject, item.body, customer, item.phone, item.name
        )
        if filed := self._desk.has(filing):
            self._items.mark_filed(item.key, self._desk_name)
        return filed


def connect(wiring: Wiring) -> Connector:
    return BuiltInInbox(wiring)
