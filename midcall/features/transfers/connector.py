"""The built-in `Transfers`: the departments of the settings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from midcall import platforms
from midcall.business.schedule import Schedule
from midcall.business.todos import Todos
from midcall.business.transfers import Outcome, Transfers
from midcall.features.transfers.duty import Colleague, Duty
from midcall.features.transfers.jobs import call_back_after_transfer
from midcall.features.transfers.settings import TRANSFERS
from midcall.features.transfers.stored import State, StoredTransfers, Transfer
from midcall.platforms.common.link import Link
from midcall.speech.answers import phrases
from midcall.speech.choices import hear_choice
from midcall.systems.connector import Connector, Finding, Wiring
from midcall.toolbox.call import Call, Customer
from midcall.toolbox.reply import one_line

# The model transfers within seconds. After this it must ask again, as the shift may have changed.
ANNOUNCED_S = 300
# Asking again this soon is the model repeating itself. Later, the first try must have failed.
REPEAT_S = 15
TRIES = 2

# The states that each report replaces. A platform can say "connected", and then that nobody was.
_REPLACES: dict[Outcome, tuple[State, ...]] = {
    "not_made": ("announced",),
    "connected": ("announced", "not_made"),
    "failed": ("announced", "not_made", "connected"),
}


class Switchboard(Connector, Transfers):
    """Picks who is on duty and records each transfer. One that fails leaves a callback."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._hours = wiring.store.hours
        self._duties = {
            name: Duty(name, department, wiring.settings.country)
            for name, department in TRANSFERS.of(wiring.settings).items()
        }
        self.stored = StoredTransfers(wiring.store.database)

    def choices(self, argument: str, language: str) -> Sequence[str] | None:
        return (
            [name.replace("_", " ") for name in self._duties] if argument == "department" else None
        )

    def is_possible(self, call: Call) -> bool:
        return bool(call.can_transfer and call.id) and not self._obstacle(call.platform)

    def departments(self, call: Call, words: str = "") -> list[str]:
        if not words:
            return [name for name, duty in self._duties.items() if not duty.department.urgent]
        names = {
            name: [*call.voice.names("department", name), *duty.department.also_called]
            for name, duty in self._duties.items()
        }
        language = call.voice.language
        urgent = [" ".join(each) for each in phrases("urgent", language)]
        found = hear_choice(words, names, language) or call.pick(words)
        found = found or hear_choice(words, dict.fromkeys(self.for_emergencies(), urgent), language)
        return [name for name in found if name in self._duties]

    def for_emergencies(self) -> list[str]:
        return [name for name, duty in self._duties.items() if duty.department.urgent]

    def can_reach(self, call: Call, department: str) -> bool:
        if not self.on_duty(department, call.now):
            return False
        tries = [each for each in self._of(call) if each.department == department]
        if any(each.state == "failed" for each in tries):
            return False
        return len(tries) < TRIES or _is_repeat(call, tries[-1], department)

    def back_at(self, call: Call, department: str) -> datetime | None:
        if self.on_duty(department, call.now):
            return None
        return self._duties[department].next_start(call.now, self._hours.current())

    def announce(
        self, call: Call, department: str, reason: str, name: str, customer: Customer | None
    ) -> None:
        if (who := self.on_duty(department, call.now)) is None:
            raise LookupError(f"nobody is on duty at {department}")
        transfer = Transfer(
            None, call.now.timestamp(), call.platform, call.id or "", call.caller, call.language,
            one_line(name), customer.name if customer else None, one_line(reason), department,
            who.name, who.number,
        )  # fmt: skip
        if last := self._last(call):  # The model need not say again what it has told us.
            transfer = transfer._replace(
                name=transfer.name or last.name, reason=transfer.reason or last.reason
            )
            if _is_repeat(call, last, department):
                transfer = transfer._replace(id=last.id, at=last.at)
        self.stored.announce(transfer)

    def withdraw(self, call: Call) -> None:
        if (last := self._last(call)) and last.state == "announced":
            self.stored.withdraw(call.platform, call.id)

    def destination(self, call: Call) -> str | None:
        last = self._last(call)
        if not (call.can_transfer and last and last.state == "announced"):
            return None
        return last.number if call.now.timestamp() - last.at < ANNOUNCED_S else None

    def report(self, call: Call, outcome: Outcome) -> None:
        if not (last := self._last(call)) or last.state not in _REPLACES[outcome]:
            return
        # In this order, so that a report which is cut short does it all when it is sent again.
        if outcome != "connected":
            self._leave_callback(replace(call, caller=last.caller), last)
        self.stored.settle(last, outcome)

    def on_duty(self, department: str, moment: datetime) -> Colleague | None:
        return self._duties[department].at(moment, self._hours.current())

    def everyone(self, moment: datetime) -> dict[str, Colleague | None]:
        """Who is on duty, by department."""
        return {name: self.on_duty(name, moment) for name in self._duties}

    def probe(self) -> str:
        there = [name for name, who in self.everyone(self._now()).items() if who]
        return f"can be reached now: {', '.join(there) or 'nobody'}"

    def findings(self) -> Iterator[Finding]:
        now, hours = self._now(), self._hours.current()
        for name, duty in self._duties.items():
            if gap := duty.first_gap(now, hours):
                text = f"Nobody is on call for {name} on {gap:%A %F at %R}. Extend its rota."
                yield Finding("warning", "transfers", text)
            elif not (duty.at(now, hours) or duty.next_start(now, hours)):
                text = f"Nobody can be reached at {name} in the next two weeks. Check its hours."
                yield Finding("warning", "transfers", text)
        for name in platforms.NAMES:
            if Link.load(self._wiring, name).id and (obstacle := self._obstacle(name)):
                yield Finding("problem", "transfers", f"{name} puts nobody through: {obstacle}")

    def _now(self) -> datetime:
        return datetime.fromtimestamp(self._wiring.clock.time(), self._wiring.settings.timezone)

    def _of(self, call: Call) -> list[Transfer]:
        return self.stored.of_call(call.platform, call.id)

    def _last(self, call: Call) -> Transfer | None:
        return next(reversed(self._of(call)), None)

    def _obstacle(self, name: str) -> str | None:
        """What keeps a platform's agent from transferring, with the fix."""
        if name not in platforms.NAMES:  # A test, or `midcall try`.
            return None
        platform = platforms.load(name)
        if not platform.transfers:
            return "it has no transfers."
        if platform.transfer_needs_key and not self._wiring.settings.environment.get(
            platform.key_variable
        ):
            return f"set {platform.key_variable}."
        if Link.load(self._wiring, name).transfers is False:
            return f"its agent has no transfer. Run `midcall push {name}`, and read its notes."
        return None

    def _leave_callback(self, call: Call, transfer: Transfer) -> None:
        urgent = transfer.department in self.for_emergencies()
        if any(
            todo.kind == "callback" and todo.at >= transfer.at and todo.urgent >= urgent
            for each in self._wiring.find_all(Todos)
            for todo in each.of_call(transfer.platform, transfer.call_id)
        ):
            return  # The caller came back to the agent, and asked for one.
        (schedule,) = self._wiring.find_all(Schedule)
        schedule.add(
            call,
            call_back_after_transfer,
            f"{transfer.platform} {transfer.call_id} {transfer.department}",
            department=transfer.department,
            reason=transfer.reason,
            name=transfer.name or transfer.customer or "",
            urgent=urgent,
        )


def _is_repeat(call: Call, last: Transfer, department: str) -> bool:
    is_same = (last.state, last.department) == ("announced", department)
    return is_same and call.now.timestamp() - last.at < REPEAT_S


def connect(wiring: Wiring) -> Connector:
    return Switchboard(wiring)
