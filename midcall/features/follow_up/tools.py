"""What a person should see after the call: callback requests, tickets, and the call's note."""

from typing import Annotated

from midcall import Call, Customer, Event, OrCaller, Phone, Toolbox
from midcall.business.desk import Desk, Filing, write_key
from midcall.business.inbox import Inbox
from midcall.business.proofs import Proofs
from midcall.translation import N_

box = Toolbox()

Name = Annotated[str, "The caller's name, if they gave it."]


# The inbox makes one item of a request and its corrections, rewordings and redials.
@box.queued_write(
    key=["topic"],
    subject="callback:{topic} {phone} {name}",
    say="callback.accepted",
    knows_repeats=True,
)
def request_callback(
    call: Call,
    inbox: Inbox,
    customer: Customer | None,
    topic: Annotated[str, "What it is about, in a few words."],
    note: Annotated[str, "Anything else that the colleague should know."] = "",
    phone: Annotated[Phone | None, OrCaller, "Only if not the number they ring from."] = None,
    name: Name = "",
    urgent: Annotated[bool, "Only if it cannot wait, such as for pain, danger or damage."] = False,
) -> None:
    """Ask a colleague to call the caller back."""
    inbox.file(
        call, "callback", topic, note, customer=customer, phone=phone, name=name, urgent=urgent
    )


@box.queued_write(
    key=["subject"], subject="ticket:{subject}", say="ticket.accepted", knows_repeats=True
)
def create_ticket(
    call: Call,
    inbox: Inbox,
    customer: Customer | None,
    subject: Annotated[str, "The problem, in a few words."],
    description: Annotated[str, "All that the caller said about it."] = "",
    phone: Annotated[Phone | None, "Only if not the number they ring from."] = None,
    name: Name = "",
) -> None:
    """Report a problem or complaint for a colleague to deal with."""
    reach = phone or call.caller
    inbox.file(call, "ticket", subject, description, customer=customer, phone=reach, name=name)


@request_callback.check
@create_ticket.check
def filed(call: Call, inbox: Inbox, customer: Customer | None) -> bool:
    return inbox.has(call, customer)


@box.event("call.analysed")
def file_call_note(
    call: Call, event: Event, desk: Desk, proofs: Proofs, customer: Customer
) -> None:
    """File the summary, and what the agent was told, with the verified customer."""
    desk.file(_note(call, event, proofs, customer))


@file_call_note.check
def noted(call: Call, event: Event, desk: Desk, proofs: Proofs, customer: Customer) -> bool:
    return desk.has(_note(call, event, proofs, customer))


def _note(call: Call, event: Event, proofs: Proofs, customer: Customer) -> Filing:
    summary = proofs.conceal(call, event.summary or "")
    outcomes = dict.fromkeys(f"{e.tool} ({e.status}): {e.reply}" for e in event.exchanges)
    body = "\n".join([summary, "", *outcomes]).strip()
    return Filing(write_key(call), "note", call.say("note.subject"), body, customer, call.caller)


# The names and arguments above as the console shows them, for its translations.
TITLES = (
    N_("Request callback"), N_("Create ticket"), N_("File call note"), N_("Phone"), N_("Name"),
    N_("Description"),
)  # fmt: skip
