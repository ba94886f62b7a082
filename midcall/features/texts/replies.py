"""What people text back."""

from functools import partial

from midcall.features.texts import stored
from midcall.features.texts.gateway import MOST_CHARS
from midcall.features.texts.limits import DAY_S
from midcall.features.texts.stored import StoredTexts, Text
from midcall.store.store import Store

MOST_A_DAY = 5

_STOP = (
    "stop", "stopall", "unsubscribe", "end", "quit", "revoke", "optout", "stopp", "stoppen",
    "afmelden", "abmelden", "arret", "arrêt", "arreter", "arrêter", "basta", "baja", "alto",
)  # fmt: skip
_START = ("start", "unstop")
# Carriers take it for STOP. Its sender probably meant the appointment, so staff see it too.
_AMBIGUOUS = "cancel"


def receive(store: Store, number: str, body: str, message_id: str, wish: str = "") -> None:
    """Honour STOP and START, and show staff any other reply from a number that was texted.

    `wish` is "stop" or "start" if the gateway itself has read it as one.
    """
    texts, now = StoredTexts(store), store.database.clock.time()
    word = "".join(filter(str.isalpha, body.lower()))
    is_stop, is_start = word in _STOP, word in _START
    if is_stop or word == _AMBIGUOUS or wish == "stop":
        texts.stop(number)
    elif is_start or wish == "start":
        texts.allow(number)
    history = texts.of_number(number)
    was_texted = any(each.gateway_id is not None for each in history)
    today = sum(each.kind == "reply" and each.at > now - DAY_S for each in history)
    if is_stop or is_start or not was_texted or today >= MOST_A_DAY:
        return
    key, sealed = store.vault.digest(f"reply {message_id}"), store.vault.seal(body[:MOST_CHARS])
    reply = Text(key, "reply", number, now, body=sealed, state="received", for_staff=True)
    store.database.commit(partial(stored.insert, text=reply))
