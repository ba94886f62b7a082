"""When two requests are one item of the inbox, and what that item then says."""

from midcall.features.follow_up.items import InboxItem
from midcall.matching.names import Fit, name_fit
from midcall.speech.rewording import is_reworded, stems

REPLACES = "Replaces the request to ring"


def merged(older: InboxItem, newer: InboxItem, language: str) -> InboxItem | None:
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
