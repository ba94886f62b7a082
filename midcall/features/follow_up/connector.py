"""The built-in `Inbox`."""

from types import MappingProxyType
from typing import Literal

from midcall.business.desk import Desk, Filing, write_key
from midcall.business.inbox import Inbox
from midcall.business.todos import Todo, Todos
from midcall.features.follow_up.items import InboxItem, InboxItems
from midcall.systems.connector import Connector, Wiring
from midcall.toolbox.call import Call, Customer
from midcall.toolbox.run import note_change
from midcall.translation import N_

MOST_URGENT = 100


class BuiltInInbox(Connector, Inbox, Todos):
    """Stores callbacks and tickets, shows them as cards, and copies them to any `Desk`."""

    source = "inbox"
    kinds = MappingProxyType({"callback": N_("Call back"), "ticket": N_("Ticket")})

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
        urgent: bool = False,
    ) -> None:
        key, name = write_key(call), name or (customer.name if customer else "")
        # Here first, so that a person sees it even while the desk is down.
        known = self._items.by_key(key)
        filing = Filing(key, kind, subject, body, customer, phone, name)
        item = known or self._items.add(call, filing, urgent)
        if item and self._desk:
            filing = _filing(item._replace(key=key), customer)
            # After a restore, an earlier attempt may have reached the desk and left no row here.
            if known or call.attempt == 1 or not self._desk.has(filing):
                self._desk.file(filing)
            self._items.mark_filed(item.key, self._desk_name)
        note_change(once_per_key=True)

    def has(self, call: Call, customer: Customer | None) -> bool:
        item = self._items.by_key(write_key(call))
        if item is None or item.filed_in or self._desk is None:
            return item is not None
        if filed := self._desk.has(_filing(item, customer)):
            self._items.mark_filed(item.key, self._desk_name)
        return filed

    def count_open(self) -> dict[str, int]:
        return self._items.count_open()

    def open(self, most: int) -> list[Todo]:
        return list(map(self._as_todo, self._items.waiting(most)))

    def urgent(self) -> list[Todo]:
        return list(map(self._as_todo, self._items.urgent(MOST_URGENT)))

    def todo(self, todo_id: int) -> Todo | None:
        item = self._items.get(todo_id)
        return self._as_todo(item) if item else None

    def of_call(self, platform: str, call_id: str) -> list[Todo]:
        return list(map(self._as_todo, self._items.of_call(platform, call_id)))

    def mark_handled(self, todo_id: int, who: str, note: str = "") -> None:
        self._items.mark_handled(todo_id, who, note)

    def _as_todo(self, item: InboxItem) -> Todo:
        fields = item._replace(phone=item.phone or item.caller, urgent=bool(item.urgent))._asdict()
        del fields["caller"], fields["note"]
        return Todo(source=self.source, **fields)


def _filing(item: InboxItem, customer: Customer | None) -> Filing:
    subject = f"Urgent: {item.subject}" if item.urgent else item.subject
    return Filing(item.key, item.kind, subject, item.body, customer, item.phone, item.name)


def connect(wiring: Wiring) -> Connector:
    return BuiltInInbox(wiring)
