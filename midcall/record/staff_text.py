"""The record in plain words, for people who do not know midcall's own."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from midcall.record.status import Snapshot, SystemStatus
from midcall.record.times import duration
from midcall.store.ledger import BY_HAND
from midcall.store.writes import Write
from midcall.translation import N_, _, ngettext, translated

Tone = Literal["good", "plain", "warn", "bad"]


class Label(NamedTuple):
    """A text for staff, and the tone in which the console shows it."""

    text: str
    tone: Tone


STATUSES = {
    "ok": Label(N_("Answered"), "good"),
    "queued": Label(N_("Accepted"), "good"),
    "refused": Label(N_("Said no"), "plain"),
    "question": Label(N_("Asked the caller"), "plain"),
    "read_back": Label(N_("Read back"), "plain"),
    "unverified": Label(N_("Caller not verified"), "warn"),
    "unchanged": Label(N_("Left unchanged"), "warn"),
    "declined": Label(N_("Declined"), "warn"),
    "unconfirmed": Label(N_("Not confirmed"), "bad"),
    "unavailable": Label(N_("System unavailable"), "bad"),
    "busy": Label(N_("Too busy"), "bad"),
    "timeout": Label(N_("Took too long"), "bad"),
    "error": Label(N_("Error"), "bad"),
    "running": Label(N_("No reply yet"), "warn"),
}
SOURCES = {
    "repeat": N_("A repeat of an earlier request. Nothing was done twice."),
    "joined": N_("The same question was already being looked up."),
    "prefetched": N_("Looked up ahead of the question."),
    "late": N_("An earlier lookup finished just after its deadline, and its answer was kept."),
}
EVENTS = {
    "call.started": N_("The call started"),
    "call.ended": N_("The call ended"),
    "call.analysed": N_("The platform sent its analysis"),
}
ATTENTION = {
    "unknown": Label(N_("Outcome unknown"), "bad"),
    "failed": Label(N_("Not done"), "bad"),
    "late": Label(N_("Done, but not confirmed"), "warn"),
}
OTHER_CAUSES = N_("Other causes, or no longer on record")
INCOMPLETE = N_("Part of this period is no longer on record. Only the counts of calls are whole.")
# For a status without a stated cause.
_CAUSES = {
    "refused": N_("The request was turned down"),
    "question": N_("A question to the caller was left open"),
    "read_back": N_("The caller did not confirm what was read back"),
    "unverified": N_("The caller did not prove who they are"),
    "unchanged": N_("An earlier request stands, and was not changed"),
    "declined": N_("It was not safe to make the change, so it is left to a person"),
    "unconfirmed": N_("A system did not confirm the change in time"),
    "unavailable": N_("A system could not be reached, or gave an error"),
    "busy": N_("Too many requests came at once"),
    "timeout": N_("A system took too long to answer"),
    "error": N_("A fault in midcall or its set-up; tell whoever runs it"),
}
_DEEDS = {
    "retry": N_("had it tried again"),
    "resolve as done": N_("found that it happened"),
    "resolve as failed": N_("found that it did not happen"),
    "handled": N_("dealt with it"),
    BY_HAND: N_("did it by hand"),
    "noted": N_("left a note"),
    "cancel": N_("cancelled it"),
    "edited": N_("changed the text"),
}


def title(name: str) -> str:
    """A tool's or an argument's name as words, translated if a catalogue has those."""
    return translated(name.replace("_", " ").capitalize())


def argument(name: str) -> str:
    """As `title`, also for the field that holds a date in the caller's own words."""
    if name.endswith("_said"):
        return _("%(name)s said", name=title(name.removesuffix("_said")))
    return title(name)


def cause(stated_or_status: str) -> str:
    return translated(_CAUSES.get(stated_or_status, stated_or_status))


def did(action: str) -> str:
    """A recorded action, as it follows a person's name."""
    return translated(_DEEDS.get(action, action.replace("_", " ")))


def outcome(write: Write) -> Label:
    """What really happened, and how that differs from what the caller was told."""
    match write.state, write.attention:
        case "unknown", _any:
            return Label(_("It may or may not have happened. Check in the system itself."), "bad")
        case "failed", "failed" if write.kind == "handler":
            return Label(_("It did not happen."), "bad")
        case "failed", "failed" if write.told == "accepted":
            return Label(_("It did not happen, though the caller was told it would."), "bad")
        case "failed", "failed":
            return Label(_("It did not happen, and the caller has not heard that."), "bad")
        case "failed", _any if write.handled_at:
            return Label(_("midcall did not do it, and a colleague has taken it over."), "plain")
        case "failed", _any:
            return Label(_("It did not happen."), "plain")
        case "done", "late":
            return Label(_("It went through, but the caller has not heard that."), "warn")
        case "done", _any:
            return Label(_("It went through."), "good")
        case "running", _any:
            return Label(_("It is being done now."), "plain")
    if write.held:
        return Label(_("It waits for the call to end."), "plain")
    if write.attempt:
        return Label(
            ngettext(
                "It will be tried again, after %(num)s attempt.",
                "It will be tried again, after %(num)s attempts.",
                write.attempt,
            ),
            "warn",
        )
    return Label(_("It waits for the worker."), "plain")


def problems(now: Snapshot) -> Iterator[Label]:
    """What is wrong with the deployment itself, worst first."""
    for name, reason in now.reconnect.items():
        text = _("The connection to %(system)s must be renewed: %(why)s", system=name, why=reason)
        yield Label(text, "bad")
    for system in now.systems:
        yield from _of_system(system, now.at)
    if now.heartbeat_age_s is None:
        yield Label(_("The worker has never run, so queued work and alerts wait."), "bad")
    elif now.worker_silent:
        text = _(
            "The worker has been silent for %(time)s, so queued work and alerts wait.",
            time=duration(now.heartbeat_age_s),
        )
        yield Label(text, "bad")
    elif now.queue_behind:
        text = _("Queued work has been waiting for %(time)s.", time=duration(now.queue_age_s))
        yield Label(text, "warn")


def _of_system(system: SystemStatus, now: float) -> Iterator[Label]:
    name = system.name
    if system.down_since is not None:
        text = _(
            "%(system)s stopped answering %(time)s ago: %(why)s.",
            system=name,
            time=duration(now - system.down_since),
            why=system.cause,
        )
        yield Label(text, "bad")
    if system.spent:
        text = _(
            "The error budget of %(system)s is spent for another %(time)s.",
            system=name,
            time=duration(system.frees_in_s),
        )
        yield Label(text, "bad")
    elif system.nearly_spent:
        yield Label(_("The error budget of %(system)s is nearly spent.", system=name), "warn")
