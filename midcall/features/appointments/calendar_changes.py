"""One card for all the appointments that staff moved or deleted in an outside calendar.

Mostly they did so on purpose, and have told the people concerned. A slip looks just the same, so
each is still named, with its number.
"""

from contextlib import suppress
from types import MappingProxyType

from midcall.business.todos import Todo, Todos
from midcall.features.appointments.stranded import Stranded
from midcall.store.ledger import NotAllowed
from midcall.translation import N_, _

KIND = "calendar_changes"


class CalendarChanges(Todos):
    """Gives that card. Its id is the time of its latest change, so none is handled unseen."""

    source = "calendar"
    kinds = MappingProxyType({KIND: N_("Changed in the calendar")})

    def __init__(self, stranded: Stranded) -> None:
        self._stranded = stranded

    def count_open(self) -> dict[str, int]:
        return {KIND: 1} if self._stranded.count_sharing() else {}

    def open(self, most: int) -> list[Todo]:
        if not (changed := self._stranded.sharing_a_card()):
            return []
        latest = max(changed, key=lambda each: each.at)
        subject = _(
            "%(count)s appointments were moved or deleted. Do these people know?",
            count=len(changed),
        )
        body = "\n".join(
            f"{', '.join(filter(None, (each.subject, each.name, each.phone)))}: {each.body}"
            for each in changed
        )
        card_id = _card_id(latest)
        return [
            Todo(
                source=self.source, id=card_id, kind=KIND, at=latest.at, subject=subject, body=body
            )
        ]

    def todo(self, todo_id: int) -> Todo | None:
        return next((card for card in self.open(1) if card.id == todo_id), None)

    def of_call(self, platform: str, call_id: str) -> list[Todo]:
        return []

    def mark_handled(self, todo_id: int, who: str, note: str = "") -> None:
        seen = [each for each in self._stranded.sharing_a_card() if _card_id(each) <= todo_id]
        if not seen:
            raise NotAllowed(_("A colleague has dealt with those appointments."))
        for each in seen:
            with suppress(NotAllowed):
                self._stranded.mark_handled(each.id, who, note)


def _card_id(change: Todo) -> int:
    return round(change.at * 1000)
