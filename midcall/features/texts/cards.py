"""Texts that need a person: those that did not arrive, and replies."""

from collections import Counter
from types import MappingProxyType

from midcall.business.todos import Todo, Todos
from midcall.features.texts.stored import StoredTexts, Text, TextKind
from midcall.store.ledger import NotAllowed
from midcall.translation import N_, _, translated

KINDS: dict[TextKind, str] = {
    "confirmation": N_("Confirmation"),
    "reminder": N_("Reminder"),
    "absence": N_("Appointment cannot go ahead"),
    "message": N_("Text message"),
    "reply": N_("Reply to a text"),
}


class TextCards(Todos):
    """A card for each text that failed or may not have gone, and for each reply."""

    source = "text"
    kinds = MappingProxyType({"undelivered": N_("Text not delivered"), "reply": KINDS["reply"]})

    def __init__(self, texts: StoredTexts) -> None:
        self._texts = texts

    def count_open(self) -> dict[str, int]:
        counts = Counter[str]()
        for kind, count in self._texts.count_open().items():
            counts[_card_kind(kind)] += count
        return dict(counts)

    def open(self, most: int) -> list[Todo]:
        return list(map(self._card, self._texts.open(most)))

    def todo(self, todo_id: int) -> Todo | None:
        text = self._texts.by_id(todo_id)
        return self._card(text) if text and text.for_staff else None

    def of_call(self, platform: str, call_id: str) -> list[Todo]:
        texts = self._texts.of_call(platform, call_id)
        return [self._card(text) for text in texts if text.for_staff]

    def mark_handled(self, todo_id: int, who: str, note: str = "") -> None:
        if not self._texts.mark_handled(todo_id, who, note):
            raise NotAllowed(_("That text no longer needs a person."))

    def _card(self, text: Text) -> Todo:
        return Todo(
            source=self.source,
            id=text.id or 0,
            kind=_card_kind(text.kind),
            at=text.at,
            subject=": ".join(translated(each) for each in (KINDS[text.kind], text.cause) if each),
            body=self._texts.body(text),
            phone=text.caller,
            platform=text.platform,
            call_id=text.call_id,
            handled_at=text.handled_at,
            handled_by=text.handled_by,
        )


def _card_kind(kind: TextKind) -> str:
    return "reply" if kind == "reply" else "undelivered"
