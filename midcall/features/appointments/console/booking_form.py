"""An appointment as the fields of its form, and back."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime, time, timedelta
from typing import Any, NamedTuple

from flask import request
from pydantic_core import to_json, to_jsonable_python

from midcall.console.page import deployment, whole_number
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.console.shared import (
    Mistake,
    book,
    calendar,
    local,
    read_day,
    read_minute,
)
from midcall.settings.declared import DeclaredArgument
from midcall.settings.spans import DAY_MINUTES
from midcall.speech import caller_id
from midcall.toolbox.arguments import Invalid
from midcall.toolbox.reply import one_line
from midcall.translation import _, translated

MOST_CHARS = 500
LARGEST_PARTY = 9999
_FIELD = "field."
_INPUT_TYPES = {
    **dict.fromkeys(("day", "date", "past_date"), "date"),
    "moment": "datetime-local",
    "phone": "tel",
    "email": "email",
}


class Input(NamedTuple):
    """The form's input for one of the business's own fields."""

    name: str
    label: str
    type: str
    choices: Mapping[str, str]


def inputs() -> list[Input]:
    return [
        Input(_FIELD + name, _label(name), _INPUT_TYPES.get(field.type, "text"), _choices(field))
        for name, field in book().fields.declared.items()
    ]


def blank() -> dict[str, str]:
    """With the day, the `minute` of it and the person or room that the link has."""
    day = read_day(request.args.get("day", "")) or deployment().now().date()
    form, who = {"day": day.isoformat()}, request.args.get("who", "")
    if "minute" in request.args:
        minutes = whole_number("minute", 0, 0, 2 * DAY_MINUTES)
        form = _start(datetime.combine(day, time()) + timedelta(minutes=minutes))
    settings = calendar()
    given = (each for each in settings.services if book().rules.gives(who, each))
    return form | {
        "service": next(given, ""),
        "staff": who if who in settings.staff else "",
        "room": who if who in settings.rooms else "",
    }


def filled(booking: Booking) -> dict[str, str]:
    has_staff = bool(calendar().staff)
    own = {_FIELD + name: _text(name, value) for name, value in _values(booking).items()}
    return own | {
        **_start(local(booking.starts_at)),
        "was_at": local(booking.starts_at).isoformat(),
        "name": booking.name,
        "phone": booking.caller or "",
        "service": booking.service,
        "staff": booking.resource if has_staff else "",
        "room": booking.room if has_staff else booking.resource,
        "party_size": str(booking.party_size or ""),
        "note": booking.note,
    }


def slot_of(form: Mapping[str, str]) -> str:
    """All that a warning is about, so that overruling it does not hold for another time."""
    names = ("day", "time", "minutes", "service", "staff", "room", "party_size")
    return " ".join(form.get(name, "") for name in names)


def seen_start(booking: Booking) -> datetime:
    """When it started as the form was opened."""
    seen = request.form.get("was_at", type=datetime.fromisoformat)
    is_sound = seen and seen.tzinfo and read_day(seen.date().isoformat())
    return seen if seen and is_sound else local(booking.starts_at)


def read(old: Booking | None) -> tuple[dict[str, object], str | None]:
    """The values for `booking_by_staff`, and the phone number. Raises `Mistake`."""
    settings, before = calendar(), filled(old) if old else {}
    if not (name := _typed("name")):
        raise Mistake(_("Fill in a name."))
    service = _chosen("service", settings.services, before)
    if settings.services and not (service or old):
        raise Mistake(_("Choose a service."))
    usual = settings.minutes_of(service)
    if old and old.service == service and not old.is_window:
        usual = round((old.ends_at - old.starts_at) / 60)
    values = {
        "name": name,
        "when": _read_start(old),
        "minutes": _number("minutes", _("Minutes"), 5, DAY_MINUTES) or usual,
        "service": service,
        "staff": _chosen("staff", settings.staff, before),
        "room": _chosen("room", settings.rooms, before),
        "party_size": _number("party_size", _("Party size"), 1, LARGEST_PARTY),
        "note": _typed("note"),
        "fields": _read_fields(old),
        "appointment": old and old.id,
        "was_at": old and seen_start(old),
        "anyway": request.form.get("anyway") == slot_of(request.form) or None,
    }
    return values, _read_phone(old)


def _typed(name: str) -> str:
    text = one_line(request.form.get(name, ""))
    if len(text) > MOST_CHARS:
        raise Mistake(_("A text can have %(most)s characters at most.", most=MOST_CHARS))
    return text


def _chosen(name: str, options: Collection[str], before: Mapping[str, str]) -> str:
    """An appointment may keep what has left the settings."""
    chosen = request.form.get(name, before.get(name, ""))
    if chosen not in ("", before.get(name), *options):
        raise Mistake(_("%(name)s is not in the settings.", name=chosen))
    return chosen


def _number(name: str, label: str, least: int, most: int) -> int | None:
    if not _typed(name):
        return None
    number = request.form.get(name, type=int)
    if number is None or not least <= number <= most:
        limits = {"label": label, "least": least, "most": most}
        raise Mistake(_("%(label)s: fill in a number from %(least)s to %(most)s.", **limits))
    return number


def _read_start(old: Booking | None) -> datetime:
    day, minute = read_day(_typed("day")), read_minute(_typed("time"))
    if day is None or minute is None:
        raise Mistake(_("Fill in a date and a time."))
    zone = deployment().settings.timezone
    start = datetime.combine(day, time(*divmod(minute, 60)), zone)
    if old and _start(local(old.starts_at)) == _start(start):
        return local(old.starts_at)
    if _start(start.astimezone(UTC).astimezone(zone)) != _start(start):
        raise Mistake(_("That time does not exist, because the clocks go forward."))
    return start


def _read_phone(old: Booking | None) -> str | None:
    typed = _typed("phone")
    if not typed or (old and typed == old.caller):
        return typed or None
    if number := caller_id(typed, deployment().settings.country):
        return number
    raise Mistake(_("%(typed)s is not a phone number.", typed=typed))


def _read_fields(old: Booking | None) -> str:
    """As JSON. Staff may leave any out, and what they did not touch stays as it is."""
    fields, values = book().fields, _values(old) if old else {}
    for name in fields.declared:
        typed = _typed(_FIELD + name)
        if not typed:
            values.pop(name, None)
        elif typed != _text(name, values.get(name, "")):
            try:
                values |= to_jsonable_python(fields.restore({name: _with_zone(name, typed)}))
            except (Invalid, ValueError):
                label = _label(name)
                raise Mistake(
                    _("%(label)s cannot be %(typed)s.", label=label, typed=typed)
                ) from None
    return to_json(values).decode() if values else ""


def _values(booking: Booking) -> dict[str, Any]:
    return book().fields.values(booking)


def _is_moment(name: str) -> bool:
    field = book().fields.declared.get(name)
    return field is not None and field.type == "moment"


def _text(name: str, value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text[:16] if _is_moment(name) else text


def _with_zone(name: str, typed: str) -> str:
    if not _is_moment(name):
        return typed
    return datetime.fromisoformat(typed).replace(tzinfo=deployment().settings.timezone).isoformat()


def _choices(field: DeclaredArgument) -> dict[str, str]:
    if field.type == "boolean":
        return {"true": _("Yes"), "false": _("No")}
    return {choice: choice for choice in field.choices}


def _label(name: str) -> str:
    return translated(name.replace("_", " ").capitalize())


def _start(at: datetime) -> dict[str, str]:
    return {"day": at.date().isoformat(), "time": f"{at:%H:%M}"}
