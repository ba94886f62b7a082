"""Asking for the configured facts. No sentence here depends on who the caller turned out to be."""

from collections.abc import Collection, Sequence
from typing import get_args

from midcall.business.facts import Fact
from midcall.features.verification.settings import VerificationSettings
from midcall.toolbox.call import Call
from midcall.toolbox.errors import Refused

_POSTCODES_WITH_LETTERS = frozenset({"GB", "IE", "NL", "CA", "AR", "MT", "GG", "IM", "JE"})


class Questions:
    """Words the questions for facts, with phrases of their own if the postcode is the only one."""

    def __init__(self, settings: VerificationSettings, country: str | None) -> None:
        self._settings = settings
        self._only_postcode = settings.facts == ["postcode"]
        self._has_letters = country is None or country in _POSTCODES_WITH_LETTERS

    def challenge(self, call: Call) -> str:
        if self._only_postcode:
            return call.say("failure.unverified")
        question = _question(call, self._settings.facts[: self._settings.need])
        return f"{call.say('verify.first')} {question}"

    def how_to_say(self, call: Call, facts: Sequence[Fact]) -> list[str]:
        """A sentence for each fact, which asks for it in a way that is heard better."""
        return [call.say(f"verify.how.{self._better(fact)}") for fact in facts]

    def missing(self, call: Call, facts: Sequence[Fact], unclear: Collection[Fact] = ()) -> Refused:
        """For facts that are still needed, of which some were given in unusable words."""
        sorry = [call.say("ask_for.again")] if unclear else []
        return _ask(call, *sorry, _question(call, self._items(facts, unclear)))

    def withheld(self, call: Call, facts: Sequence[Fact]) -> Refused:
        if self._only_postcode:
            return call.ask("verify.withheld")
        question = _question(call, ["customer_number", *facts])
        return _ask(call, call.say("verify.no_number"), question)

    def unproven(
        self, call: Call, facts: Sequence[Fact], tried: Collection[Fact], *, number: bool
    ) -> str:
        """After a miss. `number` says whether the caller gave a customer number."""
        if self._only_postcode:
            phrase = "verify.number_unproven" if number else "verify.phone_unproven"
            return " ".join([call.say(phrase), *self.how_to_say(call, facts)])
        items = self._items(facts, tried)
        # Without a number, they may be ringing from a phone that is not on record.
        items = ["customer_number", *items] if number else [*items, "any_number"]
        return f"{call.say('verify.unproven')} {_question(call, items)}"

    def _items(self, facts: Sequence[Fact], misheard: Collection[Fact]) -> list[str]:
        return [self._better(fact) if fact in misheard else fact for fact in facts]

    def _better(self, fact: Fact) -> str:
        """The name of the phrase that asks for a fact in a way that is heard better."""
        if fact == "postcode" and self._has_letters:
            return "spell_postcode"
        return f"{'key' if self._settings.keypad else 'say'}_{fact}"


def _question(call: Call, items: Sequence[str]) -> str:
    """One question for all the items, which are the phrases under `verify.your`."""
    if len(items) == 1 and items[0] in get_args(Fact):
        return call.say(f"ask.verify_caller.{items[0]}")
    return call.say("verify.details", details=[call.say(f"verify.your.{item}") for item in items])


def _ask(call: Call, *sentences: str) -> Refused:
    return call.ask("{question}", question=" ".join(sentences))
