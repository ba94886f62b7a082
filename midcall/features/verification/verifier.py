"""Which customer a caller is, from details that may arrive one at a time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import get_args

from midcall.business.customers import Customers, customer_target
from midcall.business.facts import Fact
from midcall.business.proofs import Proofs
from midcall.features.verification.questions import Questions
from midcall.features.verification.settings import VERIFICATION
from midcall.settings import SettingsError
from midcall.systems.connector import Wiring
from midcall.toolbox.call import Call, Customer, Provided
from midcall.toolbox.errors import Refused
from midcall.toolbox.lookup import expect_customer, note_proof
from midcall.translation import N_

_REMEMBERED = "verification.progress"
# More customers than this on one number make a switchboard, where facts are given together.
_MOST_REMEMBERED = 10
_UNKNOWN_NUMBER = N_("No customer has that customer number")
_UNKNOWN_PHONE = N_("No customer has the caller’s phone number")


@dataclass
class _Progress:
    """Kept in the call's memory, which is sealed, since a model may pass only the newest answer."""

    number: str | None = None
    said: dict[Fact, str] = field(default_factory=dict)
    """What waits for another detail before it is judged."""
    tried: list[Fact] = field(default_factory=list)
    right: dict[str, list[Fact]] = field(default_factory=dict)
    """By target, what earlier tries had right. The caller is never told."""


class Verifier(Provided):
    """Collects a caller's details over several turns, and has `Proofs` judge them."""

    def __init__(self, wiring: Wiring, proofs: Proofs, questions: Questions) -> None:
        """Raises SettingsError if the system that lists the customers lacks a configured fact."""
        settings = VERIFICATION.of(wiring.settings)
        self._facts, self._need = settings.facts, settings.need
        self._proofs = proofs
        self._questions = questions
        if (customers := wiring.find(Customers)) and (lacking := {*self._facts} - customers.facts):
            raise SettingsError(
                f"Setting verification.facts: the system that lists your customers has no "
                f"{min(lacking)}. Leave it out, or list them in a [customers] file."
            )

    def choices(self, argument: str, language: str) -> Sequence[str] | None:
        return () if argument in get_args(Fact) and argument not in self._facts else None

    def identify(
        self,
        call: Call,
        customers: Customers,
        number: str | None,
        given: Mapping[Fact, str | None],
    ) -> Customer:
        """The one customer that the details prove. Raises Refused with the next question.

        In `given`, None is a fact that was not given, and empty text one that was not understood.
        """
        if self._proofs.exhausted(call):
            raise self._proofs.retry(call, call.say("verify.exhausted"))
        stored = call.recall(_REMEMBERED)
        progress = _Progress(**stored or {})
        progress.number = number or progress.number
        progress.said |= {fact: words for fact in self._facts if (words := given[fact])}
        unclear = [fact for fact in self._facts if given[fact] == ""]
        try:
            customer = self._identify(call, customers, progress, unclear)
        except Refused:
            call.remember(_REMEMBERED, asdict(progress))
            if number:
                expect_customer(number)
                customers.expect_number(number)
            raise
        note_proof()
        if stored:
            call.remember(_REMEMBERED, None)
        return customer

    def _identify(
        self, call: Call, customers: Customers, progress: _Progress, unclear: list[Fact]
    ) -> Customer:
        missing = self._to_ask(progress, self._need - len(progress.said), unclear)
        if not (progress.number or call.caller):
            raise self._questions.withheld(call, missing)
        may_trust = self._proofs.trusts_caller_id and not progress.number
        if missing and not may_trust:
            raise self._questions.missing(call, missing, unclear)
        claim, candidates = _candidates(call, customers, progress.number)
        if may_trust and len(candidates) == 1:
            return candidates[0]
        if missing:
            raise self._questions.missing(call, missing, unclear)
        if not candidates:
            call.explain(_UNKNOWN_NUMBER if progress.number else _UNKNOWN_PHONE)
        proven = self._proven(call, claim, candidates, progress)
        if not proven:
            raise self._missed(call, progress)
        others = [fact for fact in self._facts if fact not in progress.said]
        # A housemate whose postcode is not on record may well have the same one.
        could_be_another = any(not _on_record(each, progress.said) for each in candidates)
        if others and (len(proven) > 1 or could_be_another):
            raise self._questions.missing(call, others)
        if len(proven) > 1:
            raise call.ask("verify.shared")
        return proven[0]

    def _proven(
        self, call: Call, claim: str, candidates: list[Customer], progress: _Progress
    ) -> list[Customer]:
        """Those with enough facts right. On a shared number, none may be wrong."""
        named = {customer_target(each): each for each in candidates}
        known = {
            name: {fact: [getattr(each, fact)] for fact in self._facts}
            for name, each in named.items()
        }
        right = self._proofs.judge(call, claim, progress.said, known, self._need)
        if self._need > 1:
            right = {name: {*facts, *progress.right.get(name, ())} for name, facts in right.items()}
            if len(progress.right | right) <= _MOST_REMEMBERED:
                progress.right |= {name: sorted(facts) for name, facts in right.items()}
        enough = [name for name, facts in right.items() if len(facts) >= self._need]
        if len(named) > 1:
            enough = [n for n in enough if right[n] >= _on_record(named[n], progress.said)]
        return [named[name] for name in enough]

    def _missed(self, call: Call, progress: _Progress) -> Refused:
        number = progress.number
        # The fact that was tried longest ago has the best chance.
        progress.tried = [f for f in progress.tried if f not in progress.said] + [*progress.said]
        count, progress.said = max(self._need, len(progress.said)), {}
        progress.number = None if call.caller else number
        facts = self._to_ask(progress, count, [])
        question = self._questions.unproven(call, facts, progress.tried, number=bool(number))
        return self._proofs.retry(call, question)

    def _to_ask(self, progress: _Progress, count: int, unclear: list[Fact]) -> list[Fact]:
        """So many facts that are not yet given: untried ones first, then unclear, then tried."""
        order = [*unclear, *progress.tried]
        open_facts = [fact for fact in self._facts if fact not in progress.said]
        chosen = sorted(open_facts, key=lambda fact: order.index(fact) if fact in order else -1)
        return [fact for fact in open_facts if fact in chosen[: max(count, 0)]]


def _on_record(customer: Customer, facts: Iterable[Fact]) -> set[Fact]:
    return {fact for fact in facts if getattr(customer, fact)}


def _candidates(call: Call, customers: Customers, number: str | None) -> tuple[str, list[Customer]]:
    """What the caller claims to be theirs, and whose it is."""
    if number:
        return f"customer number {number}", list(filter(None, [customers.by_number(number)]))
    return f"phone {call.caller}", customers.by_phone(call.caller or "")
