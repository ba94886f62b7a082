"""The built-in `Inbox`."""

from itertools import takewhile
from typing import Literal

from midcall.business.desk import Desk, Filing, write_key
from midcall.business.inbox import Inbox
from midcall.speech import name_key
from midcall.store.inbox import InboxItems, Item
from midcall.systems.connector import Connector, Wiring
from midcall.toolbox.call import Call, Customer

REPLACES = "Replaces the request to ring"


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
        earlier = self._last_callback(call, subject) if kind == "callback" else None
        if earlier:
            # A desk cannot take back the first request, so the second says what it replaces.
            remarks = [line for line in earlier.body.splitlines() if not line.startswith(REPLACES)]
            lines = [f"{REPLACES} {earlier.phone}.", *remarks, *body.splitlines()]
            body = "\n".join(dict.fromkeys(lines))
            name = name or earlier.name
        name = name or (customer.name if customer else "")
        filing = Filing(write_key(call), kind, subject, body, customer, phone, name)
        # Here first, so that a person sees it even while the desk is down.
        added = self._items.add(call, filing, replaces=earlier)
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

    def _last_callback(self, call: Call, topic: str) -> Item | None:
        """The callback that this caller asked for on this topic just before the running one."""
        before = takewhile(
            lambda item: item.key != call.write_key,
            self._items.of_call(call.platform, call.id or ""),
        )
        wanted = "callback", call.caller, name_key(topic)
        same = [
            item for item in before if (item.kind, item.caller, name_key(item.subject)) == wanted
        ]
        return same[-1] if same else None


def connect(wiring: Wiring) -> Connector:
    return BuiltInInbox(wiring)
