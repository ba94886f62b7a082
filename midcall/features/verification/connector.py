"""The built-in `Proofs`, kept in our own database."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import partial
from hmac import compare_digest
from typing import NamedTuple

from midcall.business.facts import Fact
from midcall.business.proofs import STAFF_PLATFORMS, Known, Proofs
from midcall.features.verification.concealment import concealed, words_key
from midcall.features.verification.failed_proofs import FailedProofs
from midcall.features.verification.questions import Questions
from midcall.features.verification.settings import VERIFICATION
from midcall.features.verification.verifier import Verifier
from midcall.matching import birth_date_readings, postcode_guess, postcode_key, postcode_readings
from midcall.speech import Language
from midcall.speech.context import MONTH_FIRST
from midcall.systems.connector import Chore, Connector, Wiring
from midcall.toolbox.call import Call, Customer
from midcall.toolbox.errors import Refused
from midcall.translation import N_

_MISSES = "verification.misses"
_WRONG: dict[tuple[Fact, ...], str] = {
    ("postcode",): N_("The postcode did not match"),
    ("birth_date",): N_("The date of birth did not match"),
}
_ALL_WRONG = N_("The caller’s details did not match")
_NONE_KNOWN = N_("The details to check the caller against are missing from your system")
_TARGET_LOCKED = N_("The order or customer is locked after too many wrong answers")
_CALLER_LOCKED = N_("The caller’s number is locked after too many wrong answers")
_CALL_SPENT = N_("Too many wrong answers in this call")


class BuiltInProofs(Connector, Proofs):
    """Judges answers, within limits on failures for each call, caller ID and target.

    An attempt is counted as failed before it is judged, and refunded if it was right.
    """

    def __init__(self, wiring: Wiring) -> None:
        self._settings = VERIFICATION.of(wiring.settings)
        self._country = wiring.settings.country
        self._store = wiring.store
        self.failed = FailedProofs(wiring.store.database, self._settings.window_hours * 3600)
        self._questions = Questions(self._settings, self._country)
        self.trusts_caller_id = self._settings.trust_caller_id
        self.provides = [Verifier(wiring, self, self._questions)]
        # A call's note can be filed again by hand for as long as the call is on record.
        prune = partial(self.failed.prune, wiring.settings.retention_days * 86400)
        self.chores = [Chore("forget old guesses", 3600, prune)]

    def prove(
        self, call: Call, claim: str, answer: str, facts: Mapping[str, Iterable[str | None]]
    ) -> list[str]:
        if call.id is None:
            return []
        attempt = self._attempt(call, claim, answer)
        self._note_given(call, [answer])
        allowed = self._spend(call, attempt, list(facts) or [claim], [answer])
        proven = [name for name in facts if self._among([answer], facts[name]) and name in allowed]
        if proven:
            self.failed.refund(attempt)
        return proven

    def judge(
        self, call: Call, claim: str, said: Mapping[Fact, str], known: Known, need: int = 1
    ) -> dict[str, set[Fact]]:
        if call.id is None:
            return {}
        language, month_first = call.voice.language, self._country in MONTH_FIRST
        guesses = {
            fact: _guess(fact, said[fact], known, language, month_first=month_first)
            for fact in sorted(said)
        }
        names = [each.name for each in guesses.values()]
        values = [*names, *(value for each in guesses.values() for value in each.readings)]
        attempt = self._attempt(call, claim, *names)
        self._note_given(call, [*values, *map(words_key, said.values())])
        allowed = self._spend(call, attempt, list(known) or [claim], values)
        right = {
            name: {f for f, g in guesses.items() if self._among(g.readings, g.right_for[name])}
            for name in known
        }
        # While one of a household is locked, the details that they share must not open another.
        locked = [facts for name, facts in right.items() if name not in allowed]
        right = {
            name: facts
            for name, facts in right.items()
            if facts and not any(facts <= theirs for theirs in locked)
        }
        # Among several targets, a right fact must not pay for a guess at the other.
        if any(len(facts) >= (need if len(known) == 1 else len(said)) for facts in right.values()):
            self.failed.refund(attempt)
        if not right:
            has_any = any(any(facts.get(fact, ())) for facts in known.values() for fact in said)
            call.explain(_WRONG.get((*said,), _ALL_WRONG) if has_any or not known else _NONE_KNOWN)
        return right

    def exhausted(self, call: Call) -> bool:
        return call.id is None or self.failed.full(self._of_call(call) | self._of_caller(call))

    def challenge(self, call: Call) -> str:
        return self._questions.challenge(call)

    def retry(self, call: Call, question: str, again: Sequence[Fact] = ()) -> Refused:
        # Repeating a guess costs no attempt, so the attempts alone would not end a loop.
        call.remember(_MISSES, misses := call.recall(_MISSES, 0) + 1)
        if misses > self._settings.attempts_per_call or self.exhausted(call):
            self._note_locks(call, self._of_caller(call), _CALLER_LOCKED)
            return Refused(call.say("verify.exhausted"), cause=_CALL_SPENT)
        how = self._questions.how_to_say(call, again)
        return Refused(" ".join([question, *how]), cause=_ALL_WRONG)

    def verify(self, call: Call, customer: Customer) -> None:
        if call.id is None:
            raise ValueError("a call without an id cannot be verified")
        self._store.calls.verify(call, customer)

    def conceal(self, call: Call, text: str) -> str:
        line = call.platform, call.id
        if not (given := self.failed.given(self._digest(*line))):
            return text
        return concealed(text, call.voice.language, lambda each: self._digest(*line, each) in given)

    def _attempt(self, call: Call, claim: str, *answers: str) -> str:
        return self._digest(call.platform, call.id, call.caller, claim, *answers)

    def _note_given(self, call: Call, values: Iterable[str]) -> None:
        line = call.platform, call.id
        for value in set(values):
            self.failed.note_given(self._digest(*line), self._digest(*line, value))

    def _spend(self, call: Call, attempt: str, names: list[str], values: list[str]) -> set[str]:
        """Count the attempt as failed, and return the names of the targets that it may try."""
        lasting = self._of_caller(call)
        # Withheld callers cannot be told apart, but one who tries a value everywhere can.
        for value in values if call.caller is None else ():
            lasting[self._counter(call, "withheld", value)] = self._settings.attempts_per_caller
        targets = {self._counter(call, "target", name): name for name in names}
        limits = dict.fromkeys(targets, self._settings.attempts_per_target)
        allowed = self.failed.spend(attempt, self._of_call(call) | lasting, limits)
        if not allowed:
            self._note_locks(call, lasting, _CALLER_LOCKED)
        self._note_locks(call, {n: limits[n] for n in limits.keys() - allowed}, _TARGET_LOCKED)
        return {targets[target] for target in allowed}

    def _note_locks(self, call: Call, limits: dict[str, int], cause: str) -> None:
        """Tell staff of those limits that are reached, so that they can lift them."""
        full = {name: most for name, most in limits.items() if self.failed.full({name: most})}
        if full and call.id:
            call.explain(cause)
            self.failed.note_locks(call.platform, call.id, full)

    def _of_call(self, call: Call) -> dict[str, int]:
        return {self._digest("call", call.platform, call.id): self._settings.attempts_per_call}

    def _of_caller(self, call: Call) -> dict[str, int]:
        if not call.caller:
            return {}
        return {self._counter(call, "caller", call.caller): self._settings.attempts_per_caller}

    def _counter(self, call: Call, kind: str, name: str) -> str:
        """What staff try is counted for that one try, and so against nobody real."""
        apart = (call.platform, call.id) if call.platform in STAFF_PLATFORMS else ()
        return self._digest(kind, name, *apart)

    def _among(self, answers: Sequence[str], facts: Iterable[str | None]) -> bool:
        # Digests are ASCII and of one length, as `compare_digest` needs.
        given = [self._digest(answer) for answer in answers]
        right = [self._digest(fact) for fact in facts if fact]
        return sum(compare_digest(one, other) for one in given for other in right) > 0

    def _digest(self, *parts: str | None) -> str:
        return self._store.vault.digest(ascii([part and str(part) for part in parts]))


class _Guess(NamedTuple):
    """One answer about one fact, ready to be compared with every target."""

    name: str
    """Equal for words that are the same guess. It depends on nothing that is stored."""
    readings: list[str]
    """Every value that is tried."""
    right_for: dict[str, Sequence[str | None]]
    """By target, the values that are right, spelled as the readings are."""


def _guess(
    fact: Fact, words: str, known: Known, language: Language, *, month_first: bool
) -> _Guess:
    stored = {target: facts.get(fact, ()) for target, facts in known.items()}
    if fact == "birth_date":
        days = list(map(str, birth_date_readings(words, language, month_first=month_first)))
        return _Guess(" ".join(days), days, {t: _texts(values) for t, values in stored.items()})
    postcodes = dict.fromkeys(each for values in stored.values() for each in _texts(values))
    readings = [key for like in postcodes for key in postcode_readings(words, like, language)]
    name = postcode_guess(words, language)
    return _Guess(
        name or "",
        # All words without a name count as one attempt, so none of them may be right.
        list(dict.fromkeys(readings)) if name else [],
        {target: list(map(postcode_key, _texts(values))) for target, values in stored.items()},
    )


def _texts(values: Sequence[str | date | None]) -> list[str]:
    return [str(value) for value in values if value]


def connect(wiring: Wiring) -> Connector:
    return BuiltInProofs(wiring)
