"""Finding a time, and booking, hearing, moving and cancelling one's own appointments."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Annotated, Literal

from midcall import AnyOf, Call, Customer, Moment, Name, Period, Toolbox
from midcall.business.agenda import Agenda, Answer, Appointment, Asker, Booked
from midcall.business.labels import label
from midcall.features.appointments import offers
from midcall.features.appointments.prices import Prices
from midcall.matching import Fit, name_fit
from midcall.speech import Window
from midcall.toolbox.call import Extra
from midcall.translation import N_

box = Toolbox()

# Nobody wants to hear a longer note again.
READ_BACK_CHARS = 200

Service = Annotated[str, "What the appointment is for, if the caller said so."]
Staff = Annotated[str, "Whom the caller wants to see, or not. Leave it out if anyone will do."]
BookedName = Annotated[str, "The name it was booked under, if the caller gave it, as they gave it."]
Note = Annotated[
    str,
    "What the caller wants staff to know, briefly and in their language. To change it, send all of "
    "it again.",
]
Instead = Annotated[
    bool | None,
    "Only once the caller has said it: true if this replaces the appointment just booked in this "
    "call, false if they want both.",
]


@box.read(filler="appointment.looking")
def free_slots(
    call: Call,
    agenda: Agenda,
    needs: Extra,
    when: Period | None = None,
    part_of_day: Literal["morning", "afternoon", "evening"] | None = None,
    service: Service = "",
    staff: Staff = "",
) -> str:
    """Offer a few free appointment times within what the caller asks for, or else the soonest.

    Other times may be free too: to try one that the caller names, use book_appointment.
    """
    window = offers.asked_for(call, when, part_of_day)
    search = partial(agenda.search, call, service=service, staff=staff, needs=needs)
    if times := offers.find(call, window, search):
        named = offers.named(window)
        is_as_asked = not named or any(offers.is_at(times[0], each) for each in named)
        return call.say(
            "appointment.free" if is_as_asked else "appointment.not_then", times=AnyOf(times)
        )
    for wider in offers.wider(window, call.now):
        if starts := search(wider):
            return offer_others(call, agenda, window, offers.few(starts, window))
    call.explain(N_("No time is free"))
    return call.say("appointment.none_free")


@box.read()
def service_price(call: Call, prices: Prices, service: Service = "") -> str:
    """Say what a service costs, or what they all cost if the caller names none."""
    said = []
    for name, price in prices.of(call, service).items():
        if price is None:
            call.explain(N_("That service has no price in the settings"))
            return call.say("appointment.no_price", service=name)
        said.append(call.say("appointment.price", service=name, price=price))
    return " ".join(said)


def offer_others(call: Call, agenda: Agenda, window: Window, times: list[datetime]) -> str:
    """Say no more about what is full than was searched."""
    day, phrase = window.first, "appointment.not_then"
    is_one_later_day = day == window.last and day < times[0].date()
    if is_one_later_day and not agenda.hours_on(day):
        phrase = "appointment.day_closed"
    elif is_one_later_day and offers.is_all_day(window):
        phrase = "appointment.day_full"
    elif not offers.is_all_day(window) and window.fits(times[0].date()) and not window.excepted:
        phrase = "appointment.part_full"
    return call.say(phrase, day=day, times=AnyOf(times))


# Each write's subject is the slots that it touches, so after a move or a cancellation, booking
# that slot is new again. Whether anything else is a repeat, the agenda knows from its own rows.
@box.confirmed_write(subject="slot:{when}", filler="appointment.booking", knows_repeats=True)
def book_appointment(
    call: Call,
    agenda: Agenda,
    customer: Customer | None,
    details: Extra,
    when: Moment,
    name: Annotated[Name, "The full name of the person whom it is for."],
    service: Service = "",
    staff: Staff = "",
    note: Note = "",
    instead: Instead = None,
) -> str:
    """Book a new appointment, once the caller has agreed to the time, or correct one's details.

    To change the time of one that they already have, use move_appointment.
    """
    answer: Answer = None if instead is None else "instead" if instead else "as well"
    asker = Asker(call, customer, name)
    new = agenda.book(asker, when, service, staff, answer=answer, note=note, details=details)
    if new.previous not in (None, new.start):
        said = [describe(call, "appointment.moved", new)]
    else:
        said = [call.say("appointment.corrected")] if new.previous else []
        said.append(describe(call, "appointment.booked", new, whose=False))
    if new.besides:
        said.append(call.say("appointment.besides", when=new.besides))
    return " ".join(said)


@book_appointment.check
def was_booked(call: Call, agenda: Agenda) -> str | None:
    appointment = agenda.placed(call)
    return describe(call, "appointment.booked", appointment, whose=False) if appointment else None


@box.read(filler="appointment.looking")
def list_appointments(
    call: Call, agenda: Agenda, customer: Customer | None, name: BookedName = ""
) -> str:
    """Tell the caller when their own coming appointments are."""
    own = agenda.appointments(Asker(call, customer, name))
    # Whoever has just given the one name that they are all in need not hear it.
    whose = any(name_fit(name, each.name, call.voice.language) < Fit.EXACT for each in own)
    phrases = {True: "appointment.have", False: "appointment.unconfirmed"}
    return " ".join(describe(call, phrases[each.confirmed], each, whose=whose) for each in own)


@box.confirmed_write(subject=["slot:{when}", "slot:{to}"], knows_repeats=True)
def move_appointment(
    call: Call,
    agenda: Agenda,
    customer: Customer | None,
    party: Extra,
    when: Annotated[Booked, "When the appointment is now."],
    to: Annotated[Moment, "The new time."],
    name: BookedName = "",
    staff: Annotated[str, "Only if the caller wants to see somebody else: whom."] = "",
) -> str:
    """Move one of the caller's appointments. If they forgot its time, use list_appointments."""
    new = agenda.move(Asker(call, customer, name), when, to, staff, party=party)
    if new.previous == new.start:
        return f"{call.say('appointment.corrected')} {describe(call, 'appointment.have', new)}"
    return describe(call, "appointment.moved", new)


