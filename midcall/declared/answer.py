"""What a system's response means, and how that is said."""

from collections.abc import Collection
from contextlib import suppress
from typing import NoReturn

from midcall.declared.fields import CannotWord, Field, NothingToOffer, Pick
from midcall.declared.mistakes import mistake
from midcall.declared.sentences import Sentences
from midcall.declared.templates import Values, written
from midcall.settings.declared import DeclaredTool
from midcall.speech import Window, placeholders
from midcall.toolbox.call import Call
from midcall.toolbox.error_replies import error_in, is_web_page, says_yes
from midcall.toolbox.errors import Refused
from midcall.toolbox.system import RequestFailed, Response
from midcall.translation import N_

_CAUSES = {
    "refused": N_("Your system turned the request down"),
    "not_found": N_("Your system has nothing under what the caller gave"),
}

# Created and No Content. Unlike a 200, no system sends these with an error.
_DONE = (201, 204)


class ResponseWording:
    """Turns one tool's responses into sentences, refusals or failures."""

    def __init__(
        self,
        key: str,
        given: DeclaredTool,
        fields: dict[str, Field],
        sentences: Sentences,
        certain: Collection[str],
        not_found_statuses: Collection[int],
    ) -> None:
        """`certain` names the arguments and context that always have a value."""
        self._fields = fields
        names = {*certain, *fields}
        self._cases = [
            (
                Pick(f"{key}.cases.{n}.when", case.when),
                sentences.add(f"{key}.cases.{n}.say", case.say, names),
            )
            for n, case in enumerate(given.cases)
        ]
        self._tested = {
            when: case.when for (when, _), case in zip(self._cases, given.cases, strict=True)
        }
        live = given.kind != "queued"
        self._say = sentences.add(f"{key}.say", given.say, names) if given.say and live else None
        offers = any(field.is_offer for field in fields.values())
        if offers and not given.not_found and given.kind in (None, "read"):
            raise mistake(f"{key}.not_found", "add the sentence for when there is nothing to offer")
        self._owner = Pick(f"{key}.owner", given.owner) if given.owner else None
        if self._owner and not given.not_found:
            raise mistake(f"{key}.not_found", "add the sentence for somebody else's record")
        self._nothing = f"{key}.not_found"
        self._noes: dict[int, str] = {}
        self._causes: dict[str, str] = {}
        self._conditions: list[tuple[Pick, str]] = []
        for name, statuses in (
            ("refused", given.refused_statuses),
            ("not_found", not_found_statuses),
        ):
            sentence, when = getattr(given, name), getattr(given, f"{name}_when")
            if not sentence:
                if when or f"{name}_statuses" in given.model_fields_set:
                    raise mistake(f"{key}.{name}", "add the sentence for that case")
                continue
            if not (when or statuses or ((offers or self._owner) and name == "not_found")):
                raise mistake(f"{key}.{name}", f"say when, with {name}_when or {name}_statuses")
            phrase = sentences.add(f"{key}.{name}", sentence, names)
            self._causes[phrase] = _CAUSES[name]
            self._noes |= dict.fromkeys(statuses, phrase)
            self._conditions += [(Pick(f"{key}.{name}_when", when), phrase)] if when else []

    @property
    def statuses(self) -> Collection[int]:
        """Those that are a business no, and no failure."""
        return self._noes

    def to_read(self, response: Response, call: Call, values: Values) -> str | None:
        if self._owner:
            self._require_own(self._owner, response, call, values)
        self._refuse_if_told(response, call, values, "declared.refused")
        try:
            return self._word(response.json(), call, values)
        except NothingToOffer:
            sentence = self._fill(self._nothing, response.json(), call, values)
            raise Refused(sentence, cause=_CAUSES["not_found"]) from None

    def to_write(self, response: Response, call: Call, values: Values) -> str | None:
        """The confirmation, or None for the standard one.

        Raises `Refused` for a no, and `RequestFailed` if the reply leaves it in doubt.
        """
        if response.status_code < 300:
            distrust_web_page(response)
        self._refuse_if_told(response, call, values, "write.failed")
        reply = _json_if_any(response)
        if field := error_in(response.content):
            self._refuse_by_case(field, reply, call, values)
            # A workflow may have done half of it, so only `refused_when` makes this a plain no.
            raise RequestFailed(f"the reply reports an error in {field[:40]!r}", response)
        try:
            return self._word(reply, call, values)
        except CannotWord as lack:
            if response.status_code in _DONE or says_yes(reply) or self._has_a_field(reply, call):
                return None
            raise RequestFailed(f"it did not say that it is done: {lack}", response) from None

    def confirmation(self, reply: object, call: Call, values: Values) -> str | None:
        """The write has happened, whether or not its reply can be worded."""
        with suppress(CannotWord):
            return self._word(reply, call, values)
        return None

    def _require_own(self, pick: Pick, response: Response, call: Call, values: Values) -> None:
        """Not even a no is worded from a reply that is not known to be the customer's."""
        owner = pick(response.json()) if response.status_code < 300 else None
        is_id = isinstance(owner, str | int | float) and not isinstance(owner, bool)
        if is_id and written(owner) == values["customer_id"]:
            return
        if phrase := self._nothing if is_id else self._no_in(response):
            self._refuse(phrase, None, call, values, "declared.refused")
        raise CannotWord(f"the reply has no customer's id for {pick.key}")

    def _refuse_by_case(self, field: str, reply: object, call: Call, values: Values) -> None:
        """A case that is about the field with the error is the tool's own sentence for that no."""
        with suppress(CannotWord):
            for when, phrase in self._cases:
                if field in self._tested[when] and when(reply):
                    raise Refused(self._fill(phrase, reply, call, values), cause=_CAUSES["refused"])

    def _has_a_field(self, reply: object, call: Call) -> bool:
        for field in self._fields.values():
            with suppress(CannotWord):
                field.value(reply, call)
                return True
        return False

    def _word(self, reply: object, call: Call, values: Values) -> str | None:
        if self._cases and reply is None:
            raise CannotWord("there is no reply to choose a case by")
        phrase = next((phrase for when, phrase in self._cases if when(reply)), self._say)
        return phrase and self._fill(phrase, reply, call, values)

    def _no_in(self, response: Response) -> str | None:
        """The phrase for the no that it is, if it is one."""
        return self._noes.get(response.status_code) or next(
            (phrase for when, phrase in self._conditions if when(response.json())), None
        )

    def _refuse_if_told(self, response: Response, call: Call, values: Values, plain: str) -> None:
        if phrase := self._no_in(response):
            self._refuse(phrase, _json_if_any(response), call, values, plain)

    def _refuse(
        self, phrase: str, reply: object, call: Call, values: Values, plain: str
    ) -> NoReturn:
        try:
            sentence = self._fill(phrase, reply, call, values)
        except CannotWord:
            sentence = call.say(plain)
        raise Refused(sentence, cause=self._causes[phrase])

    def _fill(self, phrase: str, reply: object, call: Call, values: Values) -> str:
        wanted = placeholders(call.voice.template(phrase)) & self._fields.keys()
        periods = [each for each in values.values() if isinstance(each, Window)]
        picked = {
            name: field.offer(reply, call, periods) if field.is_offer else field.value(reply, call)
            for name, field in self._fields.items()
            if name in wanted
        }
        try:
            return call.say(phrase, **values, **picked)
        except (TypeError, ValueError, ArithmeticError):
            raise CannotWord(f"a value cannot be said in the form that {phrase} asks") from None


def distrust_web_page(response: Response) -> None:
    """A maintenance, login or proxy's page says 200 or 404 too, and proves nothing of a write."""
    if is_web_page(response.content):
        raise RequestFailed("the reply is a web page", response)


def _json_if_any(response: Response) -> object:
    with suppress(RequestFailed):
        return response.json()
    return None
