"""Finding the colleague to put a caller through to."""

from typing import Annotated

from midcall import Call, Customer, Refused, Toolbox
from midcall.business.transfers import Transfers
from midcall.speech import AnyOf
from midcall.translation import N_

box = Toolbox()


@box.read(filler="transfer.filler")
def find_colleague(
    call: Call,
    transfers: Transfers,
    customer: Customer | None,
    department: Annotated[str, "Whom they want. Leave it out if anyone will do."] = "",
    reason: Annotated[str, "What it is about, if they have said. Do not ask for it."] = "",
    name: Annotated[str, "The caller's name, if they gave it."] = "",
) -> str:
    """Put the caller through to a person. Call this first: it says whether anyone is there."""
    try:
        chosen = _choose(call, transfers, department)
    except Refused:
        transfers.withdraw(call)
        raise
    transfers.announce(call, chosen, reason, name, customer)
    return call.say("transfer.connecting", department=call.named("department", chosen))


def _choose(call: Call, transfers: Transfers, words: str) -> str:
    """A department that can be reached. Raises the question or the no in its place."""
    if not transfers.is_possible(call):
        raise _no(call, N_("This call cannot be put through"), call.say("transfer.impossible"))
    meant = transfers.departments(call, words)
    candidates = meant or transfers.departments(call)
    there = [each for each in candidates if transfers.can_reach(call, each)]
    if not there:
        raise _no(call, N_("Nobody could be reached"), _nobody(call, transfers, candidates))
    # A caller who named someone is not sent to another without being asked.
    if len(there) == 1 and (not words or len(meant) == 1):
        return there[0]
    raise call.ask("transfer.which" if there[1:] else "transfer.only", options=_offer(call, there))


def _nobody(call: Call, transfers: Transfers, departments: list[str]) -> str:
    back = min(filter(None, (transfers.back_at(call, each) for each in departments)), default=None)
    said = [call.say("transfer.nobody")]
    if back:
        said.append(call.say("transfer.back", when=back))
    if on_call := [each for each in transfers.for_emergencies() if transfers.can_reach(call, each)]:
        said.append(call.say("transfer.emergency", options=_offer(call, on_call)))
    return " ".join(said)


def _offer(call: Call, departments: list[str]) -> AnyOf:
    return call.offer({each: call.named("department", each) for each in departments})


def _no(call: Call, cause: str, sentence: str) -> Refused:
    return Refused(f"{sentence} {call.say('offer.callback')}", cause=cause)


# The names and arguments above as the console shows them, for its translations.
TITLES = (N_("Find colleague"), N_("Call back after transfer"), N_("Department"), N_("Reason"))