@move_appointment.check
def was_moved(call: Call, agenda: Agenda) -> str | None:
    appointment = agenda.placed(call)
    return describe(call, "appointment.moved", appointment) if appointment else None


@book_appointment.still_holds
@move_appointment.still_holds
def is_still_there(call: Call, agenda: Agenda) -> bool:
    return agenda.placed(call) is not None


@box.confirmed_write(subject="slot:{when}", knows_repeats=True)
def cancel_appointment(
    call: Call, agenda: Agenda, customer: Customer | None, when: Booked, name: BookedName = ""
) -> str:
    """Cancel one of the caller's appointments. If they forgot its time, use list_appointments."""
    return describe_cancelled(call, agenda.cancel(Asker(call, customer, name), when))


@cancel_appointment.check
def was_cancelled(call: Call, agenda: Agenda) -> str | None:
    appointment = agenda.cancelled(call)
    return describe_cancelled(call, appointment) if appointment else None


@cancel_appointment.still_holds
def is_still_gone(call: Call, agenda: Agenda) -> bool:
    return not agenda.booked_again(call)


def describe(call: Call, phrase: str, appointment: Appointment, *, whose: bool = True) -> str:
    name = label(appointment.name)
    said = [call.say(phrase, when=appointment.start, name=name)]
    if whose:
        said.append(call.say("appointment.whose", name=name))
    details = {"service": appointment.service, "staff": appointment.staff}
    if known := "_and_".join(name for name, value in details.items() if value):
        said.append(call.say(f"appointment.{known}", **details))
    if appointment.party_size:
        said.append(call.say("appointment.party", n=appointment.party_size))
    return " ".join([*said, *read_back(call, appointment)])


def read_back(call: Call, appointment: Appointment) -> Iterator[str]:
    for name, given in appointment.fields.items():
        value = call.voice.by_name(name, given)
        yield call.say("appointment.field", name=call.named("field", name), value=value)
    if len(appointment.note) > READ_BACK_CHARS:
        yield call.say("appointment.long_note")
    elif appointment.note:
        yield call.say("appointment.note", note=appointment.note.rstrip(".!?"))


def describe_cancelled(call: Call, appointment: Appointment) -> str:
    whose = call.say("appointment.was_for", name=label(appointment.name))
    return f"{call.say('appointment.cancelled', when=appointment.start)} {whose}"


# The names and arguments above as the console shows them, for its translations.
TITLES = (
    N_("Free slots"), N_("Book appointment"), N_("List appointments"), N_("Move appointment"),
    N_("Cancel appointment"), N_("Part of day"), N_("Service"), N_("Staff"), N_("Instead"),
    N_("To"), N_("Morning"), N_("Afternoon"), N_("Evening"), N_("Service price"), N_("Party size"),
    N_("Note"),
)  # fmt: skip
